//! The host's own functions.

use std::ffi::c_void;

use sdl::{Arguments, Fault, Function, Value};

use crate::engine::{SdlEngine, with_engine};
use crate::guard::{Lent, SdlCode, SdlText, guard, invalid};
use crate::value::SdlValue;

/// A function for scripts. It gets an argument for each parameter, checked, and with the defaults filled in.
///
/// On success it writes `result`, which is SDL_VALUE_NONE at first, and returns NULL. On failure it returns a message,
/// which becomes a run-time error. The memory behind either must stay valid until its next call on this thread.
pub type SdlFunction = Option<
    unsafe extern "C" fn(user: *mut c_void, arguments: *const SdlValue, count: usize, result: *mut SdlValue) -> SdlText,
>;

/// What a function may do.
#[repr(C)]
pub enum SdlEffect {
    /// Anything. Only tasks may call it, on the thread that advances their run.
    SdlCommand = 0,
    /// Equal arguments give equal results. Conditions and `on step` may call it, on several threads at once.
    SdlQuery = 1,
}

/// The `user` pointer of a callback. The header tells the host that any thread may get it.
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

// SAFETY: it is only ever handed back to the host.
unsafe impl Send for UserData {}
// SAFETY: the same.
unsafe impl Sync for UserData {}

impl UserData {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    /// A closure that named the field would capture only the bare pointer, which is not `Send`.
    pub fn pointer(self) -> *mut c_void {
        self.0
    }
}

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
        let function = function.ok_or_else(|| invalid("`function` is null"))?;
        let is_query = effect == SdlEffect::SdlQuery as u32;
        if !is_query && effect != SdlEffect::SdlCommand as u32 {
            return Err(invalid(format_args!("{effect} is no effect")));
        }
        let user = UserData::new(user);
        let call = move |arguments: &Arguments| -> Result<Value, Fault> {
            let mut lent = Lent::default();
            let values: Vec<_> = arguments.values().iter().map(|value| SdlValue::lend(value, &mut lent)).collect();
            let mut result = SdlValue::NONE;
            // SAFETY: the arguments are as `SdlFunction` describes them, and `lent` outlives the call.
            let message = unsafe { function(user.pointer(), values.as_ptr(), values.len(), &mut result) };
            if !message.is_null() {
                return Err(message.read("message").map_err(|failure| failure.message)?.into());
            }
            Ok(result.read().map_err(|failure| failure.message)?)
        };
        let make = |name: &str| {
            if is_query {
                Function::query(name, move |_, arguments| call(arguments))
            } else {
                Function::command(name, move |_, arguments| call(arguments))
            }
        };
        with_engine(engine, |engine| Ok(engine.register_declared(signature.read("signature")?, make)?))
    })
}
