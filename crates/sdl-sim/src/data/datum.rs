//! A value without its type: how columns and registers hold it.

use std::sync::Arc;

use ecow::{EcoString, EcoVec};

use super::text::Text;
use crate::engine::Entries;
use crate::{Dimension, Fault, Field, Handle, Params, Type, Value, Vec3};

/// A datum does not know its [`Type`], so whoever holds it must. Copies share their memory until one is written.
#[derive(Clone, Debug)]
pub enum Datum {
    /// The bits of an integer, a float, a boolean or a handle. `none` is zero.
    Word(u64),
    Vector([f64; 3]),
    Text(Text),
    /// A list of words, which is a quarter of the size of `Items`. Any empty list may be held as this.
    Words(EcoVec<u64>),
    /// Another list, or a record's fields in the order of their names.
    Items(EcoVec<Datum>),
    Map(Arc<Entries>),
}

/// How the values of a type are held in registers and columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Word,
    /// Three words.
    Vector,
    /// A whole [`Datum`], which may have a buffer on the heap.
    Datum,
}

impl Layout {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Int | Type::Number(_) | Type::Bool | Type::Object(_) => Self::Word,
            Type::Task | Type::Nothing | Type::None | Type::Unknown => Self::Word,
            Type::Vector(_) => Self::Vector,
            Type::String | Type::List(_) | Type::Map(..) | Type::Record(_) => Self::Datum,
        }
    }
}

impl Default for Datum {
    fn default() -> Self {
        Self::Word(0)
    }
}

impl Datum {
    pub const EMPTY_LIST: Self = Self::Words(EcoVec::new());

    /// Zero, false, `none` or empty.
    pub fn zero(ty: &Type) -> Self {
        match ty {
            Type::String => Self::Text(Text::default()),
            Type::Vector(_) => Self::Vector([0.0; 3]),
            Type::List(_) => Self::EMPTY_LIST,
            Type::Map(..) => Entries::default().into(),
            Type::Record(fields) => Self::Items(fields.iter().map(|field| Self::zero(field.ty())).collect()),
            Type::Int | Type::Number(_) | Type::Bool | Type::Object(_) => Self::Word(0),
            Type::Task | Type::Nothing | Type::None | Type::Unknown => Self::Word(0),
        }
    }

    #[inline]
    pub fn from_float(number: f64) -> Self {
        Self::Word(number.to_bits())
    }

    #[inline]
    pub fn word(&self) -> u64 {
        if let Self::Word(word) = self { *word } else { 0 }
    }

    #[inline]
    pub fn float(&self) -> f64 {
        f64::from_bits(self.word())
    }

    #[inline]
    pub fn vector(&self) -> [f64; 3] {
        if let Self::Vector(vector) = self { *vector } else { [0.0; 3] }
    }

    /// What a word register holds of it: the word itself, or one axis of a vector.
    #[inline]
    pub fn register(&self, axis: usize) -> u64 {
        if let Self::Vector(vector) = self { vector[axis].to_bits() } else { self.word() }
    }

