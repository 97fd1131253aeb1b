//! The values that operators join: names, calls, lists, records, `if` and `create`.

use chumsky::prelude::*;

use super::literal::{interpolation, literal};
use super::name::{new_name, type_name, word};
use super::nesting::{closer, enclosed, nested, nested_if};
use super::operator::{Level, Suffix, operators};
use super::rule::{BoxedRule, Rule, ahead, before, commas, fail, mistaken, token, token_as};
use super::state::State;
use super::task::task;
use super::{habit, message};
use crate::Diagnostic;
use crate::token::Kind;
use crate::tree::{Argument, Block, Expr, ExprKind, LoopSource, Name, NamedArgument};

/// An expression, which is required. `block` is the rule for the body of a task or a monitor.
pub(super) fn expression<'a>(block: BoxedRule<'a, Block>) -> BoxedRule<'a, Expr> {
    recursive(|expression| {
        let expression = expression.boxed();
        operators(value(expression.clone(), block), suffix(expression), Level::Or)
    })
    .boxed()
}

/// An expression at the level of `+`, which leaves `in` for the domain of a `param`.
pub(super) fn sum<'a>(expression: BoxedRule<'a, Expr>, block: BoxedRule<'a, Block>) -> BoxedRule<'a, Expr> {
    operators(value(expression.clone(), block), suffix(expression), Level::Sum)
}

/// An expression after which `=` can only be a mistake for `==`.
pub(super) fn condition<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, Expr> {
    let assignment = mistaken(Kind::Assign, "==", "`=` assigns, and does not compare").then(expression.clone());
    expression
        .foldl(assignment.repeated(), |left, (_, right)| Expr {
            kind: ExprKind::Broken,
            span: left.span.to(right.span),
        })
        .boxed()
}

fn value<'a>(expression: BoxedRule<'a, Expr>, block: BoxedRule<'a, Block>) -> BoxedRule<'a, Expr> {
    let name = token_as(|state, at| (state.kind(at) == Kind::Name).then(|| state.name(at)));
    let name_or_call = name.then(arguments(expression.clone()).or_not()).map(|(name, arguments)| match arguments {
        Some(arguments) => ExprKind::Call { function: name, arguments },
        None => ExprKind::Name(name.text),
    });
    choice((
        literal(),
        name_or_call,
        parenthesized(expression.clone()),
        list(expression.clone()),
        interpolation(expression.clone()),
        create(expression.clone()),
        record(expression.clone()),
        if_expression(expression.clone()),
        task(expression, block),
    ))
    .required("a value")
    .located()
    .map(|(kind, span)| Expr { kind, span })
    .boxed()
}

fn suffix<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, Suffix> {
    let member = token(Kind::Dot)
        .ignore_then(word().required("the name of a field or method"))
        .then(arguments(expression.clone()).or_not())
        .map(|(name, arguments)| match arguments {
            Some(arguments) => Suffix::Method(name, arguments),
            None => Suffix::Field(name),
        });
    let index = expression.clone().then(range_dots().then(expression).or_not()).map(|(start, range)| match range {
        Some((inclusive, end)) => Suffix::Slice { start: Box::new(start), end: Box::new(end), inclusive },
        None => Suffix::Index(start),
    });
    member.or(enclosed(Kind::OpenSquare, index, "`]`")).boxed()
}

/// Takes `..` or `..=`, and says whether the range includes its end.
fn range_dots<'a>() -> impl Rule<'a, bool> {
    token(Kind::Range).to(false).or(token(Kind::InclusiveRange).to(true))
}

fn arguments<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, Vec<Argument>> {
    let argument = label().or_not().then(expression).map(|(name, value)| Argument { name, value });
    in_parentheses(argument).boxed()
}

