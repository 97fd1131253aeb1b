//! A road user's one pose, and what guides it. Its lane and its offset follow from that pose.

mod along_lane;
mod along_path;
mod steering;
mod travel;

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use sdl::Vec3;
use sdl_basics::{direction, in_plan, left_of, wrapped};

use crate::map::{Course, HEADROOM, Network, Place, Track};
pub use along_lane::{LaneGuide, Passage};
pub use along_path::{PathGuide, Timetable};
pub use steering::{Shift, Sideways, Steering};
pub use travel::{DONE, Easing, FASTEST, HARDEST, Travel};

#[derive(Clone, Default)]
pub struct Motion {
    /// Of its centre.
    pub position: Vec3,
    pub heading: f64,
    /// The unit vector of that heading.
    pub forward: Vec3,
    /// The point that follows the guide, from its centre: ahead, to the left and up.
    pub reference: Vec3,
    pub guide: Guide,
    /// Which way it turns at junctions.
    pub course: Course,
    /// Its centre, on the lane under it or else on the nearest. `None` if there is no road.
    pub place: Option<Place>,
    /// The `s` of that.
    pub s: f64,
    pub is_on_road: bool,
}

#[derive(Clone, Default)]
pub enum Guide {
    /// It goes straight on.
    #[default]
    Free,
    Lane(LaneGuide),
    Path(Box<PathGuide>),
}

/// In metres. In a junction, a road user is expected on the lanes of its way within this distance.
const EXPECTED_WITHIN: f64 = 50.0;

/// In metres. A point that is no further outside a lane is on it.
const EDGE: f64 = 1e-6;

impl Motion {
    #[inline]
    pub fn lane_guide(&self) -> Option<&LaneGuide> {
        if let Guide::Lane(guide) = &self.guide { Some(guide) } else { None }
    }

    #[inline]
    pub fn lane_guide_mut(&mut self) -> Option<&mut LaneGuide> {
        if let Guide::Lane(guide) = &mut self.guide { Some(guide) } else { None }
    }

    #[inline]
    pub fn path_guide(&self) -> Option<&PathGuide> {
        if let Guide::Path(guide) = &self.guide { Some(guide) } else { None }
    }

    pub fn reference_position(&self) -> Vec3 {
        self.position + self.to_reference()
    }

    fn to_reference(&self) -> Vec3 {
        self.forward * self.reference.x
            + left_of(self.forward) * self.reference.y
            + Vec3::new(0.0, 0.0, self.reference.z)
    }

    /// The direction in which a positive speed takes it. Only a path with headings of its own makes that another.
    #[inline]
    pub fn direction_of_travel(&self) -> Vec3 {
        self.path_guide().map_or(self.forward, |guide| guide.node.tangent * guide.sense())
    }

    pub fn put_centre(&mut self, position: Vec3, heading: f64) {
        self.position = position;
        self.heading = heading;
        self.forward = direction(heading);
    }

    pub fn put_reference(&mut self, point: Vec3, heading: f64) {
        self.put_centre(point, heading);
        self.position = point - self.to_reference();
    }

    /// Works out the pose from the guide, and the lane from the pose.
    #[inline(always)]
    pub fn follow_guide(&mut self, network: &Network) {
        let Guide::Lane(guide) = &self.guide else { return self.follow_path_or_none(network) };
        let place = guide.place;
        let station = network.station(place);
        let is_plain = guide.steering.is_none() && self.reference == Vec3::ZERO;
        if !is_plain || place.offset.abs() > network.width(place) / 2.0 {
            self.put_reference(station.position, station.heading_with(guide.lean));
            return self.locate(network, Some(place));
        }
        let heading = station.heading();
        if heading != self.heading {
            self.heading = heading;
            self.forward = if heading == station.tangent_heading { station.tangent } else { direction(heading) };
        }
        self.position = station.position;
        self.place = Some(place);
        self.s = station.s;
        self.is_on_road = true;
    }

    #[inline(never)]
    fn follow_path_or_none(&mut self, network: &Network) {
        if let Some(guide) = self.path_guide() {
            let faces_its_start = guide.is_backward && !guide.line.has_own_headings;
            let heading = if faces_its_start { wrapped(guide.node.heading + PI) } else { guide.node.heading };
            self.put_reference(guide.node.point, heading);
        }
        self.locate(network, None);
    }

