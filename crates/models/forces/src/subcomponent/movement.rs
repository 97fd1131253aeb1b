//! The component managers that ship: on wheels or tracks, in the air, and on foot.

use std::f64::consts::{PI, TAU};

use sdl::Vec3;

use super::{ComponentManager, Goal, Limits, State, Subcomponent};

/// In metres. Turning round for less would only make a formation fidget.
pub const STATION_TOLERANCE: f64 = 1.0;

/// A moving goal is met by aiming at where it will be in this many seconds.
const LOOK_AHEAD: f64 = 2.0;

/// In metres and radians: what rounding leaves.
const NOTHING: f64 = 1e-9;

/// Drives through its turns.
#[derive(Clone, Default)]
pub struct Ground(Steering);

impl Subcomponent for Ground {}

impl ComponentManager for Ground {
    fn drive(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        self.0.steer(state, goal, limits, dt, |alignment| alignment.max(0.2))
    }
}

/// Turns on the spot, and then walks.
#[derive(Clone, Default)]
pub struct Foot(Steering);

impl Subcomponent for Foot {}

impl ComponentManager for Foot {
    fn drive(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        self.0.steer(state, goal, limits, dt, |alignment| if alignment > 0.99 { 1.0 } else { 0.0 })
    }
}

/// Also climbs and sinks, at up to a quarter of its top speed, and can hover.
#[derive(Clone, Default)]
pub struct Air(Steering);

impl Subcomponent for Air {}

impl ComponentManager for Air {
    fn drive(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        let rise = goal.map_or(0.0, |goal| goal.position.z - state.position.z);
        if rise == 0.0 && state.velocity.z == 0.0 {
            return self.0.steer(state, goal, limits, dt, |alignment| alignment.max(0.2));
        }
        // The two shares of the acceleration, at right angles, add up to the whole.
        let (upward, forward) = (0.6 * limits.acceleration, 0.8 * limits.acceleration);
        let wanted = stopping_speed(rise.abs(), upward, dt).min(limits.max_speed / 4.0).copysign(rise);
        let climb = towards(state.velocity.z, wanted, upward * dt);
        let max_speed = (limits.max_speed * limits.max_speed - climb * climb).max(0.0).sqrt();
        let level = Limits { max_speed, acceleration: forward, ..*limits };
        let mut next = self.0.steer(state, goal, &level, dt, |alignment| alignment.max(0.2));
        next.velocity.z = climb;
        next.position.z = match goal {
            Some(goal) if (rise - climb * dt).abs() < NOTHING => goal.position.z,
            _ => state.position.z + climb * dt,
        };
        next
    }
}

/// Moves along its heading, in plan.
#[derive(Clone)]
struct Steering {
    /// The last heading and its unit vector, since most steps go straight on.
    heading: f64,
    forward: Vec3,
}

impl Default for Steering {
    fn default() -> Self {
        Self { heading: 0.0, forward: Vec3::new(1.0, 0.0, 0.0) }
    }
}

impl Steering {
    /// `pace` gives the share of its speed that it keeps, from the cosine of the angle that is left to turn.
    #[inline]
    fn steer(
        &mut self,
        state: &State,
        goal: Option<&Goal>,
        limits: &Limits,
        dt: f64,
        pace: impl Fn(f64) -> f64,
    ) -> State {
        self.face(state.heading);
        let speed = in_plan(state.velocity).norm();
        let wanted = goal.map_or(0.0, |goal| self.aim(state, goal, limits, dt, pace));
        let velocity = self.forward * towards(speed, wanted, limits.acceleration * dt);
        let position = match (goal, state.position + velocity * dt) {
            (Some(goal), near) if in_plan(goal.position - near).norm() < NOTHING => Vec3 { z: near.z, ..goal.position },
            (_, position) => position,
        };
        State { position, heading: self.heading, velocity }
    }

    /// Turns towards the goal, and gives the speed to go at.
    #[inline]
    fn aim(&mut self, state: &State, goal: &Goal, limits: &Limits, dt: f64, pace: impl Fn(f64) -> f64) -> f64 {
        let (error, goal_speed) = (in_plan(goal.position - state.position), in_plan(goal.velocity).norm());
        let look_ahead = LOOK_AHEAD.max(2.0 * dt);
        let way = error + in_plan(goal.velocity) * look_ahead;
        let distance = way.norm();
        let is_near_enough =
            goal.heading.is_some() && distance <= STATION_TOLERANCE && way.dot(self.forward) < 0.9 * distance;
        if distance < NOTHING || is_near_enough {
            goal.heading
                .into_iter()
                .for_each(|heading| self.turn(wrapped(heading - self.heading), limits.turn_rate * dt));
            return 0.0;
        }
        let (mut sine, mut cosine) = self.bearing(way / distance);
        if sine.abs() > NOTHING / distance || cosine < 0.0 {
            self.turn(libm::atan2(sine, cosine), limits.turn_rate * dt);
            (sine, cosine) = self.bearing(way / distance);
        }
        let closing = match goal_speed {
            0.0 => stopping_speed(distance + goal.run_on, limits.acceleration, dt),
            _ => (distance / look_ahead).min(goal_speed + stopping_speed(error.norm(), limits.acceleration / 2.0, dt)),
        };
        // Any faster, and the goal would lie inside its turning circle.
        let turning = limits.turn_rate * distance / (2.0 * if cosine < 0.0 { 1.0 } else { sine.abs() });
        closing.min(turning).min(limits.max_speed * pace(cosine))
    }

    fn bearing(&self, direction: Vec3) -> (f64, f64) {
        (self.forward.x * direction.y - self.forward.y * direction.x, self.forward.dot(direction))
    }

    fn turn(&mut self, angle: f64, most: f64) {
        self.face(wrapped(self.heading + angle.clamp(-most, most)));
    }

    #[inline]
    fn face(&mut self, heading: f64) {
        if heading != self.heading {
            let (sin, cos) = libm::sincos(heading);
            *self = Self { heading, forward: Vec3::new(cos, sin, 0.0) };
        }
    }
}

/// The speed for this step from which braking, step by step, ends exactly after `distance`.
fn stopping_speed(distance: f64, braking: f64, dt: f64) -> f64 {
    let later_steps = (((1.0 + 8.0 * distance / (braking * dt * dt)).sqrt() - 1.0) / 2.0).floor();
    distance / (dt * (later_steps + 1.0)) + braking * dt * later_steps / 2.0
}

fn towards(from: f64, to: f64, most: f64) -> f64 {
    if (to - from).abs() <= most + NOTHING { to } else { from + most.copysign(to - from) }
}

pub fn in_plan(vector: Vec3) -> Vec3 {
    Vec3 { z: 0.0, ..vector }
}

/// Anticlockwise about z.
pub fn turned(vector: Vec3, angle: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(angle);
    Vec3::new(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos, vector.z)
}

/// From -π to π.
pub fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
