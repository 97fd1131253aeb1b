//! The objects that exist, and the time.

mod columns;
pub mod digest;
mod directory;
mod factory;
mod grid;
pub mod handle;
mod hooks;
mod identity;
mod look_up;
mod memory;
mod spatial_index;
pub mod table;
pub mod trail;
pub mod view;
mod write;

use std::collections::VecDeque;
use std::sync::Arc;

use crate::engine::{Clock, Datum, Evaluator, FieldId, Moving, Registry, Request, TypeId};
use crate::native::system::Systems;
use crate::{Fault, Handle, Params, Random, Type, Value, View};
use directory::Directory;
use identity::Indexes;
use look_up::LookUps;
use table::Table;

/// How the host lets native code reach data files.
type ReadFile = dyn Fn(&str) -> Result<Arc<[u8]>, Fault> + Send + Sync;

/// All the objects and systems of a run. It is plain data, so a clone is a checkpoint.
#[derive(Clone)]
pub struct World {
    pub clock: Clock,
    pub seed: u64,
    /// The first two parts of each id.
    pub site: u64,
    pub application: u64,
    /// The settings of `scenario`, by name.
    pub settings: Arc<Params>,
    pub max_objects: usize,
    pub read_file: Option<Arc<ReadFile>>,
    /// Runs the equations of scripts, once there are any.
    pub evaluator: Option<Arc<dyn Evaluator>>,
    /// What native code has asked for at this instant. Whoever called it carries these out next.
    pub requests: VecDeque<Request>,
    pub(crate) registry: Arc<Registry>,
    /// A table for each type, by the type's id.
    pub(crate) tables: Vec<Table>,
    /// The types that have ever had an object, in id order. A step looks only at these, since most types are never used.
    pub(crate) used_types: Vec<TypeId>,
    pub(crate) systems: Systems,
    /// What the last step has left for the next.
    pub(crate) spare: Moving,
    directory: Directory,
    indexes: Indexes,
    look_ups: LookUps,
    /// The objects that have been allocated, but have not joined the world yet. Queries do not find them.
    pending: Vec<Handle>,
}

impl World {
    pub fn new(registry: Arc<Registry>, clock: Clock, max_objects: usize) -> Self {
        let mut world = Self {
            clock,
            seed: 0,
            site: 1,
            application: 1,
            settings: Arc::default(),
            max_objects,
            read_file: None,
            evaluator: None,
            requests: VecDeque::new(),
            registry: registry.clone(),
            tables: Vec::new(),
            used_types: Vec::new(),
            systems: Systems::default(),
            spare: Moving::default(),
            directory: Directory::default(),
            indexes: Indexes::default(),
            look_ups: LookUps::default(),
            pending: Vec::new(),
        };
        world.extend(registry);
        world
    }

    /// Moves on to a registry that has all the types of the present one, and perhaps more.
    pub fn extend(&mut self, registry: Arc<Registry>) {
        let known = self.tables.len();
        self.tables.extend(registry.types().skip(known).map(|ty| Table::new(&registry, ty)));
        for (ty, table) in registry.types().zip(&mut self.tables) {
            let schema = registry.schema(ty);
            table.steps = schema.steps();
            table.watched = schema.fields.iter().copied().filter(|&field| registry.placed(field).watched).collect();
            table.own_velocity = schema.visible.get("velocity").copied().filter(|&field| {
                field != FieldId::VELOCITY
                    && registry.placed(field).field.ty() == registry.placed(FieldId::VELOCITY).field.ty()
            });
            if table.watched.contains(&FieldId::VELOCITY) {
                // That field is worked out from these.
                for field in table.own_velocity.into_iter().chain([FieldId::SIZE]) {
                    if !table.watched.contains(&field) {
                        table.watched.push(field);
                    }
                }
            }
        }
        self.registry = registry;
        self.prepare_default_names(known);
    }

    #[inline]
    pub fn registry(&self) -> &Arc<Registry> {
        &self.registry
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        View::new(self, None)
    }

    /// How many objects were ever given an id.
    pub fn numbered(&self) -> u64 {
        self.directory.numbered
    }

    #[inline]
    pub fn exists(&self, object: Handle) -> bool {
        self.directory.living(object).is_some()
    }

    /// The type of an object. A destroyed object has one too, for as long as it is remembered.
    #[inline]
    pub fn type_of(&self, object: Handle) -> Option<TypeId> {
        self.directory.entry(object).map(|entry| entry.ty)
    }

    /// The type of an object whose field or method is about to be used.
    #[inline]
    pub fn living_type(&self, object: Handle, member: &str) -> Result<TypeId, Fault> {
        self.directory.living(object).map(|entry| entry.ty).ok_or_else(|| self.absent(object, member))
    }

