//! What stands between C and each call: errors become codes, and no panic crosses.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What came of a call.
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
    /// A fault in the library. The engine or the run that it happened in can only be freed.
    SdlPanic = 5,
}

pub struct Failure(pub SdlCode, pub String);

impl From<sdl::Error> for Failure {
    fn from(error: sdl::Error) -> Self {
        Self(
            if error.kind() == sdl::ErrorKind::RunTime { SdlCode::SdlRunTime } else { SdlCode::SdlRefused },
            error.to_string(),
        )
    }
}

pub fn invalid(reason: impl std::fmt::Display) -> Failure {
    Failure(SdlCode::SdlInvalid, format!("error: {reason}"))
}

/// Holds what C has pointers into.
#[derive(Default)]
pub struct Lent(Vec<Box<dyn Any>>);

impl Lent {
    pub fn array<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    pub fn text(&mut self, text: &str) -> *const c_char {
        self.array(c_string(text).into_bytes_with_nul()).cast()
    }
}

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

pub fn guard(call: impl FnOnce(&mut Lent) -> Result<(), Failure>) -> SdlCode {
    let mut lent = Lent::default();
    let result = catch_unwind(AssertUnwindSafe(|| call(&mut lent))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Failure(SdlCode::SdlPanic, format!("error: SDL has a fault of its own: {}", text.unwrap_or_default())))
    });
    // A static's destructor in C++ may call when this thread's storage is gone.
    _ = LENT.try_with(|last| last.replace(lent));
    let Err(Failure(code, text)) = result else { return SdlCode::SdlOk };
    _ = ERROR.try_with(|error| error.replace(c_string(&text)));
    code
}

/// The same, for a call with a result. It is not made unless there is a place for that.
///
/// # Safety
///
/// `out` is null, or can be written.
pub unsafe fn guard_into<T>(out: *mut T, call: impl FnOnce(&mut Lent) -> Result<T, Failure>) -> SdlCode {
    guard(|lent| match out.is_null() {
        true => Err(invalid("the pointer for the result is null")),
        // SAFETY: the caller's promise.
        false => call(lent).map(|result| unsafe { out.write(result) }),
    })
}

/// A text in UTF-8 that ends with a zero.
// Only C and `lend` can make one, so reading it is safe.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct SdlText(*const c_char);

impl SdlText {
    pub const NULL: Self = Self(std::ptr::null());

    pub fn lend(text: &str, lent: &mut Lent) -> Self {
        Self(lent.text(text))
    }

    /// `what` names it in the error.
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
