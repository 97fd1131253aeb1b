//! Native commands and actions, and the tasks that wait in them.

use sdl_sim::engine::{Body, Datum, Map, Request, RequestKind, Set, Timers, World};
use sdl_sim::{Fault, Handle, Ticket, Value};

use super::driver_call::Operands;
use super::run_time_error::RunTimeError;
use super::task::Flow;
use super::tree::{Role, TaskId};
use super::{Driver, Machine};
use crate::bytecode::Native;
use crate::vm::{Environment, NativeArguments, cost_to_read, result_of};

#[derive(Clone, Default)]
pub struct Actions {
    waiting: Map<TaskId, Call>,
    /// The tasks that wait in the actions of each object.
    waiters: Map<Handle, Set<TaskId>>,
    /// The objects whose actions each task has called, which must be told when it ends or is cancelled.
    called: Map<TaskId, Set<Handle>>,
    /// The tasks whose actions have a time-out. One may have left that action since.
    pub time_outs: Timers,
    /// Those that are due in this instant, the oldest last.
    pub timed_out: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Call {
    /// This is `NONE` if the action is no method.
    object: Handle,
    function: usize,
    /// The count at which it times out.
    deadline: u64,
}

impl Actions {
    pub fn is_waiting(&self, task: TaskId) -> bool {
        self.waiting.contains_key(&task)
    }

    fn note_call(&mut self, task: TaskId, object: Handle, world: &World) {
        let called = self.called.entry(task).or_default();
        // Destroyed objects are dropped whenever the set has doubled, so that a long-lived task's set stays small.
        if called.insert(object) && called.len().is_power_of_two() {
            called.retain(|&object| world.exists(object));
        }
    }

    fn start_waiting(&mut self, task: TaskId, call: Call) {
        self.waiting.insert(task, call);
        self.waiters.entry(call.object).or_default().insert(task);
    }

    fn stop_waiting(&mut self, task: TaskId) {
        let Some(call) = self.waiting.swap_remove(&task) else { return };
        let Some(waiters) = self.waiters.get_mut(&call.object) else { return };
        waiters.swap_remove(&task);
        if waiters.is_empty() {
            self.waiters.swap_remove(&call.object);
        }
    }
}

impl Driver<'_> {
    /// Leaves the result in the first data register, unless the task must wait for it.
    pub(super) fn call_native(&mut self, native: Native, operands: Operands) -> Result<Flow, Fault> {
        let data = operands.take_data(&mut self.stack);
        let machine = &mut *self.machine;
        machine.budget.allowance -= cost_to_read(&data, machine.memory.most_bytes)?;
        let registry = machine.world.registry().clone();
        let function = registry.function(native.function);
        let (Body::Command(body) | Body::Action(body)) = Body::of(function) else {
            unreachable!("the VM runs queries itself")
        };
        let mut arguments = NativeArguments::default();
        arguments.fill(native, &data, &machine.world)?;
        let NativeArguments { receiver, values } = arguments;
        let task = machine.tasks.current;

        // The stream is copied out and back, because it may lie in the world, which the context borrows.
        let mut random = machine.random().clone();
        let starter_of = |task: Ticket| {
            machine.tasks.tree.living_starter(TaskId(task.bits())).map(|starter| Ticket::from_bits(starter.0))
        };
        let mut context = machine.world.context_of_call(receiver, Ticket::from_bits(task.0), &mut random, &starter_of);
        let result = body(&mut context, &Body::arguments(function, receiver, &values));
        *machine.random() = random;
        let mut result = result.map_err(|fault| match receiver {
            Some(object) => machine.world.concerning(object, &fault),
            None => fault,
        })?;

        if let Body::Action(_) = Body::of(function) {
            let object = receiver.unwrap_or(Handle::NONE);
            machine.tasks.actions.note_call(task, object, &machine.world);
            let Some(value) = take_immediate_result(&mut machine.world, Ticket::from_bits(task.0)) else {
                machine
                    .tasks
                    .actions
                    .start_waiting(task, Call { object, function: native.function, deadline: u64::MAX });
                return Ok(Flow::Suspended);
            };
            result = value;
        }
        self.stack.data[operands.start.data] = result_of(native.function, &result, &machine.world)?;
        Ok(Flow::GoOn)
    }
}

