//! The objects of one type, a column for each field.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use crate::engine::{Datum, FieldId, Halt, Placed, Registry, Storage, TypeId};
use crate::native::store::{Store, Structs};
use crate::world::spatial_index::SpatialIndex;
use crate::world::trail::Trail;
use crate::{Behavior, Fault, Random, Value};

// `Perceivable` is the first type with word columns, so its fields are the first columns of all that derive from it.
pub const POSITION_COLUMN: usize = 0;
pub const HEADING_COLUMN: usize = 3;
pub const SIZE_COLUMN: usize = 4;
pub const SOLID_COLUMN: usize = 7;
pub const GEOMETRY_COLUMNS: usize = 8;

/// The rows are in no order, because the last one fills the place of one that is removed.
#[derive(Clone)]
pub struct Table {
    pub handles: Vec<u64>,
    pub body: Body,
    pub steps: bool,
    pub is_perceivable: bool,
    /// The fields that some step reads from others.
    pub watched: Vec<FieldId>,
    pub spatial_index: SpatialIndex,
    pub trail: Trail,
    /// The field that stands for `Perceivable`'s `velocity`, if the type declares one.
    pub own_velocity: Option<FieldId>,
    /// The number in the newest default name.
    pub ordinal: u64,
    /// The values of a new row, before its parameters are applied.
    default_words: Vec<u64>,
    default_data: Vec<Datum>,
    pub default_native: Vec<(FieldId, Datum)>,
    /// The parameters that have no default.
    pub required: Vec<FieldId>,
    /// How many of the first word columns must not be written directly, because a native struct is told of each write.
    /// It is `usize::MAX` if that goes for every column, also those of data.
    pub guarded_columns: usize,
}

/// The part of a table that a step takes out and writes.
#[derive(Clone, Default)]
pub struct Body {
    pub words: Vec<Vec<u64>>,
    pub data: Vec<Vec<Datum>>,
    pub native: Option<Box<dyn Store>>,
    /// Copies of native fields, which stand in for `native` during a step.
    pub native_copies: Vec<Vec<Datum>>,
    pub streams: Vec<Random>,
    pub halted: Vec<Halt>,
}

impl Table {
    /// Whether a step has any work to do in it.
    #[inline]
    pub fn moves(&self) -> bool {
        self.steps && !self.handles.is_empty()
    }

    pub fn new(registry: &Registry, ty: TypeId) -> Self {
        let schema = registry.schema(ty);
        // The defaults are written into a body of one row, so that each lands in its own column.
        let mut defaults = Body {
            words: vec![vec![0]; schema.word_columns as usize],
            data: vec![vec![Datum::default()]; schema.datum_columns as usize],
            ..Body::default()
        };
        let mut default_native = Vec::new();
        let mut required = Vec::new();
        for &id in &schema.fields {
            let placed = registry.placed(id);
            let preset = schema.presets.get(&id).cloned();
            if placed.field.is_required() && preset.is_none() {
                required.push(id);
            }
            let own_default = || placed.field.default_value().map(|value| to_datum(value, placed));
            let default = preset.or_else(own_default).unwrap_or_else(|| Datum::zero(placed.field.ty()));
            if let Storage::Native(_) = placed.storage {
                default_native.push((id, default));
            } else if placed.is_column() {
                defaults.write(placed, 0, default).expect("a column takes any datum");
            }
        }
        let guarded_columns = if schema.has_equations {
            usize::MAX
        } else if schema.native.is_some() && registry.derives(ty, TypeId::PERCEIVABLE) {
            GEOMETRY_COLUMNS
        } else {
            0
        };
        Self {
            handles: Vec::new(),
            body: Body {
                words: vec![Vec::new(); defaults.words.len()],
                data: vec![Vec::new(); defaults.data.len()],
                native: schema.native.as_ref().map(|native| native.empty.duplicate()),
                ..Body::default()
            },
            steps: false,
            is_perceivable: registry.derives(ty, TypeId::PERCEIVABLE),
            watched: Vec::new(),
            spatial_index: SpatialIndex::default(),
            trail: Trail::default(),
            own_velocity: None,
            ordinal: 0,
            default_words: defaults.words.concat(),
            default_data: defaults.data.concat(),
            default_native,
            required,
            guarded_columns,
        }
    }

    /// About how many bytes a row takes. A native struct is taken to have as much again on the heap and in its systems.
    #[inline]
    pub fn row_bytes(&self) -> usize {
        let native = self.body.native.as_ref().map_or(0, |store| 2 * store.row_bytes());
        size_of_val(&*self.default_words) + size_of_val(&*self.default_data) + native
    }

    pub fn has_only_default(&self, column: usize) -> bool {
        self.body.words[column].iter().all(|&word| word == self.default_words[column])
    }

    /// Adds a row of defaults. The native struct, whose building can fail, is pushed before this.
    #[inline]
    pub fn push(&mut self, handle: u64, random: Random) {
        self.handles.push(handle);
        for (column, word) in self.body.words.iter_mut().zip(&self.default_words) {
            column.push(*word);
        }
        for (column, datum) in self.body.data.iter_mut().zip(&self.default_data) {
            column.push_mut(Datum::default()).assign(datum);
        }
        self.body.streams.push(random);
        self.body.halted.push(Halt::No);
    }

