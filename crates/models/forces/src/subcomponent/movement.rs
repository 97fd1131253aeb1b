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

#[derive(Clone, Copy, PartialEq)]
pub enum Gait {
    /// Drives through its turns.
    Ground,
    /// Turns on the spot, and then walks.
    Foot,
    /// Also climbs and sinks, at up to a quarter of its top speed, and can hover.
    Air,
}

/// Moves along its heading.
#[derive(Clone)]
pub struct Mover {
    gait: Gait,
    /// The last heading and its unit vector, since most steps go straight on.
    heading: f64,
    forward: Vec3,
}

impl Subcomponent for Mover {}

impl ComponentManager for Mover {
    #[inline(always)]
    fn drive(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        let rise = goal.map_or(0.0, |goal| goal.position.z - state.position.z);
        match self.gait == Gait::Air && (rise != 0.0 || state.velocity.z != 0.0) {
            true => self.climb(rise, *state, goal.copied(), *limits, dt),
            false => self.steer(state, goal, limits, dt),
        }
    }
}

impl Mover {
    pub fn new(gait: Gait) -> Self {
        Self { gait, heading: 0.0, forward: Vec3::new(1.0, 0.0, 0.0) }
    }

    fn climb(&mut self, rise: f64, state: State, goal: Option<Goal>, limits: Limits, dt: f64) -> State {
        // The two shares of the acceleration, at right angles, add up to the whole.
        let (upward, forward) = (0.6 * limits.acceleration, 0.8 * limits.acceleration);
        let wanted = stopping_speed(rise.abs(), upward, dt).min(limits.max_speed / 4.0).copysign(rise);
        let climb = towards(state.velocity.z, wanted, upward * dt);
        let max_speed = (limits.max_speed * limits.max_speed - climb * climb).max(0.0).sqrt();
        let mut next = self.steer(&state, goal.as_ref(), &Limits { max_speed, acceleration: forward, ..limits }, dt);
        next.velocity.z = climb;
        next.position.z = match goal {
            Some(goal) if (rise - climb * dt).abs() < NOTHING => goal.position.z,
            _ => state.position.z + climb * dt,
        };
        next
    }

    /// In plan.
    #[inline(always)]
    fn steer(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        self.face(state.heading);
        let wanted = match goal {
            Some(goal) if self.has_a_clear_run(state, goal, limits, dt) => limits.max_speed,
            Some(&goal) => self.aim(state.position, goal, *limits, dt),
            None => 0.0,
        };
        let velocity = self.forward * towards(in_plan(state.velocity).norm(), wanted, limits.acceleration * dt);
        let position = match (goal, state.position + velocity * dt) {
            (Some(goal), near) if is_within(in_plan(goal.position - near), NOTHING) => {
                Vec3 { z: near.z, ..goal.position }
            }
            (_, position) => position,
        };
        State { position, heading: self.heading, velocity }
    }

    /// Whether the goal stands dead ahead, too far off to brake for. So it is in most steps, and this needs no root.
    #[inline]
    fn has_a_clear_run(&self, state: &State, goal: &Goal, limits: &Limits, dt: f64) -> bool {
        let ((aside, ahead), speed) = (self.bearing(in_plan(goal.position - state.position)), limits.max_speed);
        let can_stop = 2.0 * limits.acceleration * (ahead + goal.run_on - speed * dt) >= speed * speed;
        goal.velocity == Vec3::ZERO && aside.abs() <= NOTHING && ahead > STATION_TOLERANCE && can_stop
    }

    /// Turns towards the goal, and gives the speed to go at.
    fn aim(&mut self, position: Vec3, goal: Goal, limits: Limits, dt: f64) -> f64 {
        let (error, goal_speed) = (in_plan(goal.position - position), in_plan(goal.velocity).norm());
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
        let pace = if self.gait == Gait::Foot { f64::from(cosine > 0.99) } else { cosine.max(0.2) };
        closing.min(turning).min(limits.max_speed * pace)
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
            (self.heading, self.forward) = (heading, Vec3::new(cos, sin, 0.0));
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

pub fn is_within(way: Vec3, length: f64) -> bool {
    way.dot(way) <= length * length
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
