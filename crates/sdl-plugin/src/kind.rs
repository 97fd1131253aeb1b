//! The engine's side: a type that was described in C's terms, checked, and made safe to call.

use std::ffi::{CStr, c_char};
use std::ops::Range;

use sdl_sim::{Data, Dimension, Fault, Field, Type, Value};

use crate::Model;
use crate::abi::{self, Functions, Outcome, SdlField, SdlLibrary, SdlType};
use crate::export::{Exported, describe};

/// An object is copied whole at each step, so a larger one is a mistake.
const LARGEST_OBJECT_BYTES: usize = 1 << 20;

/// Of types in a library, and of fields in a type. A greater count is an uninitialised one.
const MOST_DESCRIBED: usize = 10_000;

/// An object of it is an array of as many words as its `defaults`, which need not all be numbers.
pub struct Kind {
    pub name: String,
    pub doc: String,
    pub is_perceivable: bool,
    /// Whether its outputs may depend on its inputs.
    pub feeds_through: bool,
    pub defaults: Vec<f64>,
    pub slots: Vec<Slot>,
    /// The length of `defaults`, where no other module can change it.
    words: usize,
    functions: Functions,
}

pub struct Slot {
    pub field: Field,
    bytes: Range<usize>,
}

impl Kind {
    pub fn of<T: Model>() -> Result<Self, Fault> {
        let exported = Exported::new(&[describe::<T>]);
        // SAFETY: these descriptions are made from the struct, and the functions are this program's own.
        unsafe { Self::all_in(exported.library()) }?.pop().ok_or_else(|| "it describes no type".into())
    }

    /// # Safety
    ///
    /// `library` is null or as the header says, and its functions stay loaded.
    pub unsafe fn all_in(library: *const SdlLibrary) -> Result<Vec<Self>, Fault> {
        if library.is_null() {
            return Err(format!("it declines version {} of the library ABI", abi::VERSION).into());
        }
        // SAFETY: every version has its `abi` here.
        let version = unsafe { (&raw const (*library).abi).read() };
        if version != abi::VERSION {
            let fault = format!(
                "it is built for version {version} of the library ABI, and this release has version {}",
                abi::VERSION
            );
            return Err(Fault::from(fault).hint("build it again, against this release"));
        }
        // SAFETY: the caller's promise.
        unsafe {
            let library = sized(library, 1)?[0];
            if !library.error.is_null() {
                return Err(text(library.error).into());
            }
            sized(library.types, library.type_count)?.iter().map(|ty| Self::read(ty)).collect()
        }
    }

    /// # Safety
    ///
    /// The same, for one type.
    pub unsafe fn at(ty: *const SdlType) -> Result<Self, Fault> {
        // SAFETY: the caller's promise.
        unsafe { Self::read(&sized(ty, 1)?[0]) }
    }

    /// # Safety
    ///
    /// The same.
    unsafe fn read(ty: &SdlType) -> Result<Self, Fault> {
        // SAFETY: the caller's promise.
        let name = unsafe { text(ty.name) };
        let within = |fault: Fault| fault.within(format_args!("`{name}`"));
        if ty.object_size > LARGEST_OBJECT_BYTES {
            return Err(within(format!("its struct is larger than the limit of {LARGEST_OBJECT_BYTES} bytes").into()));
        }
        let mut defaults = vec![0.0; ty.object_size.div_ceil(8)];
        let bytes = &mut bytemuck::cast_slice_mut(&mut defaults)[..ty.object_size];
        // SAFETY: the same.
        let (doc, slots) = unsafe {
            if !ty.defaults.is_null() {
                bytes.copy_from_slice(std::slice::from_raw_parts(ty.defaults.cast::<u8>(), ty.object_size));
            }
            let fields = sized(ty.fields, ty.field_count).map_err(within)?;
            (
                text(ty.doc),
                fields.iter().map(|field| Slot::read(field, bytes)).collect::<Result<Vec<_>, _>>().map_err(within)?,
            )
        };
        let mut by_place: Vec<_> = slots.iter().collect();
        by_place.sort_by_key(|slot| slot.bytes.start);
        if let Some(pair) = by_place.windows(2).find(|pair| pair[0].bytes.end > pair[1].bytes.start) {
            return Err(within(format!("`{}` and `{}` overlap", pair[0].field.name(), pair[1].field.name()).into()));
        }
        let has_ports = slots.iter().any(|slot| slot.field.role().is_some());
        if !has_ports && (ty.functions.outputs.is_some() || ty.functions.rates.is_some()) {
            return Err(within("it has `outputs` or `rates`, but no state and no port".into()));
        }
        if ty.functions.step.is_some() && has_ports {
            return Err(within("a type has either a `step`, or states and ports".into()));
        }
        let (is_perceivable, feeds_through) = (ty.flags & abi::PERCEIVABLE != 0, ty.flags & abi::NO_FEEDTHROUGH == 0);
        Ok(Self {
            name,
            doc,
            is_perceivable,
            feeds_through,
            words: defaults.len(),
            defaults,
            slots,
            functions: ty.functions,
        })
    }

