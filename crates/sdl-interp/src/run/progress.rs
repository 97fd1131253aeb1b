//! How far a run has got, and the ways in which a host moves it on.

use sdl_sim::{Random, Value};
use sdl_syntax::Diagnostic;

use super::{Ended, Host, Machine};
use crate::vm::stack::Fiber;

/// Timers use `u64::MAX` for "never", so the clock stops short of it.
const LAST_POSSIBLE_COUNT: u64 = u64::MAX - 1;

#[derive(Clone, Default)]
pub struct Progress {
    pub has_begun: bool,
    pub is_interactive: bool,
    pub goes_on_after_errors: bool,
    /// The count of the last instant, if the run has a duration.
    pub duration: Option<u64>,
    /// How many instants have run. Those that the clock has jumped over do not count.
    pub instants: u64,
    /// The count of the newest instant that has run to its end.
    pub last_whole_instant: Option<u64>,
    /// How many budget checks this instant has had, which tells a replay where a task was interrupted.
    pub budget_checks: u64,
    /// Whether a task has run `stop`. The run ends once the instant is over.
    pub is_stopping: bool,
    /// Whether some objects missed the last step because another had passed a limit. Which ones depends on threads.
    pub has_partial_step: bool,
    /// See [`Machine::freeze`].
    pub is_frozen: bool,
    pub ending: Option<Ending>,
    /// The error that has ended or paused the run, until the host takes it.
    pub error: Option<Diagnostic>,
    /// The value of the newest input's last expression, until the host takes it.
    pub answer: Option<Value>,
}

impl Progress {
    pub fn can_advance(&self) -> bool {
        self.ending.is_none() && self.error.is_none()
    }

    /// Whether inputs may still read and write the world, but start nothing.
    pub fn is_over(&self) -> bool {
        self.ending.is_some() || self.is_frozen
    }

    /// The count of the instant at which the run will end, if it has a duration that applies.
    pub fn last_instant(&self) -> Option<u64> {
        self.duration.filter(|_| !self.is_interactive)
    }

    /// The count of the last instant that a wait can end in.
    pub fn last_count(&self) -> u64 {
        self.last_instant().unwrap_or(LAST_POSSIBLE_COUNT)
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It reached its duration.
    Duration,
    /// A task ran `stop`.
    Stopped,
    /// It had no duration, and no task or monitor was left.
    NothingLeft,
    /// A run-time error.
    Error,
    /// The host cancelled it.
    Interrupted,
    /// A `require` was not met.
    Discarded,
}

impl Machine {
    /// Runs the instant at 0 s, unless that has been done.
    pub fn begin(&mut self, host: &mut dyn Host) {
        if self.progress.has_begun {
            return;
        }
        self.progress.has_begun = true;
        let main = Fiber::new(self.program.code.address(self.program.main), [], Vec::new());
        let started = self.start_task(None, Random::new(self.world.seed), main);
        _ = self.drive(host, |driver| {
            match started {
                Ok(task) => driver.machine.tasks.top_level.task = task,
                Err(fault) => driver.report(fault.into())?,
            }
            driver.instant()
        });
    }

    /// Goes on until the clock's count is `until`, or the run ends or pauses.
    pub fn advance(&mut self, until: u64, host: &mut dyn Host) {
        let until = until.min(LAST_POSSIBLE_COUNT);
        _ = self.drive(host, |driver| {
            while driver.machine.progress.can_advance() && driver.machine.world.clock.count() < until {
                driver.next_instant(until)?;
            }
            Ok::<_, Ended>(())
        });
    }

    /// Advances a replay to the count `until`. It does not pause at errors, since the recorded run went on after them.
    pub fn catch_up(&mut self, until: u64, host: &mut dyn Host) {
        while self.progress.ending.is_none() {
            if host.is_cancelled() {
                self.progress.ending = Some(Ending::Interrupted);
                return;
            }
            self.progress.error = None;
            if self.world.clock.count() >= until {
                return;
            }
            self.advance(until, host);
        }
    }

    /// Goes on until the run ends, which it also does when nothing is left to wait for.
    pub fn finish(&mut self, host: &mut dyn Host) {
        _ = self.drive(host, |driver| driver.finish(None));
    }

    /// Goes on as `finish` does, but only to the next instant in which anything can happen, or by `most_steps`.
    pub fn proceed(&mut self, most_steps: u64, host: &mut dyn Host) {
        _ = self.drive(host, |driver| driver.finish(Some(most_steps)));
    }

    /// Until [`thaw`](Self::thaw), an input takes effect but sets nothing else going, as in a run that has ended.
    ///
    /// A replay needs this for the inputs that came after the recorded run's end, since its own run is still open.
    pub fn freeze(&mut self) {
        self.progress.is_frozen = true;
    }

    pub fn thaw(&mut self) {
        self.progress.is_frozen = false;
    }

    /// Sets the count of the last instant, and gives the one that the run had.
    pub fn replace_duration(&mut self, count: Option<u64>) -> Option<u64> {
        std::mem::replace(&mut self.progress.duration, count)
    }

    /// The count of the last instant of a run that lasts this long, unless that is for ever.
    pub fn steps_of_duration(&self, seconds: f64) -> Option<u64> {
        seconds.is_finite().then(|| self.world.clock.steps_in(seconds).min(LAST_POSSIBLE_COUNT))
    }

    /// Ends the run if its duration, which the host may have changed, is over.
    pub fn end_if_due(&mut self, host: &mut dyn Host) {
        if self.progress.ending.is_none() {
            _ = self.drive(host, |driver| driver.end_if_due());
        }
    }

    pub fn set_interactive(&mut self, is_on: bool) {
        // The user has seen the errors of an interactive run, so they do not count against what follows.
        if self.progress.is_interactive {
            self.results.errors = 0;
        }
        self.progress.is_interactive = is_on;
    }

    /// Takes the error that has ended or paused the run. A paused run can then go on.
    pub fn take_error(&mut self) -> Option<Diagnostic> {
        self.progress.error.take()
    }

    /// Takes the value of the newest input's last expression.
    pub fn take_answer(&mut self) -> Option<Value> {
        self.progress.answer.take()
    }
}
