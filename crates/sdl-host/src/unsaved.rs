//! Runs the checker on text that an editor has not saved. It is here because only this crate opens a script's files.

use std::sync::Arc;

use sdl_interp::{Files, Probe, Question, Source, Sources};
use sdl_syntax::Diagnostic;

use crate::Engine;
use crate::files::{Disk, names_in};
use crate::paths::folder_of;

/// Reads a file from the editor if it is open there, and else from the disk.
struct UnsavedFiles<'a> {
    disk: Disk,
    unsaved_text: &'a mut (dyn FnMut(&str) -> Option<Arc<str>> + Send + Sync),
}

/// Checks as much of a text as can be, runs nothing, and answers `question`.
///
/// `unsaved_text` is asked for each used file, by its full path.
pub fn analyse(
    engine: &Engine,
    source: Source,
    question: Option<Question>,
    unsaved_text: &mut (dyn FnMut(&str) -> Option<Arc<str>> + Send + Sync),
) -> (Sources, Vec<Diagnostic>, Probe) {
    let mut files = UnsavedFiles { disk: engine.disk(), unsaved_text };
    sdl_interp::analyse(engine.registry.clone(), &engine.limits, source, &mut files, question)
}

impl Files for UnsavedFiles<'_> {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        let path = self.disk.resolve(folder_of(&from.name), written)?;
        let identity = Disk::identity(&path);
        match (self.unsaved_text)(&identity) {
            Some(text) => Ok(Source::new(&path.display().to_string(), &identity, &text)),
            None => self.disk.open(&path),
        }
    }

    fn list(&mut self, from: &Source, folder: &str, extension: &str) -> Result<Vec<String>, String> {
        Ok(names_in(&self.disk.listing(from, folder, extension)?))
    }
}
