//! Joins values with operators, by precedence.

use chumsky::input::MapExtra;
use chumsky::pratt::{infix, left, postfix, prefix, right};
use chumsky::prelude::*;

use super::literal::is_least_int;
use super::nesting::measured;
use super::rule::{BoxedRule, Extra, Rule, Tokens, token_as};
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
        let operator = token_as(move |state, at| {
            let (operator, own_level) = binary_operator(state.kind(at))?;
            if own_level != level || level < loosest {
                return None;
            }
            if level == Level::Power {
                await_operand(state, at);
            }
            Some(Infix { operator, level, at })
        });
        let grouping = if level == Level::Power { right } else { left };
        infix(grouping(level as u16), operator, |left, infix, right, extra: &mut Fold<'a, '_>| {
            apply_infix(extra.state(), left, infix, right)
        })
    };
    let unary = move |level: Level, kind: Kind| {
        let operator = token_as(move |state, at| {
            if state.kind(at) != kind || level < loosest || (kind == Kind::Minus && is_least_int(state, at)) {
                return None;
            }
            await_operand(state, at);
            Some(at)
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
            postfix(
                Level::Suffix as u16,
                measured(suffix).located(),
                |operand, ((suffix, height), span), extra: &mut Fold<'a, '_>| {
                    apply_suffix(extra.state(), operand, suffix, height, span)
                },
            ),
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
    Slice { start: Box<Expr>, end: Box<Expr>, inclusive: bool },
}

struct Operand {
    expr: Expr,
    height: usize,
    /// The level of its outermost operator. The tree cannot tell that, because it keeps no parentheses.
    level: Level,
}

/// A binary operator in the text.
struct Infix {
    operator: BinaryOperator,
    level: Level,
    /// The index of its token.
    at: usize,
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

fn apply_infix(state: &mut State, left: Operand, Infix { operator, level, at }: Infix, right: Operand) -> Operand {
    if level == Level::Power {
        state.nesting.operators -= 1;
    }
    refuse_loose_not(state, level, &right);
    let span = left.expr.span.to(right.expr.span);
    let height = left.height.max(right.height) + 1;
    state.reach_height(height, state.span(at));
    let kind = if level == Level::Comparison && left.level == Level::Comparison {
        // A broken left side is a chain that has been reported already.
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

fn apply_suffix(state: &mut State, operand: Operand, suffix: Suffix, suffix_height: usize, span: Span) -> Operand {
    let height = suffix_height.max(operand.height + 1);
    state.reach_height(height, span);
    let span = operand.expr.span.to(span);
    let value = Box::new(operand.expr);
    let kind = match suffix {
        Suffix::Field(field) => ExprKind::Field { object: value, field },
        Suffix::Method(method, arguments) => ExprKind::MethodCall { receiver: value, method, arguments },
        Suffix::Index(index) => ExprKind::Index { list: value, index: Box::new(index) },
        Suffix::Slice { start, end, inclusive } => ExprKind::Slice { list: value, start, end, inclusive },
    };
    Operand { expr: Expr { kind, span }, height, level: Level::Suffix }
}

/// Refuses `a == not b == c`, which a Pratt parser accepts, because a reader cannot tell how far the `not` reaches.
fn refuse_loose_not(state: &mut State, level: Level, operand: &Operand) {
    let span = operand.expr.span;
    // A `not` that was written as `!` has been reported by the lexer already.
    if level > Level::Not && operand.level == Level::Not && state.source.text[span.range()].starts_with("not") {
        let error = Diagnostic::error(span, "`not` binds more loosely than the operator before it");
        state.report(error.label("put this in parentheses"));
    }
}
