//! For the language server, which is part of the command. This may change in any release.

use std::path::Path;
use std::sync::Arc;

use sdl_interp::{Files, Source};
pub use sdl_interp::{Meaning, MeaningKind, Probe, Sources};
pub use sdl_sim::engine::Unit;
pub use sdl_syntax::{Diagnostic, FileId, Severity, Span, parse, tree};

use crate::Engine;
use crate::files::Disk;

pub struct Analysis {
    pub sources: Arc<Sources>,
    pub diagnostics: Vec<Diagnostic>,
    pub probe: Probe,
}

/// Reads what an editor has not saved yet, and else the disk.
struct Unsaved<'a> {
    disk: Disk,
    text_of: &'a dyn Fn(&str) -> Option<&'a str>,
}

impl Files for Unsaved<'_> {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        let path = self.disk.resolve(crate::paths::folder_of(&from.name), written)?;
        let identity = full_path(&path);
        (self.text_of)(&identity)
            .map_or_else(|| self.disk.open(&path), |text| Ok(Source::new(&path.display().to_string(), &identity, text)))
    }
}

/// The one path of a file behind any links and `..`, also of one that has yet to be saved.
pub fn full_path(path: &Path) -> String {
    crate::paths::full_path(path).display().to_string()
}

/// Checks as much of a text as can be, and runs nothing. `text_of` gives the unsaved text of a file, by its full path.
pub fn analyse<'a>(
    engine: &Engine,
    path: &str,
    text: &str,
    offset: Option<u32>,
    text_of: &'a dyn Fn(&str) -> Option<&'a str>,
) -> Analysis {
    let (source, files) =
        (Source::new(path, &full_path(path.as_ref()), text), &mut Unsaved { disk: engine.disk(), text_of });
    let (sources, diagnostics, probe) =
        sdl_interp::analyse(engine.registry.clone(), &engine.limits, source, files, offset);
    Analysis { sources: sources.into(), diagnostics, probe }
}
