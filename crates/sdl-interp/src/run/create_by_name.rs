//! `create_by_name`: finds the type, and makes the parameter list, that the checker could not know.

use sdl_sim::engine::{Datum, Registry, TypeId, integer_in_a_cell};
use sdl_sim::{Dimension, Fault, Field, Params, Type, Value, Vec3};

/// The type to create and its parameters. The operands are the type's name and, if there is a `record_type`, a record.
///
/// The factory checks the rest, as it does for every parameter list: types, domains and required parameters.
pub fn type_and_params(
    registry: &Registry,
    base: TypeId,
    record_type: Option<&Type>,
    operands: &[Datum],
) -> Result<(TypeId, Params), Fault> {
    let ty = named_type(registry, base, operands[0].text())?;
    let mut params = Params::default();
    let Some(Value::Record(record)) = record_type.map(|record_type| operands[1].to_value(record_type)) else {
        return Ok((ty, params));
    };
    for (name, value) in record.iter() {
        // A table of mixed kinds has a column for each parameter of any of them, and leaves the other cells empty.
        if matches!(value, Value::String(text) if text.is_empty()) {
            continue;
        }
        let cannot_create = |fault: Fault| fault.within(format_args!("cannot create `{}`", operands[0].text()));
        let field = &registry.placed(registry.parameter(ty, name)?).field;
        params.insert(name, argument(field, value).map_err(cannot_create)?);
    }
    Ok((ty, params))
}

fn named_type(registry: &Registry, base: TypeId, name: &str) -> Result<TypeId, Fault> {
    let Some(ty) = registry.find(name) else {
        let family = registry.schema(base).family.iter().map(|&ty| registry.schema(ty).name.as_str());
        let fault = Fault::from(format!("there is no object type `{}`", name.escape_debug()));
        return Err(fault.offer(name, family).hint("`sdl types` lists the types"));
    };
    if !registry.derives(ty, base) {
        let fault = Fault::from(format!("`{name}` does not derive from `{}`", registry.schema(base).name.as_str()));
        return Err(fault.hint("with `Object` as its first argument, `create_by_name` takes any type"));
    }
    Ok(ty)
}

fn argument(field: &Field, given: &Value) -> Result<Value, Fault> {
    let in_field = |fault: Fault| fault.within(format_args!("`{}`", field.name()));
    let value = match given {
        Value::String(text) => read_cell(text.trim(), field.ty()).map_err(in_field)?.unwrap_or_else(|| given.clone()),
        _ => given.clone(),
    };
    require_units(&value, field.ty()).map_err(in_field)?;
    Ok(value)
}

/// Reads a text as a value of this type. Gives `None` if the text is to stay as it is.
fn read_cell(text: &str, ty: &Type) -> Result<Option<Value>, Fault> {
    let value = match ty {
        Type::Bool => match text.to_lowercase().as_str() {
            "true" | "yes" | "1" => Value::Bool(true),
            "false" | "no" | "0" => Value::Bool(false),
            _ => return Err(format!("expected true or false, found {text:?}").into()),
        },
        Type::Int => Value::Int(integer_in_a_cell(text).ok_or_else(|| format!("expected an integer, found {text:?}"))?),
        Type::Number(_) => Value::quantity(text)?,
        Type::Vector(dimension) => Value::Vector(read_vector(text, *dimension)?, *dimension),
        _ => return Ok(None),
    };
    Ok(Some(value))
}

fn read_vector(text: &str, dimension: Dimension) -> Result<Vec3, Fault> {
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let parts: Vec<_> = inside.unwrap_or_default().split(',').collect();
    if !(2..=3).contains(&parts.len()) {
        return Err(format!("expected two or three components in parentheses, found {text:?}").into());
    }
    let ty = Type::Number(dimension);
    let mut components = [0.0; 3];
    for (component, part) in components.iter_mut().zip(parts) {
        let value = Value::quantity(part)?;
        require_units(&value, &ty)?;
        *component = Datum::from_value(&value, &ty, &|_, _| false)?.float();
    }
    Ok(Vec3::new(components[0], components[1], components[2]))
}

/// The factory takes a host's bare number as one in SI. A script must give the unit, except with zero and infinity.
fn require_units(value: &Value, ty: &Type) -> Result<(), Fault> {
    let is_bare = match (value, ty) {
        (Value::Int(number), Type::Number(_)) => *number != 0,
        (Value::Float(number), Type::Number(_)) => *number != 0.0 && !number.is_infinite(),
        (Value::Vector(vector, Dimension::NONE), Type::Vector(_)) => *vector != Vec3::default(),
        (Value::List(items), Type::List(element)) => {
            for item in items {
                require_units(item, element)?;
            }
            false
        }
        (Value::Map(entries), Type::Map(_, value_type)) => {
            for (_, entry) in entries {
                require_units(entry, value_type)?;
            }
            false
        }
        (Value::Record(given), Type::Record(fields)) => {
            for field in fields.iter() {
                if let Some(part) = given.get(field.name()) {
                    require_units(part, field.ty())?;
                }
            }
            false
        }
        _ => false,
    };
    if is_bare && ty.dimension() != Some(Dimension::NONE) {
        let fault = Fault::from(format!("expected `{ty}`, found {value}"));
        return Err(fault.hint("a bare number is not a quantity: give it a unit"));
    }
    Ok(())
}
