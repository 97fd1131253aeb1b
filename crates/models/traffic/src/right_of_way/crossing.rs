//! The conflict zones on a vehicle's way, in groups that it must pass in one go.

use crate::map::{Overlap, Precedence, Stretch, Track};
use crate::scene::{Mover, Rule, Scene};

/// Conflict zones that are too near each other to wait in between. Distances are from the vehicle's front.
pub struct Crossing {
    /// Where it waits.
    pub gate: f64,
    pub end: f64,
    /// The gate of the next.
    pub next_gate: f64,
    pub last: Track,
    pub pairs: Vec<Pair>,
    /// Whether a sign tells it to give way.
    pub has_sign: bool,
}

/// A track of its own, and one that it crosses or joins.
#[derive(Clone, Copy)]
pub struct Pair {
    pub own: Track,
    pub other: Track,
    pub overlap: Overlap,
    pub precedence: Precedence,
}

/// In metres: how far beyond a gate its crossing, and the room after that, are looked at.
const BEYOND: f64 = 150.0;

/// A sign is for a crossing that begins within this many metres.
const AFTER_A_SIGN: f64 = 50.0;

/// In m/s. Slower traffic counts as standing in a queue.
const QUEUING: f64 = 1.0;

/// Those that the mover's tail has not left and whose gates are within a distance, in order.
pub fn crossings(scene: Scene, me: &Mover, within: f64) -> Vec<Crossing> {
    let network = scene.network;
    let length = 2.0 * me.half_length;
    let behind = me.came_from.map(|track| Stretch { track, start: -me.place.along - network[track.lane].length });
    let mut crossings: Vec<Crossing> = Vec::new();
    let mut junction_start = None;
    let mut signs: Vec<f64> = Vec::new();
    for Stretch { track, start } in behind.into_iter().chain(network.walk(me.place, me.turns(), within + BEYOND)) {
        let start = start - me.half_length;
        if start > within && crossings.is_empty() {
            break;
        }
        if junction_start.is_some() && !network[track.lane].in_junction {
            signs.clear();
        }
        junction_start = network[track.lane].in_junction.then(|| junction_start.unwrap_or(start));
        if scene.stop_lines.has_signs() {
            let lines = scene.stop_lines.on(track).iter();
            let of_signs = lines.filter(|line| matches!(scene.stop_lines.post(line).1, Rule::Stop | Rule::Yield));
            signs.extend(of_signs.map(|line| start + line.along));
        }
        for zone in
            network.zones(track).iter().filter(|zone| zone.concerns(me.body.size.x) && start + zone.to > -length)
        {
            let gate = junction_start.unwrap_or(start + zone.from);
            let end = start + zone.to;
            let crossing = match crossings.last_mut() {
                Some(last) if gate < last.end + length + me.model.min_gap + 1.0 => last,
                last => {
                    if let Some(last) = last {
                        last.next_gate = gate;
                    }
                    if gate > within {
                        return crossings;
                    }
                    let has_sign = signs.iter().any(|sign| (gate - AFTER_A_SIGN..=end).contains(sign));
                    crossings.push_mut(Crossing {
                        gate,
                        end,
                        next_gate: f64::INFINITY,
                        last: track,
                        pairs: Vec::with_capacity(network.zones(track).len()),
                        has_sign,
                    })
                }
            };
            crossing.end = crossing.end.max(end);
            crossing.last = track;
            crossing.pairs.push(Pair {
                own: track,
                other: zone.other,
                overlap: zone.overlap,
                precedence: zone.precedence,
            });
        }
    }
    crossings
}

impl Crossing {
    fn meetings(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| pair.overlap == Overlap::Meet)
    }

    /// Whether one who is coming to another crossing goes first.
    pub fn yields_to(&self, other: &Self) -> bool {
        self.meetings().any(|pair| {
            let yields =
                if self.has_sign == other.has_sign { pair.precedence == Precedence::Yields } else { self.has_sign };
            yields && other.pairs.iter().any(|theirs| theirs.own == pair.other && theirs.other == pair.own)
        })
    }

    pub fn may_have_to_yield(&self) -> bool {
        self.has_sign || self.meetings().any(|pair| pair.precedence == Precedence::Yields)
    }

    /// The roundabout that a vehicle which is on none comes onto here.
    pub fn ring(&self, scene: Scene, me: &Mover) -> Option<usize> {
        let network = scene.network;
        let ring = self.meetings().find_map(|pair| network.ring_of(pair.other.lane))?;
        let is_on_one =
            [me.place.track, self.pairs.first()?.own].iter().any(|track| network.ring_of(track.lane).is_some());
        (!is_on_one).then_some(ring)
    }

    /// Whether the vehicle could get clear of it, if all in front closed up on the next queue or the next gate.
    pub fn has_room(&self, scene: Scene, me: &Mover) -> bool {
        let mut needed = 2.0 * me.half_length + me.model.min_gap;
        let tail = scene.first_ahead(me, me.place, |sight| {
            if !sight.presence.is_real() || !sight.bars(me, me.place.offset) {
                return false;
            }
            let is_far = sight.gap >= self.next_gate.min(self.end + BEYOND);
            let is_a_queue = sight.gap > self.end && sight.speed.abs() < QUEUING;
            if !is_far && !is_a_queue {
                needed += sight.length + me.model.min_gap;
            }
            is_far || is_a_queue
        });
        let queue = tail.filter(|sight| sight.speed.abs() < QUEUING).map_or(f64::INFINITY, |sight| sight.gap);
        queue.min(self.next_gate) - self.end >= needed
    }
}
