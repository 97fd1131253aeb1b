//! Who may enter a junction. A driver claims its way through before it would have to brake, and waits until no
//! crossing way is held and there is room beyond. So nobody stops inside, and the first to come goes first.

use indexmap::{IndexMap, IndexSet};
use sdl::Handle;

use crate::map::{Stretch, Track};
use crate::occupancy::{Mover, Presence};
use crate::scene::{FIRM_BRAKING, Scene};
use crate::vehicle::Conduct;

#[derive(Clone, Default)]
pub struct RightOfWay {
    /// By vehicle, and by the last track of its passage.
    claims: IndexMap<(Handle, Track), Claim>,
    numbered: u64,
    /// For each vehicle near a junction.
    verdicts: IndexMap<Handle, Verdict>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// By one who is inside, or will not stop.
    Imposed,
    Granted,
    /// With its place in the line.
    Waiting(u64),
}

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub has_right_of_way: bool,
    /// From its front to where it must wait.
    pub hold: Option<f64>,
    /// Whether it waits because its exit is full.
    pub is_jammed: bool,
}

/// Conflict zones that are too near each other to wait in between. Distances are from the vehicle's front.
struct Passage {
    gate: f64,
    end: f64,
    /// The gate of the next.
    wall: f64,
    last: Track,
    /// Each track of its own, with one that it crosses.
    pairs: Vec<(Track, Track)>,
}

/// In metres: how far beyond a gate its passage, and the room after that, are looked at.
const BEYOND: f64 = 150.0;

/// In m/s. Slower traffic counts as a queue.
const ROLLING: f64 = 3.0;
const STANDING: f64 = 1.0;

impl RightOfWay {
    #[inline]
    pub fn verdict(&self, vehicle: Handle) -> Verdict {
        if self.verdicts.is_empty() {
            Verdict::default()
        } else {
            self.verdicts.get(&vehicle).copied().unwrap_or_default()
        }
    }

    pub fn settle(&mut self, scene: Scene) {
        let earlier = Self {
            numbered: self.numbered,
            claims: std::mem::take(&mut self.claims),
            verdicts: std::mem::take(&mut self.verdicts),
        };
        if scene.occupancy.movers.is_empty() || !scene.network.has_zones() {
            return;
        }
        let mut requests = Vec::new();
        for me in scene.occupancy.movers.iter().filter(|mover| mover.rank.is_some()) {
            for passage in passages(scene, me) {
                let claim = earlier.claims.get(&(me.handle, passage.last)).copied();
                // A claim outlasts the slowing down that shortens the horizon.
                if passage.gate > horizon(me) * if claim.is_some() { 1.5 } else { 1.0 } {
                    break;
                }
                let claim = self.request(scene, me, &passage, claim, &earlier);
                requests.extend(claim.map(|claim| (claim, me, passage)));
                if claim.is_none_or(|claim| claim > Claim::Granted) {
                    break;
                }
            }
        }
        requests.sort_by_key(|(claim, me, _)| (*claim, me.handle));
        // Those who wait hold their ways too, so that a stream cannot starve them.
        let mut taken = IndexSet::new();
        for (claim, me, passage) in requests {
            let is_free = passage.pairs.iter().all(|&(own, other)| !taken.contains(&(other, own)));
            let claim = match claim {
                Claim::Waiting(_) if is_free => Claim::Granted,
                Claim::Granted if !is_free && me.can_stop(passage.gate, me.model.max_braking) => Claim::Waiting(0),
                claim => claim,
            };
            self.claims.insert((me.handle, passage.last), claim);
            match claim {
                Claim::Waiting(_) => self.hold(me, &passage, false),
                _ => self.verdicts.entry(me.handle).or_default().has_right_of_way = true,
            }
            taken.extend(passage.pairs);
        }
    }

