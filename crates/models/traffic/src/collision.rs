//! Finds the vehicles that have come to touch a solid box in a step.

use sdl::{Context, Fault, Handle, Vec3};
use sdl_basics::{MovingBox, Rectangle, direction};

use crate::map::Stretch;
use crate::scene::{Body, Kind, Mover, Scene};
use crate::users::{Obstacle, Pedestrian, RoadUser, Vehicle};

#[derive(Clone, Default)]
pub struct Collisions {
    /// Sorted. A pair collides once, for as long as it touches.
    touching: Vec<[Handle; 2]>,
    /// What each mover covers along the axis. The last step's order is nearly right.
    spans: Vec<Span>,
    /// The direction of the axis. It only proposes pairs, so no result depends on it.
    angle: f64,
}

#[derive(Clone, Copy, Default)]
struct Span {
    low: f64,
    high: f64,
    /// Where its middle is across the axis, and how far from there it can have reached in this step.
    across: f64,
    reach_across: f64,
    slot: usize,
}

/// Two that have touched, in the order of their ids.
struct Contact<'a> {
    pair: [&'a Mover; 2],
    /// The share of the step after which they first did.
    share: f64,
}

/// If the axis proposes more pairs than this for each box, a road may lie across it, and another is tried.
const CROWDED: usize = 8;

/// Pairs grow with the square of a heap. This many are 1,400 vehicles in one place.
const MOST_TOUCHING: usize = 1_000_000;

/// In metres. The rough test takes boxes to be this much larger, so that it misses nothing.
const ALLOWANCE: f64 = 0.05;

impl Collisions {
    pub fn detect(&mut self, scene: Scene, context: &mut Context) -> Result<(), Fault> {
        let mut contacts = self.sweep(scene, context)?;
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

    fn sweep<'a>(&mut self, scene: Scene<'a>, context: &Context) -> Result<Vec<Contact<'a>>, Fault> {
        let movers = &scene.occupancy.movers;
        self.sort_along_the_axis(movers);
        let mut contacts = Vec::new();
        let mut proposed = 0;
        for (index, span) in self.spans.iter().enumerate() {
            for other in self.spans[index + 1..].iter().take_while(|other| other.low <= span.high) {
                proposed += 1;
                if (span.across - other.across).abs() > span.reach_across + other.reach_across {
                    continue;
                }
                let pair = [&movers[span.slot], &movers[other.slot]];
                if !may_have_collided(pair) {
                    continue;
                }
                let [a, b] = pair.map(|mover| MovingBox::of(mover.handle, &context.world()));
                contacts.extend(a?.first_contact(&b?).map(|share| Contact::new(pair, share)));
            }
            if contacts.len() > MOST_TOUCHING {
                let fault = Fault::from(format!("more than the limit of {MOST_TOUCHING} pairs of vehicles touch"));
                return Err(fault.hint("are they all created in one place?"));
            }
        }
        if proposed > CROWDED * movers.len() {
            self.angle += 1.0;
        }
        Ok(contacts)
    }

    fn sort_along_the_axis(&mut self, movers: &[Mover]) {
        let axis = if self.angle == 0.0 { Vec3::new(1.0, 0.0, 0.0) } else { direction(self.angle) };
        if self.spans.len() != movers.len() {
            self.spans.retain(|span| span.slot < movers.len());
            self.spans.extend((self.spans.len()..movers.len()).map(|slot| Span { slot, ..Span::default() }));
        }
        for span in &mut self.spans {
            let body = &movers[span.slot].body;
            let middle = body.position.x * axis.x + body.position.y * axis.y;
            let travel = body.travel.x * axis.x + body.travel.y * axis.y;
            let reach = (body.size.x.abs() + body.size.y.abs()) / 2.0 + straying(body);
            span.low = middle - reach - travel.max(0.0);
            span.high = middle + reach - travel.min(0.0);
            span.across = body.position.y * axis.x - body.position.x * axis.y;
            span.reach_across = reach + body.travel.x.abs() + body.travel.y.abs();
        }
        self.spans.sort_by(|a, b| a.low.total_cmp(&b.low));
    }
}

/// How far a box can have been from where a straight move without turning would have had it.
#[inline]
fn straying(body: &Body) -> f64 {
    let travel = body.travel.x.abs() + body.travel.y.abs();
    // A curve from one heading to the next also makes up for the slip of a centre that follows an axle.
    let bulge = if body.turn > 0.0 { 0.05 * travel } else { 0.0 };
    ALLOWANCE + bulge + body.turn * ((body.size.x.abs() + body.size.y.abs()) / 2.0 + travel / 4.0)
}

/// A rough test that spares most pairs the exact one.
fn may_have_collided([a, b]: [&Mover; 2]) -> bool {
    if (a.kind != Kind::Vehicle && b.kind != Kind::Vehicle) || !a.body.is_solid || !b.body.is_solid {
        return false;
    }
    let [ours, theirs] = [a, b].map(|Mover { body, .. }| {
        let more = 2.0 * straying(body);
        Rectangle::new(body.position, body.forward, Vec3::new(body.size.x.abs() + more, body.size.y.abs() + more, 0.0))
    });
    // Time runs backwards here, from the end of the step to its start.
    ours.contact(&theirs, a.body.travel - b.body.travel).is_some_and(|(first, last)| first <= 1.0 && last >= 0.0)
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
