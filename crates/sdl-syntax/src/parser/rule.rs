//! The pieces that rules are made of. Unlike chumsky's own, they stop matching after a fault.

use chumsky::error::EmptyErr;
use chumsky::input::InputRef;
use chumsky::prelude::*;

use super::complaint;
use super::state::State;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Span};

/// A parser that gives a `T`.
pub(super) trait Rule<'a, T: 'a>: Parser<'a, Tokens<'a>, T, Extra<'a>> + Clone + 'a {
    /// Makes it a fault if the rule does not match. `what` completes "expected …".
    fn required(self, what: &'static str) -> impl Rule<'a, T> {
        self.or(fault(move |state, at| complaint::expected(state, at, what)))
    }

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

/// A rule written by hand. `read` looks at the tokens from an index on, and gives a value and how many it took.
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

pub(super) fn token_if<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Rule<'a, usize> {
    scan(move |state, at| test(state, at).then_some((at, 1)))
}

/// Takes a token that `meaning` has a value for.
pub(super) fn token_as<'a, T: 'a>(meaning: impl Fn(Kind) -> Option<T> + Clone + 'a) -> impl Rule<'a, T> {
    scan(move |state, at| Some((meaning(state.kind(at))?, 1)))
}

/// Matches where the test holds, and takes nothing.
pub(super) fn ahead<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Rule<'a, ()> {
    scan(move |state, at| test(state, at).then_some(((), 0)))
}

pub(super) fn before<'a>(kind: Kind) -> impl Rule<'a, ()> {
    ahead(move |state, at| state.kind(at) == kind)
}

/// Takes a token that stands in for the right one, and reports it with the fix.
pub(super) fn slip<'a>(kind: Kind, message: &'static str, fix: &'static str) -> impl Rule<'a, usize> {
    scan(move |state, at| {
        (state.kind(at) == kind).then(|| {
            state.report(Diagnostic::error(state.span(at), message).write(fix));
            (at, 1)
        })
    })
}

/// Gives up on the statement.
pub(super) fn fault<'a, T: 'a>(error: impl Fn(&State<'a>, usize) -> Diagnostic + Clone + 'a) -> impl Rule<'a, T> {
    scan(move |state, at| {
        state.fail(at, |state| error(state, at));
        None
    })
}

/// Items with commas between them, and perhaps after them, up to a closing bracket.
pub(super) fn commas<'a, T: 'a>(item: impl Rule<'a, T>) -> BoxedRule<'a, Vec<T>> {
    let item = ahead(|state, at| !state.kind(at).is_closer()).ignore_then(item);
    item.separated_by(token(Kind::Comma)).allow_trailing().collect().boxed()
}

/// Matching arguments to parameters takes time by the square of their number.
const MOST_ARGUMENTS: usize = 1000;

/// The arguments of a call, or the parameters of a function.
pub(super) fn in_parentheses<'a, T: 'a>(item: impl Rule<'a, T>) -> impl Rule<'a, Vec<T>> {
    super::nesting::enclosed(Kind::OpenParen, commas(item), "`,` or `)`").map_with(|mut items: Vec<T>, extra| {
        if items.len() > MOST_ARGUMENTS {
            let (start, state) = (extra.span().start, extra.state());
            let message = format!("this is a list of {} arguments, and the limit is {MOST_ARGUMENTS}", items.len());
            state.report(Diagnostic::error(state.span(start), message).label("pass a list in their place"));
            items.clear();
        }
        items
    })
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
