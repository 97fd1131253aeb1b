//! The top level of a script, and the members of a type.

use chumsky::prelude::*;

use super::complaint;
use super::expression::{expression, named_arguments, sum};
use super::literal::plain_string;
use super::name::{new_name, type_name, word};
use super::nesting::enclosed;
use super::recovery::sequence;
use super::rule::{BoxedRule, Rule, commas, fault, in_parentheses, scan, slip, token, token_if};
use super::state::State;
use super::statement::{block, braced, broken, semicolon, statement};
use super::type_expr::type_expr;
use crate::Diagnostic;
use crate::token::Kind;
use crate::tree::{
    BinaryOperator, Block, Domain, Expr, ExprKind, Function, Item, Member, Name, TypeDeclaration, TypeExpr,
    TypeExprKind, Variable,
};

/// A whole script.
pub(super) fn items<'a>() -> BoxedRule<'a, Vec<Item>> {
    let block = block();
    let expression = expression(block.clone());
    let parts = Parts { sum: sum(expression.clone(), block.clone()), expression, block };
    let members = parts.members();
    let item = choice((
        import(),
        parts.scenario(),
        parts.param(new_name("a variable").boxed()).map(Item::Param),
        parts.function(new_name("a function").boxed()).map(Item::Function),
        parts.type_declaration(members.clone()).map(Item::Type),
        statement(parts.expression.clone(), parts.block.clone()).map(Item::Statement),
    ));

    let (block, members) = (parts.block.ignored().boxed(), members.ignored().boxed());
    let body = move |head| Some(if head == Kind::Type { members.clone() } else { block.clone() });
    let stray_brace = scan(|state, at| {
        (state.kind(at) == Kind::CloseBrace).then(|| (state.report(complaint::unmatched(state, at)), 1))
    });
    let run = sequence(item, body, |names, span| Item::Statement(broken(names, span)));
    run.clone()
        .foldl(stray_brace.ignore_then(run).repeated(), |mut items, more| {
            items.extend(more);
            items
        })
        .boxed()
}

/// The keyword of a declaration. In `type = 1;` it is a misnamed variable, which the rule for statements explains.
fn keyword<'a>(kind: Kind) -> impl Rule<'a, usize> {
    token_if(move |state, at| state.kind(at) == kind && !state.kind(at + 1).is_assignment())
}

fn import<'a>() -> BoxedRule<'a, Item> {
    let path = scan(|state, at| {
        let path = (state.kind(at) == Kind::String).then(|| plain_string(state, at))?;
        state.lost_declarations |= path.is_none();
        Some((path, 1))
    });
    keyword(Kind::Use)
        .ignore_then(token_if(|state, at| state.is_word(at, "library")).or_not())
        .then(path.required("a path in quotes, with no holes"))
        .located()
        .then_ignore(semicolon())
        .map(|((library, path), span)| match path {
            Some(path) => Item::Use { path, library: library.is_some(), span },
            None => Item::Statement(broken(vec![], span)),
        })
        .boxed()
}

/// What stands between the ends of a domain.
fn dots<'a>() -> impl Rule<'a, usize> {
    token(Kind::InclusiveRange).or(slip(Kind::Range, "a domain takes in both of its ends", "..="))
}

/// The first value of a `var` may be any expression, so its domain is first parsed as the right side of an `in`.
///
/// `high` is what has followed a `..=`. In parentheses, or for a field that is declared a `Bool`, `in` stays a test.
fn split_off_domain(
    state: &mut State,
    ty: Option<&TypeExpr>,
    value: Expr,
    high: Option<Expr>,
) -> (Expr, Option<Domain>) {
    let is_bool = ty.is_some_and(|ty| ty.kind == TypeExprKind::Named("Bool".into()));
    if let ExprKind::Binary { operator: BinaryOperator::In, left, right } = &value.kind
        && left.span.start == value.span.start
    {
        if let Some(high) = high {
            return (Expr::clone(left), Some(Domain::Range(Expr::clone(right), high)));
        }
        if let (ExprKind::List(choices), false) = (&right.kind, is_bool) {
            return (Expr::clone(left), Some(Domain::Choices(choices.clone(), right.span)));
        }
    } else if let Some(high) = high {
        let error = Diagnostic::error(value.span.to(high.span), "a range is no value");
        state.report(error.hint("a domain follows the first value, as in `var level = 1 in 0..=10;`"));
    }
    (value, None)
}

/// The rules that declarations are made of.
struct Parts<'a> {
    expression: BoxedRule<'a, Expr>,
    sum: BoxedRule<'a, Expr>,
    block: BoxedRule<'a, Block>,
}

