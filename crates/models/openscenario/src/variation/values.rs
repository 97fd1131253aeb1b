//! Turns the bare text of a variation file into values, by the type of the `param` that takes them.

use std::ops::Range;

use sdl::{Fault, Field, Type, Value};
use sdl_xml::Attribute;

use super::Problem;
use crate::expression::constant;

/// Up to this size a float holds every whole number.
const LARGEST_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

pub fn value_of_text(written: Attribute, field: &Field) -> Result<Value, Problem> {
    let at = written.value_range();
    let text = written.value();
    let value = match (field.ty(), text.trim()) {
        (Type::String, _) if !text.starts_with('$') => Value::from(text),
        (Type::Bool, "true" | "1") => Value::Bool(true),
        (Type::Bool, "false" | "0") => Value::Bool(false),
        (Type::Bool, _) => {
            return Err(Problem::new(at, format!("`{}` takes `true` or `false`, but is given `{text}`", field.name())));
        }
        // This keeps every digit of an integer that is too large for a float.
        (Type::Int, digits) if let Ok(whole) = digits.parse() => Value::Int(whole),
        _ => return value_of_number(number(written)?, field, at),
    };
    admitted(&value, field, at)
}

/// For a `param` with a unit, the number is in SI, as all of OpenSCENARIO is.
pub fn value_of_number(number: f64, field: &Field, at: Range<usize>) -> Result<Value, Problem> {
    let value = match field.ty() {
        Type::Number(_) if number.is_finite() => Value::Float(number),
        Type::Int if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT_INTEGER => Value::Int(number as i64),
        // The standard has lanes' ids as text, so a range may well be meant for a `String`.
        Type::String => Value::from(number.to_string()),
        ty => return Err(Problem::new(at, format!("`{}` has the type `{ty}`, and cannot be {number}", field.name()))),
    };
    admitted(&value, field, at)
}

/// A finite number, which may be written as a constant expression.
pub fn number(written: Attribute) -> Result<f64, Problem> {
    let text = written.value().trim();
    let expression = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let number = if expression.unwrap_or(text).contains('$') {
        Err(Fault::from("a variation file cannot refer to a parameter")
            .hint("write the value here, or compute it in the scenario's `ParameterDeclarations`"))
    } else if let Some(expression) = expression {
        constant(expression)
    } else {
        text.parse().map_err(|_| format!("`{text}` is not a number").into())
    };
    match number {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(Problem::new(written.value_range(), format!("`{text}` is not a finite number"))),
        Err(fault) => Err(Problem::new(written.value_range(), fault)),
    }
}

fn admitted(value: &Value, field: &Field, at: Range<usize>) -> Result<Value, Problem> {
    field.admit(value).map_err(|fault| Problem::new(at, fault))
}
