//! What is kept of a `record`.

use sdl_sim::Dimension;

use super::tree::TaskId;

#[derive(Clone, Debug)]
pub struct Series {
    pub dimension: Dimension,
    pub(super) recorder: TaskId,
    /// The minimum, the maximum, the sum and the count of all samples but the latest.
    earlier: (f64, f64, f64, u64),
    /// With its instant's count. An input from outside reopens an instant, and its sample then replaces this.
    latest: Option<(u64, f64)>,
}

impl Series {
    pub(super) fn new(dimension: Dimension) -> Self {
        Self { dimension, recorder: TaskId::NONE, earlier: (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0), latest: None }
    }

    pub(super) fn sample(&mut self, count: u64, value: f64) {
        if self.latest.is_some_and(|(latest, _)| latest != count) {
            self.earlier = self.totals();
        }
        self.latest = Some((count, value));
    }

    fn totals(&self) -> (f64, f64, f64, u64) {
        let (min, max, sum, samples) = self.earlier;
        self.latest.map_or(self.earlier, |(_, value)| (min.min(value), max.max(value), sum + value, samples + 1))
    }

    /// The minimum, the maximum, the mean and the last value, once there is a sample.
    pub fn statistics(&self) -> Option<[f64; 4]> {
        let (min, max, sum, samples) = self.totals();
        self.latest.map(|(_, last)| [min, max, sum / samples as f64, last])
    }
}
