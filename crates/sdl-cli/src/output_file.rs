//! Files that are written whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A place that is known to take a file. What is there stays until [`write`](Self::write) has succeeded.
pub struct OutputFile {
    shown: PathBuf,
    /// Behind any links, so that a link stays a link.
    target: PathBuf,
}

impl OutputFile {
    /// Fails now, and not after a long run, if the file cannot be written.
    pub fn new(path: &Path) -> Result<Self, sdl::Error> {
        let file = Self { shown: path.into(), target: path.canonicalize().unwrap_or_else(|_| path.into()) };
        let probe = match file.target.metadata() {
            Ok(metadata) if metadata.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(metadata) if !metadata.is_file() => Ok(()),
            Ok(metadata) if metadata.permissions().readonly() => Err(io::Error::other("it is read-only")),
            _ => file.temporary().map(drop),
        };
        probe.map_err(|error| file.failure(&error)).map(|()| file)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.target == path.canonicalize().unwrap_or_else(|_| path.into())
    }

    pub fn write(&self, contents: &str) -> Result<(), sdl::Error> {
        let existing = self.target.metadata().ok();
        // A device or a pipe cannot be replaced, and has no old contents to keep.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return std::fs::write(&self.shown, contents).map_err(|error| self.failure(&error));
        }
        let written = self.temporary().and_then(|mut temporary| {
            temporary.write_all(contents.as_bytes())?;
            existing.map_or(Ok(()), |metadata| temporary.as_file().set_permissions(metadata.permissions()))?;
            temporary.as_file().sync_all()?;
            Ok(temporary.persist(&self.target).map(drop)?)
        });
        written.map_err(|error| self.failure(&error))
    }

    /// In the same folder, since only there a rename is atomic. It is made as any new file is, and not as a secret.
    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self.target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::Builder::new().prefix(".sdl-").make_in(folder, |path| std::fs::File::create_new(path))
    }

    fn failure(&self, error: &io::Error) -> sdl::Error {
        sdl::Fault::from(format!("cannot write `{}`: {error}", self.shown.display())).into()
    }
}
