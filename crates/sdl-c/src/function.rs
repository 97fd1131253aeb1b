//! The host's own functions.

use std::ffi::c_void;

use sdl::{Arguments, Fault, Function, Value};

use crate::engine::{SdlEngine, with_engine};
use crate::guard::{Failure, Lent, SdlCode, SdlText, guard, invalid};
use crate::value::SdlValue;

/// A function for scripts. It gets an argument for each parameter, checked, and with the defaults filled in.
///
/// It writes `result`, which is SDL_VALUE_NONE at first, and returns NULL; or it returns a message, which becomes a
/// run-time error. What those point to must outlast its return, until its next call on this thread.
pub type SdlFunction = Option<
    unsafe extern "C" fn(user: *mut c_void, arguments: *const SdlValue, count: usize, result: *mut SdlValue) -> SdlText,
>;

/// What a function may do.
#[repr(C)]
pub enum SdlEffect {
    /// Anything. Only tasks may call it, on the thread that advances their run.
    SdlCommand = 0,
    /// It gives the same result for the same arguments. Conditions and `on step` may call it, on several threads at once.
    SdlQuery = 1,
}

/// A host's pointer, which the header allows on any thread.
#[derive(Clone, Copy)]
pub struct User(pub *mut c_void);

// SAFETY: it is only ever handed back to the host.
unsafe impl Send for User {}
// SAFETY: the same.
unsafe impl Sync for User {}

/// Adds a function, declared as a script would without the `fn`: "drag(v: m/s, area: m^2 = 2 m^2) -> N".
///
/// `effect` is an SdlEffect. `user` must last as long as any program or run of this engine.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_engine_register_function(
    engine: *mut SdlEngine,
    signature: SdlText,
    effect: u32,
    function: SdlFunction,
    user: *mut c_void,
) -> SdlCode {
    guard(|_| {
        let (function, user) = (function.ok_or_else(|| invalid("`function` is null"))?, User(user));
        let call = move |arguments: &Arguments| -> Result<Value, Fault> {
            let (mut lent, mut result, user) = (Lent::default(), SdlValue::NONE, user);
            let values: Vec<_> = arguments.values().iter().map(|value| SdlValue::lend(value, &mut lent)).collect();
            // SAFETY: it gets what its type promises.
            let message = unsafe { function(user.0, values.as_ptr(), values.len(), &mut result) };
            let outcome = if message.is_null() {
                result.read().map(Ok)
            } else {
                message.read("message").map(|text| Err(text.into()))
            };
            outcome.unwrap_or_else(|Failure(_, text)| Err(text.trim_start_matches("error: ").into()))
        };
        let make = |name: &str| match effect {
            effect if effect == SdlEffect::SdlQuery as u32 => {
                Function::query(name, move |_, arguments| call(arguments))
            }
            _ => Function::command(name, move |_, arguments| call(arguments)),
        };
        if effect != SdlEffect::SdlCommand as u32 && effect != SdlEffect::SdlQuery as u32 {
            return Err(invalid(format_args!("{effect} is no effect")));
        }
        with_engine(engine, |engine| Ok(engine.register_declared(signature.read("signature")?, make)?))
    })
}
