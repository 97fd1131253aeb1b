//! Carries out what running code cannot do itself, such as printing, waiting or starting a task.

use std::mem::take;

use sdl_sim::engine::Datum;
use sdl_sim::{Dimension, Fault, Handle, Type, Value};

use super::margins::Expectation;
use super::run_time_error::RunTimeError;
use super::task::Flow;
use super::tree::{Join, Role, State, TaskId};
use super::{Driver, Event};
use crate::bytecode::{Code, DriverCall, FunctionId, Site, WatchKind};
use crate::vm::stack::{Cursor, Fiber, Stack, StackPosition};
use crate::vm::{ALLOCATION_COST, Environment, cost_to_copy, cost_to_read};
/// The cost of handing the host a line or a row, which it may write to a terminal or a file.
const OUTPUT_COST: i64 = 8 * ALLOCATION_COST;

/// Where the operands of a driver call lie on the stack.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub site: &'a Site,
    /// The word here takes the result, and the word operands follow it. The data operands start here.
    pub start: StackPosition,
}

impl Operands<'_> {
    pub fn words(self, stack: &Stack) -> &[u64] {
        &stack.words[self.start.words + 1..][..usize::from(self.site.words)]
    }

    pub fn data(self, stack: &mut Stack) -> &mut [Datum] {
        &mut stack.data[self.start.data..][..usize::from(self.site.data)]
    }

    pub fn take_data(self, stack: &mut Stack) -> Vec<Datum> {
        self.data(stack).iter_mut().map(take).collect()
    }

    /// Makes the fiber that starts a block. The block's captures are all operands but the first `skip` words.
    pub fn fiber(self, code: &Code, stack: &mut Stack, block: FunctionId, skip: usize) -> Fiber {
        let data = self.take_data(stack);
        Fiber::new(code.address(block), self.words(stack)[skip..].iter().copied(), data)
    }
}

