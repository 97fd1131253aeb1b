//! A round of tests: conditions and samples, all against the same world, and then acting on what they found.

use std::mem::take;
use std::ops::Range;

use super::run_time_error::RunTimeError;
use super::tree::{State, TaskId};
use super::{Driver, Ended, Event};
use crate::bytecode::{FunctionId, Watch, WatchKind};
use crate::vm::ALLOCATION_COST;
use crate::vm::batch::{Batch, FEWEST_LANES, LANES, Lanes, Mask, Path};
use crate::vm::probe::Activity;

/// Which conditions a round of tests takes in.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// Stage 1 of an instant: all monitors, and every `wait until`.
    Opening,
    /// Stage 3: the monitors started since the last round.
    NewMonitors,
    /// Stage 4: expectations and records.
    Closing,
    /// Stage 4 of an instant in which nothing has run, so that an `always` would only say again what it said in stage 1.
    ClosingUnchanged,
    /// The end of the run, which is the deadline of every `eventually`.
    Last,
}

/// Something to act on, once all tests of the round have seen the same world.
enum Finding {
    TimerIsDue,
    Tested { group: usize, row: usize, holds: Result<bool, RunTimeError> },
}

/// Each finding with the monitor or the waiting task that it is for.
type Findings = Vec<(TaskId, Finding)>;

/// The testing of one group in one round.
struct Pass {
    group: usize,
    test: FunctionId,
    round: Round,
    /// The count against which the deadlines of `eventually` are judged, if this round judges them.
    now: Option<u64>,
    /// The oldest owner whose test has given an error.
    first_failed: TaskId,
}

/// What a batch has found out about some rows of a group.
#[derive(Default)]
struct BatchResult {
    tested: Mask,
    holds: Mask,
}

