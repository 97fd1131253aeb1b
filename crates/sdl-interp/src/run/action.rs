//! Native commands and actions, and the tasks that wait in them.

use sdl_sim::engine::{Body, Datum, Map, RequestKind, Set, World};
use sdl_sim::{Context, Fault, Handle, Ticket, Value};

use super::effect::Operands;
use super::task::Flow;
use super::tree::{Role, TaskId};
use super::trouble::Trouble;
use super::{Driver, Machine};
use crate::bytecode::Native;
use crate::vm::{Reach, native_arguments, result_of, weigh};

#[derive(Clone, Default)]
pub struct Actions {
    /// The object (or `NONE`) and the function that each task waits in.
    waiting: Map<TaskId, (Handle, usize)>,
    waiters: Map<Handle, Set<TaskId>>,
    /// The objects whose actions each task has called. They are told if it is cancelled.
    called: Map<TaskId, Set<Handle>>,
}

impl Actions {
    pub fn is_waiting(&self, task: TaskId) -> bool {
        self.waiting.contains_key(&task)
    }

    fn note_call(&mut self, task: TaskId, object: Handle, world: &World) {
        let called = self.called.entry(task).or_default();
        // Dropping those that are gone now and then keeps the set of a long-lived task small.
        if called.insert(object) && called.len().is_power_of_two() {
            called.retain(|&object| world.exists(object));
        }
    }

    fn stop_waiting(&mut self, task: TaskId) -> Option<usize> {
        let (object, function) = self.waiting.swap_remove(&task)?;
        if self.waiters.get_mut(&object).is_some_and(|waiters| waiters.swap_remove(&task) && waiters.is_empty()) {
            self.waiters.swap_remove(&object);
        }
        Some(function)
    }
}

impl Driver<'_> {
    /// Leaves the result in the first data register, unless the task must wait for it.
    pub(super) fn call_native(&mut self, native: Native, operands: Operands) -> Result<Flow, Fault> {
        let (run, data) = (&mut *self.run, operands.take_data(&mut self.stack));
        run.meter.fuel -= weigh(&data, run.memory.most_bytes)?;
        let registry = run.world.registry().clone();
        let function = registry.function(native.function);
        let (receiver, values) = native_arguments(native, &data, &run.world)?;
        let (object, ticket) =
            (if let Value::Handle(object) = receiver { Some(object) } else { None }, Ticket(run.current.0));

        let (Body::Command(body) | Body::Action(body)) = function.body() else {
            unreachable!("the machine runs queries itself")
        };
        let mut random = run.random().clone();
        let starter_of = |task: Ticket| run.tree.living_starter(TaskId(task.0)).map(|starter| Ticket(starter.0));
        let result = body(
            &mut Context::new(&mut run.world, object, ticket, &mut random).with_starters(&starter_of),
            &function.arguments(receiver, &values),
        );
        *run.random() = random;
        let mut result =
            result.map_err(|fault| object.iter().fold(fault, |fault, &object| run.world.concerning(object, &fault)))?;

        if let Body::Action(_) = function.body() {
            let object = object.unwrap_or(Handle::NONE);
            run.actions.note_call(run.current, object, &run.world);
            let own = run
                .world
                .requests
                .iter()
                .position(|request| matches!(request.kind, RequestKind::Finish(done, _) if done == ticket));
            match own.and_then(|own| run.world.requests.remove(own)).map(|request| request.kind) {
                Some(RequestKind::Finish(_, value)) => result = value,
                _ => {
                    run.actions.waiting.insert(run.current, (object, native.function));
                    run.actions.waiters.entry(object).or_default().insert(run.current);
                    return Ok(Flow::Suspended);
                }
            }
        }
        self.stack.data[operands.first_datum] = result_of(native.function, &result, &run.world)?;
        Ok(Flow::GoOn)
    }
}

impl Machine {
    /// Wakes a task that waits in an action. With no result it gets its type's zero.
    pub(super) fn finish_action(&mut self, task: TaskId, result: Option<&Value>) -> Result<(), Fault> {
        let Some(&(_, function)) = self.actions.waiting.get(&task) else { return Ok(()) };
        let result = match result {
            Some(value) => result_of(function, value, &self.world)?,
            None => Datum::zero(self.world.registry().function(function).result()),
        };
        self.actions.stop_waiting(task);
        if let Some(fiber) = self.tree.fiber_mut(task) {
            fiber.data.push(result);
            self.ready.push(task);
        }
        Ok(())
    }

    /// Ends a task that waits in an action, and gives the error at its place.
    pub(super) fn fail_action(&mut self, task: TaskId, fault: Fault) -> Result<(), Trouble> {
        let Some(node) = self.tree.get(task).filter(|_| self.actions.is_waiting(task)) else { return Ok(()) };
        let trouble = Trouble::from(fault).asked_at(self.place_of(node));
        self.drop_actions(task);
        self.end(task);
        Err(trouble)
    }

    /// The actions of a destroyed object return at once.
    #[inline]
    pub(super) fn end_actions_of(&mut self, object: Handle) {
        if !self.actions.waiters.is_empty() {
            for task in self.actions.waiters.swap_remove(&object).unwrap_or_default() {
                _ = self.finish_action(task, None);
            }
        }
    }

    /// Tells the objects whose actions a task has called that it is cancelled.
    pub(super) fn drop_actions(&mut self, task: TaskId) {
        for &object in self.actions.called.get(&task).into_iter().flatten() {
            self.world.cancel_caller(object, Ticket(task.0));
        }
    }

    /// Tells those objects that the task has ended. A branch leaves what it has got from them to its starter.
    #[inline]
    pub(super) fn end_actions(&mut self, task: TaskId) {
        if self.actions.called.is_empty() {
            return;
        }
        let Some(objects) = self.actions.called.swap_remove(&task) else { return };
        self.actions.stop_waiting(task);
        let is_branch = self.tree.get(task).is_some_and(|node| node.role == Role::Branch);
        let heir = self.tree.parent(task).filter(|&starter| is_branch && self.tree.exists(starter));
        for object in objects {
            self.world.end_caller(object, Ticket(task.0), heir.map(|heir| Ticket(heir.0)));
            if let Some(heir) = heir {
                self.actions.note_call(heir, object, &self.world);
            }
        }
    }
}
