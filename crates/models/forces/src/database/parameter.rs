//! The value of an entry's parameter.

use sdl::{Dimension, Fault, Field, Type, Value};
use toml::de::DeValue;

use crate::entry::Entry;

/// The parameters of `Entity` that tell one object from another, and so are not an entry's to give.
const PER_OBJECT: [&str; 9] =
    ["name", "uuid", "object_type", "marking", "superior", "echelon_number", "remote", "position", "heading"];

/// Reads a value. If `Entity` has a field of that name, the value must suit it.
pub fn read(name: &str, written: &DeValue, entity_fields: &[Field]) -> Result<Value, Fault> {
    let value = value_of(written)?;
    let Some(field) = entity_fields.iter().find(|field| field.name() == name) else { return Ok(value) };
    if !field.is_param() || PER_OBJECT.contains(&name) {
        return Err(format!("an entry cannot give `{name}`, which each entity has for itself").into());
    }
    check_type(name, &value, field.ty())?;
    field.admit(&value)
}

/// Holds a parameter to the type that it has in an entry with a more general pattern. `Int` and `Float` may be mixed.
pub fn check_against(name: &str, value: &Value, ancestor: &Entry) -> Result<(), Fault> {
    let inherited = &ancestor.parameters[name];
    if matches!((inherited, value), (Value::Int(_), Value::Float(_))) {
        return Ok(());
    }
    check_type(name, value, &type_of(inherited)?)
        .map_err(|fault| fault.hint(format!("`{}`, whose pattern covers this one, gives {inherited}", ancestor.name)))
}

fn check_type(name: &str, value: &Value, wanted: &Type) -> Result<(), Fault> {
    let given = type_of(value)?;
    if given == *wanted || (given == Type::Int && *wanted == Type::FLOAT) {
        return Ok(());
    }
    let mut fault = Fault::from(format!("`{name}` must be `{wanted}`, but is given {value}"));
    if let Type::Number(unit) = wanted
        && *unit != Dimension::NONE
    {
        fault = fault.hint(format!("write a number and its unit as a string, as in \"2.5 {unit}\""));
    }
    Err(fault)
}

/// An empty list counts as one of strings.
pub fn type_of(value: &Value) -> Result<Type, Fault> {
    match value {
        Value::Int(_) => Ok(Type::Int),
        Value::Float(_) => Ok(Type::FLOAT),
        Value::Quantity(_, dimension) => Ok(Type::Number(*dimension)),
        Value::Bool(_) => Ok(Type::Bool),
        Value::String(_) => Ok(Type::String),
        Value::Vector(_, dimension) => Ok(Type::Vector(*dimension)),
        Value::List(items) => items.first().map_or(Ok(Type::String), type_of).map(Type::list),
        other => Err(format!("a parameter cannot be {other}").into()),
    }
}

/// How many values it takes to copy this one. It knows the same kinds of value as [`type_of`].
pub fn size(value: &Value) -> usize {
    if let Value::List(items) = value { 1 + items.iter().map(size).sum::<usize>() } else { 1 }
}

pub fn value_of(written: &DeValue) -> Result<Value, Fault> {
    match written {
        DeValue::String(text) => quantity_or_text(text),
        DeValue::Integer(number) => {
            let parsed = i64::from_str_radix(number.as_str(), number.radix());
            parsed.map(Value::Int).map_err(|_| "this integer is too large".into())
        }
        DeValue::Float(number) => {
            let parsed = number.as_str().parse().ok().filter(|number: &f64| !number.is_nan());
            parsed.map(Value::Float).ok_or_else(|| "this is not a number".into())
        }
        DeValue::Boolean(flag) => Ok(Value::Bool(*flag)),
        DeValue::Array(items) => {
            list_or_vector(items.iter().map(|item| value_of(item.get_ref())).collect::<Result<_, _>>()?)
        }
        DeValue::Table(_) | DeValue::Datetime(_) => match literal_text(written) {
            Some(text) => Ok(text.into()),
            None => Err("a parameter is a number, a string, a boolean, a list, or `{ text = \"…\" }`".into()),
        },
    }
}

/// The string in `{ text = "…" }`, which is never taken for a quantity.
fn literal_text<'a>(written: &'a DeValue) -> Option<&'a str> {
    let has_one_key = written.as_table()?.len() == 1;
    written.get("text")?.get_ref().as_str().filter(|_| has_one_key)
}

/// A number, a space and one word are meant as a quantity, so an unknown unit there is an error. With no space, only a
/// known unit makes a quantity.
fn quantity_or_text(text: &str) -> Result<Value, Fault> {
    let is_number = |word: &str| word.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    let words: Vec<_> = text.split_whitespace().collect();
    match Value::quantity(text) {
        Ok(quantity @ Value::Quantity(..)) => Ok(quantity),
        Err(fault) if words.len() == 2 && is_number(words[0]) => {
            Err(fault.hint(format!("if it is meant as text, write `{{ text = {text:?} }}`")))
        }
        _ => Ok(text.into()),
    }
}

/// Three quantities make a vector. In a list with a float, the integers become floats.
fn list_or_vector(mut items: Vec<Value>) -> Result<Value, Fault> {
    if items.iter().any(|item| matches!(item, Value::Float(_))) {
        for item in &mut items {
            if let Value::Int(number) = *item {
                *item = Value::Float(number as f64);
            }
        }
    }
    for item in &items {
        if type_of(item)? != type_of(&items[0])? {
            return Err(format!("a list holds one type, but this has {} and {item}", items[0]).into());
        }
    }
    if let [Value::Quantity(x, dimension), Value::Quantity(y, _), Value::Quantity(z, _)] = items[..] {
        return Ok(Value::Vector([x, y, z].into(), dimension));
    }
    Ok(Value::List(items))
}
