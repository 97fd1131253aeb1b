//! What a run has found so far: its verdicts, its records and the events that models have announced.

use ecow::EcoString;
use sdl_sim::engine::{Map, World};
use sdl_sim::{Dimension, Handle};
use sdl_syntax::Diagnostic;

use super::tree::TaskId;

#[derive(Clone, Default)]
pub struct Results {
    pub expectations_passed: u64,
    pub expectations_failed: u64,
    pub errors: u64,
    /// The `require` that has ended the run, with its message.
    pub unmet_requirement: Option<Diagnostic>,
    /// By the name of the `record`.
    pub series: Map<EcoString, Series>,
    /// By the kind of event.
    pub tallies: Map<&'static str, Tally>,
}

/// How often a model has announced one kind of event, such as a collision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// What has happened.
    pub kind: String,
    /// How often.
    pub count: u64,
    /// When it first did, in seconds.
    pub first_time: f64,
    /// The names of the objects that it first happened to.
    pub first_objects: Vec<String>,
}

/// The running totals of a `record`.
#[derive(Clone, Debug)]
pub struct Series {
    pub dimension: Dimension,
    pub(super) recorder: TaskId,
    earlier: Totals,
    /// It is kept out of the totals, because an input from outside reopens the instant and samples it again.
    latest: Option<Sample>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    instant: u64,
    value: f64,
}

#[derive(Clone, Copy, Debug)]
struct Totals {
    min: f64,
    max: f64,
    count: u64,
    /// Of all samples but the last run of equal ones. A run is added at once, so it rounds alike however it was counted.
    sum: f64,
    run_value: f64,
    run_length: u64,
}

pub struct Statistics {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    pub last: f64,
}

impl Results {
    pub(super) fn count_event(&mut self, kind: &'static str, objects: &[Handle], world: &World) {
        let tally = self.tallies.entry(kind).or_insert_with(|| Tally {
            kind: kind.into(),
            count: 0,
            first_time: world.clock.time(),
            first_objects: objects.iter().map(|&object| world.name(object).into()).collect(),
        });
        tally.count += 1;
    }
}

impl Series {
    pub(super) fn new(dimension: Dimension) -> Self {
        let earlier =
            Totals { min: f64::INFINITY, max: f64::NEG_INFINITY, count: 0, sum: 0.0, run_value: 0.0, run_length: 0 };
        Self { dimension, recorder: TaskId::NONE, earlier, latest: None }
    }

    pub(super) fn sample(&mut self, instant: u64, value: f64) {
        if let Some(latest) = self.latest
            && latest.instant != instant
        {
            self.earlier = self.earlier.with(latest.value, 1);
        }
        self.latest = Some(Sample { instant, value });
    }

    pub(super) fn stands_at(&self, value: f64) -> bool {
        self.latest.is_some_and(|latest| latest.value.to_bits() == value.to_bits())
    }

    /// Repeats the latest sample for each step before the count `next`.
    pub(super) fn hold_until(&mut self, next: u64) {
        if let Some(latest) = &mut self.latest
            && latest.instant + 1 < next
        {
            self.earlier = self.earlier.with(latest.value, next - 1 - latest.instant);
            latest.instant = next - 1;
        }
    }

    /// Gives `None` until there is a sample.
    pub fn statistics(&self) -> Option<Statistics> {
        let last = self.latest?.value;
        let totals = self.earlier.with(last, 1);
        Some(Statistics { min: totals.min, max: totals.max, mean: totals.whole_sum() / totals.count as f64, last })
    }
}

impl Totals {
    fn with(mut self, value: f64, times: u64) -> Self {
        if value != self.run_value {
            self = Self { sum: self.whole_sum(), run_value: value, run_length: 0, ..self };
        }
        self.run_length += times;
        Self { min: self.min.min(value), max: self.max.max(value), count: self.count + times, ..self }
    }

    fn whole_sum(self) -> f64 {
        self.sum + self.run_value * self.run_length as f64
    }
}
