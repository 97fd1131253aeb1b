//! What a driver sees: who is ahead and behind, and the next lights.

use std::num::NonZeroU32;

use crate::light::Colour;
use crate::map::{Network, Place, Stretch, Track, Turns};
use crate::occupancy::{Mover, Occupancy, Occupant, Presence, StopLine};

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub network: &'a Network,
    pub occupancy: &'a Occupancy,
}

/// Someone on the way.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    /// From the observer's bumper to theirs.
    pub gap: f64,
    /// In the observer's direction.
    pub speed: f64,
    pub length: f64,
    pub presence: Presence,
    /// `None` for a pedestrian.
    pub mover: Option<&'a Mover>,
}

/// In metres. A driver who needs more to stop in comfort sees that far.
const SIGHT: f64 = 300.0;

/// How far behind a driver looks, in metres and in lanes.
const REAR_SIGHT: f64 = 200.0;
const LANES_BEHIND: u32 = 6;

/// In m/s^2. A driver stops for a yellow light, or gives way, only if that takes no harder braking.
pub const FIRM_BRAKING: f64 = 3.0;

impl Mover {
    #[inline]
    pub fn sight(&self) -> f64 {
        let is_enough = self.can_stop(SIGHT / 1.5, self.model.braking);
        self.half_length + if is_enough { SIGHT } else { 1.5 * self.model.stopping_distance(self.speed) }
    }

    #[inline]
    pub fn turns(&self) -> Turns<'_> {
        self.course.turns(self.place.track)
    }

    /// Whether it can stop within a distance.
    #[inline]
    pub fn can_stop(&self, distance: f64, braking: f64) -> bool {
        self.speed * self.speed <= 2.0 * braking * distance
    }
}

impl<'a> Scene<'a> {
    /// The first that `heeds` takes of those ahead of a mover, if it were at `place`.
    #[inline]
    pub fn first_ahead(self, me: &Mover, place: Place, mut heeds: impl FnMut(&Sight<'a>) -> bool) -> Option<Sight<'a>> {
        let (mut rank, horizon) = (me.rank.filter(|_| place.track == me.place.track), me.sight());
        let mut after = place.along;
        let first = self.network.walk(place, me.course.turns(place.track), horizon).find_map(|stretch| {
            self.sights(me, stretch, std::mem::replace(&mut after, f64::NEG_INFINITY), rank.take()).find(&mut heeds)
        });
        first.filter(|sight| sight.gap <= horizon)
    }

    /// The vehicle in front.
    pub fn leader(self, me: &Mover) -> Option<Sight<'a>> {
        self.first_ahead(me, me.place, |sight| matches!(sight.presence, Presence::Centre | Presence::Edge))
    }

    /// The nearest vehicle on any way that leads to `place`.
    pub fn follower(self, me: &Mover, place: Place) -> Option<Sight<'a>> {
        let along = self.network[place.track.lane].length - place.along;
        let behind =
            self.nearest_from(me, Stretch { track: place.track.reversed(), start: -along }, along, LANES_BEHIND);
        behind.map(|sight| Sight { speed: -sight.speed, ..sight })
    }

    fn nearest_from(self, me: &Mover, stretch: Stretch, after: f64, lanes_left: u32) -> Option<Sight<'a>> {
        self.sights(me, stretch, after, None).find(|sight| sight.mover.is_some()).or_else(|| {
            let start = stretch.start + self.network[stretch.track.lane].length;
            let onward = self.network.next(stretch.track).iter().filter(|_| start < REAR_SIGHT && lanes_left > 0);
            let found = onward.filter_map(|&track| {
                self.nearest_from(me, Stretch { track, start }, f64::NEG_INFINITY, lanes_left - 1)
            });
            found.min_by(|a, b| a.gap.total_cmp(&b.gap))
        })
    }

    /// The others on one stretch from `after` on, nearest first. `rank` is the mover's own there, and saves a search.
    #[inline]
    pub fn sights(
        self,
        me: &Mover,
        Stretch { track, start }: Stretch,
        after: f64,
        rank: Option<NonZeroU32>,
    ) -> impl Iterator<Item = Sight<'a>> {
        let (lane, occupants) = (&self.network[track.lane], &self.occupancy.load(track.lane).occupants);
        let metres = lane.oriented(track, after);
        let first = match (rank, track.is_backward) {
            (Some(rank), false) => rank.get() as usize,
            (Some(rank), true) => occupants.len() + 1 - rank.get() as usize,
            (None, false) => occupants.partition_point(|occupant| occupant.metres < metres),
            (None, true) => occupants.len() - occupants.partition_point(|occupant| occupant.metres <= metres),
        };
        let order = (first..occupants.len())
            .map(move |index| if track.is_backward { occupants.len() - 1 - index } else { index });
        let sights = order.map(move |index| self.sight_of(me, Stretch { track, start }, &occupants[index]));
        sights.filter(|sight| sight.mover.is_none_or(|mover| mover.handle != me.handle))
    }

    /// The quick way to the first ahead, if that is on the mover's own lane.
    #[inline(always)]
    pub fn next_in_lane(self, me: &Mover) -> Option<Sight<'a>> {
        let Place { track, along, .. } = me.place;
        let index = me.rank?.get().wrapping_sub(if track.is_backward { 2 } else { 0 });
        let occupant = self.occupancy.load(track.lane).occupants.get(index as usize)?;
        Some(self.sight_of(me, Stretch { track, start: -along }, occupant))
    }

    #[inline(always)]
    fn sight_of(self, me: &Mover, Stretch { track, start }: Stretch, occupant: &Occupant) -> Sight<'a> {
        Sight {
            gap: start + self.network[track.lane].oriented(track, occupant.metres)
                - occupant.half_length
                - me.half_length,
            speed: track.sign() * occupant.velocity,
            length: 2.0 * occupant.half_length,
            presence: occupant.presence,
            mover: self.occupancy.movers.get(occupant.slot as usize),
        }
    }

    /// The stop lines of one stretch, each with its distance from the mover's centre. Only lawful traffic faces them.
    #[inline]
    pub fn lines(self, Stretch { track, start }: Stretch) -> impl Iterator<Item = (f64, &'a StopLine)> {
        let lines = self.occupancy.load(track.lane).lines.iter().filter(move |_| self.is_lawful(track));
        lines.map(move |line| (start + self.network[track.lane].oriented(track, line.metres), line))
    }

    fn is_lawful(self, track: Track) -> bool {
        self.network.track(track.lane) == track
    }

    /// The nearest light that the mover's front has not passed, and that `counts`, with its distance from that front.
    #[inline]
    pub fn first_light(self, me: &Mover, counts: impl Fn(f64, &StopLine) -> bool) -> Option<(f64, &'a StopLine)> {
        self.network.walk(me.place, me.turns(), me.sight()).find_map(|stretch| {
            let lines = self.lines(stretch).map(|(distance, line)| (distance - me.half_length, line));
            lines
                .filter(|&(distance, line)| (0.0..=me.sight()).contains(&distance) && counts(distance, line))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        })
    }

    /// The distance to the light at which a driver who obeys lights will stop.
    #[inline]
    pub fn stopping_light(self, me: &Mover) -> Option<f64> {
        let stops = |distance, line: &StopLine| match line.colour {
            Colour::Green => false,
            Colour::Yellow => me.can_stop(distance, FIRM_BRAKING.max(me.model.braking)),
            Colour::Red => true,
        };
        self.first_light(me, stops).map(|(distance, _)| distance)
    }
}
