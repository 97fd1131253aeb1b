//! How a unit passes its task on: it moves the centre of a formation, and gives each member a station around that.

use std::f64::consts::FRAC_1_SQRT_2;

use sdl::{Context, Handle, Vec3};

use crate::entity::{Entity, FormationMove};
use crate::geometry::{horizontal, turned};
use crate::subcomponent::{Goal, Limits, State, is_at};

/// A unit goes at this share of its slowest member's speed, so that one who is behind can catch up.
const PACE: f64 = 0.9;

/// A unit slows down for a member who is more than half the spacing from its station. For that, the spacing counts as
/// at least this many metres.
const MIN_SPACING_FOR_LAG: f64 = 10.0;

/// What a unit must know of its members, to go no faster than they can follow.
struct Survey {
    /// The lowest of each of their limits.
    slowest: Limits,
    /// The greatest distance of a member from its station.
    lag: f64,
    /// The greatest distance of a station from the centre.
    radius: f64,
    /// Whether all are at rest at their stations.
    is_formed: bool,
}

/// Gives a unit's members their stations for this step, if the unit has a task or a station itself.
pub fn assign_stations(context: &mut Context, unit: Handle, members: impl Iterator<Item = Handle>) {
    let Some(leader) = context.object_mut::<Entity>(unit) else { return };
    let last_move = leader.formation_move.take();
    // A stranded unit goes on being looked at, to notice when a member can move again.
    let has_work = leader.task.is_some() || leader.station.is_some() || leader.is_stranded;
    if !leader.is_active_unit() || !has_work {
        return;
    }
    let is_new = last_move.is_none();
    let centre = last_move.map_or(leader.state(), |last_move| last_move.centre);
    let formation = leader.formation.clone();
    let spacing = leader.spacing;
    let own_limits = leader.limits();

    let can_move = |&member: &Handle| context.world().object::<Entity>(member).is_some_and(Entity::can_move);
    let members: Vec<_> = members.filter(can_move).collect();
    let slowest = Limits { max_speed: f64::INFINITY, ..own_limits };
    let mut survey = Survey { slowest, lag: 0.0, radius: 0.0, is_formed: !is_new };
    let ahead = turned(Vec3::new(spacing, 0.0, 0.0), centre.heading);
    let left = turned(Vec3::new(0.0, spacing, 0.0), centre.heading);
    for (&member, offset) in members.iter().zip(offsets(&formation, members.len())) {
        // A member's own task overrides its station.
        if let Some(entity) = context.object_mut::<Entity>(member)
            && entity.task.is_none()
        {
            let position = centre.position + ahead * offset.x + left * offset.y;
            let station = Goal { position, velocity: centre.velocity, run_on: 0.0, heading: Some(centre.heading) };
            survey.add(entity, &station, offset.norm() * spacing);
            // In the first step the formation has yet to face its goal, so these stations would lead the wrong way.
            entity.station = (!is_new).then_some(station);
        }
    }

    let Some(leader) = context.object_mut::<Entity>(unit) else { return };
    leader.is_stranded = members.is_empty();
    if leader.is_stranded {
        leader.station = None;
        if let Some(task) = leader.task.take() {
            task.finish(false, context);
        }
    } else {
        let limits = survey.limits(own_limits, spacing);
        leader.formation_move = Some(FormationMove { centre, limits, is_formed: survey.is_formed, is_new });
    }
}

impl Survey {
    fn add(&mut self, member: &Entity, station: &Goal, distance_from_centre: f64) {
        // A member that is a unit too counts by the centre and the limits of its own formation.
        let own_move = member.formation_move.as_ref();
        let state: State = own_move.map_or(member.state(), |own_move| own_move.centre);
        let limits = own_move.map_or(member.limits(), |own_move| own_move.limits);
        self.is_formed &= is_at(&state, station) && own_move.is_none_or(|own_move| own_move.is_formed);
        self.lag = horizontal(station.position - state.position).norm().max(self.lag);
        self.radius = distance_from_centre.max(self.radius);
        self.slowest.max_speed = self.slowest.max_speed.min(limits.max_speed);
        // A member keeps half its acceleration for closing in on its station.
        self.slowest.acceleration = self.slowest.acceleration.min(limits.acceleration / 2.0);
        self.slowest.turn_rate = self.slowest.turn_rate.min(limits.turn_rate);
    }

    /// The limits for the centre of the formation.
    fn limits(&self, unit_limits: Limits, spacing: f64) -> Limits {
        let slowdown = (1.5 - self.lag / spacing.max(MIN_SPACING_FOR_LAG)).clamp(0.25, 1.0);
        Limits {
            max_speed: unit_limits.max_speed.min(self.slowest.max_speed * PACE) * slowdown,
            acceleration: self.slowest.acceleration,
            // In a turn, the outermost member then needs at most half its speed.
            turn_rate: self.slowest.turn_rate.min(self.slowest.max_speed / (2.0 * self.radius)),
        }
    }
}

/// The stations relative to their centroid, in spacings, with x ahead and y to the left.
fn offsets(formation: &str, count: usize) -> impl Iterator<Item = Vec3> {
    let sum = (0..count).fold(Vec3::ZERO, |sum, index| sum + offset_from_first(formation, index));
    let centroid = sum / count as f64;
    (0..count).map(move |index| offset_from_first(formation, index) - centroid)
}

/// The first member is on the left of a line, at the head of a column, and at the tip of a wedge.
fn offset_from_first(formation: &str, index: usize) -> Vec3 {
    match formation {
        "line" => Vec3::new(0.0, -(index as f64), 0.0),
        "column" => Vec3::new(-(index as f64), 0.0, 0.0),
        _ => {
            let back = index.div_ceil(2) as f64 * FRAC_1_SQRT_2;
            Vec3::new(-back, if index % 2 == 1 { back } else { -back }, 0.0)
        }
    }
}
