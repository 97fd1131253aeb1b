//! Numbers, quantities and strings.

use chumsky::prelude::*;
use ecow::EcoString;

use super::nesting::enclosed;
use super::rule::{BoxedRule, Rule, scan, token, token_as};
use super::state::State;
use super::unit::{read_unit, unit};
use crate::escape::unescape;
use crate::token::Kind;
use crate::tree::{Expr, ExprKind, StringPart, Unit};
use crate::{Diagnostic, Span};

/// Exact arithmetic on the digits gets slow with their number. This many can still write out the largest `Float`.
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

/// Whether a `-` begins `-9223372036854775808`, which is one literal because its digits alone do not fit an `Int`.
pub(super) fn is_least_int(state: &State, minus: usize) -> bool {
    state.kind(minus + 1) == Kind::Int
        && digits(state.text(minus + 1)).parse() == Ok(i64::MIN.unsigned_abs())
        && state.kind(minus + 2) != Kind::Caret
        && unit_after(state, minus + 1).is_none()
}

/// A number with its unit, if it has one, and how many tokens they take.
fn number(state: &mut State, at: usize) -> (ExprKind, usize) {
    let (unit, unit_length) = unit_after(state, at).unzip();
    let length = 1 + unit_length.unwrap_or(0);
    if let Some(unit) = &unit
        && state.kind(at + length) == Kind::OpenParen
        && state.touches_next(at + length - 1)
    {
        let spaced = unit.text.replace("*", " * ").replace("/", " / ");
        let error = Diagnostic::error(unit.span, "a function cannot be part of a unit");
        state.fail(at + length, error.label(format!("add spaces: `{spaced}(…)`")));
    }
    (value(state, at, unit), length)
}

/// The value of a number. One that is out of range is reported, and gives `Broken`.
fn value(state: &mut State, at: usize, unit: Option<Unit>) -> ExprKind {
    let error = |message: &str| Diagnostic::error(state.span(at), message);
    let digits = digits(state.text(at));
    let refusal = if state.text(at).len() > MAX_NUMBER_LENGTH {
        error(&format!("this number is longer than {MAX_NUMBER_LENGTH} characters"))
            .hint("round it, or use an exponent, as in `1.5e30`")
    } else if state.kind(at) == Kind::Int && unit.is_none() {
        if let Ok(value) = digits.parse() {
            return ExprKind::Int(value);
        }
        error("this number is too large for an `Int`")
            .hint("the largest is 9223372036854775807; add `.0` to make it a `Float`")
    } else {
        if let Ok(value) = digits.parse::<f64>()
            && value.is_finite()
        {
            return match unit {
                Some(unit) => ExprKind::Quantity { digits, unit },
                None => ExprKind::Float(value),
            };
        }
        error("this number is too large for a `Float`").hint("the largest is about 1.8e308; `inf` is infinity")
    };
    state.report(refusal);
    ExprKind::Broken
}

/// A number without its `_`.
fn digits(written: &str) -> EcoString {
    if written.contains('_') { written.replace('_', "").into() } else { written.into() }
}

/// The unit after a number, and how many tokens it takes.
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
    match unescape(&state.source.text[span.range()], span) {
        Ok(text) => Some(text),
        Err(error) => {
            state.report(*error);
            None
        }
    }
}

/// A string with holes.
pub(super) fn interpolation<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    let words = token_as(|state, at| {
        (state.kind(at) == Kind::Text).then(|| StringPart::Text(text(state, state.span(at)).unwrap_or_default()))
    });
    let hole = expression.then(token(Kind::Colon).ignore_then(format()).or_not()).map(|(value, format)| {
        let Format { decimals, unit } = format.unwrap_or_default();
        StringPart::Hole { value, decimals, unit }
    });
    let parts = words.or(enclosed(Kind::OpenHole, hole, "`}`")).repeated().collect();
    token(Kind::StringStart).ignore_then(parts).then_ignore(token(Kind::StringEnd)).map(ExprKind::Interpolation).boxed()
}

/// What follows the `:` in a hole.
#[derive(Default)]
struct Format {
    decimals: Option<u8>,
    unit: Option<Unit>,
}

fn format<'a>() -> BoxedRule<'a, Format> {
    let count = token_as(|state, at| state.text(at).parse().ok());
    let decimals = token(Kind::Dot).ignore_then(count.required("a number of decimals, up to 255"));
    let with_decimals =
        decimals.then(unit().or_not()).map(|(decimals, unit)| Format { decimals: Some(decimals), unit });
    let unit_alone = unit().map(|unit| Format { decimals: None, unit: Some(unit) });
    with_decimals.or(unit_alone).required("a format such as `.2`, `km/h` or `.1 km/h`").boxed()
}
