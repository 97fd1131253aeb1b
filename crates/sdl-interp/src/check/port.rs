//! Arguments that are ports: `object.field` stands for that field, and not for its value.

use sdl_sim::{Field, Role, Type};
use sdl_syntax::{Diagnostic, Span, tree};

use super::Checker;
use crate::typed::{Expr, Kind};

impl Checker<'_> {
    /// `first` is the type and the place of the call's first port, which the others must match.
    pub(super) fn port(
        &mut self,
        written: &tree::Expr,
        parameter: &Field,
        first: &mut Option<(Type, Span)>,
    ) -> Option<Expr> {
        let Expr { kind, ty, span } = self.value(written).unless_broken()?;
        let wants_input = parameter.role() == Some(Role::Input);
        let wanted = if wants_input { "an input" } else { "an output" };
        let text = self.quote(span);
        let error = match kind {
            Kind::Field(object, field) => {
                let field = &self.registry.placed(field).field;
                let (known, known_at) = first.get_or_insert_with(|| (ty.clone(), span));
                match field.role().map(|role| role == Role::Input) {
                    None => Diagnostic::error(span, format!("`{text}` is no port"))
                        .hint("`sdl types` marks a type's inputs and outputs"),
                    Some(is_input) if is_input != wants_input => {
                        Diagnostic::error(span, format!("`{text}` is not {wanted}"))
                            .hint("the output comes first, and then the input")
                    }
                    Some(_) if *known != ty => Diagnostic::error(span, format!("cannot join `{known}` to `{ty}`"))
                        .label(format!("this is `{ty}`"))
                        .trace(*known_at, format!("this is `{known}`")),
                    Some(_) => {
                        let parts = vec![("field".into(), Expr::text(field.name(), span)), ("object".into(), *object)];
                        return Some(Expr::new(Kind::Record(parts), parameter.ty().clone(), span));
                    }
                }
            }
            _ => Diagnostic::error(span, format!("expected {wanted}, written as `object.port`"))
                .hint("to give an input a constant, assign it"),
        };
        self.report(error);
        None
    }
}
