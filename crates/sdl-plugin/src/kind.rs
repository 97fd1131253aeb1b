//! The engine's side: a type that was described in C's terms, checked, and made safe to call.

use std::ffi::c_void;

use sdl_sim::Fault;

use crate::Model;
use crate::abi::{self, Functions, Outcome, SdlLibrary, SdlType};
use crate::export::{Exported, describe};
use crate::raw::{read_structs, read_text};
use crate::slot::Slot;

/// An object is copied whole at each step, so a larger one is a mistake.
const MAX_OBJECT_BYTES: usize = 1 << 20;

/// A library's type. An object of it is an array of 8-byte words, which are typed as `f64` but hold the whole struct.
pub struct Kind {
    /// Its name in scripts, such as `Body.Mass`.
    pub name: String,
    /// What it models.
    pub doc: String,
    /// Whether it derives from `Perceivable`, and not directly from `Object`.
    pub is_perceivable: bool,
    /// Whether its outputs may depend on its inputs.
    pub feeds_through: bool,
    /// The words that each object starts as.
    pub defaults: Vec<f64>,
    /// The fields that scripts see.
    pub slots: Vec<Slot>,
    /// The length of `defaults`. The calls' safety rests on it, so it is kept where no other module can change it.
    words: usize,
    functions: Functions,
}

impl Kind {
    /// Describes a Rust struct through the C ABI, with no library in between.
    pub fn of<T: Model>() -> Result<Self, Fault> {
        let exported = Exported::new(&[describe::<T>]);
        // SAFETY: these descriptions are made from the struct, and the functions are this program's own.
        let mut kinds = unsafe { Self::all_in(exported.library()) }?;
        kinds.pop().ok_or_else(|| "it describes no type".into())
    }

    /// A type that is only data, and whose functions are someone else's business.
    pub fn without_functions(defaults: Vec<f64>, slots: Vec<Slot>) -> Self {
        let (name, doc, words) = (String::new(), String::new(), defaults.len());
        let functions = Functions { init: None, step: None, outputs: None, rates: None };
        Self { name, doc, is_perceivable: false, feeds_through: false, defaults, slots, words, functions }
    }

    /// Checks and copies all the types of a library.
    ///
    /// # Safety
    ///
    /// `library` is null or as the header says, and its functions stay loaded.
    pub(crate) unsafe fn all_in(library: *const SdlLibrary) -> Result<Vec<Self>, Fault> {
        if library.is_null() {
            return Err(format!("it declines version {} of the library ABI", abi::VERSION).into());
        }
        // SAFETY: every version of the struct has its `abi` here.
        let version = unsafe { (&raw const (*library).abi).read() };
        if version != abi::VERSION {
            let message = format!(
                "it is built for version {version} of the library ABI, and this release has version {}",
                abi::VERSION
            );
            return Err(Fault::from(message).hint("build it again, against this release"));
        }
        // SAFETY: the caller promises that it is as the header says, and its version is that of our header.
        unsafe {
            let library = read_structs(library, 1)?[0];
            if !library.error.is_null() {
                return Err(read_text(library.error).into());
            }
            read_structs(library.types, library.type_count)?.iter().map(|ty| Self::read(ty)).collect()
        }
    }

    /// Checks and copies one type.
    ///
    /// # Safety
    ///
    /// `ty` is null or as the header says, and its functions stay loaded.
    pub unsafe fn at(ty: *const SdlType) -> Result<Self, Fault> {
        // SAFETY: the caller promises that it is as the header says.
        unsafe { Self::read(&read_structs(ty, 1)?[0]) }
    }

