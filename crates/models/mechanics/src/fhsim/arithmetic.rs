//! The arithmetic in an attribute: numbers, `pi`, `+ - * / ^` and brackets.

use chumsky::pratt::{infix, left, prefix, right};
use chumsky::prelude::*;

/// `None` if the text is not arithmetic.
pub fn evaluate(text: &str) -> Option<f64> {
    let is_plain = text.starts_with(|first: char| first.is_ascii_digit());
    text.parse().ok().filter(|_| is_plain).or_else(|| expression().parse(text).into_output())
}

fn expression<'a>() -> impl Parser<'a, &'a str, f64> {
    recursive(|expression| {
        let exponent = one_of("eE").then(one_of("+-").or_not()).then(text::digits(10));
        let number = one_of("0123456789.").repeated().at_least(1).then(exponent.or_not()).to_slice();
        let number = number.try_map(|digits: &str, _| digits.parse().map_err(|_| EmptyErr::default()));
        let atom = choice((number, just("pi").to(std::f64::consts::PI), expression.delimited_by(just('('), just(')'))))
            .padded();
        let sign = |symbol: char| just(symbol).padded();
        atom.pratt((
            infix(right(4), sign('^'), |a, _, b, _| libm::pow(a, b)),
            prefix(3, sign('-'), |_, a: f64, _| -a),
            prefix(3, sign('+'), |_, a, _| a),
            infix(left(2), sign('*'), |a: f64, _, b: f64, _| a * b),
            infix(left(2), sign('/'), |a: f64, _, b: f64, _| a / b),
            infix(left(1), sign('+'), |a: f64, _, b: f64, _| a + b),
            infix(left(1), sign('-'), |a: f64, _, b: f64, _| a - b),
        ))
    })
}
