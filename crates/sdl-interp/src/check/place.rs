//! Assignments, and which places can be written.

use sdl_sim::engine::FieldId;
use sdl_sim::{Role, Type};
use sdl_syntax::tree::{self, BinaryOperator, ExprKind};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use crate::arithmetic::Binary;
use crate::bytecode::Change;
use crate::typed::{Expr, Kind, Statement};

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        written: &tree::Expr,
        operator: Option<BinaryOperator>,
        value: &tree::Expr,
        span: Span,
    ) -> Statement {
        let reported = self.diagnostics.len();
        let target = self.value(written);
        if let ExprKind::Name(name) = &written.kind
            && operator.is_none()
            && let Some(error) = self.diagnostics.get_mut(reported)
        {
            error.hints.push(format!("declare it first: `let {name} = …;`"));
            self.broken_names.insert(name.clone());
        }
        let target = self.writable(target, Some(span));
        if let Some(operator) = operator {
            let value = self.value(value);
            return self.compound_assignment(target, operator, value, span);
        }
        let reported = self.diagnostics.len();
        let mut value = self.value_of_type(value, &target.ty);
        self.build_on_assigned(&mut value, &target);
        self.explain_int_variable(&target, reported);
        if let Kind::Field(_, field) = target.kind {
            self.constant_for(&self.registry.placed(field).field.clone(), &value);
        }
        Statement::Assign(target, value)
    }

    fn compound_assignment(
        &mut self,
        mut target: Expr,
        operator: BinaryOperator,
        mut value: Expr,
        span: Span,
    ) -> Statement {
        let are_sequences =
            matches!((&target.ty, &value.ty), (Type::String, Type::String) | (Type::List(_), Type::List(_)));
        if operator == BinaryOperator::Add && are_sequences {
            let tail = self.coerce(value, &target.ty);
            let append = Kind::Change(Box::new(target), Change::Append, Some(Box::new(tail)));
            return Statement::Expr(Expr::new(append, Type::Nothing, span));
        }
        // The target's object and indices are evaluated once and first, then the value, and only then is the target
        // read.
        let mut statements = Vec::new();
        if !target.is_pure() || !value.is_pure() {
            target = self.evaluate_place_once(target, &mut statements);
            value = self.store_in_temporary(value, &mut statements);
        }
        let reported = self.diagnostics.len();
        let value_span = value.span;
        let result = self.operate(operator, [self.as_assigned(target.clone()), value], span);
        // If the result does not fit the target, the error points to the value.
        let result = self.coerce(Expr { span: value_span, ..result }, &target.ty);
        self.explain_int_variable(&target, reported);
        statements.push(Statement::Assign(target, Expr { span, ..result }));
        Statement::Block(statements)
    }

    /// Makes the read of an input give what was assigned to it, so that a change does not count its connections again.
    fn as_assigned(&self, read: Expr) -> Expr {
        let kind = match read.kind {
            Kind::Field(object, field) if self.registry.placed(field).field.role() == Some(Role::Input) => {
                Kind::Assigned(object, field)
            }
            Kind::Component(vector, axis) => Kind::Component(Box::new(self.as_assigned(*vector)), axis),
            kind => kind,
        };
        Expr { kind, ..read }
    }

    /// Makes `input = input + x` mean what `input += x` does, and the same for the other operators.
    fn build_on_assigned(&self, value: &mut Expr, target: &Expr) {
        let (Kind::Binary(operation, operands) | Kind::Componentwise(operation, operands)) = &mut value.kind else {
            return;
        };
        // The target may stand on either side of `+` and `*`, and on the left of `-` and `/`.
        let count = match operation {
            Binary::Add | Binary::Multiply => 2,
            Binary::Subtract | Binary::Divide => 1,
            _ => 0,
        };
        for operand in &mut operands[..count] {
            if self.sources.text(operand.span) == self.sources.text(target.span) {
                *operand = self.as_assigned(operand.clone());
            } else if matches!(operation, Binary::Add | Binary::Subtract) && operand.ty == target.ty {
                self.build_on_assigned(operand, target);
            }
        }
    }

    /// Adds a hint to an error after the first `reported`, in which an `Int` has met another kind of number. The usual
    /// cause is a variable that was started as `0`.
    fn explain_int_variable(&mut self, target: &Expr, reported: usize) {
        let name = self.quote(target.span);
        if target.ty == Type::Int
            && let Some(place) = self.int_mismatch
            && let Some(error) = self.diagnostics[reported..].iter_mut().find(|error| error.span == Some(place))
        {
            error
                .hints
                .push(format!("`{name}` is an `Int`: for a `Float` start it as `0.0`, and for a quantity as in `0 m`"));
        }
    }

    /// Evaluates the objects and indices in a target, so that it can be used twice.
    fn evaluate_place_once(&mut self, target: Expr, before: &mut Vec<Statement>) -> Expr {
        let kind = match target.kind {
            Kind::Field(object, field) => Kind::Field(Box::new(self.store_in_temporary(*object, before)), field),
            Kind::Member(record, index) => Kind::Member(Box::new(self.evaluate_place_once(*record, before)), index),
            Kind::Component(vector, axis) => Kind::Component(Box::new(self.evaluate_place_once(*vector, before)), axis),
            Kind::Index(operands) => {
                let [list, index] = *operands;
                Kind::Index(Box::new([self.evaluate_place_once(list, before), self.store_in_temporary(index, before)]))
            }
            Kind::Entry(operands) => {
                let [map, key] = *operands;
                Kind::Entry(Box::new([self.evaluate_place_once(map, before), self.store_in_temporary(key, before)]))
            }
            kind => kind,
        };
        Expr { kind, ..target }
    }

    /// Notes the write, or reports a target that cannot be written.
    ///
    /// `statement` is the place to report if the change turns out to be lost. There is none if the write also gives a
    /// value that is used, as in `let last = xs.pop()`.
    fn writable(&mut self, target: Expr, statement: Option<Span>) -> Expr {
        let mut root = &target;
        loop {
            root = match &root.kind {
                Kind::Member(whole, _) | Kind::Component(whole, _) => whole,
                Kind::Index(operands) | Kind::Entry(operands) => &operands[0],
                _ => break,
            };
        }
        let span = root.span;
        let text = self.quote(span);
        let error = match root.kind {
            _ if target.is_broken() => return Expr::broken(target.span),
            Kind::Local(local) if !self.is_self(root) => {
                self.unit.locals[local.index()].assigned = true;
                if let Some(statement) = statement {
                    self.note_change_of_copy(local, span, statement);
                }
                if self.scope.is_outer(local) {
                    self.note(Effect::WritesShared, span, format!("write `{text}`"));
                }
                return target;
            }
            Kind::Global { id, .. } if self.symbols.globals[id.index()].is_param => {
                Diagnostic::error(span, format!("`{text}` is a `param`, which is read-only"))
                    .hint("copy it into a `let` to change it")
            }
            Kind::Global { id, .. } => {
                self.symbols.globals[id.index()].assigned_at.get_or_insert(span);
                self.note(Effect::WritesShared, span, format!("write the global `{text}`"));
                return target;
            }
            Kind::Field(ref object, id) => {
                let field = &self.registry.placed(id).field;
                let name = field.name();
                if field.is_writable() {
                    match id {
                        FieldId::NAME => self.note(Effect::WritesName, span, "write `name`"),
                        _ if self.is_self(object) => self.note(Effect::WritesOwn, span, format!("write `{name}`")),
                        _ => self.note(Effect::WritesOther, span, format!("write `{name}` of another object")),
                    }
                    return target;
                }
                Diagnostic::error(span, format!("`{name}` is read-only"))
            }
            _ => Diagnostic::error(span, format!("`{text}` cannot be changed"))
                .hint("only variables and fields, and their parts, can"),
        };
        self.fail(error)
    }

    /// The same for the receiver of a method that changes it, in the call at `span`.
    pub(super) fn changed_receiver(&mut self, receiver: Expr, span: Span) -> Expr {
        let is_result_dropped = span == self.copies.dropped_value;
        self.writable(receiver, is_result_dropped.then_some(span))
    }
}
