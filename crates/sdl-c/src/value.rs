//! Values, as C holds them.

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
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
    /// `count` `items`, which are keys and values in turn, so `count` is twice the number of keys.
    SdlValueMap = 9,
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
            Value::Map(_) => {
                let items: Vec<_> = value.parts().into_iter().map(|item| Self::lend(item, lent)).collect();
                Self { count: items.len(), items: lent.array(items), ..of(SdlKind::SdlValueMap) }
            }
            Value::Record(fields) => {
                let items: Vec<_> = fields
                    .iter()
                    .map(|(name, item)| Self { name: SdlText::lend(name, lent), ..Self::lend(item, lent) })
                    .collect();
                Self { count: items.len(), items: lent.array(items), ..of(SdlKind::SdlValueRecord) }
            }
            // Only a script can use a task.
            Value::Task(_) | Value::None => Self::NONE,
            _ => unreachable!("clippy holds this match to every kind of value"),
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
        Ok(match SdlKind::from_number(self.kind)? {
            SdlKind::SdlValueNone => Value::None,
            SdlKind::SdlValueInt => Value::Int(self.integer),
            SdlKind::SdlValueNumber => Value::Float(self.number),
            SdlKind::SdlValueBool => Value::Bool(self.integer != 0),
            SdlKind::SdlValueString => self.text.read("text")?.into(),
            SdlKind::SdlValueVector => Value::Vector(self.vector.into(), Dimension::NONE),
            SdlKind::SdlValueList => {
                Value::List(items()?.iter().map(|item| item.read_within(depth)).collect::<Result<_, _>>()?)
            }
            SdlKind::SdlValueMap => {
                let (pairs, []) = items()?.as_chunks() else {
                    return Err(invalid(format_args!("a map has {} items, so a key lacks its value", self.count)));
                };
                let entries = pairs.iter().map(|[key, value]| Ok((key.read_within(depth)?, value.read_within(depth)?)));
                Value::Map(entries.collect::<Result<_, Failure>>()?)
            }
            SdlKind::SdlValueRecord => named(items()?, depth)?.into(),
            SdlKind::SdlValueObject => Value::Handle(self.object.into()),
        })
    }
}

impl SdlKind {
    /// C may put any number in the place of an enum, so the struct holds a plain integer.
    fn from_number(number: u32) -> Result<Self, Failure> {
        Ok(match number {
            0 => Self::SdlValueNone,
            1 => Self::SdlValueInt,
            2 => Self::SdlValueNumber,
            3 => Self::SdlValueBool,
            4 => Self::SdlValueString,
            5 => Self::SdlValueVector,
            6 => Self::SdlValueList,
            7 => Self::SdlValueRecord,
            8 => Self::SdlValueObject,
            9 => Self::SdlValueMap,
            _ => return Err(invalid(format_args!("{number} is no kind of value"))),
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
