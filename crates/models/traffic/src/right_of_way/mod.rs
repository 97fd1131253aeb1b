//! Who may enter a junction.
//!
//! A driver claims its way through before it would have to brake, and waits until no crossing way is held and there is
//! room beyond. So nobody stops inside. The first to come goes first, unless it has to give way.

mod crossing;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use sdl::Handle;

use crate::map::Track;
use crate::scene::{Conduct, FIRM_BRAKING, Kind, Mover, Scene};
use crossing::{Crossing, crossings};

/// These maps are filled and searched in every step, so they have a fast hasher.
type Map<K, V> = IndexMap<K, V, RandomState>;

#[derive(Clone, Default)]
pub struct RightOfWay {
    /// By vehicle, and by the last track of its crossing.
    claims: Map<(Handle, Track), Claim>,
    numbered: u64,
    /// For each vehicle near a junction.
    verdicts: Map<Handle, Verdict>,
}

/// They are dealt with in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// By one who is inside, or will not stop.
    Imposed,
    Granted,
    /// With its place in the line.
    Waiting(u64),
    /// It is too far away to claim anything, but those who have to give way to it already do.
    Coming,
}

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub has_right_of_way: bool,
    /// From its front to where it must wait.
    pub hold: Option<f64>,
    /// Whether it waits because its exit is full.
    pub is_jammed: bool,
    /// Whether it waits for others to go first.
    is_giving_way: bool,
}

struct Request<'a> {
    claim: Claim,
    me: &'a Mover,
    crossing: Crossing,
}

/// Who is on a roundabout or has been let onto it.
#[derive(Clone, Copy, Default)]
struct RingLoad {
    count: usize,
    /// The most that any of them takes up in a queue.
    longest: f64,
}

/// In m/s. Slower traffic counts as a queue, and one that is slower than the second is not taken to press on.
const ROLLING: f64 = 3.0;
const CREEPING: f64 = 1.0;

/// In seconds. One with priority is noticed this long before it makes its claim.
const NOTICE: f64 = 3.0;

/// How far from a gate a driver must know whether it may go.
pub fn horizon(me: &Mover) -> f64 {
    me.model.stopping_distance(me.speed) + me.speed.abs() + me.model.min_gap + 10.0
}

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
        if !scene.network.has_zones() {
            self.claims.clear();
            self.verdicts.clear();
            return;
        }
        let earlier = Self {
            numbered: self.numbered,
            claims: std::mem::take(&mut self.claims),
            verdicts: std::mem::take(&mut self.verdicts),
        };
        self.claims.reserve(earlier.claims.len());
        self.verdicts.reserve(earlier.verdicts.len());
        let mut requests = Vec::with_capacity(earlier.claims.len());
        let mut rings: Map<usize, RingLoad> = Map::default();
        for me in &scene.occupancy.movers {
            if me.kind == Kind::Vehicle && me.body.is_solid && me.is_on_road(scene.network) {
                self.add_requests(scene, me, &earlier, &mut requests);
                if let Some(ring) = scene.network.ring_of(me.place.track.lane) {
                    rings.entry(ring).or_default().add(me);
                }
            }
        }
        requests.sort_by_key(|request| (request.claim, request.me.handle));
        let gives_way = who_gives_way(&requests, &earlier);

        // Those who wait their turn hold their ways too, so that a stream cannot starve them.
        let mut taken: IndexSet<_, RandomState> = IndexSet::default();
        for (Request { claim, me, crossing }, gives_way) in requests.into_iter().zip(gives_way) {
            if claim == Claim::Coming {
                continue;
            }
            let ring = crossing.ring(scene, me);
            let is_full = |ring| claim > Claim::Granted && !rings.entry(ring).or_default().has_room(scene, ring, me);
            let is_deferred = gives_way || ring.is_some_and(is_full);
            let is_free = !is_deferred
                && crossing.pairs.iter().all(|pair| !taken.contains(&(pair.other, pair.own, pair.overlap.mirrored())));
            let claim = match claim {
                Claim::Waiting(_) if is_free => Claim::Granted,
                Claim::Granted if !is_free && me.can_stop(crossing.gate, me.model.max_braking) => Claim::Waiting(0),
                claim => claim,
            };
            self.claims.insert((me.handle, crossing.last), claim);
            if claim > Claim::Granted {
                self.hold(me, &crossing).is_giving_way = is_deferred;
            } else {
                self.verdicts.entry(me.handle).or_default().has_right_of_way = true;
                if let Some(ring) = ring {
                    rings.entry(ring).or_default().add(me);
                }
            }
            if !is_deferred {
                taken.extend(crossing.pairs.iter().map(|pair| (pair.own, pair.other, pair.overlap)));
            }
        }
    }

    fn add_requests<'a>(&mut self, scene: Scene, me: &'a Mover, earlier: &Self, requests: &mut Vec<Request<'a>>) {
        let noticed_within = horizon(me) + NOTICE * me.speed;
        for mut crossing in crossings(scene, me, noticed_within.max(1.5 * horizon(me))) {
            let claim = earlier.claims.get(&(me.handle, crossing.last)).copied();
            // A claim outlasts the slowing down that shortens the horizon.
            if crossing.gate > horizon(me) * if claim.is_some() { 1.5 } else { 1.0 } {
                let is_coming =
                    crossing.gate <= noticed_within && me.speed > ROLLING && me.conduct != Conduct::Surprises;
                if is_coming && !faces_a_line(scene, me, &crossing) {
                    requests.push(Request { claim: Claim::Coming, me, crossing });
                }
                return;
            }
            // One who waits at a light within the sweep of long vehicles is in their way, and in nobody else's.
            if crossing.gate <= 0.0
                && me.manner().is_some_and(|manner| manner.obeys_lights)
                && faces_a_line(scene, me, &crossing)
            {
                crossing.pairs.retain(|pair| !scene.network[pair.own.lane].in_junction);
            }
            let Some(claim) = self.request(scene, me, &crossing, claim, earlier) else { return };
            requests.push(Request { claim, me, crossing });
            if claim > Claim::Granted {
                return;
            }
        }
    }

    /// The claim that a vehicle has or makes, if it is ready to go.
    fn request(
        &mut self,
        scene: Scene,
        me: &Mover,
        crossing: &Crossing,
        claim: Option<Claim>,
        earlier: &Self,
    ) -> Option<Claim> {
        if crossing.gate <= 0.0 {
            return Some(Claim::Imposed);
        }
        let Some(manner) = me.manner() else {
            // Nobody expects another to run a light.
            let presses_on =
                me.conduct == Conduct::Presses && me.speed > CREEPING && !faces_a_line(scene, me, crossing);
            return presses_on.then_some(Claim::Imposed);
        };
        let is_going = claim.is_some_and(|claim| claim <= Claim::Granted);
        if is_going && !me.can_stop(crossing.gate, FIRM_BRAKING) {
            return Some(Claim::Granted);
        }
        if manner.obeys_lights
            && let Some(line) = line_before_the_end(scene, me, crossing)
        {
            // Where long vehicles turn, the gate may come before the line.
            let is_set_back = crossing.gate < line - 0.5;
            self.verdicts.entry(me.handle).or_default();
            if is_set_back {
                self.hold(me, crossing);
            }
            return None;
        }
        let in_front =
            scene.first_ahead(me, me.place, |sight| sight.presence.is_real() && sight.bars(me, me.place.offset));
        let is_queuing = in_front.filter(|sight| sight.gap + sight.length < crossing.gate).is_some_and(|sight| {
            let verdict = earlier.verdicts.get(&sight.mover.handle);
            verdict.map_or(sight.speed < ROLLING, |verdict| !verdict.has_right_of_way)
        });
        let is_jammed = !is_going && !is_queuing && !crossing.has_room(scene, me);
        if is_queuing || is_jammed || manner.is_in_the_wrong_lane {
            self.hold(me, crossing).is_jammed = is_jammed;
            return None;
        }
        self.numbered += 1;
        Some(if is_going { Claim::Granted } else { claim.unwrap_or(Claim::Waiting(self.numbered)) })
    }

    fn hold(&mut self, me: &Mover, crossing: &Crossing) -> &mut Verdict {
        let verdict = self.verdicts.entry(me.handle).or_default();
        verdict.hold = Some(verdict.hold.map_or(crossing.gate, |hold| hold.min(crossing.gate)));
        verdict
    }
}

