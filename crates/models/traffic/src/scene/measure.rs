//! Distances along a road user's way.

use std::sync::Arc;

use sdl::{Fault, Vec3};
use sdl_basics::left_of;

use super::{Mover, SomeMover, Way};
use crate::line::Line;
use crate::map::{HEADROOM, LaneId, Network, Overlap, Place, Stretch};

/// How a second box stands to a road user, along that one's way.
pub struct Relation {
    /// Between their centres; negative if the second is behind.
    pub distance: f64,
    /// Half of both lengths.
    pub bodies: f64,
    /// The part of the second's velocity that goes along that way.
    pub speed: f64,
}

/// The same beside a path or a straight way, with how far the box is to the left of it.
pub struct Beside {
    pub relation: Relation,
    pub offset: f64,
    pub half_width: f64,
}

/// Somewhere that a road user is to get to.
#[derive(Clone)]
pub struct Target {
    pub point: Vec3,
    /// For one that follows lanes.
    pub place: Option<Place>,
    /// The last path that was searched for it, and its `s` there.
    on_path: Option<(Arc<Line>, f64)>,
}

/// In metres. Where ways overlap, a box counts on a road user's own way if it is this near to that.
const NEAR_ITS_WAY: f64 = 10.0;

impl Relation {
    /// Between their facing bumpers, and zero while they are alongside.
    pub fn gap(&self) -> f64 {
        (self.distance.abs() - self.bodies).max(0.0).copysign(self.distance) + 0.0
    }
}

impl Target {
    pub fn new(point: Vec3, place: Option<Place>) -> Self {
        Self { point, place, on_path: None }
    }
}

/// The distance along a way to where one of its stretches is abreast of a place in the same section of the road.
#[inline(always)]
fn distance_on(network: &Network, Stretch { track, start }: Stretch, goal: Place) -> f64 {
    let lane = &network[goal.track.lane];
    let s = lane.s_at(goal.track, goal.along);
    let beyond = goal.along - goal.along.clamp(0.0, lane.length);
    start + network[track.lane].along_at(track, s) + beyond * track.sign() * goal.track.sign()
}

impl Mover {
    fn goes_by_lanes(&self) -> bool {
        matches!(self.way(), Way::Lanes(_) | Way::NearLanes)
    }

    /// Its own speed along its way.
    pub fn speed_on_its_way(&self) -> f64 {
        if self.goes_by_lanes() { self.lane_speed() } else { self.speed }
    }

    /// The distance to where it will be abreast of a place, and whether it then faces the same way.
    ///
    /// A place that is up to `slack` behind counts, and is not looked for on the next lap.
    pub fn distance_to(&self, network: &Network, goal: Place, slack: f64) -> Option<(f64, bool)> {
        let behind = self.came_from.filter(|_| self.place.along < slack);
        let behind = behind.map(|track| Stretch { track, start: -self.place.along - network[track.lane].length });
        let stretches = behind.into_iter().chain(self.course.foreseen(network, self.place));
        stretches
            .filter(|stretch| network[stretch.track.lane].section == network[goal.track.lane].section)
            .map(|stretch| (distance_on(network, stretch, goal), stretch.track.is_backward == goal.track.is_backward))
            .find(|&(distance, _)| distance >= -slack - 1e-9)
    }

    /// How far its centre has to go forwards until it is abreast of a target. Off lanes, that may be negative.
    pub fn distance_to_target(&self, network: &Network, target: &mut Target, slack: f64) -> Option<f64> {
        match self.way() {
            Way::Lanes(_) | Way::NearLanes => {
                let place = target.place.or_else(|| self.place_on_its_way(network, target.point, NEAR_ITS_WAY))?;
                target.place = Some(place);
                Some(self.distance_to(network, place, slack)?.0)
            }
            Way::Path { line, s, sense, .. } => {
                target.on_path.take_if(|(searched, _)| !Arc::ptr_eq(searched, line));
                let search = || (line.clone(), line.project(target.point, s - slack..f64::INFINITY).0);
                Some((target.on_path.get_or_insert_with(search).1 - s) * sense + self.reference())
            }
            Way::Straight => Some((target.point - self.body.position).dot(self.body.forward)),
        }
    }

