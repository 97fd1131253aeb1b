//! Turns the signals that end a job into a cancellation, so that the run's files are completed first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once, PoisonError};

use sdl::Canceller;

/// The run that a signal stops.
static FOREGROUND: Mutex<Option<Canceller>> = Mutex::new(None);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq)]
pub enum Signals {
    /// For the REPL, where Ctrl-C stops only the running input, and the other signals must still end the process.
    OnlyCtrlC,
    /// Also SIGTERM and SIGHUP, by which schedulers, containers and CI systems end a job.
    All,
}

/// Makes a signal cancel this run, in place of any earlier one. The first call settles which signals are caught.
pub fn cancel_on(signals: Signals, canceller: Canceller) {
    static LISTENING: Once = Once::new();
    *FOREGROUND.lock().unwrap_or_else(PoisonError::into_inner) = Some(canceller);
    // If this fails a signal still ends the process, only with no summary.
    LISTENING.call_once(|| _ = listen(signals));
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

#[cfg(unix)]
fn listen(signals: Signals) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut wanted = vec![SIGINT];
    if signals == Signals::All {
        wanted.push(SIGTERM);
        if !is_ignored(SIGHUP) {
            wanted.push(SIGHUP);
        }
    }
    let mut incoming = signal_hook::iterator::Signals::new(wanted)?;
    std::thread::Builder::new().spawn(move || {
        for _ in incoming.forever() {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
            if let Some(canceller) = &*FOREGROUND.lock().unwrap_or_else(PoisonError::into_inner) {
                canceller.cancel();
            }
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn listen(_: Signals) -> std::io::Result<()> {
    Ok(())
}

/// Whether the parent has asked for a signal to be ignored, as `nohup` does. A handler would undo that.
///
/// Without unsafe code this can be read only from Linux's `/proc`, so it is false on other systems.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let Some(digits) = status.lines().find_map(|line| line.strip_prefix("SigIgn:")) else { return false };
    let mask = u64::from_str_radix(digits.trim(), 16).unwrap_or(0);
    mask & (1 << (signal - 1)) != 0
}
