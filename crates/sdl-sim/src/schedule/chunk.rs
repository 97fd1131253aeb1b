//! The objects that one thread steps, and how their steps read and write them.

use std::ops::Range;

use crate::engine::{Datum, FieldId, Halt, Outcome, Placed, Storage, TypeId, World};
use crate::native::store::Rows;
use crate::world::table::{GEOMETRY_COLUMNS, write_column};
use crate::world::view::SteppingRow;
use crate::{Fault, Handle, Random, Step, View};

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
    pub(super) native: Option<Box<dyn Rows + 'a>>,
}

/// A write by a script's `on step`, of which a native struct or the index of labels must be told after the step.
pub struct Write {
    pub object: Handle,
    pub field: FieldId,
    pub old: Datum,
}

/// A chunk as a batch has it. The batch keeps its new columns to itself, but writes the native structs at once.
pub struct OpenChunk<'a> {
    world: &'a World,
    pub handles: &'a [u64],
    pub words: &'a [&'a mut [u64]],
    pub data: &'a [&'a mut [Datum]],
    pub streams: &'a [Random],
    native: Option<&'a mut dyn Rows>,
}

impl Chunk<'_> {
    /// Some of its rows. The part notes its writes in a list of its own.
    pub fn part(&mut self, rows: Range<usize>) -> Chunk<'_> {
        Chunk {
            world: self.world,
            ty: self.ty,
            handles: &self.handles[rows.clone()],
            words: self.words.iter_mut().map(|column| &mut column[rows.clone()]).collect(),
            data: self.data.iter_mut().map(|column| &mut column[rows.clone()]).collect(),
            streams: &mut self.streams[rows.clone()],
            halted: &mut self.halted[rows.clone()],
            writes: Vec::new(),
            native: self.native.as_mut().map(|native| native.part(rows)),
        }
    }

    pub fn open(&mut self) -> OpenChunk<'_> {
        OpenChunk {
            world: self.world,
            handles: self.handles,
            words: &self.words,
            data: &self.data,
            streams: self.streams,
            native: self.native.as_mut().map(|rows| &mut **rows as &mut dyn Rows),
        }
    }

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
        let may_be_told = matches!(placed.storage, Storage::Native(_)) || field == FieldId::LABEL;
        let old = may_be_told.then(|| Datum::read_assigned(&self.view(row), object, field)).transpose()?;
        let mut must_be_told = field == FieldId::LABEL;
        let set_native = |index, datum: &Datum| {
            must_be_told = self.native.as_mut()?.set(row, index, placed, datum)?;
            Some(())
        };
        write_column(&mut self.words, &mut self.data, set_native, placed, row, datum)?;
        if must_be_told && let Some(old) = old {
            self.note(Write { object, field, old });
        }
        Ok(())
    }

    /// Notes an object's first write to a field. All the writes of one object must come one after the other.
    pub fn note(&mut self, write: Write) {
        let mut earlier = self.writes.iter().rev().take_while(|earlier| earlier.object == write.object);
        if !earlier.any(|earlier| earlier.field == write.field) {
            self.writes.push(write);
        }
    }
}

impl OpenChunk<'_> {
    /// The world as the object in `row` sees it, if its columns of words are these.
    #[inline]
    pub fn view<'a>(&'a self, row: usize, words: &'a [&'a mut [u64]]) -> View<'a> {
        let handle = Handle::from_bits(self.handles[row]);
        let native = self.native.as_deref();
        View::new(self.world, Some(SteppingRow { handle, row, words, data: self.data, native }))
    }

    /// Reads a field of each native struct, as a word or as one axis of a vector.
    pub fn gather(&self, placed: &Placed, axis: usize, words: &mut [u64]) {
        if let (Storage::Native(index), Some(rows)) = (placed.storage, &self.native) {
            rows.gather(index as usize, placed, axis, words);
        }
    }

    /// Writes such a field, with no check of its domain. If the value fits, it says whether the object must be told.
    #[inline]
    pub fn set(&mut self, row: usize, placed: &Placed, datum: &Datum) -> Option<bool> {
        let Storage::Native(index) = placed.storage else { return None };
        self.native.as_mut()?.set(row, index as usize, placed, datum)
    }
}
