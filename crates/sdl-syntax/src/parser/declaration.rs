//! The top level of a script, and the members of a type.

use chumsky::prelude::*;
use ecow::EcoString;

use super::expression::{expression, in_parentheses, named_arguments, sum};
use super::literal::plain_string;
use super::message;
use super::name::{new_name, soft_keyword, type_name, word};
use super::nesting::enclosed;
use super::recovery::{Bodies, sequence};
use super::rule::{BoxedRule, Rule, ahead, before, commas, fail, mistaken, token, token_as, token_if};
use super::state::State;
use super::statement::{block, braced, broken, semicolon, statement};
use super::type_expr::type_expr;
use crate::Diagnostic;
use crate::token::Kind;
use crate::tree::{
    BinaryOperator, Block, Domain, Expr, ExprKind, Function, Item, Member, Name, NamedType, PortKind, TypeDeclaration,
    TypeExpr, TypeExprKind, Variable,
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
        named_type().map(Item::NamedType),
        parts.type_declaration(members.clone()).map(Item::Type),
        statement(parts.expression.clone(), parts.block.clone()).map(Item::Statement),
    ));

    let bodies = Bodies { block: parts.block.ignored().boxed(), members: Some(members.ignored().boxed()) };
    let items = sequence(item, bodies, |names, span| Item::Statement(broken(names, span)));
    // A sequence ends at a `}`. At the top level that closes nothing, so it is reported and another sequence follows.
    let stray_brace = token_as(|state, at| {
        if state.kind(at) != Kind::CloseBrace {
            return None;
        }
        state.report(message::closes_nothing(state, at));
        Some(())
    });
    items
        .clone()
        .foldl(stray_brace.ignore_then(items).repeated(), |mut items, more| {
            items.extend(more);
            items
        })
        .boxed()
}

/// The keyword of a declaration. In `type = 1;` it was meant as a variable, so that is left to the rule for statements.
fn keyword<'a>(kind: Kind) -> impl Rule<'a, usize> {
    token_if(move |state, at| state.kind(at) == kind && !state.kind(at + 1).is_assignment())
}

/// Takes the keyword that starts a declaration, and gives the `///` comments before it.
fn documented<'a>(keyword: impl Rule<'a, usize>) -> impl Rule<'a, EcoString> {
    keyword.map_with(|at, extra| extra.state().doc(at))
}

fn import<'a>() -> BoxedRule<'a, Item> {
    let path = token_as(|state, at| {
        if state.kind(at) != Kind::String {
            return None;
        }
        let path = plain_string(state, at);
        state.lost_declarations |= path.is_none();
        Some(path)
    });
    keyword(Kind::Use)
        .ignore_then(soft_keyword("library").or_not())
        .then(path.required("a path in quotes, with no holes"))
        .located()
        .then_ignore(semicolon())
        .map(|((library, path), span)| match path {
            Some(path) => Item::Use { path, library: library.is_some(), span },
            None => Item::Statement(broken(vec![], span)),
        })
        .boxed()
}

fn named_type<'a>() -> BoxedRule<'a, NamedType> {
    let keyword = ahead(is_named_type).ignore_then(keyword(Kind::Type));
    group((documented(keyword), new_name("a type"), token(Kind::Assign).ignore_then(type_expr())))
        .located()
        .then_ignore(semicolon())
        .map(|((doc, name, ty), span)| NamedType { doc, name, ty, span })
        .boxed()
}

/// Whether `type Name =` starts at this token.
pub(super) fn is_named_type(state: &State, at: usize) -> bool {
    state.kind(at) == Kind::Type && state.kind(at + 1).is_word() && state.kind(at + 2) == Kind::Assign
}

/// What stands between the ends of a domain.
fn dots<'a>() -> impl Rule<'a, usize> {
    token(Kind::InclusiveRange).or(mistaken(Kind::Range, "..=", "a domain takes in both of its ends"))
}

