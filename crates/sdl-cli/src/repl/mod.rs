//! The REPL.

mod command;
mod complete;
mod editor;
mod script;

use std::io::{BufRead, IsTerminal};
use std::path::PathBuf;

use sdl::{Engine, Error, ErrorKind, Run, Settings, Value};

use crate::session::{self, Reports};
use crate::{Exit, Trust, console, summary};
use script::Accepted;

#[derive(clap::Args)]
pub struct Options {
    /// A scenario to start from, after its first instant
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub trust: Trust,
}

struct Repl {
    engine: Engine,
    file: Option<PathBuf>,
    run: Run,
    reports: Reports,
    accepted: Vec<Accepted>,
    /// What `:load` has run, which `:script` refers to.
    loaded: Vec<PathBuf>,
    inputs: usize,
    has_quit: bool,
}

pub fn repl(options: &Options) -> Result<Exit, Error> {
    let engine = options.trust.engine();
    let mut repl = Repl::start(engine, options.file.clone())?;
    let read = if std::io::stdin().is_terminal() { editor::converse(&mut repl) } else { repl.read_piped() };
    read.map_err(|reason| sdl::Fault::from(format!("cannot read standard input: {reason}")))?;
    Ok(Exit::Passed)
}

impl Repl {
    fn start(engine: Engine, file: Option<PathBuf>) -> Result<Self, Error> {
        let program = file.as_ref().map_or_else(|| engine.compile("<repl>", ""), |file| engine.compile_file(file))?;
        let settings = Settings::default().interactive(true);
        program.warnings(&settings).iter().for_each(console::report);
        let mut run = program.prepare(settings)?;
        let reports = session::connect(&mut run);
        // An error in the first instant is reported, and the prompt is the place to look into it.
        _ = run.advance_steps(0);
        let accepted = file.iter().map(|file| Accepted::scenario(file, &run)).collect();
        Ok(Self { engine, file, run, reports, accepted, loaded: Vec::new(), inputs: 0, has_quit: false })
    }

    fn read_piped(&mut self) -> Result<(), String> {
        let mut input = String::new();
        for line in std::io::stdin().lock().lines() {
            let line = line.map_err(|error| error.to_string())?;
            input.extend([line.trim_start_matches('\u{feff}'), "\n"]);
            if !is_unfinished(&input) {
                self.take(&std::mem::take(&mut input));
            }
            if self.has_quit {
                return Ok(());
            }
        }
        self.take(&input);
        Ok(())
    }

    /// Acts on one whole input.
    fn take(&mut self, input: &str) {
        self.reports.reset();
        let result = match input.trim() {
            "" => Ok(()),
            line if line.starts_with(':') => self.command(line),
            // A comment alone is no input, so `scenario` may still follow it.
            _ if script::first_word(input).is_none() && sdl::syntax::parses(input) => Ok(()),
            _ => {
                self.inputs += 1;
                let (name, text) = (format!("<input {}>", self.inputs), input.trim_end());
                self.evaluate(text, |run| run.evaluate(&name, text))
            }
        };
        // A run-time error was shown when it happened.
        if let Some(error) =
            result.err().filter(|error| error.kind() != ErrorKind::RunTime || !self.reports.were_all_shown())
        {
            error.diagnostics().iter().for_each(console::report);
        }
        self.has_quit |= !console::flush();
    }

    /// Runs an input and shows its value. `text` is what stands for it in `:script`.
    fn evaluate(
        &mut self,
        text: &str,
        evaluate: impl FnOnce(&mut Run) -> Result<Option<Value>, Error>,
    ) -> Result<(), Error> {
        let began = self.run.time();
        let result = evaluate(&mut self.run);
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Refused) {
            self.accepted.push(Accepted::new(text, began..self.run.time(), &result));
        }
        match result? {
            Some(Value::Handle(object)) if self.run.type_of(object).is_ok() => {
                _ = console::print(summary::describe_object(&self.run, object, true)?)
            }
            Some(value) => _ = console::print(self.run.show(&value)),
            None => {}
        }
        Ok(())
    }
}

fn is_unfinished(input: &str) -> bool {
    let last_line = input.lines().last().unwrap_or_default().trim_start();
    // A doc comment belongs to the declaration that is still to come.
    let is_only_a_doc = last_line.starts_with("///") && script::first_word(input).is_none();
    !input.trim_start().starts_with(':') && (is_only_a_doc || sdl::syntax::is_unfinished(input))
}
