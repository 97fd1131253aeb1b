//! The entries that a program knows, and how each inherits from those with more general patterns.

use std::collections::BTreeMap;
use std::sync::Arc;

use sdl::{Catalog, Fault, Type, View};

use super::{best_match, parameter};
use crate::Map;
use crate::entity_type::Pattern;
use crate::entry::Entry;

/// The most parameters of one entry, with those that it inherits. Making its type takes quadratic time.
const MAX_PARAMETERS: usize = 1000;

/// The most values in all entries, with those that they inherit. That is a hundred for each of the most entries, or 1.5 GB.
const MAX_VALUES: usize = 2_000_000;

/// A long name or icon counts as one more value for each this many bytes.
const BYTES_OF_A_VALUE: usize = 256;

#[derive(Clone, Default)]
pub struct Database {
    /// The entries as the files have them. Of those with one pattern, the last overrides the others.
    written: BTreeMap<Pattern, Vec<Entry>>,
    /// One entry for each pattern, with all that it inherits filled in. They are sorted by pattern.
    complete: Vec<Arc<Entry>>,
    /// The type of the values in the tables of each name, which is the same in all entries.
    pub(super) table_types: Map<String, Type>,
}

/// Says that the entry with this pattern, with what it inherits, passes a limit.
pub struct OverLimit {
    pub pattern: Pattern,
    pub message: String,
}

impl Catalog for Database {}

impl Database {
    pub fn of<'a>(world: &View<'a>) -> Result<&'a Self, Fault> {
        world.catalog().ok_or_else(|| "there is no parameter database".into())
    }

    pub fn best_match(&self, ty: Pattern) -> Result<&Arc<Entry>, Fault> {
        let best = best_match::matches(&self.complete, &|entry| entry.pattern, ty).next();
        best.ok_or_else(|| format!("no entry of the database matches {ty}").into())
    }

    /// The entries that match a pattern, as they were written, best first.
    pub(super) fn ancestors(&self, pattern: Pattern) -> impl Iterator<Item = &Entry> {
        let matches = best_match::matches(&self.complete, &|entry| entry.pattern, pattern);
        matches.flat_map(|entry| self.written[&entry.pattern].iter().rev())
    }

    /// Adds the entries of a file. Every entry is then completed anew, since an old one may inherit from a new one.
    pub(super) fn extend(&mut self, entries: impl Iterator<Item = Entry>) -> Result<(), OverLimit> {
        for entry in entries {
            self.written.entry(entry.pattern).or_default().push(entry);
        }
        // `ancestors` searches this list, so it must have every pattern before any entry is completed.
        self.complete = self.written.values().filter_map(|entries| entries.last().cloned().map(Arc::new)).collect();

        let mut complete = Vec::new();
        let mut values = 0;
        for entry in &self.complete {
            let pattern = entry.pattern;
            values += self.ancestors(pattern).map(count_values).sum::<usize>();
            if values > MAX_VALUES {
                let message =
                    format!("with all that they inherit, the entries hold more than the limit of {MAX_VALUES} values");
                return Err(OverLimit { pattern, message });
            }
            let mut entry = Entry::clone(entry);
            for ancestor in self.ancestors(pattern) {
                entry.inherit(ancestor);
            }
            if entry.parameters.len() > MAX_PARAMETERS {
                let name = entry.name;
                let message = format!(
                    "with those that it inherits, `{name}` has more than the limit of {MAX_PARAMETERS} parameters"
                );
                return Err(OverLimit { pattern, message });
            }
            complete.push(Arc::new(entry));
        }
        self.complete = complete;
        Ok(())
    }
}

/// How many values an entry that inherits from this one has to copy.
fn count_values(entry: &Entry) -> usize {
    let for_texts = entry.parameters.keys().chain(&entry.icon).map(|text| text.len() / BYTES_OF_A_VALUE);
    // The rows of a table are shared, so only its name is copied.
    let for_tables = entry.tables.keys().map(|name| 1 + name.len() / BYTES_OF_A_VALUE);
    entry.parameters.values().map(parameter::size).chain(for_texts).chain(for_tables).sum()
}
