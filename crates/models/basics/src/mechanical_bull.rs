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
    /// In rad/s at a vigour of 1. Each buck draws it anew.
    spin: f64,
}

/// At a vigour of 1.
const BUCKS_PER_SECOND: f64 = 0.25;
const FASTEST_SPIN: f64 = 0.5;

impl Behavior for MechanicalBull {
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let vigour = self.aggressiveness
            * match self.meanness.as_str() {
                "low" => 0.5,
                "high" => 2.0,
                _ => 1.0,
            };
        let likelihood = vigour * BUCKS_PER_SECOND * step.dt();
        let bucks = step.random().chance(likelihood);
        self.bucks += u64::from(bucks);
        if bucks || self.spin == 0.0 {
            self.spin = step.random().uniform(-FASTEST_SPIN, FASTEST_SPIN);
        }
        step.set_heading((step.heading() + self.spin * vigour * step.dt()) % TAU)
    }
}
