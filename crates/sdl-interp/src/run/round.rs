//! A round of tests: conditions and samples, all against the same world, and then acting on what they found.

use std::mem::take;
use std::ops::Range;

use super::tree::{State, TaskId};
use super::trouble::Trouble;
use super::{Driver, Ended, Event};
use crate::bytecode::{FunctionId, Watch, WatchKind};
use crate::vm::SLOW;
use crate::vm::batch::{Batch, FEWEST_LANES, LANES, Lanes, Mask, Path};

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

/// One group's part in a round.
struct Pass {
    group: usize,
    round: Round,
    /// The count against which deadlines are judged, if they are.
    deadline: Option<u64>,
    first_failed: TaskId,
}

impl Driver<'_> {
    pub(super) fn test(&mut self, round: Round) -> Result<(), Ended> {
        if self.run.watches.groups.is_empty() && self.run.watches.fresh.is_empty() && self.run.ringing.is_empty() {
            return self.serve_between_tasks();
        }
        // An instant may have any number of rounds for newcomers, and each must cost only what is new.
        if round != Round::Newcomers {
            self.run.watches.tidy(&self.run.tree);
        }
        let mut findings = Vec::new();
        if !self.run.ringing.is_empty() {
            findings.extend(self.run.ringing.drain(..).map(|monitor| (monitor, Finding::Due)));
        }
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
        let (Watch { kind, test, .. }, rows) = (&group.watch, group.owners.len());
        let first_untested = std::mem::replace(&mut group.tested, rows);
        let first = match (round, kind) {
            (Round::Opening | Round::Newcomers, WatchKind::Record(..)) | (Round::Newcomers, WatchKind::Until) => return,
            (Round::Newcomers, _) => first_untested,
            (Round::Opening, _)
            | (_, WatchKind::Eventually { .. })
            | (Round::Closing, WatchKind::Always | WatchKind::Record(..)) => 0,
            _ => return,
        };
        let now = if round == Round::Last { u64::MAX } else { self.run.world.clock.count() };
        let has_deadlines =
            matches!(kind, WatchKind::Eventually { .. }) && matches!(round, Round::Closing | Round::Last);
        let mut pass =
            Pass { group: index, round, deadline: has_deadlines.then_some(now), first_failed: TaskId(u64::MAX) };
        let test = *test;
        let mut batches_pay = self.run.uses_batches && group.data.is_empty() && round != Round::Newcomers;
        for start in (first..rows).step_by(LANES) {
            let rows = start..rows.min(start + LANES);
            if !batches_pay || rows.len() < FEWEST_LANES {
                rows.for_each(|row| self.test_row(&mut pass, row, test, findings));
                continue;
            }
            let (done, holds) = self.test_batch(index, rows.clone(), test);
            let left = Mask::first(rows.len()).without(done);
            batches_pay = done.count() >= left.count();
            left.for_each(|lane| self.test_row(&mut pass, start + lane, test, findings));

            let group = &mut self.run.watches.groups[index];
            let notes = &mut group.notes[rows];
            let matters = match (&group.watch.kind, pass.deadline) {
                (WatchKind::Whenever, _) => {
                    let held = done.and(Mask::of(notes, |held| held as u8 & 1 != 0));
                    holds.without(held).or(held.without(holds)).for_each(|lane| notes[lane] ^= 1);
                    holds.without(held)
                }
                (WatchKind::Always, _) => done.without(holds),
                (_, Some(now)) => holds.or(done.and(Mask::of(notes, |deadline| now >= deadline))),
                _ => holds,
            };
            matters.for_each(|lane| {
                findings
                    .push((group.owners[start + lane], Finding::Tested(index, start + lane, Ok(holds.contains(lane)))))
            });
        }
    }

    /// For the rows that no batch has tested. It needs no masks, which cost more than a few tests do.
    #[inline]
    fn test_row(&mut self, pass: &mut Pass, row: usize, test: FunctionId, findings: &mut Vec<(TaskId, Finding)>) {
        let run = &*self.run;
        let owner = run.watches.groups[pass.group].owners[row];
        // Only the first error will be seen, and each of the others could take a whole budget.
        let is_moot = owner > pass.first_failed && !run.goes_on_after_errors && !run.is_interactive;
        if is_moot || (pass.round == Round::Newcomers && !run.tree.exists(owner)) {
            return;
        }
        let word = match self.evaluate_row(pass.group, row, test) {
            Ok(word) => word,
            Err(trouble) => {
                pass.first_failed = pass.first_failed.min(owner);
                return findings.push((owner, Finding::Tested(pass.group, row, Err(trouble))));
            }
        };
        let (group, holds) = (&mut self.run.watches.groups[pass.group], word != 0);
        let matters = match &group.watch.kind {
            WatchKind::Record(name, _) => {
                let (name, sample) = (name.clone(), f64::from_bits(word));
                let now = self.run.world.clock.count();
                self.run.series[&name].sample(now, sample);
                return self.host.hear(Event::Sample(&name, sample), self.run);
            }
            WatchKind::Whenever => std::mem::replace(&mut group.notes[row], holds.into()) == 0 && holds,
            WatchKind::Always => !holds,
            _ => holds || pass.deadline.is_some_and(|now| now >= group.notes[row]),
        };
        if matters {
            findings.push((owner, Finding::Tested(pass.group, row, Ok(holds))));
        }
    }

    /// Gives the lanes that it has tested, and those of them in which the condition holds.
    fn test_batch(&mut self, group: usize, rows: Range<usize>, test: FunctionId) -> (Mask, Mask) {
        let inputs: Vec<_> = self.run.watches.groups[group].words.iter().map(|column| &column[rows.clone()]).collect();
        let path =
            Path::new(Mask::first(rows.len()), [Lanes::Same(0)].into_iter().chain((0..inputs.len()).map(Lanes::Input)));
        let mut batch =
            Batch::new(self.code, &self.run.world, &self.run.memory, &mut self.stack.buffers, &inputs, rows.len());
        let path = batch.call(path, self.code.address(test), 0, 0);
        // The scalar machine finds the condition in which the budget ends.
        if !self.run.meter.pay_if_possible(batch.fuel_spent) {
            return Default::default();
        }
        (path.mask, path.get(0).source(&inputs, rows.len()).truths(path.mask))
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