/// The arguments of a call, or the parameters of a function.
pub(super) fn in_parentheses<'a, T: 'a>(item: impl Rule<'a, T>) -> impl Rule<'a, Vec<T>> {
    // There is a limit because matching arguments to parameters takes quadratic time.
    const MAX_ARGUMENTS: usize = 1000;

    enclosed(Kind::OpenParen, commas(item), "`,` or `)`").map_with(|mut items: Vec<T>, extra| {
        if items.len() > MAX_ARGUMENTS {
            let opener = extra.span().start;
            let state = extra.state();
            let message = format!("this is a list of {} arguments, and the limit is {MAX_ARGUMENTS}", items.len());
            state.report(Diagnostic::error(state.span(opener), message).label("pass a list in their place"));
            items.clear();
        }
        items
    })
}

/// `(name = value, …)`. `owner` is what takes them, for the error.
pub(super) fn named_arguments<'a>(
    expression: BoxedRule<'a, Expr>,
    owner: &'static str,
) -> BoxedRule<'a, Vec<NamedArgument>> {
    let not_named = fail(move |state, at| {
        Diagnostic::error(state.span(at), format!("the arguments of {owner} are named")).label("write `name = value`")
    });
    let positional =
        ahead(|state, at| state.kind(at).starts_expression() && !is_cut_short(state, at)).ignore_then(not_named);
    let argument = label().or(positional).or(required_label("the name of an argument")).then(expression);
    in_parentheses(argument.map(|(name, value)| NamedArgument { name, value })).boxed()
}

/// The `name =` before an argument or a field's value.
fn label<'a>() -> BoxedRule<'a, Name> {
    // A reserved word at the end of the text can be no value, but more input could still make a label of it.
    let unfinished =
        ahead(|state, at| state.kind(at).is_word() && !state.kind(at).starts_expression() && is_cut_short(state, at));
    ahead(is_label).or(unfinished).ignore_then(required_label("a name")).boxed()
}

fn required_label<'a>(what: &'static str) -> BoxedRule<'a, Name> {
    let equals = token(Kind::Assign).or(mistaken(Kind::Colon, "=", "a name takes its value with `=`, not `:`"));
    word().required(what).then_ignore(equals.required("`=`")).boxed()
}

pub(super) fn is_label(state: &State, at: usize) -> bool {
    matches!(state.kind(at + 1), Kind::Assign | Kind::Colon) && state.kind(at).is_word()
}

/// Whether the text ends here, or after one more word, so that more input could still make a label of it.
fn is_cut_short(state: &State, at: usize) -> bool {
    state.kind(at) == Kind::End || (state.kind(at).is_word() && state.kind(at + 1) == Kind::End)
}

/// A vector, or one value in parentheses.
fn parenthesized<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    let components = condition(expression.clone())
        .then(token(Kind::Comma).ignore_then(commas(expression)).or_not())
        .then_ignore(closer(Kind::OpenParen, "`)`"));
    token(Kind::OpenParen)
        .ignore_then(nested_if(components, |(_, others)| others.is_some()))
        .located()
        .map_with(|((first, others), span), extra| match others {
            None => first.kind,
            Some(others) if matches!(others.len(), 1 | 2) => {
                ExprKind::Vector([first].into_iter().chain(others).collect())
            }
            Some(_) => {
                let error = Diagnostic::error(span, "a vector has two or three components");
                extra.state().report(error.hint("a list is written in square brackets"));
                ExprKind::Broken
            }
        })
        .boxed()
}

/// A list of values, a comprehension, or a map.
fn list<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    /// What follows the first element.
    enum Rest {
        Elements(Vec<Expr>),
        Loop(LoopHead, Option<Box<Expr>>),
        /// The value of the first key, and the other entries.
        Entries(Expr, Vec<(Expr, Expr)>),
    }
    let filter = token(Kind::If).ignore_then(condition(expression.clone())).map(Box::new);
    let comprehension =
        loop_head(expression.clone()).then(filter.or_not()).map(|(head, filter)| Rest::Loop(head, filter));
    let more_elements = token(Kind::Comma).ignore_then(commas(expression.clone()));
    let entry = expression.clone().then_ignore(token(Kind::Colon).required("`:`")).then(expression.clone());
    let entries = token(Kind::Colon)
        .ignore_then(expression.clone())
        .then(token(Kind::Comma).ignore_then(commas(entry)).or_not())
        .map(|(value, more)| Rest::Entries(value, more.unwrap_or_default()))
        .boxed();
    let rest =
        comprehension.or(entries).or(more_elements.or_not().map(|more| Rest::Elements(more.unwrap_or_default())));
    let filled = expression.then(rest).map(|(first, rest)| match rest {
        Rest::Elements(others) => ExprKind::List([first].into_iter().chain(others).collect()),
        Rest::Entries(value, others) => ExprKind::Map([(first, value)].into_iter().chain(others).collect()),
        Rest::Loop(LoopHead { variable, source }, filter) => {
            ExprKind::Comprehension { element: Box::new(first), variable, source, filter }
        }
    });
    let empty = before(Kind::CloseSquare).map(|()| ExprKind::List(vec![]));
    let empty_map = token(Kind::Colon).map(|_| ExprKind::Map(vec![]));
    enclosed(Kind::OpenSquare, empty.or(empty_map).or(filled), "`,` or `]`")
}

