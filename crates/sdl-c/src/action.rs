//! Starting an object's action, and following its task.

use sdl::Run;

use crate::guard::{Lent, SdlCode, SdlText};
use crate::run::{SdlRun, with_run, with_run_into};
use crate::value::{SdlObject, SdlValue, params};

/// Starts an action or a method of an object, such as "change_lane", and gives the number of its task. No time passes.
///
/// Each of the `count` values has its `name`. `task` may be NULL. SDL_REFUSED leaves nothing behind, but an action that
/// fails is a run-time error, as it is in a script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_start_action(
    run: *mut SdlRun,
    object: SdlObject,
    action: SdlText,
    values: *const SdlValue,
    count: usize,
    task: *mut u64,
) -> SdlCode {
    let mut unwanted = 0;
    let task = if task.is_null() { &raw mut unwanted } else { task };
    let start = |run: &mut Run, _: &mut Lent| {
        let action = action.read("action")?;
        // SAFETY: the header's rule for pointers.
        let arguments = unsafe { params(values, count) }?;
        Ok(run.start_action(object.into(), action, arguments)?)
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, task, start) }
}

/// Whether the task with this number has yet to end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_has_task(run: *mut SdlRun, task: u64, has_task: *mut bool) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, has_task, |run, _| Ok(run.has_task(task))) }
}

/// Ends a task, with its action. If it has already ended, that is SDL_REFUSED.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_cancel_task(run: *mut SdlRun, task: u64) -> SdlCode {
    with_run(run, |run| Ok(run.cancel_task(task)?))
}
