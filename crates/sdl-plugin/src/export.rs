//! The library's side, for Rust: describes a struct in C's terms, and keeps its errors and panics from crossing.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use sdl_sim::engine::TEXT_WORDS;
use sdl_sim::{Domain, Fault, Field, Role};

use crate::Model;
use crate::abi::{self, Functions, Outcome, SdlField, SdlLibrary, SdlType};
use crate::slot::Encoding;

/// A library's descriptions, with all that they point to.
pub struct Exported {
    library: SdlLibrary,
    _arena: Arena,
}

// SAFETY: the pointers lead only into `_arena`, which is never changed again.
unsafe impl Send for Exported {}
// SAFETY: nothing is ever written through them.
unsafe impl Sync for Exported {}

/// Owns the arrays that descriptions point to. Their elements stay where they are when the arena moves or grows.
#[derive(Default)]
pub struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    fn array<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.array(text.bytes().chain([0]).collect()).cast()
    }
}

type Describe = fn(&mut Arena) -> Result<SdlType, Fault>;

impl Exported {
    pub fn new(types: &[Describe]) -> Self {
        let mut arena = Arena::default();
        let mut library = SdlLibrary {
            size: size_of::<SdlLibrary>(),
            abi: abi::VERSION,
            types: null(),
            type_count: 0,
            error: null(),
        };
        match catch_panic(|| types.iter().map(|describe| describe(&mut arena)).collect::<Result<Vec<_>, _>>()) {
            Ok(types) => {
                library.type_count = types.len();
                library.types = arena.array(types);
            }
            Err(fault) => library.error = arena.text(&fault.to_string()),
        }
        Self { library, _arena: arena }
    }

    pub fn library(&self) -> *const SdlLibrary {
        &self.library
    }
}

/// Describes a struct as one whose fields lie one after the other, each in whole words.
pub fn describe<T: Model>(arena: &mut Arena) -> Result<SdlType, Fault> {
    let ty = T::derived()?;
    let (name, doc, base, described) = ty.parts();
    let refusal = |reason: &str| Fault::from(format!("`{name}` {reason}"));
    if T::HAS_PRIVATE_FIELDS {
        return Err(refusal("has a private field, which the engine could not keep: mark it `#[field]`"));
    }
    if !["Object", "Perceivable"].contains(&base) {
        return Err(refusal("can derive only from `Object` or `Perceivable`"));
    }
    let mut fields = Vec::new();
    let mut defaults = Vec::new();
    for field in described {
        let in_type = |fault: Fault| fault.within(format_args!("`{name}`"));
        let encoding = Encoding::of(field).map_err(in_type)?;
        let raw = describe_field(field, encoding, 8 * defaults.len(), arena).map_err(in_type)?;
        defaults.resize(defaults.len() + raw.bytes.div_ceil(8), 0.0);
        if let Some(default) = field.default_value() {
            let bytes = &mut bytemuck::cast_slice_mut(&mut defaults)[raw.offset..][..raw.bytes];
            encoding
                .write(bytes, default)
                .ok_or_else(|| refusal(&format!("cannot hold the default of `{}`", field.name())))?;
        }
        fields.push(raw);
    }
    if defaults.len() != T::WORDS {
        return Err(refusal("has a field that is no `f64`, `i64`, `bool`, `Vec3` or `String`"));
    }
    let is_continuous = described.iter().any(|field| field.role().is_some());
    Ok(SdlType {
        size: size_of::<SdlType>(),
        name: arena.text(name),
        doc: arena.text(doc),
        object_size: 8 * T::WORDS,
        defaults: arena.array(defaults).cast(),
        field_count: fields.len(),
        fields: arena.array(fields),
        flags: flag(base == "Perceivable", abi::PERCEIVABLE) | flag(!T::FEEDS_THROUGH, abi::NO_FEEDTHROUGH),
        functions: Functions {
            init: Some(init::<T>),
            step: (!is_continuous).then_some(step::<T>),
            outputs: is_continuous.then_some(outputs::<T>),
            rates: is_continuous.then_some(rates::<T>),
        },
    })
}