impl Machine {
    pub(super) fn set_time_out(&mut self, task: TaskId, seconds: f64) {
        let actions = &mut self.tasks.actions;
        let Some(call) = actions.waiting.get_mut(&task) else { return };
        let now = self.world.clock.count();
        call.deadline = now.saturating_add(self.world.clock.steps_in(seconds));
        if call.deadline == now {
            actions.timed_out.push(task.0);
        } else if call.deadline < u64::MAX {
            actions.time_outs.add(now, call.deadline, task.0);
        }
    }

    /// Takes the next time-out that is due, and says whether there was one.
    pub(super) fn time_out_next(&mut self) -> bool {
        let Some(task) = self.tasks.actions.timed_out.pop() else { return false };
        let call = self.tasks.actions.waiting.get(&TaskId(task));
        if let Some(call) = call.filter(|call| call.deadline == self.world.clock.count()) {
            self.world.time_out_caller(call.object, Ticket::from_bits(task));
        }
        true
    }

    /// Wakes a task that waits in an action. With no result it gets its type's zero.
    pub(super) fn finish_action(&mut self, task: TaskId, result: Option<&Value>) -> Result<(), Fault> {
        let Some(&Call { function, .. }) = self.tasks.actions.waiting.get(&task) else { return Ok(()) };
        let result = match result {
            Some(value) => result_of(function, value, &self.world)?,
            None => Datum::zero(self.world.registry().function(function).result()),
        };
        self.tasks.actions.stop_waiting(task);
        if let Some(fiber) = self.tasks.tree.fiber_mut(task) {
            fiber.data.push(result);
            self.tasks.ready.push(task);
        }
        Ok(())
    }

    /// Ends a task that waits in an action, and gives the error at its place.
    pub(super) fn fail_action(&mut self, task: TaskId, fault: Fault) -> Result<(), RunTimeError> {
        if !self.tasks.actions.is_waiting(task) {
            return Ok(());
        }
        let error = RunTimeError::from(fault).caused_at(self.tasks.tree.place_of(task, &self.program.code));
        self.cancel_actions(task);
        self.end(task);
        Err(error)
    }

    /// Wakes the tasks that wait in the actions of an object that has been destroyed.
    #[inline]
    pub(super) fn end_actions_of(&mut self, object: Handle) {
        if !self.tasks.actions.waiters.is_empty() {
            for task in self.tasks.actions.waiters.swap_remove(&object).unwrap_or_default() {
                _ = self.finish_action(task, None);
            }
        }
    }

    /// Tells the objects whose actions a task has called that it is cancelled.
    pub(super) fn cancel_actions(&mut self, task: TaskId) {
        let Some(objects) = self.tasks.actions.called.get(&task) else { return };
        for &object in objects {
            self.world.cancel_caller(object, Ticket::from_bits(task.0));
        }
    }

    /// Tells the objects whose actions a task has called that it has ended. What a branch holds, such as a place in a
    /// `Resource`, passes to its starter.
    #[inline]
    pub(super) fn end_actions(&mut self, task: TaskId) {
        if self.tasks.actions.called.is_empty() {
            return;
        }
        let Some(objects) = self.tasks.actions.called.swap_remove(&task) else { return };
        self.tasks.actions.stop_waiting(task);
        let is_branch = self.tasks.tree.get(task).is_some_and(|node| node.role == Role::Branch);
        let heir = self.tasks.tree.parent(task).filter(|&starter| is_branch && self.tasks.tree.exists(starter));
        for object in objects {
            self.world.end_caller(object, Ticket::from_bits(task.0), heir.map(|heir| Ticket::from_bits(heir.0)));
            if let Some(heir) = heir {
                self.tasks.actions.note_call(heir, object, &self.world);
            }
        }
    }
}

/// Takes the result out of the queue, if an action has finished its ticket within the call itself.
fn take_immediate_result(world: &mut World, ticket: Ticket) -> Option<Value> {
    let is_own = |request: &Request| matches!(request.kind, RequestKind::Finish(finished, _) if finished == ticket);
    let position = world.requests.iter().position(is_own)?;
    match world.requests.remove(position)?.kind {
        RequestKind::Finish(_, result) => Some(result),
        _ => None,
    }
}
