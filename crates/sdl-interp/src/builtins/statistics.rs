//! Statistics of a list of numbers, and looking a value up in a table of them.

use sdl_sim::engine::Datum;
use sdl_sim::{Fault, Type, Value};

use super::Takes::{Anything, List};
use super::lists::{empty_list, numbers};
use super::{Builtin, FLOAT, required};
use crate::check::Call;
use crate::typed::Expr;

const STATISTICS: &str = "A sample's standard deviation, median, or linearly interpolated quantile.";

pub const BUILTINS: &[Builtin] = &[
    Builtin { name: "stdev", parameters: &[required("xs", List)], effect: None, doc: STATISTICS, body: stdev },
    Builtin { name: "median", parameters: &[required("xs", List)], effect: None, doc: STATISTICS, body: quantile },
    Builtin {
        name: "quantile",
        parameters: &[required("xs", List), required("q", FLOAT)],
        effect: None,
        doc: STATISTICS,
        body: quantile,
    },
    Builtin {
        name: "interpolate",
        parameters: &[required("xs", List), required("ys", List), required("x", Anything)],
        effect: None,
        doc: "Linear between ascending `xs`, level beyond them.",
        body: interpolate,
    },
];

fn stdev(call: Call) -> Option<Expr> {
    let element = call.element(0);
    if !element.is_number() {
        return call.refuse(0, "a list of numbers");
    }
    call.run(as_float(&element), move |run| {
        let list = &run.arguments[0];
        if list.count() < 2 {
            return Err(format!("`stdev` needs 2 or more elements, but is given {}", list.count()).into());
        }
        // The mean is taken off before squaring, since a plain sum of squares loses a small spread of large numbers.
        let count = list.count() as f64;
        let mean = numbers(list, &element).sum::<f64>() / count;
        let squares: f64 = numbers(list, &element).map(|x| (x - mean) * (x - mean)).sum();
        Ok(Datum::from_float((squares / (count - 1.0)).sqrt()))
    })
}

/// This is also `median`, which has no second argument.
fn quantile(call: Call) -> Option<Expr> {
    let element = call.element(0);
    if !element.is_number() {
        return call.refuse(0, "a list of numbers");
    }
    let name = call.name();
    call.run(as_float(&element), move |run| {
        let q = run.arguments.get(1).map_or(0.5, Datum::float);
        if !(0.0..=1.0).contains(&q) {
            return Err(format!("`quantile` needs a `q` from 0 to 1, but is given {}", Value::Float(q)).into());
        }
        let mut values: Vec<f64> = numbers(&run.arguments[0], &element).collect();
        let last = values.len().checked_sub(1).ok_or_else(|| empty_list(name))?;
        if values.iter().any(|value| value.is_nan()) {
            return Ok(Datum::from_float(f64::NAN));
        }
        run.charge_for_sorting(values.len());
        values.sort_by(f64::total_cmp);
        let place = q * last as f64;
        Ok(Datum::from_float(between(values[place.floor() as usize], values[place.ceil() as usize], place.fract())))
    })
}

fn interpolate(mut call: Call) -> Option<Expr> {
    let x_type = call.element(0);
    let y_type = call.element(1);
    if !x_type.is_number() {
        return call.refuse(0, "a list of numbers");
    }
    if !y_type.is_number() {
        return call.refuse(1, "a list of numbers");
    }
    call.convert(2, &as_float(&x_type))?;
    call.run(as_float(&y_type), move |run| {
        let xs: Vec<f64> = numbers(&run.arguments[0], &x_type).collect();
        let ys: Vec<f64> = numbers(&run.arguments[1], &y_type).collect();
        look_up(&xs, &ys, run.arguments[2].float()).map(Datum::from_float)
    })
}

fn look_up(xs: &[f64], ys: &[f64], x: f64) -> Result<f64, Fault> {
    if xs.len() != ys.len() {
        return Err(format!("`interpolate` is given {} `xs` but {} `ys`", xs.len(), ys.len()).into());
    }
    if xs.is_empty() {
        return Err(empty_list("interpolate"));
    }
    if !xs.is_sorted() || !xs.iter().all(|x| x.is_finite()) {
        return Err("`interpolate` needs finite `xs` in ascending order".into());
    }
    Ok(match xs.partition_point(|&known| known <= x) {
        _ if x.is_nan() => x,
        0 => ys[0],
        next if next == xs.len() => ys[next - 1],
        next => between(ys[next - 1], ys[next], (x - xs[next - 1]) / (xs[next] - xs[next - 1])),
    })
}

/// The value at a `share` of the way from `a` to `b`.
fn between(a: f64, b: f64, share: f64) -> f64 {
    // The formula would give NaN for an infinite end, even where the answer is plainly `a`.
    if share == 0.0 || (a.is_infinite() && a != -b) { a } else { a + (b - a) * share }
}

fn as_float(number: &Type) -> Type {
    if *number == Type::Int { Type::FLOAT } else { number.clone() }
}
