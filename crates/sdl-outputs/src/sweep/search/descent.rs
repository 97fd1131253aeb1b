//! Follows the margin of one `expect` down from a point, until a run fails or the valley turns out to be a false one.

use sdl::{Random, Verdict};

use super::space::{Point, Space, distance, folded};
use super::strategy::Strategy;
use super::trials::Trials;

/// A descent has come to the bottom once its samples lie this close together, and their margins differ by less than
/// this share of what is still missing.
const SMALL_REACH: f64 = 0.03;
const SMALL_SPREAD: f64 = 0.12;

/// It is also given up after this many generations without progress, or this near to a deeper valley that is known.
const PATIENCE: usize = 20;
const SAME_VALLEY: f64 = 0.15;

/// A generation also tries up to this many neighbours of the best point, since small steps never change a choice.
const MOST_NEIGHBOURS: usize = 3;

pub struct Descent<'a> {
    pub space: &'a Space,
    /// The number of the `expect`.
    pub expectation: usize,
    pub start: Point,
    pub is_wide: bool,
    pub most_runs: u64,
    pub known_valleys: &'a [Low],
}

/// A point with its margin.
#[derive(Clone)]
pub struct Low {
    pub point: Point,
    pub margin: f64,
}

pub enum End {
    /// With the number of the trial.
    Failure(usize, Point),
    /// With the lowest point that was seen.
    Valley(Low),
}

impl Descent<'_> {
    pub fn go(&self, trials: &mut Trials, random: &mut Random) -> End {
        let ranges = self.space.range_count();
        let usual_pairs = 3 + (1.5 * libm::log(ranges.max(1) as f64)) as usize;
        // A wide descent with many samples sees the lie of the land through its ripples.
        let (step_size, pairs) = if self.is_wide { (0.25, 2 * usual_pairs + 2) } else { (0.12, usual_pairs) };
        let mut strategy = Strategy::new(self.start[..ranges].to_vec(), step_size);
        let mut lowest = Low { point: self.start.clone(), margin: f64::INFINITY };
        let stepped_axes = self.space.stepped_axes();
        let last_run = trials.count().saturating_add(self.most_runs);
        let mut best_median = f64::INFINITY;
        let mut idle_generations = 0;

        while idle_generations < PATIENCE && trials.count() < last_run {
            let draws = strategy.draw(pairs, random);
            let with_choices = |draw: &Vec<f64>| {
                strategy.point_of(draw).into_iter().map(folded).chain(lowest.point[ranges..].iter().copied()).collect()
            };
            let mut points: Vec<Point> = draws.iter().map(with_choices).collect();
            for _ in 0..stepped_axes.len().min(MOST_NEIGHBOURS) {
                let axis = stepped_axes[random.index(stepped_axes.len())];
                points.push(self.space.neighbour(&lowest.point, axis, random));
            }
            let numbers = trials.run(points.iter().map(|point| self.space.params(point)).collect());
            if let Some(index) = numbers.iter().position(|&number| trials.get(number).verdict == Verdict::Fail) {
                return End::Failure(numbers[index], points.swap_remove(index));
            }
            if numbers.len() < points.len() {
                break;
            }

            let margins: Vec<_> = numbers.iter().map(|&number| trials.get(number).margin(self.expectation)).collect();
            let ranked = learn_from(&mut strategy, &draws, &margins);
            for (index, point) in points.into_iter().enumerate() {
                let Some(margin) = margins[index].filter(|&margin| margin < lowest.margin) else { continue };
                let is_neighbour = index >= draws.len();
                if is_neighbour {
                    strategy.mean = point[..ranges].to_vec();
                    idle_generations = 0;
                }
                lowest = Low { point, margin };
            }

            idle_generations += 1;
            let Some(&median) = ranked.get(ranked.len() / 2) else { continue };
            if median < best_median {
                (best_median, idle_generations) = (median, 0);
            }
            let is_flat = ranked.len() > 1 && ranked.iter().all(|&margin| margin == lowest.margin);
            let is_at_the_bottom =
                strategy.reach() < SMALL_REACH && median - lowest.margin < SMALL_SPREAD * lowest.margin;
            // Where only choices are left to change, a few generations are needed to try them.
            let has_tried_neighbours = stepped_axes.is_empty() || idle_generations > stepped_axes.len();
            let has_settled = (is_flat || is_at_the_bottom) && (ranges > 0 || has_tried_neighbours);
            if has_settled || self.is_in_a_known_valley(&lowest) {
                break;
            }
        }
        End::Valley(lowest)
    }

    fn is_in_a_known_valley(&self, lowest: &Low) -> bool {
        let is_it =
            |valley: &Low| valley.margin < lowest.margin && distance(&valley.point, &lowest.point) < SAME_VALLEY;
        !self.is_wide && self.known_valleys.iter().any(is_it)
    }
}

/// Teaches the strategy which draws were good, and gives their margins from the least up. A run with no margin loses.
fn learn_from(strategy: &mut Strategy, draws: &[Vec<f64>], margins: &[Option<f64>]) -> Vec<f64> {
    let mut order: Vec<_> = (0..draws.len()).collect();
    let margin_or_worst = |index: usize| margins[index].unwrap_or(f64::NAN.abs());
    order.sort_by(|&a, &b| margin_or_worst(a).total_cmp(&margin_or_worst(b)));
    let ranked: Vec<f64> = order.iter().filter_map(|&index| margins[index]).collect();
    let count = ranked.len().min(draws.len() / 2);
    if count == 0 {
        strategy.narrow();
    } else {
        let winners: Vec<_> = order.iter().take(count).map(|&index| draws[index].as_slice()).collect();
        let losers: Vec<_> = order.iter().rev().take(count).map(|&index| draws[index].as_slice()).collect();
        strategy.learn(&winners, &losers);
    }
    ranked
}
