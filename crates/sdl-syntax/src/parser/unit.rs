//! The shape of a unit: names joined by `*` and `/`, each with an optional power, and no spaces.

use super::rule::{Rule, scan};
use super::state::State;
use crate::token::Kind;
use crate::tree::Unit;

/// A unit that stands alone, in a type or a format, where it may also start with `1/`.
pub(super) fn unit<'a>() -> impl Rule<'a, Unit> {
    scan(|state, at| read_unit(state, at))
}

/// The unit that starts at a token, and how many tokens it takes.
pub(super) fn read_unit(state: &State, start: usize) -> Option<(Unit, usize)> {
    let joined = |at: usize, kinds: &[Kind]| {
        kinds.iter().zip(at..).all(|(&kind, at)| state.kind(at) == kind && state.touches_next(at - 1))
    };
    let mut end = match state.kind(start) {
        Kind::Name => start + 1,
        Kind::Int if state.text(start) == "1" && joined(start + 1, &[Kind::Slash, Kind::Name]) => start + 3,
        _ => return None,
    };
    loop {
        let powers: [&[Kind]; 2] = [&[Kind::Caret, Kind::Int], &[Kind::Caret, Kind::Minus, Kind::Int]];
        end += powers.iter().find(|power| joined(end, power)).map_or(0, |power| power.len());
        if !joined(end, &[Kind::Star, Kind::Name]) && !joined(end, &[Kind::Slash, Kind::Name]) {
            let span = state.span_between(start, end);
            return Some((Unit { text: state.source.text[span.range()].into(), span }, end - start));
        }
        end += 2;
    }
}
