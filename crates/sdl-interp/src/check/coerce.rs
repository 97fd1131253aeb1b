//! Where one type may stand for another, and the errors where it may not.

use sdl_sim::{Dimension, Field, Type};
use sdl_syntax::{Diagnostic, tree};

use super::Checker;
use super::input::default_of;
use crate::arithmetic::Unary;
use crate::bytecode::Builtin;
use crate::typed::{Expr, Kind};

/// What to offer for a bare number, where the SI unit is not all that people mean.
const USUAL_UNITS: [(Dimension, &[&str]); 3] =
    [(Dimension::SPEED, &["km/h", "m/s"]), (Dimension::TIME, &["s", "ms"]), (Dimension::ANGLE, &["deg", "rad"])];

impl Checker<'_> {
    pub(super) fn value_of_type(&mut self, written: &tree::Expr, ty: &Type) -> Expr {
        let value = match (&written.kind, ty) {
            // The elements of a literal need only fit the list, and not each other.
            (tree::ExprKind::List(items), Type::List(element)) => {
                let items: Vec<_> =
                    items.iter().map(|item| crate::with_stack_room(|| self.value_of_type(item, element))).collect();
                let ty = if items.iter().any(Expr::is_broken) { Type::Unknown } else { ty.clone() };
                Expr::new(Kind::List(items), ty, written.span)
            }
            (tree::ExprKind::Comprehension { element, variable, source, filter }, Type::List(ty)) => {
                self.comprehension((element, Some(ty)), variable, source, filter.as_deref(), written.span)
            }
            _ => self.value(written),
        };
        self.coerce(value, ty)
    }

    pub(super) fn condition(&mut self, written: &tree::Expr) -> Expr {
        self.value_of_type(written, &Type::Bool)
    }

    /// Converts a value to a type, or reports why not. A literal is converted part by part.
    pub(super) fn coerce(&mut self, value: Expr, ty: &Type) -> Expr {
        let span = value.span;
        if value.is_broken() || ty.holds(&|ty| *ty == Type::Unknown) {
            return Expr::broken(span);
        }
        let reported = self.diagnostics.len();
        let kind = match (value.kind, ty) {
            (kind, _) if value.ty == *ty => kind,
            (Kind::Zero, Type::Number(_)) if is_plain(&value.ty) => Kind::Zero,
            (Kind::Vector(parts), Type::Vector(dimension))
                if value.ty == Type::Vector(Dimension::NONE) && is_zero(&parts) =>
            {
                Kind::Vector(Box::new(parts.map(|part| Expr { ty: Type::Number(*dimension), ..part })))
            }
            (Kind::List(items), Type::List(element)) => {
                Kind::List(items.into_iter().map(|item| self.coerce(item, element)).collect())
            }
            (Kind::Record(given), Type::Record(fields)) if has_fields(&value.ty, fields) => {
                let left_out = fields.iter().filter(|field| given.iter().all(|(name, _)| name != field.name()));
                let defaults: Vec<_> = left_out.map(|field| (field.name().into(), default_of(field, span))).collect();
                let given = given.into_iter().filter_map(|(name, value)| {
                    let field = fields.iter().find(|field| field.name() == name)?;
                    let value = self.coerce(value, field.ty());
                    self.constant_for(field, &value);
                    Some((name, value))
                });
                Kind::Record(given.chain(defaults).collect())
            }
            (Kind::If(arms, otherwise), _) if !self.is_subtype(&value.ty, ty) => {
                let arms = arms.into_iter().map(|(condition, arm)| (condition, self.coerce(arm, ty))).collect();
                // One error is enough for all the arms.
                let otherwise = self.coerce(*otherwise, ty);
                self.diagnostics.truncate(reported + 1);
                Kind::If(arms, Box::new(otherwise))
            }
            (kind, _) => return self.convert(Expr { kind, ..value }, ty),
        };
        if self.diagnostics.len() > reported { Expr::broken(span) } else { Expr::new(kind, ty.clone(), span) }
    }

    fn convert(&mut self, value: Expr, ty: &Type) -> Expr {
        let span = value.span;
        if value.ty == Type::Int && *ty == Type::FLOAT {
            Expr::unary(Unary::ToFloat, value, Type::FLOAT, span)
        } else if self.is_subtype(&value.ty, ty) {
            Expr { ty: ty.clone(), ..value }
        } else if self.lacks_only_defaults(&value.ty, ty) {
            Expr::new(Kind::Builtin(Builtin::Complete(value.ty.clone(), ty.clone()), vec![value]), ty.clone(), span)
        } else {
            let error = self.mismatch(&value, ty);
            self.fail(error)
        }
    }

    /// Whether [`coerce`](Self::coerce) would succeed.
    pub(super) fn fits(&mut self, value: &Expr, ty: &Type) -> bool {
        if value.ty == *ty {
            return true;
        }
        let reported = self.diagnostics.len();
        let fits = !self.coerce(value.clone(), ty).is_broken();
        self.diagnostics.truncate(reported);
        fits
    }

    /// Whether a value of one type is, bit for bit, a value of the other. Lists are values, so they follow their
    /// elements.
    fn is_subtype(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::None, Type::Object(_) | Type::Task) => true,
            (Type::Object(_), Type::Object(_)) => self
                .registry
                .id_of(from)
                .zip(self.registry.id_of(to))
                .is_some_and(|(from, to)| self.registry.derives(from, to)),
            (Type::List(from), Type::List(to)) => **from == Type::Nothing || self.is_subtype(from, to),
            (Type::Record(from), Type::Record(to)) => {
                from.len() == to.len()
                    && from.iter().zip(to.iter()).all(|(a, b)| a.name() == b.name() && self.is_subtype(a.ty(), b.ty()))
            }
            _ => from == to,
        }
    }

    fn lacks_only_defaults(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::List(from), Type::List(to)) => self.lacks_only_defaults(from, to),
            (Type::Record(given), Type::Record(fields)) => {
                let fits = |given: &Field| {
                    fields
                        .iter()
                        .any(|field| field.name() == given.name() && self.lacks_only_defaults(given.ty(), field.ty()))
                };
                has_fields(from, fields) && given.iter().all(fits)
            }
            _ => self.is_subtype(from, to),
        }
    }

    /// The type that values of two types might both take. Coercing them to it shows whether they can.
    pub(super) fn join(&self, a: &Type, b: &Type) -> Type {
        match (a, b) {
            (Type::Unknown, _) | (_, Type::Unknown) => Type::Unknown,
            (Type::Nothing, _) | (Type::None, Type::Object(_) | Type::Task) => b.clone(),
            (Type::Int | Type::Number(Dimension::NONE), Type::Number(_)) => b.clone(),
            (Type::Vector(Dimension::NONE), Type::Vector(_)) => b.clone(),
            (Type::List(a), Type::List(b)) => Type::list(self.join(a, b)),
            (Type::Record(ours), Type::Record(theirs))
                if ours.iter().map(Field::name).eq(theirs.iter().map(Field::name)) =>
            {
                Type::record(
                    ours.iter().zip(theirs.iter()).map(|(a, b)| a.clone().with_type(self.join(a.ty(), b.ty()))),
                )
            }
            (Type::Record(_), Type::Record(_)) if self.lacks_only_defaults(a, b) => b.clone(),
            (Type::Object(_), Type::Object(_)) => {
                let lineage = self.registry.id_of(a).into_iter().flat_map(|a| &self.registry.schema(a).lineage);
                let mut bases = lineage.map(|&base| self.registry.type_of(base));
                bases.rfind(|base| self.is_subtype(b, base)).unwrap_or(Type::Unknown)
            }
            _ => a.clone(),
        }
    }

    /// Converts values to the one type that they can all take. Only the first that cannot is reported.
    pub(super) fn unify(&mut self, values: Vec<Expr>) -> (Vec<Expr>, Type) {
        let mut ty = values.iter().fold(Type::Nothing, |ty, value| self.join(&ty, &value.ty));
        let mut unified = Vec::with_capacity(values.len());
        for value in values {
            let value = self.coerce(value, &ty);
            if value.is_broken() {
                ty = Type::Unknown;
            }
            unified.push(value);
        }
        (unified, ty)
    }

    /// Two types with one name look alike in a message, so this says which is the earlier, and what to do about it.
    pub(super) fn explain_redefinition(&self, error: Diagnostic, ty: &Type) -> Diagnostic {
        let redefined = std::cell::Cell::new(None);
        ty.holds(&|ty| {
            let Some(id) = self.registry.id_of(ty) else { return false };
            let name = self.registry.schema(id).name.as_str();
            redefined.set(Some(name).filter(|name| self.registry.find(name) != Some(id)));
            redefined.get().is_some()
        });
        let Some(name) = redefined.get() else { return error };
        Diagnostic { message: format!("{}: the type `{name}` has been redefined", error.message), ..error }.hint(
            format!(
                "what was declared or created before that has the earlier `{name}`: enter those declarations again, \
             and create the objects anew, or start again with `:reset`"
            ),
        )
    }

    pub(super) fn mismatch(&self, value: &Expr, expected: &Type) -> Diagnostic {
        let (found, text) = (&value.ty, self.quote(value.span));
        let error = Diagnostic::error(value.span, format!("expected `{expected}`, found `{found}`"));
        let error = self.explain_redefinition(self.explain_redefinition(error, expected), found);
        match (found, expected) {
            (_, Type::Number(dimension)) if is_plain(found) && text.parse::<f64>().is_ok() => {
                let usual = USUAL_UNITS.iter().find(|(usual, _)| usual == dimension).map(|(_, units)| units.join(" "));
                let units = usual.unwrap_or_else(|| dimension.to_string());
                let offers: Vec<_> = units.split(' ').map(|unit| format!("`{text} {unit}`")).collect();
                let error = offers.iter().fold(error, |error, offer| error.fix(offer.trim_matches('`')));
                error.label(format!("a bare number is not a quantity: write {}", offers.join(" or ")))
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
            (Type::Record(given), Type::Record(fields)) => {
                let is_among =
                    |field: &Field, others: &[Field]| others.iter().any(|other| other.name() == field.name());
                let extra = given
                    .iter()
                    .find(|field| !is_among(field, fields))
                    .map(|field| format!("`{}` is no field of it", field.name()));
                let missing = fields.iter().find(|field| field.is_required() && !is_among(field, given));
                extra
                    .or(missing.map(|field| format!("`{}` is missing", field.name())))
                    .into_iter()
                    .fold(error, Diagnostic::label)
            }
            _ => error,
        }
    }
}

pub fn is_plain(ty: &Type) -> bool {
    *ty == Type::Int || *ty == Type::FLOAT
}

fn is_zero(parts: &[Expr; 3]) -> bool {
    parts.iter().all(|part| matches!(part.kind, Kind::Zero))
}

/// Whether a record has no field beyond these, and all of them that have no default.
fn has_fields(record: &Type, fields: &[Field]) -> bool {
    let Type::Record(given) = record else { return false };
    let is_given = |field: &&Field| given.iter().any(|given| given.name() == field.name());
    fields.iter().filter(is_given).count() == given.len()
        && fields.iter().all(|field| is_given(&field) || !field.is_required())
}