impl Driver<'_> {
    /// Says whether it has had anything to do but test.
    pub(super) fn test_round(&mut self, round: Round) -> Result<bool, Ended> {
        let has_requests = !self.machine.world.requests.is_empty();
        let monitors = &mut self.machine.monitors;
        if monitors.watches.groups.is_empty() && monitors.watches.untested.is_empty() && monitors.due.is_empty() {
            self.read_gauges(round);
            return self.handle_requests_between_tasks().map(|()| has_requests);
        }
        let mut findings: Findings = monitors.due.drain(..).map(|monitor| (monitor, Finding::TimerIsDue)).collect();
        let untested = take(&mut monitors.watches.untested);
        if round == Round::NewMonitors {
            // An instant may have any number of these rounds, so each must cost only as much as what is new.
            for test in untested {
                if let Some(group) = self.machine.monitors.watches.groups.get_index_of(&test) {
                    self.test_group(group, round, &mut findings);
                }
            }
        } else {
            monitors.watches.remove_stale_rows(&self.machine.tasks.tree);
            for group in 0..monitors.watches.groups.len() {
                self.test_group(group, round, &mut findings);
            }
        }
        let is_eventful = has_requests || !findings.is_empty();
        self.machine.memory.enter(Activity::Other, 0);
        findings.sort_by_key(|(owner, _)| *owner);
        for (owner, finding) in findings {
            // An earlier finding may have ended a race, and this monitor with it.
            if self.machine.tasks.tree.exists(owner)
                && let Err(error) = self.act_on(owner, finding)
            {
                let address = self.machine.tasks.tree.monitor_mut(owner).map(|monitor| monitor.address);
                self.report(error.caused_at(address.and_then(|address| self.code.span(address))))?;
                self.machine.cancel_actions(owner);
                self.machine.disarm(owner);
            }
        }
        self.read_gauges(round);
        self.handle_requests_between_tasks().map(|()| is_eventful)
    }

    fn act_on(&mut self, owner: TaskId, finding: Finding) -> Result<(), RunTimeError> {
        match finding {
            Finding::TimerIsDue => self.machine.fire_timer(owner)?,
            Finding::Tested { group, row, holds } => self.act_on_test(owner, group, row, holds?)?,
        }
        self.charge(ALLOCATION_COST)
    }

    fn test_group(&mut self, index: usize, round: Round, findings: &mut Findings) {
        let group = &mut self.machine.monitors.watches.groups[index];
        let row_count = group.owners.len();
        let first_untested = std::mem::replace(&mut group.tested, row_count);
        if !round.tests(&group.watch.kind) {
            return;
        }
        let first_row = if round == Round::NewMonitors { first_untested } else { 0 };
        self.machine.memory.enter(Activity::Monitor(group.address), row_count - first_row);
        let now = match (&group.watch.kind, round) {
            (WatchKind::Eventually { .. }, Round::Closing | Round::ClosingUnchanged) => {
                Some(self.machine.world.clock.count())
            }
            (WatchKind::Eventually { .. }, Round::Last) => Some(u64::MAX),
            _ => None,
        };
        let mut pass = Pass { group: index, test: group.watch.test, round, now, first_failed: TaskId(u64::MAX) };
        let mut is_worth_batching =
            self.machine.execution.uses_batches && group.data.is_empty() && round != Round::NewMonitors;
        for start in (first_row..row_count).step_by(LANES) {
            let rows = start..row_count.min(start + LANES);
            if !is_worth_batching || rows.len() < FEWEST_LANES {
                for row in rows {
                    self.test_row(&mut pass, row, findings);
                }
                continue;
            }
            let batch = self.test_batch(&pass, rows.clone());
            let left = Mask::first(rows.len()).without(batch.tested);
            is_worth_batching = batch.tested.count() >= left.count();
            left.for_each(|lane| self.test_row(&mut pass, start + lane, findings));

            let group = &mut self.machine.monitors.watches.groups[index];
            batch.lanes_to_act_on(&group.watch.kind, &mut group.states[rows], now).for_each(|lane| {
                let row = start + lane;
                findings.push((
                    group.owners[row],
                    Finding::Tested { group: index, row, holds: Ok(batch.holds.contains(lane)) },
                ));
            });
        }
    }

    /// Tests a row that no batch has. It avoids masks, which would cost more than a few tests do.
    #[inline]
    fn test_row(&mut self, pass: &mut Pass, row: usize, findings: &mut Findings) {
        let machine = &*self.machine;
        let owner = machine.monitors.watches.groups[pass.group].owners[row];
        // If the first error ends the run, later rows are skipped, since each of them could use up a whole budget.
        let is_after_fatal_error =
            owner > pass.first_failed && !machine.progress.goes_on_after_errors && !machine.progress.is_interactive;
        if is_after_fatal_error || (pass.round == Round::NewMonitors && !machine.tasks.tree.exists(owner)) {
            return;
        }
        let word = match self.evaluate_row(pass.group, row, pass.test) {
            Ok(word) => word,
            Err(error) => {
                pass.first_failed = pass.first_failed.min(owner);
                findings.push((owner, Finding::Tested { group: pass.group, row, holds: Err(error) }));
                return;
            }
        };
        let group = &mut self.machine.monitors.watches.groups[pass.group];
        let holds = word != 0;
        let needs_action = match &group.watch.kind {
            WatchKind::Record(name, _) => {
                let name = name.clone();
                let sample = f64::from_bits(word);
                self.machine.results.series[&name].sample(self.machine.world.clock.count(), sample);
                self.host.on_event(Event::Sample(&name, sample), self.machine);
                false
            }
            WatchKind::Whenever => {
                let held_before = std::mem::replace(&mut group.states[row], holds.into()) != 0;
                holds && !held_before
            }
            WatchKind::Always => !holds,
            _ => holds || pass.now.is_some_and(|now| now >= group.states[row]),
        };
        if needs_action {
            findings.push((owner, Finding::Tested { group: pass.group, row, holds: Ok(holds) }));
        }
    }

    fn test_batch(&mut self, pass: &Pass, rows: Range<usize>) -> BatchResult {
        let machine = &mut *self.machine;
        let captures = &machine.monitors.watches.groups[pass.group].words;
        let inputs: Vec<_> = captures.iter().map(|column| &column[rows.clone()]).collect();
        let link = Lanes::Same(0);
        let path = Path::new(Mask::first(rows.len()), [link].into_iter().chain((0..inputs.len()).map(Lanes::Input)));
        let mut batch =
            Batch::new(self.code, &machine.world, &machine.memory, &mut self.stack.buffers, &inputs, rows.len());
        let path = batch.call(path, self.code.address(pass.test), 0, 0);
        // If the budget ends within the batch, the scalar machine must find the condition in which it does.
        if !machine.budget.try_charge(batch.cost) {
            return BatchResult::default();
        }
        machine.execution.batch_counts.conditions += path.mask.count() as u64;
        machine.memory.note_batched(path.mask.count());
        BatchResult { tested: path.mask, holds: path.get(0).source(&inputs, rows.len()).truths(path.mask) }
    }

    #[inline]
    pub(super) fn evaluate_row(&mut self, group: usize, row: usize, function: FunctionId) -> Result<u64, RunTimeError> {
        let group = &self.machine.monitors.watches.groups[group];
        group.load(row, &mut self.stack);
        self.machine.tasks.current = group.owners[row];
        let result = self.evaluate(function);
        self.machine.tasks.current = TaskId::NONE;
        result
    }

    fn act_on_test(&mut self, owner: TaskId, index: usize, row: usize, holds: bool) -> Result<(), RunTimeError> {
        let group = &mut self.machine.monitors.watches.groups[index];
        let Watch { test, then, .. } = group.watch;
        let address = group.address;
        let message = match group.watch.kind {
            WatchKind::Until => {
                // The task may wait here again before stale rows are removed, and must not then have two rows.
                group.owners[row] = TaskId::NONE;
                self.machine.monitors.watches.mark_stale(test);
                self.machine.tasks.tree.set_state(owner, State::Task);
                self.machine.tasks.ready.push(owner);
                return Ok(());
            }
            WatchKind::When | WatchKind::Whenever | WatchKind::Aslongas => {
                let body = group.fiber(row, self.code.address(then));
                let is_once = group.watch.kind == WatchKind::When;
                self.machine.fire(owner, body)?;
                if is_once {
                    self.machine.disarm(owner);
                }
                return Ok(());
            }
            WatchKind::Always => {
                self.machine.results.expectations_passed -= 1;
                "an expectation that should always hold has failed"
            }
            _ if holds => {
                self.machine.results.expectations_passed += 1;
                self.machine.disarm(owner);
                return Ok(());
            }
            _ if group.states[row] > self.machine.world.clock.count() => {
                "the run has ended before an expectation was met"
            }
            _ => "an expectation was not met in time",
        };
        self.evaluate_row(index, row, then)?;
        self.machine.margins.note_failure(address);
        let failure = RunTimeError::failure(message, &take(&mut self.stack.data[0]));
        self.fail_expectation(failure.caused_at(self.code.span(address)));
        self.machine.disarm(owner);
        Ok(())
    }
}

