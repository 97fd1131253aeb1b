//! Moving along a path, at the road user's own speed or by a timetable.

use std::sync::Arc;

use sdl::{Ticket, Vec3};

use super::travel::{DONE, Travel};
use crate::line::{Line, Node};

#[derive(Clone)]
pub struct PathGuide {
    pub line: Arc<Line>,
    /// Where the reference point is.
    pub node: Node,
    /// Whether it faces the path's start, and so follows the path in reverse gear.
    pub is_backward: bool,
    pub timetable: Option<Timetable>,
    /// The end of a straight walk, which goes on from wherever the walker is put.
    pub goal: Option<Vec3>,
    pub caller: Option<Ticket>,
}

#[derive(Clone)]
pub struct Timetable {
    /// For each node of the line.
    pub times: Arc<[f64]>,
    pub elapsed: f64,
    /// Until then it stands where it has been put.
    departure: f64,
}

impl Timetable {
    /// Leaves out the time up to `start`. It waits there if the first of the `times` is still to come.
    pub fn starting_at(line: &Line, start: f64, times: &[f64]) -> Self {
        let later = (1..times.len()).find(|&index| line.s_of(index) >= start).filter(|_| start > 0.0);
        let saved = later.map_or(0.0, |later| {
            let share = (start - line.s_of(later - 1)) / (line.s_of(later) - line.s_of(later - 1));
            times[later - 1] + (times[later] - times[later - 1]) * share - times[0]
        });
        Self { times: times.iter().map(|time| time - saved).collect(), elapsed: 0.0, departure: times[0] }
    }
}

impl PathGuide {
    pub fn new(line: Arc<Line>, s: f64, caller: Option<Ticket>) -> Self {
        Self { node: line.at(s), line, is_backward: false, timetable: None, goal: None, caller }
    }

    /// 1 if its speed takes it along the path, and -1 if that needs a negative one.
    pub fn sense(&self) -> f64 {
        if self.is_backward { -1.0 } else { 1.0 }
    }

    /// Takes a step at its own speed. Past the end, it gives the distance that is left of the step.
    pub fn advance(&mut self, distance: f64) -> Option<f64> {
        let s = self.node.s + self.sense() * distance;
        let length = self.line.length();
        let has_arrived = s >= length - DONE;
        self.node = self.line.at(if has_arrived { length } else { s });
        has_arrived.then(|| self.sense() * (s - length).max(0.0))
    }

    /// Takes a step by the timetable, if there is one. Past the end, it also gives the distance that is left.
    pub fn keep_time(&mut self, dt: f64) -> Option<(Travel, Option<f64>)> {
        let sense = self.sense();
        let Timetable { times, elapsed, departure } = self.timetable.as_mut()?;
        *elapsed += dt;
        if *elapsed < *departure - DONE {
            return Some((Travel { distance: 0.0, speed: 0.0 }, None));
        }
        let last = times.len() - 1;
        let later = times.partition_point(|&time| time < *elapsed - DONE).clamp(1, last);
        let span = times[later] - times[later - 1];
        let share = if span > 0.0 { (*elapsed - times[later - 1]) / span } else { 1.0 };
        let length = self.line.s_of(later) - self.line.s_of(later - 1);
        let speed = if share >= 0.0 && span > 0.0 { sense * length / span } else { 0.0 };

        let earlier = self.node.s;
        self.node = self.line.between(later - 1, share.clamp(0.0, 1.0));
        let overtime = *elapsed - times[last];
        let overrun = (overtime >= -DONE).then(|| speed * overtime.max(0.0));
        Some((Travel { distance: sense * (self.node.s - earlier) + overrun.unwrap_or(0.0), speed }, overrun))
    }
}
