//! Connects a run to the console and to Ctrl-C.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sdl::{Diagnostic, Run, Severity};

use crate::console;
use crate::signals::{self, Signals};

/// Only this many are shown, since a scenario that fails in a loop would bury the first. The summary counts them all.
const MOST_REPORTS: usize = 100;

/// What a run does when the reader of standard output has gone away, as `head` does.
#[derive(Clone, Copy, PartialEq)]
pub enum WithNoReader {
    Stop,
    /// Its files, or its exit status, are still wanted.
    GoOn,
}

/// Shows and counts the diagnostics of a run. Its clones share the counts.
#[derive(Clone, Default)]
pub struct Reports(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    /// How many have come since the limit was last reset.
    recent: usize,
    has_failure: bool,
    has_error: bool,
}

pub fn connect(run: &mut Run, signals: Signals, with_no_reader: WithNoReader, reports: &Reports) {
    signals::cancel_on(signals, run.canceller());
    let canceller = run.canceller();
    run.on_print(move |line| {
        if !console::print(line) && with_no_reader == WithNoReader::Stop {
            canceller.cancel();
        }
    });
    let reports = reports.clone();
    run.on_report(move |diagnostic| reports.show(diagnostic));
}

impl Reports {
    pub fn were_all_shown(&self) -> bool {
        self.counts().recent <= MOST_REPORTS
    }

    /// Lets as many be shown again, as each input of the REPL may.
    pub fn reset_limit(&self) {
        self.counts().recent = 0;
    }

    pub fn has_failure(&self) -> bool {
        self.counts().has_failure
    }

    pub fn has_error(&self) -> bool {
        self.counts().has_error
    }

    fn show(&self, diagnostic: &Diagnostic) {
        let mut counts = self.counts();
        counts.has_failure |= diagnostic.severity() == Severity::Failure;
        counts.has_error |= diagnostic.severity() == Severity::Error;
        if counts.recent < MOST_REPORTS {
            console::report(diagnostic);
        } else if counts.recent == MOST_REPORTS {
            console::warn(format_args!("after {MOST_REPORTS} reports, the rest are only counted"));
        }
        counts.recent += 1;
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
