//! Garbage collection, and the measurement of memory, which share one pass over all that scripts hold.
//!
//! Strings and lists are reference-counted and need no collection. What does is the name of a destroyed object, a cell,
//! an ended task that `cancel` must still reach through, and the timer of a cancelled task.
//!
//! The collector is conservative. Words have no tags, so any that looks like a handle or a cell is taken for one, which
//! at worst keeps a little too much.

use sdl_sim::Fault;
use sdl_sim::engine::{Datum, Set, slot_of};

use super::tree::TaskId;
use super::{Driver, Machine};
use crate::bytecode::REGISTERS;

use crate::vm::memory::{Memory, check_memory_limit};
use crate::vm::stack::Cursor;

/// A smaller buffer is counted for each value that shares it, which is cheaper than remembering it.
const SMALLEST_SHARED_BYTES: usize = 256;

/// This much of each object and task does not count as memory, because their numbers have limits of their own.
const UNCOUNTED_BYTES: usize = 256;

/// No collection is due until this many things may be garbage.
pub const SMALLEST_THRESHOLD: usize = 4096;

/// Adds up the bytes of strings and lists, and counts a large buffer once however many values share it.
#[derive(Default)]
pub struct MemoryCounter {
    pub bytes: usize,
    visited: usize,
    /// The addresses of buffers. They decide only whether one is counted again, so no result depends on them.
    seen: Set<usize>,
}

impl MemoryCounter {
    /// Counts a value, and calls `see_word` with each word in it, since that may be a handle.
    pub fn add(&mut self, datum: &Datum, see_word: &mut impl FnMut(u64)) {
        self.visited += 1;
        match datum {
            Datum::Word(word) => see_word(*word),
            Datum::Vector(_) => {}
            Datum::Text(text) => _ = self.add_buffer(text.as_ptr().addr(), datum.buffer_bytes(), false),
            Datum::Words(words) => {
                if self.add_buffer(words.as_ptr().addr(), datum.buffer_bytes(), false) {
                    self.visited += words.len();
                    for &word in words {
                        see_word(word);
                    }
                }
            }
            Datum::Items(_) | Datum::Map(_) => {
                let items = datum.nested();
                // A large buffer is remembered in any case, and searching it for each value that shares it would be slow.
                let is_small = datum.buffer_bytes() < SMALLEST_SHARED_BYTES;
                let is_nested = is_small && items.iter().any(|item| matches!(item, Datum::Items(_) | Datum::Map(_)));
                if self.add_buffer(items.as_ptr().addr(), datum.buffer_bytes(), is_nested) {
                    for item in items {
                        self.add(item, see_word);
                    }
                }
            }
        }
    }

    /// Says whether the buffer is new. One that holds lists of lists is always remembered, because a few levels that
    /// share their elements would otherwise take exponential time.
    fn add_buffer(&mut self, address: usize, bytes: usize, is_nested: bool) -> bool {
        let is_remembered = is_nested || bytes >= SMALLEST_SHARED_BYTES;
        if is_remembered && !self.seen.insert(address) {
            return false;
        }
        self.bytes += bytes;
        true
    }
}

impl Driver<'_> {
    /// `cursor` is where the running code stands, if any is running.
    #[inline]
    pub(super) fn collect_garbage_if_due(&mut self, cursor: Option<Cursor>) -> Result<(), Fault> {
        let machine = &mut *self.machine;
        if !machine.budget.take_due_measurement() && machine.possible_garbage() <= machine.garbage_threshold {
            return Ok(());
        }
        let top = cursor.map_or(self.free_stack.words, |cursor| cursor.words as usize + REGISTERS);
        machine.collect_garbage(&self.stack.words[..top], &self.stack.data)
    }
}

impl Machine {
    /// How many things there are that a collection might drop.
    #[inline]
    fn possible_garbage(&self) -> usize {
        let cells = self.memory.cells.len() - self.memory.free_cells.len();
        let timers =
            self.tasks.sleepers.queued() + self.tasks.actions.time_outs.queued() + self.monitors.timers.queued();
        self.world.remembered() + self.tasks.tree.ended_count() + cells + timers
    }

