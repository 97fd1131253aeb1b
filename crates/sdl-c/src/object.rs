//! Reading and changing a run's world, between steps.

use sdl::{Error, Fault, Value};

use crate::guard::{SdlCode, SdlText, invalid};
use crate::run::{SdlRun, act, ask};
use crate::value::{SdlObject, SdlValue, params};

/// Hands a type's name and a parameter list, each value with its `name`, to the factory. `object` may be NULL.
///
/// An error leaves nothing behind, and does not end the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_create(
    run: *mut SdlRun,
    type_name: SdlText,
    values: *const SdlValue,
    count: usize,
    object: *mut SdlObject,
) -> SdlCode {
    let mut dropped = SdlObject::default();
    let object = if object.is_null() { &raw mut dropped } else { object };
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, object, |run, _| Ok(run.create(type_name.read("type_name")?, params(values, count)?)?.into())) }
}

/// Removes an object, with its plans.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_destroy(run: *mut SdlRun, object: SdlObject) -> SdlCode {
    act(run, |run| Ok(run.destroy(object.into())?))
}

/// Finds the living object with this name. If there is none, that is SDL_REFUSED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_find(run: *mut SdlRun, name: SdlText, object: *mut SdlObject) -> SdlCode {
    let missing = |name| Error::from(Fault::from(format!("there is no object {name:?}")));
    // SAFETY: the header's rule for pointers.
    unsafe {
        ask(run, object, |run, _| {
            name.read("name").and_then(|name| Ok(run.find(name).ok_or_else(|| missing(name))?.into()))
        })
    }
}

/// A list of the living objects, in id order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_objects(run: *mut SdlRun, list: *mut SdlValue) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, list, |run, lent| Ok(SdlValue::lend(&Value::from(run.objects()), lent))) }
}

/// Reads a field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_get(
    run: *mut SdlRun,
    object: SdlObject,
    field: SdlText,
    value: *mut SdlValue,
) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, value, |run, lent| Ok(SdlValue::lend(&run.value(object.into(), field.read("field")?)?, lent))) }
}

/// Writes a field. Queries see it at once, and monitors at the next instant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_set(
    run: *mut SdlRun,
    object: SdlObject,
    field: SdlText,
    value: *const SdlValue,
) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    let value = unsafe { value.as_ref() }.ok_or_else(|| invalid("`value` is null"));
    act(run, |run| Ok(run.set(object.into(), field.read("field")?, value?.read()?)?))
}

/// Runs more text as a task, and gives the value of its last expression, or SDL_VALUE_NONE. `value` may be NULL.
///
/// The text sees all earlier names. Time passes for as long as it waits. An error in it does not end the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_eval(run: *mut SdlRun, text: SdlText, value: *mut SdlValue) -> SdlCode {
    let mut dropped = SdlValue::NONE;
    let value = if value.is_null() { &raw mut dropped } else { value };
    // SAFETY: the header's rule for pointers.
    unsafe {
        ask(run, value, |run, lent| {
            Ok(SdlValue::lend(&run.evaluate("<eval>", text.read("text")?)?.unwrap_or_default(), lent))
        })
    }
}
