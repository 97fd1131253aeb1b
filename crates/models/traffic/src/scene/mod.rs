//! What a driver sees: who is ahead and behind, and the next lights and signs.

mod extremes;
mod idm;
mod measure;
mod mover;
mod nearest;
mod occupancy;
mod stop_lines;

use std::num::NonZeroU32;

use sdl::Handle;

use crate::map::{Network, Place, Stretch};
pub use idm::{ACCELERATION, BRAKING, Idm, MAX_BRAKING, MIN_GAP, TIME_GAP};
pub use measure::Target;
pub use mover::{Body, Conduct, Kind, Manner, Manoeuvre, Mover, STANDING, SomeMover, Way};
pub use occupancy::{NEAR, Occupancy, Occupant, Presence, lone_occupant, occupants_of};
pub use stop_lines::{Colour, Cycle, Rule, StopLines};

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub network: &'a Network,
    pub occupancy: &'a Occupancy,
    pub stop_lines: &'a StopLines,
    pub time: f64,
}

/// Someone on the way.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    /// From the observer's bumper to theirs.
    pub gap: f64,
    /// In the observer's direction.
    pub speed: f64,
    pub length: f64,
    /// Of its middle, from the lane's centre to the observer's left.
    pub offset: f64,
    pub half_width: f64,
    pub presence: Presence,
    pub mover: &'a Mover,
}

/// How far behind a driver looks, in metres and in lanes.
const REAR_SIGHT: f64 = 200.0;
const LANES_BEHIND: u32 = 6;

/// In metres. A search goes this much further than it must, so that rounding cannot make it miss anything.
pub const ROUNDING_ROOM: f64 = 1.0;

/// In m/s^2. A driver stops for a yellow light, or gives way, only if that takes no harder braking.
pub const FIRM_BRAKING: f64 = 3.0;

/// In metres. A driver passes nothing more closely.
pub const SIDE_MARGIN: f64 = 0.15;

impl Sight<'_> {
    /// Whether it reaches into a band along the lane.
    #[inline]
    pub fn overlaps(&self, offset: f64, half_width: f64) -> bool {
        (self.offset - offset).abs() < self.half_width + half_width
    }

    /// Whether a driver who kept to an offset on this lane would have to reckon with it.
    #[inline]
    pub fn bars(&self, me: &Mover, offset: f64) -> bool {
        self.presence == Presence::Pedestrian || self.overlaps(offset, me.body.size.y / 2.0 + SIDE_MARGIN)
    }
}

#[inline]
fn is_a_vehicle(sight: &Sight) -> bool {
    sight.presence.is_real() && sight.mover.kind == Kind::Vehicle
}

