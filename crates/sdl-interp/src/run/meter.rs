//! The budget of an instant or a step. The machine gets it in small tanks of fuel, and all else is checked between them.

use sdl_sim::Fault;

use super::trouble::Trouble;
use super::{Driver, Ending};
use crate::Limits;
use crate::vm::BYTES_PER_FUEL;
use crate::vm::stack::Cursor;

/// Well under a millisecond of work, so that a cancellation is noticed at once.
const TANK: u64 = 1 << 16;

/// With `on_error = "continue"`, how many tasks in one instant, or objects in one step, may each use up a budget before
/// the run ends after all.
pub const SECOND_CHANCES: u32 = 2;

#[derive(Clone)]
pub struct Meter {
    /// What the machine has in hand. A slow operation may overdraw it.
    pub fuel: i64,
    /// What the tank held when it was filled.
    filled: i64,
    /// Not counting the present tank.
    spent: u64,
    /// The same, since memory was last measured.
    unmeasured: u64,
    /// The same, since this meter was made.
    total: u64,
    budget: u64,
    /// The fuel that can take up a quarter of the memory limit.
    measure_after: u64,
    chances_used: u32,
}

impl Meter {
    pub fn new(limits: &Limits) -> Self {
        let measure_after = (limits.memory_bytes / 4 / BYTES_PER_FUEL).max(1) as u64;
        Self::with(limits.budget, measure_after)
    }

    /// A meter with the same limits, for one thread's share of a step.
    pub fn fresh(&self) -> Self {
        Self::with(self.budget, self.measure_after)
    }

    fn with(budget: u64, measure_after: u64) -> Self {
        let mut meter =
            Self { fuel: 0, filled: 0, spent: 0, unmeasured: 0, total: 0, budget, measure_after, chances_used: 0 };
        meter.start_instant();
        meter
    }

    pub fn total(mut self) -> u64 {
        self.count();
        self.total
    }

    /// Takes note of what other meters have counted, since that may have taken up memory.
    pub fn note_spent(&mut self, fuel: u64) {
        self.unmeasured += fuel;
    }

    /// Starts a new budget.
    #[inline]
    pub fn start_instant(&mut self) {
        self.count();
        (self.spent, self.chances_used) = (0, 0);
        self.fill();
    }

    pub fn refill(&mut self, scope: &str) -> Result<(), Fault> {
        self.count();
        if self.is_spent() {
            let fault = Fault::from(format!("{scope} has used up its budget of {} loop turns and calls", self.budget));
            return Err(fault.hint("time passes only while tasks wait: does a loop lack its end, or its `wait`?"));
        }
        self.fill();
        Ok(())
    }

    pub fn pay_if_possible(&mut self, cost: u64) -> bool {
        let is_possible = self.spent + (self.filled - self.fuel) as u64 + cost <= self.budget;
        self.fuel -= if is_possible { cost as i64 } else { 0 };
        is_possible
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= self.budget && self.fuel <= 0 && self.filled == 0
    }

    /// Says whether other tasks may go on after an error.
    pub fn recover(&mut self) -> bool {
        if self.is_spent() {
            let chances_used = self.chances_used + 1;
            self.start_instant();
            self.chances_used = chances_used;
        }
        self.chances_used <= SECOND_CHANCES
    }

    /// Whether enough has happened for memory to be near its limit. Saying so once is taken as measuring it.
    #[inline]
    pub fn take_measurement(&mut self) -> bool {
        self.unmeasured >= self.measure_after && std::mem::take(&mut self.unmeasured) > 0
    }

    #[inline]
    fn count(&mut self) {
        let used = (self.filled - self.fuel) as u64;
        (self.spent, self.unmeasured, self.total) = (self.spent + used, self.unmeasured + used, self.total + used);
        (self.fuel, self.filled) = (0, 0);
    }

    #[inline]
    fn fill(&mut self) {
        self.filled = TANK.min(self.measure_after).min(self.budget - self.spent) as i64;
        self.fuel = self.filled;
    }
}

impl Driver<'_> {
    /// `cursor` is that of the code that ran dry.
    pub(super) fn refuel(&mut self, cursor: Option<Cursor>) -> Result<(), Trouble> {
        self.run.polls += 1;
        if self.host.interrupts((self.run.world.clock.count(), self.run.polls), self.run) {
            self.is_interrupted = true;
            self.run.ending = self.run.ending.or((!self.run.is_interactive).then_some(Ending::Interrupted));
            return Err(Fault::from("interrupted").into());
        }
        self.run.meter.refill("this instant")?;
        Ok(self.sweep_if_due(cursor)?)
    }

    /// Pays for work that the driver does itself, which can also go round for ever.
    pub(super) fn charge(&mut self, cost: i64) -> Result<(), Trouble> {
        self.run.meter.fuel -= cost;
        if self.run.meter.fuel < 0 { self.refuel(None) } else { Ok(()) }
    }
}
