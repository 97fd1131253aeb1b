//! OpenSCENARIO's expressions, which stand between `${` and `}`.

use chumsky::pratt::{infix, left, prefix};
use chumsky::prelude::*;
use sdl::Fault;

use crate::term::{Binding, Constant, Term};

/// In bytes.
const LONGEST: usize = 10_000;

const FUNCTIONS: [&str; 15] =
    ["round", "floor", "ceil", "sqrt", "pow", "sin", "cos", "tan", "asin", "acos", "atan", "sign", "abs", "max", "min"];

type Outcome = Result<Term, Fault>;

/// The value of an expression that names no parameter.
pub fn constant(text: &str) -> Result<f64, Fault> {
    let term = translate(text, &|name| Err(format!("no parameter is known here, such as `{name}`").into()))?;
    Ok(term.into_number()?.number())
}

/// `parameter` looks up a name, which comes without its `$`.
pub fn translate(text: &str, parameter: &dyn Fn(&str) -> Outcome) -> Outcome {
    if text.len() > LONGEST {
        return Err(format!("the expression is longer than the limit of {LONGEST} bytes").into());
    }
    match parser(parameter).parse(text).into_result() {
        Ok(outcome) => outcome,
        Err(errors) => {
            let rest: String = text[errors.first().map_or(0, |error| error.span().start)..].chars().take(20).collect();
            let place = if rest.is_empty() { "its end".into() } else { format!("`{rest}`") };
            Err(format!("the expression makes no sense at {place}").into())
        }
    }
}

fn parser<'a>(parameter: &'a dyn Fn(&str) -> Outcome) -> impl Parser<'a, &'a str, Outcome, extra::Err<Cheap>> {
    recursive(move |expression| {
        let symbol = |character| just(character).padded();
        let word = |word| text::ascii::keyword(word).padded();
        let digits = text::digits(10);
        let exponent = one_of("eE").then(one_of("+-").or_not()).then(digits);
        let whole_first = digits.then(just('.').then(digits.or_not()).or_not()).ignored();
        let number = whole_first
            .or(just('.').then(digits).ignored())
            .then(exponent.or_not())
            .to_slice()
            .map(|text: &str| Term::literal(Constant::Text(text.into())).into_number());
        let reference = just('$').ignore_then(text::ascii::ident()).map(parameter);
        let arguments = expression.clone().separated_by(symbol(',')).collect::<Vec<Outcome>>();
        let name = text::ascii::ident().then(arguments.delimited_by(symbol('('), just(')')).or_not()).map(
            |(name, arguments): (&str, Option<Vec<Outcome>>)| match arguments {
                Some(arguments) => call(name, arguments),
                None => named_constant(name),
            },
        );
        let atom = choice((number, reference, name, expression.delimited_by(just('('), just(')')))).padded();
        atom.pratt((
            prefix(6, symbol('-'), |_, operand, _| negate(operand)),
            infix(left(5), one_of("*/%"), |a, operator, b, _| calculate(a, operator, b)),
            infix(left(4), one_of("+-"), |a, operator, b, _| calculate(a, operator, b)),
            prefix(3, word("not"), |_, operand, _| invert(operand)),
            infix(left(2), word("and"), |a, _, b, _| combine(a, Binding::And, b)),
            infix(left(1), word("or"), |a, _, b, _| combine(a, Binding::Or, b)),
        ))
    })
}

fn named_constant(name: &str) -> Outcome {
    match name {
        "pi" => Ok(Term::named("pi", Constant::Float(std::f64::consts::PI), Vec::new())),
        "true" | "false" => Ok(Term::literal(Constant::Bool(name == "true"))),
        _ => Err(Fault::from(format!("`{name}` is no constant")).hint(format!("a parameter is written `${name}`"))),
    }
}

/// SDL's `+`, `-` and `*` of `Int`s give an `Int`.
fn of_the_kind_of(operands: &[&Term], number: f64) -> Constant {
    let is_whole = operands.iter().all(|operand| matches!(operand.value, Constant::Int(_)));
    if is_whole { Constant::Int(number as i64) } else { Constant::Float(number) }
}

pub fn negate(operand: Outcome) -> Outcome {
    let operand = operand?.into_number()?;
    let value = of_the_kind_of(&[&operand], -operand.number());
    if operand.is_literal {
        return Ok(Term::literal(value));
    }
    Term::made_of(&[&operand], format!("-{}", operand.within(Binding::Power)), Binding::Sign, value)
}

