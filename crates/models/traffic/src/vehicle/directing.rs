//! The speed of a vehicle that a script directs.

use sdl::{Fault, Handle, Ticket, Value};

use super::driver::restraint_of_others;
use super::motion::Motion;
use crate::map::{Place, Side};
use crate::occupancy::Mover;
use crate::scene::Scene;

#[derive(Clone)]
pub struct Order {
    pub caller: Ticket,
    pub goal: Goal,
}

#[derive(Clone, Copy)]
pub enum Goal {
    Speed { to: f64, rate: f64 },
    Gap { other: Handle, gap: f64 },
    Arrival { other: Handle, at: Place, other_at: Place, lead: f64 },
}

/// What else bounds a vehicle under an order.
#[derive(Clone, Copy)]
pub struct Freedom {
    pub max_speed: f64,
    /// Where a change of lane is taking it.
    pub side: Option<Side>,
    /// Whether it is in a junction, where another may be waiting for it.
    pub must_clear: bool,
}

pub enum Progress {
    Going,
    /// With whether the goal was met.
    Ended(bool),
    Failed(Fault),
}

/// In seconds. An arrival is on time within this, or within a step.
const PUNCTUAL: f64 = 0.1;

/// In seconds: how fast `keep_gap` closes a small error. It takes several steps at least, or it would swing.
const GAP_TIME: f64 = 1.0;

/// In m/s. It crawls no slower through a junction, or it could wait there for one who waits for it.
const CLEARING: f64 = 1.0;

impl Order {
    pub fn result(&self, is_met: bool) -> Value {
        if let Goal::Arrival { .. } = self.goal { is_met.into() } else { Value::None }
    }

    #[inline(never)]
    pub fn carry_out(&self, scene: Scene, me: &Mover, freedom: Freedom, dt: f64) -> (Motion, Progress) {
        let Freedom { max_speed, side, must_clear } = freedom;
        let coasting = Motion { distance: me.speed * dt, speed: me.speed };
        // It takes the slower of its own plan and what the traffic in front allows.
        let behind_others = |motion: Motion| {
            let allowed = (me.model.acceleration - restraint_of_others(scene, me, side)).max(-me.model.max_braking);
            Some(Motion::accelerating(me.speed, allowed, max_speed, dt))
                .filter(|held| held.speed < motion.speed)
                .unwrap_or(motion)
        };
        match self.goal {
            Goal::Speed { to, rate } => {
                let to = to.min(max_speed);
                let motion = Motion::towards(me.speed, to, rate, dt);
                (motion, if motion.speed == to { Progress::Ended(true) } else { Progress::Going })
            }
            Goal::Gap { other, gap } => {
                let Some(other) = scene.occupancy.mover(other) else { return (coasting, Progress::Ended(false)) };
                let Some(motion) = keep_gap(scene, me, other, gap, max_speed, dt) else {
                    return (
                        coasting,
                        Progress::Failed("cannot keep the gap, because the ways of the two have parted".into()),
                    );
                };
                let follows_it =
                    scene.leader(me).and_then(|sight| sight.mover).is_some_and(|leader| leader.handle == other.handle);
                (if follows_it && gap >= 0.0 { motion } else { behind_others(motion) }, Progress::Going)
            }
            Goal::Arrival { other, at, other_at, lead } => {
                let left =
                    |mover: &Mover, goal| Some(mover.distance_to(scene.network, goal, 2.0 * mover.speed * dt + 1.0)?.0);
                let other = scene.occupancy.mover(other).and_then(|other| Some((other, left(other, other_at)?)));
                let Some((own_left, (other, other_left))) = left(me, at).zip(other) else {
                    return (coasting, Progress::Ended(false));
                };
                let their_time = time_for(other_left, other.speed);
                let timed = cover(me, own_left, their_time - lead, max_speed, dt);
                let clearing = Motion::towards(me.speed, CLEARING.min(max_speed), me.model.acceleration, dt);
                let is_too_slow = must_clear && timed.speed < CLEARING.min(clearing.speed);
                let motion = behind_others(if is_too_slow { clearing } else { timed });
                let own_time = time_for(own_left, motion.distance / dt);
                let is_on_time = (their_time - own_time - lead).abs() <= PUNCTUAL.max(dt);
                (motion, if own_time.min(their_time) <= dt { Progress::Ended(is_on_time) } else { Progress::Going })
            }
        }
    }
}

fn time_for(distance: f64, speed: f64) -> f64 {
    if distance <= 0.0 && speed == 0.0 { 0.0 } else { distance / speed }
}

fn keep_gap(scene: Scene, me: &Mover, other: &Mover, gap: f64, max_speed: f64, dt: f64) -> Option<Motion> {
    let (relation, model, time) = (me.relation(scene.network, other)?, &me.model, GAP_TIME.max(4.0 * dt));
    let error = relation.distance - (gap + relation.bodies.copysign(gap));
    // No faster than it can lose again by the time that the gap is right.
    let rate = if error > 0.0 { model.braking } else { model.acceleration };
    let closing = (error.abs() / time).min((rate * error.abs()).sqrt()).copysign(error);
    let acceleration = other.acceleration + (relation.speed + closing - me.speed) * 4.0 / time;
    Some(Motion::accelerating(me.speed, acceleration.clamp(-model.max_braking, model.acceleration), max_speed, dt))
}

/// Makes for the one steady speed that covers a distance in a time, counting the change to it.
fn cover(me: &Mover, distance: f64, time: f64, max_speed: f64, dt: f64) -> Motion {
    let (speed, model) = (me.speed, &me.model);
    let shortfall = distance - speed * time;
    // The change of speed that makes up for it at this rate, if any does.
    let change = |rate: f64| {
        Some(rate * (time - (time * time - 2.0 * shortfall.abs() / rate).sqrt())).filter(|change| *change >= 0.0)
    };
    if time <= 0.0 || shortfall >= 0.0 {
        let goal = change(model.acceleration).filter(|_| time > 0.0).map_or(max_speed, |change| speed + change);
        return Motion::towards(speed, goal.min(max_speed.max(speed)), model.acceleration, dt);
    }
    let rate = if me.can_stop(distance, model.braking) || change(model.braking).is_some_and(|change| change <= speed) {
        model.braking
    } else {
        model.max_braking
    };
    Motion::towards(speed, change(rate).map_or(0.0, |change| (speed - change).max(0.0)), rate, dt)
}
