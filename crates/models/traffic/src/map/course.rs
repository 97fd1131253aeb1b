//! Where a vehicle is going: along its route, and after that at random.
//!
//! Each random turn follows from a key, so anyone can look any distance ahead, and the vehicle will go that way.

use std::sync::Arc;

use super::route::Leg;
use super::{Network, Place, Route, Side, Track};

#[derive(Clone, Default)]
pub struct Course {
    /// Settles the next random turn.
    pub key: u64,
    route: Option<Arc<Route>>,
    /// The leg that it was last on.
    leg: usize,
}

/// The turns that are still to come.
#[derive(Clone, Copy)]
pub struct Turns<'a> {
    key: u64,
    /// From the present one on.
    legs: &'a [Leg],
    random_turns: u32,
    /// Whether it will change lane where its route needs that.
    changes_lane: bool,
}

/// One track of a way.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub track: Track,
    /// From where the way begins to where the track starts, so below zero for the first.
    pub start: f64,
}

/// How far questions about a vehicle's way are answered, where that is random.
const FORESEEN_TURNS: u32 = 8;

/// Lanes may have no length, so a walk is bounded by their number too.
const MOST_STRETCHES: usize = 100_000;

/// A driver makes for the right lane this many metres before it is needed.
pub const PREPARING: f64 = 300.0;

/// The key of a course that takes the straightest way wherever it has no route.
const STRAIGHT_ON: u64 = u64::MAX;

impl Course {
    pub fn straight_on() -> Self {
        Self { key: STRAIGHT_ON, ..Self::default() }
    }

    pub fn follow(&mut self, route: Option<Route>) {
        self.route = route.map(Arc::new);
        self.leg = 0;
    }

    /// The same as `clone_from`, without counting references to a route that it already has.
    #[inline(always)]
    pub fn copy(&mut self, other: &Self) {
        self.key = other.key;
        self.leg = other.leg;
        if self.route.as_ref().map(Arc::as_ptr) != other.route.as_ref().map(Arc::as_ptr) {
            self.route.clone_from(&other.route);
        }
    }

    #[inline]
    pub fn turns(&self, track: Track) -> Turns<'_> {
        let legs = self.legs();
        let legs = if legs.first().is_some_and(|leg| leg.reach(track).is_some()) { legs } else { &[] };
        Turns { key: self.key, legs, random_turns: 0, changes_lane: false }
    }

    /// Takes the next turn.
    pub fn advance(&mut self, network: &Network, track: Track) -> Option<Track> {
        let mut turns = self.turns(track);
        let next = turns.take(network, track)?;
        self.key = turns.key;
        self.leg += usize::from(self.legs().get(1).is_some_and(|leg| leg.reach(next).is_some()));
        Some(next)
    }

    /// For a vehicle that someone else has moved.
    pub fn catch_up(&mut self, track: Track) {
        self.leg += self.legs().iter().position(|leg| leg.reach(track).is_some()).unwrap_or(0);
    }

    /// Whether it has left its route before the end.
    pub fn is_lost(&self, track: Track) -> bool {
        matches!(self.legs(), [present, _, ..] if present.reach(track).is_none())
    }

    #[inline]
    fn legs(&self) -> &[Leg] {
        self.route.as_ref().map_or(&[], |route| &route.0[self.leg..])
    }

    /// How far past the end of a track it can go without changing lane.
    #[inline]
    pub fn reach(&self, network: &Network, track: Track) -> f64 {
        self.legs().first().and_then(|leg| leg.reach(track)).unwrap_or(network[track.lane].reach)
    }

    #[inline]
    pub fn room(&self, network: &Network, place: Place) -> f64 {
        network[place.track.lane].length - place.along + self.reach(network, place.track)
    }

    /// The side to which it will soon have to change.
    #[inline]
    pub fn needed_change(&self, network: &Network, place: Place) -> Option<Side> {
        if self.room(network, place) > PREPARING {
            return None;
        }
        let reach = |track: &Track| self.reach(network, *track).min(PREPARING);
        let distance = |track: &Track| track.lane.0.abs_diff(place.track.lane.0);
        let best = network
            .abreast(place.track)
            .max_by(|a, b| reach(a).total_cmp(&reach(b)).then(distance(b).cmp(&distance(a))))?;
        // Lanes side by side differ a little in length.
        let is_better = reach(&best) > 1.1 * reach(&place.track).max(0.0) + 1.0;
        is_better.then_some(if (best.lane > place.track.lane) != best.is_backward { Side::Left } else { Side::Right })
    }

    /// The way that it means to go, with the changes of lane that its route needs, as far as that can be foreseen.
    pub fn foreseen<'a>(&'a self, network: &'a Network, place: Place) -> impl Iterator<Item = Stretch> {
        let turns = self.intended(place.track);
        // Enough to come round a loop once.
        let most = network.lane_count() + turns.legs.len() + 1;
        network.walk_while(place, turns, |_, turns| turns.random_turns <= FORESEEN_TURNS).take(most)
    }

    pub fn intended(&self, track: Track) -> Turns<'_> {
        Turns { changes_lane: true, ..self.turns(track) }
    }
}

