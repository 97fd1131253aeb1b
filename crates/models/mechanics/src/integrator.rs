//! Explicit Runge-Kutta methods, which take all states through a step together.

use sdl::Fault;

use crate::ode::{Failure, Ode};
use crate::scripted::Moment;

/// The most substeps in one step. A system that needs more is too stiff for an explicit method, and would all but hang.
const MAX_SUBSTEPS: u32 = 100_000;

/// A larger state counts as divergence. Nothing physical is this large in SI, and its square is still finite.
const MAX_STATE: f64 = 1e30;

/// A Butcher tableau with the property "first same as last".
///
/// The last stage is at the new state, so it gives both the outputs there and the first rates of the next step.
pub struct Method {
    pub name: &'static str,
    /// For each stage after the first, the weights of the rates before it.
    stages: &'static [&'static [f64]],
    /// The weights that estimate the error. A method with none is not adaptive, and takes each step whole.
    error_weights: &'static [f64],
}

pub const METHODS: [&Method; 3] = [&DORMAND_PRINCE, &CLASSICAL, &EULER];

const EULER: Method = Method { name: "euler", stages: &[&[1.0]], error_weights: &[] };

const CLASSICAL: Method = Method {
    name: "rk4",
    stages: &[&[0.5], &[0.0, 0.5], &[0.0, 0.0, 1.0], &[1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0]],
    error_weights: &[],
};

const DORMAND_PRINCE: Method = Method {
    name: "rk45",
    stages: &[
        &[1.0 / 5.0],
        &[3.0 / 40.0, 9.0 / 40.0],
        &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
        &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
        &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
        &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
    ],
    error_weights: &[
        71.0 / 57600.0,
        0.0,
        -71.0 / 16695.0,
        71.0 / 1920.0,
        -17253.0 / 339200.0,
        22.0 / 525.0,
        -1.0 / 40.0,
    ],
};

impl Method {
    fn is_adaptive(&self) -> bool {
        !self.error_weights.is_empty()
    }
}

#[derive(Clone)]
pub struct Integrator {
    method: &'static Method,
    tolerance: f64,
    states: Vec<f64>,
    /// The rates at each stage. The first are those at `states`.
    rates: Vec<Vec<f64>>,
    /// The states at the stage that was computed last.
    trial: Vec<f64>,
    errors: Vec<f64>,
    /// The base for the weighted sum that gives `errors`.
    zeros: Vec<f64>,
    /// The length that the adaptive method will try next.
    substep: f64,
}

/// The largest error of a substep.
struct WorstError {
    state: usize,
    /// The error over what the tolerance allows, so that up to 1 is acceptable.
    ratio: f64,
}

impl Integrator {
    pub fn new(method: &'static Method, tolerance: f64) -> Self {
        Self {
            method,
            tolerance,
            states: Vec::new(),
            rates: vec![Vec::new(); method.stages.len() + 1],
            trial: Vec::new(),
            errors: Vec::new(),
            zeros: Vec::new(),
            substep: f64::INFINITY,
        }
    }

    /// Takes new states, after the objects have been changed from outside.
    pub fn restart(&mut self, ode: &mut Ode, states: Vec<f64>, start: Moment) -> Result<(), Failure> {
        for buffer in self.rates.iter_mut().chain([&mut self.trial, &mut self.errors, &mut self.zeros]) {
            buffer.resize(states.len(), 0.0);
        }
        self.states = states;
        ode.evaluate(start, &self.states, &mut self.rates[0])
    }

    /// Goes on by `dt`, to the time `end`.
    pub fn advance(&mut self, ode: &mut Ode, end: Moment, dt: f64) -> Result<(), Failure> {
        if self.method.is_adaptive() {
            return self.advance_adaptively(ode, end, dt);
        }
        self.attempt(ode, end, dt)?;
        self.accept(ode)
    }

