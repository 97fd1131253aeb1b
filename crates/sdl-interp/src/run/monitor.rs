//! The life of a monitor: starting, firing and ending.

use sdl_sim::engine::{Set, Timers};
use sdl_sim::{Dimension, Fault, Value};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::Trigger;

use super::driver_call::Operands;
use super::margins::{Expectation, Gauge};
use super::quiet::Trials;
use super::results::Series;
use super::tree::{Armed, Monitor, Role, State, TaskId};
use super::watches::Watches;
use super::{Driver, Machine};
use crate::bytecode::{FunctionId, Watch, WatchKind};
use crate::vm::stack::Fiber;

/// What makes monitors fire. The monitors themselves are nodes of the tree of tasks.
#[derive(Clone, Default)]
pub struct Monitors {
    /// When each `at`, `after` and `every` is next due.
    pub timers: Timers,
    /// Those that are due in this instant, and have not fired yet.
    pub due: Vec<TaskId>,
    pub watches: Watches,
    pub trials: Trials,
    /// The addresses of the timers that were given a past moment. Each gets only one warning.
    warned: Set<u32>,
}

impl Driver<'_> {
    /// Starts an `at`, `after` or `every`, whose op is at `address`.
    pub(super) fn start_timer(
        &mut self,
        trigger: Trigger,
        body: FunctionId,
        operands: Operands,
        address: u32,
    ) -> Result<TaskId, Fault> {
        let seconds = f64::from_bits(operands.words(&self.stack)[0]);
        if seconds.is_nan() {
            return Err("a monitor's time cannot be NaN".into());
        }
        let time = Value::Quantity(seconds, Dimension::TIME);
        let clock = &self.machine.world.clock;
        if trigger == Trigger::Every && clock.is_under_a_step(seconds) {
            let step = Value::Quantity(clock.dt(), Dimension::TIME);
            let fault = Fault::from(format!("a period of {time} is under one step, which is {step}"));
            return Err(fault.hint("`every dt` fires at each step"));
        }
        let now = clock.count();
        let steps = clock.steps_in(seconds);
        let (armed, due) = match trigger {
            Trigger::Every => (Armed::Every { start: now, period: seconds, fired: 0 }, now),
            Trigger::At => (Armed::Once, steps),
            _ => (Armed::Once, now.saturating_add(steps)),
        };
        if trigger == Trigger::After && seconds > 0.0 && due <= self.machine.progress.last_count() {
            self.machine.rounding.note_wait(seconds, clock.excess(seconds, steps), || self.code.span(address));
        }
        let has_passed = due < now || clock.steps_in(-seconds) > 0;
        if has_passed && self.machine.monitors.warned.insert(address) {
            let warning =
                Diagnostic::warning(self.code.span(address), "this moment has passed, so the monitor fires at once");
            self.send_diagnostic(warning.label(format!("it is given {time}")));
        }
        let fiber = operands.fiber(self.code, &mut self.stack, body, 1);
        let monitor = self.machine.add_monitor(armed, address, true, fiber)?;
        self.machine.set_timer(monitor, due);
        Ok(monitor)
    }

    /// Starts testing a condition at every instant. Gives the new monitor, or for a `wait until` the running task.
    pub(super) fn start_watch(&mut self, watch: &Watch, operands: Operands, address: u32) -> Result<TaskId, Fault> {
        let machine = &mut *self.machine;
        let data = operands.take_data(&mut self.stack);
        let words = operands.words(&self.stack);
        let mut deadline = 0;
        let is_busy = match &watch.kind {
            WatchKind::Eventually { has_deadline } => {
                let within = f64::from_bits(words[0]);
                if within < 0.0 || within.is_nan() {
                    return Err(format!("`within` cannot be {}", Value::Quantity(within, Dimension::TIME)).into());
                }
                deadline = machine.world.clock.count().saturating_add(machine.world.clock.steps_in(within));
                *has_deadline
            }
            WatchKind::Record(name, _) => {
                if machine.results.series.get(name).is_some_and(|series| machine.tasks.tree.exists(series.recorder)) {
                    let fault = Fault::from(format!("`{name}` is already being recorded"));
                    return Err(fault.hint("cancel that `record` first, or use another name"));
                }
                false
            }
            WatchKind::Always => false,
            WatchKind::Until | WatchKind::When | WatchKind::Whenever | WatchKind::Aslongas => true,
        };
        let owner = if watch.kind == WatchKind::Until {
            machine.tasks.tree.set_state(machine.tasks.current, State::Until(watch.test));
            machine.tasks.current
        } else {
            machine.add_monitor(Armed::Watch(watch.test), address, is_busy, Fiber::default())?
        };
        if owner == TaskId::NONE {
            return Ok(owner);
        }
        if let Some(margin) = watch.margin
            && machine.margins.are_wanted
        {
            let expectation = Expectation { test: watch.test, margin, address };
            let gauge = Gauge::new(owner, deadline, &words[1..], data.clone(), &machine.tasks.tree);
            machine.margins.add(expectation, &watch.kind, gauge);
        }
        machine.monitors.watches.add(watch, address, owner, deadline, &words[1..], data);
        match &watch.kind {
            WatchKind::Record(name, dimension) => {
                machine.results.series.entry(name.clone()).or_insert(Series::new(*dimension)).recorder = owner;
            }
            // An `expect always` counts as passed until a test finds otherwise.
            WatchKind::Always => machine.results.expectations_passed += 1,
            _ => {}
        }
        Ok(owner)
    }
}

