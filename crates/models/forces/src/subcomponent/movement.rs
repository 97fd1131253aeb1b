//! The component managers that ship: on wheels or tracks, in the air, and on foot.

use sdl::Vec3;

use super::data::{Goal, Limits, State};
use super::traits::{ComponentManager, Subcomponent};
use crate::geometry::{horizontal, is_within, wrapped};

/// A station counts as reached within this many metres. Turning round for less would make a formation fidget.
pub const STATION_TOLERANCE: f64 = 1.0;

/// A moving goal is met by aiming at where it will be in this many seconds.
const LOOK_AHEAD: f64 = 2.0;

/// A distance in metres or an angle in radians that is below this is only a rounding error.
const EPSILON: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
pub enum Locomotion {
    /// Drives through its turns.
    Ground,
    /// Turns on the spot, and then walks.
    Foot,
    /// Also climbs and sinks, at up to a quarter of its top speed, and can hover.
    Air,
}

/// Moves an entity along its heading, and turns it towards its goal.
#[derive(Clone)]
pub struct Mover {
    locomotion: Locomotion,
    /// The last heading and its unit vector. They are kept because most steps go straight on, and need no sine.
    heading: f64,
    forward: Vec3,
}

/// A horizontal vector in the entity's own axes.
struct Relative {
    ahead: f64,
    left: f64,
}

impl Subcomponent for Mover {}

impl ComponentManager for Mover {
    #[inline(always)]
    fn drive(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        let rise = goal.map_or(0.0, |goal| goal.position.z - state.position.z);
        if self.locomotion == Locomotion::Air && (rise != 0.0 || state.velocity.z != 0.0) {
            self.climb(rise, *state, goal.copied(), *limits, dt)
        } else {
            self.steer(state, goal, limits, dt)
        }
    }
}

impl Mover {
    pub fn new(locomotion: Locomotion) -> Self {
        Self { locomotion, heading: 0.0, forward: Vec3::new(1.0, 0.0, 0.0) }
    }

    /// Moves up or down towards a goal that is `rise` above it, and steers with the speed that is left.
    fn climb(&mut self, rise: f64, state: State, goal: Option<Goal>, limits: Limits, dt: f64) -> State {
        // These two shares are at right angles, so together they make the whole acceleration.
        let vertical_acceleration = 0.6 * limits.acceleration;
        let acceleration = 0.8 * limits.acceleration;
        let wanted = stopping_speed(rise.abs(), vertical_acceleration, dt).min(limits.max_speed / 4.0).copysign(rise);
        let climb_rate = approach(state.velocity.z, wanted, vertical_acceleration * dt);
        let max_speed = (limits.max_speed * limits.max_speed - climb_rate * climb_rate).max(0.0).sqrt();
        let mut next = self.steer(&state, goal.as_ref(), &Limits { max_speed, acceleration, ..limits }, dt);
        next.velocity.z = climb_rate;
        next.position.z = match goal {
            Some(goal) if (rise - climb_rate * dt).abs() < EPSILON => goal.position.z,
            _ => state.position.z + climb_rate * dt,
        };
        next
    }

