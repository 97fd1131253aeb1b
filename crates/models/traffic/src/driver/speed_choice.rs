//! How a driver picks a speed: for the road, and for whatever is in the way.

use super::Driver;
use super::following::{Ahead, most_pressing};
use crate::map::{Lane, Place, Side, Stretch};
use crate::motion::Travel;
use crate::right_of_way::Verdict;
use crate::scene::{FIRM_BRAKING, Mover, ROUNDING_ROOM, STANDING, Scene, Sight};

/// In m/s: how much slower than the next lane a driver goes to fall back to a gap, and the least speed for that.
const FALLING_BACK: f64 = 3.0;

/// In metres. A driver who needs another lane stops this much earlier, since a change takes some way.
const ROOM_TO_CHANGE: f64 = 6.0;

/// In m/s. No curve slows a driver to less.
const WALKING_PACE: f64 = 2.0;

/// A driver has stopped at a sign if it is slower than this many m/s, within this many metres beyond its least gap.
const STOPPED: f64 = 0.01;
const AT_THE_LINE: f64 = 3.0;

/// In metres. A gate lies at most this far before its line, to leave long vehicles room to turn.
const SET_BACK: f64 = 15.0;

/// In m/s. One who keeps to its side passes slower traffic on that side only below this.
const QUEUE_SPEED: f64 = 60.0 / 3.6;

/// A lower speed ahead is braked for only once that takes this share of the comfortable rate.
const TIME_TO_SLOW: f64 = 0.8;

/// What the road itself asks of a driver.
#[derive(Clone, Copy)]
struct Demands {
    /// The most that it allows here.
    speed: f64,
    /// What junctions, lights and a lane's end take from the acceleration.
    restraint: f64,
    /// The braking that a lower limit or a curve ahead needs.
    slowing: f64,
}

impl Driver {
    #[inline(always)]
    pub fn choose_speed(&mut self, scene: Scene, me: &Mover, verdict: Verdict, odometer: f64, dt: f64) -> Travel {
        let model = self.model;
        let speed = me.speed;
        if speed < 0.0 {
            return Travel::towards(speed, 0.0, model.braking, dt);
        }
        let mut ahead = most_pressing(scene, me, self.plans.may_change_lane);
        if self.reaction_time > 0.0 {
            ahead = self.memory.delay(ahead, scene.time, odometer, self.reaction_time);
        }
        let by_traffic = ahead.map_or(0.0, |ahead| ahead.restraint(me));
        let road = match self.limit_on_an_open_road(scene, me) {
            Some(limit) => Demands { speed: limit, restraint: 0.0, slowing: 0.0 },
            None => self.heed_the_road(scene, me, verdict, by_traffic, dt),
        };
        let wanted = self.target_speed.min(self.max_speed).min(road.speed);
        let restraint = by_traffic.max(road.restraint);
        let mut acceleration = model.free(speed, wanted) - restraint;
        let is_only_too_fast = restraint == 0.0 && speed > wanted;

        let mut at_most = f64::INFINITY;
        if road.slowing > model.braking * TIME_TO_SLOW {
            at_most = -road.slowing.min(FIRM_BRAKING.max(model.braking));
        }
        if self.plans.seeks_gap.is_some() || self.keeps_side {
            at_most = at_most.min(self.heed_the_next_lanes(scene, me, wanted));
        }
        // With a long step, slowing down to the wanted speed must not overshoot it.
        if is_only_too_fast && acceleration <= at_most {
            return Travel::towards(speed, wanted, -acceleration, dt);
        }
        acceleration = acceleration.min(at_most).max(-model.max_braking);
        Travel::accelerating(speed, acceleration, wanted, dt)
    }

    /// What [`choose_speed`](Self::choose_speed) gives a driver who is under way and has only its leader to heed.
    #[inline(always)]
    pub fn follow_on_an_open_road(&self, scene: Scene, me: &Mover, dt: f64) -> Option<Travel> {
        let has_more_in_mind = self.reaction_time > 0.0 || self.keeps_side || self.plans.seeks_gap.is_some();
        if me.manner().is_none() || has_more_in_mind || me.speed < 0.0 || self.plans.waited > 0.0 {
            return None;
        }
        let wanted = self.target_speed.min(self.max_speed).min(self.limit_on_an_open_road(scene, me)?);
        let Sight { gap, speed, .. } = scene.next_in_lane(me)?;
        if speed < STANDING || !me.can_see(gap) {
            return None;
        }
        // A leader in sight always restrains it a little, so it is never only too fast.
        let acceleration = me.model.free(me.speed, wanted) - Ahead { gap, speed }.restraint(me);
        let travel = Travel::accelerating(me.speed, acceleration.max(-me.model.max_braking), wanted, dt);
        (travel.speed >= STANDING).then_some(travel)
    }