/// Splits what follows the `=` of a `var` into its first value and its domain.
///
/// The value may be any expression, so `1 in [1, 2]` has been parsed as one `in`, and `1 in 0..=9` as `1 in 0` with 9
/// as `high`. An `in` stays a test if it is in parentheses, or if it has a list and the field is declared a `Bool`.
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
        if let ExprKind::List(choices) = &right.kind
            && !is_bool
        {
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
        let ty = token(Kind::Colon).ignore_then(type_expr());
        let default = token(Kind::Assign).ignore_then(self.sum.clone());
        let domain = token(Kind::In).ignore_then(self.domain());
        let has_either = before(Kind::Colon).or(before(Kind::Assign)).required("`:` and a type, or `=` and a default");
        let name = name.then_ignore(has_either);
        group((documented(keyword(Kind::Param)), name, ty.or_not(), default.or_not(), domain.or_not()))
            .then_ignore(semicolon())
            .map(|(doc, name, ty, default, domain)| Variable { doc, name, ty, default, domain })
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
        let arrow = token(Kind::Arrow).or(mistaken(Kind::Colon, "->", "the type of a result follows `->`"));
        let parameters = in_parentheses(parameter).required("`(`");
        let result = arrow.ignore_then(type_expr()).or_not();
        group((documented(keyword(Kind::Fn)), name, parameters, result, self.block.clone()))
            .located()
            .map(|((doc, name, parameters, result, body), span)| Function { doc, name, parameters, result, body, span })
            .boxed()
    }

    fn type_declaration(&self, members: BoxedRule<'a, Vec<Member>>) -> BoxedRule<'a, TypeDeclaration> {
        let base = token(Kind::Colon)
            .ignore_then(type_name().required("the name of a type"))
            .then(named_arguments(self.expression.clone(), "a base type").or_not());
        let name = type_name().or(new_name("a type"));
        group((documented(keyword(Kind::Type)), name, base.or_not(), members))
            .located()
            .map(|((doc, name, base, members), span)| {
                let (base, presets) = base.unzip();
                let presets = presets.flatten().unwrap_or_default();
                TypeDeclaration { doc, name, base, presets, members, span }
            })
            .boxed()
    }

    fn members(&self) -> BoxedRule<'a, Vec<Member>> {
        let name = word().required("a name").boxed();
        let no_member = fail(|state, at| {
            let message =
                "a type holds only `param`, `var`, `fn`, `on init`, `on step`, `state`, `input`, `output` and `rate`";
            match state.kind(at) {
                kind if kind.starts_statement() => Diagnostic::error(state.span(at), message)
                    .hint("a field is declared with `var`; what a new object does goes in `on init { … }`"),
                _ => message::expected(state, at, "a member"),
            }
        });
        let member = choice((
            self.param(name.clone()).map(Member::Param),
            self.field(name.clone()).map(Member::Var),
            self.port(name.clone()),
            self.rate(name.clone()),
            self.function(name).map(Member::Method),
            self.handler(),
            no_member,
        ));
        let bodies = Bodies { block: self.block.clone().ignored().boxed(), members: None };
        braced(sequence(member, bodies, |names, _| Member::Broken(names)))
    }

    fn field(&self, name: BoxedRule<'a, Name>) -> BoxedRule<'a, Variable> {
        let keyword = token(Kind::Var).or(mistaken(Kind::Let, "var", "a field is declared with `var`, not `let`"));
        let ty = token(Kind::Colon).ignore_then(type_expr());
        let value = token(Kind::Assign).required("`=` and a first value").ignore_then(self.expression.clone());
        let high = dots().ignore_then(self.sum.clone());
        group((documented(keyword), name, ty.or_not(), value, high.or_not()))
            .then_ignore(semicolon())
            .map_with(|(doc, name, ty, value, high), extra| {
                let (default, domain) = split_off_domain(extra.state(), ty.as_ref(), value, high);
                Variable { doc, name, ty, default: Some(default), domain }
            })
            .boxed()
    }

    fn port(&self, name: BoxedRule<'a, Name>) -> BoxedRule<'a, Member> {
        let ty = || token(Kind::Colon).ignore_then(type_expr()).or_not();
        let value = || token(Kind::Assign).ignore_then(self.expression.clone());
        let has_either = || before(Kind::Colon).or(before(Kind::Assign)).required("`:` and a type, or `=` and a value");
        let start = |word, kind| {
            group((documented(soft_keyword(word)), name.clone().then_ignore(has_either()), ty()))
                .map(move |(doc, name, ty)| (kind, Variable { doc, name, ty, default: None, domain: None }))
        };
        let state_or_input = start("state", PortKind::State).or(start("input", PortKind::Input)).then(value().or_not());
        let output = start("output", PortKind::Output).then(value().required("`=` and its equation").map(Some));
        state_or_input
            .or(output)
            .then_ignore(semicolon())
            .map(|((kind, variable), default)| Member::Port(kind, Variable { default, ..variable }))
            .boxed()
    }

    fn rate(&self, name: BoxedRule<'a, Name>) -> BoxedRule<'a, Member> {
        soft_keyword("rate")
            .ignore_then(name)
            .then_ignore(token(Kind::Assign).required("`=` and its equation"))
            .then(self.expression.clone())
            .then_ignore(semicolon())
            .map(|(state, value)| Member::Rate(state, value))
            .boxed()
    }

    fn handler(&self) -> BoxedRule<'a, Member> {
        let is_init = soft_keyword("init").to(true).or(soft_keyword("step").to(false));
        soft_keyword("on")
            .ignore_then(is_init.required("`init` or `step`"))
            .located()
            .then(self.block.clone())
            .map(|((is_init, span), body)| if is_init { Member::Init(span, body) } else { Member::Step(span, body) })
            .boxed()
    }
}
