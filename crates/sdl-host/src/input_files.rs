//! The files that a run reads, which a host must not write its outputs over.

use std::fs::File;
use std::path::{Path, PathBuf};

use sdl_interp::SAVED_HEADER;

use crate::{Error, Fault, Program, Run, full_path};

/// A file that a program or a run reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputFile {
    /// It may be relative to the working directory.
    pub path: PathBuf,
    /// What it is to the run.
    pub kind: InputFileKind,
}

/// What a file is to the run that reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFileKind {
    /// The scenario, or a file that it uses.
    Script,
    /// An order of battle that has not run to its end, so that some of its objects may be missing.
    UnloadedOrderOfBattle,
    /// An order of battle that has run to its end.
    OrderOfBattle,
    /// A model library.
    Library,
    /// A file that an object or an importer reads, such as a map or a catalog.
    Data,
}

impl Program {
    /// Its scripts, its libraries, what its importers have read, and the data files that it names in constants.
    pub fn input_files(&self) -> Vec<InputFile> {
        let mut files = Vec::new();
        for source in self.compiled.sources.all().filter(|source| !source.is_imported()) {
            let is_saved = source.text.trim_start_matches('\u{feff}').starts_with(SAVED_HEADER);
            let kind = if is_saved { InputFileKind::UnloadedOrderOfBattle } else { InputFileKind::Script };
            files.push(InputFile { path: source.identity.as_str().into(), kind });
        }
        for library in &self.compiled.registry.libraries.loaded {
            files.push(InputFile { path: library.file.path.clone(), kind: InputFileKind::Library });
        }
        files.extend(self.compiled.data_files().map(|path| self.data_file(path)));
        files.extend(self.files_read_by_importers());
        files
    }

    pub(crate) fn files_read_by_importers(&self) -> impl Iterator<Item = InputFile> {
        let paths = self.compiled.files_read_by_importers();
        paths.map(|path| InputFile { path: path.into(), kind: InputFileKind::Data })
    }

    pub(crate) fn data_file(&self, path: &str) -> InputFile {
        InputFile { path: self.folder.join(path), kind: InputFileKind::Data }
    }
}

impl Run {
    /// Those of its program and of its inputs, and each data file that it has read so far.
    pub fn input_files(&self) -> Vec<InputFile> {
        let mut files = self.program().input_files();
        for file in &mut files {
            if self.machine.has_loaded(&file.path.to_string_lossy()) {
                file.kind = InputFileKind::OrderOfBattle;
            }
        }
        files.extend(self.listener.data_files.all().keys().map(|path| self.program.data_file(path)));
        files
    }

    /// Makes an empty file for an output, unless that would overwrite one of the [inputs](Self::input_files) or a map.
    pub fn create_output(&self, path: impl AsRef<Path>) -> Result<File, Error> {
        let path = path.as_ref();
        if let Some(input) = self.input_at(path) {
            let fault = Fault::from(format!("`{}` would overwrite {input}", path.display()));
            return Err(fault.hint("the file is left as it was; give the output another name").into());
        }
        File::create(path).map_err(|error| cannot_write(path, &error))
    }

    /// What a refusal calls the input that has this path, if one has.
    fn input_at(&self, path: &Path) -> Option<&'static str> {
        if !path.is_file() {
            return None;
        }
        let input = self.input_files().into_iter().find(|input| is_same_file(path, &input.path));
        match input.map(|input| input.kind) {
            Some(InputFileKind::Library) => Some("a library that the run loads"),
            Some(InputFileKind::Data) => Some("a file that the run reads"),
            Some(_) => Some("a script that the run reads"),
            // No output is ever a map, so this can be refused before a script has computed the path of its own.
            None if path.extension().is_some_and(|its| its.eq_ignore_ascii_case("xodr")) => Some("a map"),
            None => None,
        }
    }
}

pub(crate) fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::plain(format!("cannot write `{}`: {error}", path.display()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    // Only the inode shows a hard link, or another letter case on a file system that ignores it.
    #[cfg(unix)]
    if let Ok(one) = one.metadata()
        && let Ok(other) = other.metadata()
    {
        use std::os::unix::fs::MetadataExt;
        return one.dev() == other.dev() && one.ino() == other.ino();
    }
    full_path(one) == full_path(other)
}
