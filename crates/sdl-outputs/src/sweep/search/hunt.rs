//! Looks for a first failure: draws samples, goes down from a promising one, and starts again elsewhere.
//!
//! Each descent follows one `expect`, and they take turns. The run's own margin would not do, since an `expect` that
//! is always near to failing, such as `speed >= 0`, would hide all the others.

use sdl::{Random, Verdict};

use super::descent::{Descent, End, Low};
use super::space::{Point, Space, distance};
use super::trials::Trials;

const SAMPLES_BEFORE_A_DESCENT: usize = 30;

/// Only this many of the newest samples and valleys are looked at, so that a long search does not slow down.
const MOST_SAMPLES: usize = 600;
const MOST_VALLEYS: usize = 100;

/// The third descent of each `expect` is wide, and then every sixth. It starts amid this many of the best samples.
const FIRST_WIDE_DESCENT: usize = 2;
const DESCENTS_IN_A_CYCLE: usize = 6;
const SAMPLES_AROUND_A_WIDE_START: usize = 5;

/// How many cases run side by side when all of them are tried.
const CASES_AT_ONCE: usize = 32;

struct Sample {
    point: Point,
    trial: usize,
}

/// What is known of one `expect`.
#[derive(Default)]
struct Explored {
    descents: usize,
    valleys: Vec<Low>,
    /// The trials from which descents have started.
    starts: Vec<usize>,
}

/// Gives the number of a trial that has failed, with its point.
pub fn hunt(space: &Space, trials: &mut Trials, random: &mut Random) -> Option<(usize, Point)> {
    if let Some(points) = space.all_points(trials.left()) {
        return points.chunks(CASES_AT_ONCE).find_map(|points| {
            let samples = run_samples(points.to_vec(), space, trials);
            first_failure(&samples, trials)
        });
    }
    let mut samples = Vec::new();
    let mut explored: Vec<Explored> = Vec::new();
    while trials.left() > 0 {
        let points = (0..SAMPLES_BEFORE_A_DESCENT).map(|_| space.random_point(random)).collect();
        let new = run_samples(points, space, trials);
        if let Some(failure) = first_failure(&new, trials) {
            return Some(failure);
        }
        samples.extend(new.into_iter().filter(|sample| trials.get(sample.trial).verdict == Verdict::Pass));
        samples.drain(..samples.len().saturating_sub(MOST_SAMPLES));

        explored.resize_with(trials.expectation_count(), Explored::default);
        let Some(expectation) = next_expectation(&samples, &explored, trials) else { continue };
        let known = &mut explored[expectation];
        let ranked = ranked(&samples, expectation, trials);
        let is_wide = known.descents % DESCENTS_IN_A_CYCLE == FIRST_WIDE_DESCENT;
        known.descents += 1;
        let start = if is_wide {
            amid(&ranked[..ranked.len().min(SAMPLES_AROUND_A_WIDE_START)], space)
        } else {
            let Some(sample) = most_promising(&ranked, known) else { continue };
            known.starts.push(sample.trial);
            sample.point.clone()
        };
        let descent =
            Descent { space, expectation, start, is_wide, most_runs: u64::MAX, known_valleys: &known.valleys };
        match descent.go(trials, random) {
            End::Failure(trial, point) => return Some((trial, point)),
            End::Valley(valley) => known.valleys.push(valley),
        }
        known.valleys.drain(..known.valleys.len().saturating_sub(MOST_VALLEYS));
        known.starts.drain(..known.starts.len().saturating_sub(MOST_SAMPLES));
    }
    None
}

fn run_samples(points: Vec<Point>, space: &Space, trials: &mut Trials) -> Vec<Sample> {
    let numbers = trials.run(points.iter().map(|point| space.params(point)).collect());
    points.into_iter().zip(numbers).map(|(point, trial)| Sample { point, trial }).collect()
}

fn first_failure(samples: &[Sample], trials: &Trials) -> Option<(usize, Point)> {
    let failure = samples.iter().find(|sample| trials.get(sample.trial).verdict == Verdict::Fail)?;
    Some((failure.trial, failure.point.clone()))
}

/// Of the `expect`s whose margins vary, the one that has had the fewest descents, and then the nearest to failing.
fn next_expectation(samples: &[Sample], explored: &[Explored], trials: &Trials) -> Option<usize> {
    let mut candidates = Vec::new();
    for (expectation, known) in explored.iter().enumerate() {
        let margins = || samples.iter().filter_map(|sample| trials.get(sample.trial).margin(expectation));
        let least = margins().fold(f64::INFINITY, f64::min);
        let greatest = margins().fold(f64::NEG_INFINITY, f64::max);
        if least < greatest {
            // Margins have different units, so only their ratios can be compared.
            candidates.push((known.descents, least / greatest, expectation));
        }
    }
    let next = candidates.into_iter().min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
    Some(next.2)
}

/// From the least margin up.
fn ranked<'a>(samples: &'a [Sample], expectation: usize, trials: &Trials) -> Vec<&'a Sample> {
    let margin = |sample: &Sample| trials.get(sample.trial).margin(expectation).unwrap_or(f64::INFINITY);
    let mut ranked: Vec<_> = samples.iter().collect();
    ranked.sort_by(|a, b| margin(a).total_cmp(&margin(b)));
    ranked
}

/// A sample is promising if its margin is low although it lies far from every valley that is known.
fn most_promising<'a>(ranked: &[&'a Sample], known: &Explored) -> Option<&'a Sample> {
    let remoteness = |sample: &Sample| {
        known.valleys.iter().map(|valley| distance(&valley.point, &sample.point)).fold(f64::INFINITY, f64::min)
    };
    let unused = ranked.iter().enumerate().filter(|(_, sample)| !known.starts.contains(&sample.trial));
    let mut by_remoteness: Vec<_> = unused.map(|(rank, sample)| (rank, remoteness(sample))).collect();
    by_remoteness.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (_, &(rank, _)) = by_remoteness.iter().enumerate().min_by_key(|&(place, &(rank, _))| place + rank)?;
    Some(ranked[rank])
}

/// The mean of some samples, with the choices of the first.
fn amid(samples: &[&Sample], space: &Space) -> Point {
    let mut point = samples[0].point.clone();
    for (axis, share) in point.iter_mut().enumerate().take(space.range_count()) {
        *share = samples.iter().map(|sample| sample.point[axis]).sum::<f64>() / samples.len() as f64;
    }
    point
}
