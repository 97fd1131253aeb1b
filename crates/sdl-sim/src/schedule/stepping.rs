//! The step. The rows that move are taken out of the world, which is then shared and cannot change.

use std::mem::take;

use crate::engine::{Datum, FieldId, Request, Storage, TypeId, World};
use crate::native::store::Rows;
use crate::world::table::{Body, GEOMETRY_COLUMNS, write_column};
use crate::world::view::SteppingRow;
use crate::{Fault, Handle, Random, Step, View};

/// The objects that are stepping, between [`World::begin_step`] and [`World::commit`].
pub struct Moving(Vec<MovingTable>);

struct MovingTable {
    ty: TypeId,
    body: Body,
}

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

/// A write by a script's `on step`, of which a native struct or the index of labels must be told after the step.
pub struct Write {
    pub object: Handle,
    pub field: FieldId,
    pub old: Datum,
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
        let mut moving = Vec::new();
        for &ty in &self.used_types {
            let table = &mut self.tables[ty.0 as usize];
            if !table.moves() {
                continue;
            }
            let body = take(&mut table.body);
            if table.is_perceivable {
                table.trail.begin_step(&body.words);
            }
            table.body = take(&mut table.spare);
            table.body.words.resize(body.words.len(), Vec::new());
            table.body.data.resize(body.data.len(), Vec::new());
            for &field in &table.watched {
                table.body.copy_field(&body, self.registry.placed(field), table.handles.len());
            }
            moving.push(MovingTable { ty, body });
        }
        Moving(moving)
    }

    /// Puts the rows back, and sorts what they asked for. The caller moves the clock and carries that out.
    pub fn commit(&mut self, moving: Moving, outcome: &mut Outcome) {
        for MovingTable { ty, body } in moving.0 {
            let table = &mut self.tables[ty.0 as usize];
            table.spare = std::mem::replace(&mut table.body, body);
            table.spare.clear_copies();
            table.trail.is_stepping = false;
            table.spatial_index.invalidate();
        }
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
    pub fn chunks<'a>(&'a mut self, world: &'a World, size: usize) -> Vec<Chunk<'a>> {
        let mut chunks = Vec::with_capacity(self.0.len());
        for table in &mut self.0 {
            // Splitting takes a division for each column, which would be much of a small world's step.
            if table.body.halted.len() <= size {
                chunks.push(table.as_one_chunk(world));
            } else {
                chunks.extend(table.split(world, size));
            }
        }
        chunks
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

impl Chunk<'_> {
    /// Runs [`Behavior::step`](crate::Behavior::step) for each object, if its type has one.
    pub fn step_native(&mut self, outcome: &mut Outcome) {
        let registry = self.world.registry();
        let Some(native) = &mut self.native else { return };
        if !registry.schema(self.ty).has_native_step() {
            return;
        }
        let mut columns = self.words.iter_mut().map(|column| &mut **column);
        let mut first_columns: [_; GEOMETRY_COLUMNS] = std::array::from_fn(|_| columns.next().unwrap_or_default());
        let is_perceivable = registry.derives(self.ty, TypeId::PERCEIVABLE);
        let geometry = if is_perceivable { &mut first_columns[..] } else { &mut [] };
        let step = Step { world: self.world, handles: self.handles, geometry, streams: self.streams, outcome, row: 0 };
        native.step(step, self.halted);
    }

    /// The world as the object in `row` sees it.
    #[inline]
    pub fn view(&self, row: usize) -> View<'_> {
        let handle = Handle::from_bits(self.handles[row]);
        let native = self.native.as_deref();
        View::new(self.world, Some(SteppingRow { handle, row, words: &self.words, data: &self.data, native }))
    }

    /// Writes a field of the object in `row`. That fails for its name, which is in an index that all threads share.
    pub fn write(&mut self, row: usize, field: FieldId, datum: Datum) -> Result<(), Fault> {
        let placed = self.world.registry().placed(field);
        datum.check(&placed.field)?;
        let object = Handle::from_bits(self.handles[row]);
        let must_be_told = match (placed.storage, &self.native) {
            (Storage::Native(_), Some(rows)) => {
                rows.must_hear_of(row, placed.field.name(), &datum.to_value(placed.field.ty()))
            }
            _ => field == FieldId::LABEL,
        };
        if must_be_told && !self.has_noted(object, field) {
            let old = Datum::read_assigned(&self.view(row), object, field)?;
            self.writes.push(Write { object, field, old });
        }
        let set_native = |index, value| self.native.as_mut()?.set(row, index, value);
        write_column(&mut self.words, &mut self.data, set_native, placed, row, datum)
    }

    /// Whether a write is noted already. Objects step one after the other, so the writes of this one are the last.
    fn has_noted(&self, object: Handle, field: FieldId) -> bool {
        self.writes.iter().rev().take_while(|write| write.object == object).any(|write| write.field == field)
    }
}
