//! The arithmetic in an attribute: numbers, `pi`, `+ - * / ^` and brackets.

use chumsky::pratt::{infix, left, prefix, right};
use chumsky::prelude::*;

/// A piece of arithmetic, both worked out and written in SDL.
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

    /// SDL's operators bind as these do, so the text keeps the brackets that it had.
    fn binary(left: Self, operator: &str, right: Self, value: f64) -> Self {
        Self { value, text: format!("{}{operator}{}", left.text, right.text), is_atom: false }
    }
}

/// `None` if the text is not arithmetic.
pub fn evaluate(text: &str) -> Option<f64> {
    let is_plain = text.starts_with(|first: char| first.is_ascii_digit());
    text.parse().ok().filter(|_| is_plain).or_else(|| Some(formula(text, &|_| None)?.value))
}

/// The same for text in which a `$Variable` may stand for a whole number.
pub fn formula<'a>(text: &'a str, variable: &'a dyn Fn(&str) -> Option<Formula>) -> Option<Formula> {
    expression(variable).parse(text).into_output()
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
        let binary = |operator: &'static str, apply: fn(f64, f64) -> f64| {
            move |left: Formula,
                  _,
                  right: Formula,
                  _: &mut chumsky::input::MapExtra<'a, '_, &'a str, extra::Default>| {
                let value = apply(left.value, right.value);
                Formula::binary(left, operator, right, value)
            }
        };
        choice((number, variable, pi, bracketed)).padded().pratt((
            infix(right(4), sign('^'), binary("^", libm::pow)),
            prefix(3, sign('-'), |_, operand: Formula, _| Formula {
                value: -operand.value,
                text: format!("-{}", operand.text),
                is_atom: false,
            }),
            prefix(3, sign('+'), |_, operand, _| operand),
            infix(left(2), sign('*'), binary(" * ", |a, b| a * b)),
            infix(left(2), sign('/'), binary(" / ", |a, b| a / b)),
            infix(left(1), sign('+'), binary(" + ", |a, b| a + b)),
            infix(left(1), sign('-'), binary(" - ", |a, b| a - b)),
        ))
    })
}
