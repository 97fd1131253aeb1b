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
    // Whether tokens of these kinds stand from `first` on, with no space before any of them.
    let follows = |first: usize, kinds: &[Kind]| {
        kinds.iter().zip(first..).all(|(&kind, at)| state.kind(at) == kind && state.touches_next(at - 1))
    };
    let mut end = match state.kind(start) {
        Kind::Name => start + 1,
        Kind::Int if state.text(start) == "1" && follows(start + 1, &[Kind::Slash, Kind::Name]) => start + 3,
        _ => return None,
    };
    loop {
        if follows(end, &[Kind::Caret, Kind::Int]) {
            end += 2;
        } else if follows(end, &[Kind::Caret, Kind::Minus, Kind::Int]) {
            end += 3;
        }
        if !follows(end, &[Kind::Star, Kind::Name]) && !follows(end, &[Kind::Slash, Kind::Name]) {
            break;
        }
        end += 2;
    }
    let span = state.span_between(start, end);
    Some((Unit { text: state.source.text[span.range()].into(), span }, end - start))
}
