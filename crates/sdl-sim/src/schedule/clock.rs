//! Simulated time, counted in whole steps so that nothing drifts.

use std::sync::Arc;

use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use super::foresight::Foresight;
use crate::{Dimension, Fault, Value};

/// The allowed lengths of a step, in seconds. They keep the count of steps and the step's fraction from overflowing.
const STEP_RANGE: std::ops::RangeInclusive<f64> = 1e-9..=1e9;

/// The share of a step by which a moment may pass that step and still mean it.
const TOLERANCE: f64 = 1e-6;

/// The relative error that a few operations on floats can leave.
pub const ROUNDING: f64 = 4.0 * f64::EPSILON;
/// Integers below this are exact as floats.
const EXACT: u128 = 1 << 53;

#[derive(Clone, Debug)]
pub struct Clock {
    count: u64,
    /// The length of a step in seconds, exactly.
    step: Fraction,
    dt: f64,
    steps_per_second: f64,
    /// The two parts of `step` as floats, because converting them would take longer than the rest of [`snap`](Self::snap).
    numerator: f64,
    denominator: f64,
    time: f64,
    /// While this is there, it is told of every use of the time.
    pub foresight: Option<Arc<Foresight>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Fraction {
    numerator: u128,
    denominator: u128,
}

impl Fraction {
    fn to_rational(self) -> BigRational {
        BigRational::new(self.numerator.into(), self.denominator.into())
    }
}

impl Clock {
    pub fn new(step: f64) -> Result<Self, Fault> {
        let Some(exact) = BigRational::from_float(step).filter(|_| STEP_RANGE.contains(&step)) else {
            let step = Value::Quantity(step, Dimension::TIME);
            return Err(format!("`step` must be from 1e-9 s to 1e9 s, but is given {step}").into());
        };
        let fraction = first_convergent(exact, step);
        let numerator = fraction.numerator as f64;
        let denominator = fraction.denominator as f64;
        let steps_per_second = denominator / numerator;
        Ok(Self {
            count: 0,
            step: fraction,
            dt: step,
            steps_per_second,
            numerator,
            denominator,
            time: 0.0,
            foresight: None,
        })
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    #[inline]
    pub fn dt(&self) -> f64 {
        self.dt
    }

    #[inline]
    pub fn time(&self) -> f64 {
        if let Some(foresight) = &self.foresight {
            foresight.note_read();
        }
        self.time
    }

    /// Says that one read of the time is only compared with a moment, which lies so many seconds ahead.
    ///
    /// `scale` is the size of the numbers that are compared, which bounds their rounding error.
    #[inline]
    pub fn foresee(&self, seconds: f64, scale: f64) {
        let Some(foresight) = &self.foresight else { return };
        // The comparison may change anywhere within a margin around the moment, so all steps there are visited.
        let margin = self.dt + 4.0 * ROUNDING * (scale + self.time);
        let is_settled = !seconds.is_finite() || seconds < -margin;
        let steps = if is_settled { u64::MAX } else { self.steps_in(seconds - margin) };
        foresight.note_comparison(self.count.saturating_add(steps));
    }

    pub fn move_to(&mut self, count: u64) {
        self.count = count;
        self.time = self.time_at(count);
    }

    /// The count times the step's fraction, rounded once.
    pub fn time_at(&self, count: u64) -> f64 {
        // If both parts are exact as floats, their quotient is rounded once too, and needs no long arithmetic.
        if let Some(product) = self.step.numerator.checked_mul(count.into())
            && product < EXACT
            && self.step.denominator < EXACT
        {
            return product as u64 as f64 / self.denominator;
        }
        (self.step.to_rational() * BigRational::from_integer(count.into())).to_f64().unwrap_or(f64::INFINITY)
    }

    /// The whole steps that it takes for `seconds` to pass: none if negative, and `u64::MAX` for never.
    #[inline]
    pub fn steps_in(&self, seconds: f64) -> u64 {
        let steps = seconds * self.steps_per_second;
        // This goes through a signed integer, because the processor converts to that in one instruction.
        match steps as i64 {
            i64::MAX => u64::MAX,
            whole @ 0.. => whole as u64 + u64::from(steps - whole as f64 >= TOLERANCE),
            _ => 0,
        }
    }

    /// The time of a whole number of steps if `seconds` differs from that only by rounding, and else `seconds` itself.
    ///
    /// `scale` is the size of the numbers from which `seconds` was computed, which bounds its rounding error.
    #[inline]
    pub fn snap(&self, seconds: f64, scale: f64) -> f64 {
        let on_a_step = nearest_whole(seconds * self.steps_per_second) * self.numerator / self.denominator;
        if (on_a_step - seconds).abs() < ROUNDING * scale { on_a_step } else { seconds }
    }

    /// Whether `time` can ever equal this moment.
    pub fn falls_on(&self, seconds: f64) -> bool {
        (self.time_at(self.steps_in(seconds)) - seconds).abs() <= ROUNDING * seconds
    }

    /// By how many seconds a wait is lengthened when it is rounded up to `steps`.
    #[inline]
    pub fn excess(&self, seconds: f64, steps: u64) -> f64 {
        let excess = steps as i64 as f64 * self.dt - seconds;
        if excess > TOLERANCE * self.dt { excess } else { 0.0 }
    }

    /// Whether [`steps_in`](Self::steps_in) would give none.
    #[inline]
    pub fn is_no_time(&self, seconds: f64) -> bool {
        seconds * self.steps_per_second < TOLERANCE
    }

    pub fn is_under_a_step(&self, seconds: f64) -> bool {
        seconds * self.steps_per_second < 1.0 - TOLERANCE
    }
}

/// Rounds by adding a number so large that no fraction is left. `f64::round` would be a call, and stop vectorisation.
#[inline(always)]
pub fn nearest_whole(number: f64) -> f64 {
    const LARGE: f64 = (3u64 << 51) as f64;
    (number + LARGE) - LARGE
}

/// The simplest fraction that the float `step` stands for, such as 1/60.
///
/// It is the first convergent of the continued fraction of `rest`, the float's exact value, that rounds to that float.
fn first_convergent(mut rest: BigRational, step: f64) -> Fraction {
    let mut previous = Fraction { numerator: 0, denominator: 1 };
    let mut current = Fraction { numerator: 1, denominator: 0 };
    loop {
        let term = rest.to_integer().to_u128().unwrap_or(0);
        let next = Fraction {
            numerator: term * current.numerator + previous.numerator,
            denominator: term * current.denominator + previous.denominator,
        };
        if rest.fract().is_zero() || next.to_rational().to_f64() == Some(step) {
            return next;
        }
        previous = current;
        current = next;
        rest = rest.fract().recip();
    }
}

#[cfg(test)]
mod tests {
    use super::Clock;

