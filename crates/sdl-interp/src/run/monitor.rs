//! Starting monitors, testing them, and acting on what the tests find.

use std::mem::take;

use sdl_sim::{Dimension, Fault, Value};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::Trigger;

use super::effect::Operands;
use super::series::Series;
use super::tree::{Armed, Monitor, Role, State, TaskId};
use super::trouble::Trouble;
use super::{Driver, Ended, Machine};
use crate::bytecode::{FunctionId, Watch, WatchKind};
use crate::vm::SLOW;
use crate::vm::stack::Fiber;

/// Which conditions a round of tests takes in.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// Stage 1 of an instant: all monitors, and every `wait until`.
    Opening,
    /// Stage 3: the monitors started since the last round.
    Newcomers,
    /// Stage 4: expectations and records.
    Closing,
    /// The end of the run, which is the deadline of every `eventually`.
    Last,
}

/// Something to act on, once all tests of the round have seen the same world.
enum Finding {
    Due,
    /// The group, the row, and what its test gave.
    Tested(usize, usize, Result<bool, Trouble>),
}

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

    pub(super) fn test(&mut self, round: Round) -> Result<(), Ended> {
        // An instant may have any number of rounds for newcomers, and each must cost only what is new.
        if round != Round::Newcomers {
            self.run.watches.tidy(&self.run.tree);
        }
        let mut findings: Vec<_> = self.run.ringing.drain(..).map(|monitor| (monitor, Finding::Due)).collect();
        let fresh = take(&mut self.run.watches.fresh);
        if round == Round::Newcomers {
            for test in fresh {
                self.run
                    .watches
                    .groups
                    .get_index_of(&test)
                    .into_iter()
                    .for_each(|group| self.test_group(group, round, &mut findings));
            }
        } else {
            (0..self.run.watches.groups.len()).for_each(|group| self.test_group(group, round, &mut findings));
        }
        findings.sort_by_key(|(owner, _)| *owner);
        for (owner, finding) in findings {
            // An earlier finding may have ended a race, and this monitor with it.
            if !self.run.tree.exists(owner) {
                continue;
            }
            let acted = match finding {
                Finding::Due => self.run.ring(owner).map_err(Trouble::from),
                Finding::Tested(group, row, found) => found.and_then(|holds| self.act(owner, group, row, holds)),
            };
            if let Err(trouble) = acted.and_then(|()| self.charge(SLOW)) {
                let address = self.run.tree.monitor_mut(owner).map(|monitor| monitor.address);
                self.report(trouble.asked_at(address.and_then(|address| self.code.span(address))))?;
                self.run.drop_actions(owner);
                self.run.disarm(owner);
            }
        }
        self.serve_between_tasks()
    }

    fn test_group(&mut self, index: usize, round: Round, findings: &mut Vec<(TaskId, Finding)>) {
        let group = &mut self.run.watches.groups[index];
        let (Watch { kind, test, .. }, rows) = (group.watch.clone(), group.owners.len());
        let first_untested = std::mem::replace(&mut group.tested, rows);
        let first = match (round, &kind) {
            (Round::Opening | Round::Newcomers, WatchKind::Record(..)) | (Round::Newcomers, WatchKind::Until) => return,
            (Round::Newcomers, _) => first_untested,
            (Round::Opening, _)
            | (_, WatchKind::Eventually { .. })
            | (Round::Closing, WatchKind::Always | WatchKind::Record(..)) => 0,
            _ => return,
        };
        let now = if round == Round::Last { u64::MAX } else { self.run.world.clock.count() };
        let mut first_failed = TaskId(u64::MAX);
        for row in first..rows {
            let owner = self.run.watches.groups[index].owners[row];
            // Only the first error will be seen, and each of the others could take a whole budget.
            if owner > first_failed && !self.run.goes_on_after_errors && !self.run.is_interactive {
                continue;
            }
            if round == Round::Newcomers && !self.run.tree.exists(owner) {
                continue;
            }
            let found = self.evaluate_row(index, row, test);
            let note = &mut self.run.watches.groups[index].notes[row];
            let matters = match (&kind, &found) {
                (_, Err(_)) => {
                    first_failed = first_failed.min(owner);
                    true
                }
                (WatchKind::Record(name, _), Ok(sample)) => {
                    self.run.series[name].sample(now, f64::from_bits(*sample));
                    false
                }
                (WatchKind::Whenever, Ok(holds)) => std::mem::replace(note, *holds) < *holds,
                (WatchKind::Always, Ok(holds)) => *holds == 0,
                (WatchKind::Eventually { .. }, Ok(0)) => matches!(round, Round::Closing | Round::Last) && now >= *note,
                (_, Ok(holds)) => *holds != 0,
            };
            if matters {
                findings.push((owner, Finding::Tested(index, row, found.map(|holds| holds != 0))));
            }
        }
    }

    #[inline]
    fn evaluate_row(&mut self, group: usize, row: usize, function: FunctionId) -> Result<u64, Trouble> {
        let group = &self.run.watches.groups[group];
        group.load(row, &mut self.stack);
        self.run.current = group.owners[row];
        let result = self.evaluate(function);
        self.run.current = TaskId::NONE;
        result
    }

    fn act(&mut self, owner: TaskId, index: usize, row: usize, holds: bool) -> Result<(), Trouble> {
        let group = &mut self.run.watches.groups[index];
        let (test, then, address) = (group.watch.test, group.watch.then, group.address);
        let message = match group.watch.kind {
            WatchKind::Until => {
                // The task may come back before the group is tidied, and must not then have two rows.
                group.owners[row] = TaskId::NONE;
                self.run.watches.note_leaver(test);
                self.run.tree.get_mut(owner).into_iter().for_each(|node| node.state = State::Task);
                self.run.ready.push(owner);
                return Ok(());
            }
            WatchKind::When | WatchKind::Whenever | WatchKind::Aslongas => {
                let (body, is_once) = (group.fiber(row, self.code.address(then)), group.watch.kind == WatchKind::When);
                self.run.fire(owner, body)?;
                if is_once {
                    self.run.disarm(owner);
                }
                return Ok(());
            }
            WatchKind::Always => {
                self.run.expectations_passed -= 1;
                "an expectation that should always hold has failed"
            }
            _ if holds => {
                self.run.expectations_passed += 1;
                self.run.disarm(owner);
                return Ok(());
            }
            _ if group.notes[row] > self.run.world.clock.count() => "the run has ended before an expectation was met",
            _ => "an expectation was not met in time",
        };
        self.evaluate_row(index, row, then)?;
        let failure = Trouble::failure(message, &take(&mut self.stack.data[0]));
        self.fail_expectation(failure.asked_at(self.code.span(address)));
        self.run.disarm(owner);
        Ok(())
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

    fn ring(&mut self, id: TaskId) -> Result<(), Fault> {
        let body = self.tree.get(id).map(|node| node.fiber.clone()).unwrap_or_default();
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

    fn fire(&mut self, id: TaskId, body: Fiber) -> Result<(), Fault> {
        let Some(random) = self.tree.get_mut(id).map(|node| node.random.start()) else { return Ok(()) };
        let task = self.start_task(Some(id), random, body)?;
        self.tree.get_mut(task).into_iter().for_each(|node| node.role = Role::Body);
        self.tree.monitor_mut(id).into_iter().for_each(|monitor| monitor.bodies += 1);
        Ok(())
    }

    /// A monitor that will fire no more ends with its last body. A task whose condition has failed just ends.
    fn disarm(&mut self, id: TaskId) {
        match self.tree.monitor_mut(id).filter(|monitor| monitor.bodies > 0).map(|monitor| monitor.trigger.take()) {
            Some(Some(Armed::Watch(test))) => self.watches.note_leaver(test),
            Some(_) => self.tree.get_mut(id).into_iter().for_each(|node| node.fiber = Fiber::default()),
            None => self.end(id),
        }
    }
}