    /// A point as a place on the nearest lane within a radius that its way leads along, or has just led.
    fn place_on_its_way(&self, network: &Network, point: Vec3, radius: f64) -> Option<Place> {
        let mut spots = network.spots(point, radius);
        spots.retain(|spot| spot.height < HEADROOM);
        spots.sort_by(|a, b| a.miss.total_cmp(&b.miss));
        let mut places = spots.into_iter().map(|spot| {
            let place = network.place_of(spot, false);
            Place { along: place.along + spot.beyond, ..place }
        });
        places.find(|&place| self.distance_to(network, place, radius).is_some())
    }

    /// `None` if neither is on the other's way. On a loop, the other is taken to be on the nearer side.
    #[inline(always)]
    pub fn relation(&self, network: &Network, other: &Self) -> Option<Relation> {
        match self.distance_just_ahead(network, other) {
            Some(distance) => Some(self.related(other, (distance, true))),
            None => self.search_for_a_relation(network, other),
        }
    }

    /// The distance to one that is ahead on the same track, as most leaders are, unless a way round could be shorter.
    #[inline(always)]
    fn distance_just_ahead(&self, network: &Network, other: &Self) -> Option<f64> {
        let Place { track, along, .. } = self.place;
        let is_ahead = track == other.place.track && 0.0 <= along && along < other.place.along;
        if !is_ahead || !self.goes_by_lanes() || !other.has_place() {
            return None;
        }
        let distance = distance_on(network, Stretch { track, start: -along }, other.place);
        // Any way round leads over the rest of their lane first.
        (0.0..network[track.lane].length - other.place.along).contains(&distance).then_some(distance)
    }

