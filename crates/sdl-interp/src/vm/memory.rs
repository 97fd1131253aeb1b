//! The variables that live outside any frame.

use std::sync::Arc;

use sdl_sim::Fault;
use sdl_sim::engine::Datum;

use super::probe::{Activity, Probe};
use crate::Limits;

#[derive(Clone, Default)]
pub struct Memory {
    pub globals: Vec<Datum>,
    /// Whether each global's `let` has run.
    pub defined: Vec<bool>,
    /// The variables that tasks share and that are assigned. Registers refer to them by index and not by pointer, so a
    /// clone of the run has its own.
    pub cells: Vec<Datum>,
    pub free_cells: Vec<u32>,
    /// The limit on all strings and lists, and so on any one.
    pub most_bytes: usize,
    pub most_calls: u32,
    pub budget: u64,
    /// Only a profiled run has one. It is here because all running code can reach the memory.
    pub probe: Option<Arc<Probe>>,
}

/// Marks a word as a cell, so that garbage collection seldom takes a number for one. Read as a float, it is a NaN that
/// no operation gives.
const CELL_TAG: u64 = 0xfff5_ce11 << 32;

impl Memory {
    pub fn new(limits: &Limits) -> Self {
        Self { most_bytes: limits.memory_bytes, most_calls: limits.calls, budget: limits.budget, ..Self::default() }
    }

    /// Tells the profiler, if there is one, of an activity that deals with `count` objects or conditions.
    #[inline(always)]
    pub fn enter(&self, activity: Activity, count: usize) {
        if let Some(probe) = &self.probe {
            probe.enter(activity, count);
        }
    }

    /// Tells the profiler, if there is one, how many lanes have come to the end of a batch.
    pub fn note_batched(&self, lanes: usize) {
        if let Some(probe) = &self.probe {
            probe.note_batched(lanes);
        }
    }

    pub fn new_cell(&mut self, datum: Datum) -> u64 {
        let index = self.free_cells.pop().unwrap_or_else(|| {
            self.cells.push(Datum::default());
            self.cells.len() as u32 - 1
        });
        self.cells[index as usize] = datum;
        CELL_TAG | u64::from(index)
    }

    pub fn free_unmarked_cells(&mut self, marked: &[bool]) {
        self.free_cells.clear();
        for (index, cell) in self.cells.iter_mut().enumerate() {
            if !marked[index] {
                *cell = Datum::default();
                self.free_cells.push(index as u32);
            }
        }
    }

    #[inline]
    pub fn cell_index(word: u64) -> usize {
        word as u32 as usize
    }

    pub fn is_cell(&self, word: u64) -> bool {
        word >> 32 == CELL_TAG >> 32 && Self::cell_index(word) < self.cells.len()
    }
}

pub fn check_memory_limit(bytes: usize, most_bytes: usize) -> Result<(), Fault> {
    if bytes <= most_bytes {
        return Ok(());
    }
    Err(format!("what the script holds has outgrown the memory limit of {most_bytes} bytes").into())
}