    pub fn has_a_step(&self) -> bool {
        self.functions.step.is_some()
    }

    pub fn init(&self, object: &mut [f64]) -> Result<(), Fault> {
        // SAFETY: it gets a whole object, as the header promises.
        self.functions.init.map_or(Ok(()), |init| unsafe { outcome(init(self.whole(object))) })
    }

    pub fn step(&self, object: &mut [f64], time: f64, dt: f64) -> Result<(), Fault> {
        // SAFETY: the same.
        self.functions.step.map_or(Ok(()), |step| unsafe { outcome(step(self.whole(object), time, dt)) })
    }

    /// The object is at the start of `words`.
    #[inline]
    pub fn outputs(&self, words: &mut [f64], time: f64) -> Result<(), Fault> {
        // SAFETY: the same.
        self.functions.outputs.map_or(Ok(()), |outputs| unsafe { outcome(outputs(self.whole(words), time)) })
    }

    #[inline]
    pub fn rates(&self, words: &mut [f64], time: f64, rates: &mut [f64]) -> Result<(), Fault> {
        // SAFETY: the same.
        self.functions
            .rates
            .map_or(Ok(()), |compute| unsafe { outcome(compute(self.whole(words), time, self.whole(rates))) })
    }

    #[inline]
    fn whole(&self, words: &mut [f64]) -> *mut std::ffi::c_void {
        words[..self.words].as_mut_ptr().cast()
    }
}

impl Slot {
    /// # Safety
    ///
    /// Its pointers are as the header says.
    unsafe fn read(raw: &SdlField, defaults: &[u8]) -> Result<Self, Fault> {
        // SAFETY: the caller's promise.
        let [name, unit, doc] = [raw.name, raw.unit, raw.doc].map(|pointer| unsafe { text(pointer) });
        let (refusal, has) =
            (|reason: &str| Fault::from(format!("`{name}` {reason}")), |flags: u32| raw.flags & flags != 0);
        let (ty, size, alignment) = match raw.kind {
            abi::NUMBER => (Type::FLOAT, 8, 8),
            abi::VECTOR => (Type::Vector(Dimension::NONE), 24, 8),
            abi::INTEGER => (Type::Int, 8, 1),
            abi::BOOL => (Type::Bool, 1, 1),
            abi::TEXT => (Type::String, raw.bytes.max(1), 1),
            _ => return Err(refusal("is of an unknown kind")),
        };
        let bytes = raw.offset..raw.offset.saturating_add(size);
        if raw.bytes != size || !raw.offset.is_multiple_of(alignment) || bytes.end > defaults.len() {
            return Err(refusal(&format!("is `{ty}`, and must be {size} bytes inside the struct")));
        }
        let is_param = has(abi::PARAM | abi::REQUIRED);
        let mut field = if is_param { Field::param(&name, ty) } else { Field::state(&name, ty) }.doc(&doc);
        if !unit.is_empty() {
            field = field.unit(&unit).map_err(|fault| fault.within(format_args!("`{name}`")))?;
        }
        if !is_param || has(abi::READ_ONLY) {
            field = field.read_only();
        }
        field = match raw.flags & (abi::STATE | abi::INPUT | abi::OUTPUT) {
            0 => field,
            _ if alignment != 8 => return Err(refusal("is no number or vector, and so cannot be a state or a port")),
            _ if has(abi::STATE) && !has(abi::INPUT) => field.integrated(),
            abi::INPUT if !is_param => field.input(),
            abi::OUTPUT if !is_param => field.output(),
            _ => return Err(refusal("is a port, and so can be nothing else")),
        };
        if !has(abi::REQUIRED) {
            field = field.clone().default(read(&defaults[bytes.clone()], field.ty()));
        }
        if raw.low < raw.high {
            field = if raw.kind == abi::INTEGER {
                field.range(raw.low as i64..=raw.high as i64)
            } else {
                field.range(raw.low..=raw.high)
            };
        }
        if !raw.choices.is_null() {
            // SAFETY: the list ends with a null pointer.
            field = field.one_of((0..).map_while(|index| unsafe {
                Some(*raw.choices.add(index)).filter(|choice| !choice.is_null()).map(|choice| text(choice))
            }));
        }
        Ok(Self { field, bytes })
    }

