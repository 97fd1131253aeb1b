//! The terminal side of the REPL: line editing, history and colours.

use std::borrow::Cow;
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, ColorMode, CompletionType, Config, Context, Editor, Helper};
use sdl::Program;
use sdl::syntax::{TokenClass, tokens};

use super::command::time;
use super::lines::Lines;
use super::{Repl, complete};
use crate::console;

const REMEMBERED_INPUTS: usize = 5000;

pub fn converse(repl: &mut Repl) -> Result<(), String> {
    let colours = if console::is_coloured() { ColorMode::Enabled } else { ColorMode::Disabled };
    let config = Config::builder().completion_type(CompletionType::List).color_mode(colours).auto_add_history(true);
    // The prompt stays on the terminal when standard output goes to a file.
    let config = config.behavior(Behavior::PreferTerm);
    let config = config.max_history_size(REMEMBERED_INPUTS).map_err(|error| error.to_string())?.build();
    let mut editor = Editor::with_config(config).map_err(|error| error.to_string())?;
    // The REPL works without its history, so a failure to keep that is not worth an interruption.
    let history = history_file().inspect(|file| _ = editor.load_history(file));
    console::tell(format_args!("SDL {}. `:help` lists the commands.", env!("CARGO_PKG_VERSION")));
    while !repl.has_quit {
        editor.set_helper(Some(Assistant { program: repl.run.program() }));
        match editor.readline(&format!("{}> ", time(repl.run.time()))) {
            Ok(input) => {
                history.iter().for_each(|file| _ = editor.append_history(file));
                repl.take(&input);
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.to_string()),
        }
    }
    Ok(())
}

fn history_file() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("sdl");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

struct Assistant {
    program: Program,
}

impl Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if Lines::of(context.input()).are_open() {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        if complete::wants_a_file(&line[..position]) {
            return FilenameCompleter::new().complete_path(line, position);
        }
        let (start, words) = complete::complete(&self.program, &line[..position]);
        Ok((start, words.into_iter().map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}

/// Shown after the cursor, and never typed in.
struct Reminder(String);

impl Hint for Reminder {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Reminder;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<Reminder> {
        complete::hint(&self.program, line).filter(|_| position == line.len()).map(Reminder)
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if line.starts_with(':') {
            return line.into();
        }
        let (mut coloured, mut done) = (String::new(), 0);
        for (class, token) in tokens(line) {
            let colour = match class {
                TokenClass::Keyword => "35",
                TokenClass::Number => "36",
                TokenClass::String => "32",
                TokenClass::Comment => "90",
                _ => continue,
            };
            coloured.extend([&line[done..token.start], "\x1b[", colour, "m", &line[token.clone()], "\x1b[0m"]);
            done = token.end;
        }
        (coloured + &line[done..]).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("\x1b[90m{hint}\x1b[0m").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
