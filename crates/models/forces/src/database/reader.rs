//! Reads the entries of a TOML file, and reports each mistake at its place.
//!
//! A method that gives `None` has reported an error. Reading goes on after one, so that a file shows all its mistakes.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Fault, Field, Import, Value};
use toml::de::DeTable;

use super::catalog::Database;
use super::parameter;
use super::syntax::{self, Item};
use super::table::{self, Table};
use crate::Map;
use crate::entity_type::Pattern;
use crate::entry::{ComponentNames, Entry, Slot};
use crate::subcomponent::Subcomponents;

/// Real databases have some thousands of entries. Each is a type, which costs every run a little.
const MAX_ENTRIES: usize = 20_000;

/// A shorter parameter name is too often near that of a field by chance to be worth a warning.
const SHORTEST_MISSPELLING: usize = 6;

const KEYS: [&str; 8] = ["name", "short_name", "pattern", "icon", "parameters", "tables", "local", "remote"];

/// An entry as its file has it, with the places that later errors point to.
pub struct ParsedEntry {
    pub entry: Entry,
    pub name_at: Range<usize>,
    /// In the order of `entry.parameters`.
    pub parameters_at: Vec<Range<usize>>,
    /// In the order of `entry.tables`.
    pub tables_at: Vec<Range<usize>>,
}

struct Reader<'a, 'i> {
    import: &'a mut Import<'i>,
    entity_fields: &'a [Field],
    /// The line in which each entry's name was last given.
    names: Map<String, usize>,
    /// The name of the entry that has each pattern.
    patterns: Map<Pattern, String>,
    /// How far lines have been counted. Entries come in the order of the text, so it is gone through only once.
    counted_bytes: usize,
    line: usize,
}

pub fn read(import: &mut Import, entity_fields: &[Field]) -> Vec<ParsedEntry> {
    let Some(root) = syntax::parse(import) else { return Vec::new() };
    let mut reader =
        Reader { import, entity_fields, names: Map::default(), patterns: Map::default(), counted_bytes: 0, line: 1 };
    reader.entries(&root).unwrap_or_default()
}

impl Reader<'_, '_> {
    fn entries(&mut self, root: &Item) -> Option<Vec<ParsedEntry>> {
        let [Some(list)] = self.keys(root, ["entry"], "a database") else { return Some(Vec::new()) };
        let Some(items) = list.get_ref().as_array() else {
            return self.refuse(list, "start each entry with `[[entry]]`, in two brackets");
        };
        if let Some(first_too_many) = items.get(MAX_ENTRIES) {
            return self.refuse(first_too_many, format!("a database has at most {MAX_ENTRIES} entries"));
        }
        Some(items.iter().filter_map(|item| self.entry(item)).collect())
    }

    fn entry(&mut self, item: &Item) -> Option<ParsedEntry> {
        let errors_before = self.import.errors();
        let [name, short_name, pattern, icon, parameters, tables, local, remote] = self.keys(item, KEYS, "an entry");
        // A key that is misspelt is not reported again as missing.
        if self.import.errors() == errors_before && (name.is_none() || pattern.is_none()) {
            let missing = if name.is_none() { "name" } else { "pattern" };
            self.import.error(item.span(), format!("this entry has no `{missing}`").into());
        }

        let mut entry = Entry {
            short_name: short_name.and_then(|item| self.short_name(item)).unwrap_or_default(),
            icon: icon.and_then(|item| self.text(item)),
            local: local.map(|list| self.components(list, false)).unwrap_or_default(),
            remote: remote.map(|list| self.components(list, true)).unwrap_or_default(),
            ..Entry::default()
        };
        let parameters_at = parameters.map(|item| self.parameters(item, &mut entry)).unwrap_or_default();
        let tables_at = tables.map(|item| self.tables(item, &mut entry)).unwrap_or_default();
        let name = name?;
        entry.name = self.name(name)?;
        entry.pattern = self.pattern(pattern?, &entry.name)?;
        if short_name.is_none() {
            entry.short_name.clone_from(&entry.name);
        }
        Some(ParsedEntry { entry, name_at: name.span(), parameters_at, tables_at })
    }

    fn name(&mut self, item: &Item) -> Option<String> {
        let name = self.text(item)?;
        self.line += self.import.text()[self.counted_bytes..item.span().start].matches('\n').count();
        self.counted_bytes = item.span().start;
        if let Some(line) = self.names.insert(name.clone(), self.line) {
            return self.refuse(item, format!("the entry `{name}` is given twice, first in line {line}"));
        }
        if name == "Entity" {
            return self.refuse(item, "`Entity` is the base of all entries, and cannot be one");
        }
        Some(name)
    }

    fn short_name(&mut self, item: &Item) -> Option<String> {
        let name = self.text(item)?.trim().to_owned();
        if name.is_empty() || name.contains(',') {
            return self.refuse(item, "a short name is not empty, and has no comma: that parts an echelon id");
        }
        Some(name)
    }

    fn pattern(&mut self, item: &Item, name: &str) -> Option<Pattern> {
        let parsed = Pattern::parse(&self.text(item)?);
        let pattern = self.report(item, parsed)?;
        if let Some(earlier) = self.patterns.insert(pattern, name.into()) {
            return self.refuse(item, format!("`{name}` has the same pattern as `{earlier}`: {pattern}"));
        }
        Some(pattern)
    }