    fn collect_garbage(&mut self, stack_words: &[u64], stack_data: &[Datum]) -> Result<(), Fault> {
        let mut marked_objects = self.world.blank_marks();
        let mut marked_tasks = vec![false; self.tasks.tree.slot_count()];
        let mut marked_cells = vec![false; self.memory.cells.len()];
        let mut mark = |word: u64| {
            self.world.mark(&mut marked_objects, word);
            if self.tasks.tree.get(TaskId(word)).is_some() {
                marked_tasks[slot_of(word)] = true;
            }
        };
        let mut counter = MemoryCounter::default();
        // Only a register can hold a cell, so values need not be searched for them.
        for word in stack_words.iter().copied().chain(self.root_words()) {
            mark(word);
            let cell = Memory::cell_index(word);
            if self.memory.is_cell(word) && !marked_cells[cell] {
                marked_cells[cell] = true;
                counter.add(&self.memory.cells[cell], &mut mark);
            }
        }
        for datum in stack_data.iter().chain(self.root_data()) {
            counter.add(datum, &mut mark);
        }
        self.world.visit_contents(&mut |datum| counter.add(datum, &mut mark));

        // A parameter list on its way to the factory may hold handles that were not marked.
        if self.creations.under_way.is_empty() && !self.creations.has_step_requests {
            self.world.forget_unmarked(&marked_objects);
            self.tasks.tree.splice_unmarked(&marked_tasks);
        }
        self.memory.free_unmarked_cells(&marked_cells);
        self.tasks.sleepers.retain(|task| self.tasks.tree.exists(TaskId(task)));
        self.tasks.actions.time_outs.retain(|task| self.tasks.tree.exists(TaskId(task)));
        self.monitors.timers.retain(|monitor| self.tasks.tree.exists(TaskId(monitor)));

        // The more there was to go through, the longer the next collection waits, so that the cost stays proportional.
        let work = counter.visited + (marked_objects.len() + marked_tasks.len()) / 4;
        self.garbage_threshold = 2 * self.possible_garbage() + work.max(SMALLEST_THRESHOLD);
        check_memory_limit(counter.bytes + self.bytes_of_large_objects_and_tasks(), self.memory.most_bytes)
    }

    /// The word registers of waiting tasks, the captures of monitors, and the nodes that objects own.
    fn root_words(&self) -> impl Iterator<Item = u64> {
        let registers = self.tasks.tree.fibers().flat_map(|fiber| &fiber.words);
        let captures = self.monitors.watches.groups.values().flat_map(|group| group.words.iter().flatten());
        let owned_nodes = self.tasks.roots.values().chain(self.tasks.plans.values()).map(|node| &node.0);
        let measured = self.margins.gauges().flat_map(|gauge| &gauge.words);
        registers.chain(captures).chain(measured).chain(owned_nodes).copied()
    }

    /// The data registers of waiting tasks, the captures of monitors, and the globals.
    fn root_data(&self) -> impl Iterator<Item = &Datum> {
        let registers = self.tasks.tree.fibers().flat_map(|fiber| &fiber.data);
        let captures = self.monitors.watches.groups.values().flat_map(|group| group.data.iter().flatten());
        let measured = self.margins.gauges().flat_map(|gauge| &gauge.data);
        registers.chain(captures).chain(measured).chain(&self.memory.globals)
    }

    fn bytes_of_large_objects_and_tasks(&self) -> usize {
        let mut bytes = self.world.bytes_beyond(UNCOUNTED_BYTES);
        for fiber in self.tasks.tree.fibers() {
            bytes += (size_of_val(&*fiber.words) + size_of_val(&*fiber.data)).saturating_sub(UNCOUNTED_BYTES);
        }
        bytes
    }
}
