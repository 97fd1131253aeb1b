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

use super::lines::Lines;
use super::{Repl, complete};
use crate::console;
use crate::summary::time;

const REMEMBERED_INPUTS: usize = 5000;

// The terminal's codes for colours.
const MAGENTA: &str = "\x1b[35m";
const CYAN: &str = "\x1b[36m";
const GREEN: &str = "\x1b[32m";
const GREY: &str = "\x1b[90m";
const NO_COLOUR: &str = "\x1b[0m";

pub fn read(repl: &mut Repl) -> rustyline::Result<()> {
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .color_mode(if console::is_coloured() { ColorMode::Enabled } else { ColorMode::Disabled })
        .auto_add_history(true)
        .max_history_size(REMEMBERED_INPUTS)?
        // The prompt stays on the terminal when standard output goes to a file.
        .behavior(Behavior::PreferTerm);
    let mut editor = Editor::with_config(config.build())?;
    // The REPL works without its history, so a failure to read or write that is not worth an interruption.
    let history = history_file();
    if let Some(file) = &history {
        _ = editor.load_history(file);
    }
    console::tell(format_args!("SDL {}. `:help` lists the commands.", env!("CARGO_PKG_VERSION")));
    while !repl.has_quit {
        editor.set_helper(Some(PromptHelper { program: repl.run.program() }));
        match editor.readline(&format!("{}> ", time(repl.run.time()))) {
            Ok(input) => {
                if let Some(file) = &history {
                    _ = editor.append_history(file);
                }
                repl.enter(&input);
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn history_file() -> Option<PathBuf> {
    let state_folder = match std::env::var_os("XDG_STATE_HOME") {
        Some(folder) if !folder.is_empty() => PathBuf::from(folder),
        _ => std::env::home_dir()?.join(".local/state"),
    };
    let folder = state_folder.join("sdl");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

/// Tells the line editor when an input is whole, and gives it completions, hints and colours.
struct PromptHelper {
    program: Program,
}

impl Helper for PromptHelper {}

impl Validator for PromptHelper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_unfinished = Lines::of(context.input()).are_unfinished();
        Ok(if is_unfinished { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for PromptHelper {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        if complete::wants_a_file(&line[..position]) {
            return FilenameCompleter::new().complete_path(line, position);
        }
        let complete::Offer { start, words } = complete::complete(&self.program, &line[..position]);
        Ok((start, words.into_iter().map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}

/// A hint that is only shown. With a plain `String`, the right arrow key would type it in.
struct ParameterHint(String);

impl Hint for ParameterHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for PromptHelper {
    type Hint = ParameterHint;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<ParameterHint> {
        if position < line.len() {
            return None;
        }
        complete::hint(&self.program, line).map(ParameterHint)
    }
}

impl Highlighter for PromptHelper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if line.starts_with(':') {
            return line.into();
        }
        let mut coloured = String::new();
        let mut done = 0;
        for (class, token) in tokens(line) {
            let colour = match class {
                TokenClass::Keyword => MAGENTA,
                TokenClass::Number => CYAN,
                TokenClass::String => GREEN,
                TokenClass::Comment => GREY,
                _ => continue,
            };
            coloured.extend([&line[done..token.start], colour, &line[token.clone()], NO_COLOUR]);
            done = token.end;
        }
        (coloured + &line[done..]).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{GREY}{hint}{NO_COLOUR}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
