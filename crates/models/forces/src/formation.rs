//! How a unit passes its task on: it moves a point of its own, and gives each member a station beside that.

use std::f64::consts::FRAC_1_SQRT_2;

use sdl::{Context, Handle, Vec3};

use crate::entity::Entity;
use crate::subcomponent::{Goal, Limits, State, in_plan, is_at, turned};

/// A unit goes at this share of its slowest member's speed, so that one who is behind can catch up.
const PACE: f64 = 0.9;

/// In metres. A unit slows down for a member who is further from its station than half this, or half the spacing.
const LEAST_SLACK: f64 = 10.0;

/// A unit that is under way with its members.
#[derive(Clone)]
pub struct March {
    /// The centre of the formation.
    pub anchor: State,
    pub limits: Limits,
    /// Whether all the members are at rest at their stations.
    pub is_formed: bool,
    /// In its first step it only faces its goal, since wheeling there would take long.
    pub is_new: bool,
}

/// Gives a unit's members their stations for this step, if it has a task or a station itself.
pub fn muster(context: &mut Context, unit: Handle, members: impl Iterator<Item = Handle>) {
    let Some(leader) = context.object_mut::<Entity>(unit) else { return };
    let march = leader.march.take();
    if !leader.leads() || (leader.task.is_none() && leader.station.is_none() && !leader.is_stranded) {
        return;
    }
    let (formation, spacing, own) = (leader.formation.clone(), leader.spacing, leader.limits());
    let (anchor, is_new) = march.map_or((leader.state(), true), |march| (march.anchor, false));
    let can_move = |&member: &Handle| context.world().object::<Entity>(member).is_some_and(Entity::can_move);
    let members: Vec<_> = members.filter(can_move).collect();

    let (mut slowest, mut lag, mut reach, mut is_formed) =
        (Limits { max_speed: f64::INFINITY, ..own }, 0.0, 0.0, !is_new);
    let [ahead, left] =
        [Vec3::new(spacing, 0.0, 0.0), Vec3::new(0.0, spacing, 0.0)].map(|axis| turned(axis, anchor.heading));
    for (&member, place) in members.iter().zip(places(&formation, members.len())) {
        let Some(entity) = context.object_mut::<Entity>(member).filter(|entity| entity.task.is_none()) else {
            continue;
        };
        let position = anchor.position + ahead * place.x + left * place.y;
        let station = Goal { position, velocity: anchor.velocity, run_on: 0.0, heading: Some(anchor.heading) };
        let (state, limits) =
            entity.march.as_ref().map_or((entity.state(), entity.limits()), |own| (own.anchor, own.limits));
        is_formed &= is_at(&state, &station) && entity.march.as_ref().is_none_or(|own| own.is_formed);
        (lag, reach) = (in_plan(position - state.position).norm().max(lag), (place.norm() * spacing).max(reach));
        slowest.max_speed = slowest.max_speed.min(limits.max_speed);
        slowest.acceleration = slowest.acceleration.min(limits.acceleration / 2.0);
        slowest.turn_rate = slowest.turn_rate.min(limits.turn_rate);
        entity.station = Some(station).filter(|_| !is_new);
    }
    let patience = (1.5 - lag / spacing.max(LEAST_SLACK)).clamp(0.25, 1.0);
    let limits = Limits {
        max_speed: own.max_speed.min(slowest.max_speed * PACE) * patience,
        // The outermost member needs at most half its speed to wheel.
        turn_rate: slowest.turn_rate.min(slowest.max_speed / (2.0 * reach)),
        ..slowest
    };
    let Some(leader) = context.object_mut::<Entity>(unit) else { return };
    leader.is_stranded = members.is_empty();
    if !leader.is_stranded {
        leader.march = Some(March { anchor, limits, is_formed, is_new });
    } else if let (Some(order), _) = (leader.task.take(), leader.station.take()) {
        context.finish(order.caller, ());
    }
}

/// About their centroid, in spacings: x ahead and y to the left. The first member leads, or is on the left.
fn places(formation: &str, count: usize) -> impl Iterator<Item = Vec3> {
    let place = move |index: usize| match (formation, index as f64, index.div_ceil(2) as f64 * FRAC_1_SQRT_2) {
        ("line", index, _) => Vec3::new(0.0, -index, 0.0),
        ("column", index, _) => Vec3::new(-index, 0.0, 0.0),
        (_, _, back) => Vec3::new(-back, if index % 2 == 1 { back } else { -back }, 0.0),
    };
    let centroid = (0..count).map(place).fold(Vec3::ZERO, |sum, place| sum + place) / count as f64;
    (0..count).map(move |index| place(index) - centroid)
}
