//! Places on a road: as scripts name them, as drivers count them, and as points.

use std::f64::consts::{PI, TAU};

use sdl::{Fault, Vec3};

use super::lane::Straight;
use super::{FARTHEST, LaneId, Network, RoadId, SAME_S, Side, Track};

/// A place on a road.
#[derive(Clone, Debug, Default, PartialEq, sdl::Data)]
pub struct Location {
    /// The id of the road.
    pub road: String,
    /// The id of the lane: -1, -2, … to the right of the reference line, and 1, 2, … to its left.
    pub lane: i32,
    /// Along the reference line.
    #[param(unit = "m")]
    pub s: f64,
    /// From the lane's centre, to the left of its traffic.
    #[param(unit = "m", default = 0.0, range = -FARTHEST..=FARTHEST)]
    pub offset: f64,
}

/// The same, as a driver counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub track: Track,
    /// Along the lane's centre, from where the track starts.
    pub along: f64,
    /// To the driver's left.
    pub offset: f64,
}

#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vec3,
    /// Of the track.
    pub heading: f64,
    pub s: f64,
}

/// How many road ids an error lists.
const ROADS_SHOWN: usize = 20;

impl Network {
    pub fn road(&self, id: &str) -> Result<RoadId, Fault> {
        self.find(id).ok_or_else(|| {
            let shown: Vec<_> = self.ids.keys().take(ROADS_SHOWN).map(|id| format!("\"{id}\"")).collect();
            Fault::from(format!("there is no road \"{id}\"")).hint(match self.ids.len().saturating_sub(ROADS_SHOWN) {
                _ if shown.is_empty() => "create a `Road` or a `RoadNetwork` first".into(),
                0 => format!("the roads are {}", shown.join(", ")),
                more => format!("the roads are {}, and {more} more", shown.join(", ")),
            })
        })
    }

    /// A location's place, for the lane's own direction.
    pub fn place(&self, location: &Location) -> Result<Place, Fault> {
        let Location { road: id, lane, s, offset } = location;
        let road = self.road(id)?;
        let length = self[road].length;
        if !(-SAME_S..=length + SAME_S).contains(s) {
            return Err(format!("road \"{id}\" has no s = {s} m: it runs from 0 m to {length} m").into());
        }
        let mut near = [0.0, -SAME_S, SAME_S].into_iter().flat_map(|shift| self.section_at(road, s + shift));
        let Some(found) = near.find(|&other| self[other].shape.id == *lane) else {
            let lanes: Vec<_> = self.section_at(road, *s).map(|lane| self[lane].shape.id.to_string()).collect();
            let lanes = if lanes.is_empty() {
                "it has none there".into()
            } else {
                format!("its lanes there are {}", lanes.join(", "))
            };
            return Err(format!("road \"{id}\" has no lane {lane} at s = {s} m: {lanes}").into());
        };
        Ok(self.place_at(self.track(found), *s, *offset))
    }

    pub fn place_at(&self, track: Track, s: f64, offset: f64) -> Place {
        Place { track, along: self[track.lane].along_at(track, s), offset }
    }

    pub fn location(&self, place: Place) -> Location {
        let lane = &self[place.track.lane];
        let (road, s) = (self[lane.road].id.clone(), lane.s_at(place.track, place.along));
        Location { road, lane: lane.shape.id, s, offset: self.lawful_offset(place) }
    }

    /// A location's offset, which does not turn round with a driver who goes the wrong way.
    #[inline]
    pub fn lawful_offset(&self, place: Place) -> f64 {
        if place.track == self.track(place.track.lane) { place.offset } else { 0.0 - place.offset }
    }

    #[inline(always)]
    pub fn pose(&self, place: Place) -> Pose {
        let (lane, track) = (&self[place.track.lane], place.track);
        let Some(Straight { origin, tangent, headings, .. }) = &lane.straight else {
            return self.pose_on_a_curve(place);
        };
        let (s, left) = (lane.s_at(track, place.along), Vec3::new(-tangent.y, tangent.x, 0.0) * track.sign());
        let position = *origin + *tangent * (s - lane.from) + left * place.offset;
        Pose { position, heading: headings[usize::from(track.is_backward)], s }
    }

    fn pose_on_a_curve(&self, place: Place) -> Pose {
        let lane = &self[place.track.lane];
        let (road, s) = (&self[lane.road], lane.s_at(place.track, place.along));
        let frame = road.line.frame(s);
        let (t, slope) = (lane.shape.centre.at(s) + place.track.sign() * place.offset, lane.shape.centre.slope(s));
        let drift = if slope == 0.0 { 0.0 } else { libm::atan2(slope, 1.0 - frame.curvature * t) };
        let heading = wrapped(frame.heading + drift + if place.track.is_backward { PI } else { 0.0 });
        Pose { position: Vec3 { z: road.elevation.at(s), ..frame.point + frame.normal() * t }, heading, s }
    }

    pub fn centre(&self, lane: LaneId, along: f64) -> Vec3 {
        self.pose(Place { track: self.track(lane), along, offset: 0.0 }).position
    }

    #[inline(always)]
    pub fn width(&self, place: Place) -> f64 {
        let lane = &self[place.track.lane];
        let varying = || lane.shape.width.at(lane.s_at(place.track, place.along));
        lane.straight.as_ref().map_or_else(varying, |straight| straight.width)
    }

    /// The same point, counted from the next lane.
    #[inline]
    pub fn beside(&self, place: Place, side: Side) -> Option<Place> {
        let track = self.neighbour(place.track, side)?;
        let (own, other) = (&self[place.track.lane], &self[track.lane]);
        let s = own.s_at(place.track, place.along);
        Some(self.place_at(track, s, place.offset + track.sign() * (own.shape.centre.at(s) - other.shape.centre.at(s))))
    }
}

/// The same angle, above -π and up to π.
#[inline]
pub fn wrapped(angle: f64) -> f64 {
    if -PI < angle && angle <= PI { angle } else { PI - (PI - angle).rem_euclid(TAU) }
}
