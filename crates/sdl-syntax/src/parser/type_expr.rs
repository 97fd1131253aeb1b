//! Types, as they are written after `:` and `->`.

use chumsky::prelude::*;

use super::name::{soft_keyword, type_name, word};
use super::nesting::enclosed;
use super::rule::{BoxedRule, Rule, ahead, commas, fail, scan, token};
use super::unit::{read_unit, unit};
use crate::Diagnostic;
use crate::token::Kind;
use crate::tree::{TypeExpr, TypeExprKind};

pub(super) fn type_expr<'a>() -> BoxedRule<'a, TypeExpr> {
    recursive(|ty| {
        let inner = ty.clone().map(Box::new);
        let inside = inner.clone().then(token(Kind::Colon).ignore_then(inner).or_not());
        let list_or_map = enclosed(Kind::OpenSquare, inside, "`]`").map(|(first, value)| match value {
            Some(value) => TypeExprKind::Map(first, value),
            None => TypeExprKind::List(first),
        });
        let field = word().required("the name of a field").then_ignore(token(Kind::Colon).required("`:`")).then(ty);
        let record = enclosed(Kind::OpenBrace, commas(field), "`,` or `}`").map(TypeExprKind::Record);
        let vector = soft_keyword("Vec")
            .ignore_then(token(Kind::Less))
            .ignore_then(unit().required("a unit").then_ignore(no_stray_operator()))
            .then_ignore(token(Kind::Greater).required("`>`"))
            .map(TypeExprKind::Vector);
        let compound_unit = scan(|state, at| read_unit(state, at).filter(|&(_, length)| length > 1));
        let named = compound_unit
            .map(|unit| TypeExprKind::Unit(unit.text))
            .or(type_name().map(|name| TypeExprKind::Named(name.text)))
            .then_ignore(no_stray_operator());
        choice((list_or_map, record, vector.boxed(), named.boxed()))
            .required("a type")
            .located()
            .map(|(kind, span)| TypeExpr { kind, span })
    })
    .boxed()
}

/// Refuses `m / s` and `List<Int>`.
fn no_stray_operator<'a>() -> impl Rule<'a, ()> {
    let operator = ahead(|state, at| matches!(state.kind(at), Kind::Star | Kind::Slash | Kind::Caret | Kind::Less));
    let refusal = fail::<()>(|state, at| match state.kind(at) {
        Kind::Less => {
            Diagnostic::error(state.span(at), "only `Vec` takes `<…>`").hint("a list's type is written `[Int]`")
        }
        _ => Diagnostic::error(state.span(at), "a unit is made of names and whole powers, with no spaces")
            .hint("write it like `kg*m/s^2`"),
    });
    operator.ignore_then(refusal).or_not().ignored()
}
