//! What a task asks of its driver.

use std::mem::take;

use sdl_sim::engine::Datum;
use sdl_sim::{Dimension, Fault, Handle, Type, Value};

use super::task::Flow;
use super::tree::{Join, Role, State, TaskId};
use super::trouble::Trouble;
use super::{Driver, Event};
use crate::bytecode::{Code, Effect, FunctionId, Site};
use crate::vm::stack::{Cursor, Fiber, Stack};
use crate::vm::{Reach, SLOW, weigh};

/// Where the operands of an effect lie on the stack.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub site: &'a Site,
    /// The result goes here, and the word operands follow.
    pub link: usize,
    pub first_datum: usize,
}

impl Operands<'_> {
    pub fn words(self, stack: &Stack) -> &[u64] {
        &stack.words[self.link + 1..][..usize::from(self.site.words)]
    }

    pub fn data(self, stack: &mut Stack) -> &mut [Datum] {
        &mut stack.data[self.first_datum..][..usize::from(self.site.data)]
    }

    pub fn take_data(self, stack: &mut Stack) -> Vec<Datum> {
        self.data(stack).iter_mut().map(take).collect()
    }

    /// The start of a block, whose captures follow `skip` other words.
    pub fn fiber(self, code: &Code, stack: &mut Stack, block: FunctionId, skip: usize) -> Fiber {
        let data = self.take_data(stack);
        Fiber::new(code.address(block), self.words(stack)[skip..].iter().copied(), data)
    }
}

