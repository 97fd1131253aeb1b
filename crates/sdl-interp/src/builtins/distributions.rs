//! The methods by which random numbers are drawn. What a seed gives is promised for every release, so none may change.
//!
//! Each checks its arguments before it draws. Each loop accepts a good share of its tries whatever the arguments are,
//! so none needs a limit.

use std::f64::consts::TAU;

use sdl_sim::{Fault, Random, Value};

/// Above this, a float no longer holds every whole number near the mean.
const LARGEST_POISSON_MEAN: f64 = 1e15;

pub fn whole_number(random: &mut Random, [low, high]: [i64; 2]) -> Result<i64, Fault> {
    if low > high {
        return Err(format!("`random_int` needs the lower bound first, but is given {low} and {high}").into());
    }
    let offset = match (high.abs_diff(low) as usize).checked_add(1) {
        Some(count) => random.index(count),
        // The count of all `Int`s does not fit a word, so each half is drawn on its own.
        None => random.index(1 << 32) << 32 | random.index(1 << 32),
    };
    Ok(low.wrapping_add_unsigned(offset as u64))
}

pub fn weighted_index(random: &mut Random, weights: &[f64]) -> Result<usize, Fault> {
    if let Some(&wrong) = weights.iter().find(|weight| !weight.is_finite() || **weight < 0.0) {
        return Err(refusal("choose", "finite weights of 0 or more", &[wrong]));
    }
    let total: f64 = weights.iter().sum();
    if total == 0.0 || total.is_infinite() {
        return Err(refusal("choose", "weights with a finite sum above 0", &[total]));
    }
    let mut rest = random.uniform(0.0, total);
    let mut chosen = 0;
    // If rounding leaves something over, the last element that has a weight stays chosen.
    for (index, &weight) in weights.iter().enumerate() {
        if weight > 0.0 {
            chosen = index;
        }
        if rest < weight {
            break;
        }
        rest -= weight;
    }
    Ok(chosen)
}

pub fn lognormal(random: &mut Random, [mu, sigma]: [f64; 2]) -> Result<f64, Fault> {
    if !(mu.is_finite() && sigma.is_finite() && sigma >= 0.0) {
        return Err(refusal("lognormal", "a finite `mu`, and a finite `sigma` of 0 or more", &[mu, sigma]));
    }
    Ok(libm::exp(random.normal(mu, sigma)))
}

pub fn triangular(random: &mut Random, [low, mode, high]: [f64; 3]) -> Result<f64, Fault> {
    let width = high - low;
    if !(low <= mode && mode <= high && width.is_finite()) {
        return Err(refusal("triangular", "a finite `low`, `mode` and `high`, in that order", &[low, mode, high]));
    }
    let share = random.uniform(0.0, 1.0);
    let value = if share * width <= mode - low {
        low + (share * width).sqrt() * (mode - low).sqrt()
    } else {
        high - ((1.0 - share) * width).sqrt() * (high - mode).sqrt()
    };
    Ok(value.clamp(low, high))
}

pub fn weibull(random: &mut Random, [scale, shape]: [f64; 2]) -> Result<f64, Fault> {
    if !(scale.is_finite() && scale > 0.0 && shape > 0.0) {
        return Err(refusal("weibull", "a finite scale and a shape, both above 0", &[scale, shape]));
    }
    Ok(scale * libm::pow(random.exponential(1.0), 1.0 / shape))
}

/// The normal distribution without what lies beyond the bounds, by Robert's rejection methods.
pub fn bounded_normal(random: &mut Random, [mean, sd, low, high]: [f64; 4]) -> Result<f64, Fault> {
    if !(mean.is_finite() && sd.is_finite() && sd >= 0.0) {
        return Err(refusal("normal", "a finite mean, and a finite deviation of 0 or more", &[mean, sd]));
    }
    if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
        return Err(refusal("normal", "a `low` that is at most `high`, with a number between them", &[low, high]));
    }
    let value = if sd == 0.0 {
        mean
    } else if low > mean {
        low + sd * depth_in_tail(random, (low - mean) / sd, (high - low) / sd)
    } else if high < mean {
        high - sd * depth_in_tail(random, (mean - high) / sd, (high - low) / sd)
    } else {
        mean + sd * around_the_peak(random, (low - mean) / sd, (high - mean) / sd)
    };
    Ok(value.clamp(low, high))
}

