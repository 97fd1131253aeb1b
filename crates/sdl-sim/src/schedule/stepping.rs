//! The step. The rows that move are taken out of the world, which is then shared and cannot change.

use std::mem::take;

use crate::engine::{Datum, FieldId, Request, Storage, TypeId, World};
use crate::native::store::Rows;
use crate::world::table::{Body, GEOMETRY_COLUMNS, write_column};
use crate::world::view::Own;
use crate::{Fault, Handle, Random, Step, View};

/// The objects that are stepping, between [`World::begin_step`] and [`World::commit`].
pub struct Moving(Vec<(TypeId, Body)>);

/// Some objects of one type, which one thread may step.
pub struct Chunk<'a> {
    pub world: &'a World,
    pub ty: TypeId,
    pub handles: &'a [u64],
    pub words: Vec<&'a mut [u64]>,
    pub data: Vec<&'a mut [Datum]>,
    pub streams: &'a mut [Random],
    pub halted: &'a mut [Halt],
    pub writes: Vec<Write>,
    native: Option<Box<dyn Rows + 'a>>,
}

/// A script's step has written a label, or a field of a native struct, which is to hear of it afterwards.
pub struct Write {
    pub object: Handle,
    pub field: FieldId,
    pub old: Datum,
}

/// A step that has failed never runs again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    No,
    /// The driver's step failed; the native one goes on.
    Driven,
    Wholly,
}

/// What stepping some objects gave, apart from their new state.
#[derive(Default)]
pub struct Outcome {
    pub requests: Vec<Request>,
    pub writes: Vec<Write>,
    /// Of native steps.
    pub faults: Vec<(Handle, Fault)>,
}

impl World {
    /// Whether a step would do anything.
    pub fn moves(&self) -> bool {
        self.used_types.iter().any(|ty| self.tables[ty.0 as usize].moves())
    }

    /// Takes out the rows that step, and leaves a copy of each field that some step reads from others.
    pub fn begin_step(&mut self) -> Moving {
        let mut moving = Vec::new();
        for &ty in &self.used_types {
            let table = &mut self.tables[ty.0 as usize];
            if !table.moves() {
                continue;
            }
            let body = take(&mut table.body);
            table.body = take(&mut table.spare);
            table.body.words.resize(body.words.len(), Vec::new());
            table.body.data.resize(body.data.len(), Vec::new());
            for placed in table.watched.iter().map(|&field| self.registry.placed(field)) {
                let mut copy_words = |columns: std::ops::Range<u32>| {
                    columns
                        .for_each(|column| table.body.words[column as usize].clone_from(&body.words[column as usize]));
                };
                match placed.storage {
                    Storage::Identity(_) | Storage::Getter => {}
                    Storage::Word(column) => copy_words(column..column + 1),
                    Storage::Vector(column) => copy_words(column..column + 3),
                    Storage::Datum(column) => table.body.data[column as usize].clone_from(&body.data[column as usize]),
                    Storage::Native(index) => {
                        let rows = (0..table.handles.len()).map(|row| body.read(placed, row).unwrap_or_default());
                        table.body.frozen.resize(table.body.frozen.len().max(index as usize + 1), Vec::new());
                        table.body.frozen[index as usize].extend(rows);
                    }
                }
            }
            moving.push((ty, body));
        }
        Moving(moving)
    }

    /// Puts the rows back, and sorts what they asked for. The caller moves the clock and carries that out.
    pub fn commit(&mut self, moving: Moving, outcome: &mut Outcome) {
        for (ty, body) in moving.0 {
            let table = &mut self.tables[ty.0 as usize];
            table.spare = std::mem::replace(&mut table.body, body);
            // A copy that stayed would share its lists, and so make the next write to each copy it again.
            table.spare.data.iter_mut().chain(&mut table.spare.frozen).for_each(Vec::clear);
            table.spare.words.iter_mut().for_each(Vec::clear);
            table.space.forget();
        }
        // Sorted by requester, so that neither the order of rows nor thread timing can reorder creations.
        outcome.requests.sort_by_key(|request| request.by);
        outcome.writes.sort_by_key(|write| write.object);
    }
}

