//! The share of a sweep's samples that fail, with its confidence interval.

use super::Sweep;
use sdl::{Params, Verdict};

/// 95% of a normal distribution lies within this many standard deviations of its mean.
const Z: f64 = 1.959_963_984_540_054;

/// Counts failing samples as the rows come, in their order.
///
/// The interval needs independent trials, and rows that share a sample are not. So each point of the grid has a count
/// of its own, and the seeds of a sample make one trial.
pub struct FailureShares<'a> {
    sweep: &'a Sweep,
    shares: Vec<FailureShare>,
    /// The rows of the latest sample, so far.
    sample: Sample,
}

/// The samples at one point of the grid.
pub struct FailureShare {
    first_row: u64,
    /// The values that the grid gives.
    pub point: Params,
    /// Those with a failure or an error under any seed. An error must not make a scenario look safer.
    pub failed: u64,
    /// At least 1.
    pub samples: u64,
}

#[derive(Default)]
struct Sample {
    number: u64,
    rows_that_count: u64,
    has_failed: bool,
}

impl<'a> FailureShares<'a> {
    /// Gives `None` if the rows are not random samples, or are searches, which are meant to meet failures.
    pub fn new(sweep: &'a Sweep) -> Option<Self> {
        let has_trials = sweep.samples.is_some() && sweep.boundary.is_none();
        has_trials.then(|| Self { sweep, shares: Vec::new(), sample: Sample::default() })
    }

    /// How many points the grid has.
    pub fn point_count(&self) -> u64 {
        self.sweep.count() / self.sweep.rows_per_point()
    }

    /// Counts a row. A sample counts once each of its seeds has a row that is not discarded.
    pub fn add(&mut self, index: u64, verdict: Verdict) {
        if verdict == Verdict::Discarded {
            return;
        }
        let number = index / self.sweep.seeds;
        if number != self.sample.number {
            self.sample = Sample { number, ..Sample::default() };
        }
        self.sample.rows_that_count += 1;
        self.sample.has_failed |= verdict != Verdict::Pass;
        if self.sample.rows_that_count < self.sweep.seeds {
            return;
        }

        let first_row = index - index % self.sweep.rows_per_point();
        let failed = u64::from(self.sample.has_failed);
        match self.shares.last_mut() {
            Some(share) if share.first_row == first_row => {
                share.failed += failed;
                share.samples += 1;
            }
            _ => self.shares.push(FailureShare { first_row, point: self.sweep.grid_point(index), failed, samples: 1 }),
        }
    }

    /// One for each point of the grid that has a sample.
    pub fn shares(&self) -> &[FailureShare] {
        &self.shares
    }
}

impl FailureShare {
    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        self.failed as f64 / self.samples as f64
    }

    /// Wilson's score interval at 95%. Unlike the normal approximation, it has a width when no sample has failed.
    pub fn interval(&self) -> [f64; 2] {
        let samples = self.samples as f64;
        let failed = self.failed as f64;
        let centre = (failed + Z * Z / 2.0) / (samples + Z * Z);
        let radius = Z * (failed * (samples - failed) / samples + Z * Z / 4.0).sqrt() / (samples + Z * Z);
        // Rounding would leave these ends a little off.
        let low = if self.failed == 0 { 0.0 } else { centre - radius };
        let high = if self.failed == self.samples { 1.0 } else { centre + radius };
        [low, high]
    }
}