    #[inline]
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// The number of a list's elements, a map's entries or a record's fields.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::Items(items) => items.len(),
            Self::Map(entries) => entries.count(),
            Self::Word(_) | Self::Vector(_) | Self::Text(_) => 0,
        }
    }

    /// Whether it is a list, a map or a record.
    #[inline]
    pub fn is_container(&self) -> bool {
        match self {
            Self::Words(_) | Self::Items(_) | Self::Map(_) => true,
            Self::Word(_) | Self::Vector(_) | Self::Text(_) => false,
        }
    }

    /// The elements that may have buffers of their own.
    #[inline]
    pub fn nested(&self) -> &[Self] {
        match self {
            Self::Items(items) => items,
            Self::Map(entries) => entries.contents(),
            Self::Word(_) | Self::Vector(_) | Self::Text(_) | Self::Words(_) => &[],
        }
    }

    /// The size of its own buffer, without what its elements hold.
    #[inline]
    pub fn buffer_bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Words(words) => size_of_val(&**words),
            Self::Items(items) => size_of_val(&**items),
            Self::Map(entries) => entries.buffer_bytes(),
            Self::Word(_) | Self::Vector(_) => 0,
        }
    }

    #[inline]
    pub fn item(&self, index: usize) -> Option<Self> {
        match self {
            Self::Words(words) => words.get(index).copied().map(Self::Word),
            Self::Items(items) => items.get(index).cloned(),
            Self::Word(_) | Self::Vector(_) | Self::Text(_) | Self::Map(_) => None,
        }
    }

    /// Does what `*self = source.clone()` does, but faster. A clone is built in pieces and then copied whole, which
    /// stalls the processor.
    #[inline(always)]
    pub fn assign(&mut self, source: &Self) {
        match source {
            Self::Word(word) => *self = Self::Word(*word),
            Self::Vector(vector) => *self = Self::Vector(*vector),
            Self::Text(text) => *self = Self::Text(text.clone()),
            Self::Words(words) => *self = Self::Words(words.clone()),
            Self::Items(items) => *self = Self::Items(items.clone()),
            Self::Map(entries) => *self = Self::Map(entries.clone()),
        }
    }

    pub fn items(&self) -> impl Iterator<Item = Self> {
        (0..self.count()).filter_map(|index| self.item(index))
    }

    /// The value that a map has for a key.
    pub fn entry(&self, key: &Self) -> Option<&Self> {
        if let Self::Map(entries) = self { entries.get(key) } else { None }
    }

    /// Each key of a map with its value, oldest first.
    pub fn entries(&self) -> impl Iterator<Item = (&Self, &Self)> {
        let entries = if let Self::Map(entries) = self { Some(entries.iter()) } else { None };
        entries.into_iter().flatten()
    }

    #[inline]
    pub fn push(&mut self, item: Self) {
        match (&mut *self, item) {
            (Self::Words(words), Self::Word(word)) => words.push(word),
            (Self::Items(items), item) => items.push(item),
            // An empty list is held as `Words` until its first element shows that it needs `Items`.
            (_, item) => *self = Self::Items([item].into()),
        }
    }

    pub fn remove(&mut self, index: usize) -> Option<Self> {
        match self {
            Self::Words(words) => (index < words.len()).then(|| Self::Word(words.remove(index))),
            Self::Items(items) => (index < items.len()).then(|| items.remove(index)),
            Self::Word(_) | Self::Vector(_) | Self::Text(_) | Self::Map(_) => None,
        }
    }

    /// Compares by content, and numbers as IEEE does. The order of a map's entries does not count.
    pub fn equals(&self, other: &Self, ty: &Type) -> bool {
        match ty {
            Type::Number(_) => self.float() == other.float(),
            Type::Vector(_) => self.vector() == other.vector(),
            Type::String => self.text() == other.text(),
            Type::List(element) => {
                self.count() == other.count() && self.items().zip(other.items()).all(|(a, b)| a.equals(&b, element))
            }
            Type::Map(_, ty) => {
                let is_in_other =
                    |(key, ours): (&Self, &Self)| other.entry(key).is_some_and(|theirs| ours.equals(theirs, ty));
                self.count() == other.count() && self.entries().all(is_in_other)
            }
            Type::Record(fields) => {
                self.items().zip(other.items()).zip(fields.iter()).all(|((a, b), field)| a.equals(&b, field.ty()))
            }
            Type::Int | Type::Bool | Type::Object(_) | Type::Task | Type::Nothing | Type::None | Type::Unknown => {
                self.word() == other.word()
            }
        }
    }

    pub fn holds_nan(&self, ty: &Type) -> bool {
        match ty {
            Type::Number(_) => self.float().is_nan(),
            Type::Vector(_) => self.vector().iter().any(|component| component.is_nan()),
            Type::List(element) => {
                // Asking the type first saves going through a long list of anything else.
                let has_floats = element.holds(&|ty| matches!(ty, Type::Number(_) | Type::Vector(_)));
                has_floats && self.items().any(|item| item.holds_nan(element))
            }
            Type::Map(_, ty) => self.entries().any(|(_, value)| value.holds_nan(ty)),
            Type::Record(fields) => self.items().zip(fields.iter()).any(|(item, field)| item.holds_nan(field.ty())),
            Type::Int | Type::Bool | Type::String | Type::Object(_) => false,
            Type::Task | Type::Nothing | Type::None | Type::Unknown => false,
        }
    }

    #[inline(always)]
    pub fn to_value(&self, ty: &Type) -> Value {
        // The commonest kinds are converted in line, which saves a call and a jump table.
        if let Type::Number(dimension) = ty {
            Value::number(self.float(), *dimension)
        } else if matches!(ty, Type::Object(_)) && self.word() != 0 {
            Value::Handle(Handle::from_bits(self.word()))
        } else {
            self.to_any_value(ty)
        }
    }

    fn to_any_value(&self, ty: &Type) -> Value {
        match ty {
            Type::Int => Value::Int(self.word() as i64),
            Type::Number(dimension) => Value::number(self.float(), *dimension),
            Type::Bool => Value::Bool(self.word() != 0),
            Type::String => {
                Value::String(if let Self::Text(text) = self { EcoString::clone(text) } else { EcoString::new() })
            }
            Type::Vector(dimension) => Value::Vector(self.vector().into(), *dimension),
            Type::List(element) => Value::List(self.items().map(|item| item.to_value(element)).collect()),
            Type::Map(key_type, value_type) => Value::Map(
                self.entries().map(|(key, value)| (key.to_value(key_type), value.to_value(value_type))).collect(),
            ),
            Type::Record(fields) => {
                let values =
                    fields.iter().zip(self.items()).map(|(field, item)| (field.name(), item.to_value(field.ty())));
                Value::Record(Box::new(values.collect()))
            }
            Type::Object(_) if self.word() != 0 => Value::Handle(Handle::from_bits(self.word())),
            Type::Task if self.word() != 0 => Value::Task(self.word()),
            Type::Object(_) | Type::Task | Type::Nothing | Type::None | Type::Unknown => Value::None,
        }
    }

    /// The quick way of [`from_value`](Self::from_value), for a value that needs no more than a glance.
    #[inline(always)]
    pub fn from_simple_value(value: &Value, ty: &Type) -> Option<Self> {
        match (value, ty) {
            (Value::Float(number), Type::Number(_)) => Some(Self::from_float(*number)),
            (Value::Quantity(number, given), Type::Number(wanted)) if given == wanted => {
                Some(Self::from_float(*number))
            }
            (Value::Int(number), Type::Int) => Some(Self::Word(*number as u64)),
            (Value::Bool(flag), Type::Bool) => Some((*flag).into()),
            (Value::Vector(vector, Dimension::NONE), Type::Vector(_)) => Some((*vector).into()),
            (Value::None, Type::Object(_)) => Some(Self::Word(0)),
            _ => None,
        }
    }

    /// Checks that a value is of a type, and fills in a record's defaults. `is_a` says whether an object is of a type.
    pub fn from_value(value: &Value, ty: &Type, is_a: &impl Fn(Handle, &Type) -> bool) -> Result<Self, Fault> {
        let datum = match value {
            Value::Int(number) if *ty == Type::Int => Some(Self::Word(*number as u64)),
            Value::Int(number) => matches!(ty, Type::Number(_)).then(|| Self::from_float(*number as f64)),
            Value::Float(number) => matches!(ty, Type::Number(_)).then(|| Self::from_float(*number)),
            Value::Quantity(number, dimension) => (*ty == Type::Number(*dimension)).then(|| Self::from_float(*number)),
            Value::Bool(flag) => (*ty == Type::Bool).then(|| (*flag).into()),
            Value::String(text) => (*ty == Type::String).then(|| Self::Text(text.clone().into())),
            Value::Vector(vector, given) => {
                let fits = matches!(ty, Type::Vector(wanted) if given == wanted || *given == Dimension::NONE);
                fits.then(|| (*vector).into())
            }
            Value::List(items) if let Type::List(element) = ty => {
                Some(items.iter().map(|item| Self::from_value(item, element, is_a)).collect::<Result<_, _>>()?)
            }
            Value::Record(given) if let Type::Record(fields) = ty => Some(Self::from_record(given, fields, ty, is_a)?),
            Value::Map(given) if let Type::Map(key_type, value_type) = ty => {
                let mut entries = Entries::default();
                for (key, value) in given {
                    entries.insert(Self::from_value(key, key_type, is_a)?, Self::from_value(value, value_type, is_a)?);
                }
                Some(entries.into())
            }
            // A host with one kind of dictionary for both, as Python has, cannot always tell which is wanted.
            Value::Record(given) if let Type::Map(..) = ty => {
                let entries = given.iter().map(|(name, value)| (name.into(), value.clone())).collect();
                Some(Self::from_value(&Value::Map(entries), ty, is_a)?)
            }
            Value::List(_) | Value::Map(_) | Value::Record(_) => None,
            Value::Handle(handle) => {
                (matches!(ty, Type::Object(_)) && is_a(*handle, ty)).then(|| Self::Word(handle.bits()))
            }
            Value::Task(task) => (*ty == Type::Task).then_some(Self::Word(*task)),
            Value::None => {
                matches!(ty, Type::Object(_) | Type::Task | Type::None | Type::Nothing).then_some(Self::Word(0))
            }
        };
        datum.ok_or_else(|| format!("expected `{ty}`, found {value}").into())
    }

    fn from_record(
        given: &Params,
        fields: &[Field],
        ty: &Type,
        is_a: &impl Fn(Handle, &Type) -> bool,
    ) -> Result<Self, Fault> {
        for (name, _) in given.iter() {
            if fields.iter().all(|field| field.name() != name) {
                return Err(
                    Fault::from(format!("`{ty}` has no field `{name}`")).offer(name, fields.iter().map(Field::name))
                );
            }
        }
        let mut items = EcoVec::with_capacity(fields.len());
        for field in fields {
            let value = given.get(field.name()).or(field.default_value());
            let value = value.ok_or_else(|| format!("the record lacks its field `{}`", field.name()))?;
            let datum = Self::from_value(value, field.ty(), is_a)?;
            datum.check_domain(field)?;
            items.push(datum);
        }
        Ok(Self::Items(items))
    }
}

impl From<bool> for Datum {
    fn from(flag: bool) -> Self {
        Self::Word(flag.into())
    }
}

impl From<Vec3> for Datum {
    fn from(vector: Vec3) -> Self {
        Self::Vector(vector.into())
    }
}

/// Makes a list.
impl FromIterator<Datum> for Datum {
    fn from_iter<I: IntoIterator<Item = Datum>>(items: I) -> Self {
        let mut items = items.into_iter().peekable();
        match items.peek() {
            Some(Self::Word(_)) | None => Self::Words(items.map(|item| item.word()).collect()),
            Some(_) => Self::Items(items.collect()),
        }
    }
}