    /// Goes straight on. Over a road, it keeps its height above the surface.
    pub fn go_straight(&mut self, network: &Network, distance: f64) {
        let surface = |motion: &Self| {
            let place = motion.place.filter(|_| motion.is_on_road)?;
            Some(network[network[place.track.lane].road].elevation.at(motion.s))
        };
        let before = surface(self);
        self.position = self.position + self.forward * distance;
        self.locate(network, None);
        if let (Some(before), Some(after)) = (before, surface(self)) {
            self.position.z += after - before;
        }
    }

    /// Finds the lane under the centre. It tries first the lane that it `follows`, or else the one that it was on.
    #[inline(never)]
    pub fn locate(&mut self, network: &Network, follows: Option<Place>) {
        self.locate_centre(network, follows.map(|reference| self.centre_near(network, reference)));
    }

    /// The same, where the centre is known as a place on some lane of the right section.
    pub fn locate_centre(&mut self, network: &Network, follows: Option<Place>) {
        if !network.has_roads() {
            self.place = None;
            self.is_on_road = false;
            return;
        }
        let near = match follows {
            Some(place) => Some(network.on_own_lane(place)),
            None => self.place.and_then(|earlier| self.still_on_its_road(network, earlier)),
        };
        let is_under = |place: &Place| place.offset.abs() <= network.width(*place) / 2.0 + EDGE;
        let mut found = near.filter(is_under).map(|place| (place, true));
        if found.is_none() {
            let way =
                follows.or(self.place).map(|from| network.walk(from, self.course.turns(from.track), EXPECTED_WITHIN));
            let expected: Vec<_> = way.into_iter().flatten().map(|stretch| stretch.track.lane).collect();
            found = network.place_of_box(self.position, self.forward, &expected);
        }
        self.is_on_road = found.is_some_and(|(_, is_under)| is_under);
        self.place = found.map(|(place, _)| place);
        if let Some(place) = self.place {
            self.s = network[place.track.lane].s_at(place.track, place.along);
        }
    }

    /// The centre, from the place of the reference point. It may be on the track before or after that.
    fn centre_near(&self, network: &Network, reference: Place) -> Place {
        if self.reference == Vec3::ZERO {
            return reference;
        }
        let mut place = network.project(self.position, reference);
        let length = network[place.track.lane].length;
        if place.along > length
            && let Some(next) = network.walk(place, self.course.turns(place.track), 0.0).nth(1)
        {
            place = Place { track: next.track, along: place.along - length, ..place };
        } else if place.along < 0.0
            && let Some(track) = self.came_from(network, place.track)
        {
            place = Place { track, along: place.along + network[track.lane].length, ..place };
        }
        place
    }

    fn came_from(&self, network: &Network, track: Track) -> Option<Track> {
        self.lane_guide().and_then(|guide| guide.came_from).or_else(|| network.previous(track).next())
    }

    /// Saves a search of the map, where lanes cannot overlap.
    fn still_on_its_road(&self, network: &Network, earlier: Place) -> Option<Place> {
        let lane = &network[earlier.track.lane];
        if !self.is_on_road || lane.in_junction {
            return None;
        }
        let place = network.project(self.position, earlier);
        let station = network.station(place);
        let away = station.position - self.position;
        if !(0.0..=lane.length).contains(&place.along) || in_plan(away).norm() > EDGE || away.z.abs() >= HEADROOM {
            return None;
        }
        Some(network.on_own_lane(if station.tangent.dot(self.forward) < 0.0 { network.turned(place) } else { place }))
    }

    /// Whether it is on a lane, and points within 45 degrees of that.
    pub fn is_along_a_lane(&self, network: &Network) -> bool {
        let is_aligned = |place| network.station(place).tangent.dot(self.forward) > FRAC_1_SQRT_2;
        self.is_on_road && self.place.is_some_and(is_aligned)
    }

    /// Follows a lane from where it stands, and steers to an offset from it. `centre` is its centre on that lane.
    pub fn join_lane(&mut self, network: &Network, centre: Place, target: Option<f64>) {
        let is_elsewhere = in_plan(network.station(centre).position - self.reference_position()).norm() > EDGE;
        let place = if is_elsewhere { network.project(self.reference_position(), centre) } else { centre };
        let lean = network.station(place).lean_for(self.heading);
        let steering = Steering::holding(target.unwrap_or(place.offset));
        let earlier = self.lane_guide().map(|guide| guide.place.track);
        let came_from = network.previous(place.track).find(|&before| Some(before) == earlier);
        let mut guide = LaneGuide { came_from, ..LaneGuide::new(place) };
        if lean.abs() > 1e-9 || !steering.is_idle(place.offset) {
            guide.lean = lean;
            guide.steering = Some(Box::new(steering));
        }
        self.course.catch_up(place.track);
        self.guide = Guide::Lane(guide);
    }
}