    /// Of a number or a vector.
    pub fn words(&self) -> Range<usize> {
        self.bytes.start / 8..self.bytes.end / 8
    }

    pub fn get(&self, object: &[f64]) -> Value {
        read(&bytemuck::cast_slice(object)[self.bytes.clone()], self.field.ty())
    }

    /// `None` if it does not fit.
    pub fn set(&self, object: &mut [f64], value: &Value) -> Option<()> {
        write(&mut bytemuck::cast_slice_mut(object)[self.bytes.clone()], self.field.ty(), value)
    }
}

fn read(bytes: &[u8], ty: &Type) -> Value {
    match *ty {
        Type::Number(dimension) => Value::number(bytemuck::pod_read_unaligned(bytes), dimension),
        Type::Vector(dimension) => Value::Vector(bytemuck::pod_read_unaligned::<[f64; 3]>(bytes).into(), dimension),
        Type::Int => Value::Int(bytemuck::pod_read_unaligned(bytes)),
        Type::Bool => Value::Bool(bytes[0] != 0),
        _ => (*String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default())).into(),
    }
}

pub(crate) fn write(bytes: &mut [u8], ty: &Type, value: &Value) -> Option<()> {
    match (ty, value) {
        (Type::Number(_), _) => bytes.copy_from_slice(&value.as_f64()?.to_ne_bytes()),
        (Type::Vector(_), Value::Vector(vector, _)) => {
            bytes.copy_from_slice(bytemuck::bytes_of(&<[f64; 3]>::from(*vector)))
        }
        (Type::Int, Value::Int(number)) => bytes.copy_from_slice(&number.to_ne_bytes()),
        (Type::Bool, Value::Bool(flag)) => bytes[0] = u8::from(*flag),
        (Type::String, _) => {
            let text =
                String::from_value(value.clone()).filter(|text| text.len() < bytes.len() && !text.contains('\0'))?;
            bytes.fill(0);
            bytes[..text.len()].copy_from_slice(text.as_bytes());
        }
        _ => return None,
    }
    Some(())
}

/// Copies an array of structs that start with their size, which may be that of a later release.
///
/// # Safety
///
/// `first` is null, or the first of `count` such structs.
unsafe fn sized<T: Copy>(first: *const T, count: usize) -> Result<Vec<T>, Fault> {
    let name = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
    if count > MOST_DESCRIBED || (first.is_null() && count > 0) {
        return Err(
            format!("an array of {count} `{name}` is null, or longer than the limit of {MOST_DESCRIBED}").into()
        );
    }
    let mut next = first;
    let copy = |_| {
        // SAFETY: the caller's promise.
        unsafe {
            let size = next.cast::<usize>().read_unaligned();
            if size < size_of::<T>() {
                return Err(format!("the `size` of an `{name}` is {size}, and must be its `sizeof`").into());
            }
            let own = next;
            next = next.wrapping_byte_add(size);
            Ok(own.read_unaligned())
        }
    };
    (0..count).map(copy).collect()
}

/// # Safety
///
/// `pointer` is null, or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into() }
}

/// # Safety
///
/// The same.
#[inline]
unsafe fn outcome(message: Outcome) -> Result<(), Fault> {
    // SAFETY: the caller's promise.
    if message.is_null() { Ok(()) } else { Err(unsafe { text(message) }.into()) }
}
