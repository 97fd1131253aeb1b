//! Places on a road: as scripts name them, and as drivers count them.

use sdl::Fault;

use super::{FARTHEST, LaneShape, Network, RoadId, SAME_S, Side, Track, Usage};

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

    /// The same, if that road reaches to `s`.
    pub fn road_with(&self, id: &str, s: f64) -> Result<RoadId, Fault> {
        let road = self.road(id)?;
        let length = self[road].length;
        if !(-SAME_S..=length + SAME_S).contains(&s) {
            return Err(format!("road \"{id}\" has no s = {s} m: it runs from 0 m to {length} m").into());
        }
        Ok(road)
    }

    /// A location's place, for the lane's own direction.
    pub fn place(&self, location: &Location) -> Result<Place, Fault> {
        let Location { road: id, lane, s, offset } = location;
        let road = self.road_with(id, *s)?;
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

    pub fn check_for_driving(&self, track: Track) -> Result<(), Fault> {
        let lane = &self[track.lane];
        if matches!(lane.shape.usage, Usage::Driving | Usage::Reserved) || lane.carries(track) {
            return Ok(());
        }
        let LaneShape { id, kind, .. } = &lane.shape;
        let road = &self[lane.road].id;
        Err(format!("lane {id} of road \"{road}\" is of the type \"{kind}\", which is not for driving").into())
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
    pub fn width(&self, place: Place) -> f64 {
        let lane = &self[place.track.lane];
        if let Some(straight) = &lane.straight {
            return straight.width;
        }
        let width = &lane.shape.width;
        width.only_value().unwrap_or_else(|| width.at(lane.s_at(place.track, place.along)))
    }

    /// The same point, counted from another track of its section that runs the same way.
    #[inline]
    pub fn counted_from(&self, place: Place, track: Track) -> Place {
        let own = &self[place.track.lane];
        let s = own.s_at(place.track, place.along);
        let between = own.shape.centre.at(s) - self[track.lane].shape.centre.at(s);
        let beyond = place.along - place.along.clamp(0.0, own.length);
        let there = self.place_at(track, s, place.offset + track.sign() * between);
        Place { along: there.along + beyond, ..there }
    }

    /// The same point, counted from the next lane.
    #[inline]
    pub fn beside(&self, place: Place, side: Side) -> Option<Place> {
        Some(self.counted_from(place, self.neighbour(place.track, side)?))
    }

    /// The same, from the next lane that is more than a strip.
    pub fn next_lane(&self, place: Place, side: Side) -> Option<Place> {
        Some(self.counted_from(place, self.next_track(place.track, side)?))
    }

    /// The same point, counted from the lane of its section that is under it, or else from the outermost.
    pub fn on_own_lane(&self, mut place: Place) -> Place {
        let side = if place.offset > 0.0 { Side::Left } else { Side::Right };
        while side.sign() * place.offset > self.width(place) / 2.0
            && let Some(beside) = self.beside(place, side)
        {
            place = beside;
        }
        place
    }

    /// The same point, counted from its own lane and then from each that reaches into a range of offsets from that.
    pub fn across(&self, place: Place, right: f64, left: f64) -> impl Iterator<Item = Place> {
        let outwards = move |side: Side, edge: f64| {
            let next = move |here: &Place| {
                let is_beyond = side.sign() * (edge + here.offset - place.offset) > self.width(*here) / 2.0;
                if is_beyond { self.beside(*here, side) } else { None }
            };
            std::iter::successors(next(&place), next)
        };
        [place].into_iter().chain(outwards(Side::Left, left)).chain(outwards(Side::Right, right))
    }

    /// The same point, for one who faces the other way.
    pub fn turned(&self, Place { track, along, offset }: Place) -> Place {
        Place { track: track.reversed(), along: self[track.lane].length - along, offset: 0.0 - offset }
    }
}
