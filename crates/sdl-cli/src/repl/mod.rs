//! The REPL.

mod command;
mod complete;
mod editor;
mod lines;
mod piped;
mod script;

use std::io::IsTerminal;
use std::path::PathBuf;

use sdl::{Engine, Error, ErrorKind, Run, Settings, Value};

use crate::session::{self, Reports, WithNoReader};
use crate::signals::{self, Signals};
use crate::{Exit, Trust, console, summary};
use script::{Accepted, Entered};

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
    /// The files that were read for an input which was refused. The run does not know of them.
    refused_files: Vec<PathBuf>,
    has_refused_an_input: bool,
    inputs: usize,
    has_quit: bool,
}

pub fn repl(options: &Options) -> Result<Exit, Error> {
    let engine = options.trust.engine();
    let mut repl = Repl::start(engine, options.file.clone(), Reports::default())?;
    let unreadable = |reason| sdl::Fault::from(format!("cannot read standard input: {reason}"));
    if std::io::stdin().is_terminal() {
        editor::converse(&mut repl).map_err(unreadable)?;
        return Ok(Exit::Passed);
    }
    piped::read(&mut repl).map_err(unreadable)?;
    Ok(repl.verdict())
}

impl Repl {
    fn start(engine: Engine, file: Option<PathBuf>, reports: Reports) -> Result<Self, Error> {
        let program = file.as_ref().map_or_else(|| engine.compile("<repl>", ""), |file| engine.compile_file(file))?;
        let settings = Settings::default().interactive(true);
        program.warnings(&settings).iter().for_each(console::report);
        let mut run = program.prepare(settings)?;
        session::connect(&mut run, Signals::OnlyCtrlC, WithNoReader::Stop, &reports);
        // An error in the first instant is reported, and the prompt is the place to look into it.
        _ = run.advance_steps(0);
        let accepted = file.iter().map(|file| Accepted::scenario(file, &run)).collect();
        Ok(Self {
            engine,
            file,
            run,
            reports,
            accepted,
            refused_files: Vec::new(),
            has_refused_an_input: false,
            inputs: 0,
            has_quit: false,
        })
    }

    /// The exit status for piped input. An error that a later input has rewound still counts.
    fn verdict(&mut self) -> Exit {
        if !console::flush() {
            return Exit::NoReader;
        }
        // What this finds is reported as it happens.
        _ = self.run.conclude();
        if signals::is_interrupted() {
            Exit::Interrupted
        } else if self.reports.has_error() {
            Exit::RunTimeError
        } else if self.has_refused_an_input {
            Exit::Refused
        } else if self.reports.has_failure() {
            Exit::Failed
        } else {
            Exit::Passed
        }
    }

    /// Acts on one whole input.
    fn take(&mut self, input: &str) {
        self.reports.reset();
        let result = match input.trim() {
            "" => Ok(()),
            line if line.starts_with(':') => self.command(line),
            // A comment alone is no input, so `scenario` may still follow it.
            _ if lines::first_word(input).is_none() && sdl::syntax::parses(input) => Ok(()),
            _ => {
                self.inputs += 1;
                let (name, text) = (format!("<input {}>", self.inputs), input.trim_end());
                self.evaluate(Entered::Text(text), |run| run.evaluate(&name, text))
            }
        };
        if let Err(error) = result {
            let is_refused = error.kind() == ErrorKind::Refused;
            // A run-time error was shown when it happened.
            if is_refused || !self.reports.were_all_shown() {
                console::report_all(&error);
            }
            self.has_refused_an_input |= is_refused;
        }
        self.has_quit |= !console::flush();
    }

    /// Runs an input and shows its value. `text` is what stands for it in `:script`.
    fn evaluate(
        &mut self,
        text: Entered,
        evaluate: impl FnOnce(&mut Run) -> Result<Option<Value>, Error>,
    ) -> Result<(), Error> {
        let began = self.run.time();
        let result = evaluate(&mut self.run);
        match &result {
            Err(error) if error.kind() == ErrorKind::Refused => {
                let places = error.diagnostics().iter().filter_map(|diagnostic| diagnostic.place());
                self.refused_files.extend(places.map(|place| PathBuf::from(place.file())));
                if let Entered::File(path) = text {
                    self.refused_files.push(path.into());
                }
            }
            _ => self.accepted.push(Accepted::new(text, began..self.run.time(), &result)),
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
