//! The files that a run writes as it goes. Each writer uses only what any subscriber can.

mod cells;
mod junit;
mod logs;
mod records;
mod report;
mod trace;

use std::io::{self, Write};

use crate::{Ending, Error, Event, Run, Status, View};
pub(crate) use cells::{cell, columns, distinct, without_guard};
pub(crate) use junit::{Case, write_junit};
pub(crate) use logs::{Tables, boxed};

/// A kind of file that a run can write. `docs/outputs.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// JSON Lines: every event, and every change of a field.
    Trace,
    /// CSV: a row for each instant, and a column for each `record`.
    Records,
    /// JSON: the verdict, the statistics and the diagnostics.
    Report,
    /// JUnit's XML, with the run as one test case.
    Junit,
    /// The viewer: one HTML file that works offline.
    #[cfg(feature = "viewer")]
    Page,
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
}

pub(crate) type Sink = Box<dyn Write + Send>;

pub(crate) trait Writer: Send {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()>;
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
    pub fn write(&mut self, format: Format, to: impl Write + Send + 'static) {
        let to: Sink = Box::new(io::BufWriter::new(to));
        self.add_output(match format {
            Format::Trace => Box::new(trace::Trace::new(to, self)),
            Format::Records => Box::new(records::Records::new(to, self)),
            Format::Report | Format::Junit => Box::new(report::Report::new(to, format)),
            #[cfg(feature = "viewer")]
            Format::Page => Box::new(crate::page::Page::new(to, self)),
        });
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
        let outputs = std::mem::take(&mut self.listener.outputs).into_iter();
        let results = outputs.map(|Output { mut writer, result }| result.and_then(|()| writer.close(self)));
        results.reduce(Result::and).unwrap_or(Ok(())).map_err(|error| Error::plain(error.to_string()))
    }

    /// What the run has come to so far.
    pub fn verdict(&self) -> Verdict {
        match (self.machine.results().errors, self.machine.results().expectations_failed) {
            (1.., _) => Verdict::Error,
            (_, 1..) => Verdict::Fail,
            _ if self.status() == Status::Ended(Ending::Interrupted) => Verdict::Interrupted,
            _ => Verdict::Pass,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Pass => "pass",
            Self::Interrupted => "interrupted",
            Self::Fail => "fail",
            Self::Error => "error",
        })
    }
}
