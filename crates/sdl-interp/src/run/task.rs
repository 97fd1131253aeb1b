//! The life of a task: starting, running, ending and being cancelled.

use sdl_sim::engine::{Request, RequestKind};
use sdl_sim::{Fault, Handle, Random};

use super::tree::{Role, State, TaskId};
use super::trouble::Trouble;
use super::{Driver, Ended, Machine};
use crate::bytecode::FunctionId;
use crate::vm::stack::{Cursor, Fiber};
use crate::vm::{Exit, Reach, execute};

/// Sleepers are queued in groups of this many, so that the processor can overlap their latencies.
const SLEEPERS_AT_ONCE: usize = 32;

/// What an effect means for the code that asked for it.
#[derive(PartialEq)]
pub enum Flow {
    GoOn,
    /// Its frames are saved.
    Suspended,
    Returned,
    /// It ends here, with frames still on the stack.
    Quit,
}

impl Driver<'_> {
    pub(super) fn run_ready(&mut self) -> Result<(), Ended> {
        while let Some(task) = self.run.ready.pop() {
            self.run_task(task)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn run_task(&mut self, task: TaskId) -> Result<(), Ended> {
        let Some(fiber) = self.run.tree.fiber_mut(task) else { return Ok(()) };
        let mut cursor = self.stack.load(self.code, fiber);
        self.run.current = task;
        let flow = self.resume(&mut cursor);
        self.run.current = TaskId::NONE;
        match flow {
            Ok(Flow::Suspended) => {}
            Ok(_) => self.run.end(task),
            Err(trouble) => {
                let is_input = self.run.tree.get(task).is_some_and(|node| node.role == Role::Input);
                self.run.drop_actions(task);
                self.run.end(task);
                if is_input { self.report_to_the_host(trouble)? } else { self.report(trouble)? }
            }
        }
        self.serve_between_tasks()
    }

    /// Runs a function that cannot wait, above whatever is on the stack.
    pub(super) fn evaluate(&mut self, function: FunctionId) -> Result<u64, Trouble> {
        let (words, data) = self.floor;
        self.stack.make_room(self.code, words, data)?;
        let mut cursor = self.stack.enter(self.code.address(function), words, data);
        self.resume(&mut cursor).map(|_| self.stack.words[words])
    }

    /// Runs until the code returns, waits or fails.
    #[inline(always)]
    fn resume(&mut self, cursor: &mut Cursor) -> Result<Flow, Trouble> {
        let (floor, creations) = (self.floor, self.run.creations.len());
        let result = loop {
            let mut fuel = self.run.meter.fuel;
            let exit = execute(self.code, &mut self.stack, cursor, &mut fuel, self.run);
            self.run.meter.fuel = fuel;
            let flow = match exit {
                Exit::End => return Ok(Flow::Returned),
                Exit::Perform { site, words, data } => self.perform(site, cursor, words as usize, data as usize),
                Exit::Wait { seconds, words, data } => {
                    self.wait(seconds, *cursor, words as usize, data as usize).map_err(Trouble::from)
                }
                Exit::OutOfFuel => self.refuel(Some(*cursor)).map(|()| {
                    cursor.next -= 1;
                    Flow::GoOn
                }),
                Exit::Fault(fault) => Err(fault.into()),
            };
            match flow {
                Ok(Flow::GoOn) => {}
                Ok(Flow::Suspended) => return flow,
                Ok(flow) => break Ok(flow),
                Err(trouble) => break Err(trouble.at(self.code, *cursor, &self.stack.words)),
            }
        };
        self.stack.abandon(self.code, floor.1, *cursor);
        self.abandon_creations(creations, result.is_err());
        result
    }
}

impl Machine {
    pub(super) fn start_task(&mut self, parent: Option<TaskId>, random: Random, fiber: Fiber) -> Result<TaskId, Fault> {
        let task = self.tree.add(parent, State::Task, true, random, fiber)?;
        self.ready.push(task);
        Ok(task)
    }

    pub(super) fn queue_sleepers(&mut self) {
        let (clock, now, last) = (&self.world.clock, self.world.clock.count(), self.last_count());
        for some in self.falling_asleep.chunks(SLEEPERS_AT_ONCE) {
            let mut steps = [0; SLEEPERS_AT_ONCE];
            for (steps, &(_, seconds)) in steps.iter_mut().zip(some) {
                *steps = clock.steps_in(seconds);
            }
            for (&(task, seconds), steps) in some.iter().zip(steps) {
                let due = now.saturating_add(steps);
                if due == u64::MAX {
                    continue;
                }
                self.sleepers.add(now, due, task.0);
                if due <= last {
                    self.rounding.asked += seconds;
                    if clock.excess(seconds, steps) > 0.0 {
                        let place = self.tree.get(task).and_then(|node| self.place_of(node));
                        self.rounding.note(place, clock.excess(seconds, steps));
                    }
                }
            }
        }
        self.falling_asleep.clear();
    }

    /// Starts a task that belongs to an object, unless that is gone.
    pub(super) fn start_plan(&mut self, object: Handle, random: Random, fiber: Fiber) -> Result<TaskId, Fault> {
        let admitted = self.world.admit_plan(object).transpose()?;
        // Carried out first, or it would end the new plan too.
        let is_end = |request: &Request| request.by == object && matches!(request.kind, RequestKind::EndPlans);
        if self.world.requests.iter().position(is_end).and_then(|end| self.world.requests.remove(end)).is_some() {
            self.end_plans(object);
        }
        let parent = match admitted {
            Some(false) => None,
            Some(true) => self.plans_of(object)?,
            None => self.root_of(object)?,
        };
        parent.map_or(Ok(TaskId::NONE), |parent| self.start_task(Some(parent), random, fiber))
    }

    pub(super) fn end_plans(&mut self, object: Handle) {
        self.plans.swap_remove(&object).into_iter().for_each(|plans| self.cancel(plans));
    }

    fn plans_of(&mut self, object: Handle) -> Result<Option<TaskId>, Fault> {
        if let Some(&plans) = self.plans.get(&object).filter(|&&plans| self.tree.get(plans).is_some()) {
            return Ok(Some(plans));
        }
        let Some(root) = self.root_of(object)? else { return Ok(None) };
        let plans = self.tree.add(Some(root), State::Ended, false, Random::new(0), Fiber::default())?;
        self.plans.insert(object, plans);
        Ok(Some(plans))
    }

    /// The owner and the stream of the next thing that the running code starts. `None` if its owner is gone.
    pub(super) fn next_start(&mut self) -> Result<Option<(TaskId, Random)>, Fault> {
        let random = self.random().start();
        let owner = match self.creations.iter().rfind(|creation| creation.object != Handle::NONE) {
            Some(creation) => self.root_of(creation.object)?,
            None => Some(self.current).filter(|&task| task == TaskId::NONE || self.tree.exists(task)),
        };
        Ok(owner.map(|owner| (owner, random)))
    }

    fn root_of(&mut self, object: Handle) -> Result<Option<TaskId>, Fault> {
        if !self.world.exists(object) {
            return Ok(None);
        }
        if let Some(&root) = self.roots.get(&object).filter(|&&root| self.tree.get(root).is_some()) {
            return Ok(Some(root));
        }
        let root = self.tree.add(None, State::Ended, false, Random::new(0), Fiber::default())?;
        self.roots.insert(object, root);
        Ok(Some(root))
    }

    /// Ends a task or a monitor, and lets what it started live on.
    pub(super) fn end(&mut self, task: TaskId) {
        self.end_by(task, Self::retire);
    }

    /// Cancels any task. A script has no handle to a branch or a body, whose end means something to its parent.
    pub(super) fn abort_task(&mut self, task: TaskId) {
        self.end_by(task, Self::cancel);
    }

    fn end_by(&mut self, task: TaskId, end: fn(&mut Self, TaskId)) {
        let Some(role) = self.tree.get(task).filter(|node| node.is_living()).map(|node| node.role) else { return };
        let parent = self.tree.parent(task).unwrap_or(TaskId::NONE);
        end(self, task);
        match role {
            Role::Independent | Role::Input => {}
            Role::Whole => self.end(parent),
            Role::Branch => self.end_branch(parent, task),
            Role::Body => {
                let Some(monitor) = self.tree.monitor_mut(parent) else { return };
                monitor.bodies -= 1;
                if monitor.bodies == 0 && monitor.trigger.is_none() {
                    self.end(parent);
                }
            }
        }
    }

    fn end_branch(&mut self, starter: TaskId, branch: TaskId) {
        let Some(node) = self.tree.get_mut(starter) else { return };
        let State::Joining(join) = &mut node.state else { return };
        join.ended += 1;
        if join.is_race || join.ended == join.branches.len() {
            let losers = if join.is_race { std::mem::take(&mut join.branches) } else { Vec::new() };
            node.state = State::Task;
            self.ready.push(starter);
            losers.into_iter().filter(|&loser| loser != branch).for_each(|loser| self.cancel(loser));
        }
    }

    /// Ends a task or a monitor with all that it started.
    pub(super) fn cancel(&mut self, task: TaskId) {
        for member in self.tree.family(task) {
            self.drop_actions(member);
            self.retire(member);
        }
    }

    /// Ends all that is still to run in this instant, when its tasks keep starting each other and nothing else helps.
    pub(super) fn clear_the_instant(&mut self) {
        while let Some(task) = self.ready.pop().or_else(|| self.ringing.pop()) {
            self.abort_task(task);
        }
        self.world.requests.clear();
        self.meter.start_instant();
    }

    fn retire(&mut self, task: TaskId) {
        self.end_actions(task);
        if task == self.top_level.task {
            self.top_level.random = self.tree.get(task).map(|node| node.random.clone());
        }
        if let Some(test) = self.tree.retire(task).watch() {
            self.watches.note_leaver(test);
        }
    }
}
