//! Where the lanes of different roads cross, merge or part. It goes by their shapes, so no junction need say so.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use sdl::Vec3;

use super::precedence::Rings;
use super::{FARTHEST, HEADROOM, LONG, Network, Place, Track};

#[derive(Clone, Default)]
pub struct Conflicts {
    /// By lane, and by direction.
    pub(super) zones: Vec<[Vec<Zone>; 2]>,
    /// Those of the zones in which ways part, in the same order. Drivers look for them along all their way.
    splits: Vec<[Vec<Zone>; 2]>,
    pub(super) rings: Rings,
    is_empty: bool,
}

/// Who goes first where two ways meet, unless a sign or a light says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedence {
    /// The first to come.
    Equal,
    Leads,
    Yields,
}

/// Why two tracks have a zone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Overlap {
    /// They cross or join.
    Meet,
    /// They come from one lane, so their traffic follows and need not yield.
    Split,
    /// A long vehicle on this track reaches over the other.
    SwingsOut,
    /// One on the other reaches over this.
    IsSweptOver,
}

impl Overlap {
    /// As the other track has it.
    pub fn mirrored(self) -> Self {
        match self {
            Self::SwingsOut => Self::IsSweptOver,
            Self::IsSweptOver => Self::SwingsOut,
            Self::Meet | Self::Split => self,
        }
    }
}

/// A stretch of a track on which a car may touch one on another track.
#[derive(Clone, Copy)]
pub struct Zone {
    pub from: f64,
    pub to: f64,
    pub other: Track,
    /// Where the stretch ends on the other lane.
    pub other_to: f64,
    /// Where the centres cross or first meet, on this lane and on the other.
    pub crossing: (f64, f64),
    pub overlap: Overlap,
    pub precedence: Precedence,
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

/// In metres. One who waits for a lane that serves both directions stays this far from it, to let the others out.
const BEFORE_A_NARROWING: f64 = 10.0;
const MOST_TWO_WAY_SECTIONS: usize = 64;

/// The distances along both tracks, and between the two points.
type Hit = (f64, f64, f64);

/// A track, and a range of distances along it.
type Part = (Track, f64, f64);

impl Zone {
    /// Whether a vehicle of this length may have to wait before it.
    pub fn concerns(&self, length: f64) -> bool {
        self.overlap != Overlap::Split && (self.overlap != Overlap::SwingsOut || length > LONG)
    }
}

impl Conflicts {
    pub(super) fn of(&self, track: Track) -> &[Zone] {
        &self.zones[track.lane.0 as usize][usize::from(track.is_backward)]
    }

    pub(super) fn of_mut(&mut self, track: Track) -> &mut Vec<Zone> {
        &mut self.zones[track.lane.0 as usize][usize::from(track.is_backward)]
    }
}

impl Network {
    /// In the order in which they start.
    #[inline]
    pub fn zones(&self, track: Track) -> &[Zone] {
        self.conflicts().of(track)
    }

    /// The zones of a track that are an [`Overlap::Split`].
    #[inline]
    pub fn splits(&self, track: Track) -> &[Zone] {
        &self.conflicts().splits[track.lane.0 as usize][usize::from(track.is_backward)]
    }

    #[inline]
    pub fn has_zones(&self) -> bool {
        !self.conflicts().is_empty
    }

    #[inline]
    pub(super) fn conflicts(&self) -> &Conflicts {
        self.conflicts.get_or_init(|| self.find_conflicts())
    }

    fn find_conflicts(&self) -> Conflicts {
        let lanes = self.roads().flat_map(|road| self.lanes_of(road));
        let both_ways = lanes.flat_map(|lane| [false, true].map(|is_backward| Track { lane, is_backward }));
        let tracks: Vec<_> = both_ways.filter(|&track| self.carries(track)).collect();
        let mut conflicts = Conflicts { zones: vec![Default::default(); self.lanes.len()], ..Conflicts::default() };
        let tree =
            RTree::bulk_load(tracks.iter().map(|&track| GeomWithData::new(self.square_around(track), track)).collect());
        for (a, b) in tree.intersection_candidates_with_other_tree(&tree).map(|(a, b)| (a.data, b.data)) {
            let is_onward = |from, to: Track| self.leads_to(from, to, CLEAR, 8);
            if self[a.lane].road < self[b.lane].road && !is_onward(a, b) && !is_onward(b, a) {
                self.add_zones(a, b, &mut conflicts);
            }
        }
        for &track in &tracks {
            self.add_two_way_zones(track, &mut conflicts);
            self.add_overhang_zones(track, &mut conflicts);
        }
        for &track in &tracks {
            conflicts.of_mut(track).sort_by(|a, b| a.from.total_cmp(&b.from).then(a.other.cmp(&b.other)));
        }
        conflicts.is_empty = tracks.iter().all(|&track| conflicts.of(track).is_empty());
        self.settle_precedence(&tracks, &mut conflicts);
        conflicts.splits = conflicts.zones.clone();
        for zones in conflicts.splits.iter_mut().flatten() {
            zones.retain(|zone| zone.overlap == Overlap::Split);
        }
        conflicts
    }

