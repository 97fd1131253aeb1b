//! The simplest thing that moves.

use sdl::{Behavior, Fault, Step, Vec3};

/// Moves in a straight line.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct SimpleEntity {
    /// Each step adds `velocity * dt` to the position.
    #[param(unit = "m/s", default = Vec3::ZERO)]
    velocity: Vec3,
}

impl Behavior for SimpleEntity {
    #[inline]
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        step.set_position(step.position() + self.velocity * step.dt())
    }
}
