//! Names, and the places where a reserved word may or may not be one.

use super::message;
use super::rule::{Rule, scan, token_as, token_if};
use super::state::State;
use crate::token::Kind;
use crate::tree::Name;

/// The name that a declaration gives. `role` is "a variable", say. A reserved word is reported and accepted.
pub(super) fn new_name<'a>(role: &'static str) -> impl Rule<'a, Name> {
    token_as(move |state, at| {
        let kind = state.token(at).kind;
        if kind == Kind::Name {
            return Some(state.name(at));
        }
        // A reserved word counts as the name only if what follows fits. In `for in xs`, the name is missing.
        let next = state.kind(at + 1);
        let ends_name = matches!(next, Kind::Assign | Kind::Colon | Kind::In | Kind::OpenParen | Kind::OpenBrace);
        if !kind.is_reserved() || !ends_name {
            return None;
        }
        state.report(message::reserved_word(state, at, role));
        if !kind.is_value() && !state.misused_words.contains(&kind) {
            state.misused_words.push(kind);
        }
        Some(state.name(at))
    })
    .required("a name")
}

/// The name of a member, a field or an argument, which may be reserved.
pub(super) fn word<'a>() -> impl Rule<'a, Name> {
    token_as(|state, at| state.kind(at).is_word().then(|| state.name(at)))
}

/// The name of a type, with its group: `Body.Mass`.
pub(super) fn type_name<'a>() -> impl Rule<'a, Name> {
    scan(|state, at| {
        if state.kind(at) != Kind::Name {
            return None;
        }
        let (name, length) = grouped_name(state, at);
        let end = at + length;
        if state.kind(end) == Kind::Dot {
            state.fail(end + 1, message::expected(state, end + 1, "the name of a type"));
        }
        Some((name, length))
    })
}

/// Words joined by dots, and how many tokens they take.
pub(super) fn grouped_name(state: &State, start: usize) -> (Name, usize) {
    let mut name = state.name(start);
    let mut end = start + 1;
    while state.kind(end) == Kind::Dot && state.kind(end + 1).is_word() {
        name.text.push('.');
        name.text.push_str(state.text(end + 1));
        end += 2;
    }
    name.span = state.span_between(start, end);
    (name, end - start)
}

/// Takes a word that is not reserved, and is a keyword only in this place, such as `init` after `on`.
pub(super) fn soft_keyword<'a>(word: &'static str) -> impl Rule<'a, usize> {
    token_if(move |state, at| state.is_word(at, word))
}

/// A word such as `until` that is a keyword if a value follows it, and otherwise a variable.
pub(super) fn contextual<'a>(word: &'static str) -> impl Rule<'a, usize> {
    token_if(move |state, at| is_contextual(state, at, word))
}

pub(super) fn is_contextual(state: &State, at: usize, word: &str) -> bool {
    state.is_word(at, word) && state.kind(at + 1).starts_expression()
}
