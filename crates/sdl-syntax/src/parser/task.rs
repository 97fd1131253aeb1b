//! The expressions that give a `Task`.

use chumsky::prelude::*;

use super::expression::{condition, is_label};
use super::message;
use super::name::{contextual, new_name, soft_keyword};
use super::nesting::nested;
use super::rule::{BoxedRule, Rule, fail, token, token_as, token_if};
use super::state::State;
use crate::token::Kind;
use crate::tree::{Block, Expr, ExprKind, Start, Trigger};

pub(super) fn task<'a>(expression: BoxedRule<'a, Expr>, block: BoxedRule<'a, Block>) -> BoxedRule<'a, ExprKind> {
    let record = token(Kind::Record)
        .ignore_then(new_name("a record"))
        .then_ignore(token(Kind::Assign).required("`=`"))
        .then(nested(expression.clone()))
        .map(|(name, value)| Start::Record { name, value });
    let without_block = expectation(expression.clone()).or(record).map(|start| ExprKind::Start(Box::new(start)));
    task_with_block(expression, block).or(without_block).boxed()
}

/// `spawn`, `plan` and the monitors.
pub(super) fn task_with_block<'a>(
    expression: BoxedRule<'a, Expr>,
    block: BoxedRule<'a, Block>,
) -> BoxedRule<'a, ExprKind> {
    let spawn = token(Kind::Spawn).ignore_then(block.clone()).map(Start::Spawn);
    let plan = token(Kind::Plan)
        .ignore_then(nested(expression.clone()))
        .then(block.clone())
        .map(|(object, body)| Start::Plan { object, body });
    let trigger = token_as(|state, at| trigger_of(state.kind(at)));
    let monitor = group((trigger, nested(condition(expression)), block)).map(|(trigger, head, body)| Start::Monitor {
        trigger,
        head,
        body,
    });
    choice((spawn, plan, monitor)).map(|start| ExprKind::Start(Box::new(start))).boxed()
}

fn trigger_of(kind: Kind) -> Option<Trigger> {
    Some(match kind {
        Kind::At => Trigger::At,
        Kind::After => Trigger::After,
        Kind::Every => Trigger::Every,
        Kind::When => Trigger::When,
        Kind::Whenever => Trigger::Whenever,
        Kind::Aslongas => Trigger::Aslongas,
        _ => return None,
    })
}

/// `expect always` and `expect eventually`.
fn expectation<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, Start> {
    let condition = condition(expression.clone());
    let message = failure_message(expression.clone());
    let always = contextual("always")
        .ignore_then(condition.clone())
        .then(message.clone())
        .map(|(condition, message)| Start::Always { condition, message });
    let within = soft_keyword("within").ignore_then(expression);
    let eventually = contextual("eventually")
        .ignore_then(group((condition, within.or_not(), message)))
        .map(|(condition, within, message)| Start::Eventually { condition, within, message });
    let keyword_alone = soft_keyword("always")
        .or(soft_keyword("eventually"))
        .ignore_then(fail(|state, at| message::expected(state, at, "a condition")));
    let either = choice((always, eventually, keyword_alone)).required("`always` or `eventually`");
    token(Kind::Expect).ignore_then(nested(either)).boxed()
}

/// The `, "message"` of an `expect`. Inside brackets, a comma before another task or a named argument is not its own.
pub(super) fn failure_message<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, Option<Expr>> {
    let comma = token_if(|state, at| {
        let next = state.kind(at + 1);
        let is_argument = is_label(state, at + 1) && !starts_a_format(state, at + 2);
        state.kind(at) == Kind::Comma && !next.is_closer() && !next.starts_task() && !is_argument
    });
    comma.ignore_then(expression).or_not().boxed()
}

/// Whether this token is the `:` before the format of a hole, as in `{x:.2 km/h}`.
fn starts_a_format(state: &State, at: usize) -> bool {
    let ends_a_format =
        |kind: Kind| matches!(kind, Kind::CloseHole | Kind::Comma | Kind::Colon | Kind::StringStart | Kind::End);
    state.kind(at) == Kind::Colon
        && (at + 1..).map(|at| state.kind(at)).find(|&kind| ends_a_format(kind)) == Some(Kind::CloseHole)
}
