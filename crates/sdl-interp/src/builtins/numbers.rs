//! Functions of numbers and quantities.

use sdl_sim::{Dimension, Fault, Type, Value};

use super::Takes::{Anything, Number, Quantity};
use super::{Builtin, FLOAT, lists, required};
use crate::arithmetic::{Binary, Unary};
use crate::check::Call;
use crate::typed::Expr;

pub const ANGLE: Type = Type::Number(Dimension::ANGLE);

const EXTREMES: &str = "The least or the greatest of two values, or of a list.";
const ROUNDING: &str = "Round a plain number down, up, or to the nearest `Int`, with halves away from zero.";
const EXPONENTIAL: &str = "The power of e, natural and decimal logarithms, and hyperbolic tangent.";
const TRIGONOMETRY: &str = "The sine, cosine or tangent of an angle or a plain number.";
const INVERSE_TRIGONOMETRY: &str = "The angle with this sine, cosine or tangent; `/ 1 rad` makes it a plain number.";

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "abs",
        parameters: &[required("x", Number)],
        effect: None,
        doc: "The size of a number or a quantity.",
        body: |call| {
            let ty = call.ty(0);
            call.unary(if ty == Type::Int { Unary::AbsInt } else { Unary::Abs }, ty)
        },
    },
    Builtin {
        name: "sign",
        parameters: &[required("x", Number)],
        effect: None,
        doc: "The `Int` -1, 0 or 1.",
        body: |call| match call.ty(0) {
            Type::Int => call.compute(Type::Int, |[x]: [i64; 1]| Ok(x.signum())),
            _ => call.compute(Type::Int, |[x]: [f64; 1]| Ok(i64::from(x > 0.0) - i64::from(x < 0.0))),
        },
    },
    Builtin {
        name: "div",
        parameters: &[required("a", Number), required("b", Number)],
        effect: None,
        doc: "The quotient, rounded down to an `Int`.",
        body: div,
    },
    Builtin {
        name: "clamp",
        parameters: &[required("x", Number), required("low", Number), required("high", Number)],
        effect: None,
        doc: "The nearest value to `x` from `low` to `high`.",
        body: |mut call| {
            let ty = call.ty(0);
            let [x, low, high] = call.take();
            let raised = Expr::binary(maximum(&ty), [x, low], ty.clone(), call.span);
            Some(Expr::binary(minimum(&ty), [raised, high], ty, call.span))
        },
    },
    Builtin {
        name: "min",
        parameters: &[required("a", Number), required("b", Number)],
        effect: None,
        doc: EXTREMES,
        body: |call| extreme_of_two(call, minimum),
    },
    Builtin {
        name: "min",
        parameters: &[required("xs", Anything)],
        effect: None,
        doc: EXTREMES,
        body: |call| extreme_of_list(call, minimum),
    },
    Builtin {
        name: "max",
        parameters: &[required("a", Number), required("b", Number)],
        effect: None,
        doc: EXTREMES,
        body: |call| extreme_of_two(call, maximum),
    },
    Builtin {
        name: "max",
        parameters: &[required("xs", Anything)],
        effect: None,
        doc: EXTREMES,
        body: |call| extreme_of_list(call, maximum),
    },
    Builtin {
        name: "floor",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: ROUNDING,
        body: |call| rounded(call, Unary::Floor),
    },
    Builtin {
        name: "ceil",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: ROUNDING,
        body: |call| rounded(call, Unary::Ceil),
    },
    Builtin {
        name: "round",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: ROUNDING,
        body: |call| rounded(call, Unary::Round),
    },
    Builtin {
        name: "sqrt",
        parameters: &[required("x", Quantity)],
        effect: None,
        doc: "The square root, which halves a dimension.",
        body: |call| match call.dimension(0).square_root() {
            Some(root) => call.unary(Unary::Sqrt, Type::Number(root)),
            None => call.refuse(0, "a dimension with even exponents"),
        },
    },
    Builtin {
        name: "exp",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: EXPONENTIAL,
        body: |call| call.compute(Type::FLOAT, |[x]| Ok(libm::exp(x))),
    },
    Builtin {
        name: "ln",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: EXPONENTIAL,
        body: |call| call.compute(Type::FLOAT, |[x]| Ok(libm::log(x))),
    },
    Builtin {
        name: "log10",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: EXPONENTIAL,
        body: |call| call.compute(Type::FLOAT, |[x]| Ok(libm::log10(x))),
    },
    Builtin {
        name: "tanh",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: EXPONENTIAL,
        body: |call| call.compute(Type::FLOAT, |[x]| Ok(libm::tanh(x))),
    },
    Builtin {
        name: "sin",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: TRIGONOMETRY,
        body: |call| of_angle(call, libm::sin),
    },
    Builtin {
        name: "cos",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: TRIGONOMETRY,
        body: |call| of_angle(call, libm::cos),
    },
    Builtin {
        name: "tan",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: TRIGONOMETRY,
        body: |call| of_angle(call, libm::tan),
    },
    Builtin {
        name: "asin",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: INVERSE_TRIGONOMETRY,
        body: |call| call.compute(ANGLE, |[x]| Ok(libm::asin(x))),
    },
    Builtin {
        name: "acos",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: INVERSE_TRIGONOMETRY,
        body: |call| call.compute(ANGLE, |[x]| Ok(libm::acos(x))),
    },
    Builtin {
        name: "atan",
        parameters: &[required("x", FLOAT)],
        effect: None,
        doc: INVERSE_TRIGONOMETRY,
        body: |call| call.compute(ANGLE, |[x]| Ok(libm::atan(x))),
    },
    Builtin {
        name: "atan2",
        parameters: &[required("y", Quantity), required("x", Quantity)],
        effect: None,
        doc: "The angle of a direction, anticlockwise from +x.",
        body: |call| call.compute(ANGLE, |[y, x]| Ok(libm::atan2(y, x))),
    },
];

