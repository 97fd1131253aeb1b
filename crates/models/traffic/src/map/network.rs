//! All roads and lanes, and the links between them.

use std::ops::{Index, Range};
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use sdl::Fault;

use super::conflict::Conflicts;
use super::locate::Atlas;
use super::{Lane, LaneId, LaneShape, Profile, ReferenceLine, Side, Track, Usage};

/// Roads and lanes keep their numbers for the whole run, so a road that is removed leaves its entries behind.
#[derive(Clone, Default)]
pub struct Network {
    pub(super) roads: Vec<Road>,
    pub(super) lanes: Vec<Lane>,
    /// Of the roads that exist.
    pub(super) ids: IndexMap<String, RoadId>,
    /// Of all lanes.
    samples: usize,
    pub(super) atlas: OnceLock<Atlas>,
    pub(super) conflicts: OnceLock<Conflicts>,
    /// The driving lanes, each with its length and that of all before it.
    running_lengths: OnceLock<Vec<(LaneId, f64)>>,
    /// In metres. It is 0 until there has been a long one.
    pub(super) longest_vehicle: f64,
    /// Pairs of roads in a junction, of which the first goes before the second.
    pub priorities: IndexSet<(RoadId, RoadId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoadId(pub u32);

#[derive(Clone)]
pub struct Road {
    pub id: String,
    pub length: f64,
    pub in_junction: bool,
    pub line: ReferenceLine,
    pub elevation: Profile,
    /// The lanes of each section, in the order of `s`.
    pub sections: Vec<(f64, Range<u32>)>,
}

pub struct Section {
    pub from: f64,
    pub to: f64,
    pub lanes: Vec<LaneShape>,
}

/// Of a road or a lane, by `s`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Low,
    High,
}

/// In metres. A car does not fit into less.
pub const NARROW: f64 = 2.2;

/// The points at which all lanes are measured: about a gigabyte. A city has under a million.
const MOST_SAMPLES: usize = 10_000_000;

/// What a lane takes up besides, in the same measure.
const SAMPLES_OF_A_LANE: usize = 16;

impl Network {
    /// Adds a road that has no sections yet, with these.
    pub fn add(&mut self, mut road: Road, sections: Vec<Section>) -> Result<RoadId, Fault> {
        let id = RoadId(self.roads.len() as u32);
        if self.ids.contains_key(&road.id) {
            return Err(format!("there is already a road \"{}\"", road.id).into());
        }
        let (mut added, mut samples) = (Vec::new(), self.samples);
        for Section { from, to, mut lanes } in sections {
            lanes.sort_by_key(|shape| shape.id);
            let first = (self.lanes.len() + added.len()) as u32;
            let range = first..first + lanes.len() as u32;
            for shape in lanes {
                samples +=
                    SAMPLES_OF_A_LANE + added.push_mut(Lane::new(shape, id, &road, range.clone(), from, to)).samples();
                if samples > MOST_SAMPLES {
                    return Err(
                        format!("the lanes of all roads need more than the limit of {MOST_SAMPLES} points").into()
                    );
                }
            }
            road.sections.push((from, range));
        }
        self.lanes.extend(added);
        self.samples = samples;
        self.ids.insert(road.id.clone(), id);
        self.roads.push(road);
        self.forget_what_is_derived();
        Ok(id)
    }

    pub fn remove(&mut self, roads: &Range<RoadId>) {
        self.ids.retain(|_, id| !roads.contains(id));
        self.forget_what_is_derived();
    }

    fn forget_what_is_derived(&mut self) {
        self.atlas.take();
        self.conflicts.take();
        self.running_lengths.take();
    }

    /// Those that exist, in the order in which they were added.
    pub fn roads(&self) -> impl Iterator<Item = RoadId> {
        self.ids.values().copied()
    }

    pub fn has_roads(&self) -> bool {
        !self.ids.is_empty()
    }

    /// With all driving lanes laid end to end, the lane at a share of their length, and the distance along it.
    pub fn share_of_driving_lanes(&self, share: f64) -> Option<(LaneId, f64)> {
        let lengths = self.running_lengths.get_or_init(|| {
            let mut lengths = Vec::new();
            let mut total = 0.0;
            for lane in self.roads().flat_map(|road| self.lanes_of(road)) {
                if self[lane].shape.usage == Usage::Driving {
                    total += self[lane].length;
                    lengths.push((lane, total));
                }
            }
            lengths
        });
        let distance = share * lengths.last()?.1;
        let &(lane, end) = lengths.get(lengths.partition_point(|&(_, end)| end < distance))?;
        Some((lane, (self[lane].length - (end - distance)).max(0.0)))
    }

    pub fn next_road_id(&self) -> RoadId {
        RoadId(self.roads.len() as u32)
    }

    pub fn find(&self, id: &str) -> Option<RoadId> {
        self.ids.get(id).copied()
    }

    pub fn lane_count(&self) -> usize {
        self.lanes.len()
    }

