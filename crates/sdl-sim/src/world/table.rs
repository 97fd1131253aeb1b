//! The objects of one type, a column for each field.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use crate::engine::{Datum, FieldId, Halt, Placed, Registry, Storage, TypeId};
use crate::native::store::{Store, Structs};
use crate::world::space::Space;
use crate::{Behavior, Fault, Random, Value};

// `Perceivable` is the first type with word columns, so its fields are the first columns of all that derive from it.
pub const POSITION_COLUMN: usize = 0;
pub const HEADING_COLUMN: usize = 3;
pub const SIZE_COLUMN: usize = 4;
pub const GEOMETRY_COLUMNS: usize = 7;

/// Rows are in no order: the last one fills the place of one that is removed.
#[derive(Clone)]
pub struct Table {
    pub handles: Vec<u64>,
    pub body: Body,
    /// Keeps the memory of the last step's copies for the next.
    pub spare: Body,
    pub steps: bool,
    /// The fields that some step reads from others.
    pub watched: Vec<FieldId>,
    pub space: Space,
    /// The number in the newest default name.
    pub ordinal: u64,
    /// A new row, before its parameters are applied.
    blank_words: Vec<u64>,
    blank_data: Vec<Datum>,
    pub blank_native: Vec<(FieldId, Datum)>,
    pub required: Vec<FieldId>,
    /// The first word columns are not written directly, if a native type must hear of it.
    pub guarded_columns: usize,
}

/// The part of a table that a step takes out and writes.
#[derive(Clone, Default)]
pub struct Body {
    pub words: Vec<Vec<u64>>,
    pub data: Vec<Vec<Datum>>,
    pub native: Option<Box<dyn Store>>,
    /// Copies of native fields, which stand in for `native` during a step.
    pub frozen: Vec<Vec<Datum>>,
    pub streams: Vec<Random>,
    pub halted: Vec<Halt>,
}

impl Table {
    #[inline]
    pub fn moves(&self) -> bool {
        self.steps && !self.handles.is_empty()
    }

    pub fn new(registry: &Registry, ty: TypeId) -> Self {
        let schema = registry.schema(ty);
        let mut words = vec![vec![0]; schema.word_columns as usize];
        let mut data = vec![vec![Datum::default()]; schema.datum_columns as usize];
        let (mut blank_native, mut required) = (Vec::new(), Vec::new());
        for &id in &schema.fields {
            let placed @ Placed { field, .. } = registry.placed(id);
            let preset = schema.presets.get(&id).cloned();
            if field.is_required() && preset.is_none() {
                required.push(id);
            }
            let default = || field.default_value().map(|value| trusted(value, placed));
            let blank = preset.or_else(default).unwrap_or_else(|| Datum::zero(field.ty()));
            match placed.storage {
                Storage::Native(_) => blank_native.push((id, blank)),
                _ => _ = write_column(&mut words, &mut data, |_, _| None, placed, 0, blank),
            }
        }
        let body = Body {
            words: vec![Vec::new(); words.len()],
            data: vec![Vec::new(); data.len()],
            native: schema.native.as_ref().map(|native| native.empty.duplicate()),
            ..Body::default()
        };
        let (blank_words, blank_data) = (words.concat(), data.concat());
        let is_guarded = schema.native.is_some() && registry.derives(ty, TypeId::PERCEIVABLE);
        let guarded_columns = if is_guarded { GEOMETRY_COLUMNS } else { 0 };
        let (handles, spare, steps, watched, space) = Default::default();
        Self {
            handles,
            body,
            spare,
            steps,
            watched,
            space,
            ordinal: 0,
            blank_words,
            blank_data,
            blank_native,
            required,
            guarded_columns,
        }
    }

    /// Roughly. A native struct is taken to have as much again on the heap and in its systems.
    #[inline]
    pub fn row_bytes(&self) -> usize {
        let native = self.body.native.as_ref().map_or(0, |store| 2 * store.row_bytes());
        size_of_val(&*self.blank_words) + size_of_val(&*self.blank_data) + native
    }

    /// Adds a row of defaults. The native struct, whose building can fail, is pushed before this.
    #[inline]
    pub fn push(&mut self, handle: u64, random: Random) {
        self.handles.push(handle);
        self.body.words.iter_mut().zip(&self.blank_words).for_each(|(column, word)| column.push(*word));
        self.body
            .data
            .iter_mut()
            .zip(&self.blank_data)
            .for_each(|(column, datum)| column.push_mut(Datum::default()).assign(datum));
        self.body.streams.push(random);
        self.body.halted.push(Halt::No);
    }

