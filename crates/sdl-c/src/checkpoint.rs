//! Copying a run, to go back or to fork it.

use sdl::Checkpoint;

use crate::guard::{SdlCode, guard_into};
use crate::handles::{find, free, new_handle};
use crate::run::{SdlRun, with_run, with_run_into};

/// A run as it was at one moment, without its callbacks and files.
pub struct SdlCheckpoint(Checkpoint);

/// Copies the run as it is now. You own the checkpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_checkpoint(run: *mut SdlRun, checkpoint: *mut *mut SdlCheckpoint) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, checkpoint, |run, _| Ok(new_handle(SdlCheckpoint(run.checkpoint())))) }
}

/// Puts the run back to a checkpoint, and keeps its callbacks.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_restore(run: *mut SdlRun, checkpoint: *const SdlCheckpoint) -> SdlCode {
    with_run(run, |run| {
        run.restore(&find(checkpoint)?.0);
        Ok(())
    })
}

/// Makes a new run that goes on from a checkpoint. An SdlObject from before the checkpoint works in it too.
/// You own the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_checkpoint_fork(checkpoint: *const SdlCheckpoint, run: *mut *mut SdlRun) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(run, |_| Ok(SdlRun::new_handle(find(checkpoint)?.0.fork()))) }
}

/// Frees a checkpoint. Its forks live on.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_checkpoint_free(checkpoint: *mut SdlCheckpoint) -> SdlCode {
    free(checkpoint)
}
