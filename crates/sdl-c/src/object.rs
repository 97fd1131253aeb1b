//! Reading and changing a run's world, between steps.

use sdl::{Run, Value};

use crate::guard::{Lent, SdlCode, SdlText, invalid, refused};
use crate::run::{SdlRun, with_run, with_run_into};
use crate::value::{SdlObject, SdlValue, params};

/// Creates an object, as `create` does in a script. Each of the `count` values has its `name`. `object` may be NULL.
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
    let mut unwanted = SdlObject::default();
    let object = if object.is_null() { &raw mut unwanted } else { object };
    let create = |run: &mut Run, _: &mut Lent| {
        let type_name = type_name.read("type_name")?;
        // SAFETY: the header's rule for pointers.
        let params = unsafe { params(values, count) }?;
        Ok(run.create(type_name, params)?.into())
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, object, create) }
}

/// Removes an object, with its plans.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_destroy(run: *mut SdlRun, object: SdlObject) -> SdlCode {
    with_run(run, |run| Ok(run.destroy(object.into())?))
}

/// Finds the living object with this name. If there is none, that is SDL_REFUSED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_find(run: *mut SdlRun, name: SdlText, object: *mut SdlObject) -> SdlCode {
    let find = |run: &mut Run, _: &mut Lent| {
        let name = name.read("name")?;
        let found = run.find(name).ok_or_else(|| refused(format_args!("there is no object {name:?}")))?;
        Ok(found.into())
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, object, find) }
}

/// A list of the living objects, in id order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_objects(run: *mut SdlRun, list: *mut SdlValue) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, list, |run, lent| Ok(SdlValue::lend(&Value::from(run.objects()), lent))) }
}

/// Reads a field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_get(
    run: *mut SdlRun,
    object: SdlObject,
    field: SdlText,
    value: *mut SdlValue,
) -> SdlCode {
    let get = |run: &mut Run, lent: &mut Lent| {
        let value = run.value(object.into(), field.read("field")?)?;
        Ok(SdlValue::lend(&value, lent))
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, value, get) }
}

/// Writes a field. Queries see it at once, and monitors at the next instant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_set(
    run: *mut SdlRun,
    object: SdlObject,
    field: SdlText,
    value: *const SdlValue,
) -> SdlCode {
    with_run(run, |run| {
        let field = field.read("field")?;
        // SAFETY: the header's rule for pointers.
        let value = unsafe { value.as_ref() }.ok_or_else(|| invalid("`value` is null"))?;
        Ok(run.set(object.into(), field, value.read()?)?)
    })
}

/// Runs more text as a task, and gives the value of its last expression, or SDL_VALUE_NONE. `value` may be NULL.
///
/// The text sees all earlier names. Time passes for as long as it waits. An error in it does not end the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_eval(run: *mut SdlRun, text: SdlText, value: *mut SdlValue) -> SdlCode {
    let mut unwanted = SdlValue::NONE;
    let value = if value.is_null() { &raw mut unwanted } else { value };
    let evaluate = |run: &mut Run, lent: &mut Lent| {
        let value = run.evaluate("<eval>", text.read("text")?)?;
        Ok(SdlValue::lend(&value.unwrap_or_default(), lent))
    };
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, value, evaluate) }
}
