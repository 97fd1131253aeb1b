//! Renames a thing in every file, if each program then still checks and each name still means what it did.

use std::collections::BTreeSet;
use std::ops::Range;

use sdl::syntax::{TokenClass, tokens};
use sdl_interp::MeaningKind;

use crate::bindings::{Bindings, Place, file_and_line, file_name};
use crate::references::Namesakes;
use crate::scenario::{Location, OpenFile};
use crate::workspace::Workspace;

/// The bytes of the name at `offset` of a file, or the reason why it cannot be renamed.
pub fn renamable_name(workspace: &Workspace, full_path: &str, offset: usize) -> Result<Range<usize>, String> {
    Ok(renamable(workspace, full_path, offset)?.origin.location.bytes)
}

/// The names to replace with `new_name`, in the order of their files and texts, or the reason for a refusal.
pub fn rename(workspace: &Workspace, full_path: &str, offset: usize, new_name: &str) -> Result<Vec<Location>, String> {
    let found = renamable(workspace, full_path, offset)?;
    if new_name == found.origin.name {
        return Ok(Vec::new());
    }
    refuse_invalid_name(new_name, found.origin.kind)?;
    refuse_unchecked_mentions(workspace, &found, new_name)?;
    refuse_names_in_strings(workspace, &found, new_name)?;

    let replaced: Vec<_> = found.all.values().map(|occurrence| occurrence.location.clone()).collect();
    let change = Change { replaced: &replaced, new_name };
    let edited = change.edited_files(workspace);
    for before in found.programs.iter().filter(|program| program.error.is_none()) {
        let Some(root) = workspace.file(&before.root) else { continue };
        let after = Bindings::of(&workspace.scenario(root, &edited));
        if let Some(error) = after.error {
            return Err(format!("the name `{new_name}` would cause an error: {error}"));
        }
        if let Some(location) = change.first_rebound(before, &after) {
            let place = file_and_line(location);
            return Err(format!("the name `{new_name}` would change what a name at {place} stands for"));
        }
    }
    Ok(replaced)
}

/// Finds the names, and makes the refusals that do not depend on the new name.
fn renamable(workspace: &Workspace, full_path: &str, offset: usize) -> Result<Namesakes, String> {
    let found = Namesakes::find(workspace, full_path, offset);
    let found = found.ok_or("there is no name here that a script declares")?;
    let name = &found.origin.name;
    for (place, occurrence) in &found.all {
        if occurrence.is_imported || workspace.file(&place.full_path).is_none() {
            return Err(format!("`{name}` stands in `{}`, which is no script", file_name(&place.full_path)));
        }
        let mut in_each_program = found.programs.iter().filter_map(|program| program.names.get(place));
        if in_each_program.any(|occurrence| occurrence.definition.is_none()) {
            return Err(format!("`{name}` is built in, native or a field of a record, so it cannot be renamed"));
        }
    }
    refuse_unchecked_mentions(workspace, &found, name)?;
    refuse_names_in_strings(workspace, &found, name)?;
    Ok(found)
}

fn refuse_invalid_name(name: &str, kind: MeaningKind) -> Result<(), String> {
    // Only a type may have a group, as `Body.Mass` has.
    let parts = if kind == MeaningKind::Type { name.split('.').collect() } else { vec![name] };
    for part in parts {
        match tokens(part).next() {
            Some((TokenClass::Name, bytes)) if bytes.len() == part.len() => {}
            Some((TokenClass::Keyword, bytes)) if bytes.len() == part.len() => {
                return Err(format!("`{part}` is a reserved word"));
            }
            _ => return Err(format!("`{name}` is not a name")),
        }
    }
    Ok(())
}

