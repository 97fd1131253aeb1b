//! Finds the boxes that have come to touch in a step.

use sdl::{Context, Fault, Handle, Vec3};

use crate::map::{Stretch, wrapped};
use crate::pedestrian::Pedestrian;
use crate::scene::Scene;
use crate::vehicle::Vehicle;

/// A box, and its move in the last step.
#[derive(Clone, Copy, Default)]
pub struct Outline {
    pub position: Vec3,
    pub heading: f64,
    pub size: Vec3,
    /// In plan. Zero unless it went there in a straight line.
    pub travel: [f64; 2],
}

#[derive(Clone, Default)]
pub struct Collisions {
    /// Sorted. A pair collides once, for as long as it touches.
    touching: Vec<[Handle; 2]>,
    /// The outlines' indices and the ranges that they cover along the axis. The last step's order is nearly right.
    spans: Vec<(f64, f64, usize)>,
    /// The direction of the axis. It only proposes pairs, so no result depends on it.
    angle: f64,
}

/// In metres. If a box strays further from its straight move, by the bend or by turning, only its end counts.
const STRAIGHT: f64 = 0.8;

/// If the axis proposes more pairs than this for each box, a road may lie across it, and another is tried.
const CROWDED: usize = 8;

/// Pairs grow with the square of a heap. This many are 1,400 vehicles in one place.
const MOST_TOUCHING: usize = 1_000_000;

impl Outline {
    /// `most` is the furthest that it can have travelled; anything more is a jump.
    #[inline]
    pub fn move_to(&mut self, position: Vec3, heading: f64, most: f64) {
        let [x, y] = [position.x - self.position.x, position.y - self.position.y];
        let straying = wrapped(heading - self.heading).abs() * (most / 12.0 + self.size.x / 2.0);
        let is_straight = x * x + y * y <= most * most && straying < STRAIGHT;
        *self = Self { position, heading, size: self.size, travel: if is_straight { [x, y] } else { [0.0; 2] } };
    }

    /// Of a circle around it, in plan.
    #[inline]
    pub fn radius(&self) -> f64 {
        (self.size.x * self.size.x + self.size.y * self.size.y).sqrt() / 2.0
    }

    /// Two boxes touch while no line along one of their sides parts them.
    fn has_touched(&self, other: &Self) -> bool {
        let between = other.position - self.position;
        let closing = Vec3::new(other.travel[0] - self.travel[0], other.travel[1] - self.travel[1], 0.0);
        let is_near = Vec3 { z: 0.0, ..between }.norm() <= self.radius() + other.radius() + closing.norm();
        if !is_near || between.z.abs() > (self.size.z.abs() + other.size.z.abs()) / 2.0 {
            return false;
        }
        let sides = [self, other].map(|outline| {
            let (sin, cos) = libm::sincos(outline.heading);
            [(Vec3::new(cos, sin, 0.0), outline.size.x), (Vec3::new(-sin, cos, 0.0), outline.size.y)]
        });
        // The part of the step in which they may have touched, counted back from its end.
        let (mut first, mut last) = (0.0_f64, 1.0_f64);
        for (axis, _) in sides.as_flattened() {
            let reach: f64 =
                sides.as_flattened().iter().map(|(side, length)| (side.dot(*axis) * length).abs() / 2.0).sum();
            let (distance, rate) = (between.dot(*axis), closing.dot(*axis));
            if rate == 0.0 && distance.abs() > reach {
                return false;
            } else if rate != 0.0 {
                let [a, b] = [(distance - reach) / rate, (distance + reach) / rate];
                (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
            }
        }
        first <= last
    }
}

impl Collisions {
    pub fn detect(&mut self, scene: Scene, context: &mut Context) -> Result<(), Fault> {
        let mut touching = self.sweep(scene)?;
        touching.extend(across_seams(scene));
        touching.iter_mut().for_each(|pair| pair.sort());
        touching.sort();
        touching.dedup();
        for pair in touching.iter().filter(|pair| self.touching.binary_search(pair).is_err()) {
            context.announce("collision", pair);
            for &object in pair {
                context.object_mut::<Vehicle>(object).into_iter().for_each(|vehicle| vehicle.crashed = true);
                context.object_mut::<Pedestrian>(object).into_iter().for_each(|pedestrian| pedestrian.crashed = true);
            }
        }
        self.touching = touching;
        Ok(())
    }

    fn sweep(&mut self, scene: Scene) -> Result<Vec<[Handle; 2]>, Fault> {
        let (outlines, (sin, cos)) = (&scene.occupancy.outlines, libm::sincos(self.angle));
        self.spans.retain(|span| span.2 < outlines.len());
        self.spans.extend((self.spans.len()..outlines.len()).map(|index| (0.0, 0.0, index)));
        for (low, high, index) in &mut self.spans {
            let Outline { position, size, travel, .. } = &outlines[*index].1;
            let (middle, reach) = (position.x * cos + position.y * sin, (size.x.abs() + size.y.abs()) / 2.0);
            let travel = travel[0] * cos + travel[1] * sin;
            (*low, *high) = (middle - reach - travel.max(0.0), middle + reach - travel.min(0.0));
        }
        self.spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut touching, mut proposed) = (Vec::new(), 0);
        for (at, &(_, high, a)) in self.spans.iter().enumerate() {
            for &(.., b) in self.spans[at + 1..].iter().take_while(|span| span.0 <= high) {
                let [first, second] = [a.min(b), a.max(b)];
                proposed += 1;
                // Pedestrians do not collide with each other.
                if first < scene.occupancy.movers.len() && outlines[first].1.has_touched(&outlines[second].1) {
                    touching.push([outlines[a].0, outlines[b].0]);
                }
            }
            if touching.len() > MOST_TOUCHING {
                let fault = Fault::from(format!("more than the limit of {MOST_TOUCHING} pairs of vehicles touch"));
                return Err(fault.hint("are they all created in one place?"));
            }
        }
        if proposed > CROWDED * outlines.len() {
            self.angle += 1.0;
        }
        Ok(touching)
    }
}

/// The two ends of a loop are one place, wherever they lie.
fn across_seams(scene: Scene) -> impl Iterator<Item = [Handle; 2]> {
    let tracks = scene.occupancy.used_lanes().iter().map(move |&lane| scene.network.track(lane));
    tracks.filter(move |track| scene.network.next(*track).contains(track)).filter_map(move |track| {
        let occupants = &scene.occupancy.load(track.lane).occupants;
        let last = if track.is_backward { occupants.first() } else { occupants.last() }?;
        let (me, lane) = (scene.occupancy.movers.get(last.slot as usize)?, &scene.network[track.lane]);
        let next_lap = Stretch { track, start: lane.length - lane.oriented(track, last.metres) };
        let other =
            scene.sights(me, next_lap, f64::NEG_INFINITY, None).next().filter(|sight| sight.gap <= 0.0)?.mover?;
        let [ours, theirs] = [me, other].map(|mover| {
            let (lane, place) = (&scene.network[mover.place.track.lane], mover.place);
            lane.shape.centre.at(lane.s_at(place.track, place.along)) + place.track.sign() * place.offset
        });
        ((ours - theirs).abs() <= me.half_width + other.half_width).then_some([me.handle, other.handle])
    })
}
