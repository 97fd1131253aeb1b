//! The life of a task: starting, running, ending and being cancelled.

use sdl_sim::engine::{Map, Request, RequestKind, Timers};
use sdl_sim::{Fault, Handle, Random};

use super::action::Actions;
use super::driver_call::Operands;
use super::ready::Ready;
use super::run_time_error::RunTimeError;
use super::tree::{Node, Role, State, TaskId, Tree};
use super::{Driver, Ended, Machine};
use crate::bytecode::FunctionId;
use crate::vm::probe::Activity;
use crate::vm::stack::{Cursor, Fiber, StackPosition};
use crate::vm::{Environment, Exit, execute};

/// The steps of this many sleepers are computed together, so that the processor can overlap the slow divisions.
const SLEEPERS_AT_ONCE: usize = 32;

/// Where each task is: running, ready, asleep or in an action.
#[derive(Clone)]
pub struct Tasks {
    pub tree: Tree,
    /// The task or monitor whose code is running.
    pub current: TaskId,
    pub ready: Ready,
    pub sleepers: Timers,
    /// The tasks that have begun a `wait` in this instant, with its seconds. Queuing them all at its end is much faster
    /// than queuing each between two tasks.
    pub falling_asleep: Vec<(TaskId, f64)>,
    pub actions: Actions,
    /// The tasks that wait for the end of each task or monitor.
    followers: Map<TaskId, Vec<TaskId>>,
    /// For each object, the node under which its plans and monitors hang.
    pub roots: Map<Handle, TaskId>,
    /// For an object with a native part, a node under that for the plans alone, since native code may end just those.
    pub plans: Map<Handle, TaskId>,
    pub top_level: TopLevel,
}

/// The script's top-level statements, and then each line of the REPL in turn, draw from one random stream.
#[derive(Clone)]
pub struct TopLevel {
    pub task: TaskId,
    /// The stream as that task has left it, once it has ended.
    pub random: Option<Random>,
}

impl Tasks {
    pub fn new(limit: usize) -> Self {
        Self {
            tree: Tree::new(limit),
            current: TaskId::NONE,
            ready: Ready::default(),
            sleepers: Timers::default(),
            falling_asleep: Vec::new(),
            actions: Actions::default(),
            followers: Map::default(),
            roots: Map::default(),
            plans: Map::default(),
            top_level: TopLevel { task: TaskId::NONE, random: None },
        }
    }

    /// Has the running task woken when another has ended, and says whether that is still to come.
    pub fn wait_for(&mut self, task: TaskId) -> Result<bool, Fault> {
        if !self.tree.exists(task) {
            return Ok(false);
        }
        if task == self.current {
            return Err("a task cannot wait for its own end".into());
        }
        let followers = self.followers.entry(task).or_default();
        // Cancelled ones are dropped before the list grows, so that it stays small beside a long-lived task.
        if followers.len() == followers.capacity() {
            followers.retain(|&follower| self.tree.exists(follower));
            followers.reserve(followers.len());
        }
        followers.push(self.current);
        Ok(true)
    }

    #[inline]
    pub fn current_mut(&mut self) -> Option<&mut Node> {
        self.tree.get_mut(self.current)
    }
}

/// What becomes of running code when the VM has returned to the driver.
#[derive(PartialEq)]
pub enum Flow {
    GoOn,
    /// It waits, and its frames are saved.
    Suspended,
    Returned,
    /// It ends here, with frames still on the stack.
    Quit,
}