    pub fn lanes_of(&self, road: RoadId) -> impl Iterator<Item = LaneId> {
        self[road].sections.iter().flat_map(|(_, lanes)| lanes.clone()).map(LaneId)
    }

    /// The lanes of the section that holds `s`.
    pub fn section_at(&self, road: RoadId, s: f64) -> impl Iterator<Item = LaneId> + Clone + use<> {
        let sections = &self[road].sections;
        sections[sections[1..].partition_point(|(from, _)| *from <= s)].1.clone().map(LaneId)
    }

    /// The direction in which a lane is meant to be driven.
    pub fn track(&self, lane: LaneId) -> Track {
        Track { lane, is_backward: self[lane].shape.is_backward }
    }

    #[inline]
    pub fn next(&self, track: Track) -> &[Track] {
        &self[track.lane].next[usize::from(track.is_backward)]
    }

    pub fn previous(&self, track: Track) -> impl Iterator<Item = Track> {
        self.next(track.reversed()).iter().map(|before| before.reversed())
    }

    #[inline]
    pub fn neighbour(&self, track: Track, side: Side) -> Option<Track> {
        let lane = track.lane.0.checked_add_signed(if (side == Side::Left) != track.is_backward { 1 } else { -1 })?;
        self[track.lane].section.contains(&lane).then_some(Track { lane: LaneId(lane), ..track })
    }

    /// The next track on one side that is more than a strip.
    #[inline]
    pub fn next_track(&self, track: Track, side: Side) -> Option<Track> {
        let mut next = self.neighbour(track, side)?;
        while self[next.lane].is_strip {
            next = self.neighbour(next, side)?;
        }
        Some(next)
    }

    #[inline]
    pub fn carries(&self, track: Track) -> bool {
        self[track.lane].carries(track)
    }

    #[inline]
    pub fn next_driven_track(&self, track: Track, side: Side) -> Option<Track> {
        self.next_track(track, side).filter(|&next| self.carries(next))
    }

    /// A track and the driving lanes beside it that run the same way.
    pub fn abreast(&self, track: Track) -> impl Iterator<Item = Track> {
        let outwards = move |side| {
            let next = move |track: &Track| self.next_driven_track(*track, side);
            std::iter::successors(next(&track), next)
        };
        [track].into_iter().chain(outwards(Side::Left)).chain(outwards(Side::Right))
    }

    /// The tracks of a section that drivers use in one direction, whatever lies between them.
    pub fn same_way(&self, track: Track) -> impl Iterator<Item = Track> {
        let tracks = self[track.lane].section.clone().map(move |lane| Track { lane: LaneId(lane), ..track });
        tracks.filter(|&other| self.carries(other))
    }

    /// Joins two lanes at these ends, unless their traffic would meet head-on or part there.
    pub fn link(&mut self, (a, a_end): (LaneId, End), (b, b_end): (LaneId, End)) {
        let from = Track { lane: a, is_backward: a_end == End::Low };
        let to = Track { lane: b, is_backward: b_end == End::High };
        let directions_agree =
            (from == self.track(a)) == (to == self.track(b)) || self[a].is_two_way() || self[b].is_two_way();
        let usages = [a, b].map(|lane| self[lane].shape.usage);
        let leads_onto_a_kerb = usages.contains(&Usage::Driving) && usages.contains(&Usage::Other);
        if directions_agree && !leads_onto_a_kerb && !self.next(from).contains(&to) {
            self.next_mut(from).push(to);
            self.next_mut(to.reversed()).push(from.reversed());
        }
    }

    pub(super) fn next_mut(&mut self, track: Track) -> &mut Vec<Track> {
        &mut self.lanes[track.lane.0 as usize].next[usize::from(track.is_backward)]
    }

    /// A way through a junction that has no speed limit takes that of the lane before it.
    pub fn carry_limits_into_junctions(&mut self, roads: &Range<RoadId>) {
        let lanes: Vec<_> = (roads.start.0..roads.end.0).flat_map(|road| self.lanes_of(RoadId(road))).collect();
        for lane in lanes {
            let before = self.previous(self.track(lane)).next().map(|track| {
                let before = &self[track.lane];
                before.shape.speed_limit.at(before.s_at(track, before.length))
            });
            let lane = &mut self.lanes[lane.0 as usize];
            if let Some(limit) =
                before.filter(|_| lane.in_junction && lane.shape.speed_limit.at(lane.from).is_infinite())
            {
                lane.set_speed_limit(limit);
            }
        }
    }
}

impl Index<LaneId> for Network {
    type Output = Lane;

    #[inline]
    fn index(&self, lane: LaneId) -> &Lane {
        &self.lanes[lane.0 as usize]
    }
}

impl Index<RoadId> for Network {
    type Output = Road;

    #[inline]
    fn index(&self, road: RoadId) -> &Road {
        &self.roads[road.0 as usize]
    }
}