impl Driver<'_> {
    pub(super) fn perform(
        &mut self,
        site: u32,
        cursor: &mut Cursor,
        link: usize,
        first_datum: usize,
    ) -> Result<Flow, Trouble> {
        let code = self.code;
        let operands = Operands { site: &code.effects[site as usize], link, first_datum };
        let first_word = self.stack.words[link + 1];
        self.run.meter.fuel -= SLOW;
        let result = match &operands.site.effect {
            Effect::Print => {
                let line = take(&mut self.stack.data[first_datum]);
                self.run.meter.fuel -= 8 * SLOW + weigh(std::slice::from_ref(&line), usize::MAX)?;
                self.tell(Event::Print(line.text(), code.span(cursor.next - 1)));
                0
            }
            Effect::Log(ty) => {
                let data = operands.take_data(&mut self.stack);
                self.run.meter.fuel -= 8 * SLOW + weigh(&data, self.run.memory.most_bytes)?;
                self.tell(Event::Log(data[0].text(), &data[1].to_value(ty)));
                0
            }
            Effect::Answer(ty) => {
                let data = operands.take_data(&mut self.stack);
                weigh(&data, self.run.memory.most_bytes)?;
                self.run.answer = Some(data[0].to_value(ty)).filter(|_| *ty != Type::Nothing);
                0
            }
            Effect::Create(ty, names) => self.create_at(*ty, names, operands, cursor)?,
            Effect::IsGiven(_) | Effect::Preset(_) | Effect::Allocate | Effect::JoinWorld | Effect::Finish => {
                self.construct(operands)?
            }
            Effect::BeginRestoring => {
                self.run.begin_restoring();
                0
            }
            Effect::EndRestoring => self.end_restoring(operands).map(|()| 0)?,
            Effect::Serve => 0,
            Effect::Destroy => {
                self.destroy(Handle::from_bits(first_word));
                0
            }
            Effect::Native(native) => match self.call_native(*native, operands)? {
                Flow::Suspended => return Ok(self.suspend(*cursor, link, first_datum)),
                _ => 0,
            },

            Effect::Spawn(block) => self.spawn(operands, *block)?.0,
            Effect::Plan(block) => {
                let (fiber, random) = (operands.fiber(code, &mut self.stack, *block, 1), self.run.random().start());
                self.run.start_plan(Handle::from_bits(first_word), random, fiber)?.0
            }
            Effect::Branch(block) => self.branch(operands, *block).map(|()| 0)?,
            Effect::Join { race } => match self.run.tree.get_mut(self.run.current).map(|node| &mut node.state) {
                Some(State::Joining(join)) => {
                    join.is_race = *race;
                    return Ok(self.suspend(*cursor, link, first_datum));
                }
                _ => 0,
            },
            Effect::EndWith => {
                self.run.tree.get_mut(TaskId(first_word)).into_iter().for_each(|monitor| monitor.role = Role::Whole);
                // Nothing wakes this task: it ends when the monitor does.
                return Ok(self.suspend(*cursor, link, first_datum));
            }
            Effect::Cancel => {
                self.run.cancel(TaskId(first_word));
                0
            }
            Effect::Stop => {
                self.run.is_stopping = !self.run.is_interactive;
                return Ok(Flow::Quit);
            }
            Effect::Timer(trigger, body) => self.start_timer(*trigger, *body, operands, cursor.next - 1)?.0,
            Effect::Watch(watch) => match self.start_watch(watch, operands, cursor.next - 1)? {
                task if task == self.run.current && task != TaskId::NONE => {
                    return Ok(self.suspend(*cursor, link, first_datum));
                }
                monitor => monitor.0,
            },
            Effect::Pass => {
                self.run.expectations_passed += 1;
                0
            }
            Effect::Fail => {
                let explanation = take(&mut self.stack.data[first_datum]);
                let failure =
                    Trouble::failure("an expectation failed", &explanation).at(code, *cursor, &self.stack.words);
                self.fail_expectation(failure);
                0
            }
        };
        self.stack.words[link] = result;
        self.serve_above(link + 3, first_datum + 1)?;
        // A task that is cancelled in the middle of making an object first finishes that.
        let is_cancelled = self.run.creations.is_empty()
            && !self.is_serving
            && self.run.current != TaskId::NONE
            && !self.run.tree.exists(self.run.current);
        Ok(if is_cancelled { Flow::Quit } else { Flow::GoOn })
    }

    #[inline(always)]
    pub(super) fn wait(
        &mut self,
        seconds: f64,
        cursor: Cursor,
        link: usize,
        first_datum: usize,
    ) -> Result<Flow, Fault> {
        let clock = &self.run.world.clock;
        if seconds < 0.0 || seconds.is_nan() {
            return Err(bad_wait(seconds));
        }
        if clock.is_no_time(seconds) {
            return Ok(Flow::GoOn);
        }
        self.run.falling_asleep.push((self.run.current, seconds));
        Ok(self.suspend(cursor, link, first_datum))
    }

    #[inline(always)]
    fn suspend(&mut self, cursor: Cursor, link: usize, first_datum: usize) -> Flow {
        let Some(fiber) = self.run.tree.fiber_mut(self.run.current) else { return Flow::Quit };
        self.stack.save(cursor, link, first_datum, fiber);
        Flow::Suspended
    }

    fn spawn(&mut self, operands: Operands, block: FunctionId) -> Result<TaskId, Fault> {
        let fiber = operands.fiber(self.code, &mut self.stack, block, 0);
        match self.run.next_start()? {
            Some((owner, random)) => self.run.start_task(Some(owner), random, fiber),
            None => Ok(TaskId::NONE),
        }
    }

    fn branch(&mut self, operands: Operands, block: FunctionId) -> Result<(), Fault> {
        let branch = self.spawn(operands, block)?;
        self.run.tree.get_mut(branch).into_iter().for_each(|node| node.role = Role::Branch);
        match self.run.tree.get_mut(self.run.current).map(|starter| &mut starter.state) {
            Some(State::Joining(join)) => join.branches.push(branch),
            Some(state) => *state = State::Joining(Box::new(Join { branches: vec![branch], ..Join::default() })),
            None => {}
        }
        Ok(())
    }
}

#[cold]
fn bad_wait(seconds: f64) -> Fault {
    format!("cannot wait for {}", Value::Quantity(seconds, Dimension::TIME)).into()
}
