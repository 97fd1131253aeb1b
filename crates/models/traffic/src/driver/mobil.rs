//! When a driver changes lane: by MOBIL, of Kesting, Treiber and Helbing, and where its way demands it.

use super::following::Ahead;
use crate::map::{Network, PREPARING, Place, Side, Stretch, Track};
use crate::motion::{Easing, Shift, Steering};
use crate::right_of_way::horizon;
use crate::scene::{Mover, SIDE_MARGIN, Scene, Sight};

/// In m/s^2: the least gain that is worth a change, and the hardest braking that one may cause.
const THRESHOLD: f64 = 0.2;
const SAFE_BRAKING: f64 = 3.0;

/// In m/s^2: how much better the outer lane seems to one who keeps to its side.
const BIAS: f64 = 0.3;

/// At an aggressiveness of 1.
pub const POLITENESS: f64 = 0.3;

/// In metres, in front and behind.
const LEAST_GAP: f64 = 1.0;

/// In seconds, between two looks.
const GLANCE: f64 = 0.25;

/// In seconds. A driver changes lane no faster.
const HASTIEST: f64 = 1.5;

/// In metres. Something parked that is nearer has to be got round first, whichever lane the driver needs later.
const IN_THE_WAY: f64 = 80.0;

/// In m/s. A driver plans its way round one that is slower as if that stood.
const CRAWLING: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Wish {
    /// The side to which its route or the end of its lane makes it go.
    pub needed: Option<Side>,
    pub politeness: f64,
    pub keeps_side: bool,
}

/// The side that drivers look at in this step, if any. All take the same, so no two enter one gap from both sides.
pub fn side_in_view(time: f64, dt: f64) -> Option<Side> {
    let [now, before] = [time + dt / 2.0, time - dt / 2.0].map(|time| (time / GLANCE.max(dt) + 1.0) as u64);
    (now != before).then_some(if now % 2 == 0 { Side::Left } else { Side::Right })
}

/// The side away from the oncoming traffic.
pub fn outer_side(network: &Network, track: Track) -> Side {
    if (network[track.lane].shape.id < 0) != track.is_backward { Side::Right } else { Side::Left }
}

/// The least distance in which a driver moves so far sideways. A long vehicle's ends would else swing out too far.
pub fn least_length(me: &Mover, width: f64) -> f64 {
    Shift::least_length(width, Easing::Cubic).max(1.6 * me.body.size.x)
}

/// The next lane and the distance in which to get there, if the driver should start now.
pub fn choose(scene: Scene, me: &Mover, side: Side, wish: Wish) -> Option<(Track, f64)> {
    let network = scene.network;
    let there = network.next_lane(me.place, side).filter(|there| network.carries(there.track))?;
    let tail = me.came_from.filter(|_| me.place.along < 2.0 * me.half_length).unwrap_or(me.place.track);
    let is_in_a_junction = [me.place.track, tail].iter().any(|track| network[track.lane].in_junction);
    if is_in_a_junction || network.width(there) < me.body.size.y + 0.3 {
        return None;
    }
    let here = Neighbours::at(scene, me, me.place);
    let is_near_and_parked = |sight: &Sight| sight.gap < IN_THE_WAY && sight.mover.is_parked();
    let is_blocked = here.leader.as_ref().is_some_and(is_near_and_parked);
    if wish.needed.is_some_and(|needed| needed != side) && !is_blocked {
        return None;
    }
    let beside = Neighbours::at(scene, me, Place { offset: 0.0, ..there });
    if !beside.are_safe(me) {
        return None;
    }
    let is_wanted = if wish.needed == Some(side) {
        !beside.leader.as_ref().is_some_and(is_near_and_parked) || network[me.place.track.lane].is_dead_end()
    } else {
        is_worth_it(scene, me, side, wish, &here, &beside) && (is_blocked || !is_ill_timed(scene, me, there))
    };
    if !is_wanted {
        return None;
    }
    let length = length_of_the_change(scene, me, there, here.leader)?;
    let would_stick = beside.leader.is_some_and(|sight| sight.mover.is_parked() && sight.gap < length + me.body.size.x);
    (!would_stick).then_some((there.track, length))
}

/// Those before and behind a place.
struct Neighbours<'a> {
    place: Place,
    leader: Option<Sight<'a>>,
    /// One on each way that leads there.
    followers: Vec<Sight<'a>>,
}

impl<'a> Neighbours<'a> {
    fn at(scene: Scene<'a>, me: &Mover, place: Place) -> Self {
        let leader = scene.first_ahead(me, place, |sight| sight.bars(me, place.offset));
        Self { place, leader, followers: scene.followers(me, place) }
    }

