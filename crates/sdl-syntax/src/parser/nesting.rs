//! Brackets, and the limit on depth.
//!
//! The parser's own recursion is counted on the way down. The height of the tree is counted on the way up, because
//! `1 + 1 + …` grows deep without any recursion.

use chumsky::prelude::*;

use super::message;
use super::rule::{BoxedRule, Input, Rule, fail, position, token};
use super::state::{Halt, State};
use crate::token::Kind;
use crate::{Diagnostic, Span};

#[derive(Default)]
pub(super) struct Nesting {
    /// The bracket or keyword that opened each [`nested`] rule around the position, outermost first.
    pub openers: Vec<usize>,
    /// How many `-`, `not` and `^` wait for their operand.
    pub operators: usize,
    /// The greatest height among the nodes finished inside the innermost [`measured`] rule.
    height: usize,
}

/// A rule between brackets, as one level of the tree. `what` is expected if the closer is not there.
pub(super) fn enclosed<'a, T: 'a>(opener: Kind, inner: impl Rule<'a, T>, what: &'static str) -> BoxedRule<'a, T> {
    token(opener).ignore_then(nested(inner.then_ignore(closer(opener, what)))).boxed()
}

/// The bracket that closes `opener`. `what` is expected if it is not there.
pub(super) fn closer<'a>(opener: Kind, what: &'static str) -> impl Rule<'a, usize> {
    token(opener.closer()).or(fail(move |state, at| message::expected_closer(state, at, what)))
}

/// Counts a rule as one more level of nesting, which the token before it has opened.
pub(super) fn nested<'a, T: 'a>(inner: impl Rule<'a, T>) -> BoxedRule<'a, T> {
    nested_if(inner, |_| true)
}

/// Like [`nested`], for parentheses, which add to the tree's height only if they make a node.
pub(super) fn nested_if<'a, T: 'a>(inner: impl Rule<'a, T>, makes_node: fn(&T) -> bool) -> BoxedRule<'a, T> {
    // One level takes tens of kilobytes in a debug build, too much for chumsky's own margin.
    const STACK_MARGIN: usize = 256 << 10;
    const STACK_SEGMENT: usize = 2 << 20;

    let inner = measured(inner);
    custom(move |input: &mut Input<'a, '_>| {
        let opener = position(input) - 1;
        let state = input.state();
        let span = state.span(opener);
        state.nesting.openers.push(opener);
        state.check_depth(state.nesting.openers.len(), span);
        let result = stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, || input.parse(&inner));
        input.state().nesting.openers.pop();
        let (output, height) = result?;
        let height = if makes_node(&output) { height + 1 } else { height };
        input.state().reach_height(height, span);
        Ok(output)
    })
    .boxed()
}

/// Gives a rule's output with the height of the tree that it built.
pub(super) fn measured<'a, T: 'a>(inner: impl Rule<'a, T>) -> impl Rule<'a, (T, usize)> {
    custom(move |input: &mut Input<'a, '_>| {
        let outer_height = std::mem::take(&mut input.state().nesting.height);
        let result = input.parse(&inner);
        let nesting = &mut input.state().nesting;
        let height = nesting.height;
        nesting.height = height.max(outer_height);
        Ok((result?, height))
    })
}

impl State<'_> {
    /// Notes that a node of this height was built.
    pub fn reach_height(&mut self, height: usize, span: Span) {
        self.nesting.height = self.nesting.height.max(height);
        self.check_depth(height, span);
    }

    /// Reports a depth over the limit, and halts parsing.
    pub fn check_depth(&mut self, depth: usize, span: Span) {
        let limit = self.source.max_nesting;
        if depth > limit && !self.is_failing() {
            let error = Diagnostic::error(span, format!("this is nested more than {limit} deep"));
            self.report(error.hint("each block, bracket and operator is a level: give some parts names of their own"));
            self.halt = Some(Halt::TooDeep);
        }
    }
}