/// The checker may skip names after an error, so a file that spells the name must be part of a program with none.
fn refuse_unchecked_mentions(workspace: &Workspace, found: &Namesakes, name: &str) -> Result<(), String> {
    let sound = found.programs.iter().filter(|program| program.error.is_none());
    let checked: BTreeSet<_> = sound.flat_map(|program| &program.files).collect();
    let last_word = name.rsplit('.').next().unwrap_or(name);
    for program in &found.programs {
        let Some(error) = &program.error else { continue };
        let unchecked = program.files.iter().filter(|file| !checked.contains(file));
        for file in unchecked.filter_map(|file| workspace.file(file)) {
            if tokens(&file.text).any(|(_, bytes)| &file.text[bytes] == last_word) {
                return Err(format!("mend this error first, since it may hide a use of `{name}`: {error}"));
            }
        }
    }
    Ok(())
}

/// A run can reach types and their parameters by names that are data, which no check can follow.
fn refuse_names_in_strings(workspace: &Workspace, found: &Namesakes, name: &str) -> Result<(), String> {
    let kind = found.origin.kind;
    if !matches!(kind, MeaningKind::Type | MeaningKind::Field) {
        return Ok(());
    }
    let mut names = found.programs.iter().flat_map(|program| program.names.values());
    if let Some(call) = names.find(|call| call.name == "create_by_name" && call.definition.is_none()) {
        let place = file_and_line(&call.location);
        return Err(format!("`create_by_name` at {place} may look for `{name}` by its name during a run"));
    }
    if kind != MeaningKind::Type {
        return Ok(());
    }
    let files: BTreeSet<_> = found.programs.iter().flat_map(|program| &program.files).collect();
    for file in files.into_iter().filter_map(|file| workspace.file(file)) {
        let names_it = |class, text| class == TokenClass::String && names_the_type(text, name);
        if let Some((_, bytes)) = tokens(&file.text).find(|(class, bytes)| names_it(*class, &file.text[bytes.clone()]))
        {
            let place = file_and_line(&Location { full_path: file.full_path.clone(), text: file.text.clone(), bytes });
            return Err(format!("the string at {place} may stand for the type `{name}` or for one of its objects"));
        }
    }
    Ok(())
}

/// Whether a string, or a piece of one, is the name of a type or the default name of an object of that type.
fn names_the_type(string: &str, name: &str) -> bool {
    let Some(rest) = string.trim_matches('"').strip_prefix(name) else { return false };
    rest.trim_start_matches(' ').chars().all(|character| character.is_ascii_digit())
}

struct Change<'a> {
    /// In the order of their files and texts.
    replaced: &'a [Location],
    new_name: &'a str,
}

impl Change<'_> {
    fn edited_files(&self, workspace: &Workspace) -> Vec<OpenFile> {
        let mut files = Vec::new();
        for in_one_file in self.replaced.chunk_by(|a, b| a.full_path == b.full_path) {
            let Some(file) = workspace.file(&in_one_file[0].full_path) else { continue };
            let mut text = file.text.to_string();
            for location in in_one_file.iter().rev() {
                text.replace_range(location.bytes.clone(), self.new_name);
            }
            files.push(OpenFile { text: text.into(), ..file.clone() });
        }
        files
    }

    /// A name that has lost, gained or changed its declaration.
    fn first_rebound<'b>(&self, before: &'b Bindings, after: &'b Bindings) -> Option<&'b Location> {
        let mut kept = BTreeSet::new();
        for (place, old) in &before.names {
            let place = self.moved(place);
            let definition = old.definition.as_ref().map(|definition| self.moved(definition));
            if after.names.get(&place).is_none_or(|new| new.definition != definition) {
                return Some(&old.location);
            }
            kept.insert(place);
        }
        // A unit or a built-in value has no binding until a declaration captures it.
        after.names.iter().find(|(place, _)| !kept.contains(place)).map(|(_, new)| &new.location)
    }

    /// Where a place is after the change.
    fn moved(&self, place: &Place) -> Place {
        let in_its_file = self.replaced.iter().filter(|location| location.full_path == place.full_path);
        let mut offset = place.offset;
        for earlier in in_its_file.take_while(|location| location.bytes.start < place.offset) {
            offset = offset + self.new_name.len() - earlier.bytes.len();
        }
        Place { full_path: place.full_path.clone(), offset }
    }
}