impl Driver<'_> {
    pub(super) fn run_ready(&mut self) -> Result<(), Ended> {
        while let Some(task) = self.machine.tasks.ready.pop() {
            if self.machine.memory.probe.is_some() {
                self.machine.enter_task(task);
            }
            self.run_task(task)?;
        }
        self.machine.memory.enter(Activity::Other, 0);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn run_task(&mut self, task: TaskId) -> Result<(), Ended> {
        let Some(fiber) = self.machine.tasks.tree.fiber_mut(task) else { return Ok(()) };
        let mut cursor = self.stack.load(self.code, fiber);
        self.machine.tasks.current = task;
        let flow = self.resume(&mut cursor);
        self.machine.tasks.current = TaskId::NONE;
        match flow {
            Ok(Flow::Suspended) => {}
            Ok(_) => self.machine.end(task),
            Err(error) => {
                let is_input = self.machine.tasks.tree.get(task).is_some_and(|node| node.role == Role::Input);
                self.machine.cancel_actions(task);
                self.machine.end(task);
                if is_input { self.report_to_the_host(error)? } else { self.report(error)? }
            }
        }
        self.handle_requests_between_tasks()
    }

    /// Runs a function that cannot wait, above whatever is on the stack.
    pub(super) fn evaluate(&mut self, function: FunctionId) -> Result<u64, RunTimeError> {
        let start = self.free_stack;
        self.stack.make_room(self.code, start)?;
        let mut cursor = self.stack.enter(self.code.address(function), start);
        self.resume(&mut cursor)?;
        Ok(self.stack.words[start.words])
    }

    /// Runs until the code returns, waits or fails.
    #[inline(always)]
    fn resume(&mut self, cursor: &mut Cursor) -> Result<Flow, RunTimeError> {
        let outer_creations = self.machine.creations.under_way.len();
        let result = loop {
            let mut allowance = self.machine.budget.allowance;
            let exit = execute(self.code, &mut self.stack, cursor, &mut allowance, self.machine);
            self.machine.budget.allowance = allowance;
            let flow = match exit {
                Exit::End => return Ok(Flow::Returned),
                Exit::CallDriver { site, words, data } => {
                    let site = &self.code.driver_calls[site as usize];
                    self.perform(Operands { site, start: StackPosition::new(words, data) }, cursor)
                }
                Exit::Wait { seconds, words, data } => {
                    self.wait(seconds, *cursor, StackPosition::new(words, data)).map_err(RunTimeError::from)
                }
                Exit::BudgetCheckDue => self.check_budget(Some(*cursor)).map(|()| {
                    cursor.next -= 1;
                    Flow::GoOn
                }),
                Exit::Fault(fault) => Err(fault.into()),
            };
            match flow {
                Ok(Flow::GoOn) => {}
                Ok(Flow::Suspended) => return flow,
                Ok(flow) => break Ok(flow),
                Err(error) => break Err(error.with_call_trace(self.code, *cursor, &self.stack.words)),
            }
        };
        self.stack.abandon(self.code, self.free_stack.data, *cursor);
        self.abandon_creations(outer_creations, result.is_err());
        result
    }
}

impl Machine {
    pub(super) fn start_task(&mut self, parent: Option<TaskId>, random: Random, fiber: Fiber) -> Result<TaskId, Fault> {
        let task = self.tasks.tree.add(parent, State::Task, true, random, fiber)?;
        self.tasks.ready.push(task);
        Ok(task)
    }

    pub(super) fn queue_sleepers(&mut self) {
        let clock = &self.world.clock;
        let now = clock.count();
        let last = self.progress.last_count();
        for group in self.tasks.falling_asleep.chunks(SLEEPERS_AT_ONCE) {
            let mut steps = [0; SLEEPERS_AT_ONCE];
            for (steps, &(_, seconds)) in steps.iter_mut().zip(group) {
                *steps = clock.steps_in(seconds);
            }
            for (&(task, seconds), steps) in group.iter().zip(steps) {
                let due = now.saturating_add(steps);
                if due == u64::MAX {
                    continue;
                }
                self.tasks.sleepers.add(now, due, task.0);
                if due <= last {
                    let place = || self.tasks.tree.place_of(task, &self.program.code);
                    self.rounding.note_wait(seconds, clock.excess(seconds, steps), place);
                }
            }
        }
        self.tasks.falling_asleep.clear();
    }

    /// Starts a task that belongs to an object, unless that is gone.
    pub(super) fn start_plan(&mut self, object: Handle, random: Random, fiber: Fiber) -> Result<TaskId, Fault> {
        let native_consent = self.world.admit_plan(object).transpose()?;
        // The native part may just have asked to end the old plans. Left in the queue, that would end the new one too.
        let is_end = |request: &Request| request.by == object && matches!(request.kind, RequestKind::EndPlans);
        if let Some(position) = self.world.requests.iter().position(is_end) {
            self.world.requests.remove(position);
            self.end_plans(object);
        }
        let parent = match native_consent {
            Some(false) => None,
            Some(true) => self.plans_of(object)?,
            None => self.root_of(object)?,
        };
        match parent {
            Some(parent) => self.start_task(Some(parent), random, fiber),
            None => Ok(TaskId::NONE),
        }
    }

    pub(super) fn end_plans(&mut self, object: Handle) {
        if let Some(plans) = self.tasks.plans.swap_remove(&object) {
            self.cancel(plans);
        }
    }

