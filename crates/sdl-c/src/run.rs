//! Advancing a run, and asking for its status.

use std::sync::Mutex;
use std::time::Duration;

use sdl::{Canceller, Ending, Run, Status, Verdict};

use crate::guard::{Failure, Lent, SdlCode, SdlText, guard, guard_into, invalid, refused};
use crate::handles::{find, free, new_handle, with_lock};

/// A world, its tasks and its clock.
pub struct SdlRun {
    run: Mutex<Run>,
    /// It is outside the lock, so that a run can be cancelled while it is in a call.
    canceller: Canceller,
}

/// Whether a run can go on, or else why it has ended. Its objects can then still be read.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlStatus {
    SdlRunning = 0,
    /// It has reached its duration.
    SdlEndedDuration = 1,
    /// A task has run `stop`.
    SdlEndedStopped = 2,
    /// In sdl_run_finish, it had no duration, and no task or monitor was left.
    SdlEndedNothingLeft = 3,
    /// There was a run-time error.
    SdlEndedError = 4,
    /// sdl_run_cancel has ended it.
    SdlEndedInterrupted = 5,
    /// A `require` was not met.
    SdlEndedDiscarded = 6,
}

/// Whether a run has passed so far.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlVerdict {
    SdlVerdictPass = 0,
    /// An expectation has failed.
    SdlVerdictFail = 1,
    /// There was a run-time error.
    SdlVerdictError = 2,
    /// It was cancelled before anything had failed.
    SdlVerdictInterrupted = 3,
    /// A `require` was not met, so it has tested nothing.
    SdlVerdictDiscarded = 4,
}

impl SdlRun {
    pub fn new_handle(run: Run) -> *mut Self {
        new_handle(Self { canceller: run.canceller(), run: Mutex::new(run) })
    }
}

/// Runs the body of a call that has a run to itself.
pub fn with_run<R>(run: *mut SdlRun, call: impl FnOnce(&mut Run) -> Result<R, Failure>) -> SdlCode {
    guard(|_| {
        with_lock(&find(run)?.run, call)?;
        Ok(())
    })
}

/// The same, for a call that writes its result to `out`.
///
/// # Safety
///
/// `out` is null, or can be written.
pub unsafe fn with_run_into<T>(
    run: *mut SdlRun,
    out: *mut T,
    call: impl FnOnce(&mut Run, &mut Lent) -> Result<T, Failure>,
) -> SdlCode {
    // SAFETY: the caller's promise.
    unsafe { guard_into(out, |lent| with_lock(&find(run)?.run, |run| call(run, lent))) }
}

/// Frees a run. If it is in a call, that goes on to its end first.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_free(run: *mut SdlRun) -> SdlCode {
    free(run)
}

/// Goes on for this many seconds, rounded up to whole steps, unless `duration`, `stop` or an error ends the run first.
///
/// It goes on also when no task is left. The error that ends a run is given once; later, ask sdl_run_status.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_advance(run: *mut SdlRun, seconds: f64) -> SdlCode {
    with_run(run, |run| {
        let Ok(time) = Duration::try_from_secs_f64(seconds) else {
            return Err(invalid(format_args!("cannot advance by {seconds} s")));
        };
        Ok(run.advance(time)?)
    })
}

/// The same, for a number of steps.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_advance_steps(run: *mut SdlRun, steps: u64) -> SdlCode {
    with_run(run, |run| Ok(run.advance_steps(steps)?))
}

/// Goes on to the end, as `sdl run` does: with no duration, until no task or monitor is left.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_finish(run: *mut SdlRun) -> SdlCode {
    with_run(run, |run| Ok(run.finish()?))
}

/// Ends the run, in the call that is advancing it or else in the next. Any thread and any callback may call this at
/// any time, and it is never busy. It is not safe in a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_cancel(run: *mut SdlRun) -> SdlCode {
    guard(|_| {
        find(run)?.canceller.cancel();
        Ok(())
    })
}

/// The simulated time, in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_time(run: *mut SdlRun, seconds: *mut f64) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, seconds, |run, _| Ok(run.time())) }
}

/// The length of a step, in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_dt(run: *mut SdlRun, seconds: *mut f64) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, seconds, |run, _| Ok(run.dt())) }
}

/// Whether the run can go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_status(run: *mut SdlRun, status: *mut SdlStatus) -> SdlCode {
    let status_of = |run: &Run| match run.status() {
        Status::Ended(Ending::Duration) => SdlStatus::SdlEndedDuration,
        Status::Ended(Ending::Stopped) => SdlStatus::SdlEndedStopped,
        Status::Ended(Ending::NothingLeft) => SdlStatus::SdlEndedNothingLeft,
        Status::Ended(Ending::Interrupted) => SdlStatus::SdlEndedInterrupted,
        Status::Ended(Ending::Discarded) => SdlStatus::SdlEndedDiscarded,
        Status::Ended(_) => SdlStatus::SdlEndedError,
        _ => SdlStatus::SdlRunning,
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, status, |run, _| Ok(status_of(run))) }
}

/// Whether the run has passed so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_verdict(run: *mut SdlRun, verdict: *mut SdlVerdict) -> SdlCode {
    let verdict_of = |run: &Run| match run.verdict() {
        Verdict::Pass => SdlVerdict::SdlVerdictPass,
        Verdict::Fail => SdlVerdict::SdlVerdictFail,
        Verdict::Interrupted => SdlVerdict::SdlVerdictInterrupted,
        Verdict::Discarded => SdlVerdict::SdlVerdictDiscarded,
        _ => SdlVerdict::SdlVerdictError,
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, verdict, |run, _| Ok(verdict_of(run))) }
}

/// A hash of the objects' states up to now, as `sdl run --digest` prints it. The settings must have asked for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_digest(run: *mut SdlRun, digits: *mut SdlText) -> SdlCode {
    let digest = |run: &mut Run, lent: &mut Lent| {
        let digest = run.digest().ok_or_else(|| refused("the settings did not ask for a digest"))?;
        Ok(SdlText::lend(&format!("{digest:032x}"), lent))
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, digits, digest) }
}
