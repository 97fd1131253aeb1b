//! The net interfaces that ship.

use sdl::Vec3;

use super::movement::{turned, wrapped};
use super::{NetInterface, Report, State, Subcomponent};

/// The defaults of IEEE 1278.1, in seconds, metres and radians.
const HEARTBEAT: f64 = 5.0;
const POSITION_THRESHOLD: f64 = 1.0;
const HEADING_THRESHOLD: f64 = 3.0_f64.to_radians();

/// So that rounding cannot make a heartbeat a step late.
const MOMENT: f64 = 1e-9;

/// Publishes on the heartbeat, and when others' dead reckoning, by a constant velocity, is too far off.
#[derive(Clone, Default)]
pub struct Publisher {
    /// With its time.
    published: Option<(State, f64)>,
}

impl Subcomponent for Publisher {}

impl NetInterface for Publisher {
    fn publishes(&mut self, state: &State, time: f64, is_changed: bool) -> bool {
        let is_due = is_changed
            || self.published.is_none_or(|(last, then)| {
                time - then >= HEARTBEAT - MOMENT
                    || (last.position + last.velocity * (time - then) - state.position).norm() > POSITION_THRESHOLD
                    || wrapped(state.heading - last.heading).abs() > HEADING_THRESHOLD
            });
        if is_due {
            self.published = Some((*state, time));
        }
        is_due
    }
}

#[derive(Clone)]
pub struct DeadReckoner;

impl Subcomponent for DeadReckoner {}

impl NetInterface for DeadReckoner {
    fn reckon(&mut self, report: &Report, age: f64) -> State {
        let (Report { state, acceleration, turn_rate, .. }, turn) = (*report, report.turn_rate * age);
        let heading = if turn == 0.0 { state.heading } else { wrapped(state.heading + turn) };
        let velocity = state.velocity + acceleration * age;
        let straight = state.position + (state.velocity + velocity) * (age / 2.0);
        if !report.turns_with_body || turn.abs() < 1e-6 {
            return State { position: straight, heading, velocity };
        }
        // The integral of the turning velocity, by parts.
        let (velocity, to_the_right) = (turned(velocity, turn), |vector: Vec3| Vec3::new(vector.y, -vector.x, 0.0));
        let way = (to_the_right(velocity - state.velocity) + (turned(acceleration, turn) - acceleration) / turn_rate)
            / turn_rate;
        State { position: Vec3 { z: straight.z, ..state.position + way }, heading, velocity }
    }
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
        let report = Report { state, acceleration: Vec3::new(0.5, -0.2, 0.1), turn_rate: 0.3, turns_with_body: true };
        let moments = (0..10_000).map(|count| (f64::from(count) + 0.5) * 1e-3);
        let velocities = moments.map(|time| turned(state.velocity + report.acceleration * time, 0.3 * time));
        let expected = velocities.fold(Vec3::ZERO, |position, velocity| position + velocity * 1e-3);
        assert!((DeadReckoner.reckon(&report, 10.0).position - expected).norm() < 1e-5);
    }
}
