//! Explicit Runge-Kutta methods, which take all states through a step together.

use sdl::Fault;

use crate::circuit::{Circuit, Failure};

/// In one step. A system that needs more is too stiff for an explicit method, and would all but hang.
const MOST_SUBSTEPS: u32 = 100_000;

/// Nothing physical is this large in SI, and its square is still a number.
const LARGEST_STATE: f64 = 1e30;

/// The last stage is at the new state, so it gives the outputs there, and the first rates of the next step.
pub struct Method {
    /// For each stage after the first, the weights of the rates before it.
    stages: &'static [&'static [f64]],
    /// The weights that estimate the error. With none, the method takes each step whole.
    errors: &'static [f64],
}

pub const METHODS: [(&str, Method); 3] =
    [("rk45", DORMAND_PRINCE), ("rk4", CLASSICAL), ("euler", Method { stages: &[&[1.0]], errors: &[] })];

const CLASSICAL: Method = Method {
    stages: &[&[0.5], &[0.0, 0.5], &[0.0, 0.0, 1.0], &[1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0]],
    errors: &[],
};

const DORMAND_PRINCE: Method = Method {
    stages: &[
        &[1.0 / 5.0],
        &[3.0 / 40.0, 9.0 / 40.0],
        &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
        &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
        &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
        &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
    ],
    errors: &[71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0],
};

#[derive(Clone)]
pub struct Integrator {
    method: &'static Method,
    tolerance: f64,
    states: Vec<f64>,
    /// Of each stage. The first are those at `states`.
    rates: Vec<Vec<f64>>,
    trial: Vec<f64>,
    errors: Vec<f64>,
    zeros: Vec<f64>,
    /// The length that the adaptive method will try next.
    substep: f64,
}

impl Integrator {
    pub fn new(method: &'static Method, tolerance: f64) -> Self {
        let (states, rates, trial, errors, zeros) = Default::default();
        Self { method, tolerance, states, rates, trial, errors, zeros, substep: f64::INFINITY }
    }

    pub fn start(&mut self, circuit: &mut Circuit, states: Vec<f64>, time: f64) -> Result<(), Failure> {
        self.rates.resize(self.method.stages.len() + 1, Vec::new());
        self.rates
            .iter_mut()
            .chain([&mut self.trial, &mut self.errors, &mut self.zeros])
            .for_each(|each| each.resize(states.len(), 0.0));
        self.states = states;
        circuit.evaluate(time, &self.states, &mut self.rates[0])
    }

    /// Goes on by `dt`, to the time `end`.
    pub fn advance(&mut self, circuit: &mut Circuit, end: f64, dt: f64) -> Result<(), Failure> {
        if self.method.errors.is_empty() {
            self.attempt(circuit, end, dt)?;
            return self.accept(circuit);
        }
        let (mut left, mut worst) = (dt, 0);
        for _ in 0..MOST_SUBSTEPS {
            // Equal pieces, so that no sliver is left at the end.
            let length = left / (left / self.substep).ceil().max(1.0);
            self.attempt(circuit, end - (left - length), length)?;
            let error;
            (worst, error) = self.worst_error(length);
            self.substep = length * (0.9 * libm::pow(error, -0.2)).clamp(0.2, 5.0);
            if error <= 1.0 {
                self.accept(circuit)?;
                left -= length;
            }
            if left == 0.0 {
                return Ok(());
            } else if left - self.substep == left {
                break;
            }
        }
        let fault = Fault::from(format!(
            "the integrator needs too small a step: it cannot get through this one in {MOST_SUBSTEPS} pieces"
        ));
        Err((
            circuit.owner(worst),
            fault.hint(
                "is it too light for its stiffness or its damping? A larger `tolerance` or a shorter `step` may help",
            ),
        ))
    }

    fn attempt(&mut self, circuit: &mut Circuit, end: f64, length: f64) -> Result<(), Failure> {
        for (stage, weights) in (1..).zip(self.method.stages) {
            combine(&mut self.trial, &self.states, &self.rates, weights, length);
            let left = if stage == self.method.stages.len() { 0.0 } else { 1.0 - weights.iter().sum::<f64>() };
            circuit.evaluate(end - left * length, &self.trial, &mut self.rates[stage])?;
        }
        Ok(())
    }

    fn accept(&mut self, circuit: &Circuit) -> Result<(), Failure> {
        std::mem::swap(&mut self.states, &mut self.trial);
        self.rates.swap(0, self.method.stages.len());
        let is_sound = |state: &f64| state.abs() <= LARGEST_STATE;
        // With no early exit, it is vectorised.
        if self.states.iter().fold(true, |all, state| all & is_sound(state)) {
            return Ok(());
        }
        let state = self.states.iter().take_while(|state| is_sound(state)).count();
        let fault = Fault::from(format!("the system diverges: one of its states has passed {LARGEST_STATE:e}"));
        Err((
            circuit.owner(state),
            if self.method.errors.is_empty() {
                fault.hint("take a shorter `step`, or `integrator = \"rk45\"`")
            } else {
                fault
            },
        ))
    }

    /// The state with the largest error, and that as a share of what is allowed, absolutely plus relatively.
    fn worst_error(&mut self, length: f64) -> (usize, f64) {
        combine(&mut self.errors, &self.zeros, &self.rates, self.method.errors, length);
        let shares = self
            .errors
            .iter()
            .zip(&self.states)
            .map(|(error, state)| error.abs() / (self.tolerance * (1.0 + state.abs())));
        let shares = shares.map(|share| if share.is_nan() { f64::INFINITY } else { share });
        shares.enumerate().fold((0, 0.0), |worst, own| if own.1 > worst.1 { own } else { worst })
    }
}

/// Makes each sum its base plus its weighted rates. Some weight is not zero.
fn combine(sums: &mut [f64], bases: &[f64], rates: &[Vec<f64>], weights: &[f64], length: f64) {
    let terms = rates.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
    let mut terms = terms.map(|(rates, weight)| (rates, weight * length));
    if let Some((rates, factor)) = terms.next() {
        sums.iter_mut().zip(bases).zip(rates).for_each(|((sum, base), rate)| *sum = base + factor * rate);
    }
    for (rates, factor) in terms {
        sums.iter_mut().zip(rates).for_each(|(sum, rate)| *sum += factor * rate);
    }
}