fn describe_field(field: &Field, encoding: Encoding, offset: usize, arena: &mut Arena) -> Result<SdlField, Fault> {
    let (kind, bytes) = match encoding {
        Encoding::Number(_) => (abi::NUMBER, 8),
        Encoding::Vector(_) => (abi::VECTOR, 24),
        Encoding::Integer => (abi::INTEGER, 8),
        Encoding::Bool => (abi::BOOL, 1),
        Encoding::Text => (abi::TEXT, 8 * TEXT_WORDS),
    };
    let unit = match encoding {
        Encoding::Number(dimension) | Encoding::Vector(dimension) => dimension.to_string(),
        Encoding::Integer | Encoding::Bool | Encoding::Text => String::new(),
    };
    let flags = flag(field.is_param(), abi::PARAM)
        | flag(field.is_required(), abi::REQUIRED)
        | flag(!field.is_writable(), abi::READ_ONLY)
        | flag(field.role() == Some(Role::State), abi::STATE)
        | flag(field.role() == Some(Role::Input), abi::INPUT)
        | flag(field.role() == Some(Role::Output), abi::OUTPUT);
    let mut raw = SdlField {
        size: size_of::<SdlField>(),
        name: arena.text(field.name()),
        offset,
        bytes,
        kind,
        flags,
        unit: arena.text(&unit),
        doc: arena.text(field.description()),
        low: 0.0,
        high: 0.0,
        choices: null(),
    };
    match field.domain() {
        None => {}
        Some(Domain::Range(low, high)) => {
            raw.low = low.as_f64().unwrap_or_default();
            raw.high = high.as_f64().unwrap_or_default();
        }
        Some(Domain::Choices(values)) => {
            let mut choices = Vec::new();
            for value in values {
                choices.push(arena.text(&value.clone().into_data::<String>(field.name())?));
            }
            choices.push(null());
            raw.choices = arena.array(choices);
        }
        Some(other) => return Err(format!("a library cannot hold `{}` to {other}", field.name()).into()),
    }
    Ok(raw)
}

fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

unsafe extern "C" fn init<T: Model>(object: *mut c_void) -> Outcome {
    // SAFETY: the engine passes an object of this type.
    unsafe { change(object, T::init) }
}

unsafe extern "C" fn step<T: Model>(object: *mut c_void, time: f64, dt: f64) -> Outcome {
    // SAFETY: the engine passes an object of this type.
    unsafe { change(object, |model: &mut T| model.step(time, dt)) }
}

unsafe extern "C" fn outputs<T: Model>(object: *mut c_void, time: f64) -> Outcome {
    let compute = |model: &mut T| {
        model.outputs(time);
        Ok(())
    };
    // SAFETY: the engine passes an object of this type.
    unsafe { change(object, compute) }
}

unsafe extern "C" fn rates<T: Model>(object: *const c_void, time: f64, rates: *mut c_void) -> Outcome {
    // SAFETY: the engine passes two different objects of this type.
    unsafe {
        let words = std::slice::from_raw_parts(object.cast(), T::WORDS);
        change(rates, |rates| unpack::<T>(words).map(|model| model.rates(time, rates)))
    }
}

/// Builds the struct from an object's words, lets `body` change it, and writes it back unless `body` fails.
///
/// # Safety
///
/// `object` is `T::WORDS` words that nothing else uses meanwhile.
#[inline(always)]
unsafe fn change<T: Model>(object: *mut c_void, body: impl FnOnce(&mut T) -> Result<(), Fault>) -> Outcome {
    // SAFETY: the caller promises that these words are there, and not in use.
    let words = unsafe { std::slice::from_raw_parts_mut(object.cast(), T::WORDS) };
    let changed = catch_panic(|| {
        let mut model = unpack::<T>(words)?;
        body(&mut model)?;
        model.pack(words).ok_or_else(|| "a text is longer than 255 bytes, or holds a zero".into())
    });
    match changed {
        Ok(()) => null(),
        Err(fault) => message(fault),
    }
}

#[inline(always)]
fn unpack<T: Model>(words: &[f64]) -> Result<T, Fault> {
    T::unpack(words).ok_or_else(|| "its fields do not fit its struct".into())
}

#[inline(always)]
fn catch_panic<R>(body: impl FnOnce() -> Result<R, Fault>) -> Result<R, Fault> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(format!("the library panicked: {}", text.unwrap_or("with no message")).into())
    })
}

/// The error as a C string, which stays valid until this thread's next error.
#[cold]
fn message(fault: Fault) -> Outcome {
    thread_local!(static LAST: RefCell<CString> = RefCell::default());
    LAST.with_borrow_mut(|last| {
        *last = CString::new(fault.to_string().replace('\0', " ")).unwrap_or_default();
        last.as_ptr()
    })
}
