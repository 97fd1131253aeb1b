//! The life of a monitor: starting, firing and ending.

use sdl_sim::{Dimension, Fault, Value};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::Trigger;

use super::effect::Operands;
use super::series::Series;
use super::tree::{Armed, Monitor, Role, State, TaskId};
use super::{Driver, Machine};
use crate::bytecode::{FunctionId, Watch, WatchKind};
use crate::vm::stack::Fiber;

impl Driver<'_> {
    pub(super) fn start_timer(
        &mut self,
        trigger: Trigger,
        body: FunctionId,
        operands: Operands,
        address: u32,
    ) -> Result<TaskId, Fault> {
        let seconds = f64::from_bits(operands.words(&self.stack)[0]);
        let (time, clock) = (Value::Quantity(seconds, Dimension::TIME), &self.run.world.clock);
        let (now, steps) = (clock.count(), clock.steps_in(seconds));
        let (armed, due) = match trigger {
            _ if seconds.is_nan() => return Err("a monitor's time cannot be NaN".into()),
            Trigger::Every if clock.is_under_a_step(seconds) => {
                let fault = Fault::from(format!(
                    "a period of {time} is under one step, which is {}",
                    Value::Quantity(clock.dt(), Dimension::TIME)
                ));
                return Err(fault.hint("`every dt` fires at each step"));
            }
            Trigger::Every => (Armed::Every { start: now, period: seconds, fired: 0 }, now),
            Trigger::At => (Armed::Once, steps),
            _ => (Armed::Once, now.saturating_add(steps)),
        };
        if trigger == Trigger::After && seconds > 0.0 && due <= self.run.last_count() {
            self.run.rounding.asked += seconds;
            if clock.excess(seconds, steps) > 0.0 {
                self.run.rounding.note(self.code.span(address), clock.excess(seconds, steps));
            }
        }
        if (due < now || clock.steps_in(-seconds) > 0) && self.run.warned.insert(address) {
            let warning =
                Diagnostic::warning(self.code.span(address), "this moment has passed, so the monitor fires at once");
            self.announce(warning.label(format!("it is given {time}")));
        }
        let fiber = operands.fiber(self.code, &mut self.stack, body, 1);
        let monitor = self.run.add_monitor(armed, address, true, fiber)?;
        self.run.set_alarm(monitor, due);
        Ok(monitor)
    }

    /// Gives the owner of the new row: the running task itself for a `wait until`.
    pub(super) fn start_watch(&mut self, watch: &Watch, operands: Operands, address: u32) -> Result<TaskId, Fault> {
        let (run, data) = (&mut *self.run, operands.take_data(&mut self.stack));
        let (within, captures) = operands.words(&self.stack).split_at(1);
        let (within, mut note) = (f64::from_bits(within[0]), 0);
        let is_busy = match &watch.kind {
            WatchKind::Eventually { .. } if within < 0.0 || within.is_nan() => {
                return Err(format!("`within` cannot be {}", Value::Quantity(within, Dimension::TIME)).into());
            }
            WatchKind::Eventually { has_deadline } => {
                note = run.world.clock.count().saturating_add(run.world.clock.steps_in(within));
                *has_deadline
            }
            WatchKind::Record(name, _)
                if run.series.get(name).is_some_and(|series| run.tree.exists(series.recorder)) =>
            {
                return Err(Fault::from(format!("`{name}` is already being recorded"))
                    .hint("cancel that `record` first, or use another name"));
            }
            kind => !matches!(kind, WatchKind::Always | WatchKind::Record(..)),
        };
        let owner = match watch.kind {
            WatchKind::Until => {
                run.tree.get_mut(run.current).into_iter().for_each(|node| node.state = State::Until(watch.test));
                run.current
            }
            _ => run.add_monitor(Armed::Watch(watch.test), address, is_busy, Fiber::default())?,
        };
        if owner != TaskId::NONE {
            run.watches.add(watch, address, owner, note, captures, data);
            match &watch.kind {
                WatchKind::Record(name, dimension) => {
                    run.series.entry(name.clone()).or_insert(Series::new(*dimension)).recorder = owner
                }
                // It has held until a test finds otherwise.
                WatchKind::Always => run.expectations_passed += 1,
                _ => {}
            }
        }
        Ok(owner)
    }
}

impl Machine {
    fn add_monitor(&mut self, armed: Armed, address: u32, is_busy: bool, fiber: Fiber) -> Result<TaskId, Fault> {
        let Some((owner, random)) = self.next_start()? else { return Ok(TaskId::NONE) };
        let monitor = Monitor { trigger: Some(armed), bodies: 0, address };
        self.tree.add(Some(owner), State::Monitor(Box::new(monitor)), is_busy, random, fiber)
    }

    fn set_alarm(&mut self, monitor: TaskId, due: u64) {
        match self.world.clock.count() {
            now if due <= now => self.ringing.push(monitor),
            now if due < u64::MAX => self.alarms.add(now, due, monitor.0),
            _ => {}
        }
    }

    pub(super) fn ring(&mut self, id: TaskId) -> Result<(), Fault> {
        let body = self.tree.fiber(id).cloned().unwrap_or_default();
        self.fire(id, body)?;
        let Some(Monitor { trigger: Some(Armed::Every { start, period, fired }), .. }) = self.tree.monitor_mut(id)
        else {
            self.disarm(id);
            return Ok(());
        };
        // From the start and not from the last firing, so that rounding does not add up.
        *fired += 1;
        let due = start.saturating_add(self.world.clock.steps_in(*period * *fired as f64));
        self.set_alarm(id, due.max(self.world.clock.count() + 1));
        Ok(())
    }

    pub(super) fn fire(&mut self, id: TaskId, body: Fiber) -> Result<(), Fault> {
        let Some(random) = self.tree.get_mut(id).map(|node| node.random.start()) else { return Ok(()) };
        let task = self.start_task(Some(id), random, body)?;
        self.tree.get_mut(task).into_iter().for_each(|node| node.role = Role::Body);
        self.tree.monitor_mut(id).into_iter().for_each(|monitor| monitor.bodies += 1);
        Ok(())
    }

    /// A monitor that will fire no more ends with its last body. A task whose condition has failed just ends.
    pub(super) fn disarm(&mut self, id: TaskId) {
        match self.tree.monitor_mut(id).filter(|monitor| monitor.bodies > 0).map(|monitor| monitor.trigger.take()) {
            Some(Some(Armed::Watch(test))) => self.watches.note_leaver(test),
            Some(_) => self.tree.fiber_mut(id).into_iter().for_each(|fiber| *fiber = Fiber::default()),
            None => self.end(id),
        }
    }
}
