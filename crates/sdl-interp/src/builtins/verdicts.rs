//! Functions that decide what a run comes to.

use sdl_sim::Type;

use super::Takes::OfType;
use super::{Builtin, STRING, optional, required};
use crate::bytecode::DriverCall;
use crate::check::Call;
use crate::check::effects::Effect;
use crate::typed::{Expr, Statement};

pub const BUILTINS: &[Builtin] = &[Builtin {
    name: "require",
    parameters: &[required("condition", OfType(|| Type::Bool)), optional("message", STRING)],
    effect: Some(Effect::Controls),
    doc: "Says which inputs make sense. If the condition is false, the run ends at once with the verdict `discarded`.",
    body: require,
}];

/// The message is computed only if the condition is false, as that of an `expect` is.
fn require(mut call: Call) -> Option<Expr> {
    let mut arguments = call.take_all().into_iter();
    let condition = arguments.next()?;
    let message = arguments.next().unwrap_or_else(|| {
        let lines: Vec<_> = call.text_of(&condition).lines().map(str::trim).collect();
        Expr::text(&format!("a requirement is not met: {}", lines.join(" ")), call.span)
    });
    let discard = Statement::driver_call(DriverCall::Discard, vec![message], call.span);
    Some(Expr::word(0, Type::Nothing, call.span).after(vec![Statement::when(condition.not(), discard)]))
}
