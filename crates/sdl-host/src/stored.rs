//! Values as a journal holds them.

#![deny(clippy::wildcard_enum_match_arm)]
use serde::{Deserialize, Serialize};

use crate::{Dimension, Fault, Handle, Params, Value};

/// Floats are text, so that every digit, and infinity, survives any JSON tool.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Stored {
    Int(i64),
    /// A number and its SI unit, which may be empty.
    Number(String, String),
    Bool(bool),
    String(String),
    Vector([String; 3], String),
    List(Vec<Stored>),
    Map(Vec<(Stored, Stored)>),
    Record(Vec<(String, Stored)>),
    /// An object, by its number.
    Object(u64),
    None,
}

type Objects<'a> = dyn FnMut(u64) -> Result<Handle, Fault> + 'a;

impl From<&Value> for Stored {
    fn from(value: &Value) -> Self {
        match value {
            Value::Int(number) => Self::Int(*number),
            Value::Float(number) => Self::Number(write_float(*number), String::new()),
            Value::Quantity(number, dimension) => Self::Number(write_float(*number), dimension.to_string()),
            Value::Bool(flag) => Self::Bool(*flag),
            Value::String(text) => Self::String(text.to_string()),
            Value::Vector(vector, dimension) => {
                Self::Vector(<[f64; 3]>::from(*vector).map(write_float), dimension.to_string())
            }
            Value::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Map(entries) => Self::Map(entries.iter().map(|(key, value)| (key.into(), value.into())).collect()),
            Value::Record(fields) => Self::Record(Self::fields(fields)),
            Value::Handle(object) => Self::Object(object.number()),
            // A run refuses a task as an input, before that is recorded.
            Value::Task(_) | Value::None => Self::None,
            _ => unreachable!("clippy holds this match to every kind of value"),
        }
    }
}

impl Stored {
    pub fn fields(params: &Params) -> Vec<(String, Self)> {
        params.iter().map(|(name, value)| (name.to_owned(), Self::from(value))).collect()
    }

    pub fn params(fields: &[(String, Self)], objects: &mut Objects) -> Result<Params, Fault> {
        fields.iter().map(|(name, stored)| Ok((name.as_str(), stored.value(objects)?))).collect()
    }

    pub fn value(&self, objects: &mut Objects) -> Result<Value, Fault> {
        let dimension = |unit: &str| if unit.is_empty() { Ok(Dimension::NONE) } else { unit.parse() };
        Ok(match self {
            Self::Int(number) => Value::Int(*number),
            Self::Number(number, unit) if unit.is_empty() => Value::Float(read_float(number)?),
            Self::Number(number, unit) => Value::Quantity(read_float(number)?, dimension(unit)?),
            Self::Bool(flag) => Value::Bool(*flag),
            Self::String(text) => text.as_str().into(),
            Self::Vector([x, y, z], unit) => {
                Value::Vector([read_float(x)?, read_float(y)?, read_float(z)?].into(), dimension(unit)?)
            }
            Self::List(items) => Value::List(items.iter().map(|item| item.value(objects)).collect::<Result<_, _>>()?),
            Self::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((key.value(objects)?, value.value(objects)?)));
                Value::Map(entries.collect::<Result<_, Fault>>()?)
            }
            Self::Record(fields) => Self::params(fields, objects)?.into(),
            Self::Object(number) => Value::Handle(objects(*number)?),
            Self::None => Value::None,
        })
    }
}

pub fn write_float(number: f64) -> String {
    format!("{number:?}")
}

pub fn read_float(text: &str) -> Result<f64, Fault> {
    text.parse().map_err(|_| format!("`{text}` is not a number").into())
}