fn faces_a_line(scene: Scene, me: &Mover, crossing: &Crossing) -> bool {
    line_before_the_end(scene, me, crossing).is_some()
}

/// The distance to the line at which it will stop, if that comes before the end of the crossing.
fn line_before_the_end(scene: Scene, me: &Mover, crossing: &Crossing) -> Option<f64> {
    let (distance, _) = scene.stopping_line_within(me, crossing.end)?;
    (distance < crossing.end).then_some(distance)
}

/// For each request, whether it has to let another go first.
fn who_gives_way(requests: &[Request], earlier: &RightOfWay) -> Vec<bool> {
    let can_give_way = |Request { claim, me, crossing }: &Request| {
        let is_patient = me.manner().is_some_and(|manner| !manner.is_impatient);
        let can_stop = matches!(claim, Claim::Waiting(_))
            || (*claim == Claim::Granted && me.can_stop(crossing.gate, me.model.braking));
        is_patient && can_stop && crossing.may_have_to_yield()
    };
    let mut by_track: Map<Track, Vec<&Request>> = Map::default();
    for request in requests {
        // One who stands and gives way itself holds nobody up, or four at a crossroads could all wait for each other.
        if request.me.speed > CREEPING || !earlier.verdict(request.me.handle).is_giving_way {
            for pairs in request.crossing.pairs.chunk_by(|a, b| a.own == b.own) {
                by_track.entry(pairs[0].own).or_default().push(request);
            }
        }
    }
    let gives_way = |request: &Request| {
        let mut rivals = request.crossing.pairs.iter().filter_map(|pair| by_track.get(&pair.other)).flatten();
        rivals.any(|rival| rival.me.handle != request.me.handle && request.crossing.yields_to(&rival.crossing))
    };
    requests.iter().map(|request| can_give_way(request) && gives_way(request)).collect()
}

impl RingLoad {
    fn add(&mut self, mover: &Mover) {
        self.count += 1;
        self.longest = self.longest.max(2.0 * mover.half_length + mover.model.min_gap);
    }

    /// A ring locks once each of its stretches is full. With a place to spare, somebody on it can always move.
    fn has_room(mut self, scene: Scene, ring: usize, me: &Mover) -> bool {
        self.add(me);
        self.count == 1 || self.count < scene.network.ring_capacity(ring, self.longest)
    }
}