    fn are_safe(&self, me: &Mover) -> bool {
        let has_space = self.leader.iter().chain(&self.followers).all(|sight| sight.gap > LEAST_GAP);
        let mut imposed = self.followers.iter().map(|follower| restraint_on(follower, follower.gap, me.speed));
        has_space && restraint(me, self.leader) <= SAFE_BRAKING && imposed.all(|braking| braking <= SAFE_BRAKING)
    }

    /// What those behind lose by the driver being there, beyond what they would lose by the one in front.
    fn burden(&self, me: &Mover) -> f64 {
        let loss = |follower: &Sight| {
            let through =
                |leader: Sight| restraint_on(follower, follower.gap + 2.0 * me.half_length + leader.gap, leader.speed);
            restraint_on(follower, follower.gap, me.speed) - self.leader.map_or(0.0, through)
        };
        self.followers.iter().map(loss).sum()
    }
}

fn restraint(me: &Mover, leader: Option<Sight>) -> f64 {
    leader.map_or(0.0, |sight| Ahead::of(&sight, true).restraint(me))
}

fn restraint_on(follower: &Sight, gap: f64, speed: f64) -> f64 {
    follower.mover.model.restraint(follower.speed.max(0.0), gap, speed)
}

fn is_worth_it(scene: Scene, me: &Mover, side: Side, wish: Wish, here: &Neighbours, beside: &Neighbours) -> bool {
    let network = scene.network;
    let present = restraint(me, here.leader);
    let mut best = restraint(me, beside.leader);
    // A lane that is no better is still the way to a free one beyond it.
    if present > 2.0 * THRESHOLD && best < 1.5 * present {
        let mut place = beside.place;
        while let Some(further) = network.next_lane(place, side).filter(|further| network.carries(further.track)) {
            place = Place { offset: 0.0, ..further };
            best = best.min(restraint(me, scene.first_ahead(me, place, |sight| sight.bars(me, 0.0))) + THRESHOLD);
        }
    }
    let bias = match wish.keeps_side {
        true if side == outer_side(network, me.place.track) => BIAS,
        true => -BIAS,
        false => 0.0,
    };
    present - best + wish.politeness * (here.burden(me) - beside.burden(me)) + bias > THRESHOLD
}

/// Whether a junction is near, or the driver would soon have to come back.
fn is_ill_timed(scene: Scene, me: &Mover, there: Place) -> bool {
    let network = scene.network;
    let length = me.speed * Shift::USUAL_DURATION;
    let is_a_detour = me.course.room(network, there) < PREPARING + length
        && me.course.reach(network, there.track) < me.course.reach(network, me.place.track);
    is_a_detour || distance_to_a_junction(network, me, there, horizon(me) + length).is_some()
}

/// To the next junction, or to a conflict zone before that. It is negative inside one.
fn distance_to_a_junction(network: &Network, me: &Mover, from: Place, within: f64) -> Option<f64> {
    for Stretch { track, start } in network.walk(from, me.course.turns(from.track), within) {
        let mut zones = network.zones(track).iter().filter(|zone| zone.concerns(me.body.size.x));
        if network[track.lane].in_junction {
            return Some(start);
        } else if let Some(zone) = zones.find(|zone| start + zone.to > -me.half_length && start + zone.from <= within) {
            return Some(start + zone.from);
        }
    }
    None
}

/// It has to be done before a junction, and has to lead round whatever stands in front.
fn length_of_the_change(scene: Scene, me: &Mover, there: Place, leader: Option<Sight>) -> Option<f64> {
    let network = scene.network;
    let least = least_length(me, there.offset);
    let shortest = (HASTIEST * me.speed).max(least);
    let usual = (Shift::USUAL_DURATION * me.speed).max(least);
    let room =
        distance_to_a_junction(network, me, there, usual).unwrap_or(usual).min(me.course.room(network, me.place));
    if room < shortest && !network[me.place.track.lane].is_dead_end() {
        return None;
    }
    let longest = room.clamp(shortest, usual);
    let Some(leader) = leader.filter(|sight| sight.speed < CRAWLING) else { return Some(longest) };
    let sides = (leader.offset - leader.half_width, leader.offset + leader.half_width);
    [longest, (longest + shortest) / 2.0, shortest].into_iter().find(|&length| {
        let from = me.place.offset;
        let shift =
            Shift { from, easing: Easing::Cubic, duration: 0.0, length, progress: 0.0, side: None, caller: None };
        let steering = Steering::shifting(from - there.offset, shift);
        !me.would_touch(&steering, leader.gap, leader.length, sides, 2.0 * SIDE_MARGIN)
    })
}
