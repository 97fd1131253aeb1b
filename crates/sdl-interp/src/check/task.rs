//! What starts or waits for tasks: `spawn`, `plan`, `send`, monitors, `wait until`, `parallel` and `race`.

use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, Argument, Block, ExprKind, Name, Start, StatementKind, Trigger};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::{Effect, Rule};
use super::scope::Role;
use super::statement::perform;
use crate::bytecode::{DriverCall, FunctionId, Watch, WatchKind};
use crate::typed::{Expr, Kind, LocalId, Statement};

/// The variable that a `let` is about to give a task, which the task's own body sees.
pub type Binding<'t> = Option<(&'t Name, LocalId)>;

impl Checker<'_> {
    pub(super) fn start(&mut self, start: &Start, binding: Binding, span: Span) -> Expr {
        let (effect, operands) = match start {
            Start::Spawn(body) => {
                self.note(Effect::Starts, self.keyword(span), "start a task");
                let ([body], captures) =
                    self.closure(Role::Task("spawn"), span, |checker| [checker.task_body(body, binding)]);
                (DriverCall::Spawn(body), captures)
            }
            Start::Plan { object, body } => {
                self.note(Effect::Starts, self.keyword(span), "start a task");
                let object = self.any_object(object);
                let ([body], captures) =
                    self.closure(Role::Task("plan"), span, |checker| [checker.task_body(body, binding)]);
                (DriverCall::Plan(body), [vec![object], captures].concat())
            }
            Start::Monitor { trigger, head, body } => {
                let span = span.to(head.span);
                let (effect, operands) = self.monitor(*trigger, head, body, binding, span);
                return Expr::new(Kind::CallDriver(effect, operands), Type::Task, span);
            }
            Start::Always { condition, message } => self.always(condition, message.as_ref(), span),
            Start::Eventually { condition, within, message } => {
                self.eventually(condition, within.as_ref(), message.as_ref(), span)
            }
            Start::Record { name, value } => self.record_series(name, value, span),
        };
        let span = if let Start::Spawn(_) | Start::Plan { .. } = start { self.keyword(span) } else { span };
        Expr::new(Kind::CallDriver(effect, operands), Type::Task, span)
    }

    fn monitor(
        &mut self,
        trigger: Trigger,
        head: &tree::Expr,
        body: &Block,
        binding: Binding,
        span: Span,
    ) -> (DriverCall, Vec<Expr>) {
        self.note(Effect::Starts, span, "start a monitor");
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
            let ([body], captures) =
                self.closure(Role::Task(keyword), span, |checker| [checker.task_body(body, binding)]);
            return (DriverCall::Timer(trigger, body), [vec![time], captures].concat());
        };
        let (functions, captures) = self.closure(Role::Task(keyword), span, |checker| {
            let condition = checker.condition(head);
            [checker.test(condition, Rule::Condition { may_draw: true }), checker.task_body(body, binding)]
        });
        watch(kind, functions, None, captures, span)
    }

    fn task_body(&mut self, body: &Block, binding: Binding) -> FunctionId {
        binding.into_iter().for_each(|(name, local)| _ = self.name_local(name, local));
        let statements = self.block(body);
        self.unnamed_function("a task", body.span, statements, None)
    }

    /// Makes the function that gives a condition or a sample.
    pub(super) fn test(&mut self, value: Expr, rule: Rule) -> FunctionId {
        self.unnamed_function("a condition", value.span, vec![Statement::Return(Some(value))], Some(rule))
    }

    pub(super) fn wait_until(&mut self, condition: &tree::Expr, span: Span) -> Statement {
        self.note(Effect::Waits, span, "wait");
        let ([test], captures) = self.closure(Role::Test, span, |checker| {
            let condition = checker.condition(condition);
            [checker.test(condition, Rule::Condition { may_draw: false })]
        });
        // A loop, because the condition may be false again by the time that the task's turn comes.
        let holds = Expr::new(Kind::Call(test, captures.clone()), Type::Bool, Span::default());
        let (effect, operands) = watch(WatchKind::Until, [test, test], None, captures, span);
        Statement::While(holds.not(), vec![perform(effect, operands, span)])
    }

    pub(super) fn branches(&mut self, block: &Block, race: bool, span: Span) -> Statement {
        let (keyword, span) = (if race { "race" } else { "parallel" }, self.keyword(span));
        self.note(Effect::Waits, span, format!("wait, as `{keyword}` does"));
        let mut statements = Vec::new();
        for branch in &block.statements {
            if let StatementKind::Let { name, .. } = &branch.kind {
                let lost = Diagnostic::warning(
                    name.span,
                    format!("each statement of `{keyword}` is a branch of its own, so no other sees this"),
                );
                self.report(
                    lost.hint(format!("declare it before `{keyword}`, or group the statements with `{{ … }}`")),
                );
            }
            let monitor = match &branch.kind {
                StatementKind::Expr(tree::Expr { kind: ExprKind::Start(start), .. }) => Some(start),
                _ => None,
            };
            let monitor = monitor.filter(|start| !matches!(***start, Start::Spawn(_) | Start::Plan { .. }));
            let ([function], captures) = self.closure(Role::Task(keyword), span, |checker| {
                let mut body = Vec::new();
                match monitor {
                    Some(start) => body.push(perform(
                        DriverCall::EndWith,
                        vec![checker.start(start, None, branch.span)],
                        branch.span,
                    )),
                    None => checker.statement(branch, &mut body),
                }
                [checker.unnamed_function("a task", branch.span, body, None)]
            });
            if race && monitor.is_none() && !matches!(branch.kind, StatementKind::Broken(_)) {
                self.notes.race_branches.push(function);
            }
            statements.push(perform(DriverCall::Branch(function), captures, span));
        }
        statements.push(perform(DriverCall::Join { race }, Vec::new(), span));
        Statement::Block(statements)
    }

    /// A `plan` of the receiver that captures the arguments.
    pub(super) fn send(
        &mut self,
        receiver: &tree::Expr,
        method: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Statement {
        self.note(Effect::Sends, span, "`send`");
        let (receiver, mut statements) = (self.value(receiver), Vec::new());
        let Some(target) = self.method(&receiver, method, arguments) else { return Statement::Block(statements) };
        let Some(given) = self.bind(target, method, arguments) else { return Statement::Block(statements) };
        let (receiver, given) = self.keep_operands(Some(receiver), given, &mut statements);
        let ([call], captures) = self.closure(Role::Task("send"), span, |checker| {
            for operand in receiver.iter().chain(given.iter().map(|(_, value)| value)) {
                if let Kind::Local(local) = operand.kind {
                    checker.read_local(local, span);
                }
            }
            let call = checker.apply(target, receiver.clone(), false, given, method, span);
            [checker.unnamed_function("a task", span, vec![Statement::Expr(call)], None)]
        });
        statements.push(perform(DriverCall::Plan(call), receiver.into_iter().chain(captures).collect(), span));
        Statement::Block(statements)
    }

    /// The first word of a construct, so that a diagnostic need not show its whole block.
    fn keyword(&self, span: Span) -> Span {
        let length =
            self.sources.text(span).bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'(').count();
        Span { end: span.start + length as u32, ..span }
    }
}

pub fn watch(
    kind: WatchKind,
    [test, then]: [FunctionId; 2],
    within: Option<Expr>,
    captures: Vec<Expr>,
    span: Span,
) -> (DriverCall, Vec<Expr>) {
    let within = within.unwrap_or_else(|| Expr::word(f64::INFINITY.to_bits(), Type::FLOAT, span));
    (DriverCall::Watch(Watch { kind, test, then }), [vec![within], captures].concat())
}