impl Driver<'_> {
    pub(super) fn perform(&mut self, operands: Operands, cursor: &mut Cursor) -> Result<Flow, RunTimeError> {
        let code = self.code;
        let start = operands.start;
        let address = cursor.next - 1;
        let first_word = self.stack.words[start.words + 1];
        self.machine.budget.allowance -= ALLOCATION_COST;
        let mut result = 0;
        match &operands.site.call {
            DriverCall::Print => {
                let line = take(&mut self.stack.data[start.data]);
                self.machine.budget.allowance -= OUTPUT_COST + cost_to_copy(&line);
                self.notify(Event::Print(line.text(), code.span(address)));
            }
            DriverCall::Log(ty) => {
                let data = operands.take_data(&mut self.stack);
                self.machine.budget.allowance -= OUTPUT_COST + cost_to_read(&data, self.machine.memory.most_bytes)?;
                self.notify(Event::Log(data[0].text(), &data[1].to_value(ty)));
            }
            DriverCall::Answer(ty) => {
                let data = operands.take_data(&mut self.stack);
                // This fails if the value would pass the memory limit once its shared parts are copied.
                cost_to_read(&data, self.machine.memory.most_bytes)?;
                self.machine.progress.answer = (*ty != Type::Nothing).then(|| data[0].to_value(ty));
            }
            DriverCall::Create(ty, names) => result = self.create_at(*ty, names, operands, cursor)?,
            DriverCall::CreateByName(base, record) => {
                result = self.create_by_name_at(*base, record.as_ref(), operands, cursor)?;
            }
            DriverCall::Construct(stage) => result = self.construct(*stage, operands)?,
            DriverCall::BeginRestoring => self.machine.begin_restoring(),
            DriverCall::EndRestoring => self.end_restoring(operands)?,
            DriverCall::HandleRequests => {}
            DriverCall::Destroy => self.destroy(Handle::from_bits(first_word)),
            DriverCall::Native(native) => {
                if self.call_native(*native, operands)? == Flow::Suspended {
                    return Ok(self.suspend(*cursor, start));
                }
            }
            DriverCall::Spawn(block) => result = self.spawn(operands, *block)?.0,
            DriverCall::Plan(block) => {
                let fiber = operands.fiber(code, &mut self.stack, *block, 1);
                let random = self.machine.random().start();
                result = self.machine.start_plan(Handle::from_bits(first_word), random, fiber)?.0;
            }
            DriverCall::Branch(block) => self.branch(operands, *block)?,
            DriverCall::Join { race } => {
                if let Some(node) = self.machine.tasks.current_mut()
                    && let State::Joining(join) = &mut node.state
                {
                    join.is_race = *race;
                    return Ok(self.suspend(*cursor, start));
                }
            }
            DriverCall::EndWith => {
                self.machine.tasks.tree.set_role(TaskId(first_word), Role::WholeBranch);
                // Nothing wakes this task: it ends when the monitor does.
                return Ok(self.suspend(*cursor, start));
            }
            DriverCall::WaitForTask => {
                if self.machine.tasks.wait_for(TaskId(first_word))? {
                    return Ok(self.suspend(*cursor, start));
                }
            }
            DriverCall::Cancel => self.machine.cancel(TaskId(first_word)),
            DriverCall::Stop => {
                self.machine.progress.is_stopping = !self.machine.progress.is_interactive;
                return Ok(Flow::Quit);
            }
            DriverCall::Discard => {
                // It leaves as an error does, since that also unwinds any constructor that is under way.
                self.is_discarding = true;
                return Err(Fault::from(take(&mut self.stack.data[start.data]).text()).into());
            }
            DriverCall::Timer(trigger, body) => result = self.start_timer(*trigger, *body, operands, address)?.0,
            DriverCall::Watch(watch) => {
                let owner = self.start_watch(watch, operands, address)?;
                if watch.kind == WatchKind::Until && owner != TaskId::NONE {
                    return Ok(self.suspend(*cursor, start));
                }
                result = owner.0;
            }
            DriverCall::Expect { test, margin } => {
                self.machine.results.expectations_passed += 1;
                self.measure_once(Expectation { test: *test, margin: *margin, address }, operands);
            }
            DriverCall::Fail => {
                self.machine.results.expectations_passed -= 1;
                let explanation = take(&mut self.stack.data[start.data]);
                let failure = RunTimeError::failure("an expectation failed", &explanation);
                self.fail_expectation(failure.with_call_trace(code, *cursor, &self.stack.words));
            }
        }
        self.stack.words[start.words] = result;
        self.handle_requests_above(start.above_result())?;
        Ok(if self.must_quit() { Flow::Quit } else { Flow::GoOn })
    }

    /// Whether the running task has been cancelled. If it is in the middle of making an object, it first finishes that.
    fn must_quit(&self) -> bool {
        let tasks = &self.machine.tasks;
        let is_creating = !self.machine.creations.under_way.is_empty() || self.is_handling_requests;
        !is_creating && tasks.current != TaskId::NONE && !tasks.tree.exists(tasks.current)
    }

    #[inline(always)]
    pub(super) fn wait(&mut self, seconds: f64, cursor: Cursor, top: StackPosition) -> Result<Flow, Fault> {
        if seconds < 0.0 || seconds.is_nan() {
            return Err(bad_wait(seconds));
        }
        if self.machine.world.clock.is_no_time(seconds) {
            return Ok(Flow::GoOn);
        }
        self.machine.tasks.falling_asleep.push((self.machine.tasks.current, seconds));
        Ok(self.suspend(cursor, top))
    }

    #[inline(always)]
    fn suspend(&mut self, cursor: Cursor, top: StackPosition) -> Flow {
        let Some(fiber) = self.machine.tasks.tree.fiber_mut(self.machine.tasks.current) else { return Flow::Quit };
        self.stack.save(cursor, top, fiber);
        Flow::Suspended
    }

    fn spawn(&mut self, operands: Operands, block: FunctionId) -> Result<TaskId, Fault> {
        let fiber = operands.fiber(self.code, &mut self.stack, block, 0);
        match self.machine.next_owner_and_stream()? {
            Some((owner, random)) => self.machine.start_task(Some(owner), random, fiber),
            None => Ok(TaskId::NONE),
        }
    }

    fn branch(&mut self, operands: Operands, block: FunctionId) -> Result<(), Fault> {
        let branch = self.spawn(operands, block)?;
        self.machine.tasks.tree.set_role(branch, Role::Branch);
        let Some(starter) = self.machine.tasks.current_mut() else { return Ok(()) };
        match &mut starter.state {
            State::Joining(join) => join.branches.push(branch),
            state => *state = State::Joining(Box::new(Join { branches: vec![branch], ..Join::default() })),
        }
        Ok(())
    }
}

#[cold]
fn bad_wait(seconds: f64) -> Fault {
    format!("cannot wait for {}", Value::Quantity(seconds, Dimension::TIME)).into()
}