/// A standard normal number between bounds that have 0 between them.
fn around_the_peak(random: &mut Random, low: f64, high: f64) -> f64 {
    // At this width the two methods accept equally often in their worst case, which is about every second try.
    let is_wide = high - low > TAU.sqrt();
    loop {
        if is_wide {
            let value = random.normal(0.0, 1.0);
            if (low..=high).contains(&value) {
                return value;
            }
        } else {
            let value = random.uniform(low, high);
            if random.chance(libm::exp(-value * value / 2.0)) {
                return value;
            }
        }
    }
}

/// How far a standard normal number lies beyond `start`, given that it does so by at most `width`.
fn depth_in_tail(random: &mut Random, start: f64, width: f64) -> f64 {
    if start.is_infinite() {
        return 0.0;
    }
    // This is the mean of the exponential distribution that fits the tail best.
    let scale = 1.0 / (start / 2.0 + libm::hypot(start / 2.0, 1.0));
    loop {
        if width > scale {
            let depth = random.exponential(scale);
            if depth <= width && random.chance(libm::exp(-(depth - scale) * (depth - scale) / 2.0)) {
                return depth;
            }
        } else {
            let depth = random.uniform(0.0, width);
            if random.chance(libm::exp(-depth * (start + depth / 2.0))) {
                return depth;
            }
        }
    }
}

pub fn poisson(random: &mut Random, [mean]: [f64; 1]) -> Result<i64, Fault> {
    if !(0.0..=LARGEST_POISSON_MEAN).contains(&mean) {
        return Err(refusal("poisson", "a mean from 0 to 1e15", &[mean]));
    }
    if mean >= 10.0 {
        return Ok(large_poisson(random, mean));
    }
    // A small mean has few events, so they can be counted one by one.
    let mut count = 0;
    let mut elapsed = random.exponential(1.0);
    while elapsed < mean {
        count += 1;
        elapsed += random.exponential(1.0);
    }
    Ok(count)
}

/// Hörmann's transformed rejection, PTRS, whose time does not grow with the mean. The constants are the method's own.
fn large_poisson(random: &mut Random, mean: f64) -> i64 {
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = -0.059 + 0.02483 * b;
    let hat_area = 1.1239 + 1.1328 / (b - 3.4);
    let surely_accepted = 0.9277 - 3.6224 / (b - 2.0);
    loop {
        let across = random.uniform(-0.5, 0.5);
        let height = random.uniform(0.0, 1.0);
        let margin = 0.5 - across.abs();
        let count = ((2.0 * a / margin + b) * across + mean + 0.43).floor();
        if margin >= 0.07 && height <= surely_accepted {
            return count as i64;
        }
        if count < 0.0 || (margin < 0.013 && height > margin) {
            continue;
        }
        if libm::log(height * hat_area / (a / (margin * margin) + b)) <= log_of_poisson_chance(count, mean) {
            return count as i64;
        }
    }
}

fn log_of_poisson_chance(count: f64, mean: f64) -> f64 {
    if count < 1000.0 {
        return count * libm::log(mean) - mean - libm::lgamma(count + 1.0);
    }
    // The terms above would be huge and cancel, so Stirling's series takes the place of the factorial.
    let excess = count - mean;
    excess - count * libm::log1p(excess / mean) - libm::log(TAU * count) / 2.0 - 1.0 / (12.0 * count)
}

fn refusal(function: &str, needs: &str, given: &[f64]) -> Fault {
    let given: Vec<_> = given.iter().map(|&number| Value::Float(number).to_string()).collect();
    format!("`{function}` needs {needs}, but is given {}", given.join(", ")).into()
}
