//! Reports a fault and skips the rest of its statement, so that one mistake gives one error.

use chumsky::error::EmptyErr;
use chumsky::prelude::*;

use super::MAX_ERRORS;
use super::name::grouped_name;
use super::rule::{BoxedRule, Input, Rule, ahead, position, skip_to, token};
use super::state::{Fault, Halt, State};
use crate::Span;
use crate::brackets::indentation;
use crate::token::Kind;
use crate::tree::Name;

/// Statements, members or items, up to a `}` or the end. One with a fault becomes `broken`.
///
/// The block after a broken head may have mistakes of its own. `body` gives its rule, by the head's first token.
pub(super) fn sequence<'a, T: 'a>(
    rule: impl Rule<'a, T>,
    body: impl Fn(Kind) -> Option<BoxedRule<'a, ()>> + Clone + 'a,
    broken: fn(Vec<Name>, Span) -> T,
) -> BoxedRule<'a, Vec<T>> {
    let recovering = custom(move |input: &mut Input<'a, '_>| {
        let (checkpoint, start) = (input.save(), position(input));
        let (operators, earlier_errors) = (input.state().nesting.operators, input.state().errors.len());
        let result = input.parse(&rule);
        let state = input.state();
        let Some(fault) = state.fault.take() else {
            return if state.halt.is_none() { result } else { Err(EmptyErr::default()) };
        };
        state.nesting.operators = operators;
        let head = state.kind(start);
        let has_body = head.starts_block_statement() || head == Kind::Else || state.is_word(start, "on");
        let body = body(head).filter(|_| has_body);
        let skip = Skip::over(state, start, fault.at, body.is_some());
        let names = declared_names(state, start, skip.end);
        state.lost_declarations |= head == Kind::Use || state.is_word(start, "import");
        // A lost quote turns code into text and text into code, so it explains all that is wrong before it.
        let lost_quote = (fault.at..skip.end).any(|at| state.kind(at) == Kind::UnclosedString);
        report(state, fault);
        if lost_quote {
            state.errors.truncate(earlier_errors);
        }

        input.rewind(checkpoint);
        skip_to(input, skip.end);
        if let Some(body) = body.filter(|_| skip.at_body) {
            read_bodies(input, &body);
        }
        let end = position(input);
        Ok(broken(names, input.state().span_between(start, end)))
    });
    let semicolons = token(Kind::Semicolon).repeated();
    let more = ahead(|state, at| !matches!(state.kind(at), Kind::CloseBrace | Kind::End));
    semicolons.clone().ignore_then(more.ignore_then(recovering).then_ignore(semicolons).repeated().collect()).boxed()
}

fn report(state: &mut State, fault: Fault) {
    let found = state.kind(fault.at);
    let lexer_has_reported = found == Kind::Invalid || (found == Kind::End && state.source.lexed.open_comment);
    if !lexer_has_reported {
        state.report(fault.error);
    }
    state.recoveries += 1;
    if state.recoveries >= MAX_ERRORS {
        state.halt = Some(Halt::TooManyErrors);
    } else if found == Kind::End {
        state.halt = Some(Halt::OutOfText);
    }
}

/// Reads a block for its errors alone, and the block of each `else` after it.
fn read_bodies<'a>(input: &mut Input<'a, '_>, body: &BoxedRule<'a, ()>) {
    loop {
        let checkpoint = input.save();
        if input.parse(body).is_err() {
            // A block fails only where the text ends, or parsing does.
            let state = input.state();
            if let Some(fault) = state.fault.take() {
                report(state, fault);
            }
            return input.rewind(checkpoint);
        }
        let at = position(input);
        if input.state().kind(at) != Kind::Else {
            return;
        }
        let skip = Skip::over(input.state(), at, at, true);
        skip_to(input, skip.end);
        if !skip.at_body {
            return;
        }
    }
}

/// How far a broken statement goes.
struct Skip {
    end: usize,
    /// Only its head ends there, at the `{` of its block.
    at_body: bool,
}

impl Skip {
    fn over(state: &State, start: usize, fault: usize, has_body: bool) -> Self {
        let margin = indentation(state.source.text, state.token(start));
        let mut open = OpenBrackets::default();
        let mut at = start;
        loop {
            let kind = state.kind(at);
            if at == fault && state.balance.surplus_braces > 0 {
                // The fault may be that one of them is never closed.
                open.braces = 0;
            }
            let in_brackets = open.braces + open.strings > 0 || (open.others > 0 && state.balance.paired);
            if kind == Kind::End {
                return Self { end: at, at_body: false };
            }
            if at >= fault && at > start && open.braces + open.strings == 0 {
                let previous = state.kind(at - 1);
                let follows_head = previous.ends_expression() || previous == Kind::Else || at == fault;
                if kind == Kind::OpenBrace && has_body && follows_head && !in_brackets {
                    return Self { end: at, at_body: true };
                }
                let ended = at > fault && previous == Kind::Semicolon;
                // Inside parentheses, a spare `}` ends a record that lacks its `{`.
                let ends_block = kind == Kind::CloseBrace && (open.others == 0 || state.balance.surplus_braces >= 0);
                if ends_block || (!in_brackets && (ended || starts_anew(state, at, margin))) {
                    return Self { end: at, at_body: false };
                }
            }
            open.pass(kind);
            at += 1;
        }
    }
}

/// Whether a token starts the next statement, although no `;` has ended one that is indented by `margin`.
fn starts_anew(state: &State, at: usize, margin: usize) -> bool {
    let (previous, token) = (state.kind(at - 1), state.token(at));
    if previous == Kind::CloseBrace && (token.kind == Kind::Name || token.kind.only_starts_statement()) {
        return true;
    }
    token.first_on_line
        && token.kind.starts_statement()
        && token.kind != Kind::OpenBrace
        && (previous.ends_expression() || token.kind.only_starts_statement())
        && indentation(state.source.text, token) <= margin
}

#[derive(Default)]
struct OpenBrackets {
    braces: usize,
    strings: usize,
    others: usize,
}

impl OpenBrackets {
    fn pass(&mut self, kind: Kind) {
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

/// The names that skipped tokens seem to declare: those after a keyword, and the last in `int x` or `let mut x`.
fn declared_names(state: &State, start: usize, end: usize) -> Vec<Name> {
    let mut names = vec![];
    let mut open = OpenBrackets::default();
    for at in start..end {
        let kind = state.kind(at);
        open.pass(kind);
        let declares = matches!(kind, Kind::Let | Kind::Var | Kind::Param | Kind::Fn | Kind::Type);
        if open.braces == 0 && (declares || (at == start && kind == Kind::Name)) {
            // A member that lacks its keyword, or `x := 1`.
            if !declares && state.kind(at + 1) == Kind::Colon {
                names.push(state.name(at));
            }
            let words = (at + 1..end).take(2).take_while(|&word| state.kind(word) == Kind::Name);
            names.extend(words.map(|word| grouped_name(state, word).0));
        }
    }
    names
}
