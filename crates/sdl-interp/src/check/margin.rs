//! Turns the condition of an `expect` into an expression for its margin: how far it is from being false.
//!
//! The sign of a margin is the truth of its condition, also at zero. So `5 >= 5` has the margin 0, and `5 > 5` has -0.

use std::cmp::{max_by, min_by};

use sdl_sim::Type;
use sdl_sim::engine::Measured;
use sdl_syntax::Span;
use sdl_syntax::tree::{self, BinaryOperator as Operator, ExprKind};

use super::Checker;
use crate::arithmetic::{Binary, Unary};
use crate::builtins::Kernel;
use crate::bytecode::{DataOp, Native};
use crate::typed::{Expr, Kind, Statement};

impl Checker<'_> {
    /// The condition must have been checked already. Whatever there is to say about it has been said then.
    pub(super) fn margin_of_checked(&mut self, condition: &tree::Expr) -> Expr {
        let reported = self.diagnostics.len();
        let equalities = std::mem::take(&mut self.equalities.sides);
        let margin = self.margin(condition);
        self.equalities.sides = equalities;
        self.diagnostics.truncate(reported);
        margin
    }

    fn margin(&mut self, condition: &tree::Expr) -> Expr {
        let span = condition.span;
        crate::with_stack_room(|| match &condition.kind {
            ExprKind::Not(operand) => Expr::unary(Unary::Negate, self.margin(operand), Type::FLOAT, span),
            ExprKind::Binary { operator: operator @ (Operator::And | Operator::Or), left, right } => {
                let [left, right] = [left, right].map(|side| self.margin(side));
                self.margin_of_both(*operator, left, right, span)
            }
            ExprKind::Binary { operator, left, right } if *operator != Operator::In => {
                self.margin_of_comparison(*operator, [left, right], span)
            }
            _ => {
                let flag = self.condition(condition);
                if let Kind::Data(DataOp::Builtin(routine), _) = &flag.kind
                    && routine.name == "any"
                    && let ExprKind::Call { arguments, .. } = &condition.kind
                    && let Some(margin) = self.margin_of_any(&arguments[0].value)
                {
                    return margin;
                }
                let distance = self.distance_from_a_model(&flag).unwrap_or_else(|| Expr::float(f64::INFINITY, span));
                signed(flag, distance)
            }
        })
    }

    /// `and` takes the least of two margins, and `or` the greatest.
    fn margin_of_both(&mut self, operator: Operator, left: Expr, right: Expr, span: Span) -> Expr {
        let (kernel, decisive) = if operator == Operator::And {
            (Kernel::new("least", false, |_, [a, b]| Ok(min_by(a, b, f64::total_cmp))), f64::NEG_INFINITY)
        } else {
            (Kernel::new("greatest", false, |_, [a, b]| Ok(max_by(a, b, f64::total_cmp))), f64::INFINITY)
        };
        let mut before = Vec::new();
        let left = self.store_in_temporary(left, &mut before);
        // A guard such as `exists(car)` decides the margin alone, and the side that it guards would give an error.
        let decides = Expr::binary(Binary::Equal, [left.clone(), Expr::float(decisive, span)], Type::Bool, span);
        let both = Expr::kernel(kernel, vec![left.clone(), right], Type::FLOAT, span);
        Expr::new(Kind::If(vec![(decides, left)], Box::new(both)), Type::FLOAT, span).after(before)
    }

    fn margin_of_comparison(&mut self, operator: Operator, sides: [&tree::Expr; 2], span: Span) -> Expr {
        let sides = sides.map(|side| self.value(side));
        if !sides.iter().all(|side| side.ty.is_number()) {
            return signed(self.operate(operator, sides, span), Expr::float(f64::INFINITY, span));
        }
        let mut before = Vec::new();
        // A side that may be slow is evaluated once. Times keep their shape, since that decides how they are compared.
        let sides = sides.map(|side| {
            let is_arithmetic =
                side.all(&|kind| !matches!(kind, Kind::Call(..) | Kind::CallMethod { .. } | Kind::Data(..)));
            if is_arithmetic { side } else { self.store_in_temporary(side, &mut before) }
        });
        let holds = self.operate(operator, sides.clone(), span);
        let is_exact =
            matches!(operator, Operator::Equal | Operator::NotEqual) && sides.iter().all(|side| side.ty == Type::Int);
        let numbers = sides.map(|side| Expr { ty: Type::FLOAT, ..self.widen(side) });
        let mut distance = Expr::binary(Binary::Subtract, numbers, Type::FLOAT, span);
        if is_exact {
            // Two equal lanes or counts are no near miss, and their margin of 0 would hide every other.
            let kernel = Kernel::new("unless_equal", false, |_, [difference]: [f64; 1]| {
                Ok(if difference == 0.0 { f64::INFINITY } else { difference })
            });
            distance = Expr::kernel(kernel, vec![distance], Type::FLOAT, span);
        }
        signed(holds, distance).after(before)
    }

    /// `any` takes the greatest margin, if its list is written in the call.
    fn margin_of_any(&mut self, list: &tree::Expr) -> Option<Expr> {
        let span = list.span;
        let local = self.new_local(Type::FLOAT);
        let greatest = self.read_local(local, span);
        let take_in = |checker: &mut Self, item: &tree::Expr| {
            let margin = checker.margin(item);
            Statement::Assign(greatest.clone(), checker.margin_of_both(Operator::Or, greatest.clone(), margin, span))
        };
        let mut statements = vec![Statement::Let(local, Expr::float(f64::NEG_INFINITY, span))];
        match &list.kind {
            ExprKind::List(items) => statements.extend(items.iter().map(|item| take_in(self, item))),
            ExprKind::Comprehension { element, variable, source, filter } => {
                statements.push(self.for_loop(variable, source, |checker| match filter {
                    Some(filter) => vec![Statement::when(checker.condition(filter), take_in(checker, element))],
                    None => vec![take_in(checker, element)],
                }));
            }
            _ => return None,
        }
        Some(greatest.after(statements))
    }

    /// How far a model's field or function, such as `crashed`, is from its other value, if the model can tell.
    fn distance_from_a_model(&self, flag: &Expr) -> Option<Expr> {
        let (measured, operands) = match &flag.kind {
            Kind::Field(object, field) => (Measured::Field(*field), vec![(**object).clone()]),
            Kind::Data(DataOp::Query(native), operands) => (Measured::Function(native.function), operands.clone()),
            _ => return None,
        };
        let function = *self.registry.margins.get(&measured)?;
        Some(Expr::data(DataOp::Query(Native::new(function, false)), operands, Type::FLOAT, flag.span))
    }
}

/// The size of `distance`, with the sign of `holds`. A NaN is no near miss, so it counts as infinite.
fn signed(holds: Expr, distance: Expr) -> Expr {
    let span = holds.span;
    let kernel = Kernel::new("signed", false, |_, [sign, distance]: [f64; 2]| {
        Ok(if distance.is_nan() { f64::INFINITY } else { distance }.copysign(sign))
    });
    let sign = Kind::If(vec![(holds, Expr::float(1.0, span))], Box::new(Expr::float(-1.0, span)));
    Expr::kernel(kernel, vec![Expr::new(sign, Type::FLOAT, span), distance], Type::FLOAT, span)
}
