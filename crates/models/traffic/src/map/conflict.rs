//! Where the lanes of different roads cross, merge or part. It goes by their shapes, so no junction need say so.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use sdl::Vec3;

use super::{FARTHEST, HEADROOM, LaneId, Network, Place, Track};

/// A stretch of a lane on which a car may touch one on another lane. Distances are in the lanes' own directions.
#[derive(Clone, Copy)]
pub struct Zone {
    pub from: f64,
    pub to: f64,
    pub other: Track,
    /// Where the stretch ends on the other lane.
    pub other_to: f64,
    /// Where the centres cross or first meet, on this lane and on the other.
    pub crossing: (f64, f64),
    /// Whether the two come from one lane, so that their traffic follows and need not yield.
    pub is_split: bool,
}

/// Cars on centres this many metres apart cannot touch, even where their corners swing out on a tight curve.
const CLEAR: f64 = 2.9;

/// Lanes that only lie side by side are this much further apart than what counts as an overlap.
const ABUTTING: f64 = 0.15;

/// Of the search, in metres.
const RESOLUTION: f64 = 0.5;

/// Lanes that overlap for longer outside a junction are laid over each other, and nobody could yield there.
const LONGEST_ZONE: f64 = 60.0;
const MOST_HITS: usize = 20_000;

/// The distances along both lanes, and between the two points.
type Hit = (f64, f64, f64);

impl Network {
    /// In the order in which they start.
    #[inline]
    pub fn zones(&self, track: Track) -> &[Zone] {
        if self[track.lane].carries(track) { &self.all_zones()[track.lane.0 as usize] } else { &[] }
    }

    pub fn has_zones(&self) -> bool {
        self.all_zones().iter().any(|zones| !zones.is_empty())
    }

    #[inline]
    fn all_zones(&self) -> &[Vec<Zone>] {
        self.zones.get_or_init(|| self.find_zones())
    }

    fn find_zones(&self) -> Vec<Vec<Zone>> {
        let lanes = self
            .ids
            .values()
            .flat_map(|&road| self.lanes_of(road))
            .filter(|&lane| self[lane].carries(self.track(lane)));
        let tree = RTree::bulk_load(lanes.map(|lane| GeomWithData::new(self.square_around(lane), lane)).collect());
        let mut zones = vec![Vec::new(); self.lanes.len()];
        for (a, b) in tree.intersection_candidates_with_other_tree(&tree).map(|(a, b)| (a.data, b.data)) {
            let [first, second] = [a, b].map(|lane| self.track(lane));
            if self[a].road >= self[b].road
                || self.leads_to(first, second, CLEAR, 8)
                || self.leads_to(second, first, CLEAR, 8)
            {
                continue;
            }
            let mut hits = Vec::new();
            self.search((a, 0.0, self[a].length), (b, 0.0, self[b].length), &mut hits);
            hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let is_split = self.previous(first).any(|before| self.next(before).contains(&second));
            for hits in hits.chunk_by(|earlier, later| later.0 - earlier.0 < CLEAR) {
                let range = |of: fn(&Hit) -> f64| {
                    hits.iter().map(of).fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)))
                };
                let [(from, to), (other_from, other_to)] = [range(|hit| hit.0), range(|hit| hit.1)]
                    .map(|(low, high)| (low - RESOLUTION / 2.0, high + RESOLUTION / 2.0));
                if to - from <= LONGEST_ZONE || self[a].in_junction && self[b].in_junction {
                    let (here, there) = self.crossing(a, b, hits);
                    zones[a.0 as usize].push(Zone {
                        from,
                        to,
                        other: second,
                        other_to,
                        crossing: (here, there),
                        is_split,
                    });
                    zones[b.0 as usize].push(Zone {
                        from: other_from,
                        to: other_to,
                        other: first,
                        other_to: to,
                        crossing: (there, here),
                        is_split,
                    });
                }
            }
        }
        zones.iter_mut().for_each(|zones| zones.sort_by(|a, b| a.from.total_cmp(&b.from).then(a.other.cmp(&b.other))));
        zones
    }

    fn square_around(&self, lane: LaneId) -> Rectangle<[f64; 2]> {
        let half = self[lane].length / 2.0;
        let middle = self.centre(lane, half);
        #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
        let corner =
            |sign: f64| [middle.x, middle.y].map(|part| (part + sign * (half + CLEAR)).max(-FARTHEST).min(FARTHEST));
        Rectangle::from_corners(corner(-1.0), corner(1.0))
    }

    fn leads_to(&self, from: Track, to: Track, within: f64, hops: u32) -> bool {
        self.next(from).iter().any(|&next| {
            let left = within - self[next.lane].length;
            next == to || (left > 0.0 && hops > 0 && self.leads_to(next, to, left, hops - 1))
        })
    }

    /// Halves the longer of two stretches, until they are too far apart to meet or short enough to be points.
    fn search(&self, a: (LaneId, f64, f64), b: (LaneId, f64, f64), hits: &mut Vec<Hit>) {
        let [(here, a_length), (there, b_length)] = [a, b].map(|(_, from, to)| ((from + to) / 2.0, to - from));
        let between = self.centre(a.0, here) - self.centre(b.0, there);
        let distance = Vec3 { z: 0.0, ..between }.norm();
        if distance.is_nan() || distance - (a_length + b_length) / 2.0 > CLEAR || hits.len() > MOST_HITS {
            return;
        }
        if a_length.max(b_length) <= RESOLUTION {
            let width = |lane, along| self.width(Place { track: self.track(lane), along, offset: 0.0 });
            if distance < CLEAR.min((width(a.0, here) + width(b.0, there)) / 2.0 - ABUTTING)
                && between.z.abs() < HEADROOM
            {
                hits.push((here, there, distance));
            }
        } else if a_length > b_length {
            [(a.0, a.1, here), (a.0, here, a.2)].into_iter().for_each(|half| self.search(half, b, hits));
        } else {
            [(b.0, b.1, there), (b.0, there, b.2)].into_iter().for_each(|half| self.search(a, half, hits));
        }
    }

    /// Closes in on the nearest pair of points.
    fn crossing(&self, a: LaneId, b: LaneId, hits: &[Hit]) -> (f64, f64) {
        let nearest = |hits: &mut dyn Iterator<Item = Hit>| hits.min_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or_default();
        let (mut best, mut reach) = (nearest(&mut hits.iter().copied()), RESOLUTION);
        while reach > 1e-5 {
            let around = (0..9).map(|index| [index / 3 - 1, index % 3 - 1].map(|steps| f64::from(steps) * reach));
            best = nearest(&mut around.map(|[ahead, other_ahead]| {
                let (here, there) =
                    ((best.0 + ahead).clamp(0.0, self[a].length), (best.1 + other_ahead).clamp(0.0, self[b].length));
                (here, there, (self.centre(a, here) - self.centre(b, there)).norm())
            }));
            reach *= 0.7;
        }
        (best.0, best.1)
    }
}