impl<'a> Parts<'a> {
    fn scenario(&self) -> BoxedRule<'a, Item> {
        keyword(Kind::Scenario)
            .ignore_then(named_arguments(self.expression.clone(), "`scenario`").required("`(`"))
            .located()
            .then_ignore(semicolon())
            .map(|(settings, span)| Item::Scenario { settings, span })
            .boxed()
    }

    fn param(&self, name: BoxedRule<'a, Name>) -> BoxedRule<'a, Variable> {
        let default = token(Kind::Assign).ignore_then(self.sum.clone()).map(Some);
        let ty = token(Kind::Colon).ignore_then(type_expr()).map(Some);
        let type_and_default = ty
            .then(default.clone().or_not().map(Option::flatten))
            .or(default.map(|default| (None, default)))
            .required("`:` and a type, or `=` and a default");
        keyword(Kind::Param)
            .then(name)
            .then(type_and_default)
            .then(token(Kind::In).ignore_then(self.domain()).or_not())
            .then_ignore(semicolon())
            .map_with(|(((start, name), (ty, default)), domain), extra| Variable {
                doc: extra.state().doc(start),
                name,
                ty,
                default,
                domain,
            })
            .boxed()
    }

    fn domain(&self) -> BoxedRule<'a, Domain> {
        let choices = enclosed(Kind::OpenSquare, commas(self.expression.clone()), "`,` or `]`")
            .located()
            .map(|(choices, span)| Domain::Choices(choices, span));
        let range = self.sum.clone().then_ignore(dots().required("`..=`")).then(self.sum.clone());
        choices.or(range.map(|(low, high)| Domain::Range(low, high))).boxed()
    }

    fn function(&self, name: BoxedRule<'a, Name>) -> BoxedRule<'a, Function> {
        let parameter = new_name("a parameter")
            .then_ignore(token(Kind::Colon).required("`:` and the parameter's type, as in `x: Float`"))
            .then(type_expr())
            .then(token(Kind::Assign).ignore_then(self.expression.clone()).or_not())
            .map_with(|((name, ty), default), extra| {
                let start = extra.span().start;
                Variable { doc: extra.state().doc(start), name, ty: Some(ty), default, domain: None }
            });
        let arrow = token(Kind::Arrow).or(slip(Kind::Colon, "the type of a result follows `->`", "->"));
        keyword(Kind::Fn)
            .then(name)
            .then(in_parentheses(parameter).required("`(`"))
            .then(arrow.ignore_then(type_expr()).or_not())
            .then(self.block.clone())
            .located()
            .map_with(|(((((start, name), parameters), result), body), span), extra| Function {
                doc: extra.state().doc(start),
                span,
                name,
                parameters,
                result,
                body,
            })
            .boxed()
    }

    fn type_declaration(&self, members: BoxedRule<'a, Vec<Member>>) -> BoxedRule<'a, TypeDeclaration> {
        let base = token(Kind::Colon)
            .ignore_then(type_name().required("the name of a type"))
            .then(named_arguments(self.expression.clone(), "a base type").or_not());
        keyword(Kind::Type)
            .then(type_name().or(new_name("a type")))
            .then(base.or_not())
            .then(members)
            .located()
            .map_with(|((((start, name), base), members), span), extra| {
                let (base, presets) = base.unzip();
                let presets = presets.flatten().unwrap_or_default();
                TypeDeclaration { doc: extra.state().doc(start), name, base, presets, members, span }
            })
            .boxed()
    }

    fn members(&self) -> BoxedRule<'a, Vec<Member>> {
        let name = word().required("a name").boxed();
        let no_member = fault(|state, at| {
            let message = "a type holds only `param`, `var`, `fn`, `on init` and `on step`";
            match state.kind(at) {
                kind if kind.starts_statement() => Diagnostic::error(state.span(at), message)
                    .hint("a field is declared with `var`; what a new object does goes in `on init { … }`"),
                _ => complaint::expected(state, at, "a member"),
            }
        });
        let member = choice((
            self.param(name.clone()).map(Member::Param),
            self.field(name.clone()).map(Member::Var),
            self.function(name).map(Member::Method),
            self.handler(),
            no_member,
        ));
        let block = self.block.clone().ignored().boxed();
        let body = move |head| (head != Kind::Type).then(|| block.clone());
        braced(sequence(member, body, |names, _| Member::Broken(names)))
    }

    fn field(&self, name: BoxedRule<'a, Name>) -> BoxedRule<'a, Variable> {
        token(Kind::Var)
            .or(slip(Kind::Let, "a field is declared with `var`, not `let`", "var"))
            .then(name)
            .then(token(Kind::Colon).ignore_then(type_expr()).or_not())
            .then_ignore(token(Kind::Assign).required("`=` and a first value"))
            .then(self.expression.clone())
            .then(dots().ignore_then(self.sum.clone()).or_not())
            .then_ignore(semicolon())
            .map_with(|((((start, name), ty), value), high), extra| {
                let (default, domain) = split_off_domain(extra.state(), ty.as_ref(), value, high);
                Variable { doc: extra.state().doc(start), name, ty, default: Some(default), domain }
            })
            .boxed()
    }

    fn handler(&self) -> BoxedRule<'a, Member> {
        let named = |word| token_if(move |state, at| state.is_word(at, word));
        let is_init = named("init").to(true).or(named("step").to(false));
        named("on")
            .ignore_then(is_init.required("`init` or `step`"))
            .located()
            .then(self.block.clone())
            .map(|((is_init, span), body)| if is_init { Member::Init(span, body) } else { Member::Step(span, body) })
            .boxed()
    }
}