    /// Moves horizontally.
    #[inline(always)]
    fn steer(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State {
        self.face(state.heading);
        let wanted_speed = match goal {
            Some(goal) if self.has_a_clear_run(state, goal, limits, dt) => limits.max_speed,
            Some(&goal) => self.aim(state.position, goal, *limits, dt),
            None => 0.0,
        };
        let speed = approach(horizontal(state.velocity).norm(), wanted_speed, limits.acceleration * dt);
        let velocity = self.forward * speed;
        let mut position = state.position + velocity * dt;
        // An entity that has arrived but for rounding is put exactly on its goal.
        if let Some(goal) = goal
            && is_within(horizontal(goal.position - position), EPSILON)
        {
            position = Vec3 { z: position.z, ..goal.position };
        }
        State { position, heading: self.heading, velocity }
    }

    /// Whether the goal stands still, dead ahead, and too far off to brake for. This is a quick test for most steps.
    #[inline]
    fn has_a_clear_run(&self, state: &State, goal: &Goal, limits: &Limits, dt: f64) -> bool {
        let Relative { ahead, left } = self.relative(horizontal(goal.position - state.position));
        let speed = limits.max_speed;
        let can_stop = 2.0 * limits.acceleration * (ahead + goal.run_on - speed * dt) >= speed * speed;
        goal.velocity == Vec3::ZERO && left.abs() <= EPSILON && ahead > STATION_TOLERANCE && can_stop
    }

    /// Turns towards the goal, and gives the speed to go at.
    fn aim(&mut self, position: Vec3, goal: Goal, limits: Limits, dt: f64) -> f64 {
        let to_goal = horizontal(goal.position - position);
        let look_ahead = LOOK_AHEAD.max(2.0 * dt);
        let to_aim_point = to_goal + horizontal(goal.velocity) * look_ahead;
        let distance = to_aim_point.norm();
        // Near a station it goes on only if that is more or less ahead.
        let is_at_station =
            goal.heading.is_some() && distance <= STATION_TOLERANCE && to_aim_point.dot(self.forward) < 0.9 * distance;
        if distance < EPSILON || is_at_station {
            if let Some(heading) = goal.heading {
                self.turn(wrapped(heading - self.heading), limits.turn_rate * dt);
            }
            return 0.0;
        }

        let mut direction = self.relative(to_aim_point / distance);
        if direction.left.abs() > EPSILON / distance || direction.ahead < 0.0 {
            self.turn(libm::atan2(direction.left, direction.ahead), limits.turn_rate * dt);
            direction = self.relative(to_aim_point / distance);
        }

        let goal_speed = horizontal(goal.velocity).norm();
        let closing_speed = if goal_speed == 0.0 {
            stopping_speed(distance + goal.run_on, limits.acceleration, dt)
        } else {
            (distance / look_ahead).min(goal_speed + stopping_speed(to_goal.norm(), limits.acceleration / 2.0, dt))
        };
        // At any higher speed, the goal would lie inside its turning circle.
        let sideways = if direction.ahead < 0.0 { 1.0 } else { direction.left.abs() };
        let turning_speed = limits.turn_rate * distance / (2.0 * sideways);
        let share_of_top_speed = match self.locomotion {
            Locomotion::Foot if direction.ahead > 0.99 => 1.0,
            Locomotion::Foot => 0.0,
            Locomotion::Ground | Locomotion::Air => direction.ahead.max(0.2),
        };
        closing_speed.min(turning_speed).min(limits.max_speed * share_of_top_speed)
    }

    fn relative(&self, vector: Vec3) -> Relative {
        Relative { ahead: self.forward.dot(vector), left: self.forward.x * vector.y - self.forward.y * vector.x }
    }

    fn turn(&mut self, angle: f64, max_angle: f64) {
        self.face(wrapped(self.heading + angle.clamp(-max_angle, max_angle)));
    }

    #[inline]
    fn face(&mut self, heading: f64) {
        if heading != self.heading {
            let (sin, cos) = libm::sincos(heading);
            self.heading = heading;
            self.forward = Vec3::new(cos, sin, 0.0);
        }
    }
}

/// The speed for this step from which braking, step by step, ends exactly after `distance`.
fn stopping_speed(distance: f64, braking: f64, dt: f64) -> f64 {
    let later_steps = (((1.0 + 8.0 * distance / (braking * dt * dt)).sqrt() - 1.0) / 2.0).floor();
    distance / (dt * (later_steps + 1.0)) + braking * dt * later_steps / 2.0
}

/// Moves a value towards another, by at most `max_change`.
fn approach(from: f64, to: f64, max_change: f64) -> f64 {
    if (to - from).abs() <= max_change + EPSILON { to } else { from + max_change.copysign(to - from) }
}