/// `for variable in source`
pub(super) struct LoopHead {
    pub variable: Name,
    pub source: LoopSource,
}

pub(super) fn loop_head<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, LoopHead> {
    let bound = expression.map(Box::new);
    let source = bound.clone().then(range_dots().then(bound).or_not()).map(|(start, range)| match range {
        Some((inclusive, end)) => LoopSource::Range { start, end, inclusive },
        None => LoopSource::List(start),
    });
    token(Kind::For)
        .ignore_then(new_name("a variable"))
        .then_ignore(token(Kind::In).required("`in`"))
        .then(source)
        .map(|(variable, source)| LoopHead { variable, source })
        .boxed()
}

/// `{name = value, …}`
///
/// A `{` where a value must start is never a block. The rule looks ahead for a label all the same, so that
/// `if a == { … }` is told that it lacks a value, and not that its block is a bad record.
fn record<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    let field =
        required_label("the name of a field").then(expression).map(|(name, value)| NamedArgument { name, value });
    ahead(|state, at| is_label(state, at + 1) || state.kind(at + 1) == Kind::CloseBrace || is_cut_short(state, at + 1))
        .ignore_then(enclosed(Kind::OpenBrace, commas(field), "`,` or `}`"))
        .map(ExprKind::Record)
        .boxed()
}

fn create<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    let arguments = named_arguments(expression, "`create`");
    let name_before_arguments = type_name().required("the name of a type").map_with(|name, extra| {
        let end = extra.span().end;
        let state: &mut State = extra.state();
        if state.kind(end) != Kind::OpenParen {
            let error = Diagnostic::error(name.span, "`create` needs parentheses after the type");
            state.fail(end, error.label(format!("write `{}()`", name.text)));
        }
        name
    });
    token(Kind::Create)
        .ignore_then(name_before_arguments)
        .then(arguments)
        .map(|(type_name, arguments)| ExprKind::Create { type_name, arguments })
        .boxed()
}

/// An `if` that gives a value.
fn if_expression<'a>(expression: BoxedRule<'a, Expr>) -> BoxedRule<'a, ExprKind> {
    let value = enclosed(Kind::OpenBrace, expression.clone(), "`}`").required("`{`").boxed();
    let no_else = fail(|state, at| {
        message::expected(state, at, "`else`").hint("an `if` that gives a value needs one for every case")
    });
    if_arms(nested(condition(expression)), value.clone())
        .then(token(Kind::Else).or(no_else).ignore_then(value))
        .map(|(arms, otherwise)| ExprKind::If { arms, otherwise: Box::new(otherwise) })
        .boxed()
}

/// An `if` and each `else if` after it.
pub(super) fn if_arms<'a, T: 'a>(
    condition: BoxedRule<'a, Expr>,
    body: BoxedRule<'a, T>,
) -> BoxedRule<'a, Vec<(Expr, T)>> {
    let foreign_else_if = token_as(|state, at| {
        let error = habit::foreign_else_if(state, at)?;
        state.report(error);
        Some(at)
    });
    let else_if = token(Kind::Else).ignore_then(token(Kind::If)).or(foreign_else_if);
    token(Kind::If).ignore_then(condition.then(body).separated_by(else_if).at_least(1).collect()).boxed()
}
