//! The objects that exist, and the time.

pub mod digest;
mod directory;
mod factory;
pub mod handle;
mod identity;
mod look_up;
mod space;
pub mod table;
pub mod view;
mod write;

use std::collections::VecDeque;
use std::sync::Arc;

use crate::engine::{Clock, Datum, Registry, Request, Storage, TypeId, slot_of};
use crate::native::store::Hooks;
use crate::native::system::Systems;
use crate::{Context, Fault, Handle, Params, Random, Ticket, Type, Value, View, Wiring};
use directory::Directory;
use identity::Indexes;
use look_up::LookUps;
use table::Table;

/// How the host lets native code reach data files.
type ReadFile = dyn Fn(&str) -> Result<Arc<[u8]>, Fault> + Send + Sync;

/// Plain data, so a clone is a checkpoint.
#[derive(Clone)]
pub struct World {
    pub clock: Clock,
    pub seed: u64,
    /// The first two parts of each id.
    pub site: u64,
    pub application: u64,
    /// All that `scenario` takes, by name.
    pub settings: Arc<Params>,
    pub max_objects: usize,
    pub read_file: Option<Arc<ReadFile>>,
    /// What native code has asked for at this instant. Whoever called it carries these out next.
    pub requests: VecDeque<Request>,
    pub(crate) registry: Arc<Registry>,
    /// One for each type, by its id.
    pub(crate) tables: Vec<Table>,
    /// Those that have ever had an object, in order. A step passes over the many others at no cost.
    pub(crate) used_types: Vec<TypeId>,
    pub(crate) systems: Systems,
    directory: Directory,
    indexes: Indexes,
    look_ups: LookUps,
    /// Objects whose fields are being filled. Queries do not find them yet.
    unborn: Vec<Handle>,
}

