//! Warns when rounding up to the step has made a run's waits noticeably longer than the script asked for.

use sdl_sim::engine::Map;
use sdl_sim::{Dimension, Value};
use sdl_syntax::{Diagnostic, Span};

use super::Driver;

/// The share of all waiting time that rounding may add with no warning.
const NOTICEABLE_SHARE: f64 = 0.01;

#[derive(Clone, Default)]
pub struct Rounding {
    /// The seconds of all waits, as the script gave them.
    asked: f64,
    /// The seconds that rounding has added, by the place of the wait.
    added: Map<Option<Span>, f64>,
    rounded_waits: u64,
    has_warned: bool,
}

impl Rounding {
    /// `place` is looked up only if rounding has added something, since that is slow.
    #[inline]
    pub fn note_wait(&mut self, asked_seconds: f64, added_seconds: f64, place: impl FnOnce() -> Option<Span>) {
        self.asked += asked_seconds;
        if added_seconds > 0.0 {
            *self.added.entry(place()).or_default() += added_seconds;
            self.rounded_waits += 1;
        }
    }

    fn warning(&self, step: f64) -> Option<Diagnostic> {
        let result = self.added.values().sum::<f64>() / self.asked;
        let (&worst_place, _) = self.added.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
        if result <= NOTICEABLE_SHARE {
            return None;
        }
        // Rounding adds less than a step to each wait, so this step is small enough in any case.
        let enough = NOTICEABLE_SHARE * self.asked / self.rounded_waits as f64;
        let better = libm::pow(10.0, libm::log10(enough.min(step / 2.0)).floor()).max(1e-9);
        let [step, better] = [step, better].map(|seconds| Value::Quantity(seconds, Dimension::TIME));
        let message =
            format!("rounding up to the step of {step} has lengthened this run's waits by {:.1}%", 100.0 * result);
        let warning = Diagnostic::warning(worst_place, message).label("most of that is from here");
        Some(warning.hint(format!("with `scenario(step = {better})` it would be under 1%")))
    }
}

impl Driver<'_> {
    pub(super) fn warn_of_rounding(&mut self) {
        if !self.machine.rounding.has_warned
            && let Some(warning) = self.machine.rounding.warning(self.machine.world.clock.dt())
        {
            self.machine.rounding.has_warned = true;
            self.send_diagnostic(warning);
        }
    }
}