    pub fn swap_remove(&mut self, row: usize) {
        self.handles.swap_remove(row);
        self.trail.swap_remove(row, self.handles.len());
        for column in &mut self.body.words {
            column.swap_remove(row);
        }
        for column in &mut self.body.data {
            column.swap_remove(row);
        }
        if let Some(store) = &mut self.body.native {
            store.swap_remove(row);
        }
        self.body.streams.swap_remove(row);
        self.body.halted.swap_remove(row);
    }

    /// The native structs of its rows. There are none if its objects hold another type of struct, or are stepping.
    #[inline]
    pub fn structs<T: Behavior>(&self) -> &[Option<T>] {
        let Some(store) = self.body.native.as_deref() else { return &[] };
        (store as &dyn Any).downcast_ref::<Structs<T>>().map_or(&[], |structs| &structs.rows)
    }

    /// The position in a row. During a step it is `None`, unless some step has declared that it reads positions.
    #[inline]
    pub fn position(&self, row: usize) -> Option<[f64; 3]> {
        read_vector(&self.body.words, POSITION_COLUMN, row)
    }
}

impl Body {
    /// Gives `None` for an identity or a getter, and during a step for a field of which no copy was made.
    #[inline(always)]
    pub fn read(&self, placed: &Placed, row: usize) -> Option<Datum> {
        if let Storage::Native(index) = placed.storage
            && self.native.is_none()
        {
            return self.native_copies.get(index as usize)?.get(row).cloned();
        }
        read_column(&self.words, &self.data, |index| self.native.as_ref()?.get(row, index, placed), placed, row)
    }

    /// Copies one field of all rows from the body that is about to step, for other objects to read meanwhile.
    pub fn copy_field(&mut self, source: &Self, placed: &Placed) {
        match placed.storage {
            Storage::Identity(_) | Storage::Getter => {}
            Storage::Word(column) | Storage::Choice(column) => {
                self.words[column as usize].clone_from(&source.words[column as usize])
            }
            Storage::Vector(first) => {
                for column in first as usize..first as usize + 3 {
                    self.words[column].clone_from(&source.words[column]);
                }
            }
            Storage::Datum(column) => self.data[column as usize].clone_from(&source.data[column as usize]),
            Storage::Native(index) => {
                let index = index as usize;
                self.native_copies.resize(self.native_copies.len().max(index + 1), Vec::new());
                if let Some(store) = &source.native {
                    store.copy_field(index, placed, &mut self.native_copies[index]);
                }
            }
        }
    }

    /// Empties those copies. One that stayed would share its lists, and so make the next write to each list copy it.
    pub fn clear_copies(&mut self) {
        for column in &mut self.words {
            column.clear();
        }
        for column in self.data.iter_mut().chain(&mut self.native_copies) {
            column.clear();
        }
    }

    #[inline(always)]
    pub fn write(&mut self, placed: &Placed, row: usize, datum: Datum) -> Result<(), Fault> {
        let set_native =
            |index, datum: &Datum| self.native.as_mut()?.set(row, index, datum.to_value(placed.field.ty()));
        write_column(&mut self.words, &mut self.data, set_native, placed, row, datum)
    }
}

/// Reads from the whole columns of a table, or from the parts that a chunk has.
#[inline(always)]
pub fn read_column(
    words: &[impl Deref<Target = [u64]>],
    data: &[impl Deref<Target = [Datum]>],
    get_native: impl FnOnce(usize) -> Option<Datum>,
    placed: &Placed,
    row: usize,
) -> Option<Datum> {
    match placed.storage {
        Storage::Identity(_) | Storage::Getter => None,
        Storage::Word(column) => words.get(column as usize)?.get(row).copied().map(Datum::Word),
        Storage::Vector(column) => read_vector(words, column as usize, row).map(Datum::Vector),
        Storage::Choice(column) => Some(placed.choice(*words.get(column as usize)?.get(row)?)),
        Storage::Datum(column) => data.get(column as usize)?.get(row).cloned(),
        Storage::Native(index) => get_native(index as usize),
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
    set_native: impl FnOnce(usize, &Datum) -> Option<()>,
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
        // Only the stand-in for a default that is still to come is no choice, and nothing reads that.
        Storage::Choice(column) => words[column as usize][row] = placed.word_of_choice(datum.text()).unwrap_or(0),
        Storage::Datum(column) => data[column as usize][row] = datum,
        Storage::Native(index) => set_native(index as usize, &datum).ok_or_else(|| does_not_fit(placed, &datum))?,
    }
    Ok(())
}

/// The error for a value that has the field's type in a script but not in Rust, such as a negative number for a `u32`.
pub fn does_not_fit(placed: &Placed, datum: &Datum) -> Fault {
    format!("`{}` cannot hold {}", placed.field.name(), datum.to_value(placed.field.ty())).into()
}

/// Converts a value from a field's own default or struct, which is known to have the field's type.
#[inline(always)]
pub fn to_datum(value: &Value, placed: &Placed) -> Datum {
    let ty = placed.field.ty();
    match Datum::from_simple_value(value, ty) {
        Some(datum) => datum,
        None => Datum::from_value(value, ty, &|_, _| true).unwrap_or_else(|_| Datum::zero(ty)),
    }
}
