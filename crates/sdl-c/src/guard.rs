//! What stands between C and each call: errors become codes, and no panic crosses.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The result of a call.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlCode {
    /// It was done.
    SdlOk = 0,
    /// A script, a setting, a file, a value or an object that is gone was not accepted.
    SdlRefused = 1,
    /// The script failed while it ran.
    SdlRunTime = 2,
    /// A pointer was null, a handle was stale, or a text was not UTF-8.
    SdlInvalid = 3,
    /// The engine or the run is in another call.
    SdlBusy = 4,
    /// A bug in the library. The engine or the run that it happened in can only be freed.
    SdlPanic = 5,
}

/// Why a call has failed.
pub struct Failure {
    code: SdlCode,
    /// What `sdl_error` gives.
    text: String,
    /// The reason alone, without `error:` or a source line.
    pub message: String,
}

impl Failure {
    pub fn new(code: SdlCode, reason: impl Display) -> Self {
        Self { code, text: format!("error: {reason}"), message: reason.to_string() }
    }
}

impl From<sdl::Error> for Failure {
    fn from(error: sdl::Error) -> Self {
        let code = if error.kind() == sdl::ErrorKind::RunTime { SdlCode::SdlRunTime } else { SdlCode::SdlRefused };
        let message = error.diagnostics().first().map_or("", sdl::Diagnostic::message).into();
        Self { code, text: error.to_string(), message }
    }
}

pub fn invalid(reason: impl Display) -> Failure {
    Failure::new(SdlCode::SdlInvalid, reason)
}

pub fn refused(reason: impl Display) -> Failure {
    sdl::Error::from(sdl::Fault::from(reason.to_string())).into()
}

/// Keeps alive the texts and arrays that C has been given pointers into.
#[derive(Default)]
pub struct Lent(Vec<Box<dyn Any>>);

impl Lent {
    pub fn array<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }
}

/// A zero would end the text early, so it becomes the replacement character.
fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
    static LENT: RefCell<Lent> = RefCell::default();
}

/// The diagnostics of this thread's last call that failed, with their source lines. They last until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The release of the library, such as "0.2.0". It lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Runs the body of a call, and keeps its error and what it has lent for this thread.
pub fn guard(call: impl FnOnce(&mut Lent) -> Result<(), Failure>) -> SdlCode {
    let mut lent = Lent::default();
    let result = catch_unwind(AssertUnwindSafe(|| call(&mut lent))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let reason = format!("SDL has a fault of its own: {}", text.unwrap_or_default());
        Err(Failure::new(SdlCode::SdlPanic, reason))
    });
    // The destructor of a C++ static may call after this thread's storage is gone, so `with` could panic here.
    _ = LENT.try_with(|last| last.replace(lent));
    let Err(failure) = result else { return SdlCode::SdlOk };
    _ = ERROR.try_with(|error| error.replace(c_string(&failure.text)));
    failure.code
}

/// The same, for a call that writes its result to `out`. If that is null, the call is not made.
///
/// # Safety
///
/// `out` is null, or can be written.
pub unsafe fn guard_into<T>(out: *mut T, call: impl FnOnce(&mut Lent) -> Result<T, Failure>) -> SdlCode {
    guard(|lent| {
        if out.is_null() {
            return Err(invalid("the pointer for the result is null"));
        }
        let result = call(lent)?;
        // SAFETY: the caller's promise.
        unsafe { out.write(result) };
        Ok(())
    })
}

/// A text in UTF-8 that ends with a zero.
// The field is private, so each comes from C or from `lend`. Both promise such a text, which makes `read` safe.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct SdlText(*const c_char);

impl SdlText {
    pub const NULL: Self = Self(std::ptr::null());

    pub fn lend(text: &str, lent: &mut Lent) -> Self {
        Self(lent.array(c_string(text).into_bytes_with_nul()).cast())
    }

    /// Reads the text. An error calls it `what`.
    pub fn read(&self, what: &str) -> Result<&str, Failure> {
        if self.0.is_null() {
            return Err(invalid(format_args!("`{what}` is null")));
        }
        // SAFETY: the promise that comes with the type.
        unsafe { CStr::from_ptr(self.0) }.to_str().map_err(|_| invalid(format_args!("`{what}` is not UTF-8")))
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}