impl<'a> Scene<'a> {
    /// The first that `heeds` takes of those ahead of a mover on one lane, if it were at `place`.
    #[inline]
    pub fn first_ahead(self, me: &Mover, place: Place, mut heeds: impl FnMut(&Sight<'a>) -> bool) -> Option<Sight<'a>> {
        let horizon = me.sight();
        let mut rank = me.rank.filter(|_| place.track == me.place.track);
        let mut after = place.along;
        for stretch in self.network.walk(place, me.course.turns(place.track), horizon) {
            let mut first: Option<Sight> = None;
            for sight in self.sights(me, stretch, after, rank.take()) {
                // They come in the order of their middles, and a long one's tail may be nearer than a short one's.
                let least_gap = sight.gap + sight.length / 2.0 - self.occupancy.longest / 2.0;
                if least_gap >= first.map_or(horizon, |first| first.gap) {
                    break;
                } else if sight.gap < first.map_or(horizon, |first| first.gap) && heeds(&sight) {
                    first = Some(sight);
                }
            }
            if first.is_some() {
                return first;
            }
            after = f64::NEG_INFINITY;
        }
        None
    }

    /// What its outline would come within `margin` of on its way: the first that `heeds` takes on each lane.
    ///
    /// Each goes to `found`, because a list would cost most drivers an allocation in each step.
    pub fn in_the_way(
        self,
        me: &Mover,
        margin: f64,
        heeds: impl Fn(&Sight<'a>) -> bool,
        mut found: impl FnMut(Sight<'a>),
    ) {
        if matches!(me.way(), Way::Path { .. } | Way::Straight) {
            if let Some(sight) = self.first_on_its_line(me, margin, heeds) {
                found(sight);
            }
            return;
        }
        if !me.is_on_road(self.network) {
            return;
        }
        let (right, left) = me.swept_offsets();
        for place in self.network.across(me.place, right - margin, left + margin) {
            let is_its_own = place.track == me.place.track;
            let meets = |sight: &Sight| {
                // From here on, offsets count from its own lane.
                let sight = Sight { offset: sight.offset + me.place.offset - place.offset, ..*sight };
                let sides = (sight.offset - sight.half_width, sight.offset + sight.half_width);
                match sight.presence {
                    Presence::Indicator => is_its_own,
                    Presence::Pedestrian if is_its_own => true,
                    _ if !sight.overlaps((right + left) / 2.0, (left - right) / 2.0 + margin) => false,
                    _ => me.steering().is_none_or(|way| me.would_touch(way, sight.gap, sight.length, sides, margin)),
                }
            };
            if let Some(sight) = self.first_ahead(me, place, |sight| heeds(sight) && meets(sight)) {
                found(sight);
            }
        }
    }

    /// The same for one that follows no lane.
    fn first_on_its_line(self, me: &Mover, margin: f64, heeds: impl Fn(&Sight<'a>) -> bool) -> Option<Sight<'a>> {
        let mut first: Option<Sight> = None;
        for mover in self.occupancy.movers.iter().filter(|mover| mover.handle != me.handle && mover.body.is_solid) {
            let distance = (mover.body.position - me.body.position).norm() - mover.body.radius() - me.body.radius();
            if distance > first.map_or(me.sight(), |first| first.gap) {
                continue;
            }
            let beside = me.beside_its_line(mover);
            let sight = Sight {
                gap: beside.relation.distance - beside.relation.bodies,
                speed: beside.relation.speed,
                length: 2.0 * beside.relation.bodies - me.body.size.x,
                offset: beside.offset,
                half_width: beside.half_width,
                presence: Presence::Body,
                mover,
            };
            let is_level =
                (mover.body.position.z - me.body.position.z).abs() < crate::map::HEADROOM + distance.max(0.0) / 10.0;
            let is_in_the_way =
                beside.relation.distance > 0.0 && is_level && sight.overlaps(0.0, me.body.size.y / 2.0 + margin);
            if is_in_the_way && heeds(&sight) && first.is_none_or(|first| sight.gap < first.gap) {
                first = Some(sight);
            }
        }
        first
    }

    /// The next vehicle that its outline would touch on its way.
    #[inline(always)]
    pub fn leader(self, me: &Mover) -> Option<Sight<'a>> {
        match self.next_in_lane(me) {
            Some(sight) if is_a_vehicle(&sight) => me.can_see(sight.gap).then_some(sight),
            _ => self.search_for_a_leader(me),
        }
    }

    #[inline(never)]
    fn search_for_a_leader(self, me: &Mover) -> Option<Sight<'a>> {
        let mut nearest: Option<Sight> = None;
        self.in_the_way(me, 0.0, is_a_vehicle, |sight| {
            if nearest.is_none_or(|nearest| sight.gap.total_cmp(&nearest.gap).is_lt()) {
                nearest = Some(sight);
            }
        });
        nearest
    }

    /// The nearest vehicle on each way that leads to `place`, if the mover were there.
    pub fn followers(self, me: &Mover, place: Place) -> Vec<Sight<'a>> {
        let back = self.network.turned(place);
        let mut found = Vec::new();
        let mut open = vec![(Stretch { track: back.track, start: -back.along }, back.along, LANES_BEHIND)];
        while let Some((stretch, after, lanes_left)) = open.pop() {
            let follows = |sight: &Sight| sight.mover.kind == Kind::Vehicle && sight.bars(me, back.offset);
            if let Some(sight) = self.sights(me, stretch, after, None).find(follows) {
                found.push(Sight { speed: -sight.speed, offset: -sight.offset, ..sight });
                continue;
            }
            let start = stretch.start + self.network[stretch.track.lane].length;
            if start < REAR_SIGHT && lanes_left > 0 {
                let before = self.network.next(stretch.track).iter();
                open.extend(before.map(|&track| (Stretch { track, start }, f64::NEG_INFINITY, lanes_left - 1)));
            }
        }
        found
    }

    /// The others on one stretch from `after` on, nearest first. `rank` is the mover's own there, and saves a search.
    #[inline]
    pub fn sights(
        self,
        me: &Mover,
        stretch: Stretch,
        after: f64,
        rank: Option<NonZeroU32>,
    ) -> impl Iterator<Item = Sight<'a>> {
        let track = stretch.track;
        let occupants = self.occupancy.on(track.lane);
        let metres = self.network[track.lane].oriented(track, after);
        let first = match (rank, track.is_backward) {
            (Some(rank), false) => rank.get() as usize,
            (Some(rank), true) => occupants.len() + 1 - rank.get() as usize,
            (None, false) => occupants.partition_point(|occupant| occupant.metres < metres),
            (None, true) => occupants.len() - occupants.partition_point(|occupant| occupant.metres <= metres),
        };
        let order = (first..occupants.len())
            .map(move |index| if track.is_backward { occupants.len() - 1 - index } else { index });
        let sights = order.map(move |index| self.sight_of(me, stretch, &occupants[index]));
        sights.filter(|sight| sight.mover.handle != me.handle)
    }

    /// The quick way to the first in its way, where both keep to one lane.
    #[inline(always)]
    pub fn next_in_lane(self, me: &Mover) -> Option<Sight<'a>> {
        let Place { track, along, offset } = me.place;
        let index = me.rank?.get().wrapping_sub(if track.is_backward { 2 } else { 0 });
        let occupant = self.occupancy.on(track.lane).get(index as usize)?;
        let sight = self.sight_of(me, Stretch { track, start: -along }, occupant);
        (sight.presence == Presence::Alone && sight.overlaps(offset, me.half_width)).then_some(sight)
    }

    #[inline(always)]
    fn sight_of(self, me: &Mover, Stretch { track, start }: Stretch, occupant: &Occupant) -> Sight<'a> {
        let distance = start + self.network[track.lane].oriented(track, occupant.metres);
        Sight {
            gap: distance - occupant.half_length - me.half_length,
            speed: track.sign() * occupant.velocity,
            length: 2.0 * occupant.half_length,
            offset: track.sign() * occupant.across,
            half_width: occupant.half_width,
            presence: occupant.presence,
            mover: &self.occupancy.movers[occupant.slot as usize],
        }
    }

