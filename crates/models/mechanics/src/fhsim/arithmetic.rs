//! The arithmetic in an attribute: numbers, `pi`, `+ - * / ^` and brackets.

use chumsky::input::MapExtra;
use chumsky::pratt::{infix, left, prefix, right};
use chumsky::prelude::*;

/// A piece of arithmetic, with both its value and its text in SDL.
#[derive(Clone)]
pub struct Formula {
    pub value: f64,
    pub text: String,
    /// Whether it needs no brackets next to any operator.
    is_atom: bool,
}

impl Formula {
    pub fn atom(value: f64, text: impl Into<String>) -> Self {
        Self { value, text: text.into(), is_atom: true }
    }

    pub fn as_operand(&self) -> String {
        if self.is_atom { self.text.clone() } else { format!("({})", self.text) }
    }

    fn negated(self) -> Self {
        Self { value: -self.value, text: format!("-{}", self.text), is_atom: false }
    }
}

/// The value of some arithmetic, or `None` if the text is something else.
pub fn evaluate(text: &str) -> Option<f64> {
    // Most values are plain numbers, which need no parser. The digit keeps out "inf" and "nan".
    if text.starts_with(|first: char| first.is_ascii_digit())
        && let Ok(number) = text.parse()
    {
        return Some(number);
    }
    formula(text, &|_| None).map(|formula| formula.value)
}

/// Parses arithmetic in which a `$Variable` may stand for an operand. `variable` looks one up by its name.
pub fn formula<'a>(text: &'a str, variable: &'a dyn Fn(&str) -> Option<Formula>) -> Option<Formula> {
    expression(variable).parse(text).into_output()
}

/// What the Pratt parser calls for a binary operator. SDL's operators bind as these do, so no brackets are added.
fn binary<'a>(
    operator: &'static str,
    apply: fn(f64, f64) -> f64,
) -> impl Fn(Formula, char, Formula, &mut MapExtra<'a, '_, &'a str, extra::Default>) -> Formula + Clone {
    move |left, _, right, _| Formula {
        value: apply(left.value, right.value),
        text: format!("{}{operator}{}", left.text, right.text),
        is_atom: false,
    }
}

fn expression<'a>(variable: &'a dyn Fn(&str) -> Option<Formula>) -> impl Parser<'a, &'a str, Formula> {
    recursive(|expression| {
        let exponent = one_of("eE").then(one_of("+-").or_not()).then(text::digits(10));
        let digits = one_of("0123456789.").repeated().at_least(1).then(exponent.or_not()).to_slice();
        let number = digits.try_map(|digits: &str, _| match digits.parse::<f64>() {
            Ok(value) => Ok(Formula::atom(value, format!("{value:?}"))),
            Err(_) => Err(EmptyErr::default()),
        });
        let name = any().filter(|next: &char| next.is_alphanumeric() || *next == '_').repeated().to_slice();
        let variable = just('$')
            .ignore_then(name.delimited_by(just('{'), just('}')).or(name))
            .try_map(move |name, _| variable(name).ok_or_else(EmptyErr::default));
        let pi = just("pi").to(Formula::atom(std::f64::consts::PI, "pi"));
        let bracketed = expression
            .delimited_by(just('('), just(')'))
            .map(|inner: Formula| Formula::atom(inner.value, inner.as_operand()));
        let sign = |symbol: char| just(symbol).padded();
        choice((number, variable, pi, bracketed)).padded().pratt((
            infix(right(4), sign('^'), binary("^", libm::pow)),
            prefix(3, sign('-'), |_, operand: Formula, _| operand.negated()),
            prefix(3, sign('+'), |_, operand, _| operand),
            infix(left(2), sign('*'), binary(" * ", |a, b| a * b)),
            infix(left(2), sign('/'), binary(" / ", |a, b| a / b)),
            infix(left(1), sign('+'), binary(" + ", |a, b| a + b)),
            infix(left(1), sign('-'), binary(" - ", |a, b| a - b)),
        ))
    })
}
