//! `<Engine>`: the step, the duration and the tolerance.

use sdl::{Dimension, Fault, Import, Value};

use super::document::{Attribute, is_alike};
use super::value::{Variables, number};

const KEYS: [&str; 3] = ["TOutput", "AbsTol", "RelTol"];

pub fn read(attributes: &[&Attribute], variables: &Variables, import: &mut Import) {
    let mut tolerance = f64::INFINITY;
    for attribute in attributes {
        let (Some(text), at) = (variables.text(attribute, import), || attribute.at.clone()) else { continue };
        let read = match KEYS.iter().position(|key| is_alike(key, &attribute.key)) {
            Some(0) => times(&text).map(|(step, duration)| {
                step.into_iter().for_each(|step| import.set(at(), "step", Value::Quantity(step, Dimension::TIME)));
                import.set(at(), "duration", Value::Quantity(duration, Dimension::TIME));
            }),
            // There is one tolerance for both, so the stricter counts.
            Some(_) => number(&text).map(|own| {
                if own != 0.0 && own < tolerance {
                    tolerance = own;
                    import.set(at(), "tolerance", own.into());
                }
            }),
            None => {
                import.warn(at(), Fault::from(format!("`{}` is not read", attribute.key)).offer(&attribute.key, KEYS));
                continue;
            }
        };
        read.unwrap_or_else(|fault| import.error(at(), fault.within(format_args!("`{}`", attribute.key))));
    }
}

/// The step, if one is given, and the last time. Commas part times and ranges, which must rise.
fn times(text: &str) -> Result<(Option<f64>, f64), Fault> {
    let (mut step, mut last) = (None::<f64>, 0.0);
    let refusal = || {
        Fault::from(format!("expected rising times, as in \"0:0.1:30\" or \"0, 30\", found {text:?}"))
            .hint("a decimal comma parts two times here: write a point")
    };
    for part in text.split(',') {
        let (start, end) = match part.split(':').map(number).collect::<Result<Vec<_>, _>>()?[..] {
            [time] => (time, time),
            [start, own, end] if own > 0.0 => {
                step = Some(step.map_or(own, |step| step.min(own)));
                (start, end)
            }
            _ => return Err(refusal()),
        };
        if start < last || end < start {
            return Err(refusal());
        }
        last = end;
    }
    // "0:0.1:2,5" and "2,5" could be either.
    if text.split(',').skip(1).any(|part| part.starts_with(|first: char| first.is_ascii_digit())) {
        return Err(Fault::from(format!("{text:?} may have a decimal comma"))
            .hint("write a point, or put a space after a comma that parts two times"));
    }
    Ok((step, last))
}