    /// The nearest light or sign that the mover's front has not passed and that `counts`, with the distance to it.
    #[inline]
    pub fn first_line(self, me: &Mover, counts: impl Fn(f64, Handle, &Rule) -> bool) -> Option<(f64, Handle)> {
        self.first_line_within(me, f64::INFINITY, counts)
    }

    /// The same, but it may miss one that is more than `within` from the mover's front.
    #[inline]
    fn first_line_within(
        self,
        me: &Mover,
        within: f64,
        counts: impl Fn(f64, Handle, &Rule) -> bool,
    ) -> Option<(f64, Handle)> {
        let horizon = me.sight().min(within + me.half_length + ROUNDING_ROOM);
        for Stretch { track, start } in self.network.walk(me.place, me.turns(), horizon) {
            let lines = self.stop_lines.on(track);
            let front = me.half_length - start;
            for line in &lines[lines.partition_point(|line| line.along < front)..] {
                let distance = line.along - front;
                let (post, rule) = self.stop_lines.post(line);
                if distance > me.sight() {
                    return None;
                } else if counts(distance, post, rule) {
                    return Some((distance, post));
                }
            }
        }
        None
    }

    /// The light or the stop sign at which a driver who obeys them will stop, with the distance to it.
    #[inline]
    pub fn stopping_line(self, me: &Mover) -> Option<(f64, Handle)> {
        self.stopping_line_within(me, f64::INFINITY)
    }

    /// The same, but it may miss one that is more than `within` from the mover's front.
    #[inline]
    pub fn stopping_line_within(self, me: &Mover, within: f64) -> Option<(f64, Handle)> {
        let manner = me.manner();
        let seen_at = self.time - manner.map_or(0.0, |manner| f64::from(manner.reaction_time));
        self.first_line_within(me, within, |distance, post, rule| match rule {
            Rule::Light(cycle) => match cycle.colour_at(seen_at) {
                Colour::Green => false,
                Colour::Yellow => me.can_stop(distance, FIRM_BRAKING.max(me.model.braking)),
                Colour::Red => true,
            },
            Rule::Stop => manner.is_none_or(|manner| manner.stopped_at != post),
            Rule::Yield => false,
        })
    }
}