    /// Counts the time at a stand.
    #[inline]
    pub fn note_speed(&mut self, speed: f64, dt: f64) {
        self.plans.waited = if speed < STANDING { self.plans.waited + dt } else { 0.0 };
    }

    /// The speed limit, if there is nothing in sight but its own straight lane, and traffic.
    #[inline(always)]
    fn limit_on_an_open_road(&self, scene: Scene, me: &Mover) -> Option<f64> {
        if me.manoeuvre.is_some() {
            return None;
        }
        let track = me.place.track;
        let lane = &scene.network[track.lane];
        let limit = lane.straight.as_ref()?.speed_limit;
        let is_open = lane.length + lane.reach.min(0.0) - me.place.along > me.sight()
            && scene.stop_lines.on(track).is_empty()
            && scene.network.zones(track).is_empty();
        is_open.then_some(limit)
    }

    /// It may leave out whatever restrains the driver less than the traffic does, which is `by_traffic`.
    #[inline(never)]
    fn heed_the_road(&mut self, scene: Scene, me: &Mover, verdict: Verdict, by_traffic: f64, dt: f64) -> Demands {
        let network = scene.network;
        let mut demands = Demands { speed: f64::INFINITY, restraint: 0.0, slowing: 0.0 };
        if !me.is_on_road(network) {
            return demands;
        }
        let standing = |gap: f64| Ahead { gap, speed: 0.0 }.restraint(me);
        // One who can no longer stop so early at least stops where it is.
        let earlier = |gap: f64, by: f64| (gap - by).max(gap.min(me.model.min_gap));
        if let Some(gate) = verdict.hold {
            demands.restraint =
                standing(earlier(gate, if self.plans.is_in_the_wrong_lane { ROOM_TO_CHANGE } else { 0.0 }));
        }
        let own = &network[me.place.track.lane];
        demands.speed = own.speed_limit_along(me.place.track, me.place.along);
        // No limit and no curve beyond this makes it brake yet.
        let reach = me.model.stopping_distance(me.speed) / TIME_TO_SLOW + me.speed * dt;
        let horizon = self.horizon(scene, me, by_traffic.max(demands.restraint)).max(reach).min(me.sight());
        let mut has_lines = false;
        for stretch in network.walk(me.place, me.turns(), horizon) {
            let lane = &network[stretch.track.lane];
            has_lines = has_lines || !scene.stop_lines.on(stretch.track).is_empty();
            if !me.follows_lanes() {
                continue;
            }
            if stretch.start <= reach {
                self.heed_limits_and_curves(lane, me, stretch, reach, dt, &mut demands);
            }
            let to_its_end = stretch.start + lane.length + lane.reach - me.half_length;
            if lane.is_dead_end() && lane.carries(stretch.track) && to_its_end < me.sight() {
                // On a short lane, that would be inside the junction before it.
                let spare = (lane.length + lane.reach - 4.0 * me.half_length).clamp(0.0, ROOM_TO_CHANGE);
                let gap = earlier(to_its_end, if self.mind == super::Mind::Auto { spare } else { 0.0 });
                demands.restraint = demands.restraint.max(standing(gap));
            }
            if !network.splits(stretch.track).is_empty() {
                demands.restraint = demands.restraint.max(restraint_of_splits(scene, me, stretch));
            }
        }
        if has_lines && self.obeys_lights {
            demands.restraint =
                demands.restraint.max(self.stop_for_a_line(scene, me, verdict.hold, horizon).map_or(0.0, standing));
        }
        demands
    }

    /// No lane that starts further from the driver's centre holds anything that restrains it more than this.
    ///
    /// Only the strongest restraint counts, so a driver in a queue need not look far.
    fn horizon(&self, scene: Scene, me: &Mover, restraint: f64) -> f64 {
        // Any line in sight makes a driver check whether it has left the one at which it has stopped.
        if self.plans.stopped_at.is_some() {
            return f64::INFINITY;
        }
        let extremes = scene.occupancy.extremes(scene.network);
        let to_the_worst =
            me.model.gap_for(restraint, me.speed, -extremes.speed) + extremes.overhang.max(ROOM_TO_CHANGE);
        let to_a_line_to_stop_at = me.model.min_gap + AT_THE_LINE + SET_BACK;
        me.half_length + to_the_worst.max(to_a_line_to_stop_at) + ROUNDING_ROOM
    }