    #[inline(never)]
    fn search_for_a_relation(&self, network: &Network, other: &Self) -> Option<Relation> {
        if !self.goes_by_lanes() {
            return Some(self.beside_its_line(other).relation);
        }
        let other = self.on_its_way(network, other)?;
        let ahead = self.distance_to(network, other.place, 0.0);
        let following = other.distance_to(network, self.place, 0.0).filter(|(_, is_same_way)| *is_same_way);
        // One that has passed in the other direction is on neither's way.
        let behind = following.or_else(|| {
            let turned = Self { place: network.turned(self.place), came_from: None, ..self.clone() };
            let passed = turned.distance_to(network, other.place, 0.0);
            passed.filter(|(_, faces_away)| *faces_away).map(|(distance, _)| (distance, false))
        });
        let nearer = ahead.into_iter().chain(behind.map(|(distance, is_same_way)| (-distance, is_same_way)));
        nearer.min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).map(|found| self.related(&other, found))
    }

    /// The same, if the other is ahead. On a loop, one that is in sight is, even if it is nearer behind.
    pub fn relation_ahead(&self, network: &Network, other: &Self) -> Option<Relation> {
        if self.goes_by_lanes() {
            let other = self.on_its_way(network, other)?;
            if let Some(found) = self.distance_to(network, other.place, 0.0).filter(|found| found.0 <= self.sight()) {
                return Some(self.related(&other, found));
            }
        }
        self.relation(network, other).filter(|relation| relation.distance >= 0.0)
    }

    /// The other, with a place. Where lanes overlap, that is one on this mover's own way if it can be.
    fn on_its_way<'a>(&self, network: &Network, other: &'a Self) -> Option<SomeMover<'a>> {
        let position = other.body.position;
        let own = match other.has_place() {
            true => other.place,
            false => network.place_of_box(position, other.body.forward, &[])?.0,
        };
        let lane = &network[own.track.lane];
        let may_overlap = lane.in_junction || !network.zones(own.track).is_empty() || !other.follows_lanes();
        let mut place = None;
        if may_overlap && lane.road != network[self.place.track.lane].road {
            // One that keeps to another lane counts only while its box is on this way.
            let radius = if other.follows_lanes() { other.half_width } else { NEAR_ITS_WAY };
            if self.distance_to(network, own, radius).is_none() {
                place = self.place_on_its_way(network, position, radius);
            }
        }
        if place.is_none() && other.has_place() {
            return Some(SomeMover::Kept(other));
        }
        Some(SomeMover::new(Self::loose(other.handle, other.body, other.velocity(), place.or(Some(own)), network)))
    }

    fn related(&self, other: &Self, (distance, is_same_way): (f64, bool)) -> Relation {
        let speed = if is_same_way { other.lane_speed() } else { -other.lane_speed() };
        Relation { distance, bodies: self.half_length + other.half_length, speed }
    }

    /// For one that goes along a path, or straight on.
    pub fn beside_its_line(&self, other: &Self) -> Beside {
        let between = other.body.position - self.body.position;
        let (distance, offset, along) = match self.way() {
            Way::Path { line, s, sense, .. } => {
                let (there, offset) = line.project(other.body.position, s - self.sight()..s + self.sight());
                ((there - s) * sense + self.reference(), offset * sense, line.at(there).tangent * *sense)
            }
            _ => (between.dot(self.body.forward), between.dot(left_of(self.body.forward)), self.body.forward),
        };
        let outline = other.body.outline();
        let bodies = self.body.size.x / 2.0 + outline.reach(along);
        let relation = Relation { distance, bodies, speed: other.velocity().dot(along) };
        Beside { relation, offset, half_width: outline.reach(left_of(along)) }
    }

    /// The centre of the lane that it is on, at a distance along its way. Behind it, that is the way that it came.
    pub fn ahead(&self, network: &Network, distance: f64) -> Result<Place, Fault> {
        let here = network.on_own_lane(self.place);
        let holds = |distance: f64| {
            move |stretch: &Stretch| distance <= stretch.start + network[stretch.track.lane].length + 1e-9
        };
        let found = if distance >= -here.along {
            let stretch = network.walk(here, self.course.intended(here.track), distance).find(holds(distance));
            stretch.map(|Stretch { track, start }| Place { track, along: distance - start, offset: 0.0 })
        } else {
            let came_from = self.came_from.filter(|_| here.track == self.place.track);
            came_from.or_else(|| network.previous(here.track).next()).and_then(|track| {
                let back = Place { track: track.reversed(), ..Place::default() };
                let rest = -distance - here.along;
                let Stretch { track, start } =
                    network.walk(back, self.course.turns(back.track), rest).find(holds(rest))?;
                Some(network.turned(Place { track, along: rest - start, offset: 0.0 }))
            })
        };
        let side = if distance < 0.0 { "behind" } else { "ahead of" };
        found.ok_or_else(|| format!("there is no road {} m {side} it", distance.abs()).into())
    }

    /// Where its way next crosses or joins another's, as a place on each.
    pub fn conflict(&self, network: &Network, other: &Self) -> Option<[Place; 2]> {
        let theirs: Vec<_> = other.course.foreseen(network, other.place).collect();
        let is_ahead_of_them = |lane: LaneId, along: f64| {
            theirs.iter().any(|stretch| stretch.track.lane == lane && stretch.start + along >= 0.0)
        };
        for Stretch { track, start } in self.course.foreseen(network, self.place) {
            let mut first: Option<[Place; 2]> = None;
            for zone in network.zones(track).iter().filter(|zone| zone.overlap == Overlap::Meet) {
                let (here, there) = zone.crossing;
                // Ways that only pass close by have a zone too.
                let apart = (network.centre(track, here) - network.centre(zone.other, there)).norm();
                let is_to_come = start + here >= 0.0 && is_ahead_of_them(zone.other.lane, there);
                if is_to_come
                    && apart < self.half_width + other.half_width
                    && first.is_none_or(|[own, _]| here < own.along)
                {
                    first = Some([(track, here), (zone.other, there)].map(|(track, along)| Place {
                        track,
                        along,
                        offset: 0.0,
                    }));
                }
            }
            if first.is_some() {
                return first;
            }
        }
        None
    }
}
