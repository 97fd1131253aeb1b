//! `<Engine>`: the step, the duration, the output times and the tolerance.

use sdl::{Dimension, Fault, Import, Params, Value};

use super::document::{Attribute, is_alike};
use super::value::number;
use super::variables::Variables;

const KEYS: [&str; 3] = ["TOutput", "AbsTol", "RelTol"];

/// The `step` of a scenario that sets none, in seconds.
const DEFAULT_STEP: f64 = 0.01;

/// A step is cut into at most this many, so that each output time falls on one.
const MOST_PIECES: u32 = 100;

/// A single time, or a range of them, in seconds.
struct Times {
    from: f64,
    to: f64,
    every: Option<f64>,
}

pub fn read(attributes: &[&Attribute], variables: &mut Variables, import: &mut Import) {
    // A script that uses the file says with `record` what it wants to see.
    if import.is_scenario() {
        let each_step = Params::from_iter([("from".to_owned(), seconds(0.0))]);
        import.set(0..0, "output_times", Value::List(vec![each_step.into()]));
    }
    let mut tolerance = f64::INFINITY;
    for attribute in attributes {
        let Some(text) = variables.text(attribute, import) else { continue };
        let read = match KEYS.iter().position(|key| is_alike(key, &attribute.key)) {
            Some(0) => parse_times(&text).map(|times| set_times(&times, attribute, import)),
            // There is one tolerance for both, so the stricter counts.
            Some(_) => number(&text).map(|own| {
                if own != 0.0 && own < tolerance {
                    tolerance = own;
                    import.set(attribute.at.clone(), "tolerance", own.into());
                }
            }),
            None => {
                let unread = Fault::from(format!("`{}` is not read", attribute.key));
                import.warn(attribute.at.clone(), unread.offer(&attribute.key, KEYS));
                continue;
            }
        };
        if let Err(fault) = read {
            import.error(attribute.at.clone(), fault.within(format_args!("`{}`", attribute.key)));
        }
    }
}

fn set_times(all: &[Times], attribute: &Attribute, import: &mut Import) {
    let mut step = all.iter().filter_map(|times| times.every).reduce(f64::min);
    if import.is_scenario() {
        step = finer_step(all, step.unwrap_or(DEFAULT_STEP)).or(step);
    }
    if let Some(step) = step {
        import.set(attribute.at.clone(), "step", seconds(step));
    }
    import.set(attribute.at.clone(), "duration", seconds(all.last().map_or(0.0, |times| times.to)));
    if !import.is_scenario() {
        return;
    }
    let mut records = Vec::new();
    for (index, times) in all.iter().enumerate() {
        let mut record = Params::default();
        record.insert("from", seconds(times.from));
        // The last range goes on, for a run that is given a longer duration.
        if index + 1 < all.len() || times.every.is_none() {
            record.insert("to", seconds(times.to));
        }
        if let Some(every) = times.every {
            record.insert("every", seconds(every));
        }
        records.push(Value::from(record));
    }
    import.set(attribute.at.clone(), "output_times", Value::List(records));
}

/// The longest part of `step` on which all the times fall, unless that is `step` itself.
fn finer_step(all: &[Times], step: f64) -> Option<f64> {
    let fits = |step: f64| {
        let mut moments = all.iter().flat_map(|times| [times.from, times.every.unwrap_or(0.0)]);
        moments.all(|moment| (moment / step - (moment / step).round()).abs() < 1e-6)
    };
    let pieces = (1..=MOST_PIECES).find(|&pieces| fits(step / f64::from(pieces)))?;
    // The clock counts in nanoseconds.
    (pieces > 1).then(|| (step / f64::from(pieces) * 1e9).round() / 1e9)
}

fn seconds(count: f64) -> Value {
    Value::Quantity(count, Dimension::TIME)
}

/// Commas part times and ranges, which must rise.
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
    // "0:0.1:2,5" and "2,5" could be either.
    if text.split(',').skip(1).any(|part| part.starts_with(|first: char| first.is_ascii_digit())) {
        return Err(Fault::from(format!("{text:?} may have a decimal comma"))
            .hint("write a point, or put a space after a comma that parts two times"));
    }
    Ok(all)
}
