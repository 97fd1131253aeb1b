//! Values, as C holds them.

use sdl::{Dimension, Handle, Params, Value};

use crate::guard::{Failure, Lent, SdlText, invalid};

/// Deeper than any type. It stops a list that holds itself.
const DEEPEST: usize = 256;

/// Refers to one object of one run, and of the forks that were made after it. It needs no freeing.
///
/// One whose object is destroyed, or that is from another run, gives SDL_REFUSED.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SdlObject {
    /// Equal for the same object, and otherwise of no use to you.
    pub opaque: [u64; 2],
}

/// What a value is, and so which of its members count.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlKind {
    /// No object, or no value.
    SdlValueNone = 0,
    /// `integer`
    SdlValueInt = 1,
    /// `number`: a `Float`, or a quantity in SI.
    SdlValueNumber = 2,
    /// `integer`, where 0 is false.
    SdlValueBool = 3,
    /// `text`
    SdlValueString = 4,
    /// `vector`
    SdlValueVector = 5,
    /// `count` `items`
    SdlValueList = 6,
    /// `count` `items`, each with its `name`.
    SdlValueRecord = 7,
    /// `object`
    SdlValueObject = 8,
}

/// What scripts and hosts hand each other. Start from zeros: `{.name = "mass", .kind = SDL_VALUE_NUMBER, .number = 2}`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SdlValue {
    /// In a parameter list or a record. Elsewhere it is not read.
    pub name: SdlText,
    /// An SdlKind.
    pub kind: u32,
    pub integer: i64,
    /// The library also fills this in for an integer.
    pub number: f64,
    pub text: SdlText,
    pub vector: [f64; 3],
    items: *const SdlValue,
    count: usize,
    pub object: SdlObject,
}

impl From<Handle> for SdlObject {
    fn from(object: Handle) -> Self {
        Self { opaque: [object.bits(), object.run()] }
    }
}

impl From<SdlObject> for Handle {
    fn from(SdlObject { opaque: [bits, run] }: SdlObject) -> Self {
        Self::from_bits(bits).in_run(run)
    }
}

impl SdlValue {
    pub const NONE: Self = Self {
        name: SdlText::NULL,
        kind: SdlKind::SdlValueNone as u32,
        integer: 0,
        number: 0.0,
        text: SdlText::NULL,
        vector: [0.0; 3],
        items: std::ptr::null(),
        count: 0,
        object: SdlObject { opaque: [0; 2] },
    };

    pub fn lend(value: &Value, lent: &mut Lent) -> Self {
        let of = |kind: SdlKind| Self { kind: kind as u32, ..Self::NONE };
        match value {
            Value::Int(integer) => Self { integer: *integer, number: *integer as f64, ..of(SdlKind::SdlValueInt) },
            Value::Float(number) | Value::Quantity(number, _) => {
                Self { number: *number, ..of(SdlKind::SdlValueNumber) }
            }
            Value::Bool(flag) => Self { integer: (*flag).into(), ..of(SdlKind::SdlValueBool) },
            Value::String(text) => Self { text: SdlText::lend(text, lent), ..of(SdlKind::SdlValueString) },
            Value::Vector(vector, _) => Self { vector: (*vector).into(), ..of(SdlKind::SdlValueVector) },
            Value::Handle(object) => Self { object: (*object).into(), ..of(SdlKind::SdlValueObject) },
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| Self::lend(item, lent)).collect();
                Self { count: items.len(), items: lent.array(items), ..of(SdlKind::SdlValueList) }
            }
            Value::Record(fields) => {
                let items: Vec<_> = fields
                    .iter()
                    .map(|(name, item)| Self { name: SdlText::lend(name, lent), ..Self::lend(item, lent) })
                    .collect();
                Self { count: items.len(), items: lent.array(items), ..of(SdlKind::SdlValueRecord) }
            }
            _ => Self::NONE,
        }
    }

    pub fn read(&self) -> Result<Value, Failure> {
        self.read_within(DEEPEST)
    }

    fn read_within(&self, depth: usize) -> Result<Value, Failure> {
        let depth =
            depth.checked_sub(1).ok_or_else(|| invalid(format_args!("a value is nested more than {DEEPEST} deep")))?;
        // SAFETY: only C and `lend` fill these two in, and both promise such an array.
        let items = || unsafe { array(self.items, self.count) };
        Ok(match self.kind {
            0 => Value::None,
            1 => Value::Int(self.integer),
            2 => Value::Float(self.number),
            3 => Value::Bool(self.integer != 0),
            4 => self.text.read("text")?.into(),
            5 => Value::Vector(self.vector.into(), Dimension::NONE),
            6 => Value::List(items()?.iter().map(|item| item.read_within(depth)).collect::<Result<_, _>>()?),
            7 => named(items()?, depth)?.into(),
            8 => Value::Handle(self.object.into()),
            kind => return Err(invalid(format_args!("{kind} is no kind of value"))),
        })
    }
}

/// # Safety
///
/// `first` is null, or the first of `count` values.
pub unsafe fn params(first: *const SdlValue, count: usize) -> Result<Params, Failure> {
    // SAFETY: the caller's promise.
    named(unsafe { array(first, count) }?, DEEPEST)
}

fn named(items: &[SdlValue], depth: usize) -> Result<Params, Failure> {
    items.iter().map(|item| Ok((item.name.read("name")?, item.read_within(depth)?))).collect()
}

/// # Safety
///
/// The same.
pub unsafe fn array<'a>(first: *const SdlValue, count: usize) -> Result<&'a [SdlValue], Failure> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(invalid(format_args!("an array of {count} values is null"))),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}