pub fn calculate(a: Outcome, operator: char, b: Outcome) -> Outcome {
    let (a, b) = (a?.into_number()?, b?.into_number()?);
    let (x, y) = (a.number(), b.number());
    if operator == '*' && matches!(of_the_kind_of(&[&a, &b], x * y), Constant::Int(i64::MIN | i64::MAX)) {
        // The product is too large for an `Int`.
        return calculate(calculate(Ok(a), '*', Ok(Term::float(1.0))), '*', Ok(b));
    }
    let parts = [&a, &b];
    let (binding, value) = match operator {
        '+' => (Binding::Sum, of_the_kind_of(&parts, x + y)),
        '-' => (Binding::Sum, of_the_kind_of(&parts, x - y)),
        '*' => (Binding::Product, of_the_kind_of(&parts, x * y)),
        _ if b.is_always(0.0) => return Err("the expression divides by zero".into()),
        '/' => (Binding::Product, Constant::Float(x / y)),
        _ => {
            // This remainder takes the sign of the dividend, and SDL's that of the divisor.
            let code = format!("sign({0}) * (abs({0}) % abs({1}))", a.code, b.code);
            return Term::made_of(&parts, code, Binding::Product, of_the_kind_of(&parts, x % y));
        }
    };
    let tighter = if binding == Binding::Sum { Binding::Product } else { Binding::Sign };
    Term::made_of(&parts, format!("{} {operator} {}", a.within(binding), b.within(tighter)), binding, value)
}

fn invert(operand: Outcome) -> Outcome {
    let operand = operand?.into_bool()?;
    let value = Constant::Bool(operand.value == Constant::Bool(false));
    Term::made_of(&[&operand], format!("not {}", operand.within(Binding::Atom)), Binding::Not, value)
}

/// `operator` is `And` or `Or`.
pub fn combine(a: Outcome, operator: Binding, b: Outcome) -> Outcome {
    let (a, b) = (a?.into_bool()?, b?.into_bool()?);
    let (x, y) = (a.value == Constant::Bool(true), b.value == Constant::Bool(true));
    let (word, value) = if operator == Binding::And { ("and", x && y) } else { ("or", x || y) };
    let code = format!("{} {word} {}", a.within(operator), b.within(operator));
    Term::made_of(&[&a, &b], code, operator, Constant::Bool(value))
}

fn call(name: &str, arguments: Vec<Outcome>) -> Outcome {
    if !FUNCTIONS.contains(&name) {
        return Err(Fault::from(format!("there is no function `{name}`")).offer(name, FUNCTIONS));
    }
    let arguments: Vec<Term> =
        arguments.into_iter().map(|argument| argument?.into_number()).collect::<Result<_, _>>()?;
    let count = if matches!(name, "pow" | "max" | "min") { 2 } else { 1 };
    if arguments.len() != count {
        return Err(format!("`{name}` takes {}", if count == 1 { "one number" } else { "two numbers" }).into());
    }
    let parts: Vec<&Term> = arguments.iter().collect();
    let (x, y) = (parts[0].number(), parts[count - 1].number());
    let value = match name {
        "round" => Constant::Int(x.round() as i64),
        "floor" => Constant::Int(x.floor() as i64),
        "ceil" => Constant::Int(x.ceil() as i64),
        "sign" => Constant::Int(i64::from(x > 0.0) - i64::from(x < 0.0)),
        "abs" => of_the_kind_of(&parts, x.abs()),
        "max" => of_the_kind_of(&parts, x.max(y)),
        "min" => of_the_kind_of(&parts, x.min(y)),
        "sqrt" => Constant::Float(x.sqrt()),
        "pow" => Constant::Float(libm::pow(x, y)),
        "sin" => Constant::Float(libm::sin(x)),
        "cos" => Constant::Float(libm::cos(x)),
        "tan" => Constant::Float(libm::tan(x)),
        "asin" => Constant::Float(libm::asin(x)),
        "acos" => Constant::Float(libm::acos(x)),
        _ => Constant::Float(libm::atan(x)),
    };
    if matches!(value, Constant::Float(number) if number.is_nan()) && parts.iter().all(|part| part.inputs.is_empty()) {
        return Err(format!("`{name}` has no value for {x}").into());
    }
    let list = parts.iter().map(|part| part.code.as_str()).collect::<Vec<_>>().join(", ");
    let (code, binding) = match name {
        "pow" => (format!("{}^{}", parts[0].within(Binding::Atom), parts[1].within(Binding::Atom)), Binding::Power),
        "asin" | "acos" | "atan" => (format!("{name}({list}) / 1 rad"), Binding::Product),
        _ => (format!("{name}({list})"), Binding::Atom),
    };
    Term::made_of(&parts, code, binding, value)
}
