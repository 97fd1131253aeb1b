//! What running code can reach: the whole machine at an instant, and little beyond its own object in a step.

use sdl_sim::engine::{Chunk, Datum, FieldId, World, read_vector};
use sdl_sim::{Fault, Handle, Random, View};

use super::Machine;
use super::tree::{TaskId, Tree};
use crate::vm::Environment;
use crate::vm::memory::Memory;

impl Environment for Machine {
    fn view(&self) -> View<'_> {
        self.world.view()
    }

    #[inline]
    fn world(&self) -> &World {
        &self.world
    }

    #[inline]
    fn memory(&self) -> &Memory {
        &self.memory
    }

    #[inline]
    fn memory_mut(&mut self) -> Option<&mut Memory> {
        Some(&mut self.memory)
    }

    /// An object that is being made draws from its own stream.
    fn random(&mut self) -> &mut Random {
        match self.creations.under_way.last_mut() {
            Some(creation) => self.world.random(creation.object).unwrap_or(&mut creation.random),
            None => self.tasks.current_mut().map_or(&mut self.host_random, |node| &mut node.random),
        }
    }

    fn task_exists(&self, task: u64) -> bool {
        self.tasks.tree.exists(TaskId(task))
    }

    #[inline]
    fn word(&self, object: Handle, column: usize) -> Option<u64> {
        self.world.word(object, column)
    }

    #[inline]
    fn vector(&self, object: Handle, column: usize) -> Option<[f64; 3]> {
        self.world.vector(object, column)
    }

    #[inline]
    fn word_mut(&mut self, object: Handle, column: usize) -> Option<&mut u64> {
        self.world.word_mut(object, column)
    }

    #[inline]
    fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        self.world.datum(object, column)
    }

    fn datum_mut(&mut self, object: Handle, column: usize) -> Option<&mut Datum> {
        self.world.datum_mut(object, column)
    }

    fn write(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        self.world.write(object, field, datum)
    }

    fn concerning(&self, object: Handle, fault: Fault) -> Fault {
        self.world.concerning(object, &fault)
    }
}

/// What one object's step can reach. It reads its own fields live, and other objects as they were before the step.
pub struct StepEnvironment<'a, 'w> {
    pub chunk: &'a mut Chunk<'w>,
    pub row: usize,
    pub object: Handle,
    pub memory: &'a Memory,
    pub tree: &'a Tree,
}

impl Environment for StepEnvironment<'_, '_> {
    fn view(&self) -> View<'_> {
        self.chunk.view(self.row)
    }

    #[inline]
    fn world(&self) -> &World {
        self.chunk.world
    }

    #[inline]
    fn memory(&self) -> &Memory {
        self.memory
    }

    fn memory_mut(&mut self) -> Option<&mut Memory> {
        None
    }

    #[inline]
    fn random(&mut self) -> &mut Random {
        &mut self.chunk.streams[self.row]
    }

    fn task_exists(&self, task: u64) -> bool {
        self.tree.exists(TaskId(task))
    }

    #[inline]
    fn word(&self, object: Handle, column: usize) -> Option<u64> {
        if object == self.object {
            Some(self.chunk.words[column][self.row])
        } else {
            self.chunk.world.word(object, column)
        }
    }

    #[inline]
    fn vector(&self, object: Handle, column: usize) -> Option<[f64; 3]> {
        if object == self.object {
            read_vector(&self.chunk.words, column, self.row)
        } else {
            self.chunk.world.vector(object, column)
        }
    }

    fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        if object == self.object {
            Some(&self.chunk.data[column][self.row])
        } else {
            self.chunk.world.datum(object, column)
        }
    }

    // The three writers ignore the handle, because the checker has proved that a step writes only its own object.
    #[inline]
    fn word_mut(&mut self, _: Handle, column: usize) -> Option<&mut u64> {
        Some(&mut self.chunk.words[column][self.row])
    }

    fn datum_mut(&mut self, _: Handle, column: usize) -> Option<&mut Datum> {
        Some(&mut self.chunk.data[column][self.row])
    }

    fn write(&mut self, _: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        self.chunk.write(self.row, field, datum)
    }

    fn concerning(&self, _: Handle, fault: Fault) -> Fault {
        fault
    }
}
