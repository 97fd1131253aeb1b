//! Reads the values of a `--vary`.

use std::path::{Path, PathBuf};

use sdl::sweep::Sweep;
use sdl::syntax::tokens;
use sdl::{Engine, Error, Fault, Program, Type, Variation};
use sdl_outputs::internal::{read_cases, use_unit_of, vary_cases};

use crate::console;
use crate::inputs::{Assignment, assignment};

/// One `--vary`, as it stands on the command line.
#[derive(Clone)]
pub enum Vary {
    Values(Assignment),
    Cases(PathBuf),
    File(PathBuf),
}

impl Vary {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text.strip_prefix('@') {
            Some(path) if is_a_scenario_file(Path::new(path)) => Ok(Self::File(path.into())),
            Some(path) => Ok(Self::Cases(path.into())),
            None => assignment(text).map(Self::Values),
        }
    }
}

/// Any other file is taken for a table, since those have many extensions, and a pipe has none.
fn is_a_scenario_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["xosc", "xml", "sdl"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Adds a table of cases to the grid.
pub fn add_cases(sweep: Sweep, program: &Program, path: &Path, has_a_seed: bool) -> Result<Sweep, Error> {
    let (cases, warnings) = read_cases(program, path)?;
    console::report_each(&warnings);
    if has_a_seed && cases.seeds.iter().any(Option::is_some) {
        console::warn(format_args!("the column `seed` of `{}` takes the place of `--seed`", path.display()));
    }
    vary_cases(sweep, cases)
}

pub fn read_variation(engine: &Engine, path: &Path) -> Result<Variation, Error> {
    engine.variation(path)?.ok_or_else(|| {
        Fault::from(format!("`{}` is not a variation file", path.display()))
            .hint("`--vary @FILE` takes a CSV table of cases, or a `.xosc` with a `ParameterValueDistribution`")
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
pub fn add_axis(mut sweep: Sweep, program: &Program, axis: &Assignment) -> Result<Sweep, Error> {
    let name = &axis.name;
    let param = program.param(name)?;
    use_unit_of(&mut sweep, name, &axis.value);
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
