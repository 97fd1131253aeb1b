//! Bisection for the value at which a scenario goes from passing to failing.

use super::Row;
use sdl::{Field, Value, Verdict};

/// Two to the twentieth is just over a million.
const HALVINGS: u32 = 20;

/// Gives the passing run that is nearest to a failing one. Else a run that has an error or is discarded, or that at
/// the upper end.
pub fn search(field: &Field, run: impl Fn(Value) -> Row) -> Row {
    let [low, high] = super::plan::ends(field).unwrap_or_default().map(&run);
    let is_void = |row: &Row| matches!(row.verdict, Verdict::Error | Verdict::Discarded) || row.is_cut_short;
    if is_void(&low) {
        return low;
    }
    if is_void(&high) {
        return high;
    }
    if low.verdict == high.verdict
        && let Some(words) = agreement(high.verdict)
    {
        // Nothing between the ends was run, so a bare verdict would claim too much.
        let message = if high.message.is_empty() { words.into() } else { format!("{words}: {}", high.message) };
        return Row { message, ..high };
    }
    let fails_above = low.verdict == Verdict::Pass;
    let (mut passing, mut failing) = if fails_above { (low, high) } else { (high, low) };
    for _ in 0..HALVINGS {
        let middle = match [&passing, &failing].map(|row| row.params.get(field.name())) {
            [Some(&Value::Int(a)), Some(&Value::Int(b))] if a.abs_diff(b) > 1 => Value::Int(a.midpoint(b)),
            [Some(&Value::Float(a)), Some(&Value::Float(b))] => Value::Float(a.midpoint(b)),
            [Some(&Value::Quantity(a, unit)), Some(&Value::Quantity(b, _))] => Value::Quantity(a.midpoint(b), unit),
            _ => break,
        };
        match run(middle) {
            row if is_void(&row) => return row,
            row if row.verdict == Verdict::Pass => passing = row,
            row => failing = row,
        }
    }
    Row { is_on_the_boundary: true, fails_above, ..passing }
}

/// What is said of a row with no boundary, whose ends both have this verdict.
pub fn agreement(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Pass => Some("both ends pass"),
        Verdict::Fail => Some("both ends fail"),
        _ => None,
    }
}
