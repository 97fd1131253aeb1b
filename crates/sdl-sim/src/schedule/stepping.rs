//! The step. The rows that move are taken out of the world, which is then shared and cannot change.

use std::mem::{swap, take};

use crate::engine::{Chunk, Request, TypeId, World, Write};
use crate::world::table::Body;
use crate::{Fault, Handle};

/// The objects that are stepping, between [`World::begin_step`] and [`World::commit`].
///
/// Between steps it holds the emptied copies that stood in for them, so that the next step can reuse their memory.
#[derive(Clone, Default)]
pub struct Moving(Vec<MovingTable>);

#[derive(Clone)]
struct MovingTable {
    ty: TypeId,
    body: Body,
}

/// Which of an object's steps have failed. A step that has failed never runs again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    No,
    /// The script's `on step` has failed, and the native step goes on.
    Driven,
    /// The native step has failed, which stops the script's too.
    Entirely,
}

/// What stepping some objects gave, apart from their new state.
#[derive(Default)]
pub struct Outcome {
    pub requests: Vec<Request>,
    pub writes: Vec<Write>,
    /// The errors of native steps, each with its object.
    pub faults: Vec<(Handle, Fault)>,
}

impl World {
    /// Whether a step would do anything.
    pub fn moves(&self) -> bool {
        self.used_types.iter().any(|ty| self.tables[ty.0 as usize].moves()) || self.systems.need_step()
    }

    /// Takes out the rows that step, and leaves a copy of each field that some step reads from others.
    pub fn begin_step(&mut self) -> Moving {
        let Moving(mut moving) = take(&mut self.spare);
        let mut count = 0;
        for &ty in &self.used_types {
            let table = &mut self.tables[ty.0 as usize];
            if !table.moves() {
                continue;
            }
            if table.is_perceivable {
                table.trail.begin_step(&table.body.words);
            }
            if count == moving.len() {
                moving.push(MovingTable { ty, body: Body::default() });
            }
            moving[count].ty = ty;
            let body = &mut moving[count].body;
            swap(body, &mut table.body);
            table.body.words.resize_with(body.words.len(), Vec::new);
            table.body.data.resize_with(body.data.len(), Vec::new);
            for &field in &table.watched {
                table.body.copy_field(body, self.registry.placed(field));
            }
            count += 1;
        }
        moving.truncate(count);
        Moving(moving)
    }

    /// Puts the rows back, and sorts what they asked for. The caller moves the clock and carries that out.
    pub fn commit(&mut self, mut moving: Moving, outcome: &mut Outcome) {
        for MovingTable { ty, body } in &mut moving.0 {
            let table = &mut self.tables[ty.0 as usize];
            swap(body, &mut table.body);
            body.clear_copies();
            table.trail.is_stepping = false;
            table.spatial_index.invalidate();
        }
        self.spare = moving;
        // They are sorted by requester, so that neither the order of rows nor thread timing can reorder creations.
        outcome.requests.sort_by_key(|request| request.by);
        outcome.writes.sort_by_key(|write| write.object);
    }
}

impl Moving {
    pub fn count(&self) -> usize {
        self.0.iter().map(|table| table.body.halted.len()).sum()
    }

    /// Splits the objects into chunks of at most `size`, which may be stepped in any order or at once.
    #[inline]
    pub fn for_each_chunk<'a>(&'a mut self, world: &'a World, size: usize, mut visit: impl FnMut(Chunk<'a>)) {
        for table in &mut self.0 {
            // Splitting takes a division for each column, which would be much of a small world's step.
            if table.body.halted.len() <= size {
                visit(table.as_one_chunk(world));
            } else {
                table.split(world, size).for_each(&mut visit);
            }
        }
    }
}

impl MovingTable {
    fn as_one_chunk<'a>(&'a mut self, world: &'a World) -> Chunk<'a> {
        Chunk {
            world,
            ty: self.ty,
            handles: &world.tables[self.ty.0 as usize].handles,
            words: self.body.words.iter_mut().map(Vec::as_mut_slice).collect(),
            data: self.body.data.iter_mut().map(Vec::as_mut_slice).collect(),
            streams: &mut self.body.streams,
            halted: &mut self.body.halted,
            writes: Vec::new(),
            native: self.body.native.as_mut().map(|store| store.rows()),
        }
    }

    fn split<'a>(&'a mut self, world: &'a World, size: usize) -> impl Iterator<Item = Chunk<'a>> {
        let Body { words, data, native, streams, halted, .. } = &mut self.body;
        let ty = self.ty;
        let mut word_parts: Vec<_> = words.iter_mut().map(|column| column.chunks_mut(size)).collect();
        let mut data_parts: Vec<_> = data.iter_mut().map(|column| column.chunks_mut(size)).collect();
        let mut native_parts = native.iter_mut().flat_map(move |store| store.chunks(size));
        let mut stream_parts = streams.chunks_mut(size);
        let mut halted_parts = halted.chunks_mut(size);
        // All columns are as long as the handles, so each has a next part for every chunk.
        world.tables[ty.0 as usize].handles.chunks(size).map(move |handles| Chunk {
            world,
            ty,
            handles,
            words: word_parts.iter_mut().map(|parts| parts.next().unwrap_or_default()).collect(),
            data: data_parts.iter_mut().map(|parts| parts.next().unwrap_or_default()).collect(),
            streams: stream_parts.next().unwrap_or_default(),
            halted: halted_parts.next().unwrap_or_default(),
            writes: Vec::new(),
            native: native_parts.next(),
        })
    }
}
