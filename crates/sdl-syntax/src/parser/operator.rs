//! Joins values with operators, by precedence.

use chumsky::input::MapExtra;
use chumsky::pratt::{infix, left, postfix, prefix, right};
use chumsky::prelude::*;

use super::literal::is_least_int;
use super::nesting::measured;
use super::rule::{BoxedRule, Extra, Rule, Tokens, scan};
use super::state::State;
use crate::token::Kind;
use crate::tree::{Argument, BinaryOperator, Expr, ExprKind, Name};
use crate::{Diagnostic, Span};

/// An expression with no operator looser than `loosest` outside of brackets.
pub(super) fn operators<'a>(
    value: BoxedRule<'a, Expr>,
    suffix: BoxedRule<'a, Suffix>,
    loosest: Level,
) -> BoxedRule<'a, Expr> {
    let binary = move |level: Level| {
        let operator = scan(move |state, at| {
            let (operator, _) = binary_operator(state.kind(at)).filter(|&(_, own)| own == level && own >= loosest)?;
            if level == Level::Power {
                await_operand(state, at);
            }
            Some(((operator, at), 1))
        });
        let grouping = if level == Level::Power { right } else { left };
        infix(grouping(level as u16), operator, move |left, (operator, at), right, extra: &mut Fold<'a, '_>| {
            join(extra.state(), level, left, (operator, at), right)
        })
    };
    let unary = move |level: Level, kind: Kind| {
        let operator = scan(move |state, at| {
            let applies =
                state.kind(at) == kind && level >= loosest && !(kind == Kind::Minus && is_least_int(state, at));
            applies.then(|| await_operand(state, at)).map(|()| (at, 1))
        });
        prefix(level as u16, operator, move |at, operand, extra: &mut Fold<'a, '_>| {
            apply_prefix(extra.state(), level, at, operand)
        })
    };
    measured(value)
        .map(|(expr, height)| Operand { expr, height, level: Level::Suffix })
        .pratt((
            binary(Level::Or),
            binary(Level::And),
            unary(Level::Not, Kind::Not),
            binary(Level::Comparison),
            binary(Level::Sum),
            binary(Level::Product),
            unary(Level::Negation, Kind::Minus),
            binary(Level::Power),
            postfix(Level::Suffix as u16, measured(suffix).located(), |operand, suffix, extra: &mut Fold<'a, '_>| {
                apply_suffix(extra.state(), operand, suffix)
            }),
        ))
        .map(|operand| operand.expr)
        .boxed()
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Power,
    Suffix,
}

/// What may follow a value.
pub(super) enum Suffix {
    Field(Name),
    Method(Name, Vec<Argument>),
    Index(Expr),
}

struct Operand {
    expr: Expr,
    height: usize,
    /// That of its outermost operator, which the tree can't tell since it keeps no parentheses.
    level: Level,
}

type Fold<'a, 'parse> = MapExtra<'a, 'parse, Tokens<'a>, Extra<'a>>;

fn binary_operator(kind: Kind) -> Option<(BinaryOperator, Level)> {
    Some(match kind {
        Kind::Or => (BinaryOperator::Or, Level::Or),
        Kind::And => (BinaryOperator::And, Level::And),
        Kind::Equal => (BinaryOperator::Equal, Level::Comparison),
        Kind::NotEqual => (BinaryOperator::NotEqual, Level::Comparison),
        Kind::Less => (BinaryOperator::Less, Level::Comparison),
        Kind::LessOrEqual => (BinaryOperator::LessOrEqual, Level::Comparison),
        Kind::Greater => (BinaryOperator::Greater, Level::Comparison),
        Kind::GreaterOrEqual => (BinaryOperator::GreaterOrEqual, Level::Comparison),
        Kind::In => (BinaryOperator::In, Level::Comparison),
        Kind::Plus => (BinaryOperator::Add, Level::Sum),
        Kind::Minus => (BinaryOperator::Subtract, Level::Sum),
        Kind::Star => (BinaryOperator::Multiply, Level::Product),
        Kind::Slash => (BinaryOperator::Divide, Level::Product),
        Kind::Percent => (BinaryOperator::Remainder, Level::Product),
        Kind::Caret => (BinaryOperator::Power, Level::Power),
        _ => return None,
    })
}

/// Counts an operator that makes the parser recurse, so that a million `-` stop at the limit.
fn await_operand(state: &mut State, at: usize) {
    state.nesting.operators += 1;
    state.check_depth(state.nesting.operators, state.span(at));
}

fn join(
    state: &mut State,
    level: Level,
    left: Operand,
    (operator, at): (BinaryOperator, usize),
    right: Operand,
) -> Operand {
    if level == Level::Power {
        state.nesting.operators -= 1;
    }
    refuse_loose_not(state, level, &right);
    let span = left.expr.span.to(right.expr.span);
    let height = left.height.max(right.height) + 1;
    state.reach_height(height, state.span(at));
    let kind = if level == Level::Comparison && left.level == Level::Comparison {
        // A longer chain is still one mistake.
        if !matches!(left.expr.kind, ExprKind::Broken) {
            let error = Diagnostic::error(state.span(at), "comparisons cannot be chained");
            state.report(error.hint("join them with `and`, as in `a < b and b < c`"));
        }
        ExprKind::Broken
    } else {
        ExprKind::Binary { operator, left: Box::new(left.expr), right: Box::new(right.expr) }
    };
    Operand { expr: Expr { kind, span }, height, level }
}

fn apply_prefix(state: &mut State, level: Level, at: usize, operand: Operand) -> Operand {
    state.nesting.operators -= 1;
    refuse_loose_not(state, level, &operand);
    let span = state.span(at).to(operand.expr.span);
    let height = operand.height + 1;
    state.reach_height(height, state.span(at));
    let node = if level == Level::Not { ExprKind::Not } else { ExprKind::Negate };
    Operand { expr: Expr { kind: node(Box::new(operand.expr)), span }, height, level }
}

fn apply_suffix(state: &mut State, operand: Operand, ((suffix, height), span): ((Suffix, usize), Span)) -> Operand {
    let height = height.max(operand.height + 1);
    state.reach_height(height, span);
    let span = operand.expr.span.to(span);
    let value = Box::new(operand.expr);
    let kind = match suffix {
        Suffix::Field(field) => ExprKind::Field { object: value, field },
        Suffix::Method(method, arguments) => ExprKind::MethodCall { receiver: value, method, arguments },
        Suffix::Index(index) => ExprKind::Index { list: value, index: Box::new(index) },
    };
    Operand { expr: Expr { kind, span }, height, level: Level::Suffix }
}

/// A Pratt parser takes a prefix anywhere, but in `a == not b == c` nobody could tell how far it reaches.
fn refuse_loose_not(state: &mut State, level: Level, operand: &Operand) {
    let span = operand.expr.span;
    // The lexer has reported a `!`.
    if level > Level::Not && operand.level == Level::Not && state.source.text[span.range()].starts_with("not") {
        let error = Diagnostic::error(span, "`not` binds more loosely than the operator before it");
        state.report(error.label("put this in parentheses"));
    }
}
