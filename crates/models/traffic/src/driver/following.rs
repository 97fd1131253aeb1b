//! What a driver has to stay behind.

use std::collections::VecDeque;

use crate::scene::{FIRM_BRAKING, Mover, Presence, SIDE_MARGIN, STANDING, Scene, Sight};

/// Something ahead, as far as the speed depends on it.
#[derive(Clone, Copy)]
pub struct Ahead {
    pub gap: f64,
    pub speed: f64,
}

/// In metres. Behind something parked, a driver who might go round it leaves this much more, to pull out in.
const ROOM_TO_PULL_OUT: f64 = 2.5;

/// In metres. A driver lets in only one who has at least this much room before it, or neither could ever move.
const ROOM_TO_LET_IN: f64 = 1.2;

/// What a driver has seen is noted at most this often within its reaction time.
const MOST_GLANCES: f64 = 256.0;

impl Ahead {
    #[inline(always)]
    pub fn of(sight: &Sight, may_pull_out: bool) -> Self {
        let is_parked = may_pull_out && sight.speed.abs() < STANDING && sight.mover.is_parked();
        let gap = if is_parked {
            (sight.gap - ROOM_TO_PULL_OUT).max(sight.gap.min(sight.mover.model.min_gap))
        } else {
            sight.gap
        };
        Self { gap, speed: sight.speed }
    }

    /// What it takes from a driver's acceleration.
    #[inline(always)]
    pub fn restraint(self, me: &Mover) -> f64 {
        me.model.restraint(me.speed, self.gap, self.speed)
    }
}

/// Of all that is in a driver's way, what it has to brake for most.
#[inline(always)]
pub fn most_pressing(scene: Scene, me: &Mover, may_pull_out: bool) -> Option<Ahead> {
    match scene.next_in_lane(me) {
        Some(sight) => me.can_see(sight.gap).then(|| Ahead::of(&sight, may_pull_out)),
        None => look_further(scene, me, may_pull_out),
    }
}

#[inline(never)]
fn look_further(scene: Scene, me: &Mover, may_pull_out: bool) -> Option<Ahead> {
    let is_easy_to_let_in = |sight: &Sight| {
        let closing = (me.speed - sight.speed).max(0.0);
        sight.gap > ROOM_TO_LET_IN.max(0.75 * me.model.min_gap) && closing * closing < FIRM_BRAKING * sight.gap
    };
    let mut most: Option<Ahead> = None;
    let mut weigh = |sight: Sight| {
        let ahead = Ahead::of(&sight, may_pull_out);
        if most.is_none_or(|most| ahead.restraint(me).total_cmp(&most.restraint(me)).is_ge()) {
            most = Some(ahead);
        }
    };
    let mut are_all_real = true;
    let heeds = |sight: &Sight| sight.presence != Presence::Indicator || is_easy_to_let_in(sight);
    scene.in_the_way(me, SIDE_MARGIN, heeds, |sight| {
        are_all_real &= sight.presence.is_real();
        weigh(sight);
    });
    // One who is only expected may be faster than what really stands behind it.
    if !are_all_real {
        scene.in_the_way(me, SIDE_MARGIN, |sight| sight.presence.is_real(), weigh);
    }
    most
}

/// What a driver with a reaction time has seen ahead, and has yet to act on.
#[derive(Clone, Default)]
pub struct Memory(VecDeque<Glance>);

#[derive(Clone, Copy)]
struct Glance {
    time: f64,
    odometer: f64,
    ahead: Option<Ahead>,
}

impl Memory {
    /// Notes what is ahead now. It gives what was ahead a reaction time ago, as if that had kept its speed since.
    #[inline(never)]
    pub fn delay(&mut self, ahead: Option<Ahead>, time: f64, odometer: f64, reaction_time: f64) -> Option<Ahead> {
        if self.0.back().is_none_or(|last| time - last.time >= reaction_time / MOST_GLANCES) {
            self.0.push_back(Glance { time, odometer, ahead });
        }
        while self.0.get(1).is_some_and(|next| next.time <= time - reaction_time + 1e-9) {
            self.0.pop_front();
        }
        let then = self.0.front()?;
        let Ahead { gap, speed } = then.ahead?;
        Some(Ahead { gap: gap + speed * (time - then.time) - (odometer - then.odometer), speed })
    }
}
