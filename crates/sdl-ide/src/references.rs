//! Finds every name that stands for one thing, in all the programs of a workspace.

use std::collections::{BTreeMap, BTreeSet};

use crate::bindings::{Bindings, Occurrence, Place};
use crate::scenario::Location;
use crate::workspace::Workspace;

/// The names that must be spelt alike, and the programs that were checked to find them.
pub(crate) struct Namesakes {
    /// The one that was asked about.
    pub origin: Occurrence,
    pub all: BTreeMap<Place, Occurrence>,
    /// Those that a declaration gives.
    pub declarations: BTreeSet<Place>,
    /// Every program that holds a file with one of them.
    pub programs: Vec<Bindings>,
}

/// The uses of what the name at `offset` of a file stands for. A method counts as one with its overrides.
pub fn references(workspace: &Workspace, full_path: &str, offset: usize, with_declarations: bool) -> Vec<Location> {
    let Some(found) = Namesakes::find(workspace, full_path, offset) else { return Vec::new() };
    let mut locations = Vec::new();
    for (place, occurrence) in found.all {
        if with_declarations || !found.declarations.contains(&place) {
            locations.push(occurrence.location);
        }
    }
    // An importer may write a name several times for one attribute.
    locations.dedup_by(|a, b| a.full_path == b.full_path && a.bytes == b.bytes);
    locations
}

impl Namesakes {
    pub fn find(workspace: &Workspace, full_path: &str, offset: usize) -> Option<Self> {
        let mut programs = Vec::new();
        add_programs_with(full_path, workspace, &mut programs);
        // A used file may rely on names that only its user declares, so any of the programs may know the name.
        let (place, origin) = programs.iter().find_map(|program| program.name_at(full_path, offset))?;
        let origin = origin.clone();
        let mut places = BTreeSet::from([place.clone()]);
        // Each further file may have users of its own, in which the name leads to yet other declarations.
        loop {
            let count = places.len();
            join_linked(&programs, &mut places);
            let files: BTreeSet<_> = places.iter().map(|place| &place.full_path).collect();
            let program_count = programs.len();
            for file in files {
                add_programs_with(file, workspace, &mut programs);
            }
            if places.len() == count && programs.len() == program_count {
                break;
            }
        }

        let mut all = BTreeMap::new();
        let mut declarations = BTreeSet::new();
        for (place, occurrence) in programs.iter().flat_map(|program| &program.names) {
            if places.contains(place) {
                declarations.extend(occurrence.definition.clone());
                all.insert(place.clone(), occurrence.clone());
            }
        }
        Some(Self { origin, all, declarations, programs })
    }
}

fn add_programs_with(full_path: &str, workspace: &Workspace, programs: &mut Vec<Bindings>) {
    for file in workspace.with_its_users(full_path) {
        if programs.iter().all(|program| program.root != file.full_path) {
            programs.push(Bindings::of(&workspace.scenario(file, &[])));
        }
    }
}

/// Adds the declarations of these names, and the uses of these declarations.
fn join_linked(programs: &[Bindings], places: &mut BTreeSet<Place>) {
    for (place, occurrence) in programs.iter().flat_map(|program| &program.names) {
        if let Some(definition) = &occurrence.definition
            && (places.contains(place) || places.contains(definition))
        {
            places.insert(place.clone());
            places.insert(definition.clone());
        }
    }
}
