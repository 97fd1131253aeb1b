//! Guesses where a statement that does not parse ends, and what it declares, from brackets and indentation.

use super::name::grouped_name;
use super::state::State;
use crate::brackets::indentation;
use crate::token::Kind;
use crate::tree::Name;

/// Where parsing goes on after a failure.
pub(super) struct End {
    /// The first token that is not skipped.
    pub at: usize,
    /// That token is the `{` of the statement's own block, so only its head is skipped.
    pub is_body: bool,
}

/// Finds the end of the statement that begins at the token `start` and has failed at the token `failure`.
pub(super) fn find_end(state: &State, start: usize, failure: usize, has_body: bool) -> End {
    let margin = indentation(state.source.text, state.token(start));
    let mut open = OpenBrackets::default();
    let mut at = start;
    while state.kind(at) != Kind::End {
        let kind = state.kind(at);
        if at == failure && state.balance.surplus_braces > 0 {
            // The text lacks a `}`. If it is one of this statement's, waiting for it would skip all the rest.
            open.braces = 0;
        }
        if at >= failure && at > start && open.braces == 0 && open.strings == 0 {
            let previous = state.kind(at - 1);
            // If brackets do not pair up, an open `(` or `[` may never be closed, so it does not count.
            let is_in_brackets = open.others > 0 && state.balance.paired;
            let follows_head = previous.ends_expression() || previous == Kind::Else || at == failure;
            if kind == Kind::OpenBrace && has_body && follows_head && !is_in_brackets {
                return End { at, is_body: true };
            }
            // Inside parentheses, a spare `}` more likely ends a record that lacks its `{`.
            let ends_block = kind == Kind::CloseBrace && (open.others == 0 || state.balance.surplus_braces >= 0);
            let follows_semicolon = at > failure && previous == Kind::Semicolon;
            if ends_block || (!is_in_brackets && (follows_semicolon || starts_next_statement(state, at, margin))) {
                break;
            }
        }
        open.count(kind);
        at += 1;
    }
    End { at, is_body: false }
}

/// Whether a token starts the next statement, although no `;` has ended the one that is indented by `margin`.
fn starts_next_statement(state: &State, at: usize, margin: usize) -> bool {
    let previous = state.kind(at - 1);
    let token = state.token(at);
    if previous == Kind::CloseBrace && (token.kind == Kind::Name || token.kind.only_starts_statement()) {
        return true;
    }
    token.first_on_line
        && token.kind.starts_statement()
        && token.kind != Kind::OpenBrace
        && (previous.ends_expression() || token.kind.only_starts_statement())
        && indentation(state.source.text, token) <= margin
}

/// The names that the skipped tokens seem to declare. The checker needs them, or it would report each of their uses.
pub(super) fn declared_names(state: &State, start: usize, end: usize) -> Vec<Name> {
    let mut names = vec![];
    let mut open = OpenBrackets::default();
    for at in start..end {
        let kind = state.kind(at);
        open.count(kind);
        let is_keyword = matches!(kind, Kind::Let | Kind::Var | Kind::Param | Kind::Fn | Kind::Type);
        // A name at the start may be another language's keyword, as in `int x`.
        let is_first_name = at == start && kind == Kind::Name;
        if open.braces > 0 || !(is_keyword || is_first_name) {
            continue;
        }
        // It may also be the declared name itself, as in `x := 1` or in a member that lacks its keyword.
        if is_first_name && state.kind(at + 1) == Kind::Colon {
            names.push(state.name(at));
        }
        // Two names are taken, because the declared one is the second in `let mut x`.
        for word in (at + 1..end).take(2).take_while(|&word| state.kind(word) == Kind::Name) {
            let (name, _) = grouped_name(state, word);
            names.push(name);
        }
    }
    names
}

/// How many brackets of each kind are open among the skipped tokens.
#[derive(Default)]
struct OpenBrackets {
    braces: usize,
    strings: usize,
    /// Parentheses and square brackets.
    others: usize,
}

impl OpenBrackets {
    fn count(&mut self, kind: Kind) {
        match kind {
            Kind::StringStart => self.strings += 1,
            Kind::StringEnd => self.strings = self.strings.saturating_sub(1),
            _ if self.strings > 0 => {}
            Kind::OpenBrace => self.braces += 1,
            Kind::CloseBrace => self.braces = self.braces.saturating_sub(1),
            Kind::OpenParen | Kind::OpenSquare => self.others += 1,
            Kind::CloseParen | Kind::CloseSquare => self.others = self.others.saturating_sub(1),
            _ => {}
        }
    }
}