fn div(mut call: Call) -> Option<Expr> {
    match call.ty(0) {
        Type::Int => call.compute(Type::Int, |[a, b]| quotient_of_ints(a, b)),
        // The ratio of two times has an operation of its own, which keeps their rounding from losing a whole step.
        Type::Number(Dimension::TIME) => {
            let ratio = Expr::binary(Binary::TimeRatio, call.take(), Type::FLOAT, call.span);
            Some(Expr::unary(Unary::Floor, ratio, Type::Int, call.span))
        }
        _ => call.compute(Type::Int, |[a, b]| quotient_of_floats(a, b)),
    }
}

fn quotient_of_ints(a: i64, b: i64) -> Result<i64, Fault> {
    if b == 0 {
        return Err("`div` cannot divide by 0".into());
    }
    let toward_zero = a.checked_div(b).ok_or("the result of `div` is too large for an `Int`")?;
    let was_rounded_up = a % b != 0 && (a < 0) != (b < 0);
    Ok(toward_zero - i64::from(was_rounded_up))
}

fn quotient_of_floats(a: f64, b: f64) -> Result<i64, Fault> {
    if b == 0.0 {
        return Err("`div` cannot divide by 0".into());
    }
    // The remainder is taken off first, because `a / b` may round up to a whole number that `%` has not reached.
    let remainder = f64::from_bits(Binary::Remainder.compute(a.to_bits(), b.to_bits())?);
    let quotient = ((a - remainder) / b).round();
    if quotient.abs() < i64::MAX as f64 {
        return Ok(quotient as i64);
    }
    Err(format!("`div` of {} by {} gives no `Int`", Value::Float(a), Value::Float(b)).into())
}

fn minimum(ty: &Type) -> Binary {
    if *ty == Type::Int { Binary::MinInt } else { Binary::Min }
}

fn maximum(ty: &Type) -> Binary {
    if *ty == Type::Int { Binary::MaxInt } else { Binary::Max }
}

fn extreme_of_two(mut call: Call, operation_for: fn(&Type) -> Binary) -> Option<Expr> {
    let ty = call.ty(0);
    Some(Expr::binary(operation_for(&ty), call.take(), ty, call.span))
}

fn extreme_of_list(call: Call, operation_for: fn(&Type) -> Binary) -> Option<Expr> {
    if !matches!(call.ty(0), Type::List(_)) {
        return call.refuse(0, "a list, or two numbers");
    }
    let element = call.element(0);
    if !element.is_number() {
        return call.refuse(0, "a list of numbers");
    }
    let operation = operation_for(&element);
    let name = call.name();
    call.run(element, move |run| lists::reduce(&run.arguments[0], operation)?.ok_or_else(|| lists::empty_list(name)))
}

fn rounded(mut call: Call, operation: Unary) -> Option<Expr> {
    // Going through a float would lose the digits of a large integer.
    if call.ty(0) == Type::Int {
        let [whole] = call.take();
        return Some(whole.opaque());
    }
    call.convert(0, &Type::FLOAT)?;
    call.unary(operation, Type::Int)
}

fn of_angle(mut call: Call, function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Option<Expr> {
    if call.ty(0) != ANGLE {
        call.convert(0, &Type::FLOAT)?;
    }
    call.compute(Type::FLOAT, move |[x]| Ok(function(x)))
}