impl World {
    pub fn new(registry: Arc<Registry>, clock: Clock, max_objects: usize) -> Self {
        let (tables, used_types, directory, indexes, unborn) = Default::default();
        let mut world = Self {
            clock,
            seed: 0,
            site: 1,
            application: 1,
            settings: Arc::default(),
            max_objects,
            read_file: None,
            requests: VecDeque::new(),
            registry: registry.clone(),
            tables,
            used_types,
            systems: Systems::default(),
            directory,
            indexes,
            look_ups: LookUps::default(),
            unborn,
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

    /// Of a destroyed object too, for as long as it is remembered.
    #[inline]
    pub fn type_of(&self, object: Handle) -> Option<TypeId> {
        self.directory.entry(object).map(|entry| entry.ty)
    }

    /// The type of an object whose field or method is about to be used.
    #[inline]
    pub fn living_type(&self, object: Handle, member: &str) -> Result<TypeId, Fault> {
        self.directory.living(object).map(|entry| entry.ty).ok_or_else(|| self.absent(object, member))
    }

    #[cold]
    pub fn absent(&self, object: Handle, member: &str) -> Fault {
        let fault = match object.bits() {
            0 => format!("cannot use `{member}` of `none`"),
            _ => format!("cannot use `{member}` of {}, which has been destroyed", self.name(object)),
        };
        Fault::from(fault)
            .hint("test with `exists(…)` first, or put this in a `plan` of the object, which ends with it")
    }

    /// The quick way to a field that is a word column. `None` if the object is gone.
    #[inline]
    pub fn word(&self, object: Handle, column: usize) -> Option<u64> {
        let entry = self.directory.entry(object)?;
        self.tables.get(entry.ty.0 as usize)?.body.words.get(column)?.get(entry.row as usize).copied()
    }

    /// The same, for three columns.
    #[inline]
    pub fn vector(&self, object: Handle, first: usize) -> Option<[f64; 3]> {
        let entry = self.directory.entry(object)?;
        table::read_vector(&self.tables.get(entry.ty.0 as usize)?.body.words, first, entry.row as usize)
    }

    /// The same, for a column of data.
    #[inline]
    pub fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        let entry = self.directory.entry(object)?;
        self.tables.get(entry.ty.0 as usize)?.body.data.get(column)?.get(entry.row as usize)
    }

    /// Holds a value from outside to a type.
    pub fn admit(&self, value: &Value, ty: &Type) -> Result<Datum, Fault> {
        Datum::from_value(value, ty, &|object, ty| match (self.type_of(object), self.registry.id_of(ty)) {
            (Some(actual), Some(wanted)) => self.registry.derives(actual, wanted),
            // A forgotten object has no fields left to misread.
            (actual, _) => actual.is_none(),
        })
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

    /// Tells an object that a task which called one of its actions is gone.
    pub fn cancel_caller(&mut self, object: Handle, caller: Ticket) {
        self.run_hook(object, |hooks, mut context| (hooks.cancelled)(&mut context, caller));
    }

    /// Tells an object that such a task has ended, and which task takes over from it.
    pub fn end_caller(&mut self, object: Handle, caller: Ticket, heir: Option<Ticket>) {
        self.run_hook(object, |hooks, mut context| (hooks.caller_ended)(&mut context, caller, heir));
    }

    /// Goes back to an earlier state. The numbers given since then stay used, so that no handle finds another object.
    pub fn go_back_to(&mut self, earlier: World) {
        let numbered = self.directory.numbered;
        *self = earlier;
        self.directory.numbered = numbered;
    }

    /// Asks an object whether a plan of it is to start. `None` if it has no native part, and so no say.
    pub fn admit_plan(&mut self, object: Handle) -> Option<Result<bool, Fault>> {
        let admitted = self.run_hook(object, |hooks, mut context| (hooks.planning)(&mut context))?;
        Some(admitted.map_err(|fault| self.concerning(object, &fault)))
    }

    pub fn is_saved(&self, object: Handle) -> bool {
        self.directory.living(object).is_some_and(|entry| {
            self.tables[entry.ty.0 as usize].body.native.as_ref().is_none_or(|store| store.is_saved(entry.row as usize))
        })
    }

    pub fn wiring(&self, object: Handle) -> Vec<Wiring> {
        let wiring = self.directory.living(object).and_then(|entry| {
            Some(self.tables[entry.ty.0 as usize].body.native.as_ref()?.wiring(
                entry.row as usize,
                &self.view(),
                object,
            ))
        });
        wiring.unwrap_or_default()
    }

    /// Runs one of a native type's hooks, if the object has a native part, on the object's own stream.
    #[inline]
    fn run_hook<R>(&mut self, object: Handle, hook: impl FnOnce(Hooks, Context<'_>) -> R) -> Option<R> {
        let (table, row) = self.row_mut(object)?;
        let hooks = table.body.native.as_ref()?.hooks();
        let mut random = table.body.streams[row].clone();
        let result = hook(hooks, Context::new(self, Some(object), Ticket(0), &mut random));
        *self.random(object)? = random;
        Some(result)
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
        self.drop_unborn(&mut all);
        all.sort();
        all
    }

    pub fn count(&self, ty: TypeId) -> usize {
        let rows = self.registry.schema(ty).family.iter().map(|ty| self.tables[ty.0 as usize].handles.len());
        rows.sum::<usize>() - self.unborn.iter().filter(|&&object| self.is_a(object, ty)).count()
    }

    /// The living objects of exactly this type.
    pub fn count_exactly(&self, ty: TypeId) -> usize {
        self.tables[ty.0 as usize].handles.len()
    }

    /// Whether an object, living or remembered, is of a type or of one derived from it.
    #[inline]
    pub fn is_a(&self, object: Handle, ty: TypeId) -> bool {
        self.type_of(object).is_some_and(|actual| self.registry.derives(actual, ty))
    }

    fn drop_unborn(&self, handles: &mut Vec<u64>) {
        if !self.unborn.is_empty() {
            handles.retain(|&bits| !self.unborn.contains(&Handle::from_bits(bits)));
        }
    }

    /// How many destroyed objects are remembered by name.
    pub fn remembered(&self) -> usize {
        self.directory.remembered
    }

    /// About what one object of a type takes up, without its strings and lists.
    #[inline]
    pub fn object_bytes(&self, ty: TypeId) -> usize {
        self.tables[ty.0 as usize].row_bytes()
    }

    /// The same for all objects, beyond `free_bytes` of each.
    pub fn bytes_beyond(&self, free_bytes: usize) -> usize {
        self.tables.iter().map(|table| table.handles.len() * table.row_bytes().saturating_sub(free_bytes)).sum()
    }

    /// Shows `visit` all that objects hold in strings, lists, records and handles.
    pub fn visit_contents(&self, visit: &mut impl FnMut(&Datum)) {
        for (ty, table) in self.registry.types().zip(&self.tables).filter(|(_, table)| !table.handles.is_empty()) {
            for placed in self.registry.schema(ty).fields.iter().map(|&field| self.registry.placed(field)) {
                if let Storage::Datum(column) = placed.storage {
                    table.body.data[column as usize].iter().for_each(&mut *visit);
                } else if placed.field.ty().holds(&|ty| matches!(ty, Type::Object(_) | Type::Task)) {
                    (0..table.handles.len()).filter_map(|row| table.body.read(placed, row)).for_each(|d| visit(&d));
                }
            }
        }
    }

    /// Marks to be filled by [`mark`](Self::mark) and handed to [`forget_unmarked`](Self::forget_unmarked).
    pub fn blank_marks(&self) -> Vec<bool> {
        vec![false; self.directory.slots()]
    }

    /// Notes that `word` is still held, in case it is a handle.
    #[inline]
    pub fn mark(&self, marks: &mut [bool], word: u64) {
        if self.directory.entry(Handle::from_bits(word)).is_some() {
            marks[slot_of(word)] = true;
        }
    }

    /// Forgets the names of the destroyed objects to which no handle is left.
    pub fn forget_unmarked(&mut self, marks: &[bool]) {
        self.directory.forget(marks);
    }
}
