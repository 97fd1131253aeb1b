//! The errors for a token that the grammar does not allow where it stands.

use super::habit;
use super::state::State;
use crate::Diagnostic;
use crate::token::Kind;

/// The error for a place where `what` was needed, and the token `at` is something else.
pub(super) fn expected(state: &State, at: usize, what: &str) -> Diagnostic {
    if let Some(error) = unpaired_bracket(state, at).or_else(|| habit::error(state, at)) {
        return error;
    }
    let found = state.token(at);
    // If the next statement starts here, the error is shown at the end of the line before, where something is missing.
    let is_left_out = found.kind == Kind::End || (found.first_on_line && found.kind.starts_statement());
    let span = if is_left_out { state.gap_before(at) } else { state.span(at) };
    let message = format!("expected {what}, found {}", describe(state, at));
    let error = Diagnostic::error(span, message).label(format!("expected {what}"));
    match habit::hint(state, at) {
        Some(hint) => error.hint(hint),
        None => error,
    }
}

/// The same, for a place where the innermost bracket should have been closed.
pub(super) fn expected_closer(state: &State, at: usize, what: &str) -> Diagnostic {
    let error = expected(state, at, what);
    match state.nesting.openers.last() {
        Some(&opener) if !state.balance.paired && state.kind(at) != Kind::End => {
            error.trace(state.span(opener), format!("this `{}` is still open", state.text(opener)))
        }
        _ => error,
    }
}

pub(super) fn reserved_word(state: &State, at: usize, role: &str) -> Diagnostic {
    let word = state.text(at);
    Diagnostic::error(state.span(at), format!("`{word}` is a reserved word and cannot name {role}"))
        .label(format!("choose another name, such as `my_{word}`"))
}

pub(super) fn closes_nothing(state: &State, at: usize) -> Diagnostic {
    Diagnostic::error(state.span(at), format!("this `{}` closes nothing", state.text(at))).label("remove it").fix("")
}

/// The error for a text that ends inside a bracket, or for a closing bracket that has no partner.
fn unpaired_bracket(state: &State, at: usize) -> Option<Diagnostic> {
    let open_bracket = state.nesting.openers.iter().copied().rfind(|&opener| state.kind(opener).is_opener());
    match state.kind(at) {
        Kind::End => {
            let opener = open_bracket?;
            let closer = match state.kind(opener) {
                Kind::OpenParen => ')',
                Kind::OpenSquare => ']',
                _ => '}',
            };
            let message = format!("this `{}` is never closed", state.text(opener));
            Some(Diagnostic::error(state.span(opener), message).label(format!("it needs a `{closer}`")))
        }
        Kind::CloseParen | Kind::CloseSquare if !state.balance.paired => {
            let has_no_partner = open_bracket.is_none_or(|opener| state.kind(opener) == Kind::OpenBrace);
            has_no_partner.then(|| closes_nothing(state, at))
        }
        _ => None,
    }
}

/// What stands after "found" in a message.
fn describe(state: &State, at: usize) -> String {
    const LONGEST_QUOTED: usize = 40;
    match state.kind(at) {
        Kind::End => "the end of the text".into(),
        Kind::String | Kind::StringStart => "a string".into(),
        Kind::Name if state.text(at).len() > LONGEST_QUOTED => "a name".into(),
        _ if state.text(at).len() > LONGEST_QUOTED => "a number".into(),
        kind if kind.is_reserved() => format!("the reserved word `{}`", state.text(at)),
        _ => format!("`{}`", state.text(at)),
    }
}