impl Round {
    fn tests(self, kind: &WatchKind) -> bool {
        match kind {
            WatchKind::Until => self == Self::Opening,
            WatchKind::When | WatchKind::Whenever | WatchKind::Aslongas => {
                matches!(self, Self::Opening | Self::NewMonitors)
            }
            WatchKind::Always => !matches!(self, Self::ClosingUnchanged | Self::Last),
            WatchKind::Eventually { .. } => true,
            WatchKind::Record(..) => matches!(self, Self::Closing | Self::ClosingUnchanged),
        }
    }
}

impl BatchResult {
    /// Decides for all lanes at once what `test_row` decides for one, and brings their states up to date.
    fn lanes_to_act_on(&self, kind: &WatchKind, states: &mut [u64], now: Option<u64>) -> Mask {
        match (kind, now) {
            (WatchKind::Whenever, _) => {
                let held_before = self.tested.and(Mask::of(states, |held| held as u8 & 1 != 0));
                let risen = self.holds.without(held_before);
                let fallen = held_before.without(self.holds);
                risen.or(fallen).for_each(|lane| states[lane] ^= 1);
                risen
            }
            (WatchKind::Always, _) => self.tested.without(self.holds),
            (_, Some(now)) => self.holds.or(self.tested.and(Mask::of(states, |deadline| now >= deadline))),
            (_, None) => self.holds,
        }
    }
}
