//! Error recovery: reports the failure of a statement and skips the rest of it, so that one mistake gives one error.

use chumsky::error::EmptyErr;
use chumsky::prelude::*;

use super::MAX_ERRORS;
use super::declaration::is_named_type;
use super::rule::{BoxedRule, Input, Rule, ahead, position, skip_to, token};
use super::skip::{End, declared_names, find_end};
use super::state::{Failure, Halt, State};
use crate::Span;
use crate::token::Kind;
use crate::tree::Name;

/// Statements, members or items, up to a `}` or the end of the text. One that fails is replaced by `broken`.
pub(super) fn sequence<'a, T: 'a>(
    rule: impl Rule<'a, T>,
    bodies: Bodies<'a>,
    broken: fn(Vec<Name>, Span) -> T,
) -> BoxedRule<'a, Vec<T>> {
    // A rule still matches if it failed in an optional part at its end, as `if a { } else 1` does.
    let has_not_failed = ahead(|_, _| true);
    let skipped = skip_failed_statement(bodies).located().map(move |(names, span)| broken(names, span));
    let item = rule.then_ignore(has_not_failed).recover_with(via_parser(skipped));

    let has_more = ahead(|state, at| !matches!(state.kind(at), Kind::CloseBrace | Kind::End));
    let semicolons = token(Kind::Semicolon).repeated();
    semicolons.clone().ignore_then(has_more.ignore_then(item).then_ignore(semicolons).repeated().collect()).boxed()
}

/// The rules for the block after a head that has failed. It is parsed too, since it may have mistakes of its own.
#[derive(Clone)]
pub(super) struct Bodies<'a> {
    pub block: BoxedRule<'a, ()>,
    /// The members of a `type`. It is `None` where no type may stand, and such a type is skipped whole.
    pub members: Option<BoxedRule<'a, ()>>,
}

impl<'a> Bodies<'a> {
    /// The rule for the body of the statement that begins with the token `start`, if it has one.
    fn of(&self, state: &State, start: usize) -> Option<&BoxedRule<'a, ()>> {
        match state.kind(start) {
            Kind::Type if is_named_type(state, start) => None,
            Kind::Type => self.members.as_ref(),
            kind if kind.starts_block_statement() || kind == Kind::Else || state.is_word(start, "on") => {
                Some(&self.block)
            }
            _ => None,
        }
    }
}

/// Reports the failure of the statement that starts here, skips it, and gives the names that it seems to declare.
fn skip_failed_statement<'a>(bodies: Bodies<'a>) -> impl Rule<'a, Vec<Name>> {
    custom(move |input: &mut Input<'a, '_>| {
        let start = position(input);
        let state = input.state();
        // With no failure to recover from, parsing has halted.
        let failure = state.failure.take().ok_or_else(EmptyErr::default)?;
        let body = bodies.of(state, start);
        let End { at: end, is_body } = find_end(state, start, failure.at, body.is_some());
        let names = declared_names(state, start, end);
        if state.kind(start) == Kind::Use || state.is_word(start, "import") {
            state.lost_declarations = true;
        }

        let has_lost_quote = (failure.at..end).any(|at| state.kind(at) == Kind::UnclosedString);
        report(state, failure);
        if has_lost_quote {
            // A lost quote turns code into text and text into code, so the lexer's error explains all the others.
            state.drop_errors_from(start);
        }

        skip_to(input, end);
        if is_body && let Some(body) = body {
            parse_bodies(input, body);
        }
        Ok(names)
    })
}

fn report(state: &mut State, failure: Failure) {
    let found = state.kind(failure.at);
    let lexer_has_reported = found == Kind::Invalid || (found == Kind::End && state.source.lexed.open_comment);
    if !lexer_has_reported {
        state.report(failure.error);
    }
    state.recoveries += 1;
    if state.recoveries >= MAX_ERRORS {
        state.halt = Some(Halt::TooManyErrors);
    } else if found == Kind::End {
        state.halt = Some(Halt::OutOfText);
    }
}

/// Parses a block, and that of each `else` after it, only to report their errors.
fn parse_bodies<'a>(input: &mut Input<'a, '_>, body: &BoxedRule<'a, ()>) {
    loop {
        let checkpoint = input.save();
        if input.parse(body).is_err() {
            // A block recovers from its own failures, so the text has ended or parsing has halted.
            let state = input.state();
            if let Some(failure) = state.failure.take() {
                report(state, failure);
            }
            input.rewind(checkpoint);
            return;
        }
        let at = position(input);
        if input.state().kind(at) != Kind::Else {
            return;
        }
        let end = find_end(input.state(), at, at, true);
        skip_to(input, end.at);
        if !end.is_body {
            return;
        }
    }
}
