//! A model library in Rust, with a type that steps and a continuous one. `boat.sdl` uses it.

use sdl::{Fault, Model, Vec3};

sdl::export!(Drifter, Thruster);

/// A buoy that goes with the current.
#[derive(Clone, sdl::Object)]
#[object(name = "Marine.Drifter", base = "Perceivable")]
struct Drifter {
    /// The velocity of the water.
    #[param(unit = "m/s")]
    current: Vec3,
    /// A sail takes it along at half the speed of the water, and a sock at all of it.
    #[param(default = "sock", one_of = ["sail", "sock"])]
    drogue: String,
    /// How far it has drifted.
    #[field(unit = "m")]
    drifted: f64,
    /// Stands for the position that it inherits.
    #[field(unit = "m")]
    position: Vec3,
}

impl Model for Drifter {
    fn step(&mut self, _time: f64, dt: f64) -> Result<(), Fault> {
        let way = self.current * if self.drogue == "sail" { dt / 2.0 } else { dt };
        self.position = self.position + way;
        self.drifted += way.norm();
        Ok(())
    }
}

/// A propeller, which takes a while to give the thrust that is asked for.
#[derive(Clone, sdl::Object)]
#[object(name = "Marine.Thruster")]
struct Thruster {
    /// Its thrust at full throttle.
    #[param(unit = "N")]
    full_thrust: Vec3,
    /// The time in which it makes 63 % of a change.
    #[param(default = 1.0, unit = "s", range = 0.001..=100.0)]
    lag: f64,
    /// The share of full thrust that it gives. It is a parameter too, so that `--save` keeps it.
    #[param(default = 0.0, state)]
    level: f64,
    /// The share that is asked for, from -1 to 1.
    #[field(input)]
    throttle: f64,
    /// Its thrust.
    #[field(unit = "N", output)]
    force: Vec3,
}

impl Model for Thruster {
    const FEEDS_THROUGH: bool = false;

    fn init(&mut self) -> Result<(), Fault> {
        if self.full_thrust == Vec3::ZERO { Err("`full_thrust` must not be zero".into()) } else { Ok(()) }
    }

    fn outputs(&mut self, _time: f64) {
        self.force = self.full_thrust * self.level;
    }

    fn rates(&self, _time: f64, rates: &mut Self) {
        rates.level = (self.throttle.clamp(-1.0, 1.0) - self.level) / self.lag;
    }
}
