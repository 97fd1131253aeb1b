//! Distances along a vehicle's way.

use sdl::Fault;

use crate::map::{LaneId, Network, Place, Stretch};
use crate::occupancy::Mover;

/// How two vehicles stand to each other.
pub struct Relation {
    /// Between their centres; negative if the second is behind.
    pub distance: f64,
    /// Half of both lengths.
    pub bodies: f64,
    /// Of the second, in the first one's direction.
    pub speed: f64,
}

impl Relation {
    /// Between their facing bumpers, and zero while they are alongside.
    pub fn gap(&self) -> f64 {
        (self.distance.abs() - self.bodies).max(0.0).copysign(self.distance) + 0.0
    }
}

impl Mover {
    /// The distance to where it will be abreast of a place, and whether it then faces the same way.
    ///
    /// A place that is up to `slack` behind counts, and is not looked for on the next lap.
    pub fn distance_to(&self, network: &Network, goal: Place, slack: f64) -> Option<(f64, bool)> {
        let (lane, here) = (&network[goal.track.lane], self.place);
        let s = lane.s_at(goal.track, goal.along);
        let behind = self.came_from.filter(|_| here.along < slack);
        let behind = behind.map(|track| Stretch { track, start: -here.along - network[track.lane].length });
        let stretches = behind.into_iter().chain(self.course.foreseen(network, here));
        let abreast = stretches.filter(|stretch| network[stretch.track.lane].section == lane.section);
        let mut found = abreast.map(|Stretch { track, start }| {
            (start + network[track.lane].along_at(track, s), track.is_backward == goal.track.is_backward)
        });
        found.find(|(distance, _)| *distance >= -slack - 1e-9)
    }

    /// `None` if neither is on the other's way. On a loop, the other is taken to be on the nearer side.
    pub fn relation(&self, network: &Network, other: &Self) -> Option<Relation> {
        let ahead = self.distance_to(network, other.place, 0.0);
        // Any way round leads over the rest of their lane first.
        let rest = network[other.place.track.lane].length - other.place.along;
        let is_just_ahead = self.place.track == other.place.track && self.place.along < other.place.along;
        if let Some(found) = ahead.filter(|&(distance, _)| is_just_ahead && distance < rest) {
            return Some(self.related(other, found));
        }
        let following = other.distance_to(network, self.place, 0.0).filter(|(_, is_same_way)| *is_same_way);
        // One that has passed in the other direction is on neither's way.
        let behind = following.or_else(|| {
            let passed = self.turned(network).distance_to(network, other.place, 0.0);
            passed.filter(|(_, faces_away)| *faces_away).map(|(distance, _)| (distance, false))
        });
        let nearer = ahead.into_iter().chain(behind.map(|(distance, is_same_way)| (-distance, is_same_way)));
        nearer.min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).map(|found| self.related(other, found))
    }

    /// The same, if the other is ahead. On a loop, one that is in sight is, even if it is nearer behind.
    pub fn relation_ahead(&self, network: &Network, other: &Self) -> Option<Relation> {
        let in_sight = self.distance_to(network, other.place, 0.0).filter(|(distance, _)| *distance <= self.sight());
        let nearer = || self.relation(network, other).filter(|relation| relation.distance >= 0.0);
        in_sight.map(|found| self.related(other, found)).or_else(nearer)
    }

    fn related(&self, other: &Self, (distance, is_same_way): (f64, bool)) -> Relation {
        let speed = if is_same_way { other.speed } else { -other.speed };
        Relation { distance, bodies: self.half_length + other.half_length, speed }
    }

    fn turned(&self, network: &Network) -> Self {
        let Place { track, along, offset } = self.place;
        let place = Place { track: track.reversed(), along: network[track.lane].length - along, offset: -offset };
        Self { place, came_from: None, ..self.clone() }
    }

    /// The centre of the lane, at a distance along its way. Behind it, that is the way that it came.
    pub fn ahead(&self, network: &Network, distance: f64) -> Result<Place, Fault> {
        let holds = |distance: f64| {
            move |stretch: &Stretch| distance <= stretch.start + network[stretch.track.lane].length + 1e-9
        };
        let found = if distance >= -self.place.along {
            let stretch =
                network.walk(self.place, self.course.intended(self.place.track), distance).find(holds(distance));
            stretch.map(|Stretch { track, start }| Place { track, along: distance - start, offset: 0.0 })
        } else {
            self.came_from.or_else(|| network.previous(self.place.track).next()).and_then(|track| {
                let (back, rest) =
                    (Place { track: track.reversed(), ..Place::default() }, -distance - self.place.along);
                let Stretch { track, start } =
                    network.walk(back, self.course.turns(back.track), rest).find(holds(rest))?;
                Some(Place { track: track.reversed(), along: network[track.lane].length - (rest - start), offset: 0.0 })
            })
        };
        let side = if distance < 0.0 { "behind" } else { "ahead of" };
        found.ok_or_else(|| format!("there is no road {} m {side} it", distance.abs()).into())
    }

    /// Where its way next crosses or joins another's, as a place on each.
    pub fn conflict(&self, network: &Network, other: &Self) -> Option<[Place; 2]> {
        let theirs: Vec<_> = other.course.foreseen(network, other.place).collect();
        self.course.foreseen(network, self.place).find_map(|Stretch { track, start }| {
            let is_ahead_of_them = |lane: LaneId, along: f64| {
                theirs.iter().any(|stretch| stretch.track.lane == lane && stretch.start + along >= 0.0)
            };
            let zones = network.zones(track).iter().filter(|zone| !zone.is_split && start + zone.crossing.0 >= 0.0);
            let zones = zones.filter(|zone| is_ahead_of_them(zone.other.lane, zone.crossing.1));
            let places = zones.map(|zone| {
                [(track, zone.crossing.0), (zone.other, zone.crossing.1)].map(|(track, along)| Place {
                    track,
                    along,
                    offset: 0.0,
                })
            });
            // Ways that only pass close by have a zone too.
            let meet = |[a, b]: &[Place; 2]| {
                (network.pose(*a).position - network.pose(*b).position).norm() < self.half_width + other.half_width
            };
            places.filter(meet).min_by(|a, b| a[0].along.total_cmp(&b[0].along))
        })
    }
}
