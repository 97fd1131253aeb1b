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
    let (mut passing, mut failing) = match low.verdict {
        _ if is_void(&low) => return low,
        verdict if is_void(&high) || verdict == high.verdict => return high,
        Verdict::Pass => (low, high),
        _ => (high, low),
    };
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
    Row { is_on_the_boundary: true, ..passing }
}