    fn advance_adaptively(&mut self, ode: &mut Ode, end: Moment, dt: f64) -> Result<(), Failure> {
        let mut remaining = dt;
        let mut worst_state = 0;
        for _ in 0..MAX_SUBSTEPS {
            // The remaining time is cut into equal substeps, so that no sliver is left at the end.
            let length = remaining / (remaining / self.substep).ceil().max(1.0);
            self.attempt(ode, end.at(end.time - (remaining - length)), length)?;
            let error = self.worst_error(length);
            worst_state = error.state;
            // The error grows with the fifth power of the length. The rest is the usual safety factor and bounds.
            self.substep = length * (0.9 * libm::pow(error.ratio, -0.2)).clamp(0.2, 5.0);
            if error.ratio <= 1.0 {
                self.accept(ode)?;
                remaining -= length;
            }
            if remaining == 0.0 {
                return Ok(());
            }
            let is_lost_in_rounding = remaining - self.substep == remaining;
            if is_lost_in_rounding {
                break;
            }
        }
        // No piece is short enough if a rate has no value just ahead.
        if let Some(state) = self.rates.iter().find_map(|rates| rates.iter().position(|rate| rate.is_nan())) {
            let fault = Fault::from("the rate of one of its states is NaN");
            return Err(ode.failure_of_state(state, fault.hint("is it 0 / 0, or the root of a negative number?")));
        }
        let message =
            format!("the integrator needs too small a step: it cannot get through this one in {MAX_SUBSTEPS} pieces");
        let hint =
            "is it too light for its stiffness or its damping? A larger `tolerance` or a shorter `step` may help";
        Err(ode.failure_of_state(worst_state, Fault::from(message).hint(hint)))
    }

    /// Computes all stages of a substep that ends at `end`, and leaves the new states in `trial`.
    fn attempt(&mut self, ode: &mut Ode, end: Moment, length: f64) -> Result<(), Failure> {
        for (stage, weights) in (1..).zip(self.method.stages) {
            weighted_sum(&mut self.trial, &self.states, &self.rates, weights, length);
            // The last stage must be exactly at `end`, although its weights add up to 1 only within rounding.
            let share_left = if stage == self.method.stages.len() { 0.0 } else { 1.0 - weights.iter().sum::<f64>() };
            ode.evaluate(end.at(end.time - share_left * length), &self.trial, &mut self.rates[stage])?;
        }
        Ok(())
    }

    fn accept(&mut self, ode: &Ode) -> Result<(), Failure> {
        std::mem::swap(&mut self.states, &mut self.trial);
        self.rates.swap(0, self.method.stages.len());
        let is_bounded = |state: &f64| state.abs() <= MAX_STATE;
        // This has no early exit, unlike `all`, so that the compiler vectorises it.
        if self.states.iter().fold(true, |all, state| all & is_bounded(state)) {
            return Ok(());
        }
        let mut fault = Fault::from(format!("the system diverges: one of its states has passed {MAX_STATE:e}"));
        if !self.method.is_adaptive() {
            fault = fault.hint("take a shorter `step`, or `integrator = \"rk45\"`");
        }
        let first_unbounded = self.states.iter().take_while(|state| is_bounded(state)).count();
        Err(ode.failure_of_state(first_unbounded, fault))
    }

    /// The tolerance counts both as an absolute and as a relative one.
    fn worst_error(&mut self, length: f64) -> WorstError {
        weighted_sum(&mut self.errors, &self.zeros, &self.rates, self.method.error_weights, length);
        let mut worst = WorstError { state: 0, ratio: 0.0 };
        for (index, (error, state)) in self.errors.iter().zip(&self.states).enumerate() {
            let ratio = error.abs() / (self.tolerance * (1.0 + state.abs()));
            let ratio = if ratio.is_nan() { f64::INFINITY } else { ratio };
            if ratio > worst.ratio {
                worst = WorstError { state: index, ratio };
            }
        }
        worst
    }
}

/// Makes each sum its base plus `length` times its weighted rates. At least one weight must differ from zero.
fn weighted_sum(sums: &mut [f64], bases: &[f64], rates: &[Vec<f64>], weights: &[f64], length: f64) {
    let mut terms = rates.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
    // The first term is added while the bases are copied, which saves a pass.
    if let Some((rates, weight)) = terms.next() {
        let factor = weight * length;
        for ((sum, base), rate) in sums.iter_mut().zip(bases).zip(rates) {
            *sum = base + factor * rate;
        }
    }
    for (rates, weight) in terms {
        let factor = weight * length;
        for (sum, rate) in sums.iter_mut().zip(rates) {
            *sum += factor * rate;
        }
    }
}
