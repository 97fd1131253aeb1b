//! Moving a run on, asking how it stands, and copying it.

use std::sync::Mutex;

use sdl::{Canceller, Checkpoint, Ending, Run, Status, Verdict};

use crate::guard::{Failure, Lent, SdlCode, SdlText, guard, guard_into, invalid};
use crate::handles::{exclusively, find, free, issue};

/// A world, its tasks and its clock.
pub struct SdlRun {
    run: Mutex<Run>,
    canceller: Canceller,
}

/// A run as it was at one moment, without its callbacks and files.
pub struct SdlCheckpoint(Checkpoint);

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
    SdlEndedError = 4,
    /// By sdl_run_cancel.
    SdlEndedInterrupted = 5,
}

/// What a run has come to so far.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlVerdict {
    SdlVerdictPass = 0,
    /// An expectation has failed.
    SdlVerdictFail = 1,
    /// There was a run-time error.
    SdlVerdictError = 2,
    /// Neither, but it was cancelled.
    SdlVerdictInterrupted = 3,
}

impl SdlRun {
    pub fn issue(run: Run) -> *mut Self {
        issue(Self { canceller: run.canceller(), run: Mutex::new(run) })
    }
}

pub fn act<R>(run: *mut SdlRun, call: impl FnOnce(&mut Run) -> Result<R, Failure>) -> SdlCode {
    guard(|_| exclusively(&find(run)?.run, call).map(drop))
}

/// # Safety
///
/// `out` is null, or can be written.
pub unsafe fn ask<T>(
    run: *mut SdlRun,
    out: *mut T,
    call: impl FnOnce(&mut Run, &mut Lent) -> Result<T, Failure>,
) -> SdlCode {
    // SAFETY: the caller's promise.
    unsafe { guard_into(out, |lent| exclusively(&find(run)?.run, |run| call(run, lent))) }
}

/// Frees a run. If it is in a call, that goes on to its end first.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_free(run: *mut SdlRun) -> SdlCode {
    free(run)
}

/// Goes on for this many seconds, rounded up to whole steps, unless `duration`, `stop` or an error ends the run first.
///
/// It goes on also when no task is left. The error that ends a run is given once; after that its status tells.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_advance(run: *mut SdlRun, seconds: f64) -> SdlCode {
    let time = std::time::Duration::try_from_secs_f64(seconds)
        .map_err(|_| invalid(format_args!("cannot advance by {seconds} s")));
    act(run, |run| Ok(run.advance(time?)?))
}

/// The same, for a number of steps.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_advance_steps(run: *mut SdlRun, steps: u64) -> SdlCode {
    act(run, |run| Ok(run.advance_steps(steps)?))
}

/// Goes on to the end, as `sdl run` does: with no duration, until no task or monitor is left.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_finish(run: *mut SdlRun) -> SdlCode {
    act(run, |run| Ok(run.finish()?))
}

/// Ends the run, in the call that is advancing it or else in the next. Any thread and any callback may call this at
/// any time, and it is never busy. It is not safe in a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_cancel(run: *mut SdlRun) -> SdlCode {
    guard(|_| find(run).map(|run| run.canceller.cancel()))
}

/// The simulated time, in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_time(run: *mut SdlRun, seconds: *mut f64) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, seconds, |run, _| Ok(run.time())) }
}

/// The length of a step, in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_dt(run: *mut SdlRun, seconds: *mut f64) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, seconds, |run, _| Ok(run.dt())) }
}

/// Whether the run can go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_status(run: *mut SdlRun, status: *mut SdlStatus) -> SdlCode {
    let of = |run: &Run| match run.status() {
        Status::Ended(Ending::Duration) => SdlStatus::SdlEndedDuration,
        Status::Ended(Ending::Stopped) => SdlStatus::SdlEndedStopped,
        Status::Ended(Ending::NothingLeft) => SdlStatus::SdlEndedNothingLeft,
        Status::Ended(Ending::Interrupted) => SdlStatus::SdlEndedInterrupted,
        Status::Ended(_) => SdlStatus::SdlEndedError,
        _ => SdlStatus::SdlRunning,
    };
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, status, |run, _| Ok(of(run))) }
}

/// What the run has come to so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_verdict(run: *mut SdlRun, verdict: *mut SdlVerdict) -> SdlCode {
    let of = |run: &Run| match run.verdict() {
        Verdict::Pass => SdlVerdict::SdlVerdictPass,
        Verdict::Fail => SdlVerdict::SdlVerdictFail,
        Verdict::Interrupted => SdlVerdict::SdlVerdictInterrupted,
        _ => SdlVerdict::SdlVerdictError,
    };
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, verdict, |run, _| Ok(of(run))) }
}

/// A hash of the objects' states up to now, as `sdl run --digest` prints it. The settings must have asked for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_digest(run: *mut SdlRun, digits: *mut SdlText) -> SdlCode {
    let digest = |run: &Run| {
        run.digest().ok_or_else(|| sdl::Error::from(sdl::Fault::from("the settings did not ask for a digest")))
    };
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, digits, |run, lent| Ok(SdlText::lend(&format!("{:032x}", digest(run)?), lent))) }
}

/// Copies the run as it is now. You own the checkpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_checkpoint(run: *mut SdlRun, checkpoint: *mut *mut SdlCheckpoint) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, checkpoint, |run, _| Ok(issue(SdlCheckpoint(run.checkpoint())))) }
}

/// Puts the run back to a checkpoint, and keeps its callbacks.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_restore(run: *mut SdlRun, checkpoint: *const SdlCheckpoint) -> SdlCode {
    act(run, |run| find(checkpoint).map(|checkpoint| run.restore(&checkpoint.0)))
}

/// Makes a new run that goes on from a checkpoint. Objects from before that work in it. You own the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_checkpoint_fork(checkpoint: *const SdlCheckpoint, run: *mut *mut SdlRun) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(run, |_| Ok(SdlRun::issue(find(checkpoint)?.0.fork()))) }
}

/// Frees a checkpoint. Its forks live on.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_checkpoint_free(checkpoint: *mut SdlCheckpoint) -> SdlCode {
    free(checkpoint)
}