    fn heed_limits_and_curves(
        &self,
        lane: &Lane,
        me: &Mover,
        stretch: Stretch,
        reach: f64,
        dt: f64,
        demands: &mut Demands,
    ) {
        let Stretch { track, start } = stretch;
        let braking_for =
            |distance: f64, limit: f64| (me.speed * me.speed - limit * limit) / (2.0 * distance.max(me.speed * dt));
        for &(along, limit) in lane.limits(track) {
            if start + along > 0.0 && limit < me.speed {
                demands.slowing = demands.slowing.max(braking_for(start + along, limit));
            }
        }
        let fastest = me.speed.max(self.target_speed);
        if lane.sharpest * fastest * fastest <= self.comfortable_cornering {
            return;
        }
        for (along, curvature) in lane.bends_within(track, -start, reach - start) {
            let limit = (self.comfortable_cornering / curvature).sqrt().max(WALKING_PACE);
            if start + along <= me.speed * dt {
                demands.speed = demands.speed.min(limit);
            }
            if start + along > 0.0 && limit < me.speed {
                demands.slowing = demands.slowing.max(braking_for(start + along, limit));
            }
        }
    }

    /// The distance to the light or the sign at which it has to stop. At a sign, it may go on once it has stood.
    ///
    /// It stops at the gate of its junction, if that comes first.
    fn stop_for_a_line(&mut self, scene: Scene, me: &Mover, gate: Option<f64>, horizon: f64) -> Option<f64> {
        let near = me.model.min_gap + AT_THE_LINE;
        let is_still_ahead =
            |sign| scene.first_line(me, |distance, post, _| post == sign && distance <= near + SET_BACK).is_some();
        self.plans.stopped_at.take_if(|&mut sign| !is_still_ahead(sign));
        let (distance, post) = scene.stopping_line_within(me, horizon)?;
        if me.speed < STOPPED && distance <= near + if gate.is_some_and(|gate| gate <= near) { SET_BACK } else { 0.0 } {
            self.plans.stopped_at = Some(post);
        }
        Some(distance)
    }

    /// The most that it accelerates for the sake of those on the lanes beside it.
    #[inline(never)]
    fn heed_the_next_lanes(&self, scene: Scene, me: &Mover, wanted: f64) -> f64 {
        if self.plans.seeks_gap.is_some_and(|side| should_fall_back(scene, me, side)) {
            return -me.model.braking;
        }
        if !self.keeps_side || !me.follows_lanes() {
            return f64::INFINITY;
        }
        let inner_side = super::mobil::outer_side(scene.network, me.place.track).opposite();
        let inner = scene.network.next_lane(me.place, inner_side).filter(|there| scene.network.carries(there.track));
        let ahead = inner
            .and_then(|there| scene.first_ahead(me, there, |sight| sight.presence.is_real() && sight.bars(me, 0.0)));
        match ahead.filter(|sight| QUEUE_SPEED < sight.speed && sight.speed < me.speed + 0.5) {
            Some(sight) => {
                (me.model.free(me.speed, wanted) - Ahead::of(&sight, false).restraint(me)).max(-me.model.braking)
            }
            None => f64::INFINITY,
        }
    }
}

/// Whether it should fall back behind one on the next lane. Of two that are level, the younger does.
fn should_fall_back(scene: Scene, me: &Mover, side: Side) -> bool {
    let is_ahead = |sight: &Sight| {
        sight.bars(me, 0.0)
            && (sight.gap + sight.length / 2.0 + me.half_length > 1e-6 || sight.mover.handle < me.handle)
    };
    let there = scene.network.next_lane(me.place, side);
    let ahead = there.and_then(|there| scene.first_ahead(me, Place { offset: 0.0, ..there }, is_ahead));
    ahead.is_some_and(|sight| {
        me.speed > FALLING_BACK.max(sight.speed - FALLING_BACK)
            && Ahead::of(&sight, false).restraint(me) > me.model.braking
    })
}

/// One who has turned off is in the way until its tail has left.
#[inline]
fn restraint_of_splits(scene: Scene, me: &Mover, Stretch { track, start }: Stretch) -> f64 {
    let mut restraint = 0.0_f64;
    for zone in scene.network.splits(track) {
        if scene.occupancy.on(zone.other.lane).is_empty() {
            continue;
        }
        let mut sights = scene.sights(me, Stretch { track: zone.other, start }, -start, None);
        let first = sights.find(|sight| sight.presence.is_real() && sight.mover.follows_lanes() && sight.bars(me, 0.0));
        if let Some(sight) = first.filter(|sight| sight.gap + me.half_length - start < zone.other_to) {
            restraint = restraint.max(Ahead::of(&sight, false).restraint(me));
        }
    }
    restraint
}
