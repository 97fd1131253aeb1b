//! Statements.

use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, Block, ExprKind, LoopSource, Name, StatementKind, TypeExpr};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::copies::CopyKind;
use super::effects::Effect;
use super::moments::Variable;
use super::scope::Role;
use super::task::Binding;
use crate::bytecode::DriverCall;
use crate::typed::{Expr, Statement};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Vec<Statement> {
        self.in_block_scope(|checker| {
            let mut statements = Vec::with_capacity(block.statements.len());
            for statement in &block.statements {
                checker.statement(statement, &mut statements);
            }
            statements
        })
    }

    pub(super) fn statement(&mut self, written: &tree::Statement, out: &mut Vec<Statement>) {
        let span = written.span;
        let statement = match &written.kind {
            StatementKind::Let { name, ty, value } => self.declaration(name, ty.as_ref(), value, out),
            StatementKind::Assign { target, operator, value } => self.assign(target, *operator, value, span),
            StatementKind::Expr(value) => Statement::Expr(self.unused_value(value)),
            StatementKind::Block(block) => Statement::Block(self.block(block)),
            StatementKind::If { arms, otherwise } => {
                let arms = arms.iter().map(|(condition, arm)| (self.condition(condition), self.block(arm))).collect();
                Statement::If(arms, otherwise.as_ref().map(|block| self.block(block)).unwrap_or_default())
            }
            StatementKind::While { condition, body } => {
                Statement::While(self.condition(condition), self.loop_body(body, span))
            }
            StatementKind::For { variable, source, body } => {
                self.for_loop(variable, source, |checker| checker.loop_body(body, body.span))
            }
            StatementKind::Break => self.jump("break", Statement::Break, span),
            StatementKind::Continue => self.jump("continue", Statement::Continue, span),
            StatementKind::Return(value) => self.return_statement(value.as_ref(), span),
            StatementKind::Wait(time) => {
                let awaited = self.value(time);
                self.note(Effect::Waits, span, "wait");
                if awaited.ty == Type::Task {
                    Statement::driver_call(DriverCall::WaitForTask, vec![awaited], span)
                } else {
                    Statement::Wait(self.coerce(awaited, &Type::Number(Dimension::TIME)), span)
                }
            }
            StatementKind::WaitUntil(condition) => self.wait_until(condition, span),
            StatementKind::Parallel(branches) => self.branches(branches, false, span),
            StatementKind::Race(branches) => self.branches(branches, true, span),
            StatementKind::Send { receiver, method, arguments } => self.send(receiver, method, arguments, span),
            StatementKind::Cancel(task) => {
                self.note(Effect::Controls, span, "`cancel`");
                Statement::driver_call(DriverCall::Cancel, vec![self.value_of_type(task, &Type::Task)], span)
            }
            StatementKind::Destroy(object) => {
                let object = self.any_object(object);
                let effect = if self.is_self(&object) { Effect::DestroysOwn } else { Effect::DestroysOther };
                self.note(effect, span, "destroy an object");
                Statement::driver_call(DriverCall::Destroy, vec![object], span)
            }
            StatementKind::Stop => {
                self.note(Effect::Controls, span, "`stop`");
                self.notes.has_stop = true;
                Statement::driver_call(DriverCall::Stop, Vec::new(), span)
            }
            StatementKind::Expect { condition, message } => self.expect(condition, message.as_ref(), span),
            StatementKind::Broken(names) => {
                for name in names {
                    self.declare_local(name, Type::Unknown);
                }
                return self.mark_broken(names);
            }
        };
        out.push(statement);
    }

    pub(super) fn any_object(&mut self, written: &tree::Expr) -> Expr {
        self.value_of_type(written, &Type::object("Object"))
    }

    fn unused_value(&mut self, written: &tree::Expr) -> Expr {
        self.copies.dropped_value = written.span;
        let value = self.expr(written);
        let acts = matches!(
            written.kind,
            ExprKind::Call { .. } | ExprKind::MethodCall { .. } | ExprKind::Create { .. } | ExprKind::Start(_)
        );
        if !acts && value.is_pure() && !value.is_broken() {
            let warning = Diagnostic::warning(value.span, "this value is not used");
            self.report(match written.kind {
                ExprKind::Binary { operator: tree::BinaryOperator::Equal, .. } => {
                    warning.hint("`=` assigns, and `expect` tests")
                }
                _ => warning.hint("`print(…)` shows it"),
            });
        }
        value
    }

    fn declaration(
        &mut self,
        name: &Name,
        ty: Option<&TypeExpr>,
        value: &tree::Expr,
        out: &mut Vec<Statement>,
    ) -> Statement {
        let ty = ty.map(|ty| self.type_expr(ty));
        if let (ExprKind::Start(start), None | Some(Type::Task)) = (&value.kind, &ty) {
            // The task's body may use the variable, so that must exist before the task does.
            let local = self.new_local(Type::Task);
            self.unit.locals[local.index()].assigned = true;
            out.push(Statement::Let(local, Expr::word(0, Type::Task, name.span)));
            let task = self.start(start, Some(Binding { name, local }), value.span);
            self.name_local(name, local);
            return Statement::Assign(self.read_local(local, name.span), task);
        }
        let value = match &ty {
            Some(ty) => self.value_of_type(value, ty),
            None => self.first_value(name, value, None),
        };
        let local = self.declare_local(name, ty.unwrap_or_else(|| value.ty.clone()));
        self.note_first_time(Variable::Local(local), &value);
        Statement::Let(local, value)
    }

    /// `repeated` is all that runs again in each turn.
    fn loop_body(&mut self, body: &Block, repeated: Span) -> Vec<Statement> {
        self.scope.frame().loops += 1;
        self.copies.open_loops.push(repeated);
        let body = self.block(body);
        self.copies.open_loops.pop();
        self.scope.frame().loops -= 1;
        body
    }

    pub(super) fn for_loop(
        &mut self,
        name: &Name,
        source: &LoopSource,
        body: impl FnOnce(&mut Self) -> Vec<Statement>,
    ) -> Statement {
        self.in_block_scope(|checker| match source {
            LoopSource::Range { start, end, inclusive } => {
                let [start, end] = [start, end].map(|bound| checker.value_of_type(bound, &Type::Int));
                let variable = checker.declare_local(name, Type::Int);
                checker.note_copy(variable, name, CopyKind::Counter);
                Statement::Range { variable, start, end, inclusive: *inclusive, body: body(checker) }
            }
            LoopSource::List(list) => {
                let list = checker.value(list);
                let list = checker.keys_if_map(list);
                let element = checker.element_type(&list);
                let variable = checker.declare_local(name, element);
                checker.note_copy(variable, name, CopyKind::Element);
                Statement::Each { variable, list, body: body(checker) }
            }
        })
    }

    fn jump(&mut self, keyword: &str, jump: Statement, span: Span) -> Statement {
        let frame = self.scope.frame();
        let error = match frame.role {
            _ if frame.loops > 0 => return jump,
            Role::Task(block) => cannot_leave(keyword, block, span),
            _ => Diagnostic::error(span, format!("`{keyword}` stands only in a loop")),
        };
        Statement::Expr(self.fail(error))
    }

    fn return_statement(&mut self, value: Option<&tree::Expr>, span: Span) -> Statement {
        let error = match (self.scope.frame().role.clone(), value) {
            (Role::Function(Type::Nothing | Type::Unknown), None) => return Statement::Return(None),
            (Role::Function(Type::Nothing), Some(value)) => {
                let value = self.value(value);
                if value.is_broken() {
                    return Statement::Return(None);
                }
                let error = Diagnostic::error(value.span, "this function returns no value");
                error.hint(format!("declare its result, by writing `-> {}` before its body", value.ty))
            }
            (Role::Function(ty), Some(value)) => return Statement::Return(Some(self.value_of_type(value, &ty))),
            (Role::Function(ty), None) => Diagnostic::error(span, format!("`return` needs a value of type `{ty}`")),
            (Role::Task(block), _) => cannot_leave("return", block, span),
            _ => Diagnostic::error(span, "`return` stands only in a function").hint("`stop;` ends the run"),
        };
        Statement::Expr(self.fail(error))
    }
}

fn cannot_leave(keyword: &str, block: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{keyword}` cannot leave the block of `{block}`"))
        .label("this block runs as a task of its own")
        .hint("set a variable here, and act on it outside; `cancel` ends a task or a monitor")
}
