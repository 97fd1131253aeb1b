//! Who goes first where ways meet: by the map's priorities, on a roundabout, and at a turn across oncoming traffic.

use std::f64::consts::PI;

use indexmap::IndexMap;
use pathfinding::directed::dijkstra::dijkstra;
use sdl_basics::wrapped;

use super::conflict::Conflicts;
use super::{LaneId, Network, Overlap, Precedence, Track};

/// The roundabouts: short circuits of one-way roads.
#[derive(Clone, Default)]
pub struct Rings {
    of_lane: IndexMap<LaneId, usize>,
    /// For each ring, the lengths of its stretches between two junctions, in which vehicles can wait.
    waiting_room: Vec<Vec<f64>>,
}

/// In metres, round the ring.
const LONGEST_RING: f64 = 500.0;

/// In radians. Two approaches that differ by more face each other, and a way that bends by more is a turn.
const OPPOSITE: f64 = 0.75 * PI;
const TURN: f64 = 0.5;

impl Network {
    /// The number of the roundabout that a lane is part of.
    pub fn ring_of(&self, lane: LaneId) -> Option<usize> {
        self.conflicts().rings.of_lane.get(&lane).copied()
    }

    /// How many vehicles that each need a length can wait on a roundabout.
    pub fn ring_capacity(&self, ring: usize, length: f64) -> usize {
        self.conflicts().rings.waiting_room[ring].iter().map(|room| (room / length) as usize).sum()
    }

    pub(super) fn settle_precedence(&self, tracks: &[Track], conflicts: &mut Conflicts) {
        let mut rings = Rings::default();
        for &track in tracks {
            let is_entered = self.previous(track).count() > 1;
            if is_entered
                && !rings.of_lane.contains_key(&track.lane)
                && let Some(circuit) = self.circuit(track, &rings)
            {
                rings.of_lane.extend(circuit.iter().map(|track| (track.lane, rings.waiting_room.len())));
                rings.waiting_room.push(self.waiting_room(&circuit, conflicts));
            }
        }
        for &track in tracks {
            for zone in conflicts.of_mut(track) {
                zone.precedence = self.precedence(track, zone.other, &rings);
            }
        }
        conflicts.rings = rings;
    }

    fn precedence(&self, own: Track, other: Track, rings: &Rings) -> Precedence {
        let is_on_a_ring = |track: Track| rings.of_lane.contains_key(&track.lane);
        let rules: [&dyn Fn(Track, Track) -> bool; 3] = [
            &|first, second| self.priorities.contains(&(self[first.lane].road, self[second.lane].road)),
            &|first, _| is_on_a_ring(first),
            &|first, second| self.turns_across(second, first),
        ];
        for goes_before in rules {
            match (goes_before(own, other), goes_before(other, own)) {
                (true, false) => return Precedence::Leads,
                (false, true) => return Precedence::Yields,
                _ => {}
            }
        }
        Precedence::Equal
    }

    /// Whether a way through a junction turns towards the side on which another comes the other way.
    fn turns_across(&self, turning: Track, oncoming: Track) -> bool {
        let (first, last) = self.headings_of_road(turning);
        let (facing, _) = self.headings_of_road(oncoming);
        let lane = &self[turning.lane];
        let keeps_right = (lane.shape.id < 0) != turning.is_backward;
        // A U-turn comes out on either side of ±π.
        let turn = wrapped(last - first);
        let is_across = turn.abs() > OPPOSITE || turn * if keeps_right { 1.0 } else { -1.0 } > TURN;
        lane.in_junction && is_across && wrapped(facing - first).abs() > OPPOSITE
    }

    /// The headings at which a track's traffic enters and leaves its road.
    fn headings_of_road(&self, track: Track) -> (f64, f64) {
        let road = &self[self[track.lane].road];
        let [low, high] = [0.0, road.length].map(|s| road.line.frame(s).heading);
        if track.is_backward { (high + PI, low + PI) } else { (low, high) }
    }

    /// The shortest way from a track back to itself, if that is a roundabout.
    fn circuit(&self, start: Track, rings: &Rings) -> Option<Vec<Track>> {
        let may_belong = |track: &Track| {
            let is_one_way = self[track.lane].in_junction || self.same_way(track.reversed()).next().is_none();
            is_one_way && self[track.lane].length < LONGEST_RING / 2.0 && !rings.of_lane.contains_key(&track.lane)
        };
        let origin = self.centre(start, 0.0);
        let is_near = |track: &Track| (self.centre(*track, 0.0) - origin).norm() < LONGEST_RING / 2.0;
        let onward = |track: &Track| {
            let next = self.next(*track).iter().copied().filter(may_belong).filter(is_near);
            next.map(|next| (next, (self[next.lane].length * 1000.0) as u64))
        };
        let (circuit, _) = dijkstra(&start, onward, |&track| self.next(track).contains(&start))?;
        let length: f64 = circuit.iter().map(|track| self[track.lane].length).sum();
        // The two halves of a divided road make a circuit too, with a U-turn at each end.
        let has_a_u_turn = circuit.len() > 2
            && circuit.iter().any(|&track| {
                let (first, last) = self.headings_of_road(track);
                self[track.lane].in_junction && wrapped(last - first).abs() > OPPOSITE
            });
        (may_belong(&start) && length <= LONGEST_RING && !has_a_u_turn).then_some(circuit)
    }

    fn waiting_room(&self, circuit: &[Track], conflicts: &Conflicts) -> Vec<f64> {
        // Each is the edge at which a driver waits, and the end of what it must then clear.
        let mut crossings = Vec::new();
        let mut start = 0.0;
        let mut junction_start = None;
        for &track in circuit {
            junction_start = self[track.lane].in_junction.then(|| junction_start.unwrap_or(start));
            for zone in conflicts.of(track).iter().filter(|zone| zone.overlap != Overlap::Split) {
                crossings.push((junction_start.unwrap_or(start + zone.from), start + zone.to));
            }
            start += self[track.lane].length;
        }
        let next_lap = crossings.first().map(|&(gate, end)| (gate + start, end + start));
        let mut room = Vec::new();
        let mut cleared = f64::INFINITY;
        for (gate, end) in crossings.into_iter().chain(next_lap) {
            if gate > cleared {
                room.push(gate - cleared);
            }
            cleared = if cleared.is_finite() { cleared.max(end) } else { end };
        }
        room
    }
}
