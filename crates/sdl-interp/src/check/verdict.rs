//! `expect` and `record`.

use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, BinaryOperator as Operator, ExprKind, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::{Effect, Rule};
use super::scope::Role;
use super::statement::perform;
use super::task::watch;
use crate::bytecode::{Builtin, DriverCall, FunctionId, WatchKind};
use crate::typed::{Expr, Kind, Statement};

const RULE: Rule = Rule::Condition { may_draw: false };

impl Checker<'_> {
    pub(super) fn expect(&mut self, condition: &tree::Expr, message: Option<&tree::Expr>, span: Span) -> Statement {
        let ([test, explain], captures) = self.expectation(Role::Test, condition, message, span);
        let holds = Expr::new(Kind::Call(test, captures.clone()), Type::Bool, Span::default());
        let explanation = Expr::new(Kind::Call(explain, captures), Type::list(Type::String), Span::default());
        let (pass, fail) =
            (perform(DriverCall::Pass, Vec::new(), span), perform(DriverCall::Fail, vec![explanation], condition.span));
        Statement::If(vec![(holds, vec![pass])], vec![fail])
    }

    pub(super) fn always(
        &mut self,
        condition: &tree::Expr,
        message: Option<&tree::Expr>,
        span: Span,
    ) -> (DriverCall, Vec<Expr>) {
        self.note_watcher(span);
        let (functions, captures) = self.expectation(Role::Task("expect"), condition, message, span);
        watch(WatchKind::Always, functions, None, captures, span)
    }

    pub(super) fn eventually(
        &mut self,
        condition: &tree::Expr,
        within: Option<&tree::Expr>,
        message: Option<&tree::Expr>,
        span: Span,
    ) -> (DriverCall, Vec<Expr>) {
        let within = within.map(|time| self.value_of_type(time, &Type::Number(Dimension::TIME)));
        let (functions, captures) = self.expectation(Role::Task("expect"), condition, message, span);
        watch(WatchKind::Eventually { has_deadline: within.is_some() }, functions, within, captures, span)
    }

    /// The test, and a function that gives the message, the values and the condition's text once it has failed.
    fn expectation(
        &mut self,
        role: Role,
        condition: &tree::Expr,
        message: Option<&tree::Expr>,
        span: Span,
    ) -> ([FunctionId; 2], Vec<Expr>) {
        self.note(Effect::Starts, span, "`expect`");
        self.closure(role, span, |checker| {
            let reported = checker.diagnostics.len();
            let message = message.map_or(Expr::text("", span), |message| checker.value_of_type(message, &Type::String));
            let holds = checker.condition(condition);
            let test = checker.test(holds, RULE);
            // A condition has no effects, so its parts can be evaluated again to show them.
            let values =
                if checker.diagnostics.len() == reported { checker.sides(condition) } else { Expr::broken(span) };
            let lines: Vec<_> = checker.sources.text(condition.span).lines().map(str::trim).collect();
            let parts = vec![message, values, Expr::text(&lines.join(" "), span)];
            let explanation = Expr::new(Kind::List(parts), Type::list(Type::String), span);
            [test, checker.unnamed_function("a condition", span, vec![Statement::Return(Some(explanation))], None)]
        })
    }

    /// The text that gives the values on both sides of the comparison that is false.
    fn sides(&mut self, condition: &tree::Expr) -> Expr {
        let span = condition.span;
        let ExprKind::Binary { operator, left, right } = &condition.kind else { return Expr::text("", span) };
        match operator {
            Operator::Or => Expr::text("", span),
            Operator::And => {
                let arm = (self.condition(left), self.sides(right));
                Expr::new(Kind::If(vec![arm], Box::new(self.sides(left))), Type::String, span)
            }
            _ => {
                let [left, right] = [left, right].map(|side| self.value(side));
                let sides = Builtin::Sides(left.ty.clone(), right.ty.clone());
                Expr::new(Kind::Builtin(sides, vec![left, right]), Type::String, span)
            }
        }
    }

    pub(super) fn record_series(&mut self, name: &Name, value: &tree::Expr, span: Span) -> (DriverCall, Vec<Expr>) {
        self.note(Effect::Starts, span, "`record`");
        self.note_watcher(span);
        let mut dimension = None;
        let ([sample], captures) = self.closure(Role::Task("record"), span, |checker| {
            let value = checker.value(value);
            let value = checker.quantities(vec![value]).map_or(Expr::broken(span), |(mut value, found)| {
                dimension = Some(found);
                value.remove(0)
            });
            [checker.test(value, RULE)]
        });
        if let Some(dimension) = dimension {
            let earlier = *self.symbols.records.entry(name.text.clone()).or_insert(dimension);
            if earlier != dimension {
                let (name, earlier) = (&name.text, Type::Number(earlier));
                let error = Diagnostic::error(value.span, format!("`{name}` is recorded as `{earlier}` elsewhere"));
                self.report(
                    error.label(format!("this is `{}`", Type::Number(dimension))).hint("give this series another name"),
                );
            }
        }
        watch(
            WatchKind::Record(name.text.clone(), dimension.unwrap_or_default()),
            [sample, sample],
            None,
            captures,
            span,
        )
    }
}