    #[test]
    fn the_step_is_a_small_fraction() {
        for (step, fraction) in [(0.1, (1, 10)), (1.0 / 60.0, (1, 60)), (2.5, (5, 2)), (1e-9, (1, 1_000_000_000))] {
            let clock = Clock::new(step).unwrap();
            assert_eq!((clock.step.numerator, clock.step.denominator), fraction);
        }
    }

    #[test]
    fn time_is_rounded_once_however_long_the_run() {
        let clock = Clock::new(0.3).unwrap();
        assert_eq!(clock.time_at(3), 0.9);
        assert_eq!(clock.time_at(10_000_000_000_000_010), 3_000_000_000_000_003.0);
    }

    #[test]
    fn a_moment_between_steps_means_the_later() {
        let clock = Clock::new(0.1).unwrap();
        let steps = [-1.0, 0.0, 0.01, 0.3, 0.300_000_01, 0.300_001, f64::INFINITY].map(|time| clock.steps_in(time));
        assert_eq!(steps, [0, 0, 1, 3, 3, 4, u64::MAX]);
    }

    #[test]
    fn sums_and_differences_of_instants_are_instants() {
        for step in [0.1, 0.03, 1.0 / 60.0, 1e-6, 7.0] {
            let clock = Clock::new(step).unwrap();
            for (first, second) in (0..2000).map(|index| (index * 7919 % 1_000_003, index % 97)) {
                let [a, b, sum] = [first, second, first + second].map(|count| clock.time_at(count));
                assert_eq!(clock.snap(a + b, sum), sum);
                assert_eq!(clock.snap(sum - a, sum), b);
            }
            assert_eq!(clock.snap(1.5 * step, step), 1.5 * step);
        }
    }

    #[test]
    fn a_step_out_of_range_is_refused() {
        for step in [0.0, -1.0, 0.9e-9, 1.1e9, f64::NAN, f64::INFINITY] {
            let fault = Clock::new(step).unwrap_err();
            assert!(fault.message().starts_with("`step` must be from 1e-9 s to 1e9 s"), "{step}: {fault}");
        }
    }
}
