//! What follows a dot: the fields of objects and records, and the components of vectors.

use sdl_sim::engine::{FieldId, TypeId};
use sdl_sim::{Field, Type};
use sdl_syntax::tree::Name;
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use crate::typed::{Expr, Kind};

pub const COMPONENTS: [&str; 3] = ["x", "y", "z"];

impl Checker<'_> {
    pub(super) fn member(&mut self, of: Expr, name: &Name, span: Span) -> Expr {
        self.probe_candidates(name.span, |checker| checker.members(&of.ty));
        let message = format!("`{}` has no field `{}`", of.ty, name.text);
        let error = match of.ty.clone() {
            _ if of.is_broken() => None,
            Type::Vector(dimension) => match COMPONENTS.iter().position(|&axis| axis == name.text) {
                Some(axis) => {
                    return Expr::new(Kind::Component(Box::new(of), axis as u8), Type::Number(dimension), span);
                }
                None => Some(Diagnostic::error(name.span, message).label("a vector has `x`, `y` and `z`")),
            },
            Type::Record(fields) => match fields.iter().position(|field| field.name() == name.text) {
                Some(index) => {
                    self.probe_meaning(name.span, |_| Self::plain_meaning(&fields[index]));
                    self.narrow_read_of_copy(&of, index as u32);
                    return Expr::new(Kind::Member(Box::new(of), index as u32), fields[index].ty().clone(), span);
                }
                None => self.unknown(name, message, fields.iter().map(Field::name)),
            },
            Type::List(_) | Type::Map(..) | Type::String
                if ["len", "length", "size", "count"].contains(&name.text.as_str()) =>
            {
                Some(Diagnostic::error(name.span, message).label(format!("write `len({})`", self.quote(of.span))))
            }
            ty => match self.registry.id_of(&ty) {
                None => Some(Diagnostic::error(name.span, message)),
                Some(ty) => match self.registry.schema(ty).visible.get(&name.text) {
                    Some(&field) => {
                        let value = self.read_field(of, field, span);
                        self.probe_meaning(name.span, |checker| checker.field_meaning(ty, field));
                        return value;
                    }
                    None => {
                        let fields = self.registry.schema(ty).visible.keys().map(|name| name.as_str());
                        self.unknown_member(&of, ty, name, self.unknown(name, message, fields))
                    }
                },
            },
        };
        self.fail_unknown(error, span)
    }

    pub fn read_field(&mut self, object: Expr, field: FieldId, span: Span) -> Expr {
        let ty = self.field(field, span).ty().clone();
        let is_own = self.is_self(&object);
        self.scope.frame().summary.read(field, is_own, span);
        Expr::new(Kind::Field(Box::new(object), field), ty, span)
    }

    /// Adds to the error for a missing field or method what was probably meant.
    pub(super) fn unknown_member(
        &self,
        object: &Expr,
        ty: TypeId,
        name: &Name,
        error: Option<Diagnostic>,
    ) -> Option<Diagnostic> {
        let error = error.filter(|_| !self.broken_types.contains(&ty))?;
        let has_field = |ty| self.registry.schema(ty).visible.contains_key(&name.text);
        let has_method = |ty| self.method_names(ty).any(|method| method == name.text);
        let derived =
            self.registry.schema(ty).family.iter().find(|&&derived| has_field(derived) || has_method(derived));
        Some(match derived {
            _ if has_field(ty) => error.label("this is a field: leave out the parentheses"),
            _ if has_method(ty) => error.label(format!("this is a method: call it, as in `{}()`", name.text)),
            Some(&derived) => {
                let derived = self.registry.schema(derived).name.as_str();
                let object = self.quote(object.span);
                error
                    .hint(format!("`{derived}` has it: `cast({derived}, {object})` gives the object as one, or `none`"))
            }
            None => self.explain_redefinition(error, &object.ty),
        })
    }
}
