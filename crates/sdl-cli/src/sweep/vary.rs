//! Reads the values of a `--vary`.

use std::path::{Path, PathBuf};

use sdl::sweep::Sweep;
use sdl::syntax::tokens;
use sdl::{Engine, Error, Fault, Program, Type, Variation};

use crate::inputs::{Assignment, assignment};

/// One `--vary`, as it stands on the command line.
#[derive(Clone)]
pub enum Vary {
    Values(Assignment),
    File(PathBuf),
}

impl Vary {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text.strip_prefix('@') {
            Some(path) => Ok(Self::File(path.into())),
            None => assignment(text).map(Self::Values),
        }
    }
}

pub fn read_variation(engine: &Engine, path: &Path) -> Result<Variation, Error> {
    engine.variation(path)?.ok_or_else(|| {
        Fault::from(format!("`{}` is not a variation file", path.display()))
            .hint("`--vary @FILE` takes a `.xosc` with a `ParameterValueDistribution`")
            .into()
    })
}

/// Adds all axes of a variation file to the grid.
pub fn add_variation(mut sweep: Sweep, program: &Program, variation: &Variation) -> Result<Sweep, Error> {
    for axis in variation.axes(program)? {
        sweep = sweep.vary_together(axis)?;
    }
    Ok(sweep)
}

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
