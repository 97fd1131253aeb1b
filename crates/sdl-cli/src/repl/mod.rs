//! The REPL.

mod clock;
mod command;
mod complete;
mod help;
mod lines;
mod piped;
mod script;
mod terminal;
mod undo;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use sdl::{Engine, Error, ErrorKind, Fault, Journal, Run, Settings, Status, Value};

use crate::outputs::{Claim, Kind, Outputs};
use crate::session::{self, Reports, WithNoReader};
use crate::signals::{self, Signals};
use crate::summary::{self, Detail};
use crate::{Exit, Trust, console};
use script::Accepted;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub origin: Origin,
    #[command(flatten)]
    pub trust: Trust,
}

/// What a session starts from. With neither of these, it is an empty world.
#[derive(clap::Args, Clone, Default)]
pub struct Origin {
    /// A scenario to start from, after its first instant
    file: Option<PathBuf>,
    /// Go on from the end of this journal
    #[arg(long, value_name = "JOURNAL", conflicts_with = "file")]
    resume: Option<PathBuf>,
}

struct Repl {
    engine: Engine,
    origin: Origin,
    run: Run,
    reports: Reports,
    /// What `:script` is made from.
    accepted: Vec<Accepted>,
    /// What `:undo` goes back to, oldest first.
    undoable: Vec<undo::Before>,
    /// The files that were read for an input which was refused. The run does not know of them.
    refused_files: Vec<PathBuf>,
    has_refused_an_input: bool,
    input_count: usize,
    has_quit: bool,
}

/// Code for the run: typed, or from `:load`.
#[derive(Clone, Copy)]
enum Input<'a> {
    Text(&'a str),
    File(&'a Path),
}

pub fn repl(options: &Options) -> Result<Exit, Error> {
    let mut repl = Repl::start(options.trust.engine(), options.origin.clone(), Reports::default())?;
    let unreadable = |reason: String| Fault::from(format!("cannot read standard input: {reason}"));
    if std::io::stdin().is_terminal() {
        terminal::read(&mut repl).map_err(|error| unreadable(error.to_string()))?;
        return Ok(Exit::Passed);
    }
    piped::read(&mut repl).map_err(|error| unreadable(error.to_string()))?;
    Ok(repl.conclude())
}

impl Origin {
    /// Gives the run, and what stands for its beginning in a `:script`.
    fn start(&self, engine: &Engine, reports: &Reports) -> Result<(Run, Option<Accepted>), Error> {
        let settings = Settings::default().interactive(true);
        let connect = |run: &mut Run| session::connect(run, Signals::OnlyCtrlC, WithNoReader::Stop, reports);
        if let Some(path) = &self.resume {
            let mut run = engine.resume(&Journal::read(path)?, settings)?;
            console::report_each(&run.take_diagnostics());
            connect(&mut run);
            if run.status() != Status::Running {
                console::warn("the recorded run has ended, so its time cannot go on; `:rewind` goes back into it");
            }
            let journal = Accepted::journal(run.time());
            return Ok((run, Some(journal)));
        }
        let program = match &self.file {
            Some(file) => engine.compile_file(file)?,
            None => engine.compile("<repl>", "")?,
        };
        console::report_each(&program.warnings(&settings));
        let mut run = program.prepare(settings)?;
        connect(&mut run);
        // An error in the first instant is reported as it happens, and the prompt is the place to look into it.
        _ = run.advance_steps(0);
        let scenario = self.file.as_ref().map(|file| Accepted::scenario(file, &run));
        Ok((run, scenario))
    }
}

impl Repl {
    fn start(engine: Engine, origin: Origin, reports: Reports) -> Result<Self, Error> {
        let (mut run, beginning) = origin.start(&engine, &reports)?;
        Ok(Self {
            // A journal has inputs of its own, whose numbers would be confusing if they came again.
            input_count: sdl_host::internal::mark_of(&mut run)?.inputs,
            engine,
            origin,
            run,
            reports,
            accepted: beginning.into_iter().collect(),
            undoable: Vec::new(),
            refused_files: Vec::new(),
            has_refused_an_input: false,
            has_quit: false,
        })
    }

    /// Ends the run, and gives the exit status for piped input. An error that a later input has rewound still counts.
    fn conclude(&mut self) -> Exit {
        if !console::flush() {
            return Exit::NoReader;
        }
        // This settles the expectations that are still open. They are reported and counted as any others.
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

    /// Acts on one whole input or command, and reports its errors.
    fn enter(&mut self, text: &str) {
        self.reports.reset_limit();
        let line = text.trim();
        // A comment alone does not count as an input, so `scenario` may still follow it.
        let is_blank = line.is_empty() || (lines::first_word(text).is_none() && sdl::syntax::parses(text));
        let result = if is_blank {
            Ok(())
        } else if line.starts_with(':') {
            self.undoably(line, |repl| command::run(repl, line))
        } else if let Some(command) = help::command_meant_by(&self.run, line) {
            command::run(self, &command)
        } else {
            self.undoably(line, |repl| repl.evaluate(Input::Text(text.trim_end())))
        };
        if let Err(error) = result {
            let is_refused = error.kind() == ErrorKind::Refused;
            // A run-time error was shown when it happened, unless too many had come before it.
            if is_refused || !self.reports.were_all_shown() {
                console::report_all(&error);
            }
            self.has_refused_an_input |= is_refused;
        }
        self.has_quit |= !console::flush();
    }

    /// Runs an input, and shows its value.
    fn evaluate(&mut self, input: Input) -> Result<(), Error> {
        let began = self.run.time();
        let result = match input {
            Input::Text(text) => {
                self.input_count += 1;
                self.run.evaluate(&format!("<input {}>", self.input_count), text)
            }
            Input::File(path) => self.run.evaluate_file(path),
        };
        match &result {
            Err(error) if error.kind() == ErrorKind::Refused => self.remember_refused_files(input, error),
            _ => self.accepted.push(Accepted::new(input, began..self.run.time(), &result)),
        }
        let Some(value) = result? else { return Ok(()) };
        console::print(match value {
            Value::Handle(object) if self.run.type_of(object).is_ok() => {
                summary::describe_object(&self.run, object, Detail::AllFields)?
            }
            _ => self.run.show(&value),
        });
        Ok(())
    }

    fn remember_refused_files(&mut self, input: Input, error: &Error) {
        for place in error.diagnostics().iter().filter_map(|diagnostic| diagnostic.place()) {
            self.refused_files.push(place.file().into());
        }
        if let Input::File(path) = input {
            self.refused_files.push(path.into());
        }
    }

    /// Claims a place for an output, unless it holds a file that this session has read.
    fn claim(&self, path: &Path, kind: Kind) -> Result<Claim, Error> {
        let outputs = Outputs::default();
        let inputs = self.run.input_files();
        for file in &self.refused_files {
            let full_path = sdl::full_path(file);
            let has_loaded_since = inputs.iter().any(|input| input.path == full_path);
            if !has_loaded_since {
                outputs.protect(file, "a script that could not be loaded");
            }
        }
        if let Some(journal) = &self.origin.resume {
            outputs.protect_resumed_journal(journal);
        }
        outputs.protect_inputs(inputs);
        outputs.claim(path, kind)
    }
}