impl Moving {
    pub fn count(&self) -> usize {
        self.0.iter().map(|(_, body)| body.halted.len()).sum()
    }

    /// Splits the objects into chunks of at most `size`, which may be stepped in any order or at once.
    pub fn chunks<'a>(&'a mut self, world: &'a World, size: usize) -> Vec<Chunk<'a>> {
        let mut chunks = Vec::with_capacity(self.0.len());
        for (ty, body) in &mut self.0 {
            let (first, handles) = (chunks.len(), &world.tables[ty.0 as usize].handles);
            // Splitting takes a division for each column, which is much of a small world's step.
            if handles.len() <= size {
                let words = body.words.iter_mut().map(Vec::as_mut_slice).collect();
                let data = body.data.iter_mut().map(Vec::as_mut_slice).collect();
                let (streams, halted, writes) = (&mut *body.streams, &mut *body.halted, Vec::new());
                let native = body.native.as_mut().map(|store| store.rows());
                chunks.push(Chunk { world, ty: *ty, handles, words, data, streams, halted, writes, native });
                continue;
            }
            let mut natives = body.native.iter_mut().flat_map(|store| store.chunks(size));
            for ((handles, streams), halted) in
                handles.chunks(size).zip(body.streams.chunks_mut(size)).zip(body.halted.chunks_mut(size))
            {
                let (words, data) = (Vec::with_capacity(body.words.len()), Vec::with_capacity(body.data.len()));
                let (writes, native) = (Vec::new(), natives.next());
                chunks.push(Chunk { world, ty: *ty, handles, words, data, streams, halted, writes, native });
            }
            for column in &mut body.words {
                chunks[first..]
                    .iter_mut()
                    .zip(column.chunks_mut(size))
                    .for_each(|(chunk, part)| chunk.words.push(part));
            }
            for column in &mut body.data {
                chunks[first..].iter_mut().zip(column.chunks_mut(size)).for_each(|(chunk, part)| chunk.data.push(part));
            }
        }
        chunks
    }
}

impl Chunk<'_> {
    pub fn step_native(&mut self, outcome: &mut Outcome) {
        let registry = self.world.registry();
        let Some(native) =
            self.native.as_mut().filter(|_| registry.schema(self.ty).native.as_ref().is_some_and(|n| n.steps))
        else {
            return;
        };
        let columns = if registry.derives(self.ty, TypeId::PERCEIVABLE) { GEOMETRY_COLUMNS } else { 0 };
        let mut words = self.words.iter_mut().map(|column| &mut **column);
        let geometry =
            &mut std::array::from_fn::<_, GEOMETRY_COLUMNS, _>(|_| words.next().unwrap_or_default())[..columns];
        let step = Step { world: self.world, handles: self.handles, geometry, streams: self.streams, outcome, row: 0 };
        native.step(step, self.halted);
    }

    /// The world as the object in `row` sees it.
    #[inline]
    pub fn view(&self, row: usize) -> View<'_> {
        let (handle, native) = (Handle::from_bits(self.handles[row]), self.native.as_deref());
        View::new(self.world, Some(Own { handle, row, words: &self.words, data: &self.data, native }))
    }

    /// Writes a field of the object in `row`. Its identity is not the chunk's to write.
    pub fn write(&mut self, row: usize, field: FieldId, datum: Datum) -> Result<(), Fault> {
        let placed = self.world.registry().placed(field);
        placed.field.check(&datum)?;
        let object = Handle::from_bits(self.handles[row]);
        let is_noted =
            || self.writes.iter().rev().take_while(|write| write.object == object).any(|write| write.field == field);
        if (matches!(placed.storage, Storage::Native(_)) || field == FieldId::LABEL) && !is_noted() {
            let old = self.view(row).read_assigned(object, field)?;
            self.writes.push(Write { object, field, old });
        }
        let set_native = |index, value| self.native.as_mut()?.set(row, index, value);
        write_column(&mut self.words, &mut self.data, set_native, placed, row, datum)
    }
}