    pub fn swap_remove(&mut self, row: usize) {
        self.handles.swap_remove(row);
        self.body.words.iter_mut().for_each(|column| _ = column.swap_remove(row));
        self.body.data.iter_mut().for_each(|column| _ = column.swap_remove(row));
        self.body.native.iter_mut().for_each(|store| store.swap_remove(row));
        self.body.streams.swap_remove(row);
        self.body.halted.swap_remove(row);
    }

    /// Empty if its objects hold another struct or none, or are stepping.
    #[inline]
    pub fn structs<T: Behavior>(&self) -> &[Option<T>] {
        let store = self.body.native.as_deref().filter(|_| !self.handles.is_empty());
        store.and_then(|store| (store as &dyn Any).downcast_ref::<Structs<T>>()).map_or(&[], |structs| &structs.0)
    }

    /// `None` during a step in which no one has declared that they read positions.
    #[inline]
    pub fn position(&self, row: usize) -> Option<[f64; 3]> {
        read_vector(&self.body.words, POSITION_COLUMN, row)
    }
}

impl Body {
    /// `None` for an identity, and for a field that is out of the world.
    pub fn read(&self, placed: &Placed, row: usize) -> Option<Datum> {
        match (placed.storage, &self.native) {
            (Storage::Native(index), None) => self.frozen.get(index as usize)?.get(row).cloned(),
            (_, native) => read_column(&self.words, &self.data, |index| native.as_ref()?.get(row, index), placed, row),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, placed: &Placed, row: usize, datum: Datum) -> Result<(), Fault> {
        let set_native = |index, value| self.native.as_mut()?.set(row, index, value);
        write_column(&mut self.words, &mut self.data, set_native, placed, row, datum)
    }
}

/// Reads from the whole columns of a table, or from the parts that a chunk has.
pub fn read_column(
    words: &[impl Deref<Target = [u64]>],
    data: &[impl Deref<Target = [Datum]>],
    get_native: impl FnOnce(usize) -> Option<Value>,
    placed: &Placed,
    row: usize,
) -> Option<Datum> {
    match placed.storage {
        Storage::Identity(_) | Storage::Getter => None,
        Storage::Word(column) => words.get(column as usize)?.get(row).copied().map(Datum::Word),
        Storage::Vector(column) => read_vector(words, column as usize, row).map(Datum::Vector),
        Storage::Datum(column) => data.get(column as usize)?.get(row).cloned(),
        Storage::Native(index) => get_native(index as usize).map(|value| trusted(&value, placed)),
    }
}

#[inline]
pub fn read_vector(words: &[impl Deref<Target = [u64]>], first: usize, row: usize) -> Option<[f64; 3]> {
    let [x, y, z] = words.get(first..)?.first_chunk()?;
    Some([*x.get(row)?, *y.get(row)?, *z.get(row)?].map(f64::from_bits))
}

#[inline(always)]
pub fn write_column(
    words: &mut [impl DerefMut<Target = [u64]>],
    data: &mut [impl DerefMut<Target = [Datum]>],
    set_native: impl FnOnce(usize, Value) -> Option<()>,
    placed: &Placed,
    row: usize,
    datum: Datum,
) -> Result<(), Fault> {
    match placed.storage {
        Storage::Identity(_) | Storage::Getter => {
            return Err(format!("`{}` cannot be written here", placed.field.name()).into());
        }
        Storage::Word(column) => words[column as usize][row] = datum.word(),
        Storage::Vector(first) => {
            for (column, component) in words[first as usize..].iter_mut().zip(datum.vector()) {
                column[row] = component.to_bits();
            }
        }
        Storage::Datum(column) => data[column as usize][row] = datum,
        Storage::Native(index) => {
            let written = set_native(index as usize, datum.to_value(placed.field.ty()));
            written.ok_or_else(|| unfit(placed, &datum))?;
        }
    }
    Ok(())
}

/// For a value that has the field's type in a script, but not in Rust: a negative number for a `u32`, say.
pub fn unfit(placed: &Placed, datum: &Datum) -> Fault {
    format!("`{}` cannot hold {}", placed.field.name(), datum.to_value(placed.field.ty())).into()
}

/// Converts what a field's own default or struct gave.
fn trusted(value: &Value, placed: &Placed) -> Datum {
    Datum::from_value(value, placed.field.ty(), &|_, _| true).unwrap_or_else(|_| Datum::zero(placed.field.ty()))
}
