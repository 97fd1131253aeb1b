//! The pieces that rules are made of. They differ from chumsky's own in that none matches after a failure.

use chumsky::error::EmptyErr;
use chumsky::input::InputRef;
use chumsky::prelude::*;

use super::message;
use super::state::State;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Span};

/// A parser that gives a `T`.
pub(super) trait Rule<'a, T: 'a>: Parser<'a, Tokens<'a>, T, Extra<'a>> + Clone + 'a {
    /// Fails the statement if the rule does not match, like a label with a cut. `what` completes "expected …".
    fn required(self, what: &'static str) -> impl Rule<'a, T> {
        self.or(fail(move |state, at| message::expected(state, at, what)))
    }

    /// Adds the span of the text that the rule has matched.
    fn located(self) -> impl Rule<'a, (T, Span)> {
        self.map_with(|output, extra| {
            let tokens: SimpleSpan = extra.span();
            (output, extra.state().span_between(tokens.start, tokens.end))
        })
    }
}

impl<'a, T: 'a, P: Parser<'a, Tokens<'a>, T, Extra<'a>> + Clone + 'a> Rule<'a, T> for P {}

pub(super) type Tokens<'a> = &'a [Token];
/// Errors are kept in the state, so chumsky's are empty and cost nothing.
pub(super) type Extra<'a> = extra::Full<EmptyErr, State<'a>, ()>;
pub(super) type Input<'a, 'parse> = InputRef<'a, 'parse, Tokens<'a>, Extra<'a>>;
pub(super) type BoxedRule<'a, T> = Boxed<'a, 'a, Tokens<'a>, T, Extra<'a>>;

/// A rule written by hand. `read` gets the index of the next token, and gives a value and the number of tokens to take.
pub(super) fn scan<'a, T: 'a>(
    read: impl Fn(&mut State<'a>, usize) -> Option<(T, usize)> + Clone + 'a,
) -> impl Rule<'a, T> {
    custom(move |input: &mut Input<'a, '_>| {
        let at = position(input);
        let state = input.state();
        let found = if state.is_failing() { None } else { read(state, at) };
        let (output, length) = found.ok_or_else(EmptyErr::default)?;
        skip_to(input, at + length);
        Ok(output)
    })
}

/// Takes a token of one kind, and gives its index.
pub(super) fn token<'a>(kind: Kind) -> impl Rule<'a, usize> {
    token_if(move |state, at| state.kind(at) == kind)
}

/// Takes a token for which the test holds, and gives its index.
pub(super) fn token_if<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Rule<'a, usize> {
    token_as(move |state, at| test(state, at).then_some(at))
}

/// Takes a token for which `read` gives a value.
pub(super) fn token_as<'a, T: 'a>(read: impl Fn(&mut State<'a>, usize) -> Option<T> + Clone + 'a) -> impl Rule<'a, T> {
    scan(move |state, at| Some((read(state, at)?, 1)))
}

/// Matches where the test holds, and takes no token.
pub(super) fn ahead<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Rule<'a, ()> {
    scan(move |state, at| test(state, at).then_some(((), 0)))
}

/// Matches before a token of one kind, and does not take it.
pub(super) fn before<'a>(kind: Kind) -> impl Rule<'a, ()> {
    ahead(move |state, at| state.kind(at) == kind)
}

/// Takes a token that people write by mistake for `meant`. It is reported, and parsing goes on as if it were right.
pub(super) fn mistaken<'a>(kind: Kind, meant: &'static str, message: &'static str) -> impl Rule<'a, usize> {
    token_as(move |state, at| {
        if state.kind(at) != kind {
            return None;
        }
        state.report(Diagnostic::error(state.span(at), message).write(meant));
        Some(at)
    })
}

/// Fails the statement with this error.
pub(super) fn fail<'a, T: 'a>(error: impl Fn(&State<'a>, usize) -> Diagnostic + Clone + 'a) -> impl Rule<'a, T> {
    scan(move |state, at| {
        state.fail(at, error(state, at));
        None
    })
}

/// Items with commas between them, and perhaps one after them, up to a closing bracket.
pub(super) fn commas<'a, T: 'a>(item: impl Rule<'a, T>) -> BoxedRule<'a, Vec<T>> {
    let item = ahead(|state, at| !state.kind(at).is_closer()).ignore_then(item);
    item.separated_by(token(Kind::Comma)).allow_trailing().collect().boxed()
}

/// The index of the next token.
pub(super) fn position(input: &Input) -> usize {
    *input.cursor().inner()
}

pub(super) fn skip_to(input: &mut Input, at: usize) {
    for _ in position(input)..at {
        input.skip();
    }
}
