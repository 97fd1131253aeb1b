//! A whole native type: its parameters, its state and its step.

use std::f64::consts::TAU;

use sdl::{Behavior, Fault, Step};

/// Stays where it is, and spins and bucks at random.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct MechanicalBull {
    /// How hard it spins and bucks.
    #[param(default = 1.0, range = 0.0..=10.0)]
    aggressiveness: f64,
    /// Halves or doubles its aggressiveness.
    #[param(default = "normal", one_of = ["low", "normal", "high"])]
    meanness: String,
    /// How often it has bucked.
    #[field]
    bucks: u64,
    /// How fast it spins at a vigour of 1, in rad/s. Each buck draws this anew.
    spin: f64,
}

// Both of these hold at a vigour of 1.
const BUCKS_PER_SECOND: f64 = 0.25;
const FASTEST_SPIN: f64 = 0.5;

impl Behavior for MechanicalBull {
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let factor = match self.meanness.as_str() {
            "low" => 0.5,
            "high" => 2.0,
            _ => 1.0,
        };
        let vigour = self.aggressiveness * factor;
        let likelihood = vigour * BUCKS_PER_SECOND * step.dt();
        let bucks = step.random().chance(likelihood);
        self.bucks += u64::from(bucks);
        if bucks || self.spin == 0.0 {
            self.spin = step.random().uniform(-FASTEST_SPIN, FASTEST_SPIN);
        }
        step.set_heading((step.heading() + self.spin * vigour * step.dt()) % TAU)
    }
}
