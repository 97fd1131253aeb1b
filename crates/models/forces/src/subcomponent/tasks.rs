//! The task managers that ship.

use sdl::{Fault, Vec3};

use super::data::{Goal, Limits, State, Task};
use super::movement::STATION_TOLERANCE;
use super::traits::{Subcomponent, TaskManager};
use crate::geometry::{horizontal, is_within, turned};

/// A point on the way counts as passed within this many metres, or within one step's travel if that is longer.
const PASSING_DISTANCE: f64 = 0.5;

/// A corner is taken slowly enough to swing out by about this many metres.
const CORNER_SWING: f64 = 2.0;

/// Leads an entity through a list of points, or along beside another object.
#[derive(Clone, Default)]
pub struct Navigator {
    points: Vec<RoutePoint>,
    next: usize,
    /// A copy of `points[next]`, so that most steps need not fetch the list from memory.
    target: RoutePoint,
    is_patrol: bool,
    /// The offset from the other object, while it follows one.
    offset: Option<Vec3>,
    /// Whether it neither climbed nor sank before the last step. If it is still level after that step, it is as near to
    /// the goal's height as it can get.
    was_level: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct RoutePoint {
    position: Vec3,
    /// See [`Goal::run_on`].
    run_on: f64,
}

impl Subcomponent for Navigator {}

impl TaskManager for Navigator {
    fn start(&mut self, task: Task, state: &State, limits: &Limits) -> Result<(), Fault> {
        *self = Self::default();
        match task {
            Task::Visit(mut positions) => {
                // The route starts where the entity stands, so that its first point is a corner too.
                positions.insert(0, state.position);
                self.points = plan_route(&positions, limits);
            }
            Task::Patrol(mut positions) => {
                positions.extend(positions.clone().into_iter().rev().skip(1));
                self.points = plan_route(&positions, limits);
                // The way back ends at the first point, with which the next round starts anyway.
                if self.points.len() > 1 {
                    self.points.pop();
                }
                self.is_patrol = true;
            }
            Task::Follow(_, offset) => self.offset = Some(offset),
        }
        self.target = self.points.first().copied().unwrap_or_default();
        Ok(())
    }

    #[inline(always)]
    fn goal(&mut self, state: &State, followed: Option<&State>, dt: f64) -> Option<Goal> {
        if let (Some(offset), Some(other)) = (self.offset, followed) {
            let position = other.position + turned(offset, other.heading);
            return Some(Goal { position, velocity: other.velocity, run_on: 0.0, heading: Some(other.heading) });
        }
        let is_level = state.velocity.z == 0.0;
        let mut may_climb = !(self.was_level && is_level);
        self.was_level = is_level;

        // It passes each point that it has reached, but at most one round of them in a step.
        for _ in 1..self.points.len() {
            let to_target = self.target.position - state.position;
            let reach = PASSING_DISTANCE.max(state.velocity.norm() * dt);
            let is_far = !is_within(horizontal(to_target), reach) || (may_climb && to_target.z.abs() > reach);
            if self.is_on_last_leg() || is_far {
                break;
            }
            self.next = (self.next + 1) % self.points.len();
            self.target = self.points[self.next];
            may_climb = true;
        }
        // While it climbs it must be able to stop at the point, since it may have to wait there for its height.
        let run_on = if is_level { self.target.run_on } else { 0.0 };
        Some(Goal { position: self.target.position, run_on, ..Goal::default() })
    }

    #[inline]
    fn is_done(&self, state: &State) -> bool {
        self.is_on_last_leg()
            && self.was_level
            && is_at(state, &Goal { position: self.target.position, ..Goal::default() })
    }

    /// The index of the point that it heads for, and 1 if it was level.
    fn progress(&self) -> Vec<f64> {
        vec![self.next as f64, f64::from(self.was_level)]
    }

    fn resume(&mut self, progress: &[f64]) -> Result<(), Fault> {
        let last = self.points.len().saturating_sub(1);
        match *progress {
            [] => {}
            [next, was_level] if next.fract() == 0.0 && (0.0..=last as f64).contains(&next) => {
                self.next = next as usize;
                self.target = self.points.get(self.next).copied().unwrap_or_default();
                self.was_level = was_level != 0.0;
            }
            _ => {
                let fault = Fault::from(format!("`progress` must be a point from 0 to {last}, and then 0 or 1"));
                return Err(fault.hint("leave `progress` out to start the task over"));
            }
        }
        Ok(())
    }
}

impl Navigator {
    #[inline]
    fn is_on_last_leg(&self) -> bool {
        !self.is_patrol && self.next + 1 == self.points.len()
    }
}

/// Whether an entity has come to rest at a goal. One that cannot climb rests above or below it.
pub fn is_at(state: &State, goal: &Goal) -> bool {
    let tolerance = if goal.heading.is_some() { STATION_TOLERANCE } else { 1e-6 };
    state.velocity == Vec3::ZERO && horizontal(goal.position - state.position).norm() <= tolerance
}

/// Works out, from the end backwards, how fast each corner may be taken, as the distance in which to brake from that.
fn plan_route(positions: &[Vec3], limits: &Limits) -> Vec<RoutePoint> {
    let mut points: Vec<_> = positions.iter().map(|&position| RoutePoint { position, run_on: 0.0 }).collect();
    points.dedup();
    for index in (1..points.len().saturating_sub(1)).rev() {
        let leg_before = horizontal(points[index].position - points[index - 1].position);
        let leg_after = horizontal(points[index + 1].position - points[index].position);
        let cosine = (leg_before.dot(leg_after) / (leg_before.norm() * leg_after.norm())).clamp(-1.0, 1.0);
        let corner_speed = limits.turn_rate * CORNER_SWING / (1.0 - cosine);
        let braking_distance = corner_speed * corner_speed / (2.0 * limits.acceleration);
        points[index].run_on = (leg_after.norm() + points[index + 1].run_on).min(braking_distance);
    }
    points
}

/// Refuses every task. It is for what is only ever placed, such as a building.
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
