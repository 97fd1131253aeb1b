//! Makes a failure as simple as it can: with as many defaults as possible, and round numbers for the rest.

use sdl::{Domain, Field, Params, Random, Value, Verdict};

use super::descent::{Descent, End};
use super::space::{Point, Space};
use super::trials::Trials;

/// The descent that makes up for one more default may spend this many runs for each `param` that is left.
const RUNS_FOR_EACH_PARAM: u64 = 30;

/// A number is rounded to a tenth of the power of ten below its range's width, or else to up to this many more digits.
const MOST_EXTRA_DIGITS: i32 = 4;

pub struct Failure {
    /// The `param`s that do not have their defaults.
    pub space: Space,
    pub point: Point,
    pub trial: usize,
}

impl Failure {
    /// Gives the number of the trial of the simplest case.
    pub fn simplify(mut self, trials: &mut Trials, random: &mut Random) -> usize {
        self.take_free_defaults(trials);
        for field in self.space.fields.clone() {
            if self.make_up_for_default(&field, trials, random) {
                self.take_free_defaults(trials);
            }
        }
        for field in &self.space.fields {
            self.trial = rounded(field, self.trial, trials);
        }
        self.trial
    }

    /// Gives each `param` its default, if the run then still fails. One default may allow another.
    fn take_free_defaults(&mut self, trials: &mut Trials) {
        let mut count_before = usize::MAX;
        while self.space.fields.len() < count_before {
            count_before = self.space.fields.len();
            for field in self.space.fields.clone() {
                if let Some((space, point)) = self.without(&field)
                    && let Some(trial) = fails(space.params(&point), trials)
                {
                    *self = Self { space, point, trial };
                }
            }
        }
    }

    /// Gives a `param` its default, and searches for values of the others with which the run fails again.
    fn make_up_for_default(&mut self, field: &Field, trials: &mut Trials, random: &mut Random) -> bool {
        let Some((space, start)) = self.without(field).filter(|(_, start)| !start.is_empty()) else { return false };
        let expectation = trials.get(self.trial).worst_expectation();
        let most_runs = RUNS_FOR_EACH_PARAM * start.len() as u64;
        let descent = Descent { space: &space, expectation, start, is_wide: false, most_runs, known_valleys: &[] };
        let End::Failure(trial, point) = descent.go(trials, random) else { return false };
        *self = Self { space, point, trial };
        true
    }

    /// Gives `None` if the `param` has no default, or has it already.
    fn without(&self, field: &Field) -> Option<(Space, Point)> {
        let axis = self.space.fields.iter().position(|other| other == field).filter(|_| !field.is_required())?;
        let (mut space, mut point) = (self.space.clone(), self.point.clone());
        space.fields.remove(axis);
        point.remove(axis);
        Some((space, point))
    }
}

/// Gives the number of a trial that fails with the shortest value of this `param` that is near its present one.
fn rounded(field: &Field, trial: usize, trials: &mut Trials) -> usize {
    let params = trials.get(trial).params.clone();
    let Some(Domain::Range(low, high)) = field.domain() else { return trial };
    let Some(&(Value::Float(number) | Value::Quantity(number, _))) = params.get(field.name()) else { return trial };
    // The command shows the value in the `param`'s own unit, so that is where it has to be round.
    let unit = trials.sweep.unit_of(field.name());
    let in_unit = |si: f64| unit.map_or(si, |unit| unit.number(si));
    let number = in_unit(number);
    let width = in_unit(high.as_f64().unwrap_or_default() - low.as_f64().unwrap_or_default());
    let coarsest = libm::log10(width).floor().max(-300.0) as i32 - 1;
    for exponent in (coarsest - MOST_EXTRA_DIGITS..=coarsest).rev() {
        // Reading the digits gives the float that a person gets by typing them, which a product does not.
        let digits = format!("{}e{exponent}", (number / libm::exp10(exponent.into())).round() + 0.0);
        let short = unit.map_or(digits.parse().ok(), |unit| unit.to_si(&digits));
        let Some(value) = short.and_then(|short| field.admit(&short.into()).ok()) else {
            continue;
        };
        let mut case = params.clone();
        case.insert(field.name(), value);
        if let Some(trial) = fails(case, trials) {
            return trial;
        }
    }
    trial
}

fn fails(case: Params, trials: &mut Trials) -> Option<usize> {
    trials.run(vec![case]).pop().filter(|&trial| trials.get(trial).verdict == Verdict::Fail)
}
