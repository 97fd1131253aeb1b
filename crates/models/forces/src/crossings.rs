//! Which entities have crossed each phase line.

use sdl::Handle;

use crate::geometry::Segment;
use crate::{Map, Set};

#[derive(Clone, Default)]
pub struct Crossings(Map<Handle, Line>);

#[derive(Clone)]
struct Line {
    segment: Segment,
    crossed_by: Set<Handle>,
}

impl Crossings {
    /// Adds a phase line, or moves one. Those who have crossed it stay noted.
    pub fn place_line(&mut self, line: Handle, segment: Segment) {
        self.0.entry(line).or_insert_with(|| Line { segment, crossed_by: Set::default() }).segment = segment;
    }

    pub fn remove_line(&mut self, line: Handle) {
        self.0.swap_remove(&line);
    }

    pub fn has_lines(&self) -> bool {
        !self.0.is_empty()
    }

    /// Notes the lines that an entity crosses in a step or a jump.
    pub fn note_move(&mut self, entity: Handle, path: Segment) {
        for line in self.0.values_mut() {
            if path.crosses(line.segment) {
                line.crossed_by.insert(entity);
            }
        }
    }

    pub fn note_crossing(&mut self, entity: Handle, line: Handle) {
        if let Some(line) = self.0.get_mut(&line) {
            line.crossed_by.insert(entity);
        }
    }

    pub fn crossed_by(&self, line: Handle) -> Vec<Handle> {
        self.0.get(&line).map(|line| line.crossed_by.iter().copied().collect()).unwrap_or_default()
    }

    pub fn has_crossed(&self, entity: Handle, line: Handle) -> bool {
        self.0.get(&line).is_some_and(|line| line.crossed_by.contains(&entity))
    }

    pub fn remove_entity(&mut self, entity: Handle) {
        for line in self.0.values_mut() {
            line.crossed_by.swap_remove(&entity);
        }
    }
}
