//! Statements and blocks.

use chumsky::prelude::*;

use super::expression::{LoopHead, condition, expression, if_arms, loop_head};
use super::message;
use super::name::{contextual, is_contextual, new_name};
use super::nesting::{closer, nested};
use super::recovery::{Bodies, sequence};
use super::rule::{BoxedRule, Rule, ahead, before, mistaken, scan, token, token_as, token_if};
use super::state::State;
use super::task::{failure_message, task_with_block};
use super::type_expr::type_expr;
use crate::token::Kind;
use crate::tree::{BinaryOperator, Block, Expr, ExprKind, Name, Statement, StatementKind};
use crate::{Diagnostic, Span};

/// A block, which is required.
pub(super) fn block<'a>() -> BoxedRule<'a, Block> {
    recursive(|block| {
        let block = block.boxed();
        let bodies = Bodies { block: block.clone().ignored().boxed(), members: None };
        let statement = statement(expression(block.clone()), block);
        let statements = sequence(statement, bodies, broken);
        braced(statements).located().map(|(statements, span)| Block { statements, span })
    })
    .boxed()
}

/// The braces of a block or a type. If the text has a `}` to spare, a missing `{` is reported and assumed.
pub(super) fn braced<'a, T: 'a>(inner: BoxedRule<'a, T>) -> BoxedRule<'a, T> {
    let forgotten = scan(|state, at| {
        if state.balance.surplus_braces >= 0 || !state.kind(at).starts_statement() {
            return None;
        }
        state.balance.surplus_braces += 1;
        state.report(Diagnostic::error(state.gap_before(at), "missing `{`").label("add `{` here"));
        Some((at, 0))
    });
    let opener = token(Kind::OpenBrace).or(forgotten).required("`{`");
    opener.ignore_then(nested(inner.then_ignore(closer(Kind::OpenBrace, "`}`")))).boxed()
}

pub(super) fn broken(names: Vec<Name>, span: Span) -> Statement {
    Statement { kind: StatementKind::Broken(names), span }
}

pub(super) fn statement<'a>(expression: BoxedRule<'a, Expr>, block: BoxedRule<'a, Block>) -> BoxedRule<'a, Statement> {
    let node = |(kind, span)| Statement { kind, span };
    let with_block = statement_with_block(expression.clone(), block).located().map(node);
    let simple = choice((binding(expression.clone()), command(expression.clone()), assignment_or_value(expression)));
    choice((misplaced(), with_block, simple.located().map(node).then_ignore(semicolon()))).boxed()
}

/// Fails on what cannot start a statement here. It never matches.
fn misplaced<'a>() -> impl Rule<'a, Statement> {
    scan(|state, at| {
        let kind = state.kind(at);
        let next = state.kind(at + 1);
        let is_used_as_variable = next.is_assignment() || (next == Kind::Dot && state.kind(at + 2).is_word());
        let error = if kind.is_reserved() && is_used_as_variable && !kind.is_value() && kind != Kind::Let {
            let hint = format!("a field of that name is written `self.{}`", state.text(at));
            message::reserved_word(state, at, "a variable").hint(hint)
        } else if kind.starts_declaration() {
            Diagnostic::error(state.span(at), format!("`{}` stands only at the top level", state.text(at)))
                .label("move it out of the block")
        } else if next == Kind::Name && state.is_word(at, "on") && state.kind(at + 2) == Kind::OpenBrace {
            Diagnostic::error(state.span_between(at, at + 2), "a handler stands only directly inside a `type`")
                .hint("to act at every step from here, write `every dt { … }`")
        } else if !kind.starts_statement() {
            message::expected(state, at, "a statement")
        } else {
            return None;
        };
        state.fail(at, error);
        None
    })
}

fn statement_with_block<'a>(
    expression: BoxedRule<'a, Expr>,
    block: BoxedRule<'a, Block>,
) -> BoxedRule<'a, StatementKind> {
    let condition = condition(expression.clone());
    let branch = if_arms(condition.clone(), block.clone())
        .then(token(Kind::Else).ignore_then(block.clone()).or_not())
        .map(|(arms, otherwise)| StatementKind::If { arms, otherwise });
    let while_loop = token(Kind::While)
        .ignore_then(condition)
        .then(block.clone())
        .map(|(condition, body)| StatementKind::While { condition, body });
    let for_loop = loop_head(expression.clone())
        .then(block.clone())
        .map(|(LoopHead { variable, source }, body)| StatementKind::For { variable, source, body });
    let task = task_with_block(expression, block.clone()).located();
    let any = choice((
        branch,
        while_loop,
        for_loop,
        token(Kind::Parallel).ignore_then(block.clone()).map(StatementKind::Parallel),
        token(Kind::Race).ignore_then(block.clone()).map(StatementKind::Race),
        task.map(|(kind, span)| StatementKind::Expr(Expr { kind, span })),
    ));
    let plain = before(Kind::OpenBrace).ignore_then(block).map(StatementKind::Block);
    ahead(|state, at| state.kind(at).starts_block_statement()).ignore_then(any).or(plain).boxed()
}

