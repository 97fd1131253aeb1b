//! Connects a run to the console, to Ctrl-C and to the wall clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use sdl::{Event, Run, Severity};

use crate::console;
use crate::signals::{self, Signals, is_interrupted};

/// A scenario that fails in a loop would bury the first failures. The summary counts them all.
const MOST_REPORTS: usize = 100;

/// How far a paced run may lag before it says so. The system's own scheduling can cause less.
const NOTICEABLE_LAG: Duration = Duration::from_millis(100);

/// A paced run sleeps in pieces this long, so that it sees Ctrl-C.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// A shorter run shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// Counts the diagnostics of a run.
#[derive(Clone, Default)]
pub struct Reports(Arc<Counts>);

#[derive(Default)]
struct Counts {
    since_reset: AtomicUsize,
    has_failure: AtomicBool,
    has_error: AtomicBool,
}

impl Reports {
    pub fn were_all_shown(&self) -> bool {
        self.0.since_reset.load(Ordering::Relaxed) <= MOST_REPORTS
    }

    pub fn reset(&self) {
        self.0.since_reset.store(0, Ordering::Relaxed);
    }

    pub fn has_failure(&self) -> bool {
        self.0.has_failure.load(Ordering::Relaxed)
    }

    pub fn has_error(&self) -> bool {
        self.0.has_error.load(Ordering::Relaxed)
    }

    fn show(&self, diagnostic: &sdl::Diagnostic) {
        self.0.has_failure.fetch_or(diagnostic.severity() == Severity::Failure, Ordering::Relaxed);
        self.0.has_error.fetch_or(diagnostic.severity() == Severity::Error, Ordering::Relaxed);
        match self.0.since_reset.fetch_add(1, Ordering::Relaxed) {
            ..MOST_REPORTS => console::report(diagnostic),
            MOST_REPORTS => console::warn(format_args!("after {MOST_REPORTS} reports, the rest are only counted")),
            _ => {}
        }
    }
}

/// What a run does when the reader of standard output has gone away, as `head` does.
#[derive(Clone, Copy, PartialEq)]
pub enum WithNoReader {
    Stop,
    /// Its files, or its exit status, are still wanted.
    GoOn,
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

/// On a terminal, shows how far a long run has come.
pub fn show_progress(run: &mut Run) {
    let (dt, start) = (run.dt(), Instant::now());
    let steps = run.duration().map(|duration| (duration / dt) as u64);
    let template = if steps.is_some() { "{wide_bar} {msg}, {eta} left" } else { "{spinner} {msg}" };
    let Some(bar) = console::progress(steps, template) else { return };
    let mut due = PATIENCE;
    run.subscribe(move |world, event| {
        if matches!(event, Event::Advancing { .. }) && start.elapsed() > due {
            due = start.elapsed() + PATIENCE / 10;
            bar.set_message(format!("at {:.1} s", world.time()));
            bar.set_position((world.time() / dt) as u64);
        }
    });
}

/// Holds each instant back until its time has come, `factor` times as fast as the wall clock.
pub fn pace(run: &mut Run, factor: f64, with_no_reader: WithNoReader) {
    run.flush_each_instant();
    let (on_closed_pipe, mut start, mut has_warned) = (run.canceller(), None, false);
    run.subscribe(move |world, event| {
        let (now, Event::Advancing { to, .. }) = (world.time(), event) else { return };
        if !console::flush() && with_no_reader == WithNoReader::Stop {
            return on_closed_pipe.cancel();
        }
        // Each moment is reckoned from the start, so that the errors of sleeping do not add up.
        let (wall, simulated) = *start.get_or_insert_with(|| (Instant::now(), now));
        let due = Duration::try_from_secs_f64((to - simulated) / factor).unwrap_or(Duration::MAX);
        if wall.elapsed().saturating_sub(due) > NOTICEABLE_LAG && !std::mem::replace(&mut has_warned, true) {
            let time = sdl::Value::Quantity(now, sdl::Dimension::TIME);
            console::warn(format_args!("at {time}, the run has fallen behind the wall clock"));
        }
        while let Some(left) = due.checked_sub(wall.elapsed()).filter(|_| !is_interrupted()) {
            std::thread::sleep(left.min(LONGEST_SLEEP));
        }
    });
}
