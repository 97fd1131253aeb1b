//! One argument of a call, which a native function may let a script write in more than one way.

use sdl_sim::engine::Datum;
use sdl_sim::{Field, Type};
use sdl_syntax::{Diagnostic, tree};

use super::Checker;
use super::call::{Given, Target};
use crate::typed::{Expr, Kind};

impl Checker<'_> {
    pub(super) fn argument_for(&mut self, parameter: &Field, written: &tree::Expr) -> Expr {
        if parameter.is_result_type() {
            return self.type_name_argument(parameter, written);
        }
        let Some((type_name, field_name)) = parameter.source() else {
            return self.value_of_type(written, parameter.ty());
        };
        let mut value = self.value(written);
        if let Type::Object(_) = value.ty {
            let object = self.coerce(value, &Type::object(type_name));
            value = self.member(object, &tree::Name { text: field_name.into(), span: written.span }, written.span);
        }
        self.coerce(value, parameter.ty())
    }

    /// The function gets the name as a string.
    fn type_name_argument(&mut self, parameter: &Field, written: &tree::Expr) -> Expr {
        let tree::ExprKind::Name(text) = &written.kind else {
            let message = format!("`{}` takes the name of an object type, with no quotes", parameter.name());
            return self.fail(Diagnostic::error(written.span, message));
        };
        if self.object_type(&tree::Name { text: text.clone(), span: written.span }).is_none() {
            return Expr::broken(written.span);
        }
        Expr::new(Kind::Constant(Datum::Text(text.clone().into())), Type::String, written.span)
    }

    /// The type of a call's result, if one of its arguments names the type of the handles in that.
    pub(super) fn named_result(&self, target: Target, given: &[Given]) -> Option<Type> {
        let Target::Native(native) = target else { return None };
        let function = self.registry.function(native.function);
        let argument = given.iter().find(|given| function.parameters()[given.place].is_result_type())?;
        let Kind::Constant(name) = &argument.value.kind else { return Some(Type::Unknown) };
        let named = self.registry.type_of(self.registry.find(name.text())?);
        Some(function.result().map(&|ty| if let Type::Object(_) = ty { named.clone() } else { ty.clone() }))
    }
}
