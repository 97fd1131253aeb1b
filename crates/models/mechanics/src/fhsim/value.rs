//! From an attribute to a value: `$Variable` substitution, then arithmetic, then the type that is wanted.

use sdl::{Dimension, Fault, Field, Import, Type, Value, Vec3};

use super::arithmetic::evaluate;
use super::variables::{Variables, evaluated, names_in};
use super::xml::Attribute;

/// The SDL expression for an attribute that gives this field its value.
pub fn expression(
    attribute: &Attribute,
    field: &Field,
    variables: &mut Variables,
    import: &mut Import,
) -> Option<String> {
    let text = variables.substitute(attribute.value, &attribute.at, import)?;
    // A vector is not evaluated as a whole, because "0 -1 -2" would be taken for a subtraction.
    let text = if matches!(field.ty(), Type::Vector(_)) { text } else { evaluated(text) };
    let parsed = parse_as(&text, field.ty()).map_err(|fault| fault.within(format_args!("`{}`", attribute.key)));
    let value = match parsed.and_then(|value| field.admit(&value)) {
        Ok(value) => value,
        Err(fault) => {
            import.error(attribute.at.clone(), fault);
            return None;
        }
    };
    if names_in(attribute.value).next().is_some() {
        if let Some(arithmetic) = as_arithmetic(attribute.value, &value, field.ty(), variables) {
            return Some(arithmetic);
        }
        variables.fix_those_in(attribute.value);
    }
    Some(format!("{value:#}"))
}

/// The attribute as SDL arithmetic on its variables. Gives `None` unless each of them is a whole operand in it.
fn as_arithmetic(written: &str, value: &Value, ty: &Type, variables: &Variables) -> Option<String> {
    let with_unit = |text: String, dimension: Dimension| {
        if dimension == Dimension::NONE { text } else { format!("{text} * 1 {dimension}") }
    };
    if let Type::Number(dimension) = *ty {
        let formula = variables.formula(written, value.as_f64()?)?;
        return Some(with_unit(formula.as_operand(), dimension));
    }
    let Value::Vector(vector, dimension) = *value else { return None };
    let [x, y, z] = vector_parts(written)[..] else { return None };
    let part = |written, expected| Some(variables.formula(written, expected)?.text);
    Some(with_unit(format!("({}, {}, {})", part(x, vector.x)?, part(y, vector.y)?, part(z, vector.z)?), dimension))
}

fn parse_as(text: &str, ty: &Type) -> Result<Value, Fault> {
    match ty {
        Type::String => Ok(text.into()),
        Type::Bool => boolean(text).map(Value::Bool),
        Type::Int => integer(text).map(Value::Int),
        Type::Number(_) => number(text).map(Value::Float),
        Type::Vector(_) => vector(text).map(Value::from),
        other => Err(format!("an attribute cannot give a value of the type `{other}`").into()),
    }
}

fn boolean(text: &str) -> Result<bool, Fault> {
    match text.to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => Err(format!("expected true or false, found {text:?}").into()),
    }
}

fn integer(text: &str) -> Result<i64, Fault> {
    // Plain digits are read directly, because a float cannot hold every integer.
    if let Ok(integer) = text.parse() {
        return Ok(integer);
    }
    let number = number(text)?;
    if number as i64 as f64 != number {
        return Err(format!("expected an integer, found {text:?}").into());
    }
    Ok(number as i64)
}

pub fn number(text: &str) -> Result<f64, Fault> {
    let text = text.trim();
    match evaluate(text) {
        Some(number) if number.is_finite() => Ok(number),
        None if evaluate(&text.replace(',', ".")).is_some() => {
            let fault = Fault::from(format!("{text:?} has a decimal comma"));
            Err(fault.hint("write decimals with a point, and no separator of thousands"))
        }
        _ if Value::quantity(text).is_ok() => {
            Err(Fault::from(format!("expected a number, found {text:?}")).hint("numbers are in SI here, with no unit"))
        }
        _ => Err(format!("expected a finite number, found {text:?}").into()),
    }
}

fn vector(text: &str) -> Result<Vec3, Fault> {
    let parts = vector_parts(text);
    if let [x, y, z] = parts[..] {
        return Ok(Vec3::new(number(x)?, number(y)?, number(z)?));
    }
    let mut fault =
        Fault::from(format!("expected three numbers, as in \"1, 0, 2.5\", found {} in {text:?}", parts.len()));
    if parts.len() > 3 {
        fault = fault.hint("a decimal comma parts two numbers here: write a point");
    }
    Err(fault)
}

/// Splits at semicolons, or else at commas, or else at spaces.
fn vector_parts(text: &str) -> Vec<&str> {
    // "1,5 -2,5 -3" has decimal commas. Split at those, it would be read as 1, 5 - 2 and 5 - 3.
    let is_number = |word: &str| word.replace(',', ".").parse::<f64>().is_ok() && word.trim_matches(',') == word;
    let is_spaced_numbers = text.contains(' ') && text.split_whitespace().all(is_number);
    match [';', ','].into_iter().find(|&separator| text.contains(separator)) {
        Some(separator) if !is_spaced_numbers => text.split(separator).collect(),
        _ => text.split(' ').filter(|part| !part.is_empty()).collect(),
    }
}
