//! Refuses `time == 2 s` if no step falls on that moment, since the comparison could never be true.
//!
//! A host may give a run another step, so the checker only collects the moments. They are judged when the run starts.

use sdl_sim::engine::{Clock, Map};
use sdl_sim::{Dimension, Type, Value};
use sdl_syntax::{Diagnostic, Span};

use super::{Checker, Mode};
use crate::arithmetic::{Binary, TimeOperation};
use crate::typed::{Expr, GlobalId, Kind, LocalId, Statement};

const TIME: Type = Type::Number(Dimension::TIME);

#[derive(Clone, Default)]
pub struct Moments {
    moments: Vec<(Span, Seconds)>,
    /// The step that the script gives, if that is a constant.
    pub own_step: Option<f64>,
}

#[derive(Clone, Copy)]
enum Seconds {
    Constant(f64),
    /// It depends on `param`s, so it is computed along with them.
    Computed(GlobalId),
}

/// The comparisons of times that the checker has met, and what it knows of the variables in them.
#[derive(Default)]
pub struct Equalities {
    /// The two sides of each `==` and `!=` of times.
    pub sides: Vec<(Span, [Expr; 2])>,
    /// The variables that start as `time` or as a constant time.
    first_values: Map<Variable, Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variable {
    Local(LocalId),
    Global(GlobalId),
}

impl Moments {
    /// The errors that can be found before the run, for a step that is given or else for the script's own.
    pub fn errors_at(&self, step: Option<f64>) -> Vec<Diagnostic> {
        let clock = step.or(self.own_step).and_then(|step| Clock::new(step).ok());
        clock.map(|clock| self.errors(&clock, |_| None)).unwrap_or_default()
    }

    pub fn errors(&self, clock: &Clock, value_of: impl Fn(GlobalId) -> Option<f64>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for &(span, seconds) in &self.moments {
            let seconds = match seconds {
                Seconds::Constant(seconds) => Some(seconds),
                Seconds::Computed(global) => value_of(global),
            };
            let Some(seconds) = seconds.map(f64::abs) else { continue };
            if !seconds.is_finite() || clock.falls_on(seconds) {
                continue;
            }
            let [moment, step] = [seconds, clock.dt()].map(|time| Value::Quantity(time, Dimension::TIME));
            let error = Diagnostic::error(
                span,
                format!("the two sides are never equal: {moment} is no multiple of the step, {step}"),
            );
            errors.push(error.hint("compare with `>=`, use `at` or `wait`, or choose a step that divides it"));
        }
        errors
    }
}

impl Checker<'_> {
    pub(super) fn note_first_time(&mut self, variable: Variable, value: &Expr) {
        let is_param = matches!(variable, Variable::Global(id) if self.symbols.globals[id.index()].is_param);
        if value.ty == TIME && !is_param && matches!(value.kind, Kind::Time | Kind::Constant(_)) {
            self.equalities.first_values.insert(variable, value.clone());
        }
    }

    pub(super) fn note_equality(&mut self, sides: &[Expr; 2], span: Span) {
        let mentions_time = |side: &Expr| !side.all(&|kind| !matches!(kind, Kind::Time));
        // The condition of an `expect` is checked twice, and must be noted only once.
        let is_new = self.equalities.sides.last().is_none_or(|(last, _)| *last != span);
        if sides[0].ty == TIME && sides.iter().any(mentions_time) && is_new {
            self.equalities.sides.push((span, sides.clone()));
        }
    }

    /// Runs last, when it is known which variables never change. Adds the statements that compute moments to `prelude`.
    pub(super) fn moments(&mut self, prelude: &mut Vec<Statement>) -> Moments {
        let mut moments = Vec::new();
        for (span, [left, right]) in std::mem::take(&mut self.equalities.sides) {
            let (Some(left), Some(right)) = (self.without_whole_steps(&left), self.without_whole_steps(&right)) else {
                continue;
            };
            let moment = Expr::binary(Binary::Subtract, [right, left], TIME, span);
            if let Some(word) = moment.constant_word() {
                moments.push((span, Seconds::Constant(f64::from_bits(word))));
            } else if self.mode == Mode::File {
                let global = self.add_global("a moment", TIME, true);
                prelude.push(Statement::Define(global, moment));
                moments.push((span, Seconds::Computed(global)));
            }
        }
        Moments { moments, own_step: None }
    }

    /// A sum of times without its terms that are whole numbers of steps, if the rest is known before the run.
    fn without_whole_steps(&self, time: &Expr) -> Option<Expr> {
        let unchanged = match time.kind {
            Kind::Local(id) if !self.local(id).assigned => Some(Variable::Local(id)),
            Kind::Global { id, .. } if self.symbols.globals[id.index()].assigned_at.is_none() => {
                Some(Variable::Global(id))
            }
            _ => None,
        };
        if let Some(first_value) = unchanged.and_then(|variable| self.equalities.first_values.get(&variable)) {
            return self.without_whole_steps(first_value);
        }
        match &time.kind {
            Kind::Time | Kind::Dt => Some(Expr::word(0, TIME, time.span)),
            Kind::TimeOperation(operation @ (TimeOperation::Add | TimeOperation::Subtract), terms) => {
                let terms = [self.without_whole_steps(&terms[0])?, self.without_whole_steps(&terms[1])?];
                Some(Expr::binary(operation.on_plain_numbers(), terms, TIME, time.span))
            }
            _ => self.is_known_before_the_run(time).then(|| time.clone()),
        }
    }
}

/// What two times are compared by. If one goes along with `time`, a run can foresee when the comparison changes.
pub(super) fn difference_of_times(sides: [Expr; 2], span: Span) -> Expr {
    match direction_of_sum(&sides, false) {
        Some(rises) => {
            Expr::new(Kind::TimeOperation(TimeOperation::Compare { rises }, Box::new(sides)), Type::FLOAT, span)
        }
        None => Expr::binary(Binary::TimeDifference, sides, Type::FLOAT, span),
    }
}

/// Whether an expression rises or falls with `time`, if it is a sum with that as one of its terms.
fn direction(expr: &Expr) -> Option<bool> {
    match &expr.kind {
        Kind::Time => Some(true),
        Kind::TimeOperation(TimeOperation::Add, terms) => direction_of_sum(terms, true),
        Kind::TimeOperation(TimeOperation::Subtract, terms) => direction_of_sum(terms, false),
        _ => None,
    }
}

fn direction_of_sum([first, second]: &[Expr; 2], adds: bool) -> Option<bool> {
    direction(first).or_else(|| Some(direction(second)? == adds))
}
