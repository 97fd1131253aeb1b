//! The net interfaces that ship.

use sdl::Vec3;

use super::data::{Report, State};
use super::traits::{NetInterface, Subcomponent};
use crate::geometry::{heading_of, wrapped};

// The defaults of IEEE 1278.1, in seconds, metres and radians.
const HEARTBEAT: f64 = 5.0;
const POSITION_THRESHOLD: f64 = 1.0;
const HEADING_THRESHOLD: f64 = 3.0_f64.to_radians();

/// The seconds that are taken off a heartbeat or a time-out, so that rounding cannot make it a step late.
pub const TIME_TOLERANCE: f64 = 1e-9;

/// Publishes on the heartbeat, and when others' dead reckoning, by a constant velocity, is too far off.
#[derive(Clone, Default)]
pub struct Publisher {
    last: Option<Published>,
}

#[derive(Clone)]
struct Published {
    state: State,
    time: f64,
}

impl Subcomponent for Publisher {}

impl NetInterface for Publisher {
    fn publishes(&mut self, state: &State, time: f64, is_changed: bool) -> bool {
        let is_due = is_changed || self.last.as_ref().is_none_or(|last| last.is_outdated(state, time));
        if is_due {
            self.last = Some(Published { state: *state, time });
        }
        is_due
    }
}

impl Published {
    fn is_outdated(&self, state: &State, time: f64) -> bool {
        let age = time - self.time;
        let reckoned_position = self.state.position + self.state.velocity * age;
        age >= HEARTBEAT - TIME_TOLERANCE
            || (reckoned_position - state.position).norm() > POSITION_THRESHOLD
            || wrapped(state.heading - self.state.heading).abs() > HEADING_THRESHOLD
    }
}

/// Moves a remote entity on from its last report.
#[derive(Clone)]
pub struct DeadReckoner;

impl Subcomponent for DeadReckoner {}

impl NetInterface for DeadReckoner {
    fn reckon(&mut self, report: &Report, age: f64) -> State {
        let Report { state, acceleration, angular_velocity, .. } = *report;
        let velocity = state.velocity + acceleration * age;
        let straight = state.position + (state.velocity + velocity) * (age / 2.0);
        let rate = angular_velocity.norm();
        let angle = rate * age;
        if angle < 1e-6 {
            return State { position: straight, heading: state.heading, velocity };
        }
        let axis = angular_velocity / rate;
        let heading = report.forward.map_or(state.heading, |forward| heading_of(rotated(forward, axis, angle)));
        if !report.turns_with_body {
            return State { position: straight, heading, velocity };
        }
        // Along the axis the path is straight. Across it, the path is the integral of the turning velocity, taken by parts.
        let along = axis * axis.dot(straight - state.position);
        let velocity = rotated(velocity, axis, angle);
        let across = ((velocity - state.velocity).cross(axis)
            + (rotated(acceleration, axis, angle) - acceleration) / rate)
            / rate;
        State { position: state.position + along + across, heading, velocity }
    }
}

/// Turns a vector about a unit vector, by Rodrigues' formula.
fn rotated(vector: Vec3, axis: Vec3, angle: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(angle);
    vector * cos + axis.cross(vector) * sin + axis * (axis.dot(vector) * (1.0 - cos))
}

/// Publishes nothing, and leaves a remote entity where it was last reported.
#[derive(Clone)]
pub struct Silent;

impl Subcomponent for Silent {}

impl NetInterface for Silent {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turning_body_goes_where_small_steps_take_it() {
        let state = State { velocity: Vec3::new(3.0, 4.0, 1.0), ..State::default() };
        let acceleration = Vec3::new(0.5, -0.2, 0.1);
        let axis = Vec3::new(0.0, 0.6, 0.8);
        let report =
            Report { state, acceleration, angular_velocity: axis * 0.3, turns_with_body: true, ..Report::default() };
        let moments = (0..10_000).map(|count| (f64::from(count) + 0.5) * 1e-3);
        let velocities = moments.map(|time| rotated(state.velocity + acceleration * time, axis, 0.3 * time));
        let expected = velocities.fold(Vec3::ZERO, |position, velocity| position + velocity * 1e-3);
        assert!((DeadReckoner.reckon(&report, 10.0).position - expected).norm() < 1e-5);
    }
}
