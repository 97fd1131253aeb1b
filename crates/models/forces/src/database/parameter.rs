//! The value of an entry's parameter.

use sdl::{Dimension, Fault, Field, Type, Value};
use toml::de::DeValue;

/// The parameters of `Entity` that tell one object from another, and so are not an entry's to give.
const OF_EACH_OBJECT: [&str; 9] =
    ["name", "uuid", "object_type", "marking", "superior", "echelon_number", "remote", "position", "heading"];

/// `inherited` holds all the fields of `Entity`.
pub fn read(name: &str, written: &DeValue, inherited: &[Field]) -> Result<Value, Fault> {
    let value = value_of(written)?;
    let Some(field) = inherited.iter().find(|field| field.name() == name) else { return Ok(value) };
    if !field.is_param() || OF_EACH_OBJECT.contains(&name) {
        return Err(format!("an entry cannot give `{name}`, which each entity has for itself").into());
    }
    fit(name, &value, field.ty())?;
    field.admit(&value)
}

/// Holds a parameter to the type that it has in a less exact entry.
pub fn agree(name: &str, value: &Value, usual: &Value, entry: &str) -> Result<(), Fault> {
    let wanted =
        if type_of(usual) == Type::Int && type_of(value) == Type::FLOAT { Type::FLOAT } else { type_of(usual) };
    fit(name, value, &wanted)
        .map_err(|fault| fault.hint(format!("`{entry}`, whose pattern covers this one, gives {usual}")))
}

fn fit(name: &str, value: &Value, wanted: &Type) -> Result<(), Fault> {
    let given = type_of(value);
    if given == *wanted || (given == Type::Int && *wanted == Type::FLOAT) {
        return Ok(());
    }
    let fault = Fault::from(format!("`{name}` must be `{wanted}`, but is given {value}"));
    Err(match wanted {
        Type::Number(unit) if *unit != Dimension::NONE => {
            fault.hint(format!("write a number and its unit as a string, as in \"2.5 {unit}\""))
        }
        _ => fault,
    })
}

pub fn type_of(value: &Value) -> Type {
    match value {
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::FLOAT,
        Value::Quantity(_, dimension) => Type::Number(*dimension),
        Value::Bool(_) => Type::Bool,
        Value::Vector(_, dimension) => Type::Vector(*dimension),
        Value::List(items) => Type::list(items.first().map_or(Type::String, type_of)),
        _ => Type::String,
    }
}

fn value_of(written: &DeValue) -> Result<Value, Fault> {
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
        _ => match (written.get("text").and_then(|text| text.get_ref().as_str()), written.as_table()) {
            (Some(text), Some(table)) if table.len() == 1 => Ok(text.into()),
            _ => Err("a parameter is a number, a string, a boolean, a list, or `{ text = \"…\" }`".into()),
        },
    }
}

/// A number, a space and one word are meant as a quantity. With no space, only a known unit makes one.
fn quantity_or_text(text: &str) -> Result<Value, Fault> {
    let words: Vec<_> = text.split_whitespace().collect();
    let is_number = |word: &str| word.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    match (Value::quantity(text), &words[..]) {
        (Ok(quantity @ Value::Quantity(..)), _) => Ok(quantity),
        (Err(fault), [number, _]) if is_number(number) => {
            Err(fault.hint(format!("if it is meant as text, write `{{ text = {text:?} }}`")))
        }
        _ => Ok(text.into()),
    }
}

fn list_or_vector(mut items: Vec<Value>) -> Result<Value, Fault> {
    if items.iter().any(|item| matches!(item, Value::Float(_))) {
        items
            .iter_mut()
            .filter(|item| matches!(item, Value::Int(_)))
            .for_each(|item| *item = item.as_f64().unwrap_or(0.0).into());
    }
    if let Some(odd) = items.iter().find(|item| type_of(item) != type_of(&items[0])) {
        return Err(format!("a list holds one type, but this has {} and {odd}", items[0]).into());
    }
    Ok(match items[..] {
        [Value::Quantity(x, dimension), Value::Quantity(y, _), Value::Quantity(z, _)] => {
            Value::Vector([x, y, z].into(), dimension)
        }
        _ => Value::List(items),
    })
}
