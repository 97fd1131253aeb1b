//! Operators, and the dimensions of their results.

use sdl_sim::engine::{Datum, Layout};
use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, BinaryOperator as Operator, ExprKind};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::coerce::is_plain;
use super::habit::GRAM_IS_NO_GRAVITY;
use super::moments::difference_of_times;
use crate::arithmetic::{Binary, TimeOperation, Unary};
use crate::builtins::contains_text;
use crate::bytecode::DataOp;
use crate::typed::{Expr, Kind};

const TIME: Type = Type::Number(Dimension::TIME);

impl Checker<'_> {
    pub(super) fn negate(&mut self, operand: &tree::Expr, span: Span) -> Expr {
        let operand = self.value(operand);
        match operand.ty.clone() {
            _ if matches!(operand.kind, Kind::Zero) || operand.is_broken() => Expr { span, ..operand },
            Type::Int => Expr::unary(Unary::NegateInt, operand, Type::Int, span),
            ty @ Type::Number(_) => Expr::unary(Unary::Negate, operand, ty, span),
            ty @ Type::Vector(_) => {
                let minus_one = Expr::float(-1.0, span);
                Expr::new(Kind::Componentwise(Binary::Multiply, Box::new([operand, minus_one])), ty, span)
            }
            ty => self.fail(Diagnostic::error(span, format!("cannot negate `{ty}`"))),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, left: &tree::Expr, right: &tree::Expr, span: Span) -> Expr {
        if let Operator::And | Operator::Or = operator {
            let operands = [self.condition(left), self.condition(right)];
            return logical(operator == Operator::And, operands, span);
        }
        let operands = [self.value(left), self.value(right)];
        if operator == Operator::Power && !operands.iter().any(Expr::is_broken) {
            return self.power(operands, integer_literal(right), span);
        }
        self.operate(operator, operands, span)
    }

    pub(super) fn operate(&mut self, operator: Operator, operands: [Expr; 2], span: Span) -> Expr {
        if operands.iter().any(Expr::is_broken) {
            return Expr::broken(span);
        }
        let types = operands.each_ref().map(|operand| operand.ty.clone());
        let result = match operator {
            Operator::Multiply | Operator::Divide => self.product(operator, operands, span),
            Operator::In if types == [Type::String, Type::String] => {
                Some(Expr::data(DataOp::Builtin(contains_text()), operands.into(), Type::Bool, span))
            }
            Operator::In => self.membership(operands, span),
            _ => self.operate_on_one_type(operator, operands, span),
        };
        result.unwrap_or_else(|| self.fail(self.wrong_operands(operator, &types, span)))
    }

    fn wrong_operands(&self, operator: Operator, [left, right]: &[Type; 2], span: Span) -> Diagnostic {
        let error = Diagnostic::error(span, format!("`{}` cannot take `{left}` and `{right}`", operator.symbol()));
        if self.takes_grams_for_gravity(span, left, right) || self.takes_grams_for_gravity(span, right, left) {
            return error.label(GRAM_IS_NO_GRAVITY);
        }
        match (operator, left, right) {
            (Operator::Add, Type::String, _) | (Operator::Add, _, Type::String) => {
                error.hint("put a value into text with a hole: \"gap {gap}\"")
            }
            (Operator::Add, Type::List(_), _) => error.hint("`xs.push(x)` adds one element, and `+` joins two lists"),
            (Operator::Multiply, Type::Vector(_), Type::Vector(_)) => {
                error.hint("`dot(a, b)` gives the scalar product")
            }
            (_, Type::Number(_), Type::Number(_)) | (_, Type::Vector(_), Type::Vector(_)) => {
                error.label("the two sides must have the same dimension")
            }
            _ => self.explain_redefinition(self.explain_redefinition(error, left), right),
        }
    }

    /// The operators whose sides must have one type. Gives `None` if the operator cannot take these.
    fn operate_on_one_type(&mut self, operator: Operator, [left, right]: [Expr; 2], span: Span) -> Option<Expr> {
        let ty = self.join(&left.ty, &right.ty);
        // Where only a unit is missing, coercion has the better message.
        let lacks_unit = |side: &Expr| is_plain(&side.ty) && matches!(ty, Type::Number(_));
        if ![&left, &right].into_iter().all(|side| lacks_unit(side) || self.fits(side, &ty)) {
            return None;
        }
        let operands = [self.coerce(left, &ty), self.coerce(right, &ty)];
        if operands.iter().any(Expr::is_broken) {
            return Some(Expr::broken(span));
        }
        if let Operator::Equal | Operator::NotEqual = operator {
            self.note_equality(&operands, span);
            self.refuse_text_outside_domain(&operands[0], &operands[1]);
            self.refuse_text_outside_domain(&operands[1], &operands[0]);
        }
        if ty == TIME {
            return self.of_times(operator, operands, span);
        }
        let pick = |for_ints, for_floats| match ty {
            Type::Int => Some(for_ints),
            Type::Number(_) => Some(for_floats),
            _ => None,
        };
        let (operation, result) = match (operator, &ty) {
            (Operator::Equal, _) => return Some(equality(operands, &ty, span)),
            (Operator::NotEqual, _) => return Some(equality(operands, &ty, span).not()),
            (Operator::Add, Type::String | Type::List(_)) => return Some(joined(operands, ty, span)),
            (Operator::Add | Operator::Subtract, Type::Vector(_)) => {
                let operation = if operator == Operator::Add { Binary::Add } else { Binary::Subtract };
                return Some(Expr::new(Kind::Componentwise(operation, Box::new(operands)), ty, span));
            }
            (Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual, Type::String) => {
                let order = Expr::data(DataOp::CompareText, operands.into(), Type::Int, span);
                return self.operate_on_one_type(operator, [order, Expr::word(0, Type::Int, span)], span);
            }
            (Operator::Add, _) => (pick(Binary::AddInt, Binary::Add)?, ty),
            (Operator::Subtract, _) => (pick(Binary::SubtractInt, Binary::Subtract)?, ty),
            (Operator::Remainder, _) => (pick(Binary::RemainderInt, Binary::Remainder)?, ty),
            (Operator::Less, _) => (pick(Binary::LessInt, Binary::Less)?, Type::Bool),
            (Operator::LessOrEqual, _) => (pick(Binary::LessOrEqualInt, Binary::LessOrEqual)?, Type::Bool),
            (Operator::Greater, _) => (pick(Binary::GreaterInt, Binary::Greater)?, Type::Bool),
            (Operator::GreaterOrEqual, _) => (pick(Binary::GreaterOrEqualInt, Binary::GreaterOrEqual)?, Type::Bool),
            _ => return None,
        };
        Some(Expr::binary(operation, operands, result, span))
    }

    /// Times are rounded to floats, so they have operations of their own, which keep that rounding from moving a moment
    /// to another step.
    fn of_times(&mut self, operator: Operator, operands: [Expr; 2], span: Span) -> Option<Expr> {
        let operation = match operator {
            Operator::Add => TimeOperation::Add,
            Operator::Subtract => TimeOperation::Subtract,
            Operator::Remainder => TimeOperation::Remainder,
            // The language promises that `n * dt` is the plain product of two floats, so `==` compares it exactly.
            Operator::Equal | Operator::NotEqual if operands.iter().any(is_multiple_of_dt) => {
                let floats = operands.map(|operand| Expr { ty: Type::FLOAT, ..operand });
                return self.operate_on_one_type(operator, floats, span);
            }
            _ => {
                let difference = difference_of_times(operands, span);
                return self.operate_on_one_type(operator, [difference, Expr::word(0, Type::FLOAT, span)], span);
            }
        };
        Some(if operands.iter().all(|operand| operand.constant_word().is_some()) {
            Expr::binary(operation.on_plain_numbers(), operands, TIME, span)
        } else {
            Expr::new(Kind::TimeOperation(operation, Box::new(operands)), TIME, span)
        })
    }

    /// Refuses to compare a field or a `param` with a text outside its domain, which it can never equal.
    fn refuse_text_outside_domain(&mut self, value: &Expr, other: &Expr) {
        let Kind::Constant(text @ Datum::Text(_)) = &other.kind else { return };
        let field = match &value.kind {
            Kind::Field(_, field) => Some(&self.registry.placed(*field).field),
            Kind::Global { id, .. } => {
                self.symbols.params.values().find(|input| input.global == *id).map(|input| &input.field)
            }
            Kind::Member(record, index) if let Type::Record(fields) = &record.ty => fields.get(*index as usize),
            _ => None,
        };
        let Some(field) = field else { return };
        let (Some(domain), Err(fault)) = (field.domain(), text.check_domain(field)) else { return };
        let message =
            format!("`{}` is always in {domain}, so it is never {}", field.name(), text.to_value(&Type::String));
        let error = Diagnostic::error(other.span, message).lint();
        self.report(match fault.nearest() {
            Some(nearest) => error.meant(nearest),
            None => error,
        });
    }

    fn product(&mut self, operator: Operator, operands: [Expr; 2], span: Span) -> Option<Expr> {
        let multiplies = operator == Operator::Multiply;
        let operation = if multiplies { Binary::Multiply } else { Binary::Divide };
        if multiplies && operands.iter().all(|operand| operand.ty == Type::Int) {
            return Some(Expr::binary(Binary::MultiplyInt, operands, Type::Int, span));
        }
        let operands = operands.map(|operand| self.widen(operand));
        let (a, b, is_vector) = match (&operands[0].ty, &operands[1].ty) {
            (Type::Number(a), Type::Number(b)) => (a, b, false),
            (Type::Vector(a), Type::Number(b)) => (a, b, true),
            (Type::Number(a), Type::Vector(b)) if multiplies => (a, b, true),
            _ => return None,
        };
        Some(match self.dimension_of_product(*a, *b, if multiplies { 1 } else { -1 }, span) {
            None => Expr::broken(span),
            Some(dimension) if is_vector => {
                Expr::new(Kind::Componentwise(operation, Box::new(operands)), Type::Vector(dimension), span)
            }
            Some(_) if !multiplies && operands.iter().all(|operand| operand.ty == TIME) => {
                Expr::binary(Binary::TimeRatio, operands, Type::FLOAT, span)
            }
            Some(dimension) => Expr::binary(operation, operands, Type::Number(dimension), span),
        })
    }

    /// The dimension of `a` times a power of `b`. If an exponent grows too large, it reports that.
    pub fn dimension_of_product(&mut self, a: Dimension, b: Dimension, power: i64, span: Span) -> Option<Dimension> {
        let dimension = a.times(b, power);
        if dimension.is_none() {
            self.report(Diagnostic::error(span, "the dimension of this has an exponent beyond 127"));
        }
        dimension
    }

    fn power(&mut self, [base, exponent]: [Expr; 2], literal: Option<i64>, span: Span) -> Expr {
        let Some((base, dimension)) = self.one_quantity(base) else { return Expr::broken(span) };
        let dimension = match literal {
            _ if dimension == Dimension::NONE => Some(dimension),
            Some(power) => self.dimension_of_product(Dimension::NONE, dimension, power, span),
            None => {
                let error = Diagnostic::error(exponent.span, "the exponent of a quantity must be an integer literal");
                self.report(error.hint("the dimension of the result is needed before the run; `sqrt` halves one"));
                None
            }
        };
        let exponent = self.coerce(exponent, &Type::FLOAT);
        let Some(ty) = dimension.map(Type::Number) else { return Expr::broken(span) };
        if literal == Some(2) {
            Expr::unary(Unary::Square, base, ty, span)
        } else {
            Expr::binary(Binary::Power, [base, exponent], ty, span)
        }
    }

    fn membership(&mut self, [item, list]: [Expr; 2], span: Span) -> Option<Expr> {
        if let Type::Map(..) = list.ty {
            return Some(self.map_membership(item, list, span));
        }
        let Type::List(element) = &list.ty else { return None };
        let element = self.join(element, &item.ty);
        let list_type = Type::list(element.clone());
        if !self.fits(&list, &list_type) {
            return None;
        }
        let operands = vec![self.coerce(item, &element), self.coerce(list, &list_type)];
        if let Kind::List(choices) = &operands[1].kind {
            for choice in choices {
                self.refuse_text_outside_domain(&operands[0], choice);
                self.note_equality(&[operands[0].clone(), choice.clone()], choice.span);
            }
        }
        Some(Expr::data(DataOp::Contains(element), operands, Type::Bool, span))
    }

    /// Makes an `Int` a `Float`, and leaves anything else.
    pub(super) fn widen(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Int { self.coerce(value, &Type::FLOAT) } else { value }
    }

    pub(super) fn one_quantity(&mut self, value: Expr) -> Option<(Expr, Dimension)> {
        let (mut values, dimension) = self.quantities(vec![value])?;
        Some((values.pop()?, dimension))
    }

    /// Converts values to floats of one dimension.
    pub(super) fn quantities(&mut self, values: Vec<Expr>) -> Option<(Vec<Expr>, Dimension)> {
        if let Some(other) = values.iter().find(|value| !value.ty.is_number() && !value.is_broken()) {
            self.report(Diagnostic::error(other.span, format!("expected a number, found `{}`", other.ty)));
            return None;
        }
        let (values, ty) = self.unify(values);
        let values = values.into_iter().map(|value| self.widen(value)).collect();
        match ty {
            Type::Int => Some((values, Dimension::NONE)),
            Type::Number(dimension) => Some((values, dimension)),
            _ => None,
        }
    }
}

