//! Files that are written whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::NamedTempFile;

use crate::console;

/// A place that is known to take a file. What is there stays until [`write`](Self::write) has succeeded.
#[derive(Clone)]
pub struct OutputFile {
    shown: PathBuf,
    /// Behind any links, so that a link stays a link.
    target: PathBuf,
}

impl OutputFile {
    /// Fails now, and not after a long run, if the file cannot be written.
    pub fn new(path: &Path) -> Result<Self, sdl::Error> {
        let file = Self { shown: path.into(), target: resolve(path) };
        let probe = match file.target.metadata() {
            _ if file.is_standard_output() => Ok(()),
            Ok(metadata) if metadata.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(metadata) if !metadata.is_file() => Ok(()),
            Ok(metadata) if metadata.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            Err(_) if path.to_string_lossy().ends_with(is_separator) => Err(io::Error::other("it names a folder")),
            _ => file.temporary().map(drop),
        };
        probe.map_err(|error| file.failure(&error)).map(|()| file)
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.target)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        #[cfg(unix)]
        if let (Ok(own), Ok(other)) = (self.target.metadata(), path.metadata()) {
            // Two names for one file: a hard link, or another letter case where that counts for nothing.
            use std::os::unix::fs::MetadataExt;
            return (own.dev(), own.ino()) == (other.dev(), other.ino());
        }
        self.target == resolve(path)
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn write(&self, contents: &str) -> Result<(), sdl::Error> {
        // Where that is redirected to a file, replacing the file would lose what the script printed.
        if self.is_standard_output() {
            console::print(contents.trim_end_matches('\n'));
            return Ok(());
        }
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

    pub fn path(&self) -> &Path {
        &self.shown
    }

    pub fn is_a_device(&self) -> bool {
        self.is_standard_output() || self.target.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    pub fn is_standard_output(&self) -> bool {
        self.shown == Path::new("/dev/stdout")
    }

    /// In the same folder, since only there a rename is atomic. It is made as any new file is, and not as a secret.
    pub fn temporary(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(".sdl-").make_in(self.folder(), |path| std::fs::File::create_new(path))
    }

    pub fn failure(&self, error: &io::Error) -> sdl::Error {
        sdl::Fault::from(format!("cannot write `{}`: {error}", self.shown.display())).into()
    }
}

/// One spelling for each file, also for one that does not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let in_its_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or_else(|| path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
