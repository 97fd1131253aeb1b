//! Moving along lanes, from one to the next.

use std::f64::consts::FRAC_1_SQRT_2;

use sdl_basics::{left_of, wrapped};

use super::steering::{Shift, Sideways, Steering};
use super::travel::Travel;
use crate::map::{BESIDE_A_JOINT, Course, Network, Place, SMOOTH_GAP, SMOOTH_TURN, Track};

/// Lanes may have no length, so a step is bounded by the number of joints too.
const MOST_JOINTS_IN_A_STEP: usize = 10_000;

/// Lanes whose ends are more metres or radians apart, as those of a straight loop are, are joined by a jump.
const WIDEST_GAP: f64 = 8.0;
const SHARPEST_KINK: f64 = 1.2;

#[derive(Clone)]
pub struct LaneGuide {
    /// Of the reference point, counted from the lane that it follows. In a change of lane, that is the new one.
    pub place: Place,
    pub came_from: Option<Track>,
    /// How much its offset grows for each metre forwards: the sine of its angle to the lane.
    pub lean: f64,
    /// `None` while it only keeps its offset.
    pub steering: Option<Box<Steering>>,
}

/// What has happened on the way, in one step.
#[derive(Default)]
pub struct Passage {
    pub has_changed_track: bool,
    /// A shift that has come to its end.
    pub finished: Option<Shift>,
    /// One whose lane has ended first.
    pub broken_off: Option<Shift>,
    /// The distance that is left of the step where there is no way on.
    pub overrun: Option<f64>,
}

impl LaneGuide {
    pub fn new(place: Place) -> Self {
        Self { place, came_from: None, lean: 0.0, steering: None }
    }

    #[inline]
    pub fn shift(&self) -> Option<&Shift> {
        self.steering.as_ref()?.shift.as_ref()
    }

    /// Follows another track from now on, at the same point and heading. The caller gives it a new steering.
    pub fn follow(&mut self, network: &Network, track: Track) {
        if track == self.place.track {
            return;
        }
        let heading = network.station(self.place).heading_with(self.lean);
        self.place = network.counted_from(self.place, track);
        self.lean = network.station(self.place).lean_for(heading);
        self.came_from = network.previous(track).next();
    }

    /// Takes a step if nothing can happen in it, as for most vehicles in most steps.
    #[inline(always)]
    pub fn coast(&mut self, network: &Network, distance: f64) -> bool {
        let lane = &network[self.place.track.lane];
        let along = self.place.along + distance;
        let is_plain = lane.straight.is_some() || (self.place.offset == 0.0 && lane.kinks.is_empty());
        let can_coast = self.steering.is_none() && is_plain && (0.0..=lane.length).contains(&along);
        if can_coast {
            self.place.along = along;
        }
        can_coast
    }

    /// Takes any step, in pieces from joint to joint.
    pub fn advance(&mut self, network: &Network, course: &mut Course, speed: f64, travel: Travel, dt: f64) -> Passage {
        let mut passage = Passage::default();
        let sense = travel.distance.signum();
        let speed_at = |share: f64| speed + (travel.speed - speed) * share;
        let mut done = 0.0;
        for _ in 0..MOST_JOINTS_IN_A_STEP {
            if let Some(steering) = &mut self.steering {
                steering.absorb(Sideways { offset: self.place.offset, slope: self.lean * sense }, speed_at(done));
            }
            let lane = &network[self.place.track.lane];
            let kink = lane.next_kink(self.place.track, self.place.along, sense);
            let joint = kink.unwrap_or(if sense > 0.0 { lane.length } else { 0.0 });
            let rest = 1.0 - done;
            let whole = self.moved(network, travel.distance * rest, dt * rest, travel.speed);
            if sense * (whole.place.along - joint) <= 0.0 {
                *self = whole;
                break;
            }
            if sense * (joint - self.place.along) > 0.0 {
                let share = rest * (joint - self.place.along) / (whole.place.along - self.place.along);
                done += share;
                *self = self.moved(network, travel.distance * share, dt * share, speed_at(done));
                self.place.along = joint;
            }
            if kink.is_some() {
                self.cross(network, joint, self.place.track, joint, sense);
            } else if !self.leave_track(network, course, sense, &mut passage) {
                passage.overrun = Some(travel.distance * (1.0 - done));
                break;
            }
        }
        if let Some(steering) = &mut self.steering {
            passage.finished = steering.shift.take_if(|shift| shift.is_done());
            if steering.is_idle(self.place.offset) {
                self.place.offset = steering.target;
                self.lean = 0.0;
                self.steering = None;
            }
        }
        passage
    }

