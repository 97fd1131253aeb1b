//! Assignments, and the methods that change a list.

use sdl_sim::engine::FieldId;
use sdl_sim::{Role, Type};
use sdl_syntax::tree::{self, Argument, BinaryOperator, ExprKind, Name};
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
        if let (ExprKind::Name(name), None, Some(error)) = (&written.kind, operator, self.diagnostics.get_mut(reported))
        {
            error.hints.push(format!("declare it first: `let {name} = …;`"));
            self.broken_names.insert(name.clone());
        }
        let target = self.writable(target, Some(span));
        let Some(operator) = operator else {
            let reported = self.diagnostics.len();
            let mut value = self.value_of_type(value, &target.ty);
            self.build_on_assigned(&mut value, &target);
            self.explain_int_variable(&target, reported);
            if let Kind::Field(_, field) = target.kind {
                self.constant_for(&self.registry.placed(field).field.clone(), &value);
            }
            return Statement::Assign(target, value);
        };

        let value = self.value(value);
        if operator == BinaryOperator::Add
            && matches!((&target.ty, &value.ty), (Type::String, Type::String) | (Type::List(_), Type::List(_)))
        {
            let tail = self.coerce(value, &target.ty);
            return Statement::Expr(Expr::new(
                Kind::Change(Box::new(target), Change::Append, Some(Box::new(tail))),
                Type::Nothing,
                span,
            ));
        }
        // The target is read after the value, and what picks the target is evaluated only once, before both.
        let mut statements = Vec::new();
        let (target, value) = match target.is_pure() && value.is_pure() {
            true => (target, value),
            false => (self.pin(target, &mut statements), self.keep(value, &mut statements)),
        };
        let (reported, value_span) = (self.diagnostics.len(), value.span);
        let result = self.operate(operator, [self.as_assigned(target.clone()), value], span);
        let result = Expr { span, ..self.coerce(Expr { span: value_span, ..result }, &target.ty) };
        self.explain_int_variable(&target, reported);
        statements.push(Statement::Assign(target, result));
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

    /// The usual cause of a `Float` that does not fit an `Int` is a variable that started as `0`.
    fn explain_int_variable(&mut self, target: &Expr, reported: usize) {
        let name = self.quote(target.span);
        if let Some(error) = self
            .diagnostics
            .get_mut(reported)
            .filter(|error| target.ty == Type::Int && error.message.starts_with("expected"))
        {
            error
                .hints
                .push(format!("`{name}` is an `Int`: for a `Float` start it as `0.0`, and for a quantity as in `0 m`"));
        }
    }

    /// Evaluates the objects and indices in a target, so that it can be used twice.
    fn pin(&mut self, target: Expr, before: &mut Vec<Statement>) -> Expr {
        let kind = match target.kind {
            Kind::Field(object, field) => Kind::Field(Box::new(self.keep(*object, before)), field),
            Kind::Member(record, index) => Kind::Member(Box::new(self.pin(*record, before)), index),
            Kind::Component(vector, axis) => Kind::Component(Box::new(self.pin(*vector, before)), axis),
            Kind::Index(operands) => {
                let [list, index] = *operands;
                Kind::Index(Box::new([self.pin(list, before), self.keep(index, before)]))
            }
            kind => kind,
        };
        Expr { kind, ..target }
    }

    /// Notes the write, or reports a target that cannot be written.
    ///
    /// `statement` is absent if the write also reads the target, as `let last = xs.pop()` does.
    fn writable(&mut self, target: Expr, statement: Option<Span>) -> Expr {
        let mut root = &target;
        loop {
            root = match &root.kind {
                Kind::Member(whole, _) | Kind::Component(whole, _) => whole,
                Kind::Index(operands) => &operands[0],
                _ => break,
            };
        }
        let (span, text) = (root.span, self.quote(root.span));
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
                self.equalities.assigned_globals.insert(id);
                self.note(Effect::WritesShared, span, format!("write the global `{text}`"));
                return target;
            }
            Kind::Field(ref object, id) => {
                let field = &self.registry.placed(id).field;
                let (name, is_writable) = (field.name().to_owned(), field.is_writable());
                if is_writable {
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

    pub(super) fn list_method(&mut self, list: Expr, method: &Name, arguments: &[Argument], span: Span) -> Expr {
        let element = self.element_type(&list);
        let (change, operand, result) = match method.text.as_str() {
            "push" => (Change::Push, Some(element), Type::Nothing),
            "pop" => (Change::Pop, None, element),
            "remove" => (Change::Remove, Some(Type::Int), element),
            other => {
                let error = Diagnostic::error(method.span, format!("a list has no method `{other}`"));
                self.skip(arguments);
                return self.fail(match other {
                    "append" | "add" | "push_back" => error.meant("push"),
                    "len" | "length" | "size" => error.label(format!("write `len({})`", self.quote(list.span))),
                    _ => error.label("it has `push`, `pop` and `remove`"),
                });
            }
        };
        let Some(operands) = self.positional(method, arguments, usize::from(operand.is_some())) else {
            return Expr::broken(span);
        };
        let list = self.writable(list, Some(span).filter(|&span| span == self.copies.dropped_value));
        let operand = operand.map(|ty| Box::new(self.value_of_type(operands[0], &ty)));
        Expr::new(Kind::Change(Box::new(list), change, operand), result, span)
    }
}