    fn add_zones(&self, a: Track, b: Track, conflicts: &mut Conflicts) {
        let mut hits = Vec::new();
        self.search((a, 0.0, self[a.lane].length), (b, 0.0, self[b.lane].length), &mut hits);
        hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let is_split = self.previous(a).any(|before| self.next(before).contains(&b));
        let overlap = if is_split { Overlap::Split } else { Overlap::Meet };
        for hits in hits.chunk_by(|earlier, later| later.0 - earlier.0 < CLEAR) {
            let range = |of: fn(&Hit) -> f64| {
                let low = hits.iter().map(of).fold(f64::MAX, f64::min);
                let high = hits.iter().map(of).fold(f64::MIN, f64::max);
                (low - RESOLUTION / 2.0, high + RESOLUTION / 2.0)
            };
            let (from, to) = range(|hit| hit.0);
            let (other_from, other_to) = range(|hit| hit.1);
            if to - from > LONGEST_ZONE && !(self[a.lane].in_junction && self[b.lane].in_junction) {
                continue;
            }
            let (here, there) = self.crossing(a, b, hits);
            let zone =
                Zone { from, to, other: b, other_to, crossing: (here, there), overlap, precedence: Precedence::Equal };
            conflicts.of_mut(a).push(zone);
            let mirrored =
                Zone { from: other_from, to: other_to, other: a, other_to: to, crossing: (there, here), ..zone };
            conflicts.of_mut(b).push(mirrored);
        }
    }

    /// Where one lane serves both directions, each section of it conflicts with all the others' oncoming traffic.
    fn add_two_way_zones(&self, track: Track, conflicts: &mut Conflicts) {
        let is_shared = |track: &Track| self.carries(*track) && self.carries(track.reversed());
        if !is_shared(&track) {
            return;
        }
        let onward =
            |first| std::iter::successors(Some(first), |&track| self.next(track).iter().copied().find(is_shared));
        let ahead = onward(track).take(MOST_TWO_WAY_SECTIONS).map(Track::reversed);
        let behind = onward(track.reversed()).take(MOST_TWO_WAY_SECTIONS).skip(1);
        let length = self[track.lane].length;
        for other in ahead.chain(behind) {
            let other_to = self[other.lane].length;
            conflicts.of_mut(track).push(Zone {
                from: -BEFORE_A_NARROWING,
                to: length + BEFORE_A_NARROWING / 2.0,
                other,
                other_to,
                crossing: (length / 2.0, other_to / 2.0),
                overlap: Overlap::Meet,
                precedence: Precedence::Equal,
            });
        }
    }

    fn square_around(&self, track: Track) -> Rectangle<[f64; 2]> {
        let half = self[track.lane].length / 2.0;
        let middle = self.centre(track, half);
        #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
        let corner =
            |sign: f64| [middle.x, middle.y].map(|part| (part + sign * (half + CLEAR)).max(-FARTHEST).min(FARTHEST));
        Rectangle::from_corners(corner(-1.0), corner(1.0))
    }

    pub(super) fn leads_to(&self, from: Track, to: Track, within: f64, hops: u32) -> bool {
        self.next(from).iter().any(|&next| {
            let left = within - self[next.lane].length;
            next == to || (left > 0.0 && hops > 0 && self.leads_to(next, to, left, hops - 1))
        })
    }

    /// Halves the longer of two stretches, until they are too far apart to meet or short enough to be points.
    fn search(&self, a: Part, b: Part, hits: &mut Vec<Hit>) {
        let [(here, a_length), (there, b_length)] = [a, b].map(|(_, from, to)| ((from + to) / 2.0, to - from));
        let between = self.centre(a.0, here) - self.centre(b.0, there);
        let distance = Vec3 { z: 0.0, ..between }.norm();
        if distance.is_nan() || distance - (a_length + b_length) / 2.0 > CLEAR || hits.len() > MOST_HITS {
            return;
        }
        if a_length.max(b_length) <= RESOLUTION {
            let width = |track, along| self.width(Place { track, along, offset: 0.0 });
            if distance < CLEAR.min((width(a.0, here) + width(b.0, there)) / 2.0 - ABUTTING)
                && between.z.abs() < HEADROOM
            {
                hits.push((here, there, distance));
            }
        } else if a_length > b_length {
            self.search((a.0, a.1, here), b, hits);
            self.search((a.0, here, a.2), b, hits);
        } else {
            self.search(a, (b.0, b.1, there), hits);
            self.search(a, (b.0, there, b.2), hits);
        }
    }

    /// Closes in on the nearest pair of points.
    fn crossing(&self, a: Track, b: Track, hits: &[Hit]) -> (f64, f64) {
        let nearest = |hits: &mut dyn Iterator<Item = Hit>| hits.min_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or_default();
        let (mut best, mut reach) = (nearest(&mut hits.iter().copied()), RESOLUTION);
        while reach > 1e-5 {
            let around = (0..9).map(|index| [index / 3 - 1, index % 3 - 1].map(|steps| f64::from(steps) * reach));
            best = nearest(&mut around.map(|[ahead, other_ahead]| {
                let (here, there) = (
                    (best.0 + ahead).clamp(0.0, self[a.lane].length),
                    (best.1 + other_ahead).clamp(0.0, self[b.lane].length),
                );
                (here, there, (self.centre(a, here) - self.centre(b, there)).norm())
            }));
            reach *= 0.7;
        }
        (best.0, best.1)
    }
}
