//! The speed of a road user that a script directs.

mod arrival;

use sdl::{Fault, Handle, Ticket};

use crate::driver::most_pressing;
use crate::motion::{DONE, Easing, Travel};
use crate::scene::{Kind, Mover, Scene};
pub use arrival::{Arrival, Finish};

/// The action that has a road user's speed in hand.
#[derive(Clone)]
pub struct Order {
    pub caller: Ticket,
    pub goal: Goal,
}

#[derive(Clone)]
pub enum Goal {
    /// At an even rate, from whatever speed it has in each step.
    Speed {
        to: f64,
        rate: f64,
    },
    Ramp(Ramp),
    /// The other's speed `times` a factor, `plus` a difference.
    Match {
        other: Handle,
        times: f64,
        plus: f64,
        rate: f64,
    },
    /// A length, and the distance that the one behind covers in a time.
    Gap {
        other: Handle,
        gap: f64,
        time: f64,
    },
    Arrival(Arrival),
}

/// A change of speed that takes a set time.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub from: f64,
    pub to: f64,
    pub easing: Easing,
    pub duration: f64,
    pub elapsed: f64,
}

/// What else bounds a road user under an order.
#[derive(Clone, Copy)]
pub struct Freedom {
    pub max_speed: f64,
    /// Whether it is in a junction, where another may be waiting for it.
    pub must_clear: bool,
}

pub enum Progress {
    Going,
    /// With whether the goal was met.
    Ended(bool),
    Failed(Fault),
}

/// In seconds: how fast `keep_gap` closes a small error. It takes several steps at least, or it would swing.
const GAP_TIME: f64 = 1.0;

/// In m/s^2. A greater change of another's speed was a jump, which says nothing about the next step.
const HARDEST_FORESEEN: f64 = 15.0;

impl Goal {
    /// The speed that it ends at, if it names one.
    pub fn final_speed(&self) -> Option<f64> {
        match self {
            Self::Speed { to, .. } | Self::Ramp(Ramp { to, .. }) => Some(*to),
            Self::Match { .. } | Self::Gap { .. } | Self::Arrival(_) => None,
        }
    }

    #[inline(never)]
    pub fn pursue(&mut self, scene: Scene, me: &Mover, freedom: Freedom, dt: f64) -> (Travel, Progress) {
        let max_speed = freedom.max_speed;
        let gives_up = (Travel::steady(me.speed, dt), Progress::Ended(false));
        match self {
            Self::Speed { to, rate } => {
                let to = to.clamp(-max_speed, max_speed);
                let travel = Travel::towards(me.speed, to, *rate, dt);
                (travel, if travel.speed == to { Progress::Ended(true) } else { Progress::Going })
            }
            Self::Ramp(ramp) => ramp.advance(dt),
            Self::Match { other, times, plus, rate } => {
                let Some(other) = scene.occupancy.mover(*other) else { return gives_up };
                // It would else lag a step behind, and fall back by more at a longer step.
                let foreseen = other.speed
                    + if other.acceleration.abs() < HARDEST_FORESEEN { other.acceleration * dt } else { 0.0 };
                let theirs = if foreseen * other.speed > 0.0 { foreseen } else { 0.0 };
                let wanted = theirs * *times + *plus;
                // It reverses only if the other does.
                let wanted = wanted.clamp(if theirs < 0.0 { -max_speed } else { 0.0 }, max_speed);
                (Travel::towards(me.speed, wanted, ((wanted - me.speed).abs() / dt).min(*rate), dt), Progress::Going)
            }
            Self::Gap { other, gap, time } => {
                let Some(other) = scene.occupancy.mover(*other) else { return gives_up };
                let Some(travel) = keep_gap(scene, me, other, *gap, *time, max_speed, dt) else {
                    let fault = "cannot keep the gap, because the ways of the two have parted";
                    return (gives_up.0, Progress::Failed(fault.into()));
                };
                let follows_it = scene.leader(me).is_some_and(|sight| sight.mover.handle == other.handle);
                let is_behind_it = follows_it && *gap >= 0.0 && *time >= 0.0;
                (if is_behind_it { travel } else { behind_others(scene, me, travel, max_speed, dt) }, Progress::Going)
            }
            Self::Arrival(arrival) => arrival.pursue(scene, me, freedom, dt).unwrap_or(gives_up),
        }
    }
}

impl Ramp {
    /// The time in which such a change covers a distance.
    pub fn duration_for(from: f64, to: f64, easing: Easing, distance: f64) -> f64 {
        if from * to >= 0.0 {
            return 2.0 * distance / (from + to).abs();
        }
        // It turns round on the way, and the distances forwards and backwards add up.
        const SAMPLES: u32 = 1000;
        let speed_at =
            |sample: u32| (from + (to - from) * easing.at((f64::from(sample) + 0.5) / f64::from(SAMPLES))).abs();
        distance * f64::from(SAMPLES) / (0..SAMPLES).map(speed_at).sum::<f64>()
    }

    fn advance(&mut self, dt: f64) -> (Travel, Progress) {
        let before = self.elapsed / self.duration;
        self.elapsed += dt;
        let after = (self.elapsed / self.duration).min(1.0);
        let change = self.to - self.from;
        let area = self.duration * (self.easing.integral(after) - self.easing.integral(before));
        let distance = self.from * dt + change * (area + (self.elapsed - self.duration).max(0.0));
        if after >= 1.0 - DONE {
            return (Travel { distance, speed: self.to }, Progress::Ended(true));
        }
        (Travel { distance, speed: self.from + change * self.easing.at(after) }, Progress::Going)
    }
}

/// A vehicle on a lane takes the slower of its own plan and what the traffic in front allows.
fn behind_others(scene: Scene, me: &Mover, planned: Travel, max_speed: f64, dt: f64) -> Travel {
    if me.kind != Kind::Vehicle || !me.follows_lanes() {
        return planned;
    }
    let Some(ahead) = most_pressing(scene, me, false) else { return planned };
    let allowed = (me.model.acceleration - ahead.restraint(me)).max(-me.model.max_braking);
    let held = Travel::accelerating(me.speed, allowed, max_speed, dt);
    if held.speed < planned.speed { held } else { planned }
}

fn keep_gap(scene: Scene, me: &Mover, other: &Mover, gap: f64, time: f64, max_speed: f64, dt: f64) -> Option<Travel> {
    let relation = me.relation(scene.network, other)?;
    let model = &me.model;
    let settling = GAP_TIME.max(4.0 * dt);
    let is_ahead = gap < 0.0 || time < 0.0;
    let wanted = gap + time * if is_ahead { relation.speed } else { me.speed };
    let error = relation.distance - wanted - if is_ahead { -relation.bodies } else { relation.bodies };
    // No faster than it can lose again by the time that the gap is right.
    let rate = if error > 0.0 { model.braking } else { model.acceleration };
    let closing = (error.abs() / settling).min((rate * error.abs()).sqrt()).copysign(error);
    // A gap that grows with its own speed takes up a part of each change of that.
    let lag = if is_ahead { 0.0 } else { time };
    let gain = 4.0 / settling;
    let acceleration = (other.acceleration + (relation.speed + closing - me.speed) * gain) / (1.0 + gain * lag);
    Some(Travel::accelerating(me.speed, acceleration.clamp(-model.max_braking, model.acceleration), max_speed, dt))
}
