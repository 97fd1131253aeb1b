//! The library's side, for Rust: describes a struct in C's terms, and keeps its errors and panics from crossing.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use sdl_sim::engine::{Role, TEXT_WORDS};
use sdl_sim::{Domain, Fault, Field, Type};

use crate::Model;
use crate::abi::{self, Functions, Outcome, SdlField, SdlLibrary, SdlType};
use crate::kind::write;

/// A library's descriptions, with all that they point to.
pub struct Exported {
    library: SdlLibrary,
    _kept: Kept,
}

// SAFETY: the pointers lead only into `_kept`, which is never changed again.
unsafe impl Send for Exported {}
// SAFETY: the same.
unsafe impl Sync for Exported {}

/// Holds arrays, whose elements stay put.
#[derive(Default)]
pub struct Kept(Vec<Box<dyn Any>>);

impl Kept {
    fn array<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.array(text.bytes().chain([0]).collect()).cast()
    }
}

type Describe = fn(&mut Kept) -> Result<SdlType, Fault>;

impl Exported {
    pub fn new(types: &[Describe]) -> Self {
        let mut kept = Kept::default();
        let (type_count, types, error) =
            match caught(|| types.iter().map(|describe| describe(&mut kept)).collect::<Result<Vec<_>, _>>()) {
                Ok(types) => (types.len(), kept.array(types), null()),
                Err(fault) => (0, null(), kept.text(&fault.to_string())),
            };
        Self {
            library: SdlLibrary { size: size_of::<SdlLibrary>(), abi: abi::VERSION, types, type_count, error },
            _kept: kept,
        }
    }

    pub fn library(&self) -> *const SdlLibrary {
        &self.library
    }
}

pub fn describe<T: Model>(kept: &mut Kept) -> Result<SdlType, Fault> {
    let ty = T::derived()?;
    let (name, doc, base, described) = ty.parts();
    let refusal = |reason: &str| Fault::from(format!("`{name}` {reason}"));
    if T::HAS_PRIVATE_FIELDS {
        return Err(refusal("has a private field, which the engine could not keep: mark it `#[field]`"));
    }
    if !["Object", "Perceivable"].contains(&base) {
        return Err(refusal("can derive only from `Object` or `Perceivable`"));
    }
    let (mut fields, mut defaults) = (Vec::new(), Vec::new());
    for field in described {
        let raw =
            describe_field(field, 8 * defaults.len(), kept).map_err(|fault| fault.within(format_args!("`{name}`")))?;
        defaults.resize(defaults.len() + raw.bytes.div_ceil(8), 0.0);
        if let Some(default) = field.default_value() {
            let bytes = &mut bytemuck::cast_slice_mut(&mut defaults)[raw.offset..][..raw.bytes];
            write(bytes, field.ty(), default)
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
        name: kept.text(name),
        doc: kept.text(doc),
        object_size: 8 * T::WORDS,
        defaults: kept.array(defaults).cast(),
        field_count: fields.len(),
        fields: kept.array(fields),
        flags: flag(base == "Perceivable", abi::PERCEIVABLE) | flag(!T::FEEDS_THROUGH, abi::NO_FEEDTHROUGH),
        functions: Functions {
            init: Some(init::<T>),
            step: (!is_continuous).then_some(step::<T>),
            outputs: is_continuous.then_some(outputs::<T>),
            rates: is_continuous.then_some(rates::<T>),
        },
    })
}

fn describe_field(field: &Field, offset: usize, kept: &mut Kept) -> Result<SdlField, Fault> {
    let (kind, bytes, unit) = match field.ty() {
        Type::Number(unit) => (abi::NUMBER, 8, unit.to_string()),
        Type::Vector(unit) => (abi::VECTOR, 24, unit.to_string()),
        Type::Int => (abi::INTEGER, 8, String::new()),
        Type::Bool => (abi::BOOL, 1, String::new()),
        Type::String => (abi::TEXT, 8 * TEXT_WORDS, String::new()),
        other => return Err(format!("`{}` is `{other}`, which a library's type cannot hold", field.name()).into()),
    };
    let (mut range, mut choices) = ([0.0; 2], null());
    match field.domain() {
        Some(Domain::Range(low, high)) => range = [low, high].map(|end| end.as_f64().unwrap_or_default()),
        Some(Domain::Choices(values)) => {
            let texts =
                values.iter().map(|value| value.clone().into_data::<String>(field.name()).map(|text| kept.text(&text)));
            let texts = texts.chain([Ok(null())]).collect::<Result<_, _>>()?;
            choices = kept.array(texts);
        }
        _ => {}
    }
    let flags = flag(field.is_param(), abi::PARAM)
        | flag(field.is_required(), abi::REQUIRED)
        | flag(!field.is_writable(), abi::READ_ONLY)
        | flag(field.role() == Some(Role::State), abi::STATE)
        | flag(field.role() == Some(Role::Input), abi::INPUT)
        | flag(field.role() == Some(Role::Output), abi::OUTPUT);
    let ([name, unit, doc], [low, high]) =
        ([field.name(), &unit, field.description()].map(|text| kept.text(text)), range);
    Ok(SdlField { size: size_of::<SdlField>(), name, offset, bytes, kind, flags, unit, doc, low, high, choices })
}

fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

unsafe extern "C" fn init<T: Model>(object: *mut c_void) -> Outcome {
    // SAFETY: the engine passes an object of this type.
    unsafe { change(object, T::init) }
}

unsafe extern "C" fn step<T: Model>(object: *mut c_void, time: f64, dt: f64) -> Outcome {
    // SAFETY: the same.
    unsafe { change(object, |model: &mut T| model.step(time, dt)) }
}

unsafe extern "C" fn outputs<T: Model>(object: *mut c_void, time: f64) -> Outcome {
    let compute = |model: &mut T| {
        model.outputs(time);
        Ok(())
    };
    // SAFETY: the same.
    unsafe { change(object, compute) }
}

unsafe extern "C" fn rates<T: Model>(object: *const c_void, time: f64, rates: *mut c_void) -> Outcome {
    // SAFETY: the engine passes two different objects of this type.
    unsafe {
        let words = std::slice::from_raw_parts(object.cast(), T::WORDS);
        change(rates, |rates| unpack::<T>(words).map(|model| model.rates(time, rates)))
    }
}

/// # Safety
///
/// `object` is `T::WORDS` words that nothing else uses meanwhile.
#[inline(always)]
unsafe fn change<T: Model>(object: *mut c_void, body: impl FnOnce(&mut T) -> Result<(), Fault>) -> Outcome {
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts_mut(object.cast(), T::WORDS) };
    let changed = caught(|| {
        let mut model = unpack::<T>(words)?;
        body(&mut model)?;
        model.pack(words).ok_or_else(|| "a text is longer than 255 bytes, or holds a zero".into())
    });
    changed.map_or_else(message, |()| null())
}

#[inline(always)]
fn unpack<T: Model>(words: &[f64]) -> Result<T, Fault> {
    T::unpack(words).ok_or_else(|| "its fields do not fit its struct".into())
}

#[inline(always)]
fn caught<R>(body: impl FnOnce() -> Result<R, Fault>) -> Result<R, Fault> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(format!("the library panicked: {}", text.unwrap_or("with no message")).into())
    })
}

#[cold]
fn message(fault: Fault) -> Outcome {
    thread_local!(static LAST: RefCell<CString> = RefCell::default());
    LAST.with_borrow_mut(|last| {
        *last = CString::new(fault.to_string().replace('\0', " ")).unwrap_or_default();
        last.as_ptr()
    })
}