    /// Adds the parameters to an entry, and gives their places.
    fn parameters(&mut self, item: &Item, entry: &mut Entry) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        let Some(table) = self.table(item) else { return places };
        for (key, item) in table {
            let name = self.parameter_name(key.get_ref(), key.span());
            let value = if entry.parameters.contains_key(&name) {
                Err(format!("`{name}` is given twice").into())
            } else {
                parameter::read(&name, item.get_ref(), self.entity_fields)
            };
            if let Some(value) = self.report(item, value) {
                entry.parameters.insert(name, value);
                places.push(item.span());
            }
        }
        places
    }

    /// The parameter of `Entity` that a key means, whatever its letter case, or else the name of a new field.
    fn parameter_name(&mut self, key: &str, at: Range<usize>) -> String {
        let name = key.replace('-', "_");
        let known = || self.entity_fields.iter().filter(|field| field.is_param()).map(Field::name);
        if let Some(known) = known().find(|known| known.eq_ignore_ascii_case(&name)) {
            return known.into();
        }
        // Any name is allowed, so without a warning a misspelling would pass in silence.
        let warning = Fault::from(format!("`{name}` is a new field, which moves nothing")).offer(&name, known());
        let has_a_suggestion = !warning.hints().is_empty();
        if has_a_suggestion && name.len() >= SHORTEST_MISSPELLING {
            self.import.warn(at, warning);
        }
        name
    }

    /// Adds the tables by object type to an entry, and gives the places of their names.
    fn tables(&mut self, item: &Item, entry: &mut Entry) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        let Some(tables) = self.table(item) else { return places };
        for (key, item) in tables {
            let name = key.get_ref().replace('-', "_");
            if entry.tables.contains_key(&name) {
                self.import.error(key.span(), format!("`{name}` is given twice").into());
            } else if let Some(table) = self.rows(&name, item) {
                entry.tables.insert(name, Arc::new(table));
                places.push(key.span());
            }
        }
        places
    }

    fn rows(&mut self, table_name: &str, item: &Item) -> Option<Table> {
        let written = self.table(item)?;
        if written.is_empty() && !self.import.catalog::<Database>().table_types.contains_key(table_name) {
            return self
                .refuse(item, format!("the first table `{table_name}` needs a row, to show what type it holds"));
        }
        // They are read in the order of the file, so that of two rows that disagree the later one is blamed.
        let mut written: Vec<_> = written.iter().collect();
        written.sort_by_key(|(key, _)| key.span().start);
        let mut rows = Map::default();
        for (key, item) in written {
            let value = self.row_value(table_name, item);
            match Pattern::parse(key.get_ref()) {
                Err(fault) => self.import.error(key.span(), fault),
                Ok(pattern) if rows.contains_key(&pattern) => {
                    self.import.error(key.span(), format!("`{table_name}` has two rows for {pattern}").into());
                }
                Ok(pattern) => rows.extend(value.map(|value| (pattern, value))),
            }
        }
        Some(Table::new(rows))
    }

    /// Reads a value, and holds it to the type of all earlier ones in the tables of this name.
    fn row_value(&mut self, table_name: &str, item: &Item) -> Option<Value> {
        let value = self.report(item, parameter::value_of(item.get_ref()))?;
        let ty = table::type_with(self.import.catalog::<Database>().table_types.get(table_name), &value, table_name);
        let ty = self.report(item, ty)?;
        self.import.catalog::<Database>().table_types.insert(table_name.into(), ty);
        Some(value)
    }

    fn components(&mut self, list: &Item, is_remote: bool) -> ComponentNames {
        let items = self.keys(list, Slot::ALL.map(Slot::name), "a subcomponent list");
        Slot::ALL.map(|slot| items[slot as usize].and_then(|item| self.component(item, slot, is_remote)))
    }

    fn component(&mut self, item: &Item, slot: Slot, is_remote: bool) -> Option<String> {
        let name = self.text(item)?;
        if is_remote && slot.is_local_only() {
            return self.refuse(item, format!("a remote entity has no {}", slot.name()));
        }
        let checked = self.import.catalog::<Subcomponents>().check_name(slot, &name);
        self.report(item, checked)?;
        Some(name)
    }

    /// The value of each of these keys, whatever its letter case and with `-` or `_`. Any other key is an error.
    fn keys<'t, 's, const N: usize>(
        &mut self,
        item: &'t Item<'s>,
        keys: [&str; N],
        table_name: &str,
    ) -> [Option<&'t Item<'s>>; N] {
        let normalized = |key: &str| key.to_lowercase().replace('-', "_");
        let mut found = [None; N];
        let Some(table) = self.table(item) else { return found };
        for (key, value) in table {
            let written = key.get_ref();
            let Some(index) = keys.iter().position(|known| normalized(known) == normalized(written)) else {
                let unknown = Fault::from(format!("{table_name} has no key `{written}`")).offer(written, keys);
                self.import.error(key.span(), unknown.hint(format!("it takes `{}`", keys.join("`, `"))));
                continue;
            };
            if found[index].is_some() {
                self.import.error(key.span(), format!("`{}` is given twice", keys[index]).into());
            }
            found[index] = Some(value);
        }
        found
    }

    fn table<'t, 's>(&mut self, item: &'t Item<'s>) -> Option<&'t DeTable<'s>> {
        item.get_ref().as_table().or_else(|| self.refuse(item, "expected a table, such as `{ key = value }`"))
    }

    fn text(&mut self, item: &Item) -> Option<String> {
        item.get_ref().as_str().map(str::to_owned).or_else(|| self.refuse(item, "expected a string, in quotes"))
    }

    /// Reports the error of a result, if it has one, at an item.
    fn report<T>(&mut self, item: &Item, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.import.error(item.span(), fault)).ok()
    }

    fn refuse<T>(&mut self, item: &Item, message: impl Into<Fault>) -> Option<T> {
        self.report(item, Err(message.into()))
    }
}
