//! The task managers that ship.

use sdl::{Fault, Vec3};

use super::movement::{STATION_TOLERANCE, in_plan, is_within, turned};
use super::{Goal, Limits, State, Subcomponent, Task, TaskManager};

/// A point on the way counts as passed within this many metres, or within a stride if that is longer.
const PASSING: f64 = 0.5;

/// A corner is taken slowly enough to swing out by about this many metres.
const SWING: f64 = 2.0;

#[derive(Clone, Default)]
pub struct Navigator {
    /// Each with how far past it the entity may plan to go.
    points: Vec<(Vec3, f64)>,
    next: usize,
    /// A copy of the next, so that most steps need not fetch the list.
    target: (Vec3, f64),
    is_endless: bool,
    /// Set while it follows.
    offset: Option<Vec3>,
    /// Before the last step. One that is still level after it is as near to the goal's height as it can get.
    was_level: bool,
}

impl Subcomponent for Navigator {}

impl TaskManager for Navigator {
    fn start(&mut self, task: Task, state: &State, limits: &Limits) -> Result<(), Fault> {
        *self = match task {
            Task::Visit(points) => {
                Self { points: with_run_ons(&[&[state.position], &points[..]].concat(), limits), ..Self::default() }
            }
            Task::Patrol(mut points) => {
                points.extend(points.clone().into_iter().rev().skip(1));
                let mut points = with_run_ons(&points, limits);
                // The way back ends at the first point, with which the next round starts.
                points.truncate(points.len().saturating_sub(1).max(1));
                Self { points, is_endless: true, ..Self::default() }
            }
            Task::Follow(_, offset) => Self { offset: Some(offset), ..Self::default() },
        };
        self.target = self.points.first().copied().unwrap_or_default();
        Ok(())
    }

    #[inline(always)]
    fn goal(&mut self, state: &State, followed: Option<&State>, dt: f64) -> Option<Goal> {
        if let Some((offset, other)) = self.offset.zip(followed) {
            let position = other.position + turned(offset, other.heading);
            return Some(Goal { position, velocity: other.velocity, run_on: 0.0, heading: Some(other.heading) });
        }
        let (count, is_level) = (self.points.len(), state.velocity.z == 0.0);
        let mut may_climb = !(std::mem::replace(&mut self.was_level, is_level) && is_level);
        for _ in 1..count {
            let (way, reach) = (self.target.0 - state.position, PASSING.max(state.velocity.norm() * dt));
            let is_far = !is_within(in_plan(way), reach) || (may_climb && way.z.abs() > reach);
            if (!self.is_endless && self.next + 1 == count) || is_far {
                break;
            }
            (self.next, may_climb) = ((self.next + 1) % count, true);
            self.target = self.points[self.next];
        }
        let (position, run_on) = self.target;
        // One that is still climbing may have to wait there.
        Some(Goal { position, run_on: if is_level { run_on } else { 0.0 }, ..Goal::default() })
    }

    #[inline]
    fn is_done(&self, state: &State) -> bool {
        let is_last = !self.is_endless && self.next + 1 == self.points.len();
        is_last && self.was_level && is_at(state, &Goal { position: self.target.0, ..Goal::default() })
    }
}

/// Whether an entity has come to rest at a goal. One that cannot climb rests above or below it.
pub fn is_at(state: &State, goal: &Goal) -> bool {
    let tolerance = if goal.heading.is_some() { STATION_TOLERANCE } else { 1e-6 };
    state.velocity == Vec3::ZERO && in_plan(goal.position - state.position).norm() <= tolerance
}

fn with_run_ons(points: &[Vec3], limits: &Limits) -> Vec<(Vec3, f64)> {
    let mut points: Vec<_> = points.iter().map(|&point| (point, 0.0)).collect();
    points.dedup();
    for index in (1..points.len().saturating_sub(1)).rev() {
        let [before, after] = [index, index + 1].map(|end| in_plan(points[end].0 - points[end - 1].0));
        let cosine = (before.dot(after) / (before.norm() * after.norm())).clamp(-1.0, 1.0);
        let speed = limits.turn_rate * SWING / (1.0 - cosine);
        points[index].1 = (after.norm() + points[index + 1].1).min(speed * speed / (2.0 * limits.acceleration));
    }
    points
}

/// For what is only ever placed, such as a building.
#[derive(Clone)]
pub struct Passive;

impl Subcomponent for Passive {}

impl TaskManager for Passive {
    fn start(&mut self, _: Task, _: &State, _: &Limits) -> Result<(), Fault> {
        Err("its task manager is passive, and takes no task".into())
    }

    fn goal(&mut self, _: &State, _: Option<&State>, _: f64) -> Option<Goal> {
        None
    }

    fn is_done(&self, _: &State) -> bool {
        true
    }
}
