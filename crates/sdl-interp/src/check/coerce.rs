//! Where a value of one type may stand for another.

use ecow::EcoString;
use sdl_sim::engine::TypeId;
use sdl_sim::{Dimension, Field, Type};
use sdl_syntax::{Span, tree};

use super::Checker;
use super::input::default_of;
use crate::arithmetic::Unary;
use crate::bytecode::DataOp;
use crate::typed::{Expr, Kind};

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
                self.comprehension(element, Some(ty), variable, source, filter.as_deref(), written.span)
            }
            (tree::ExprKind::Map(entries), Type::Map(key, value)) => {
                self.map_literal_of_type(entries, key, value, written.span)
            }
            _ => self.value(written),
        };
        self.coerce(value, ty)
    }

    pub(super) fn condition(&mut self, written: &tree::Expr) -> Expr {
        self.value_of_type(written, &Type::Bool)
    }

    /// Converts a value to a type, or reports why not. A literal is converted part by part.
    pub fn coerce(&mut self, value: Expr, ty: &Type) -> Expr {
        let span = value.span;
        if value.is_broken() || ty.holds(&|ty| *ty == Type::Unknown) {
            return Expr::broken(span);
        }
        let reported = self.diagnostics.len();
        let kind = match (value.kind, ty) {
            (kind, _) if value.ty == *ty => kind,
            (Kind::Zero, Type::Number(_)) if is_plain(&value.ty) => Kind::Zero,
            (Kind::Constant(infinity), Type::Number(_))
                if value.ty == Type::FLOAT && infinity.float().is_infinite() =>
            {
                Kind::Constant(infinity)
            }
            (Kind::Vector(parts), Type::Vector(dimension))
                if value.ty == Type::Vector(Dimension::NONE) && is_zero(&parts) =>
            {
                Kind::Vector(Box::new(parts.map(|part| Expr { ty: Type::Number(*dimension), ..part })))
            }
            (Kind::List(items), Type::List(element)) => {
                Kind::List(items.into_iter().map(|item| self.coerce(item, element)).collect())
            }
            (Kind::Map(entries), Type::Map(key_type, value_type)) => {
                let coerce_entry =
                    |[key, value]: [Expr; 2]| [self.coerce(key, key_type), self.coerce(value, value_type)];
                Kind::Map(entries.into_iter().map(coerce_entry).collect())
            }
            (Kind::Record(given), Type::Record(fields)) if has_fields(&value.ty, fields) => {
                Kind::Record(self.coerce_fields(given, fields, span))
            }
            (Kind::If(arms, otherwise), _) if !self.is_subtype(&value.ty, ty) => {
                let arms = arms.into_iter().map(|(condition, arm)| (condition, self.coerce(arm, ty))).collect();
                let otherwise = self.coerce(*otherwise, ty);
                // One error is enough for all the arms.
                self.diagnostics.truncate(reported + 1);
                Kind::If(arms, Box::new(otherwise))
            }
            (kind, _) => return self.convert(Expr { kind, ..value }, ty),
        };
        if self.diagnostics.len() > reported { Expr::broken(span) } else { Expr::new(kind, ty.clone(), span) }
    }

    /// Converts the fields of a record literal, and adds the defaults of those that it leaves out.
    fn coerce_fields(&mut self, given: Vec<(EcoString, Expr)>, fields: &[Field], span: Span) -> Vec<(EcoString, Expr)> {
        let mut converted = Vec::new();
        for (name, value) in given {
            let Some(field) = fields.iter().find(|field| field.name() == name) else { continue };
            let value = self.coerce(value, field.ty());
            self.constant_for(field, &value);
            converted.push((name, value));
        }
        for field in fields {
            if converted.iter().all(|(name, _)| name != field.name()) {
                converted.push((field.name().into(), default_of(field, span)));
            }
        }
        converted
    }

    /// Converts a value as a whole.
    fn convert(&mut self, value: Expr, ty: &Type) -> Expr {
        let span = value.span;
        if value.ty == Type::Int && *ty == Type::FLOAT {
            Expr::unary(Unary::ToFloat, value, Type::FLOAT, span)
        } else if self.is_subtype(&value.ty, ty) {
            Expr { ty: ty.clone(), ..value }
        } else if self.lacks_only_defaults(&value.ty, ty) {
            Expr::data(DataOp::Complete(value.ty.clone(), ty.clone()), vec![value], ty.clone(), span)
        } else {
            if let (Type::Int, Type::Number(_)) | (Type::Number(_), Type::Int) = (&value.ty, ty) {
                self.int_mismatch = Some(span);
            }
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

    /// Whether a value of one type is, bit for bit, a value of the other. Lists are copied and not shared, so a list of
    /// a subtype is a subtype too.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn is_subtype(&self, from: &Type, to: &Type) -> bool {
        match from {
            Type::None => matches!(to, Type::None | Type::Object(_) | Type::Task),
            Type::Object(_) => match (self.registry.id_of(from), self.registry.id_of(to)) {
                (Some(from), Some(to)) => self.registry.derives(from, to),
                _ => false,
            },
            Type::List(from) => matches!(to, Type::List(to) if **from == Type::Nothing || self.is_subtype(from, to)),
            Type::Map(key, value) => {
                let Type::Map(to_key, to_value) = to else { return false };
                **key == Type::Nothing || (self.is_subtype(key, to_key) && self.is_subtype(value, to_value))
            }
            Type::Record(from) => {
                let Type::Record(to) = to else { return false };
                let fits = |(a, b): (&Field, &Field)| a.name() == b.name() && self.is_subtype(a.ty(), b.ty());
                from.len() == to.len() && from.iter().zip(to.iter()).all(fits)
            }
            Type::Int | Type::Number(_) | Type::Bool | Type::String => from == to,
            Type::Vector(_) | Type::Task | Type::Nothing | Type::Unknown => from == to,
            _ => unreachable!("clippy holds this match to every kind of type"),
        }
    }

    /// Whether a type derives from another, or might have if its base had not been refused.
    pub fn may_derive_from(&self, ty: TypeId, base: TypeId) -> bool {
        self.registry.derives(ty, base) || self.broken_types.contains(&ty)
    }

    /// Whether the two types differ only in fields of records that have defaults.
    fn lacks_only_defaults(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::List(from), Type::List(to)) => self.lacks_only_defaults(from, to),
            (Type::Map(from_key, from), Type::Map(to_key, to)) => {
                self.lacks_only_defaults(from_key, to_key) && self.lacks_only_defaults(from, to)
            }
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
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn join(&self, a: &Type, b: &Type) -> Type {
        match a {
            _ if *b == Type::Unknown => Type::Unknown,
            Type::Nothing => b.clone(),
            Type::None if matches!(b, Type::Object(_) | Type::Task) => b.clone(),
            Type::Int | Type::Number(Dimension::NONE) if matches!(b, Type::Number(_)) => b.clone(),
            Type::Vector(Dimension::NONE) if matches!(b, Type::Vector(_)) => b.clone(),
            Type::List(ours) if let Type::List(theirs) = b => Type::list(self.join(ours, theirs)),
            Type::Map(our_key, ours) if let Type::Map(their_key, theirs) = b => {
                Type::map_of(self.join(our_key, their_key), self.join(ours, theirs))
            }
            Type::Record(ours)
                if let Type::Record(theirs) = b
                    && ours.iter().map(Field::name).eq(theirs.iter().map(Field::name)) =>
            {
                Type::record(
                    ours.iter().zip(theirs.iter()).map(|(a, b)| a.clone().with_type(self.join(a.ty(), b.ty()))),
                )
            }
            Type::Record(_) if self.lacks_only_defaults(a, b) => b.clone(),
            Type::Object(_) if matches!(b, Type::Object(_)) => self.nearest_common_base(a, b).unwrap_or(Type::Unknown),
            Type::Int | Type::Number(_) | Type::Bool | Type::String | Type::Vector(_) | Type::List(_) => a.clone(),
            Type::Map(..) | Type::Record(_) | Type::Object(_) | Type::Task | Type::None | Type::Unknown => a.clone(),
            _ => unreachable!("clippy holds this match to every kind of type"),
        }
    }

    fn nearest_common_base(&self, a: &Type, b: &Type) -> Option<Type> {
        let lineage = &self.registry.schema(self.registry.id_of(a)?).lineage;
        lineage.iter().map(|&base| self.registry.type_of(base)).rfind(|base| self.is_subtype(b, base))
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
}

/// Whether it is a number with no dimension.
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
