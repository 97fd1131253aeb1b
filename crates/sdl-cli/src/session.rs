//! Connects a run to the console, to Ctrl-C and to the wall clock.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use sdl::{Canceller, Event, Run, Severity};

use crate::console;

/// A scenario that fails in a loop would bury the first failures. The summary counts them all.
const MOST_REPORTS: usize = 100;

/// How far a paced run may lag before it says so. The system's own scheduling can cause less.
const NOTICEABLE_LAG: Duration = Duration::from_millis(100);

/// A paced run sleeps in pieces this long, so that it sees Ctrl-C.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// A shorter run shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// The run that Ctrl-C stops.
static FOREGROUND: Mutex<Option<Canceller>> = Mutex::new(None);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Counts the diagnostics of a run.
#[derive(Clone, Default)]
pub struct Reports(Arc<AtomicUsize>);

impl Reports {
    pub fn were_all_shown(&self) -> bool {
        self.0.load(Ordering::Relaxed) <= MOST_REPORTS
    }

    pub fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

pub fn cancel_on_interrupt(canceller: Canceller) {
    static HANDLER: Once = Once::new();
    let foreground = || FOREGROUND.lock().unwrap_or_else(PoisonError::into_inner);
    *foreground() = Some(canceller);
    HANDLER.call_once(|| {
        // Without the handler Ctrl-C still ends the process, only with no summary.
        _ = ctrlc::set_handler(move || {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
            foreground().iter().for_each(Canceller::cancel);
        });
    });
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

pub fn connect(run: &mut Run) -> Reports {
    cancel_on_interrupt(run.canceller());
    let on_closed_pipe = run.canceller();
    run.on_print(move |line| {
        if !console::print(line) {
            on_closed_pipe.cancel();
        }
    });
    let reports = Reports::default();
    let counter = reports.0.clone();
    run.on_report(move |diagnostic| match counter.fetch_add(1, Ordering::Relaxed) {
        ..MOST_REPORTS => console::report(diagnostic),
        MOST_REPORTS => console::tell(format_args!(
            "{}: after {MOST_REPORTS} reports, the rest are only counted\n",
            Severity::Warning
        )),
        _ => {}
    });
    reports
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
pub fn pace(run: &mut Run, factor: f64) {
    let (on_closed_pipe, mut start, mut has_warned) = (run.canceller(), None, false);
    run.subscribe(move |world, event| {
        let (now, Event::Advancing { to, .. }) = (world.time(), event) else { return };
        if !console::flush() {
            return on_closed_pipe.cancel();
        }
        // Each moment is reckoned from the start, so that the errors of sleeping do not add up.
        let (wall, simulated) = *start.get_or_insert_with(|| (Instant::now(), now));
        let due = Duration::try_from_secs_f64((to - simulated) / factor).unwrap_or(Duration::MAX);
        if wall.elapsed().saturating_sub(due) > NOTICEABLE_LAG && !std::mem::replace(&mut has_warned, true) {
            let time = sdl::Value::Quantity(now, sdl::Dimension::TIME);
            console::tell(format_args!("{}: at {time}, the run has fallen behind the wall clock\n", Severity::Warning));
        }
        while let Some(left) = due.checked_sub(wall.elapsed()).filter(|_| !is_interrupted()) {
            std::thread::sleep(left.min(LONGEST_SLEEP));
        }
    });
}
