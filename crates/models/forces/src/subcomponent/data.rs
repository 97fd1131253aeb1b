//! The plain values that an entity's subcomponents hand each other.

use sdl::{Handle, Vec3};

/// Where an entity is and how it moves, in SI.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// The position of its centre.
    pub position: Vec3,
    /// The way it faces, anticlockwise from +x.
    pub heading: f64,
    /// Its velocity in the last step.
    pub velocity: Vec3,
}

/// What was last heard of a remote entity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its state at the time of the report.
    pub state: State,
    /// Its acceleration, which is zero unless its sender's dead reckoning uses one.
    pub acceleration: Vec3,
    /// How fast it turns about each axis, in rad/s. This too is zero unless the dead reckoning uses it.
    pub angular_velocity: Vec3,
    /// The part of that about the vertical, if the entity's orientation turns with it, and else zero.
    pub turn_rate: f64,
    /// Where its nose points, with its pitch, if its orientation turns.
    pub forward: Option<Vec3>,
    /// Whether the velocity and the acceleration turn with the angular velocity.
    pub turns_with_body: bool,
}

/// How an entity may move, in SI.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Its top speed.
    pub max_speed: f64,
    /// How hard it can speed up and brake.
    pub acceleration: f64,
    /// How fast it can turn.
    pub turn_rate: f64,
}

/// What a script has asked of an entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Task {
    /// Go through these points, and stop at the last: `move_to` and `move_along`.
    Visit(Vec<Vec3>),
    /// Go through these points and back, for ever.
    Patrol(Vec<Vec3>),
    /// Keep at an offset from an object: x ahead of it, y to its left.
    Follow(Handle, Vec3),
}

/// Where a task leads in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// The point to head for.
    pub position: Vec3,
    /// The velocity of that point.
    pub velocity: Vec3,
    /// How far past that point the entity may plan to stop. At 0 it stops on the point, and with more it passes at speed.
    pub run_on: f64,
    /// The way to face there. Such a goal is a place beside another object, and need only be met to a metre.
    pub heading: Option<f64>,
}
