//! When a driver changes lane: by MOBIL, of Kesting, Treiber and Helbing, and where its way demands it.

use crate::map::{PREPARING, Place, Side};
use crate::occupancy::Mover;
use crate::right_of_way::horizon;
use crate::scene::{Scene, Sight};

use super::motion::Shift;

/// In m/s^2: the least gain that is worth a change, and the hardest braking that one may cause.
const THRESHOLD: f64 = 0.2;
const SAFE_BRAKING: f64 = 3.0;

/// At an aggressiveness of 1.
pub const POLITENESS: f64 = 0.3;

/// In metres, in front and behind.
const LEAST_GAP: f64 = 1.0;

/// In seconds, between two looks.
const GLANCE: f64 = 0.25;

/// The side that drivers look at in this step, if any. All take the same, so no two enter one gap from both sides.
pub fn side_in_view(time: f64, dt: f64) -> Option<Side> {
    let [now, before] = [time + dt / 2.0, time - dt / 2.0].map(|time| (time / GLANCE.max(dt) + 1.0) as u64);
    (now != before).then_some(if now % 2 == 0 { Side::Left } else { Side::Right })
}

/// The place on the next lane, if the driver should go there now.
pub fn choose(scene: Scene, me: &Mover, side: Side, needed: Option<Side>, politeness: f64) -> Option<Place> {
    let network = scene.network;
    let there = network.beside(me.place, side).filter(|there| network[there.track.lane].carries(there.track))?;
    let tail = me.came_from.filter(|_| me.place.along < 2.0 * me.half_length).unwrap_or(me.place.track);
    let is_in_a_junction = [me.place.track, tail].iter().any(|track| network[track.lane].in_junction);
    if is_in_a_junction
        || network.width(there) < 2.0 * me.half_width + 0.3
        || needed.is_some_and(|needed| needed != side)
    {
        return None;
    }

    let restraint = |mover: &Mover, sight: Option<Sight>| {
        sight.map_or(0.0, |sight| mover.model.restraint(mover.speed, sight.gap, sight.speed))
    };
    // What one who is behind loses by this vehicle, beside what it would lose by the one in front.
    let burden = |behind: Option<Sight>, ahead: Option<Sight>| {
        let Some((behind, follower)) = behind.and_then(|sight| Some((sight, sight.mover?))) else { return (0.0, 0.0) };
        let without = ahead.map(|sight| Sight { gap: behind.gap + 2.0 * me.half_length + sight.gap, ..sight });
        let with = follower.model.restraint(behind.speed.max(0.0), behind.gap, me.speed);
        (with, with - restraint(follower, without))
    };
    let (new_leader, new_follower) = (scene.first_ahead(me, there, |_| true), scene.follower(me, there));
    let (imposed, new_burden) = burden(new_follower, new_leader);
    let has_space = new_leader.iter().chain(&new_follower).all(|sight| sight.gap > LEAST_GAP);
    if !has_space || imposed.max(restraint(me, new_leader)) > SAFE_BRAKING {
        return None;
    }
    if needed.is_some() {
        return Some(there);
    }
    let leader = scene.first_ahead(me, me.place, |_| true);
    let (_, old_burden) = burden(scene.follower(me, me.place), leader);
    let gain = restraint(me, leader) - restraint(me, new_leader) + politeness * (old_burden - new_burden);
    let is_near_a_junction = || {
        let reach = horizon(me) + me.speed * Shift::USUAL_DURATION;
        network.walk(me.place, me.turns(), reach).any(|stretch| network[stretch.track.lane].in_junction)
    };
    let is_a_detour = || {
        me.course.room(network, there) < PREPARING + me.speed * Shift::USUAL_DURATION
            && me.course.reach(network, there.track) < me.course.reach(network, me.place.track)
    };
    (gain > THRESHOLD && !is_a_detour() && !is_near_a_junction()).then_some(there)
}
