//! Finds the vehicles that have come to touch a solid box in a step.

use sdl::{Context, Fault, Handle, Vec3};
use sdl_basics::MovingBox;

use crate::map::Stretch;
use crate::near_pairs::NearPairs;
use crate::scene::{Kind, Mover, Scene};
use crate::users::{Obstacle, Pedestrian, RoadUser, Vehicle};

#[derive(Clone, Default)]
pub struct Collisions {
    /// Sorted. A pair collides once, for as long as it touches.
    touching: Vec<[Handle; 2]>,
    near_pairs: NearPairs,
}

/// Two that have touched, in the order of their ids.
struct Contact<'a> {
    pair: [&'a Mover; 2],
    /// The share of the step after which they first did.
    share: f64,
}

/// Pairs grow with the square of a heap. This many are 1,400 vehicles in one place.
const MOST_TOUCHING: usize = 1_000_000;

impl Collisions {
    pub fn detect(&mut self, scene: Scene, context: &mut Context) -> Result<(), Fault> {
        let mut contacts = self.contacts(scene, context)?;
        contacts.extend(across_seams(scene));
        if contacts.is_empty() {
            self.touching.clear();
            return Ok(());
        }
        contacts.sort_by_key(Contact::handles);
        contacts.dedup_by_key(|contact| contact.handles());
        let mut new: Vec<_> =
            contacts.iter().filter(|contact| self.touching.binary_search(&contact.handles()).is_err()).collect();
        new.sort_by(|a, b| a.share.total_cmp(&b.share));
        for contact in new {
            context.announce("collision", &contact.handles());
            let speed = contact.speed(context.world().dt());
            for object in contact.handles() {
                note_crash(context, object, speed);
            }
        }
        self.touching = contacts.iter().map(Contact::handles).collect();
        Ok(())
    }

    fn contacts<'a>(&mut self, scene: Scene<'a>, context: &Context) -> Result<Vec<Contact<'a>>, Fault> {
        let mut contacts = Vec::new();
        self.near_pairs.for_each(&scene.occupancy.movers, |pair| {
            let [a, b] = pair.map(|mover| MovingBox::of(mover.handle, &context.world()));
            contacts.extend(a?.first_contact(&b?).map(|share| Contact::new(pair, share)));
            if contacts.len() > MOST_TOUCHING {
                let fault = Fault::from(format!("more than the limit of {MOST_TOUCHING} pairs of vehicles touch"));
                return Err(fault.hint("are they all created in one place?"));
            }
            Ok(())
        })?;
        Ok(contacts)
    }
}

impl<'a> Contact<'a> {
    fn new(mut pair: [&'a Mover; 2], share: f64) -> Self {
        pair.sort_by_key(|mover| mover.handle);
        Self { pair, share }
    }

    fn handles(&self) -> [Handle; 2] {
        self.pair.map(|mover| mover.handle)
    }

    /// At the moment of contact, which lies before the end of the step.
    fn speed(&self, dt: f64) -> f64 {
        let [a, b] = self.pair.map(|mover| {
            let velocity = mover.velocity();
            let mean = mover.body.travel / dt;
            // The mean is the velocity half-way through the step, unless the speed has been written.
            let changes_evenly = ((velocity - mean).norm() - (mover.acceleration * dt / 2.0).abs()).abs() < 0.05;
            if changes_evenly {
                velocity + (mean - velocity) * (2.0 * (1.0 - self.share))
            } else if mean == Vec3::ZERO {
                velocity
            } else {
                mean
            }
        });
        (a - b).norm()
    }
}

fn note_crash(context: &mut Context, object: Handle, speed: f64) {
    let note = |user: &mut RoadUser| {
        if !user.crashed {
            user.crashed = true;
            user.impact_speed = speed;
        }
    };
    if let Some(vehicle) = context.object_mut::<Vehicle>(object) {
        note(&mut vehicle.user);
    } else if let Some(pedestrian) = context.object_mut::<Pedestrian>(object) {
        note(&mut pedestrian.user);
    } else if let Some(obstacle) = context.object_mut::<Obstacle>(object) {
        obstacle.crashed = true;
    }
}

/// The two ends of a loop are one place, wherever they lie.
fn across_seams(scene: Scene<'_>) -> Vec<Contact<'_>> {
    let mut contacts = Vec::new();
    for &lane in scene.occupancy.used_lanes() {
        let track = scene.network.track(lane);
        let occupants = scene.occupancy.on(lane);
        let last = if track.is_backward { occupants.first() } else { occupants.last() };
        let Some(last) = last.filter(|last| last.presence.is_real() && scene.network.next(track).contains(&track))
        else {
            continue;
        };
        let lane = &scene.network[lane];
        // The ends of a ring meet, and boxes there touch as they do anywhere.
        if (scene.network.centre(track, 0.0) - scene.network.centre(track, lane.length)).norm() < 1.0 {
            continue;
        }
        let me = &scene.occupancy.movers[last.slot as usize];
        let next_lap = Stretch { track, start: lane.length - lane.oriented(track, last.metres) };
        for sight in scene.sights(me, next_lap, f64::NEG_INFINITY, None).take_while(|sight| sight.gap <= 0.0) {
            let has_a_vehicle = me.kind == Kind::Vehicle || sight.mover.kind == Kind::Vehicle;
            if has_a_vehicle && sight.presence.is_real() && sight.overlaps(track.sign() * last.across, last.half_width)
            {
                contacts.push(Contact::new([me, sight.mover], 1.0));
            }
        }
    }
    contacts
}
