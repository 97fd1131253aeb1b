//! A steady flow of vehicles.

use sdl::{Context, Fault, Handle, params};

use super::SIZE;
use crate::driver::TOWN_SPEED;
use crate::map::{Location, Network, Place, Stretch};
use crate::motion::FASTEST;
use crate::scene::{Body, FIRM_BRAKING, Kind, Mover, Scene};

/// Creates vehicles at an even rate. One that finds no safe gap waits, and the later ones do not pile up behind it.
#[derive(Clone, sdl::Object)]
pub struct TrafficSource {
    /// Where they appear.
    #[param]
    pub location: Location,
    /// How often.
    #[param(unit = "Hz", range = 0.0..=1000.0)]
    rate: f64,
    /// Their `target_speed`, and their speed unless they could then not stop for a light or a junction.
    #[param(default = TOWN_SPEED, unit = "m/s", range = 0.0..=FASTEST)]
    speed: f64,
    /// The share of the next vehicle that is due.
    due: f64,
    pub place: Place,
}

/// So that rounding cannot make a vehicle a step late.
const WHOLE: f64 = 1.0 - 1e-9;

/// In metres. Sources on one way that are nearer take turns, since neither sees the other's vehicle in that step.
const APART: f64 = 100.0;

/// Once all have stepped, lets each source that is due send its vehicle, if that is safe.
pub fn send_vehicles(scene: Scene, context: &mut Context) -> Result<(), Fault> {
    let due = context.world().objects::<TrafficSource>().filter(|(_, source)| source.due >= WHOLE);
    let mut due: Vec<_> = due.map(|(handle, source)| (handle, source.clone())).collect();
    due.sort_by_key(|(handle, _)| *handle);
    let mut sent: Vec<Place> = Vec::new();
    for (handle, source) in due {
        let is_near = |&other: &Place| {
            leads_to(scene.network, source.place, other) || leads_to(scene.network, other, source.place)
        };
        let speed = if sent.iter().any(is_near) { None } else { source.safe_speed(scene, handle) };
        if let Some(source) = context.object_mut::<TrafficSource>(handle) {
            source.due = if speed.is_some() { (source.due - 1.0).min(WHOLE) } else { 1.0 };
        }
        let Some(speed) = speed else { continue };
        sent.push(source.place);
        let target_speed = if source.speed > 0.0 { source.speed } else { TOWN_SPEED };
        context.create("Vehicle", params![location = source.location, speed = speed, target_speed = target_speed])?;
    }
    Ok(())
}

/// Whether one place lies a little way after another, by any turns.
fn leads_to(network: &Network, from: Place, to: Place) -> bool {
    ways_from(network, from, APART)
        .iter()
        .any(|stretch| stretch.track == to.track && (0.0..APART).contains(&(stretch.start + to.along)))
}

/// Every track that starts within a distance, since the new vehicle may take any turn.
fn ways_from(network: &Network, place: Place, within: f64) -> Vec<Stretch> {
    let mut ways = vec![Stretch { track: place.track, start: -place.along }];
    let mut index = 0;
    while let Some(&Stretch { track, start }) = ways.get(index) {
        index += 1;
        let start = start + network[track.lane].length;
        for &track in network.next(track) {
            if start <= within && ways[1..].iter().all(|known| known.track != track) {
                ways.push(Stretch { track, start });
            }
        }
    }
    ways
}

impl TrafficSource {
    pub fn count_time(&mut self, dt: f64) {
        self.due += self.rate * dt;
    }

    /// The speed at which a vehicle can start now, if one can.
    fn safe_speed(&self, scene: Scene, handle: Handle) -> Option<f64> {
        let mut me = self.newcomer(handle);
        let ways = ways_from(scene.network, self.place, me.model.wanted_gap(self.speed, 0.0) + SIZE.x);
        let room = room_to_stop(scene, &me, &ways)?;
        me.speed = self.speed.min((2.0 * FIRM_BRAKING * (room - me.model.min_gap).max(0.0)).sqrt());

        let is_clear_ahead = ways.iter().all(|&stretch| {
            let first =
                scene.sights(&me, stretch, -stretch.start, None).find(|sight| sight.bars(&me, self.place.offset));
            first.is_none_or(|sight| sight.gap >= me.model.wanted_gap(me.speed, sight.speed))
        });
        let followers = scene.followers(&me, self.place);
        let is_clear_behind =
            followers.iter().all(|sight| sight.gap >= sight.mover.model.wanted_gap(sight.speed.max(0.0), me.speed));
        (is_clear_ahead && is_clear_behind).then_some(me.speed)
    }

    fn newcomer(&self, handle: Handle) -> Mover {
        Mover {
            handle,
            kind: Kind::Vehicle,
            body: Body { size: SIZE, ..Body::default() },
            place: self.place,
            speed: self.speed,
            half_length: SIZE.x / 2.0,
            half_width: SIZE.y / 2.0,
            ..Mover::default()
        }
    }
}

/// The distance to the first place at which it may have to stop. `None` if it would appear in the way of crossing traffic.
fn room_to_stop(scene: Scene, me: &Mover, ways: &[Stretch]) -> Option<f64> {
    let network = scene.network;
    // Its front is over the line at once if that lies under it.
    let at_its_centre = Mover { half_length: 0.0, speed: 0.0, ..me.clone() };
    let mut room = scene.stopping_line(&at_its_centre).map_or(f64::INFINITY, |(distance, _)| distance - me.half_length);
    if room < 0.0 {
        return None;
    }
    for &Stretch { track, start } in ways {
        let lane = &network[track.lane];
        if lane.is_dead_end() {
            room = room.min(start + lane.length + lane.reach - me.half_length);
        }
        for zone in
            network.zones(track).iter().filter(|zone| zone.concerns(SIZE.x) && start + zone.to > -me.half_length)
        {
            let gate = start + if lane.in_junction { 0.0 } else { zone.from } - me.half_length;
            if gate > 0.0 {
                room = room.min(gate);
                continue;
            }
            let beyond = Place { track: zone.other, along: zone.other_to + SIZE.x, offset: 0.0 };
            let coming = scene.followers(me, beyond);
            let length = zone.to - zone.from + 2.0 * SIZE.x;
            if coming.iter().any(|sight| sight.gap - length < sight.mover.model.wanted_gap(sight.speed.max(0.0), 0.0)) {
                return None;
            }
        }
    }
    Some(room)
}
