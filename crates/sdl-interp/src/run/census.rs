//! Goes through all that scripts hold: to measure it against the memory limit, and to drop what nothing refers to.
//!
//! Words have no tags, so any that looks like a handle or a cell is taken for one. That only keeps a little too much.

use sdl_sim::Fault;
use sdl_sim::engine::{Datum, Set, slot_of};

use super::tree::TaskId;
use super::{Driver, Machine};
use crate::bytecode::REGISTERS;
use crate::vm::bytes_of;
use crate::vm::memory::{Memory, allow};
use crate::vm::stack::Cursor;

/// A smaller buffer is counted for each value that shares it, which is cheaper than remembering it.
const SMALLEST_SHARED_BYTES: usize = 256;

/// Of each object and each task. Their numbers have limits of their own, and only what is more counts as memory.
const FREE_BYTES: usize = 256;

/// A sweep waits for at least this many leftovers, and for more if the last one had much to go through.
pub const FEWEST_LEFTOVERS: usize = 4096;

/// Adds up the bytes of strings and lists.
#[derive(Default)]
pub struct Census {
    pub bytes: usize,
    visited: usize,
    /// Addresses, which decide only whether a buffer is counted twice.
    seen: Set<usize>,
}

impl Census {
    pub fn add(&mut self, datum: &Datum, see_word: &mut impl FnMut(u64)) {
        self.visited += 1;
        let address = match datum {
            Datum::Word(word) => return see_word(*word),
            Datum::Vector(_) => return,
            Datum::Text(text) => text.as_ptr().addr(),
            Datum::Words(words) => words.as_ptr().addr(),
            Datum::Items(items) => items.as_ptr().addr(),
        };
        // Lists within lists are always remembered, or a few that share each other could take for ever.
        let is_nested =
            matches!(datum, Datum::Items(items) if items.iter().any(|item| matches!(item, Datum::Items(_))));
        if (is_nested || bytes_of(datum) >= SMALLEST_SHARED_BYTES) && !self.seen.insert(address) {
            return;
        }
        self.bytes += bytes_of(datum);
        match datum {
            Datum::Words(words) => {
                self.visited += words.len();
                words.iter().for_each(|word| see_word(*word));
            }
            Datum::Items(items) => items.iter().for_each(|item| self.add(item, see_word)),
            _ => {}
        }
    }
}

impl Driver<'_> {
    /// `cursor` is that of any code that is running.
    #[inline]
    pub(super) fn sweep_if_due(&mut self, cursor: Option<Cursor>) -> Result<(), Fault> {
        if self.run.meter.take_measurement() || self.run.leftovers() > self.run.sweep_at {
            let top = cursor.map_or(self.floor.0, |cursor| cursor.words as usize + REGISTERS);
            return self.run.sweep(&self.stack.words[..top], &self.stack.data);
        }
        Ok(())
    }
}

impl Machine {
    /// How many things there are that a sweep might drop.
    #[inline]
    fn leftovers(&self) -> usize {
        let cells = self.memory.cells.len() - self.memory.free_cells.len();
        self.world.remembered() + self.tree.sizes().1 + cells + self.sleepers.queued() + self.alarms.queued()
    }

    fn sweep(&mut self, stack_words: &[u64], stack_data: &[Datum]) -> Result<(), Fault> {
        let (mut objects, mut tasks) = (self.world.blank_marks(), vec![false; self.tree.sizes().0]);
        let mut cells = vec![false; self.memory.cells.len()];
        let mut see_word = |word: u64| {
            self.world.mark(&mut objects, word);
            if self.tree.get(TaskId(word)).is_some() {
                tasks[slot_of(word)] = true;
            }
        };
        let mut census = Census::default();
        // A cell is only ever held in a register, and never in a value.
        let registers = self.tree.fibers().flat_map(|fiber| &fiber.words);
        let captures = self.watches.groups.values().flat_map(|group| group.words.iter().flatten());
        for &word in stack_words
            .iter()
            .chain(registers)
            .chain(captures)
            .chain(self.roots.values().chain(self.plans.values()).map(|root| &root.0))
        {
            see_word(word);
            if self.memory.is_cell(word) && !std::mem::replace(&mut cells[Memory::cell_index(word)], true) {
                census.add(&self.memory.cells[Memory::cell_index(word)], &mut see_word);
            }
        }
        let registers = self.tree.fibers().flat_map(|fiber| &fiber.data);
        let captures = self.watches.groups.values().flat_map(|group| group.data.iter().flatten());
        for datum in stack_data.iter().chain(registers).chain(captures).chain(&self.memory.globals) {
            census.add(datum, &mut see_word);
        }
        self.world.visit_contents(&mut |datum| census.add(datum, &mut see_word));

        // A parameter list that is on its way to the factory holds handles too, which no register does.
        if self.creations.is_empty() && !self.is_carrying_out {
            self.world.forget_unmarked(&objects);
            self.tree.splice_unmarked(&tasks);
        }
        self.memory.free_cells = (0..cells.len() as u32).filter(|&cell| !cells[cell as usize]).collect();
        self.memory.free_cells.iter().for_each(|&cell| self.memory.cells[cell as usize] = Datum::default());
        self.sleepers.retain(|task| self.tree.exists(TaskId(task)));
        self.alarms.retain(|monitor| self.tree.exists(TaskId(monitor)));

        self.sweep_at = 2 * self.leftovers() + FEWEST_LEFTOVERS.max(census.visited + (objects.len() + tasks.len()) / 4);
        let frames = self.tree.fibers().map(|fiber| size_of_val(&*fiber.words) + size_of_val(&*fiber.data));
        let large =
            frames.map(|bytes| bytes.saturating_sub(FREE_BYTES)).sum::<usize>() + self.world.bytes_beyond(FREE_BYTES);
        allow(census.bytes + large, self.memory.most_bytes)
    }
}
