//! How a driver picks a speed: for the road, and for whatever is in the way.

use super::motion::Motion;
use crate::map::{Place, Side, Stretch};
use crate::occupancy::{Mover, Presence};
use crate::scene::{FIRM_BRAKING, Scene, Sight};

/// What a driver must heed beyond its own lane.
#[derive(Clone, Copy)]
pub struct Duties {
    pub wanted_speed: f64,
    pub obeys_lights: bool,
    /// The distance to a junction's gate that it may not pass.
    pub hold: Option<f64>,
    /// The lane that it is moving to.
    pub side: Option<Side>,
    /// The lane that it needs, and has found no gap on.
    pub seeks_gap: Option<Side>,
}

/// In m/s: how much slower than the next lane a driver goes to fall back to a gap, and the least speed for that.
const FALLING_BACK: f64 = 3.0;

#[inline(always)]
pub fn drive(scene: Scene, me: &Mover, duties: Duties, dt: f64) -> Motion {
    let (model, speed, wanted) = (&me.model, me.speed, duties.wanted_speed);
    let (of_the_road, slowing) =
        if is_open_road(scene, me) { (0.0, 0.0) } else { heed_the_road(scene, me, duties, dt) };
    let restraint = restraint_of_others(scene, me, duties.side).max(of_the_road);
    let mut acceleration = model.free(speed, wanted) - restraint;
    if duties.seeks_gap.is_some_and(|side| is_blocked(scene, me, side)) {
        acceleration = acceleration.min(-model.braking);
    }
    // A lower limit is braked for only once that takes a good part of the comfortable rate.
    if slowing > model.braking * 0.8 {
        acceleration = acceleration.min(-slowing.min(FIRM_BRAKING));
    }
    match acceleration.max(-model.max_braking) {
        // With a long step, slowing down to the wanted speed must not overshoot it.
        braking if restraint == 0.0 && slowing == 0.0 && duties.seeks_gap.is_none() && speed > wanted => {
            Motion::towards(speed, wanted, -braking, dt)
        }
        acceleration => Motion::accelerating(speed, acceleration, wanted, dt),
    }
}

/// Whether it should fall back behind one on the next lane. Of two that are level, the younger does.
#[inline(never)]
fn is_blocked(scene: Scene, me: &Mover, side: Side) -> bool {
    let is_ahead = |sight: &Sight| {
        sight.gap + sight.length / 2.0 + me.half_length > 1e-6
            || sight.mover.is_some_and(|other| other.handle < me.handle)
    };
    let ahead = scene.network.beside(me.place, side).and_then(|there| scene.first_ahead(me, there, is_ahead));
    ahead.is_some_and(|sight| {
        me.speed > FALLING_BACK.max(sight.speed - FALLING_BACK)
            && me.model.restraint(me.speed, sight.gap, sight.speed) > me.model.braking
    })
}

/// Whether there is nothing in sight but its own lane, and traffic.
#[inline(always)]
fn is_open_road(scene: Scene, me: &Mover) -> bool {
    let (track, lane) = (me.place.track, &scene.network[me.place.track.lane]);
    (lane.straight.is_some() || lane.shape.speed_limit.starts().nth(1).is_none())
        && lane.length + lane.reach.min(0.0) - me.place.along > me.sight()
        && scene.occupancy.load(track.lane).lines.is_empty()
        && scene.network.zones(track).is_empty()
}

/// What junctions, lights and a lane's end take from the acceleration, and the braking that a lower limit needs.
#[inline(never)]
fn heed_the_road(scene: Scene, me: &Mover, duties: Duties, dt: f64) -> (f64, f64) {
    let (network, speed) = (scene.network, me.speed);
    let standing = |distance: f64| me.model.restraint(speed, distance, 0.0);
    let (mut restraint, mut slowing, mut has_lights) = (duties.hold.map_or(0.0, standing), 0.0_f64, false);
    for stretch @ Stretch { track, start } in network.walk(me.place, me.turns(), me.sight()) {
        let lane = &network[track.lane];
        has_lights |= !scene.occupancy.load(track.lane).lines.is_empty();
        for (along, limit) in lane.limits(track).filter(|&(along, limit)| start + along > 0.0 && limit < speed) {
            slowing = slowing.max((speed * speed - limit * limit) / (2.0 * (start + along).max(speed * dt)));
        }
        let to_its_end = start + lane.length + lane.reach - me.half_length;
        if lane.is_dead_end() && lane.carries(track) && duties.side.is_none() && to_its_end < me.sight() {
            restraint = restraint.max(standing(to_its_end));
        }
        restraint = restraint.max(restraint_of_splits(scene, me, stretch));
    }
    if has_lights && duties.obeys_lights {
        restraint = restraint.max(scene.stopping_light(me).map_or(0.0, standing));
    }
    (restraint, slowing)
}

/// What the traffic in front takes from the acceleration, on its lane and on the one that it is moving to.
#[inline(always)]
pub fn restraint_of_others(scene: Scene, me: &Mover, side: Option<Side>) -> f64 {
    match scene.next_in_lane(me).filter(|sight| side.is_none() && sight.presence == Presence::Centre) {
        Some(sight) if sight.gap <= me.sight() => me.model.restraint(me.speed, sight.gap, sight.speed),
        _ => {
            let beside = side.and_then(|side| scene.network.beside(me.place, side));
            restraint_on(scene, me, me.place).max(beside.map_or(0.0, |place| restraint_on(scene, me, place)))
        }
    }
}

#[inline(never)]
fn restraint_on(scene: Scene, me: &Mover, place: Place) -> f64 {
    // A driver lets another in, if that is easy.
    let heeds = |sight: &Sight| {
        let closing = (me.speed - sight.speed).max(0.0);
        sight.presence != Presence::Indicator
            || (sight.gap > me.model.min_gap / 2.0 && closing * closing < FIRM_BRAKING * sight.gap)
    };
    scene.first_ahead(me, place, heeds).map_or(0.0, |sight| me.model.restraint(me.speed, sight.gap, sight.speed))
}

/// One who has turned off is in the way until its tail has left.
#[inline]
fn restraint_of_splits(scene: Scene, me: &Mover, Stretch { track, start }: Stretch) -> f64 {
    let splits = scene.network.zones(track).iter().filter(|zone| zone.is_split);
    let in_the_way = splits.filter_map(|zone| {
        let first = scene.sights(me, Stretch { track: zone.other, start }, -start, None).next();
        first.filter(|sight| sight.gap + me.half_length - start < zone.other_to)
    });
    in_the_way.map(|sight| me.model.restraint(me.speed, sight.gap, sight.speed)).fold(0.0, f64::max)
}
