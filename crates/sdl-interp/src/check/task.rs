//! What starts or waits for tasks: `spawn`, `plan`, `send`, monitors, `wait until`, `parallel` and `race`.

use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, Argument, Block, ExprKind, Name, Start, StatementKind, Trigger};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use super::rules::Rule;
use super::scope::{Closure, Role};
use crate::bytecode::{DriverCall, FunctionId, Watch, WatchKind};
use crate::typed::{Expr, Kind, LocalId, Statement};

/// The variable that a `let` is about to give a task, which the task's own body sees.
#[derive(Clone, Copy)]
pub struct Binding<'t> {
    pub name: &'t Name,
    pub local: LocalId,
}

impl Checker<'_> {
    pub(super) fn start(&mut self, start: &Start, binding: Option<Binding>, span: Span) -> Expr {
        match start {
            Start::Spawn(body) => {
                let keyword = self.keyword(span);
                self.note(Effect::StartsTask, keyword, "start a task");
                let Closure { functions: [body], captures } = self.task_closure("spawn", body, binding, span);
                Expr::driver_call(DriverCall::Spawn(body), captures, Type::Task, keyword)
            }
            Start::Plan { object, body } => {
                let keyword = self.keyword(span);
                self.note(Effect::StartsTask, keyword, "start a task");
                let object = self.any_object(object);
                let Closure { functions: [body], captures } = self.task_closure("plan", body, binding, span);
                Expr::driver_call(DriverCall::Plan(body), [vec![object], captures].concat(), Type::Task, keyword)
            }
            Start::Monitor { trigger, head, body } => self.monitor(*trigger, head, body, binding, span.to(head.span)),
            Start::Always { condition, message } => self.always(condition, message.as_ref(), span),
            Start::Eventually { condition, within, message } => {
                self.eventually(condition, within.as_ref(), message.as_ref(), span)
            }
            Start::Record { name, value } => self.record_series(name, value, span),
        }
    }

    fn monitor(
        &mut self,
        trigger: Trigger,
        head: &tree::Expr,
        body: &Block,
        binding: Option<Binding>,
        span: Span,
    ) -> Expr {
        self.note(Effect::StartsTask, span, "start a monitor");
        let (keyword, kind) = match trigger {
            Trigger::At => ("at", None),
            Trigger::After => ("after", None),
            Trigger::Every => ("every", None),
            Trigger::When => ("when", Some(WatchKind::When)),
            Trigger::Whenever => ("whenever", Some(WatchKind::Whenever)),
            Trigger::Aslongas => ("aslongas", Some(WatchKind::Aslongas)),
        };
        if let Trigger::Every | Trigger::Whenever | Trigger::Aslongas = trigger {
            self.notes.repeating.get_or_insert(span);
        }
        let Some(kind) = kind else {
            let time = self.value_of_type(head, &Type::Number(Dimension::TIME));
            let Closure { functions: [body], captures } = self.task_closure(keyword, body, binding, span);
            return Expr::driver_call(
                DriverCall::Timer(trigger, body),
                [vec![time], captures].concat(),
                Type::Task,
                span,
            );
        };
        let closure = self.closure(Role::Task(keyword), span, |checker| {
            let condition = checker.condition(head);
            [checker.test_function(condition, Rule::Condition { may_draw: true }), checker.task_body(body, binding)]
        });
        watch(kind, closure, span)
    }

    fn task_closure(
        &mut self,
        keyword: &'static str,
        body: &Block,
        binding: Option<Binding>,
        span: Span,
    ) -> Closure<1> {
        self.closure(Role::Task(keyword), span, |checker| [checker.task_body(body, binding)])
    }

    fn task_body(&mut self, body: &Block, binding: Option<Binding>) -> FunctionId {
        if let Some(Binding { name, local }) = binding {
            self.name_local(name, local);
        }
        let statements = self.block(body);
        self.unnamed_function("a task", body.span, statements, None)
    }

    /// Makes the function that gives a condition or a sample.
    pub(super) fn test_function(&mut self, value: Expr, rule: Rule) -> FunctionId {
        self.unnamed_function("a condition", value.span, vec![Statement::Return(Some(value))], Some(rule))
    }

    pub(super) fn wait_until(&mut self, condition: &tree::Expr, span: Span) -> Statement {
        self.note(Effect::Waits, span, "wait");
        let Closure { functions: [test], captures } = self.closure(Role::Test, span, |checker| {
            let condition = checker.condition(condition);
            [checker.test_function(condition, Rule::Condition { may_draw: false })]
        });
        // This is a loop, because the condition may be false again by the time that the task gets its turn.
        let holds = Expr::new(Kind::Call(test, captures.clone()), Type::Bool, Span::default());
        let wait = watch(WatchKind::Until, Closure { functions: [test, test], captures }, span);
        Statement::While(holds.not(), vec![Statement::Expr(wait)])
    }

    pub(super) fn branches(&mut self, block: &Block, race: bool, span: Span) -> Statement {
        let keyword = if race { "race" } else { "parallel" };
        let span = self.keyword(span);
        self.note(Effect::Waits, span, format!("wait, as `{keyword}` does"));
        let mut statements = Vec::new();
        for branch in &block.statements {
            if let StatementKind::Let { name, .. } = &branch.kind {
                let message = format!("each statement of `{keyword}` is a branch of its own, so no other sees this");
                let hint = format!("declare it before `{keyword}`, or group the statements with `{{ … }}`");
                self.report(Diagnostic::warning(name.span, message).hint(hint));
            }
            let repeating = self.notes.repeating;
            let Closure { functions: [function], captures } =
                self.closure(Role::Task(keyword), span, |checker| [checker.branch_body(branch)]);
            // The end of another branch cancels such a monitor, so it need not keep the run going.
            if race && lone_monitor(branch).is_some() && block.statements.len() > 1 {
                self.notes.repeating = repeating;
            }
            if race && lone_monitor(branch).is_none() && !matches!(branch.kind, StatementKind::Broken(_)) {
                self.notes.race_branches.push(function);
            }
            statements.push(Statement::driver_call(DriverCall::Branch(function), captures, span));
        }
        statements.push(Statement::driver_call(DriverCall::Join { race }, Vec::new(), span));
        Statement::Block(statements)
    }

    fn branch_body(&mut self, branch: &tree::Statement) -> FunctionId {
        let mut body = Vec::new();
        if let Some(start) = lone_monitor(branch) {
            let monitor = self.start(start, None, branch.span);
            body.push(Statement::driver_call(DriverCall::EndWith, vec![monitor], branch.span));
        } else {
            self.statement(branch, &mut body);
        }
        self.unnamed_function("a task", branch.span, body, None)
    }

    /// A `send` becomes a `plan` of the receiver, which captures the arguments and makes the call.
    pub(super) fn send(
        &mut self,
        receiver: &tree::Expr,
        method: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Statement {
        self.note(Effect::Sends, span, "`send`");
        let receiver = self.value(receiver);
        let mut statements = Vec::new();
        let Some(target) = self.method(&receiver, method, arguments) else { return Statement::Block(statements) };
        let Some(given) = self.bind(target, method, arguments) else { return Statement::Block(statements) };
        let receiver = self.store_in_temporary(receiver, &mut statements);
        let given = self.store_arguments(given, &mut statements);
        let Closure { functions: [call], captures } = self.closure(Role::Task("send"), span, |checker| {
            // Reading the temporaries within the closure makes it capture them.
            for operand in [&receiver].into_iter().chain(given.iter().map(|given| &given.value)) {
                if let Kind::Local(local) = operand.kind {
                    checker.read_local(local, span);
                }
            }
            let call = checker.apply(target, Some(receiver.clone()), false, given, method, span);
            [checker.unnamed_function("a task", span, vec![Statement::Expr(call)], None)]
        });
        statements.push(Statement::driver_call(DriverCall::Plan(call), [vec![receiver], captures].concat(), span));
        Statement::Block(statements)
    }

    /// The first word of a construct, so that a diagnostic need not show its whole block.
    fn keyword(&self, span: Span) -> Span {
        let length =
            self.sources.text(span).bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'(').count();
        Span { end: span.start + length as u32, ..span }
    }
}

/// The monitor that is the whole of a branch, if one is. Such a branch lasts as long as the monitor does.
fn lone_monitor(branch: &tree::Statement) -> Option<&Start> {
    let StatementKind::Expr(tree::Expr { kind: ExprKind::Start(start), .. }) = &branch.kind else { return None };
    match **start {
        Start::Spawn(_) | Start::Plan { .. } => None,
        _ => Some(start),
    }
}

/// Starts testing the closure's first function at every instant.
pub fn watch(kind: WatchKind, closure: Closure<2>, span: Span) -> Expr {
    let Closure { functions: [test, then], captures } = closure;
    start_watch(Watch { kind, test, then, margin: None }, None, captures, span)
}

/// `within` is the time that an `eventually` is allowed.
pub fn start_watch(watch: Watch, within: Option<Expr>, captures: Vec<Expr>, span: Span) -> Expr {
    let within = within.unwrap_or_else(|| Expr::float(f64::INFINITY, span));
    Expr::driver_call(DriverCall::Watch(watch), [vec![within], captures].concat(), Type::Task, span)
}
