//! A temporary folder, for tests that run the command several times on the same files.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::command::{self, Outcome};

/// A folder that is removed when this value is dropped.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder can be made"))
    }
}

impl Folder {
    /// Makes a folder with these files, each a name and a text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::default();
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).expect("the file can be written");
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).expect("the file can be read")
    }

    /// The names of its files, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path()).expect("the folder can be listed").flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// Runs the command here. `arguments` is split at its spaces.
    pub fn sdl(&self, arguments: &str) -> Outcome {
        self.sdl_reading(arguments, "")
    }

    /// The same, with this on standard input.
    pub fn sdl_reading(&self, arguments: &str, input: &str) -> Outcome {
        command::run(self.path(), &arguments.split_whitespace().collect::<Vec<_>>(), input.as_bytes())
    }

    /// The same, with Ctrl-C once it has printed a line.
    #[cfg(unix)]
    pub fn sdl_interrupted(&self, arguments: &str) -> Outcome {
        command::interrupt(self.path(), &arguments.split_whitespace().collect::<Vec<_>>())
    }

    /// Pipes these lines to the REPL.
    pub fn repl(&self, lines: &[&str]) -> Outcome {
        self.sdl_reading("repl", &lines.join("\n"))
    }
}
