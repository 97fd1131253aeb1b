//! Which lane a driver needs, and how it gets there.

use sdl::Random;

use super::mobil::{self, POLITENESS, Wish};
use super::{Driver, Mind};
use crate::map::{LONG, Network, Side};
use crate::motion::{Easing, Motion, Shift, Steering};
use crate::right_of_way::Verdict;
use crate::scene::{Mover, Scene};

/// In seconds at a stand. A driver then gives up a lane that its route needs, or a random turn into a full road.
const PATIENCE: f64 = 15.0;

/// A driver who needs another lane within this many metres asks to be let in.
const URGENT: f64 = 80.0;

/// It drops back for a gap on that lane from this many seconds before.
const SEEKING: f64 = 12.0;

impl Driver {
    #[inline]
    pub fn has_a_choice_of_lanes(&self, network: &Network, me: &Mover) -> bool {
        self.mind == Mind::Auto && me.follows_lanes() && network[me.place.track.lane].section.len() > 1
    }

    /// `in_view` is the side to which it may start a change in this step.
    #[inline(never)]
    pub fn choose_lane(&mut self, scene: Scene, me: &Mover, in_view: Option<Side>, motion: &mut Motion) {
        let network = scene.network;
        let track = me.place.track;
        self.plans.may_change_lane =
            Side::BOTH.into_iter().any(|side| network.next_driven_track(track, side).is_some());
        let Some(guide) = motion.lane_guide_mut() else { return };
        if let Some(shift) = guide.steering.as_mut().and_then(|steering| steering.shift.as_mut()) {
            // A change that began at speed would keep two lanes blocked for long in a queue. A long vehicle keeps to it
            // all the same, or its tail would swing back into the old lane.
            let enough = (Shift::USUAL_DURATION * me.speed).max(mobil::least_length(me, shift.from));
            if shift.caller.is_none() && me.body.size.x <= LONG && shift.length > 2.0 * enough {
                shift.length = enough;
            }
            return;
        }
        if !self.plans.may_change_lane {
            return;
        }
        let needed = self.note_the_lane_that_it_needs(network, me);
        let wish = Wish { needed, politeness: POLITENESS / self.aggressiveness, keeps_side: self.keeps_side };
        let Some(side) = in_view else { return };
        let Some((there, length)) = mobil::choose(scene, me, side, wish) else { return };
        guide.follow(network, there);
        let from = guide.place.offset;
        let shift =
            Shift { from, easing: Easing::Cubic, duration: 0.0, length, progress: 0.0, side: Some(side), caller: None };
        guide.steering = Some(Box::new(Steering::shifting(0.0, shift)));
        self.note_another_track();
    }

    fn note_the_lane_that_it_needs(&mut self, network: &Network, me: &Mover) -> Option<Side> {
        let plans = &mut self.plans;
        let is_a_dead_end = network[me.place.track.lane].is_dead_end();
        let ends_here = me.course.reach(network, me.place.track) <= 0.0;
        let has_given_up = plans.has_given_up || (plans.waited > PATIENCE && !is_a_dead_end);
        let needed = me.course.needed_change(network, me.place).filter(|_| !has_given_up);
        let room = me.course.room(network, me.place);
        plans.has_given_up = has_given_up && ends_here && !is_a_dead_end;
        plans.is_in_the_wrong_lane = needed.is_some() && ends_here;
        plans.seeks_gap = needed.filter(|_| room < URGENT.max(SEEKING * me.speed));
        plans.indicator = needed.filter(|_| room < URGENT);
        needed
    }

    /// What it needed on the last track no longer holds.
    pub fn note_another_track(&mut self) {
        self.plans.has_given_up = false;
        self.plans.is_in_the_wrong_lane = false;
        self.plans.seeks_gap = None;
        self.plans.indicator = None;
    }

    /// A driver with no route does not wait for ever for a full exit.
    #[inline]
    pub fn try_another_exit(&mut self, verdict: Verdict, motion: &mut Motion, random: &mut Random, dt: f64) {
        let is_stuck = !verdict.has_right_of_way && self.plans.waited > 0.0 && self.route.is_empty();
        self.plans.waited_for_its_exit = if is_stuck { self.plans.waited_for_its_exit + dt } else { 0.0 };
        if self.plans.waited_for_its_exit > PATIENCE {
            self.plans.waited_for_its_exit = 0.0;
            motion.course.key = random.index(usize::MAX) as u64;
        }
    }
}
