//! `expect` and `record`.

use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, BinaryOperator as Operator, ExprKind, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use super::rules::Rule;
use super::scope::{Closure, Role};
use super::task::{start_watch, watch};
use crate::bytecode::{DataOp, DriverCall, Watch, WatchKind};
use crate::typed::{Expr, Kind, Statement};

const RULE: Rule = Rule::Condition { may_draw: false };

impl Checker<'_> {
    pub(super) fn expect(&mut self, condition: &tree::Expr, message: Option<&tree::Expr>, span: Span) -> Statement {
        let Closure { functions: [test, explain, margin], captures } =
            self.expectation(Role::Test, condition, message, span);
        let mut statements = Vec::new();
        let holds = Expr::new(Kind::Call(test, captures.clone()), Type::Bool, Span::default());
        let holds = self.store_in_temporary(holds, &mut statements);
        let explanation = Expr::new(Kind::Call(explain, captures.clone()), Type::list(Type::String), Span::default());
        let fail = Statement::driver_call(DriverCall::Fail, vec![explanation], condition.span);
        statements.push(Statement::driver_call(DriverCall::Expect { test, margin }, captures, span));
        statements.push(Statement::when(holds.not(), fail));
        Statement::Block(statements)
    }

    pub(super) fn always(&mut self, condition: &tree::Expr, message: Option<&tree::Expr>, span: Span) -> Expr {
        self.note_watcher(span);
        self.watch_expectation(WatchKind::Always, condition, None, message, span)
    }

    pub(super) fn eventually(
        &mut self,
        condition: &tree::Expr,
        within: Option<&tree::Expr>,
        message: Option<&tree::Expr>,
        span: Span,
    ) -> Expr {
        let within = within.map(|time| self.value_of_type(time, &Type::Number(Dimension::TIME)));
        let kind = WatchKind::Eventually { has_deadline: within.is_some() };
        self.watch_expectation(kind, condition, within, message, span)
    }

    fn watch_expectation(
        &mut self,
        kind: WatchKind,
        condition: &tree::Expr,
        within: Option<Expr>,
        message: Option<&tree::Expr>,
        span: Span,
    ) -> Expr {
        let Closure { functions: [test, then, margin], captures } =
            self.expectation(Role::Task("expect"), condition, message, span);
        start_watch(Watch { kind, test, then, margin: Some(margin) }, within, captures, span)
    }

    /// Makes three functions: the test, one that explains a failure by the message, the values and the condition's
    /// text, and one that gives the margin.
    fn expectation(
        &mut self,
        role: Role,
        condition: &tree::Expr,
        message: Option<&tree::Expr>,
        span: Span,
    ) -> Closure<3> {
        self.note(Effect::StartsTask, span, "`expect`");
        self.closure(role, span, |checker| {
            let reported = checker.diagnostics.len();
            let message = message.map_or(Expr::text("", span), |message| checker.value_of_type(message, &Type::String));
            let holds = checker.condition(condition);
            let test = checker.test_function(holds, RULE);
            // A condition has no effects, so its parts can be evaluated again to show them.
            let is_sound = checker.diagnostics.len() == reported;
            let values = if is_sound { checker.sides(condition) } else { Expr::broken(span) };
            let lines: Vec<_> = checker.sources.text(condition.span).lines().map(str::trim).collect();
            let parts = vec![message, values, Expr::text(&lines.join(" "), span)];
            let explanation = Expr::new(Kind::List(parts), Type::list(Type::String), span);
            let explain =
                checker.unnamed_function("a condition", span, vec![Statement::Return(Some(explanation))], None);
            let margin = checker.margin_of_checked(condition);
            [test, explain, checker.unnamed_function("a margin", span, vec![Statement::Return(Some(margin))], None)]
        })
    }

    /// Makes the text that gives the values on both sides of the comparison that is false.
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
                let sides = DataOp::Sides(left.ty.clone(), right.ty.clone());
                Expr::data(sides, vec![left, right], Type::String, span)
            }
        }
    }

    pub(super) fn record_series(&mut self, name: &Name, value: &tree::Expr, span: Span) -> Expr {
        self.note(Effect::StartsTask, span, "`record`");
        self.note_watcher(span);
        let mut dimension = Dimension::NONE;
        let Closure { functions: [sample], captures } = self.closure(Role::Task("record"), span, |checker| {
            let checked = checker.value(value);
            let Some((checked, found)) = checker.one_quantity(checked) else {
                return [checker.test_function(Expr::broken(span), RULE)];
            };
            dimension = found;
            checker.declare_series(name, found, value.span);
            [checker.test_function(checked, RULE)]
        });
        watch(WatchKind::Record(name.text.clone(), dimension), Closure { functions: [sample, sample], captures }, span)
    }

    fn declare_series(&mut self, name: &Name, dimension: Dimension, value: Span) {
        let earlier = *self.symbols.records.entry(name.text.clone()).or_insert(dimension);
        if earlier != dimension {
            let error = Diagnostic::error(
                value,
                format!("`{}` is recorded as `{}` elsewhere", name.text, Type::Number(earlier)),
            );
            self.report(
                error.label(format!("this is `{}`", Type::Number(dimension))).hint("give this series another name"),
            );
        }
    }
}