    /// The claim that a vehicle has or makes, if it is ready to go.
    fn request(
        &mut self,
        scene: Scene,
        me: &Mover,
        passage: &Passage,
        claim: Option<Claim>,
        earlier: &Self,
    ) -> Option<Claim> {
        if passage.gate <= 0.0 {
            return Some(Claim::Imposed);
        }
        let faces_a_light = || scene.stopping_light(me).is_some_and(|distance| distance < passage.end);
        let Conduct::Yields { obeys_lights, is_changing_lane } = me.conduct else {
            // Nobody expects another to run a light.
            return (me.conduct == Conduct::Presses && me.speed > STANDING && !faces_a_light())
                .then_some(Claim::Imposed);
        };
        let is_going = claim.is_some_and(|claim| claim <= Claim::Granted);
        if is_going && !me.can_stop(passage.gate, FIRM_BRAKING) {
            return Some(Claim::Granted);
        }
        if obeys_lights && faces_a_light() {
            self.verdicts.entry(me.handle).or_default();
            return None;
        }
        let is_queuing =
            scene.leader(me).filter(|sight| sight.gap + sight.length < passage.gate).is_some_and(|sight| {
                let verdict = sight.mover.and_then(|leader| earlier.verdicts.get(&leader.handle));
                verdict.map_or(sight.speed < ROLLING, |verdict| !verdict.has_right_of_way)
            });
        let is_jammed = !is_going && !is_queuing && !has_room(scene, me, passage);
        if is_queuing || is_jammed || is_changing_lane {
            self.hold(me, passage, is_jammed);
            return None;
        }
        self.numbered += 1;
        Some(if is_going { Claim::Granted } else { claim.unwrap_or(Claim::Waiting(self.numbered)) })
    }

    fn hold(&mut self, me: &Mover, passage: &Passage, is_jammed: bool) {
        let verdict = self.verdicts.entry(me.handle).or_default();
        (verdict.hold, verdict.is_jammed) =
            (Some(verdict.hold.map_or(passage.gate, |hold| hold.min(passage.gate))), is_jammed);
    }
}

/// How far from a gate a driver must know whether it may go.
pub fn horizon(me: &Mover) -> f64 {
    me.model.stopping_distance(me.speed) + me.speed + me.model.min_gap + 10.0
}

/// Those that the mover's tail has not left, in order.
fn passages(scene: Scene, me: &Mover) -> Vec<Passage> {
    let (network, length) = (scene.network, 2.0 * me.half_length);
    let behind = me.came_from.map(|track| Stretch { track, start: -me.place.along - network[track.lane].length });
    let (mut passages, mut junction_start) = (Vec::<Passage>::new(), None);
    for Stretch { track, start } in
        behind.into_iter().chain(network.walk(me.place, me.turns(), 1.5 * horizon(me) + BEYOND))
    {
        let start = start - me.half_length;
        junction_start = network[track.lane].in_junction.then(|| junction_start.unwrap_or(start));
        for zone in network.zones(track).iter().filter(|zone| !zone.is_split && start + zone.to > -length) {
            let (gate, end) = (junction_start.unwrap_or(start + zone.from), start + zone.to);
            match passages.last_mut() {
                Some(last) if gate < last.end + length + me.model.min_gap + 1.0 => {
                    (last.end, last.last) = (last.end.max(end), track)
                }
                last => {
                    last.into_iter().for_each(|last| last.wall = gate);
                    passages.push(Passage { gate, end, wall: f64::INFINITY, last: track, pairs: Vec::new() });
                }
            }
            passages.last_mut().into_iter().for_each(|passage| passage.pairs.push((track, zone.other)));
        }
    }
    passages
}

/// Whether it could get clear of the passage, if all in front closed up on the next queue or the next gate.
fn has_room(scene: Scene, me: &Mover, passage: &Passage) -> bool {
    let mut needed = 2.0 * me.half_length + me.model.min_gap;
    let wall = scene.first_ahead(me, me.place, |sight| {
        let is_wall = sight.gap >= passage.wall.min(passage.end + BEYOND)
            || (sight.gap > passage.end && sight.speed.abs() < STANDING);
        if !is_wall && sight.presence != Presence::Indicator {
            needed += sight.length + me.model.min_gap;
        }
        is_wall
    });
    let queue = wall.filter(|sight| sight.speed.abs() < STANDING).map_or(f64::INFINITY, |sight| sight.gap);
    queue.min(passage.wall) - passage.end >= needed
}