impl Machine {
    fn add_monitor(&mut self, armed: Armed, address: u32, is_busy: bool, fiber: Fiber) -> Result<TaskId, Fault> {
        let Some((owner, random)) = self.next_owner_and_stream()? else { return Ok(TaskId::NONE) };
        let monitor = Monitor { trigger: Some(armed), bodies: 0, address };
        self.tasks.tree.add(Some(owner), State::Monitor(Box::new(monitor)), is_busy, random, fiber)
    }

    fn set_timer(&mut self, monitor: TaskId, due: u64) {
        let now = self.world.clock.count();
        if due <= now {
            self.monitors.due.push(monitor);
        } else if due < u64::MAX {
            self.monitors.timers.add(now, due, monitor.0);
        }
    }

    pub(super) fn fire_timer(&mut self, id: TaskId) -> Result<(), Fault> {
        let body = self.tasks.tree.fiber(id).cloned().unwrap_or_default();
        self.fire(id, body)?;
        let Some(Monitor { trigger: Some(Armed::Every { start, period, fired }), .. }) =
            self.tasks.tree.monitor_mut(id)
        else {
            self.disarm(id);
            return Ok(());
        };
        // The next firing is counted from the start and not from this one, so that rounding does not add up.
        *fired += 1;
        let due = start.saturating_add(self.world.clock.steps_in(*period * *fired as f64));
        self.set_timer(id, due.max(self.world.clock.count() + 1));
        Ok(())
    }

    /// Starts a monitor's body as a task.
    pub(super) fn fire(&mut self, id: TaskId, body: Fiber) -> Result<(), Fault> {
        let Some(node) = self.tasks.tree.get_mut(id) else { return Ok(()) };
        let random = node.random.start();
        let task = self.start_task(Some(id), random, body)?;
        self.tasks.tree.set_role(task, Role::Body);
        if let Some(monitor) = self.tasks.tree.monitor_mut(id) {
            monitor.bodies += 1;
        }
        Ok(())
    }

    /// Stops a monitor from firing again. It ends once its last body has. A task in a `wait until` ends at once.
    pub(super) fn disarm(&mut self, id: TaskId) {
        let Some(monitor) = self.tasks.tree.monitor_mut(id).filter(|monitor| monitor.bodies > 0) else {
            return self.end(id);
        };
        if let Some(Armed::Watch(test)) = monitor.trigger.take() {
            self.monitors.watches.mark_stale(test);
        } else if let Some(body) = self.tasks.tree.fiber_mut(id) {
            *body = Fiber::default();
        }
    }
}
