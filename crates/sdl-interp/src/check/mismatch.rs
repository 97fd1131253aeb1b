//! The error for a value of the wrong type, with a label that says how to mend it.

use sdl_sim::{Dimension, Field, Type};
use sdl_syntax::Diagnostic;

use super::Checker;
use super::coerce::is_plain;
use super::habit::GRAM_IS_NO_GRAVITY;
use crate::typed::Expr;

/// The units to offer for a bare number, for the dimensions in which people often mean another than the SI unit.
const USUAL_UNITS: [(Dimension, &[&str]); 3] =
    [(Dimension::SPEED, &["km/h", "m/s"]), (Dimension::TIME, &["s", "ms"]), (Dimension::ANGLE, &["deg", "rad"])];

impl Checker<'_> {
    pub(super) fn mismatch(&self, value: &Expr, expected: &Type) -> Diagnostic {
        let found = &value.ty;
        let text = self.quote(value.span);
        let error = Diagnostic::error(value.span, format!("expected `{expected}`, found `{found}`"));
        let error = self.explain_redefinition(self.explain_redefinition(error, expected), found);
        if self.takes_grams_for_gravity(value.span, found, expected) {
            return error.label(GRAM_IS_NO_GRAVITY);
        }
        match (found, expected) {
            (_, Type::Number(dimension)) if is_plain(found) && text.parse::<f64>().is_ok() => {
                offer_units(error, text, *dimension)
            }
            (_, Type::Number(dimension)) if is_plain(found) => {
                error.label(format!("give it a unit, by multiplying by `1 {dimension}`"))
            }
            (Type::Number(found), Type::Number(wanted)) if found.times(Dimension::ANGLE, 1) == Some(*wanted) => {
                error.label("an angle is a dimension: multiply by `1 rad`")
            }
            (Type::Number(found), Type::Number(wanted)) if found.times(Dimension::ANGLE, -1) == Some(*wanted) => {
                error.label("an angle is a dimension: divide by `1 rad`")
            }
            (Type::Vector(Dimension::NONE), Type::Vector(unit)) => {
                error.label(format!("give the components a unit, as in `(1 {unit}, 2 {unit})`"))
            }
            (Type::Number(Dimension::NONE), Type::Int) => error.label("`round`, `floor` and `ceil` give an `Int`"),
            (Type::Number(dimension), _) if is_plain(expected) => {
                error.label(format!("remove the unit, by dividing by `1 {dimension}`"))
            }
            (Type::Object(_), Type::Object(_)) if self.is_subtype(expected, found) => {
                error.label(format!("`cast({expected}, {text})` gives it as a `{expected}`, or `none`"))
            }
            (Type::Object(_) | Type::Task, Type::Bool) => error.label(format!("write `exists({text})`")),
            (Type::Bool, Type::Number(Dimension::TIME)) => error.label("to wait for a condition, write `wait until`"),
            (_, Type::Bool) => error.label("only a `Bool` is a condition: compare this with something"),
            (_, Type::String) => error.label(format!("`str({text})` gives its text")),
            (Type::Record(given), Type::Record(fields)) => explain_fields(error, given, fields),
            _ => error,
        }
    }

    /// In the REPL, two types may have one name and look alike in a message. This says so, and what to do about it.
    pub(super) fn explain_redefinition(&self, mut error: Diagnostic, ty: &Type) -> Diagnostic {
        let Some(name) = self.redefined_name_in(ty) else { return error };
        error.message += &format!(": the type `{name}` has been redefined");
        error.hint(format!(
            "what was declared or created before that has the earlier `{name}`: enter those declarations again, \
         and create the objects anew, or start again with `:reset`"
        ))
    }

    fn redefined_name_in(&self, ty: &Type) -> Option<&str> {
        let Some(id) = self.registry.id_of(ty) else {
            return ty.parts().find_map(|part| self.redefined_name_in(part));
        };
        let name = self.registry.schema(id).name.as_str();
        (self.registry.find(name) != Some(id)).then_some(name)
    }
}

fn offer_units(mut error: Diagnostic, number: &str, dimension: Dimension) -> Diagnostic {
    let si_unit = dimension.to_string();
    let si_only = [si_unit.as_str()];
    let units = USUAL_UNITS.iter().find(|(usual, _)| *usual == dimension).map_or(&si_only[..], |(_, units)| units);
    let mut offers = Vec::new();
    for unit in units {
        error = error.fix(format!("{number} {unit}"));
        offers.push(format!("`{number} {unit}`"));
    }
    error.label(format!("a bare number is not a quantity: write {}", offers.join(" or ")))
}

fn explain_fields(error: Diagnostic, given: &[Field], wanted: &[Field]) -> Diagnostic {
    let is_among = |field: &Field, others: &[Field]| others.iter().any(|other| other.name() == field.name());
    if let Some(extra) = given.iter().find(|field| !is_among(field, wanted)) {
        error.label(format!("`{}` is no field of it", extra.name()))
    } else if let Some(missing) = wanted.iter().find(|field| field.is_required() && !is_among(field, given)) {
        error.label(format!("`{}` is missing", missing.name()))
    } else {
        error
    }
}