    fn plans_of(&mut self, object: Handle) -> Result<Option<TaskId>, Fault> {
        if let Some(&plans) = self.tasks.plans.get(&object).filter(|&&plans| self.tasks.tree.get(plans).is_some()) {
            return Ok(Some(plans));
        }
        let Some(root) = self.root_of(object)? else { return Ok(None) };
        let plans = self.tasks.tree.add(Some(root), State::Ended, false, Random::new(0), Fiber::default())?;
        self.tasks.plans.insert(object, plans);
        Ok(Some(plans))
    }

    /// The owner and the random stream of the next task or monitor that the running code starts, unless that owner is
    /// gone.
    pub(super) fn next_owner_and_stream(&mut self) -> Result<Option<(TaskId, Random)>, Fault> {
        let random = self.random().start();
        let owner = match self.creations.under_way.iter().rfind(|creation| creation.object != Handle::NONE) {
            Some(creation) => self.root_of(creation.object)?,
            None => Some(self.tasks.current).filter(|&task| task == TaskId::NONE || self.tasks.tree.exists(task)),
        };
        Ok(owner.map(|owner| (owner, random)))
    }

    fn root_of(&mut self, object: Handle) -> Result<Option<TaskId>, Fault> {
        if !self.world.exists(object) {
            return Ok(None);
        }
        if let Some(&root) = self.tasks.roots.get(&object).filter(|&&root| self.tasks.tree.get(root).is_some()) {
            return Ok(Some(root));
        }
        let root = self.tasks.tree.add(None, State::Ended, false, Random::new(0), Fiber::default())?;
        self.tasks.roots.insert(object, root);
        Ok(Some(root))
    }

    /// Ends a task or a monitor, and lets what it started live on.
    pub(super) fn end(&mut self, task: TaskId) {
        self.end_by(task, Self::retire);
    }

    /// Cancels a task for the host. Unlike a script, the host can name a branch or a monitor's body, so the parent is
    /// told.
    pub(super) fn abort_task(&mut self, task: TaskId) {
        self.end_by(task, Self::cancel);
    }

    fn end_by(&mut self, task: TaskId, end: fn(&mut Self, TaskId)) {
        let Some(role) = self.tasks.tree.get(task).filter(|node| node.is_living()).map(|node| node.role) else {
            return;
        };
        let parent = self.tasks.tree.parent(task).unwrap_or(TaskId::NONE);
        end(self, task);
        match role {
            Role::Independent | Role::Input => {}
            Role::WholeBranch => self.end(parent),
            Role::Branch => self.end_branch(parent, task),
            Role::Body => {
                let Some(monitor) = self.tasks.tree.monitor_mut(parent) else { return };
                monitor.bodies -= 1;
                if monitor.bodies == 0 && monitor.trigger.is_none() {
                    self.end(parent);
                }
            }
        }
    }

    fn end_branch(&mut self, starter: TaskId, branch: TaskId) {
        let Some(node) = self.tasks.tree.get_mut(starter) else { return };
        let State::Joining(join) = &mut node.state else { return };
        join.ended += 1;
        if join.is_race || join.ended == join.branches.len() {
            let losers = if join.is_race { std::mem::take(&mut join.branches) } else { Vec::new() };
            node.state = State::Task;
            self.tasks.ready.push(starter);
            for loser in losers {
                if loser != branch {
                    self.cancel(loser);
                }
            }
        }
    }

    /// Ends a task or a monitor with all that it started.
    pub(super) fn cancel(&mut self, task: TaskId) {
        self.margins.note_cancelled(task);
        for member in self.tasks.tree.family(task) {
            self.cancel_actions(member);
            self.retire(member);
        }
    }

    /// Cancels all that is still to run in this instant. It is the last resort against tasks that keep starting each
    /// other.
    pub(super) fn clear_the_instant(&mut self) {
        while let Some(task) = self.tasks.ready.pop().or_else(|| self.monitors.due.pop()) {
            self.abort_task(task);
        }
        self.world.requests.clear();
        self.budget.reset();
    }

    fn retire(&mut self, task: TaskId) {
        self.end_actions(task);
        if !self.tasks.followers.is_empty() {
            for follower in self.tasks.followers.swap_remove(&task).unwrap_or_default() {
                self.tasks.ready.push(follower);
            }
        }
        if task == self.tasks.top_level.task {
            self.tasks.top_level.random = self.tasks.tree.get(task).map(|node| node.random.clone());
        }
        if let Some(test) = self.tasks.tree.retire(task).watch() {
            self.monitors.watches.mark_stale(test);
        }
    }
}
