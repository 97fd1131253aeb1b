//! The budget of an instant or a step, which stops a script that never waits.
//!
//! The VM only counts down a small *allowance*. When that runs out, it returns for a *budget check*, which looks at the
//! whole budget, at the host's cancellation and at the memory limit, and then hands out the next allowance.

use sdl_sim::Fault;

use super::run_time_error::RunTimeError;
use super::{Driver, Ending};
use crate::Limits;
use crate::vm::BYTES_PER_COST_UNIT;
use crate::vm::stack::Cursor;

/// This is well under a millisecond of work, so a cancellation is noticed at once.
const LARGEST_ALLOWANCE: u64 = 1 << 16;

/// What a trial may cost before it is given up.
const TRIAL_ALLOWANCE: i64 = 10_000_000;

/// With `on_error = "continue"`, how many tasks in one instant, or objects in one step, may each use up a budget before
/// the run ends after all.
pub const TOLERATED_OVERRUNS: u32 = 2;

#[derive(Clone)]
pub struct Budget {
    /// What may still be spent before the next budget check. A slow operation may take it below zero.
    pub allowance: i64,
    /// What the allowance was when it was handed out.
    granted: i64,
    limit: u64,
    /// What this instant or step has spent. Like the next two, it leaves out the present allowance.
    spent: u64,
    spent_since_measurement: u64,
    spent_in_total: u64,
    /// Spending this much can allocate a quarter of the memory limit, so memory is then measured.
    measurement_interval: u64,
    overruns: u32,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        let mut budget = Self {
            allowance: 0,
            granted: 0,
            limit: limits.budget,
            spent: 0,
            spent_since_measurement: 0,
            spent_in_total: 0,
            measurement_interval: (limits.memory_bytes / 4 / BYTES_PER_COST_UNIT).max(1) as u64,
            overruns: 0,
        };
        budget.grant_allowance();
        budget
    }

    pub fn into_total(mut self) -> u64 {
        self.settle_allowance();
        self.spent_in_total
    }

    /// Brings the next measurement of memory forward by what the threads of a step have spent.
    pub fn note_cost_of_step(&mut self, cost: u64) {
        self.spent_since_measurement += cost;
    }

    /// Starts the budget of a new instant, or of another object's step.
    #[inline]
    pub fn reset(&mut self) {
        self.settle_allowance();
        self.spent = 0;
        self.overruns = 0;
        self.grant_allowance();
    }

    /// Hands out the next allowance, unless the budget is used up. `spender` is the subject of the error.
    pub fn check(&mut self, spender: &str) -> Result<(), Fault> {
        self.settle_allowance();
        if self.is_used_up() {
            let fault = Fault::from(format!("{spender} has used up its budget of {} loop turns and calls", self.limit));
            return Err(fault.hint("time passes only while tasks wait: does a loop lack its end, or its `wait`?"));
        }
        self.grant_allowance();
        Ok(())
    }

    /// Charges `cost` only if the budget has that much left, and says whether it had.
    pub fn try_charge(&mut self, cost: u64) -> bool {
        let is_affordable = self.spent + (self.granted - self.allowance) as u64 + cost <= self.limit;
        if is_affordable {
            self.allowance -= cost as i64;
        }
        is_affordable
    }

    fn is_used_up(&self) -> bool {
        self.spent >= self.limit && self.allowance <= 0 && self.granted == 0
    }

    /// After an error, gives the other tasks a new budget if it is used up. Says whether they may go on.
    pub fn recover(&mut self) -> bool {
        if self.is_used_up() {
            let overruns = self.overruns + 1;
            self.reset();
            self.overruns = overruns;
        }
        self.overruns <= TOLERATED_OVERRUNS
    }

    /// Says whether memory must be measured now. If so, it starts the next interval.
    #[inline]
    pub fn take_due_measurement(&mut self) -> bool {
        let is_due = self.spent_since_measurement >= self.measurement_interval;
        if is_due {
            self.spent_since_measurement = 0;
        }
        is_due
    }

    #[inline]
    fn settle_allowance(&mut self) {
        let used = (self.granted - self.allowance) as u64;
        self.spent += used;
        self.spent_since_measurement += used;
        self.spent_in_total += used;
        self.allowance = 0;
        self.granted = 0;
    }

    #[inline]
    fn grant_allowance(&mut self) {
        self.granted = LARGEST_ALLOWANCE.min(self.measurement_interval).min(self.limit - self.spent) as i64;
        self.allowance = self.granted;
    }
}

impl Driver<'_> {
    /// The budget check. `cursor` is where the running code stands, if any is running.
    pub(super) fn check_budget(&mut self, cursor: Option<Cursor>) -> Result<(), RunTimeError> {
        if self.is_on_trial {
            return Err(Fault::from("the trial has used up its allowance").into());
        }
        self.machine.progress.budget_checks += 1;
        let moment = (self.machine.world.clock.count(), self.machine.progress.budget_checks);
        if self.host.interrupts(moment, self.machine) {
            self.is_interrupted = true;
            let progress = &mut self.machine.progress;
            if !progress.is_over() && !progress.is_interactive {
                progress.ending = Some(Ending::Interrupted);
            }
            return Err(Fault::from("interrupted").into());
        }
        self.machine.budget.check("this instant")?;
        Ok(self.collect_garbage_if_due(cursor)?)
    }

    /// Evaluates conditions for the driver's own purposes. That must leave no trace, so it has an allowance of its
    /// own, and gives an error once that is used up.
    pub(super) fn as_a_trial<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let own_allowance = std::mem::replace(&mut self.machine.budget.allowance, TRIAL_ALLOWANCE);
        self.is_on_trial = true;
        let result = work(self);
        self.is_on_trial = false;
        self.machine.budget.allowance = own_allowance;
        result
    }

    /// Charges for the driver's own work, since tasks or creations that start each other can also go on for ever.
    pub(super) fn charge(&mut self, cost: i64) -> Result<(), RunTimeError> {
        self.machine.budget.allowance -= cost;
        if self.machine.budget.allowance < 0 { self.check_budget(None) } else { Ok(()) }
    }
}
