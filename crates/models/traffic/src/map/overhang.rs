//! Where the ends of a long vehicle swing out over another lane in a tight curve.

use indexmap::IndexMap;
use sdl::Vec3;
use sdl_basics::{direction, left_of};

use super::conflict::Conflicts;
use super::{HEADROOM, Network, Overlap, Place, Precedence, Track, Zone};

/// In metres. The corners of a vehicle that is no longer stay clear of other lanes, as conflict zones assume.
pub const LONG: f64 = 6.0;

/// In metres. Nothing longer can take a tight curve in any case.
const LONGEST: f64 = 25.0;

/// In metres: half the width of the widest vehicle, and the room that is left beside it.
const HALF_WIDTH: f64 = 1.3;
const MARGIN: f64 = 0.4;

/// In metres. An end that swings out less stays within its lane.
const SLIGHT: f64 = 0.15;

/// In metres, between two places at which a vehicle is tried.
const SPACING: f64 = 0.5;

/// In metres. Nobody could wait for all of a longer stretch to be free.
const LONGEST_STRETCH: f64 = 80.0;

impl Network {
    /// Whether the conflict zones leave room for a vehicle of this length.
    pub fn has_room_for(&self, length: f64) -> bool {
        length.min(LONGEST) <= self.longest_vehicle.max(LONG)
    }

    pub fn make_room_for(&mut self, length: f64) {
        self.longest_vehicle = length.ceil().min(LONGEST);
        self.conflicts.take();
    }

    /// Adds a zone to a track, and to each other one that the longest vehicle would reach into from it.
    pub(super) fn add_overhang_zones(&self, track: Track, conflicts: &mut Conflicts) {
        let mut hits: IndexMap<Track, Vec<(f64, f64)>> = IndexMap::new();
        for along in self.places_near_curves(track) {
            for (other, there) in self.lanes_under_its_ends(Place { track, along, offset: 0.0 }) {
                hits.entry(other).or_default().push((along, there));
            }
        }
        for (other, hits) in hits {
            let is_on_one_way = |from, to| self.leads_to(from, to, self.longest_vehicle, 8);
            let is_split = self.previous(track).any(|before| self.next(before).contains(&other));
            if other.lane == track.lane || is_split || is_on_one_way(track, other) || is_on_one_way(other, track) {
                continue;
            }
            for hits in hits.chunk_by(|earlier, later| later.0 - earlier.0 < self.longest_vehicle) {
                let from = hits[0].0;
                let to = hits[hits.len() - 1].0;
                let other_from = hits.iter().map(|hit| hit.1).fold(f64::MAX, f64::min) - 1.0;
                let other_to = hits.iter().map(|hit| hit.1).fold(f64::MIN, f64::max) + 1.0;
                if to - from > LONGEST_STRETCH {
                    continue;
                }
                let crossing = (from, other_from);
                let zone = Zone {
                    from,
                    to,
                    other,
                    other_to,
                    crossing,
                    overlap: Overlap::SwingsOut,
                    precedence: Precedence::Equal,
                };
                conflicts.of_mut(track).push(zone);
                let overlap = Overlap::IsSweptOver;
                conflicts.of_mut(other).push(Zone {
                    from: other_from,
                    to: other_to,
                    other: track,
                    other_to: to,
                    overlap,
                    ..zone
                });
            }
        }
    }

    /// The distances along a track at which a vehicle's middle is near a tight curve, or near the next track.
    fn places_near_curves(&self, track: Track) -> impl Iterator<Item = f64> {
        let lane = &self[track.lane];
        let reach = self.longest_vehicle / 2.0;
        let is_tight = move |curvature: f64| curvature * reach * reach / 2.0 > SLIGHT;
        let count = if reach > 0.0 { (lane.length / SPACING).ceil() as u32 } else { 0 };
        let places = (0..count).map(move |index| lane.length * (f64::from(index) + 0.5) / f64::from(count));
        places.filter(move |&along| {
            let is_near_an_end = along < reach || along > lane.length - reach;
            is_near_an_end
                || lane.bends_within(track, along - reach, along + reach).any(|(_, curvature)| is_tight(curvature))
        })
    }

    /// The driven tracks that the corners of the longest vehicle reach into, each with the distance along it.
    fn lanes_under_its_ends(&self, middle: Place) -> Vec<(Track, f64)> {
        let station = self.station(middle);
        let forward = direction(station.heading());
        let mut found = Vec::new();
        // A vehicle leaves a lane before that gets too narrow for it.
        let is_wide = |place: Place| self.width(place) >= 2.0 * HALF_WIDTH;
        if !is_wide(middle) {
            return found;
        }
        for corner in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            let point: Vec3 = station.position
                + forward * (corner.0 * self.longest_vehicle / 2.0)
                + left_of(forward) * (corner.1 * HALF_WIDTH);
            for spot in self.spots(point, 0.0) {
                if spot.height < HEADROOM && spot.across.abs() < HALF_WIDTH + MARGIN {
                    let both_ways = [false, true].map(|is_backward| self.place_of(spot, is_backward));
                    found.extend(
                        both_ways
                            .iter()
                            .filter(|place| self.carries(place.track) && is_wide(**place))
                            .map(|place| (place.track, place.along)),
                    );
                }
            }
        }
        found
    }
}
