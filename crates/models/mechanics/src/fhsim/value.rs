//! From an attribute to a value: `$Variable` substitution, then arithmetic, then the type that is wanted.

use sdl::{Dimension, Fault, Field, Import, Type, Value, Vec3};

use super::arithmetic::evaluate;
use super::document::Attribute;
use super::variables::{Variables, evaluated, named_in};

/// The SDL expression for an attribute that gives this field its value, or `None` after an error.
pub fn expression(
    attribute: &Attribute,
    field: &Field,
    variables: &mut Variables,
    import: &mut Import,
) -> Option<String> {
    let text = variables.substituted(&attribute.value, &attribute.at, import)?;
    // The vector "0 -1 -2" is no subtraction.
    let text = if matches!(field.ty(), Type::Vector(_)) { text } else { evaluated(text) };
    let value = typed(&text, field.ty()).map_err(|fault| fault.within(format_args!("`{}`", attribute.key)));
    let value = value.and_then(|value| field.admit(&value));
    let value = value.map_err(|fault| import.error(attribute.at.clone(), fault)).ok()?;
    if named_in(&attribute.value).next().is_some() {
        if let Some(arithmetic) = arithmetic(&attribute.value, &value, field.ty(), variables) {
            return Some(arithmetic);
        }
        variables.fix_those_in(&attribute.value);
    }
    Some(format!("{value:#}"))
}

/// `None` unless each variable stands for a whole number in it.
fn arithmetic(written: &str, value: &Value, ty: &Type, variables: &Variables) -> Option<String> {
    let (number, dimension) = match (ty, value) {
        (Type::Vector(dimension), Value::Vector(vector, _)) => {
            let [x, y, z] = vector_parts(written)[..] else { return None };
            let part = |written, expected| Some(variables.formula(written, expected)?.text);
            (format!("({}, {}, {})", part(x, vector.x)?, part(y, vector.y)?, part(z, vector.z)?), dimension)
        }
        (Type::Number(dimension), _) => (variables.formula(written, value.as_f64()?)?.as_operand(), dimension),
        _ => return None,
    };
    Some(if *dimension == Dimension::NONE { number } else { format!("{number} * 1 {dimension}") })
}

fn vector_parts(text: &str) -> Vec<&str> {
    // "1,5 -2,5 -3" would else be read as 1, 5 - 2 and 5 - 3.
    let is_number = |word: &str| word.replace(',', ".").parse::<f64>().is_ok() && word.trim_matches(',') == word;
    let separators: &[char] =
        if text.contains(' ') && text.split_whitespace().all(is_number) { &[] } else { &[';', ','] };
    let separator = separators.iter().copied().find(|&separator| text.contains(separator)).unwrap_or(' ');
    text.split(separator).filter(|part| separator != ' ' || !part.is_empty()).collect()
}

fn typed(text: &str, ty: &Type) -> Result<Value, Fault> {
    Ok(match ty {
        Type::String => text.into(),
        Type::Bool => match &*text.to_lowercase() {
            "true" | "1" | "yes" | "on" => true.into(),
            "false" | "0" | "no" | "off" => false.into(),
            _ => return Err(format!("expected true or false, found {text:?}").into()),
        },
        Type::Int => match (text.parse::<i64>(), number(text)?) {
            (Ok(integer), _) => integer.into(),
            (_, number) if number as i64 as f64 == number => (number as i64).into(),
            _ => return Err(format!("expected an integer, found {text:?}").into()),
        },
        Type::Vector(_) => {
            let parts = vector_parts(text);
            let [x, y, z] = parts[..] else {
                let fault = Fault::from(format!(
                    "expected three numbers, as in \"1, 0, 2.5\", found {} in {text:?}",
                    parts.len()
                ));
                return Err(if parts.len() > 3 {
                    fault.hint("a decimal comma parts two numbers here: write a point")
                } else {
                    fault
                });
            };
            Vec3::new(number(x)?, number(y)?, number(z)?).into()
        }
        _ => number(text)?.into(),
    })
}

pub fn number(text: &str) -> Result<f64, Fault> {
    let text = text.trim();
    match (evaluate(text), text.replace(',', ".")) {
        (Some(number), _) if number.is_finite() => Ok(number),
        (None, mended) if evaluate(&mended).is_some() => Err(Fault::from(format!("{text:?} has a decimal comma"))
            .hint("write decimals with a point, and no separator of thousands")),
        _ if Value::quantity(text).is_ok() => {
            Err(Fault::from(format!("expected a number, found {text:?}")).hint("numbers are in SI here, with no unit"))
        }
        _ => Err(format!("expected a finite number, found {text:?}").into()),
    }
}
