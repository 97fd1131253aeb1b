//! The nearest box that a road user or an obstacle could crash into.

use sdl::Vec3;
use sdl_basics::{StandingBox, in_plan};

use super::{Kind, Mover};

/// The solid movers in their order along an axis, so that a search can stop once the rest are too far along it.
#[derive(Clone)]
pub struct AlongAnAxis {
    /// A unit vector.
    axis: Vec3,
    /// Where the centre of each lies, with its index among the movers.
    places: Vec<(f64, usize)>,
    greatest_radius: f64,
}

impl AlongAnAxis {
    pub fn new(movers: &[Mover]) -> Self {
        let solids = || movers.iter().enumerate().filter(|(_, mover)| mover.body.is_solid);
        let spread = |axis: Vec3| {
            let places = || solids().map(|(_, mover)| mover.body.position.dot(axis));
            places().fold(f64::NEG_INFINITY, f64::max) - places().fold(f64::INFINITY, f64::min)
        };
        let (east, north) = (Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0));
        let axis = if spread(east) >= spread(north) { east } else { north };
        let mut places: Vec<_> = solids().map(|(slot, mover)| (mover.body.position.dot(axis), slot)).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { axis, places, greatest_radius: solids().map(|(_, mover)| mover.body.radius()).fold(0.0, f64::max) }
    }

    /// The least [separation](StandingBox::separation) of `me` from any mover with which it can collide.
    pub fn least_separation(&self, me: &Mover, movers: &[Mover]) -> f64 {
        let mut least = f64::INFINITY;
        if !me.body.is_solid {
            return least;
        }
        let own_place = me.body.position.dot(self.axis);
        let own_radius = me.body.radius();
        let (behind, ahead) = self.places.split_at(self.places.partition_point(|&(place, _)| place < own_place));
        let (mut behind, mut ahead) = (behind.iter().rev().peekable(), ahead.iter().peekable());
        loop {
            let is_nearer_behind = match (behind.peek(), ahead.peek()) {
                (Some(back), Some(front)) => own_place - back.0 < front.0 - own_place,
                (back, _) => back.is_some(),
            };
            let Some(&(place, slot)) = (if is_nearer_behind { behind.next() } else { ahead.next() }) else { break };
            if (place - own_place).abs() - own_radius - self.greatest_radius > least.max(0.0) {
                break;
            }
            least = lesser_separation(least, me, &movers[slot]);
        }
        least
    }
}

/// The separation of two movers, if they can collide and it is less than `least`. Else that.
pub fn lesser_separation(least: f64, me: &Mover, other: &Mover) -> f64 {
    let has_a_vehicle = me.kind == Kind::Vehicle || other.kind == Kind::Vehicle;
    if other.handle == me.handle || !has_a_vehicle || !me.body.is_solid || !other.body.is_solid {
        return least;
    }
    let at_least = in_plan(other.body.position - me.body.position).norm() - me.body.radius() - other.body.radius();
    if at_least <= least.max(0.0) { least.min(standing(me).separation(&standing(other))) } else { least }
}

fn standing(Mover { body, .. }: &Mover) -> StandingBox {
    StandingBox { centre: body.position, forward: body.forward, size: body.size }
}