    /// The error for the use of a field or method of `none`, or of a destroyed object.
    #[cold]
    pub fn absent(&self, object: Handle, member: &str) -> Fault {
        let fault = match object.bits() {
            0 => format!("cannot use `{member}` of `none`"),
            _ => format!("cannot use `{member}` of {}, which has been destroyed", self.name(object)),
        };
        Fault::from(fault)
            .hint("test with `exists(…)` first, or put this in a `plan` of the object, which ends with it")
    }

    /// Reads a field that is stored in a column of words, with no checks of its type. Gives `None` if the object is gone.
    #[inline]
    pub fn word(&self, object: Handle, column: usize) -> Option<u64> {
        let entry = self.directory.entry(object)?;
        self.tables.get(entry.ty.0 as usize)?.body.words.get(column)?.get(entry.row as usize).copied()
    }

    /// Reads a vector in the same way, from three such columns.
    #[inline]
    pub fn vector(&self, object: Handle, first: usize) -> Option<[f64; 3]> {
        let entry = self.directory.entry(object)?;
        table::read_vector(&self.tables.get(entry.ty.0 as usize)?.body.words, first, entry.row as usize)
    }

    /// Reads a string, a list or a record in the same way, from a column of data.
    #[inline]
    pub fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        let entry = self.directory.entry(object)?;
        self.tables.get(entry.ty.0 as usize)?.body.data.get(column)?.get(entry.row as usize)
    }

    /// Converts a value from a host or from native code to a type, or says why it does not fit.
    #[inline]
    pub fn admit(&self, value: &Value, ty: &Type) -> Result<Datum, Fault> {
        if let Some(datum) = Datum::from_simple_value(value, ty) {
            return Ok(datum);
        }
        match value {
            Value::Handle(object) if self.fits(*object, ty) => Ok(Datum::Word(object.bits())),
            _ => Datum::from_value(value, ty, &|object, ty| self.fits(object, ty)),
        }
    }

    #[inline]
    fn fits(&self, object: Handle, ty: &Type) -> bool {
        let Type::Object(wanted) = ty else { return false };
        // The handle of a forgotten object fits any type, because no field can be read through it.
        let Some(actual) = self.type_of(object) else { return true };
        // Comparing a few names is faster than hashing one.
        self.registry.schema(actual).lineage.iter().rev().any(|&base| self.registry.schema(base).name == *wanted)
    }

    /// Puts an object's name before a message about it.
    #[cold]
    pub fn concerning(&self, object: Handle, fault: &Fault) -> Fault {
        fault.clone().within(self.name(object))
    }

    /// An object's own stream of random numbers.
    pub fn random(&mut self, object: Handle) -> Option<&mut Random> {
        let (table, row) = self.row_mut(object)?;
        table.body.streams.get_mut(row)
    }

    /// Goes back to an earlier state. The numbers given since then stay used, so that no handle finds another object.
    pub fn go_back_to(&mut self, earlier: World) {
        let numbered = self.directory.numbered;
        *self = earlier;
        self.directory.numbered = numbered;
    }

    /// The table and the row number of a living object.
    #[inline]
    pub(crate) fn row(&self, object: Handle) -> Option<(&Table, usize)> {
        let entry = self.directory.living(object)?;
        Some((&self.tables[entry.ty.0 as usize], entry.row as usize))
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, object: Handle) -> Option<(&mut Table, usize)> {
        let entry = self.directory.living(object)?;
        Some((&mut self.tables[entry.ty.0 as usize], entry.row as usize))
    }

    /// The living objects of a type and of those derived from it, in id order.
    pub fn all(&self, ty: TypeId) -> Vec<u64> {
        let tables = self.registry.schema(ty).family.iter().map(|ty| &self.tables[ty.0 as usize]);
        let mut all = tables.map(|table| table.handles.as_slice()).collect::<Vec<_>>().concat();
        self.drop_pending(&mut all);
        all.sort();
        all
    }

    /// How many objects [`all`](Self::all) would give.
    pub fn count(&self, ty: TypeId) -> usize {
        let rows = self.registry.schema(ty).family.iter().map(|ty| self.tables[ty.0 as usize].handles.len());
        rows.sum::<usize>() - self.pending.iter().filter(|&&object| self.is_a(object, ty)).count()
    }

    /// How many objects there are of exactly this type.
    pub fn count_exactly(&self, ty: TypeId) -> usize {
        self.tables[ty.0 as usize].handles.len()
    }

    /// Whether an object, living or remembered, is of a type or of one derived from it.
    #[inline]
    pub fn is_a(&self, object: Handle, ty: TypeId) -> bool {
        self.type_of(object).is_some_and(|actual| self.registry.derives(actual, ty))
    }

    fn drop_pending(&self, handles: &mut Vec<u64>) {
        if !self.pending.is_empty() {
            handles.retain(|&bits| !self.pending.contains(&Handle::from_bits(bits)));
        }
    }
}
