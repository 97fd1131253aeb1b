//! One argument of a call, which a native function may let a script write in more than one way.

use sdl_sim::{Field, Type};
use sdl_syntax::tree;

use super::Checker;
use crate::typed::Expr;

impl Checker<'_> {
    pub(super) fn argument_for(&mut self, parameter: &Field, written: &tree::Expr) -> Expr {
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
}
