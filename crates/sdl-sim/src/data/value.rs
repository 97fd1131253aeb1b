//! A value that carries its own type.

use std::fmt;

use ecow::EcoString;

use crate::data::show::{Style, show};
use crate::data::unit::{Unit, UnitError};
use crate::{Data, Dimension, Fault, Handle, Params, Vec3};

/// What scripts, hosts and objects hand each other. Numbers are in SI, and a bare one may stand for any quantity.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An integer.
    Int(i64),
    /// A plain number.
    Float(f64),
    /// A number with a dimension.
    Quantity(f64, Dimension),
    /// True or false.
    Bool(bool),
    /// Text, which derefs to `str`.
    String(EcoString),
    /// A vector and the dimension of its components.
    Vector(Vec3, Dimension),
    /// A list.
    List(Vec<Value>),
    /// A map's keys with their values, in order. Rust's `==` minds that order, though a script's does not.
    Map(Vec<(Value, Value)>),
    /// A record.
    Record(Box<Params>),
    /// An object.
    Handle(Handle),
    /// A task, which only a script can use.
    Task(u64),
    /// No object, or no value.
    #[default]
    None,
}

impl Value {
    /// A quantity, or a `Float` if it has no dimension.
    pub fn number(number: f64, dimension: Dimension) -> Self {
        if dimension == Dimension::NONE { Self::Float(number) } else { Self::Quantity(number, dimension) }
    }

    /// Reads a number and perhaps a unit, such as `67 km/h`.
    pub fn quantity(text: &str) -> Result<Self, Fault> {
        let text = text.trim();
        let longest = text.find(|character: char| !character.is_ascii_digit() && !"+-.eE".contains(character));
        let (digits, unit) = text.split_at(longest.unwrap_or(text.len()));
        if unit.starts_with(',') {
            return Err(format!("{text:?} has a comma: write decimals with a point").into());
        }
        if digits.parse::<f64>().is_err() {
            return Err(format!("{text:?} does not start with a number").into());
        }
        let unit = Unit::parse(if unit.is_empty() { "1" } else { unit.trim_start() }).map_err(unit_fault)?;
        let size = unit.to_si(digits.trim_start_matches(['+', '-'])).ok_or_else(|| format!("{text:?} is too large"))?;
        Ok(Self::number(if digits.starts_with('-') { -size } else { size }, unit.dimension))
    }

    /// Converts it to a Rust type. `what` names the value in the error.
    pub fn into_data<T: Data>(self, what: &str) -> Result<T, Fault> {
        T::from_value(self.clone())
            .ok_or_else(|| format!("`{what}` is {self}, which does not fit `{}`", std::any::type_name::<T>()).into())
    }

    /// The values directly inside it: a list's elements, a map's keys and values, or a record's fields.
    pub fn parts(&self) -> Vec<&Value> {
        match self {
            Self::List(items) => items.iter().collect(),
            Self::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field).collect(),
            Self::Int(_) | Self::Float(_) | Self::Quantity(..) | Self::Bool(_) | Self::String(_) => Vec::new(),
            Self::Vector(..) | Self::Handle(_) | Self::Task(_) | Self::None => Vec::new(),
        }
    }

    /// The same, to change them.
    pub fn parts_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::List(items) => items.iter_mut().collect(),
            Self::Map(entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
            Self::Record(fields) => fields.values_mut().collect(),
            Self::Int(_) | Self::Float(_) | Self::Quantity(..) | Self::Bool(_) | Self::String(_) => Vec::new(),
            Self::Vector(..) | Self::Handle(_) | Self::Task(_) | Self::None => Vec::new(),
        }
    }

    /// Replaces each handle in it, however deep, and stops at the first error.
    pub fn change_handles(&mut self, change: &mut impl FnMut(Handle) -> Result<Handle, Fault>) -> Result<(), Fault> {
        if let Self::Handle(object) = self {
            *object = change(*object)?;
        }
        for part in self.parts_mut() {
            part.change_handles(change)?;
        }
        Ok(())
    }

    /// An integer, float or quantity as a number in SI.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) | Self::Quantity(number, _) => Some(number),
            Self::Bool(_) | Self::String(_) | Self::Vector(..) | Self::List(_) | Self::Map(_) => None,
            Self::Record(_) | Self::Handle(_) | Self::Task(_) | Self::None => None,
        }
    }
}

fn unit_fault(error: UnitError) -> Fault {
    let fault = Fault::from(error.to_string());
    match error {
        UnitError::UnknownName(name, _) if name == "kph" || name == "kmh" => fault.hint("write `km/h`"),
        UnitError::UnknownName(name, _) => fault.offer(&name, Unit::names()),
        UnitError::TooLarge => fault,
    }
}

impl<T: Data> From<T> for Value {
    fn from(data: T) -> Self {
        data.to_value()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<Params> for Value {
    fn from(fields: Params) -> Self {
        Self::Record(Box::new(fields))
    }
}

/// As a script prints it inside a list, but with an object's number in place of its name.
///
/// With `{:#}` it is a constant that gives exactly this value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        show(&mut text, self, if f.alternate() { Style::Source } else { Style::Quoted }, &|handle| {
            format!("object {}", handle.number()).into()
        });
        f.write_str(&text)
    }
}
