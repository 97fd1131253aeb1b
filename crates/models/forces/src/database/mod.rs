//! The object parameter database: its entries, and the types that they become.

mod best_match;
mod parameter;
mod reader;

use std::collections::BTreeMap;
use std::sync::Arc;

use sdl::{Catalog, Fault, Field, Import, ObjectType, Value};

use crate::Map;
use crate::entity_type::Pattern;
use reader::Written;

/// The slots of a subcomponent list, in the order of construction. A remote entity has the first two.
pub const SLOTS: [&str; 5] = ["state-repository", "net-interface", "task-manager", "plan-manager", "component-manager"];
pub const REMOTE_SLOTS: usize = 2;

/// Of one entry, with those that it inherits. Making its type takes time by the square of their number.
const MOST_PARAMETERS: usize = 1000;

/// In all entries, each with those of the entries that cover it: a hundred for each of the most entries, or 1.5 GB.
const MOST_VALUES: usize = 2_000_000;

/// A name or an icon counts as one more value for this many bytes.
const BYTES_OF_A_VALUE: usize = 256;

#[derive(Clone, Default)]
pub struct Database {
    /// As the files have them. Of those with one pattern, the last overrides the others.
    written: BTreeMap<Pattern, Vec<Entry>>,
    /// With what each leaves out filled in, sorted by pattern.
    complete: Vec<Arc<Entry>>,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub name: String,
    pub short_name: String,
    pub pattern: Pattern,
    pub icon: Option<String>,
    pub parameters: Map<String, Value>,
    /// By slot.
    pub local: [Option<String>; 5],
    pub remote: [Option<String>; 5],
}

/// Reads a database, and makes a type of each entry.
pub fn import(import: &mut Import) {
    let entries = reader::read(import);
    let database = import.catalog::<Database>();
    entries
        .iter()
        .for_each(|Written { entry, .. }| database.written.entry(entry.pattern).or_default().push(entry.clone()));
    if let Err((pattern, fault)) = database.fill_in() {
        // What passes a limit may be an earlier file's entry, through one of this file that covers it.
        let cause = entries.iter().filter(|written| written.entry.pattern.covers(pattern));
        let cause = cause.max_by_key(|written| written.entry.pattern).or(entries.last());
        return import.error(cause.map(|written| written.name_at.clone()).unwrap_or_default(), fault);
    }
    let inherited = import.fields("Entity").unwrap_or_default();
    for Written { entry, name_at, parameters_at } in entries {
        let database = import.catalog::<Database>();
        let others: Vec<_> = database.ancestors(entry.pattern).skip(1).collect();
        let clashes = entry.parameters.iter().zip(parameters_at).filter_map(|((name, value), at)| {
            let (other, usual) = others.iter().find_map(|other| Some((other, other.parameters.get(name)?)))?;
            let is_own = inherited.iter().all(|field| field.name() != name);
            Some((at, parameter::agree(name, value, usual, &other.name).err().filter(|_| is_own)?))
        });
        let clashes: Vec<_> = clashes.collect();
        let ty = database.best_match(entry.pattern).map(|complete| complete.object_type(&inherited));
        clashes.into_iter().for_each(|(at, fault)| import.error(at, fault));
        if let Err(fault) = ty.and_then(|ty| import.add_type(ty)) {
            import.error(name_at, fault);
        }
    }
}

impl Catalog for Database {}

impl Database {
    pub fn best_match(&self, ty: Pattern) -> Result<&Arc<Entry>, Fault> {
        let best = best_match::matches(&self.complete, &|entry| entry.pattern, ty).next();
        best.ok_or_else(|| format!("no entry of the database matches {ty}").into())
    }

    /// The entries that match a pattern, best first.
    fn ancestors(&self, pattern: Pattern) -> impl Iterator<Item = &Entry> {
        let matches = best_match::matches(&self.complete, &|entry| entry.pattern, pattern);
        matches.flat_map(|entry| self.written[&entry.pattern].iter().rev())
    }

    /// An error comes with the pattern of the entry that passes a limit.
    fn fill_in(&mut self) -> Result<(), (Pattern, Fault)> {
        self.complete = self.written.values().filter_map(|entries| entries.last().cloned().map(Arc::new)).collect();
        let mut values = 0;
        let filled = self.complete.iter().map(|entry| {
            let refuse = |message: String| Err((entry.pattern, message.into()));
            values += self.ancestors(entry.pattern).map(Entry::values).sum::<usize>();
            if values > MOST_VALUES {
                return refuse(format!(
                    "with all that they inherit, the entries hold more than the limit of {MOST_VALUES} values"
                ));
            }
            match self.ancestors(entry.pattern).fold(Entry::clone(entry), Entry::or) {
                Entry { name, parameters, .. } if parameters.len() > MOST_PARAMETERS => refuse(format!(
                    "with those that it inherits, `{name}` has more than the limit of {MOST_PARAMETERS} parameters"
                )),
                filled => Ok(Arc::new(filled)),
            }
        });
        self.complete = filled.collect::<Result<_, _>>()?;
        Ok(())
    }
}

impl Entry {
    /// How much an entry that inherits from it has to copy.
    fn values(&self) -> usize {
        fn count(value: &Value) -> usize {
            if let Value::List(items) = value { 1 + items.iter().map(count).sum::<usize>() } else { 1 }
        }
        let texts = self.parameters.keys().chain(&self.icon).map(|text| text.len() / BYTES_OF_A_VALUE);
        self.parameters.values().map(count).chain(texts).sum()
    }

    /// Takes what it leaves out from another.
    fn or(mut self, other: &Self) -> Self {
        let own = [&mut self.icon].into_iter().chain(&mut self.local).chain(&mut self.remote);
        for (own, other) in own.zip([&other.icon].into_iter().chain(&other.local).chain(&other.remote)) {
            *own = own.take().or_else(|| other.clone());
        }
        for (name, value) in &other.parameters {
            let own = self.parameters.entry(name.clone()).or_insert_with(|| value.clone());
            if let (Value::Int(number), Value::Float(_)) = (&own, value) {
                *own = Value::Float(*number as f64);
            }
        }
        self
    }

    /// The names of the subcomponents, in the order of [`SLOTS`].
    pub fn components(&self, is_remote: bool) -> impl Iterator<Item = &str> {
        if is_remote { &self.remote } else { &self.local }.iter().flatten().map(String::as_str)
    }

    /// `inherited` holds the fields of `Entity`.
    fn object_type(&self, inherited: &[Field]) -> ObjectType {
        let ty = ObjectType::new(&self.name).base("Entity").doc(&format!("The database's entry for {}.", self.pattern));
        let ty = ty.preset("object_type", self.pattern.concrete().to_string());
        self.parameters.iter().fold(ty, |ty, (name, value)| match inherited.iter().any(|field| field.name() == name) {
            true => ty.preset(name, value.clone()),
            false => ty.field(Field::param(name, parameter::type_of(value)).default(value.clone())),
        })
    }
}
