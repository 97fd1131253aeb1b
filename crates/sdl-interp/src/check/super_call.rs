//! `super.method()`, which calls the base's method whatever the object's own type is.

use sdl_sim::engine::TypeId;
use sdl_syntax::Span;
use sdl_syntax::tree::{self, Argument, ExprKind, Name};

use super::Checker;
use super::call::Target;
use crate::typed::Expr;

impl Checker<'_> {
    /// The enclosing type, if the receiver is `super`. The word is not reserved, so any variable of that name wins.
    pub(super) fn type_with_super(&self, receiver: &tree::Expr) -> Option<TypeId> {
        let is_the_word = matches!(&receiver.kind, ExprKind::Name(name) if name == "super");
        self.scope.this_type().filter(|_| is_the_word && !self.is_variable("super", receiver.span))
    }

    pub(super) fn super_call(
        &mut self,
        ty: TypeId,
        word: Span,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let base = self.registry.base(ty).unwrap_or(TypeId::OBJECT);
        self.probe_candidates(name.span, |checker| checker.members(&checker.registry.type_of(base)));
        let target = match self.find_method(base, &name.text) {
            // The function is called directly, since its slot would lead back to the override.
            Some(Target::Method(_, slot)) => Target::Function(self.symbols.types[&base].methods[usize::from(slot)]),
            Some(native) => native,
            None => {
                let message = format!("the base `{}` has no method `{}`", self.registry.type_of(base), name.text);
                let error = self.unknown(name, message, self.method_names(base));
                self.check_arguments_alone(arguments);
                return self.fail_unknown(error.filter(|_| !self.broken_types.contains(&ty)), span);
            }
        };
        let this = self.self_object(word);
        self.invoke(target, Some(this), name, arguments, span)
    }
}
