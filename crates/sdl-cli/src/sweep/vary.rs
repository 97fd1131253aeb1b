//! Reads the values of a `--vary`.

use sdl::sweep::Sweep;
use sdl::syntax::tokens;
use sdl::{Error, Fault, Program, Type};

use crate::inputs::Assignment;

/// Adds an axis to the grid: a range `LO..HI:COUNT` of a number, or a list `A,B,C`.
pub fn add_axis(sweep: Sweep, program: &Program, axis: &Assignment) -> Result<Sweep, Error> {
    let name = &axis.name;
    let param = program.param(name)?;
    let constant = |text: &str| program.constant(param, text.trim());
    if matches!(param.ty(), Type::Int | Type::Number(_))
        && let Some((low, rest)) = axis.value.split_once("..")
    {
        let Some((high, count)) = end_and_count(rest) else {
            let message = format!("a range needs the number of its values, as in `{name}={low}..HI:5`");
            return Err(Fault::from(message).into());
        };
        let low = constant(low)?.as_f64().unwrap_or_default();
        let high = constant(high)?.as_f64().unwrap_or_default();
        return sweep.vary_evenly(name, low, high, count);
    }
    let values = split_list(&axis.value).into_iter().map(constant).collect::<Result<Vec<_>, _>>()?;
    sweep.vary(name, values)
}

/// Reads the `HI:COUNT` after the dots, which may also be written `..=`.
fn end_and_count(text: &str) -> Option<(&str, u64)> {
    let (high, count) = text.trim_start_matches('=').rsplit_once(':')?;
    Some((high, count.trim().parse().ok()?))
}

/// Splits at the commas that are in no bracket and no string.
fn split_list(list: &str) -> Vec<&str> {
    // Bare words do not go through the lexer, which would take an apostrophe or `//` in them as the start of a token.
    if !list.contains(['(', '[', '{', '"']) {
        return list.split(',').collect();
    }
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (_, token) in tokens(list) {
        match &list[token.clone()] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 0 => {
                items.push(&list[start..token.start]);
                start = token.end;
            }
            _ => {}
        }
    }
    items.push(&list[start..]);
    items
}
