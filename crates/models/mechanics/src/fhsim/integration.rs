//! `<Engine>`: the step, the duration, the output times and the tolerance.

use std::ops::Range;

use sdl::{Dimension, Fault, Import, Value, params};

use super::value::number;
use super::variables::Variables;
use super::xml::{Attribute, is_alike};

const KEYS: [&str; 3] = ["TOutput", "AbsTol", "RelTol"];

/// The `step` of a scenario that sets none, in seconds.
const DEFAULT_STEP: f64 = 0.01;

/// A step is cut into at most this many pieces, so that each output time falls on one.
const MAX_PIECES: u32 = 100;

/// A single time, or a range of them, in seconds.
struct Times {
    from: f64,
    to: f64,
    every: Option<f64>,
}

pub fn read(attributes: &[Attribute], variables: &mut Variables, import: &mut Import) {
    // A file that is run by itself shows every step by default. A script that uses it says with `record` what to show.
    if import.is_scenario() {
        let every_step = params![from = seconds(0.0)];
        import.set(0..0, "output_times", Value::List(vec![every_step.into()]));
    }
    let mut strictest_tolerance = f64::INFINITY;
    for attribute in attributes {
        let Some(text) = variables.constant_text(attribute, import) else { continue };
        let Attribute { key, at, .. } = attribute;
        let outcome = if is_alike(key, "TOutput") {
            parse_times(&text).map(|times| set_times(&times, at, import))
        } else if is_alike(key, "AbsTol") || is_alike(key, "RelTol") {
            number(&text).map(|tolerance| {
                // The integrator has one tolerance for both, so the stricter counts.
                if tolerance != 0.0 && tolerance < strictest_tolerance {
                    strictest_tolerance = tolerance;
                    import.set(at.clone(), "tolerance", tolerance.into());
                }
            })
        } else {
            import.warn(at.clone(), Fault::from(format!("`{key}` is not read")).offer(key, KEYS));
            continue;
        };
        if let Err(fault) = outcome {
            import.error(at.clone(), fault.within(format_args!("`{key}`")));
        }
    }
}

fn set_times(all: &[Times], at: &Range<usize>, import: &mut Import) {
    let mut step = all.iter().filter_map(|times| times.every).reduce(f64::min);
    if import.is_scenario() {
        step = finer_step(all, step.unwrap_or(DEFAULT_STEP)).or(step);
    }
    if let Some(step) = step {
        import.set(at.clone(), "step", seconds(step));
    }
    import.set(at.clone(), "duration", seconds(all.last().map_or(0.0, |times| times.to)));
    if import.is_scenario() {
        import.set(at.clone(), "output_times", output_times(all));
    }
}

fn output_times(all: &[Times]) -> Value {
    let mut records = Vec::new();
    for (index, times) in all.iter().enumerate() {
        let mut record = params![from = seconds(times.from)];
        // The last range is left open, so that it goes on in a run that is given a longer duration.
        if index + 1 < all.len() || times.every.is_none() {
            record.insert("to", seconds(times.to));
        }
        if let Some(every) = times.every {
            record.insert("every", seconds(every));
        }
        records.push(Value::from(record));
    }
    Value::List(records)
}

/// The longest equal part of `step` on which all the times fall. Gives `None` if there is none, or `step` itself fits.
fn finer_step(all: &[Times], step: f64) -> Option<f64> {
    let fits = |step: f64| {
        let mut moments = all.iter().flat_map(|times| [times.from, times.every.unwrap_or(0.0)]);
        moments.all(|moment| (moment / step - (moment / step).round()).abs() < 1e-6)
    };
    let pieces = (1..=MAX_PIECES).find(|&pieces| fits(step / f64::from(pieces)))?;
    // The clock counts in nanoseconds.
    (pieces > 1).then(|| (step / f64::from(pieces) * 1e9).round() / 1e9)
}

fn seconds(count: f64) -> Value {
    Value::Quantity(count, Dimension::TIME)
}

/// Reads a list of times and `start:step:end` ranges, which must rise.
fn parse_times(text: &str) -> Result<Vec<Times>, Fault> {
    let refusal = || {
        Fault::from(format!("expected rising times, as in \"0:0.1:30\" or \"0, 30\", found {text:?}"))
            .hint("a decimal comma parts two times here: write a point")
    };
    let mut all = Vec::<Times>::new();
    for part in text.split(',') {
        let times = match part.split(':').map(number).collect::<Result<Vec<_>, _>>()?[..] {
            [time] => Times { from: time, to: time, every: None },
            [from, every, to] if every > 0.0 => Times { from, to, every: Some(every) },
            _ => return Err(refusal()),
        };
        if times.from < all.last().map_or(0.0, |last| last.to) || times.to < times.from {
            return Err(refusal());
        }
        all.push(times);
    }
    // In "0:0.1:2,5" or "2,5", the comma could be a separator or a decimal comma, so neither is guessed.
    if text.split(',').skip(1).any(|part| part.starts_with(|first: char| first.is_ascii_digit())) {
        return Err(Fault::from(format!("{text:?} may have a decimal comma"))
            .hint("write a point, or put a space after a comma that parts two times"));
    }
    Ok(all)
}