fn logical(is_and: bool, operands: [Expr; 2], span: Span) -> Expr {
    if let (Some(a), Some(b)) = (operands[0].constant_word(), operands[1].constant_word()) {
        return Expr::word(if is_and { a & b } else { a | b }, Type::Bool, span);
    }
    let operands = Box::new(operands);
    Expr::new(if is_and { Kind::And(operands) } else { Kind::Or(operands) }, Type::Bool, span)
}

fn equality(operands: [Expr; 2], ty: &Type, span: Span) -> Expr {
    if let Type::Number(_) = ty {
        Expr::binary(Binary::Equal, operands, Type::Bool, span)
    } else if Layout::of(ty) == Layout::Word {
        Expr::binary(Binary::EqualWord, operands, Type::Bool, span)
    } else {
        Expr::data(DataOp::Equal(ty.clone()), operands.into(), Type::Bool, span)
    }
}

fn joined(operands: [Expr; 2], ty: Type, span: Span) -> Expr {
    match operands {
        [Expr { kind: Kind::Constant(Datum::Text(a)), .. }, Expr { kind: Kind::Constant(Datum::Text(b)), .. }] => {
            Expr::text(&[a.as_str(), b.as_str()].concat(), span)
        }
        [Expr { kind: Kind::List(mut a), .. }, Expr { kind: Kind::List(b), .. }] => {
            a.extend(b);
            Expr::new(Kind::List(a), ty, span)
        }
        operands => Expr::data(DataOp::Join, operands.into(), ty, span),
    }
}

fn integer_literal(written: &tree::Expr) -> Option<i64> {
    match &written.kind {
        ExprKind::Int(number) => Some(*number),
        ExprKind::Negate(operand) => integer_literal(operand)?.checked_neg(),
        _ => None,
    }
}

fn is_multiple_of_dt(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Binary(Binary::Multiply, factors) => factors.iter().any(|factor| matches!(factor.kind, Kind::Dt)),
        _ => false,
    }
}