fn binding<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, StatementKind> {
    let keyword = token(Kind::Let).or(mistaken(
        Kind::Var,
        "let",
        "`var` declares a field, and stands only directly inside a `type`",
    ));
    let name = keyword.ignore_then(new_name("a variable"));
    let ty = token(Kind::Colon).ignore_then(type_expr()).or_not();
    let value = token(Kind::Assign).required("`=` and a value").ignore_then(expression);
    group((name, ty, value)).map(|(name, ty, value)| StatementKind::Let { name, ty, value }).boxed()
}

/// The statements that are a keyword and what it acts on.
fn command<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, StatementKind> {
    let condition = condition(expression.clone());
    let alone = token_as(|state, at| match state.kind(at) {
        Kind::Break => Some(StatementKind::Break),
        Kind::Continue => Some(StatementKind::Continue),
        Kind::Stop => Some(StatementKind::Stop),
        _ => None,
    });
    let result = ahead(|state, at| state.kind(at).starts_expression()).ignore_then(expression.clone());
    let until = contextual("until").ignore_then(condition.clone()).map(StatementKind::WaitUntil);
    let expect_now = token_if(|state, at| {
        state.kind(at) == Kind::Expect
            && !is_contextual(state, at + 1, "always")
            && !is_contextual(state, at + 1, "eventually")
    });
    choice((
        alone,
        token(Kind::Return).ignore_then(result.or_not()).map(StatementKind::Return),
        token(Kind::Wait).ignore_then(until.or(expression.clone().map(StatementKind::Wait))),
        token(Kind::Cancel).ignore_then(expression.clone()).map(StatementKind::Cancel),
        token(Kind::Destroy).ignore_then(expression.clone()).map(StatementKind::Destroy),
        send(expression.clone()),
        expect_now
            .ignore_then(condition)
            .then(failure_message(expression))
            .map(|(condition, message)| StatementKind::Expect { condition, message }),
    ))
    .boxed()
}

fn send<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, StatementKind> {
    let call = expression.map_with(|call, extra| match call.kind {
        ExprKind::MethodCall { receiver, method, arguments } => {
            StatementKind::Send { receiver: *receiver, method, arguments }
        }
        _ => {
            let error = Diagnostic::error(call.span, "`send` takes the call of a method");
            let end = extra.span().end;
            extra.state().fail(end, error.hint("write it like `send car.stop();` or `send self.stop();`"));
            StatementKind::Broken(vec![])
        }
    });
    token(Kind::Send).ignore_then(call).boxed()
}

fn assignment_or_value<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, StatementKind> {
    let operator = token_as(|state, at| match state.kind(at) {
        Kind::Assign => Some(None),
        Kind::PlusAssign => Some(Some(BinaryOperator::Add)),
        Kind::MinusAssign => Some(Some(BinaryOperator::Subtract)),
        Kind::StarAssign => Some(Some(BinaryOperator::Multiply)),
        Kind::SlashAssign => Some(Some(BinaryOperator::Divide)),
        _ => None,
    });
    let parts = expression.clone().then(operator.then(expression).or_not());
    parts
        .map_with(|(target, assignment), extra| match assignment {
            Some((operator, value)) => StatementKind::Assign { target, operator, value },
            None => {
                let end = extra.span().end;
                refuse_implicit_result(extra.state(), &target, end);
                StatementKind::Expr(target)
            }
        })
        .boxed()
}

/// Explains `return` for `fn twice(x: Int) -> Int { 2 * x }`, where adding the `;` would only lead to another error.
fn refuse_implicit_result(state: &mut State, value: &Expr, end: usize) {
    use ExprKind::{Call, Create, MethodCall, Start};
    let has_effect = matches!(value.kind, Call { .. } | MethodCall { .. } | Create { .. } | Start(_));
    if !has_effect && state.kind(end) == Kind::CloseBrace {
        let hint = "a block gives no value; a function gives one with `return …;`";
        state.fail(end, missing_semicolon(state, end).hint(hint));
    }
}

/// The `;` after a statement. If the next one plainly begins, parsing goes on as if it were there.
pub(super) fn semicolon<'a>() -> impl Rule<'a, ()> {
    scan(|state, at| match state.kind(at) {
        Kind::Semicolon => Some(((), 1)),
        Kind::End if state.nesting.openers.is_empty() => Some(((), 0)),
        _ if begins_next_statement(state, at) => {
            state.report(missing_semicolon(state, at));
            Some(((), 0))
        }
        _ => None,
    })
    .required("`;`")
}

fn begins_next_statement(state: &State, at: usize) -> bool {
    let kind = state.kind(at);
    let next = state.kind(at + 1);
    // A name before this that is no unit or member may be another language's keyword, as in `new Bull()`.
    let follows_lone_name = state.kind(at - 1) == Kind::Name
        && !matches!(state.kind(at.saturating_sub(2)), Kind::Int | Kind::Float | Kind::Slash | Kind::Dot);
    let is_call_or_assignment = kind == Kind::Name
        && !follows_lone_name
        && (next.is_assignment() || matches!(next, Kind::OpenParen | Kind::Dot));
    kind == Kind::CloseBrace
        || kind.only_starts_statement()
        || is_call_or_assignment
        || (state.token(at).first_on_line && kind.starts_statement())
}

fn missing_semicolon(state: &State, at: usize) -> Diagnostic {
    Diagnostic::error(state.gap_before(at), "missing `;`").label("add `;` here").fix(";")
}
