//! How a run feeds the files that it writes. `sdl-outputs` has the formats, but for the `log` tables.

pub mod cells;
pub mod logs;

use std::io::{self, Write};

use crate::{Diagnostic, Ending, Error, ErrorKind, Event, Run, Status, View};
use logs::{Tables, boxed};

/// A kind of file that [`Run::write`] can write.
pub trait FileFormat {
    /// Makes the writer of one file, which goes to `to`.
    fn writer(self, to: Box<dyn Write + Send>, run: &Run) -> Box<dyn Writer>;
}

/// What a run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// No expectation has failed, and there was no error.
    Pass,
    /// The same, but it was cancelled before its end.
    Interrupted,
    /// An expectation has failed.
    Fail,
    /// There was a run-time error.
    Error,
    /// A `require` was not met, so the run has tested nothing. It does not count whether an expectation has failed.
    Discarded,
}

type Sink = Box<dyn Write + Send>;

/// Writes one file about a run. Unlike a subscriber, it also hears the part of a resumed run that is replayed.
pub trait Writer: Send {
    /// Is called with each event, and with the world as it is then.
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()>;

    /// Completes the file.
    fn close(&mut self, run: &Run) -> io::Result<()>;

    /// Hands on what a streamed file has buffered.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// After a failure, nothing more is written to it.
pub(crate) struct Output {
    writer: Box<dyn Writer>,
    result: io::Result<()>,
}

impl Output {
    pub fn hear(&mut self, world: &View, event: &Event) {
        if self.result.is_ok() {
            self.result = self.writer.hear(world, event);
        }
    }

    pub fn flush(&mut self) {
        if self.result.is_ok() {
            self.result = self.writer.flush();
        }
    }
}

impl Run {
    /// Writes a file about all that happens from now on. [`close_files`](Self::close_files) completes it.
    ///
    /// A trace and the records are streamed. The others are written, and flushed, only then.
    pub fn write(&mut self, format: impl FileFormat, to: impl Write + Send + 'static) {
        self.add_output(format.writer(Box::new(io::BufWriter::new(to)), self));
    }

    /// The same for each `log` table, as CSV, flushed row by row. `open` is given the name of a new file.
    pub fn write_logs<W: Write + Send + 'static>(&mut self, open: impl FnMut(&str) -> io::Result<W> + Send + 'static) {
        self.add_output(Box::new(Tables::new(boxed(open))));
    }

    /// Makes the streamed files complete after each instant, for a run that others follow as it goes.
    pub fn flush_each_instant(&mut self) {
        self.listener.flushes_each_instant = true;
    }

    fn add_output(&mut self, writer: Box<dyn Writer>) {
        self.listener.outputs.push(Output { writer, result: Ok(()) });
    }

    /// Completes all the files, however the run has gone, and gives the first failure to write one.
    pub fn close_files(&mut self) -> Result<(), Error> {
        let mut first_failure = Ok(());
        for Output { mut writer, result } in std::mem::take(&mut self.listener.outputs) {
            let closed = result.and_then(|()| writer.close(self));
            first_failure = first_failure.and(closed);
        }
        first_failure.map_err(|error| Error::plain(error.to_string()))
    }

    /// What the run has come to so far.
    pub fn verdict(&self) -> Verdict {
        match (self.machine.results().errors, self.machine.results().expectations_failed) {
            (1.., _) => Verdict::Error,
            _ if self.status() == Status::Ended(Ending::Discarded) => Verdict::Discarded,
            (_, 1..) => Verdict::Fail,
            _ if self.status() == Status::Ended(Ending::Interrupted) => Verdict::Interrupted,
            _ => Verdict::Pass,
        }
    }

    /// The place and the message of the `require` that has discarded the run, if one has.
    pub fn unmet_requirement(&self) -> Option<Diagnostic> {
        let unmet = self.machine.results().unmet_requirement.clone()?;
        Some(Diagnostic::new(unmet, &self.machine.program().sources))
    }

    /// The same as a refusal, if an importer has written that `require`.
    ///
    /// The values of the `param`s then break a constraint of the imported file. Whoever has chosen them for a single
    /// run should hear of that as of any other bad value.
    pub fn broken_constraint(&self) -> Option<Error> {
        let unmet = self.machine.results().unmet_requirement.as_ref()?;
        let sources = &self.machine.program().sources;
        let is_imported = sources.get(unmet.span?.file).is_imported();
        is_imported.then(|| Error::new(ErrorKind::Refused, [unmet.clone()], sources))
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Pass => "pass",
            Self::Interrupted => "interrupted",
            Self::Fail => "fail",
            Self::Error => "error",
            Self::Discarded => "discarded",
        })
    }
}
