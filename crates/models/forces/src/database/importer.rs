//! Adds a file's entries to a program's database, and makes an object type of each.

use sdl::{Fault, Field, Import, ObjectType};

use super::catalog::{Database, OverLimit};
use super::reader::{self, ParsedEntry};
use super::{look_up, parameter};
use crate::Map;
use crate::entry::Entry;

/// The importer for `.toml` files.
pub fn import(import: &mut Import) {
    let entity_fields = import.fields("Entity").unwrap_or_default();
    let entries = reader::read(import, &entity_fields);
    let added = import.catalog::<Database>().extend(entries.iter().map(|parsed| parsed.entry.clone()));
    if let Err(OverLimit { pattern, message }) = added {
        // The entry over the limit may be from an earlier file. The cause is then this file's nearest ancestor of it.
        let ancestors = entries.iter().filter(|parsed| parsed.entry.pattern.covers(pattern));
        let cause = ancestors.max_by_key(|parsed| parsed.entry.pattern).or(entries.last());
        return import.error(cause.map(|parsed| parsed.name_at.clone()).unwrap_or_default(), message.into());
    }
    add_table_functions(&entries, import);
    for parsed in entries {
        check_inherited_types(&parsed, &entity_fields, import);
        let complete = import.catalog::<Database>().best_match(parsed.entry.pattern);
        let ty = complete.and_then(|complete| object_type(complete, &entity_fields));
        if let Err(fault) = ty.and_then(|ty| import.add_type(ty)) {
            import.error(parsed.name_at, fault);
        }
    }
}

/// Adds a function for each name that the file gives to a table.
fn add_table_functions(entries: &[ParsedEntry], import: &mut Import) {
    let mut first_places = Map::default();
    for parsed in entries {
        for (name, at) in parsed.entry.tables.keys().zip(&parsed.tables_at) {
            first_places.entry(name).or_insert(at);
        }
    }
    for (name, at) in first_places {
        let Some(ty) = import.catalog::<Database>().table_types.get(name).cloned() else { continue };
        if let Err(fault) = import.add_function(look_up::function(name, &ty)) {
            import.error(at.clone(), fault);
        }
    }
}

/// Holds each of an entry's own parameters to the type that it has in the nearest ancestor that has it too.
fn check_inherited_types(parsed: &ParsedEntry, entity_fields: &[Field], import: &mut Import) {
    let ancestors: Vec<_> = import.catalog::<Database>().ancestors(parsed.entry.pattern).skip(1).collect();
    let mut errors = Vec::new();
    for ((name, value), at) in parsed.entry.parameters.iter().zip(&parsed.parameters_at) {
        // The reader has already held the fields of `Entity` to their types.
        if !has_field(entity_fields, name)
            && let Some(ancestor) = ancestors.iter().find(|ancestor| ancestor.parameters.contains_key(name))
            && let Err(fault) = parameter::check_against(name, value, ancestor)
        {
            errors.push((at.clone(), fault));
        }
    }
    for (at, fault) in errors {
        import.error(at, fault);
    }
}

/// A parameter becomes a preset if `Entity` has a field of that name, and else a new field.
fn object_type(entry: &Entry, entity_fields: &[Field]) -> Result<ObjectType, Fault> {
    let mut ty = ObjectType::new(&entry.name)
        .base("Entity")
        .doc(&format!("The database's entry for {}.", entry.pattern))
        .preset("object_type", entry.pattern.concrete().to_string());
    for (name, value) in &entry.parameters {
        ty = if has_field(entity_fields, name) {
            ty.preset(name, value.clone())
        } else {
            ty.field(Field::param(name, parameter::type_of(value)?).default(value.clone()))
        };
    }
    Ok(ty)
}

fn has_field(fields: &[Field], name: &str) -> bool {
    fields.iter().any(|field| field.name() == name)
}