    /// # Safety
    ///
    /// The pointers in `ty` are as the header says, and its functions stay loaded.
    unsafe fn read(ty: &SdlType) -> Result<Self, Fault> {
        // SAFETY: the caller promises that each is null or a C string.
        let [name, doc] = [ty.name, ty.doc].map(|pointer| unsafe { read_text(pointer) });
        let in_type = |fault: Fault| fault.within(format_args!("`{name}`"));
        if ty.object_size > MAX_OBJECT_BYTES {
            return Err(in_type(format!("its struct is larger than the limit of {MAX_OBJECT_BYTES} bytes").into()));
        }

        let mut defaults = vec![0.0; ty.object_size.div_ceil(8)];
        let default_bytes = &mut bytemuck::cast_slice_mut(&mut defaults)[..ty.object_size];
        if !ty.defaults.is_null() {
            // SAFETY: the caller promises that it points to a whole struct.
            default_bytes.copy_from_slice(unsafe { std::slice::from_raw_parts(ty.defaults.cast(), ty.object_size) });
        }
        let mut slots = Vec::new();
        // SAFETY: the caller promises that the fields are as the header says.
        unsafe {
            for field in read_structs(ty.fields, ty.field_count).map_err(in_type)? {
                slots.push(Slot::read(&field, default_bytes).map_err(in_type)?);
            }
        }
        check_for_overlap(&slots).map_err(in_type)?;
        check_functions(&ty.functions, &slots).map_err(in_type)?;

        Ok(Self {
            name,
            doc,
            is_perceivable: ty.flags & abi::PERCEIVABLE != 0,
            feeds_through: ty.flags & abi::NO_FEEDTHROUGH == 0,
            words: defaults.len(),
            defaults,
            slots,
            functions: ty.functions,
        })
    }

    /// Whether it moves by a `step` of its own. A continuous type is moved by the integrator instead.
    pub fn has_a_step(&self) -> bool {
        self.functions.step.is_some()
    }

    /// Calls the library's `init`, if it has one, for the object at the start of `words`.
    pub fn init(&self, words: &mut [f64]) -> Result<(), Fault> {
        let Some(init) = self.functions.init else { return Ok(()) };
        // SAFETY: the function gets a whole object, and returns null or a C string, as the header says.
        unsafe { to_result(init(self.object(words))) }
    }

    /// Calls its `step` in the same way.
    pub fn step(&self, words: &mut [f64], time: f64, dt: f64) -> Result<(), Fault> {
        let Some(step) = self.functions.step else { return Ok(()) };
        // SAFETY: as in `init`.
        unsafe { to_result(step(self.object(words), time, dt)) }
    }

    /// Calls its `outputs` in the same way.
    #[inline]
    pub fn outputs(&self, words: &mut [f64], time: f64) -> Result<(), Fault> {
        let Some(outputs) = self.functions.outputs else { return Ok(()) };
        // SAFETY: as in `init`.
        unsafe { to_result(outputs(self.object(words), time)) }
    }

    /// Calls its `rates` in the same way. They are written to a second object, at the start of `rates`.
    #[inline]
    pub fn rates(&self, words: &mut [f64], time: f64, rates: &mut [f64]) -> Result<(), Fault> {
        let Some(compute_rates) = self.functions.rates else { return Ok(()) };
        // SAFETY: as in `init`, for two different objects.
        unsafe { to_result(compute_rates(self.object(words), time, self.object(rates))) }
    }

    /// Panics unless `words` holds a whole object, so that a library never gets less.
    #[inline]
    fn object(&self, words: &mut [f64]) -> *mut c_void {
        words[..self.words].as_mut_ptr().cast()
    }
}

fn check_for_overlap(slots: &[Slot]) -> Result<(), Fault> {
    let mut by_offset: Vec<_> = slots.iter().collect();
    by_offset.sort_by_key(|slot| slot.bytes.start);
    match by_offset.windows(2).find(|pair| pair[0].bytes.end > pair[1].bytes.start) {
        Some(pair) => Err(format!("`{}` and `{}` overlap", pair[0].field.name(), pair[1].field.name()).into()),
        None => Ok(()),
    }
}

fn check_functions(functions: &Functions, slots: &[Slot]) -> Result<(), Fault> {
    let is_continuous = slots.iter().any(|slot| slot.field.role().is_some());
    if !is_continuous && (functions.outputs.is_some() || functions.rates.is_some()) {
        return Err("it has `outputs` or `rates`, but no state and no port".into());
    }
    if is_continuous && functions.step.is_some() {
        return Err("a type has either a `step`, or states and ports".into());
    }
    Ok(())
}

/// # Safety
///
/// `outcome` is null, or points to a C string.
#[inline]
unsafe fn to_result(outcome: Outcome) -> Result<(), Fault> {
    // SAFETY: the caller promises that it is a C string.
    if outcome.is_null() { Ok(()) } else { Err(unsafe { read_text(outcome) }.into()) }
}
