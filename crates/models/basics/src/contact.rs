//! Whether two boxes have touched in the last step. `collides`, `clearance` and a road user's `crashed` all ask here.

use std::f64::consts::{PI, TAU};

use sdl::{Fault, Handle, Move, Vec3, View};

use crate::rectangle::{Rectangle, TOUCHING, direction, in_plan};

/// In metres. A move that turns is cut into straight pieces, from which a box strays by no more than this.
const TOLERANCE: f64 = 0.02;
const MOST_PIECES: f64 = 128.0;

/// In radians. A vehicle's centre moves within this angle of its heading.
const SLIP: f64 = 0.3;

/// A box, with its move in the last step.
pub struct MovingBox {
    moved: Move,
    size: Vec3,
    /// From its heading before the step to that after it, the shorter way round.
    turn: f64,
}

/// A box at one instant.
pub struct StandingBox {
    pub centre: Vec3,
    /// The unit vector of its heading.
    pub forward: Vec3,
    pub size: Vec3,
}

impl StandingBox {
    /// The distance between the outlines, or the height between the boxes if that is more. If they touch, it is the
    /// opposite of how far one would have to move along the ground to be free.
    pub fn separation(&self, other: &Self) -> f64 {
        let [ours, theirs] = [self, other].map(|body| Rectangle::new(body.centre, body.forward, body.size));
        let above = (other.centre.z - self.centre.z).abs() - (self.size.z.abs() + other.size.z.abs()) / 2.0;
        let clearance = ours.clearance(&theirs).max(if above > TOUCHING { above } else { 0.0 });
        if clearance > 0.0 { clearance } else { -ours.overlap(&theirs) }
    }
}

/// The same angle, above -π and up to π.
#[inline]
pub fn wrapped(angle: f64) -> f64 {
    if -PI < angle && angle <= PI { angle } else { PI - (PI - angle).rem_euclid(TAU) }
}

impl MovingBox {
    pub fn of(object: Handle, world: &View) -> Result<Self, Fault> {
        let moved = world.last_move(object)?;
        Ok(Self { moved, size: world.size(object)?, turn: wrapped(moved.heading - moved.from_heading) })
    }

    /// The share of the step after which the two first touched, if they did.
    pub fn first_contact(&self, other: &Self) -> Option<f64> {
        let travel = self.travel().norm() + other.travel().norm();
        let distance = in_plan(other.moved.to - self.moved.to).norm();
        if distance > self.radius() + other.radius() + 1.5 * travel + TOUCHING {
            return None;
        }
        let pieces = self.pieces().max(other.pieces());
        for piece in 0..pieces as u32 {
            let [start, middle, end] = [0.0, 0.5, 1.0].map(|share| (f64::from(piece) + share) / pieces);
            let [ours, theirs] = [self, other].map(|moving| {
                let heading = moving.moved.heading - moving.turn * (1.0 - middle);
                Rectangle::new(moving.centre_at(start), direction(heading), moving.size)
            });
            let passing =
                (other.centre_at(end) - other.centre_at(start)) - (self.centre_at(end) - self.centre_at(start));
            let Some((first, last)) = ours.contact(&theirs, passing) else { continue };
            if first > 1.0 || last < 0.0 {
                continue;
            }
            let [first, last] = [first, last].map(|share| start + share.clamp(0.0, 1.0) / pieces);
            if self.is_level_with(other, first, last) {
                return Some(first);
            }
        }
        // The pieces only come near to the boxes as they stand now.
        (self.present_clearance(other) == 0.0).then_some(1.0)
    }

    /// The distance between the outlines, or the height between the boxes if that is more.
    pub fn present_clearance(&self, other: &Self) -> f64 {
        self.present().separation(&other.present()).max(0.0)
    }

    pub(crate) fn present(&self) -> StandingBox {
        StandingBox { centre: self.moved.to, forward: direction(self.moved.heading), size: self.size }
    }

    /// Whether their heights overlap at some time between two shares of the step.
    fn is_level_with(&self, other: &Self, first: f64, last: f64) -> bool {
        let [a, b] = [first, last].map(|share| other.centre_at(share).z - self.centre_at(share).z);
        let reach = self.half_heights(other) + TOUCHING;
        a.min(b) <= reach && a.max(b) >= -reach
    }

    fn half_heights(&self, other: &Self) -> f64 {
        (self.size.z.abs() + other.size.z.abs()) / 2.0
    }

    fn travel(&self) -> Vec3 {
        self.moved.to - self.moved.from
    }

    fn radius(&self) -> f64 {
        in_plan(self.size).norm() / 2.0
    }

    fn pieces(&self) -> f64 {
        let for_turning = self.turn.abs() * self.radius() / (2.0 * TOLERANCE);
        let for_bending = (self.turn.abs() * self.travel().norm() / (8.0 * TOLERANCE)).sqrt();
        for_turning.max(for_bending).ceil().clamp(1.0, MOST_PIECES)
    }

    /// One that has steered has followed a curve from its old heading to its new one. Any other has gone straight.
    fn centre_at(&self, share: f64) -> Vec3 {
        let straight = self.moved.from + self.travel() * share;
        if self.turn == 0.0 {
            return straight;
        }
        let chord = in_plan(self.travel());
        let mean_heading = self.moved.heading - self.turn / 2.0;
        let sense = if chord.dot(direction(mean_heading)) < 0.0 { -1.0 } else { 1.0 };
        let drift = wrapped(libm::atan2(sense * chord.y, sense * chord.x) - mean_heading).abs();
        let has_turned_on_the_spot = (drift - self.turn.abs() / 2.0).abs() < 1e-9;
        if has_turned_on_the_spot || drift > SLIP {
            return straight;
        }
        // Hermite's cubic, with tangents of the length that suits an arc.
        let quarter = libm::cos(self.turn / 4.0);
        let [first, last] = [self.moved.from_heading, self.moved.heading]
            .map(|heading| direction(heading) * (sense * chord.norm() / (quarter * quarter)) - chord);
        straight + (first * (1.0 - share) - last * share) * (share * (1.0 - share))
    }
}
