//! An evolution strategy that learns the shape of a valley as it goes down it.
//!
//! It is Beyer and Sendhoff's MA-ES, with mirrored samples and negative weights. That is CMA-ES without the
//! eigenvectors, so it needs only plain arithmetic, and gives the same bits on every platform. The crate `cmaes` does
//! not, since it uses the platform's `exp` and `ln`.

use sdl::Random;

/// The shape is learnt this much faster than is usual, which suits searches of a few thousand runs.
const EAGERNESS: f64 = 1.75;

/// Samples never spread further than half of the unit cube.
const GREATEST_REACH: f64 = 0.5;

pub struct Strategy {
    pub mean: Vec<f64>,
    step_size: f64,
    /// By rows. It turns a draw of standard normal numbers into a direction.
    shape: Vec<Vec<f64>>,
    /// A fading sum of the draws that have won. It is long if they keep pointing one way, and the steps then grow.
    path: Vec<f64>,
}

impl Strategy {
    pub fn new(mean: Vec<f64>, step_size: f64) -> Self {
        let size = mean.len();
        let shape = (0..size).map(|row| (0..size).map(|column| f64::from(row == column)).collect()).collect();
        Self { mean, step_size, shape, path: vec![0.0; size] }
    }

    /// Draws come in opposite pairs, so that a generation cannot miss the way down.
    pub fn draw(&self, pairs: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let mut draws = Vec::new();
        for _ in 0..pairs {
            let draw: Vec<_> = self.mean.iter().map(|_| random.normal(0.0, 1.0)).collect();
            draws.push(draw.iter().map(|number| -number).collect());
            draws.push(draw);
        }
        draws
    }

    pub fn point_of(&self, draw: &[f64]) -> Vec<f64> {
        self.mean.iter().zip(&self.shape).map(|(mean, row)| mean + self.step_size * dot(row, draw)).collect()
    }

    /// About how far the samples lie from the mean along each axis.
    pub fn reach(&self) -> f64 {
        let squares: f64 = self.shape.iter().map(|row| dot(row, row)).sum();
        self.step_size * (squares / self.mean.len().max(1) as f64).sqrt()
    }

    pub fn narrow(&mut self) {
        self.step_size /= 2.0;
    }

    /// Moves towards the winners, which come best first, and turns away from the losers, which come worst first.
    pub fn learn(&mut self, winners: &[&[f64]], losers: &[&[f64]]) {
        if self.mean.is_empty() {
            return;
        }
        let size = self.mean.len() as f64;
        let weights = weights(winners.len());
        let effective_count = 1.0 / dot(&weights, &weights);
        let path_rate = (effective_count + 2.0) / (effective_count + size + 5.0);
        let rate_from_path = 2.0 / ((size + 1.3) * (size + 1.3) + effective_count);
        let usual_rate =
            2.0 * (effective_count + 1.0 / effective_count - 1.75) / ((size + 2.0) * (size + 2.0) + effective_count);
        // Above one part in `size`, a single loser could turn the shape inside out.
        let rate_from_draws = (EAGERNESS * usual_rate).min(1.0 / size);

        let mean_draw: Vec<f64> = (0..self.mean.len())
            .map(|axis| winners.iter().zip(&weights).map(|(draw, weight)| weight * draw[axis]).sum())
            .collect();
        self.mean = self.point_of(&mean_draw);
        let gain = (effective_count * path_rate * (2.0 - path_rate)).sqrt();
        for (path, step) in self.path.iter_mut().zip(&mean_draw) {
            *path = (1.0 - path_rate) * *path + gain * step;
        }

        let mut lessons = vec![(rate_from_path / 2.0, self.path.as_slice())];
        lessons.extend(winners.iter().zip(&weights).map(|(&draw, weight)| (rate_from_draws / 2.0 * weight, draw)));
        for (&draw, weight) in losers.iter().zip(&weights) {
            lessons.push((-rate_from_draws / 2.0 * weight * size / dot(draw, draw), draw));
        }
        for row in &mut self.shape {
            let old = row.clone();
            row.iter_mut().for_each(|entry| *entry *= 1.0 - rate_from_path / 2.0);
            for &(rate, draw) in &lessons {
                let stretch = rate * dot(&old, draw);
                row.iter_mut().zip(draw).for_each(|(entry, number)| *entry += stretch * number);
            }
        }

        let excess = dot(&self.path, &self.path) / size - 1.0;
        self.step_size *= libm::exp((path_rate / 2.0 * excess).min(1.0));
        self.step_size *= (GREATEST_REACH / self.reach()).min(1.0);
    }
}

/// They fall with the rank, and add up to 1.
fn weights(count: usize) -> Vec<f64> {
    let raw: Vec<_> = (1..=count).map(|rank| libm::log((count as f64 + 0.5) / rank as f64)).collect();
    let total: f64 = raw.iter().sum();
    raw.iter().map(|weight| weight / total).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
