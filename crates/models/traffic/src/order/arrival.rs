//! Timing a road user to get somewhere when another gets somewhere else.

use sdl::Handle;

use super::{Freedom, Progress, behind_others};
use crate::motion::Travel;
use crate::scene::{Idm, Mover, Scene, Target};

#[derive(Clone)]
pub struct Arrival {
    pub other: Handle,
    pub at: Target,
    pub other_at: Target,
    /// In seconds: how much earlier than the other it is to arrive.
    pub lead: f64,
    pub finish: Option<Finish>,
    /// Whether it keeps to its limits, brakes for what is ahead and clears a junction. A storyboard's does none of that.
    pub is_careful: bool,
}

/// The speed at which to arrive, and the last stretch over which to hold that.
#[derive(Clone, Copy)]
pub struct Finish {
    pub speed: f64,
    pub steady: f64,
}

/// In seconds. An arrival is on time within this, or within a step.
const PUNCTUAL: f64 = 0.1;

/// In m/s. It crawls no slower through a junction, or it could wait there for one who waits for it.
const CLEARING: f64 = 1.0;

/// In m/s^2. Test protocols ask a little more of a target than its catalog entry allows, but never this.
const FORCED: f64 = 20.0;

impl Arrival {
    /// Gives `None` if the other is gone, or either has left the way to its target.
    pub fn pursue(&mut self, scene: Scene, me: &Mover, freedom: Freedom, dt: f64) -> Option<(Travel, Progress)> {
        let other = scene.occupancy.mover(self.other)?;
        let their_time = time_for(distance_left(scene, other, &mut self.other_at, dt)?, other.speed.abs());
        let left = distance_left(scene, me, &mut self.at, dt)?;
        let time = their_time - self.lead;

        // From here on speeds count towards the target, also for one that gets there in reverse.
        let sense = sense_of(me);
        let speed = sense * me.speed;
        let limits = if self.is_careful { me.model } else { Idm::new(0.0, 0.0, FORCED, FORCED, FORCED) };
        let mut travel = match self.finish {
            Some(finish) => finish.approach(&limits, speed, left, time, freedom.max_speed, dt),
            None => cover(me, speed, left, time, freedom.max_speed, dt),
        };
        let clearing = Travel::towards(speed, CLEARING.min(freedom.max_speed), me.model.acceleration, dt);
        if self.is_careful && freedom.must_clear && travel.speed < CLEARING.min(clearing.speed) {
            travel = clearing;
        }
        let is_steady = self.finish.is_some_and(|finish| left <= finish.steady);
        if self.is_careful && sense > 0.0 && !is_steady {
            travel = behind_others(scene, me, travel, freedom.max_speed, dt);
        }
        let own_time = time_for(left, travel.distance / dt);
        let is_on_time = (time - own_time).abs() <= PUNCTUAL.max(dt);
        let is_over = own_time <= dt || their_time <= dt;
        let travel = Travel { distance: sense * travel.distance, speed: sense * travel.speed };
        Some((travel, if is_over { Progress::Ended(is_on_time) } else { Progress::Going }))
    }
}

/// -1 for one that reverses, or follows its path backwards.
fn sense_of(mover: &Mover) -> f64 {
    match mover.way() {
        crate::scene::Way::Path { sense, .. } => *sense,
        _ if mover.speed < 0.0 => -1.0,
        _ => 1.0,
    }
}

/// How far its reference point has still to go.
fn distance_left(scene: Scene, mover: &Mover, target: &mut Target, dt: f64) -> Option<f64> {
    let sense = sense_of(mover);
    let slack = if sense < 0.0 { mover.sight() } else { 2.0 * mover.speed * dt + 1.0 + mover.reference().abs() };
    Some(sense * (mover.distance_to_target(scene.network, target, slack)? - mover.reference()))
}

fn time_for(distance: f64, speed: f64) -> f64 {
    if distance <= 0.0 && speed == 0.0 { 0.0 } else { distance / speed }
}

/// Makes for the one steady speed that covers a distance in a time, counting the change to it.
fn cover(me: &Mover, speed: f64, distance: f64, time: f64, max_speed: f64, dt: f64) -> Travel {
    let model = &me.model;
    let shortfall = if speed == 0.0 && time.is_infinite() { -1.0 } else { distance - speed * time };
    // The change of speed that makes up for it at this rate, if any does.
    let change = |rate: f64| {
        Some(rate * (time - (time * time - 2.0 * shortfall.abs() / rate).sqrt())).filter(|change| *change >= 0.0)
    };
    if time <= 0.0 || shortfall >= 0.0 {
        let goal = change(model.acceleration).filter(|_| time > 0.0).map_or(max_speed, |change| speed + change);
        return Travel::towards(speed, goal.min(max_speed.max(speed)), model.acceleration, dt);
    }
    let is_comfortable =
        me.can_stop(distance, model.braking) || change(model.braking).is_some_and(|change| change <= speed);
    let rate = if is_comfortable { model.braking } else { model.max_braking };
    Travel::towards(speed, change(rate).map_or(0.0, |change| (speed - change).max(0.0)), rate, dt)
}

impl Finish {
    /// The gentlest way to start the steady stretch at the right time and speed.
    ///
    /// It changes speed evenly to a middle speed, and at the same rate from there to the final one. It holds the middle
    /// speed for a while if that is a stand, or the most that it can do.
    fn approach(self, limits: &Idm, speed: f64, distance: f64, time: f64, max_speed: f64, dt: f64) -> Travel {
        let last = self.speed;
        let change = |from: f64, to: f64, rate: f64, dt: f64| {
            Travel::towards(from, to, rate.min(if to > from { limits.acceleration } else { limits.max_braking }), dt)
        };
        let distance = distance - self.steady;
        let time = time - if self.steady > 0.0 { self.steady / last } else { 0.0 };
        // So close to the end, the plan would ask for huge changes to make up for tiny errors.
        if distance <= 0.0 || time < 2.0 * dt {
            return change(speed, last, (last - speed).abs() / time.clamp(dt, 2.0 * dt), dt);
        }
        let excess = distance - (speed + last) / 2.0 * time;
        let mut rate = (2.0 * excess.abs() + libm::hypot(2.0 * excess, (last - speed) * time)) / (time * time);
        let mut middle = (speed + last + (rate * time).copysign(excess)) / 2.0;
        if time.is_infinite() || middle < 0.0 {
            middle = 0.0;
            rate = (speed * speed + last * last) / (2.0 * distance);
        } else if middle > max_speed {
            middle = max_speed;
            let spare = (max_speed * time - distance).max(1e-9);
            rate = ((middle - speed) * (middle - speed) + (middle - last) * (middle - last)) / (2.0 * spare);
        }
        if rate < 1e-9 {
            return Travel::steady(speed, dt);
        }
        let second_rate = rate.min(if last > middle { limits.acceleration } else { limits.max_braking });
        let first_part = (time - (last - middle).abs() / second_rate).clamp(0.0, dt);
        let first = change(speed, middle, rate, first_part);
        if first_part == dt {
            return first;
        }
        let second = change(first.speed, last, rate, dt - first_part);
        Travel { distance: first.distance + second.distance, speed: second.speed }
    }
}