impl Turns<'_> {
    #[inline(always)]
    fn take(&mut self, network: &Network, track: Track) -> Option<Track> {
        match (self.legs, network.next(track)) {
            ([], &[only_way_on]) => Some(only_way_on),
            _ => self.choose(network, track),
        }
    }

    fn choose(&mut self, network: &Network, track: Track) -> Option<Track> {
        if let [_, rest @ ..] = self.legs
            && let Some(leg) = rest.first()
        {
            let mut tracks = network.abreast(track).take(if self.changes_lane { usize::MAX } else { 1 });
            if let Some((next, _)) = tracks.find_map(|track| leg.entry(network, track)) {
                self.legs = rest;
                return Some(next);
            }
        }
        self.legs = &[];
        let mut options = network.next(track);
        if options.is_empty() && self.changes_lane {
            options = network.abreast(track).map(|track| network.next(track)).find(|options| !options.is_empty())?;
        }
        if options.len() > 1 && self.key == STRAIGHT_ON {
            return straightest(network, track, options);
        }
        if options.len() > 1 {
            // Knuth's generator for MMIX. Its high bits are the good ones.
            self.key = self.key.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            self.random_turns += 1;
        }
        options.get((((self.key >> 32) * options.len() as u64) >> 32) as usize).copied()
    }
}

#[cold]
fn straightest(network: &Network, track: Track, options: &[Track]) -> Option<Track> {
    let at_end =
        |track: Track| network.station(Place { track, along: network[track.lane].length, offset: 0.0 }).tangent;
    let straightness = |option: &Track| at_end(*option).dot(at_end(track));
    options.iter().copied().max_by(|a, b| straightness(a).total_cmp(&straightness(b)))
}

impl Network {
    /// The tracks ahead that start within `horizon`, and the present one.
    #[inline]
    pub fn walk<'a>(&'a self, place: Place, turns: Turns<'a>, horizon: f64) -> impl Iterator<Item = Stretch> + use<'a> {
        self.walk_while(place, turns, move |start, _| start <= horizon)
    }

    #[inline]
    fn walk_while<'a, F: Fn(f64, &Turns) -> bool>(
        &'a self,
        place: Place,
        turns: Turns<'a>,
        goes_on: F,
    ) -> impl Iterator<Item = Stretch> + use<'a, F> {
        Walk { network: self, turns, stretch: Stretch { track: place.track, start: -place.along }, count: 0, goes_on }
    }
}

/// The stretches of a way. `goes_on` is given the start of each but the first, and says whether to take it.
struct Walk<'a, F> {
    network: &'a Network,
    turns: Turns<'a>,
    stretch: Stretch,
    count: usize,
    goes_on: F,
}

impl<F: Fn(f64, &Turns) -> bool> Iterator for Walk<'_, F> {
    type Item = Stretch;

    #[inline(always)]
    fn next(&mut self) -> Option<Stretch> {
        self.count += 1;
        if self.count > 1 {
            let start = self.stretch.start + self.network[self.stretch.track.lane].length;
            if self.count > MOST_STRETCHES || !(self.goes_on)(start, &self.turns) {
                return None;
            }
            self.stretch = Stretch { track: self.turns.take(self.network, self.stretch.track)?, start };
        }
        Some(self.stretch)
    }
}
