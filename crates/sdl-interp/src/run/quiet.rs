//! Finds the steps in which no condition and no record can change, so that the clock may jump over them.
//!
//! While no object steps and no task runs, only the time changes. So each watch is tried once, with no effect, while the
//! clock notes which moments the time is compared with.

use std::sync::Arc;

use sdl_sim::engine::Foresight;

use super::Driver;
use crate::bytecode::WatchKind;

/// Where trials keep finding too little to jump over, up to this many instants go without one.
const LONGEST_PAUSE: u32 = 64;

/// An instant tests its watches in batches, and a trial one by one. So this many watches add an instant to its cost.
const WATCHES_PER_INSTANT: usize = 64;

#[derive(Clone, Default)]
pub struct Trials {
    /// How many in a row have found too few steps to jump over.
    failures: u32,
    pause: u32,
}

impl Driver<'_> {
    /// The count of the next instant in which a watch must be tested, or `limit` if that comes first.
    pub(super) fn next_count_to_test(&mut self, limit: u64) -> u64 {
        let next = self.machine.world.clock.count() + 1;
        let trials = &mut self.machine.monitors.trials;
        if limit <= next || !self.machine.execution.skips_quiet_steps {
            return next;
        }
        if trials.pause > 0 {
            trials.pause -= 1;
            return next;
        }

        let foresight = Arc::new(Foresight::default());
        self.machine.world.clock.foresight = Some(foresight.clone());
        let found = self.as_a_trial(|driver| driver.try_watches(&foresight));
        self.machine.world.clock.foresight = None;

        let watches: usize = self.machine.monitors.watches.groups.values().map(|group| group.owners.len()).sum();
        let cost = (watches / WATCHES_PER_INSTANT).min(LONGEST_PAUSE as usize) as u64;
        let trials = &mut self.machine.monitors.trials;
        if found.is_some_and(|count| count.saturating_sub(next) >= cost) {
            trials.failures = 0;
        } else {
            trials.failures += 1;
            trials.pause = (2u32.saturating_pow(trials.failures) / 8).min(LONGEST_PAUSE);
        }
        found.map_or(next, |count| count.clamp(next, limit))
    }

    /// Gives `None` as soon as one needs the very next step.
    fn try_watches(&mut self, foresight: &Foresight) -> Option<u64> {
        let mut deadline = u64::MAX;
        for index in 0..self.machine.monitors.watches.groups.len() {
            for row in 0..self.machine.monitors.watches.groups[index].owners.len() {
                let word = self.try_row(index, row)?;
                foresight.next_change()?;
                let group = &self.machine.monitors.watches.groups[index];
                let holds = word != 0;
                let is_quiet = match &group.watch.kind {
                    WatchKind::Until | WatchKind::When | WatchKind::Aslongas => !holds,
                    WatchKind::Whenever => holds == (group.states[row] != 0),
                    WatchKind::Always => holds,
                    WatchKind::Eventually { .. } => {
                        deadline = deadline.min(group.states[row]);
                        !holds
                    }
                    WatchKind::Record(name, _) => self.machine.results.series[name].stands_at(f64::from_bits(word)),
                };
                if !is_quiet {
                    return None;
                }
            }
        }
        Some(foresight.next_change()?.min(deadline))
    }

    /// Gives `None` if the test fails or draws a random number. The instant that really runs it will then do so.
    fn try_row(&mut self, index: usize, row: usize) -> Option<u64> {
        let group = &self.machine.monitors.watches.groups[index];
        let (owner, test) = (group.owners[row], group.watch.test);
        let stream = self.machine.tasks.tree.get(owner)?.random.clone();
        let word = self.evaluate_row(index, row, test);
        let afterwards = std::mem::replace(&mut self.machine.tasks.tree.get_mut(owner)?.random, stream.clone());
        word.ok().filter(|_| afterwards == stream)
    }

    /// Counts the steps before `next` as samples of each running record.
    pub(super) fn hold_records_until(&mut self, next: u64) {
        for group in self.machine.monitors.watches.groups.values() {
            if let WatchKind::Record(name, _) = &group.watch.kind {
                self.machine.results.series[name].hold_until(next);
            }
        }
    }
}
