//! Numbers, quantities and strings.

use chumsky::prelude::*;
use ecow::EcoString;

use super::nesting::enclosed;
use super::rule::{BoxedRule, Rule, scan, token};
use super::state::State;
use super::unit::{read_unit, unit};
use crate::escape::unescape;
use crate::token::Kind;
use crate::tree::{Expr, ExprKind, StringPart, Unit};
use crate::{Diagnostic, Span};

/// Bounds the cost of exact arithmetic on the digits, and leaves room to write out any `Float`'s whole part.
const MAX_NUMBER_LENGTH: usize = 400;

/// A literal of one token, or a number with its unit.
pub(super) fn literal<'a>() -> impl Rule<'a, ExprKind> {
    scan(|state, at| {
        Some(match state.kind(at) {
            Kind::Int | Kind::Float => number(state, at),
            Kind::Minus if is_least_int(state, at) => (ExprKind::Int(i64::MIN), 2),
            Kind::String => (plain_string(state, at).map_or(ExprKind::Broken, ExprKind::String), 1),
            Kind::True => (ExprKind::Bool(true), 1),
            Kind::False => (ExprKind::Bool(false), 1),
            Kind::None => (ExprKind::None, 1),
            Kind::SelfObject => (ExprKind::SelfObject, 1),
            _ => return None,
        })
    })
}

/// Whether a `-` begins the one `Int` that is not the negation of another.
pub(super) fn is_least_int(state: &State, minus: usize) -> bool {
    state.kind(minus + 1) == Kind::Int
        && digits(state.text(minus + 1)).parse() == Ok(i64::MIN.unsigned_abs())
        && state.kind(minus + 2) != Kind::Caret
        && unit_after(state, minus + 1).is_none()
}

fn number(state: &mut State, at: usize) -> (ExprKind, usize) {
    let (unit, unit_length) = unit_after(state, at).unzip();
    let length = 1 + unit_length.unwrap_or(0);
    if let Some(unit) = &unit
        && state.kind(at + length) == Kind::OpenParen
        && state.touches_next(at + length - 1)
    {
        let spaced = unit.text.replace("*", " * ").replace("/", " / ");
        let error = Diagnostic::error(unit.span, "a function cannot be part of a unit");
        state.fail(at + length, |_| error.label(format!("add spaces: `{spaced}(…)`")));
    }
    let kind = value(state, at, unit).unwrap_or_else(|(message, hint)| {
        state.report(Diagnostic::error(state.span(at), message).hint(hint));
        ExprKind::Broken
    });
    (kind, length)
}

/// The value of a number, or the message and the hint of its error.
fn value(state: &State, at: usize, unit: Option<Unit>) -> Result<ExprKind, (String, &'static str)> {
    if state.text(at).len() > MAX_NUMBER_LENGTH {
        let message = format!("this number is longer than {MAX_NUMBER_LENGTH} characters");
        return Err((message, "round it, or use an exponent, as in `1.5e30`"));
    }
    let digits = digits(state.text(at));
    if state.kind(at) == Kind::Int && unit.is_none() {
        let hint = "the largest is 9223372036854775807; add `.0` to make it a `Float`";
        return digits.parse().map(ExprKind::Int).map_err(|_| ("this number is too large for an `Int`".into(), hint));
    }
    match (digits.parse().ok().filter(|value: &f64| value.is_finite()), unit) {
        (Some(_), Some(unit)) => Ok(ExprKind::Quantity { digits, unit }),
        (Some(value), None) => Ok(ExprKind::Float(value)),
        (None, _) => {
            Err(("this number is too large for a `Float`".into(), "the largest is about 1.8e308; `inf` is infinity"))
        }
    }
}

fn digits(written: &str) -> EcoString {
    if written.contains('_') { written.split('_').collect::<String>().into() } else { written.into() }
}

fn unit_after(state: &State, number: usize) -> Option<(Unit, usize)> {
    let at = number + 1;
    let is_call = state.kind(at + 1) == Kind::OpenParen && state.touches_next(at);
    if state.token(at).kind != Kind::Name || state.token(at).first_on_line || state.is_word(at, "within") || is_call {
        return None;
    }
    read_unit(state, at)
}

/// The value of a `String` token, unless it has an error.
pub(super) fn plain_string(state: &mut State, at: usize) -> Option<EcoString> {
    let quoted = state.span(at);
    text(state, Span { start: quoted.start + 1, end: quoted.end - 1, ..quoted })
}

fn text(state: &mut State, span: Span) -> Option<EcoString> {
    unescape(&state.source.text[span.range()], span).map_err(|error| state.report(*error)).ok()
}

/// A string with holes.
pub(super) fn interpolation<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    let words = scan(|state, at| {
        (state.kind(at) == Kind::Text).then(|| (StringPart::Text(text(state, state.span(at)).unwrap_or_default()), 1))
    });
    let hole = expression.then(token(Kind::Colon).ignore_then(format()).or_not()).map(|(value, format)| {
        let (decimals, unit) = format.unwrap_or_default();
        StringPart::Hole { value, decimals, unit }
    });
    let parts = words.or(enclosed(Kind::OpenHole, hole, "`}`")).repeated().collect();
    token(Kind::StringStart).ignore_then(parts).then_ignore(token(Kind::StringEnd)).map(ExprKind::Interpolation).boxed()
}

fn format<'a>() -> BoxedRule<'a, (Option<u8>, Option<Unit>)> {
    let count = scan(|state, at| Some((state.text(at).parse().ok()?, 1)));
    let decimals = token(Kind::Dot).ignore_then(count.required("a number of decimals, up to 255"));
    let with_decimals = decimals.map(Some).then(unit().or_not());
    with_decimals
        .or(unit().map(|unit| (None, Some(unit))))
        .required("a format such as `.2`, `km/h` or `.1 km/h`")
        .boxed()
}