    /// After a true distance on the present track, as if that had no joints.
    fn moved(&self, network: &Network, distance: f64, dt: f64, speed: f64) -> Self {
        let mut moved = self.clone();
        if let Some(steering) = &mut moved.steering {
            let wanted = steering.advance(distance.abs(), dt, speed);
            // It turns no further than 45 degrees from the lane, unless it has been put there.
            let steepest = FRAC_1_SQRT_2.max(self.lean.abs());
            let most = steepest * distance.abs();
            moved.place.offset = wanted.offset.clamp(self.place.offset - most, self.place.offset + most);
            moved.lean = (wanted.slope * distance.signum()).clamp(-steepest, steepest);
        }
        let shift = moved.place.offset - self.place.offset;
        if shift == 0.0 && self.place.offset == 0.0 {
            moved.place.along += distance;
        } else {
            let along = self.place.along + distance / 2.0;
            let half_way = Place { along, offset: self.place.offset + shift / 2.0, ..self.place };
            moved.place.along += network.station(half_way).along_for(distance, shift);
        }
        moved
    }

    /// Goes on to the next track, or back to the one before. It says whether there was one.
    fn leave_track(&mut self, network: &Network, course: &mut Course, sense: f64, passage: &mut Passage) -> bool {
        let leads_on = |track: Track| !network.next(if sense > 0.0 { track } else { track.reversed() }).is_empty();
        if !leads_on(self.place.track) {
            let own = self.place.track;
            let others = network.same_way(own).filter(|&other| leads_on(other));
            let Some(other) = others.min_by_key(|other| other.lane.0.abs_diff(own.lane.0)) else { return false };
            self.merge(network, other, passage);
        }
        let track = self.place.track;
        let length = network[track.lane].length;
        passage.has_changed_track = true;
        if sense > 0.0 {
            let Some(next) = course.advance(network, track) else { return false };
            self.came_from = Some(track);
            self.cross(network, length, next, 0.0, sense);
        } else {
            let Some(before) = self.came_from.or_else(|| network.previous(track).next()) else { return false };
            self.came_from = None;
            self.cross(network, 0.0, before, network[before.lane].length, sense);
        }
        true
    }

    /// Its lane has ended beside one that goes on. From a driving lane it moves over, and from a verge it stays beside it.
    fn merge(&mut self, network: &Network, onward: Track, passage: &mut Passage) {
        let moves_over = network.carries(self.place.track);
        let is_changing_lane = self.shift().is_some_and(|shift| shift.side.is_some());
        let earlier_offset = self.place.offset;
        let mut steering = self.steering.as_deref().copied().unwrap_or(Steering::holding(earlier_offset));
        self.follow(network, onward);
        let between = self.place.offset - earlier_offset;
        if moves_over || is_changing_lane {
            passage.broken_off = steering.shift.take();
            steering.target = 0.0;
        } else {
            steering.target += between;
            if let Some(shift) = &mut steering.shift {
                shift.from += between;
            }
        }
        self.steering = Some(Box::new(steering));
    }

    /// Steps over a joint, from `end` on the present track to `start` on the next, and keeps its point and heading.
    fn cross(&mut self, network: &Network, end: f64, track: Track, start: f64, sense: f64) {
        let is_a_kink = track == self.place.track && end == start;
        let nudge = sense * BESIDE_A_JOINT;
        let before = network.station(Place { along: end - nudge, ..self.place });
        let after = network.station(Place { track, along: start + nudge, ..self.place });
        self.place.track = track;
        self.place.along += start - end + if is_a_kink { nudge } else { 0.0 };

        let gap = before.position - after.position;
        let heading = before.heading_with(self.lean);
        let turn = wrapped(heading - after.heading_with(self.lean)).abs();
        if gap.norm() > WIDEST_GAP || turn > SHARPEST_KINK {
            return;
        }
        let ahead = gap.dot(after.tangent);
        // Going back before a kink would bring it to that kink again.
        if ahead.abs() > SMOOTH_GAP && (!is_a_kink || ahead * sense > 0.0) {
            self.place.along += ahead;
        }
        let across = gap.dot(left_of(after.tangent));
        if across.abs() > SMOOTH_GAP || turn > SMOOTH_TURN {
            self.steering.get_or_insert_with(|| Box::new(Steering::holding(self.place.offset)));
            self.place.offset += across;
            self.lean = network.station(self.place).lean_for(heading);
        }
    }
}
