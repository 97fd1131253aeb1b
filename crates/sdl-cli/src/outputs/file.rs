//! Files that are written whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::NamedTempFile;

use crate::console;

/// A place where a file is known to be writable. What is there stays until [`write`](Self::write) has succeeded.
#[derive(Clone)]
pub struct OutputFile {
    /// As the user has written it.
    path: PathBuf,
    /// The file behind any links. It is the one that is replaced, so that a link stays a link.
    target: PathBuf,
}

/// Whether an output goes elsewhere than to standard output.
pub fn names_a_file(path: &Path) -> bool {
    path != "/dev/stdout"
}

impl OutputFile {
    /// Fails now, and not after a long run, if the file cannot be written.
    pub fn new(path: &Path) -> Result<Self, sdl::Error> {
        let file = Self { path: path.into(), target: resolve(path) };
        file.check_writable().map_err(|error| file.failure(&error))?;
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.target)
    }

    /// Whether the path is another name for this file.
    pub fn is_at(&self, path: &Path) -> bool {
        // Only the inode shows a hard link, or another letter case on a file system that ignores it.
        #[cfg(unix)]
        if let Ok(own) = self.target.metadata()
            && let Ok(other) = path.metadata()
        {
            use std::os::unix::fs::MetadataExt;
            return own.dev() == other.dev() && own.ino() == other.ino();
        }
        self.target == resolve(path)
    }

    /// Whether it is a device or a pipe, which cannot be replaced and has no old contents to keep.
    pub fn is_a_device(&self) -> bool {
        self.is_standard_output() || self.target.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    pub fn is_standard_output(&self) -> bool {
        !names_a_file(&self.path)
    }

    pub fn write(&self, contents: &str) -> Result<(), sdl::Error> {
        // Standard output may be redirected to a file, and replacing that would lose what the script has printed.
        if self.is_standard_output() {
            console::print(contents.trim_end_matches('\n'));
            return Ok(());
        }
        let written = if self.is_a_device() { std::fs::write(&self.path, contents) } else { self.replace(contents) };
        written.map_err(|error| self.failure(&error))
    }

    /// A new file in the same folder, since only there a rename is atomic.
    pub fn temporary(&self) -> io::Result<NamedTempFile> {
        // The library's own way to make one would let only its owner read it.
        tempfile::Builder::new().prefix(".sdl-").make_in(self.folder(), |path| std::fs::File::create_new(path))
    }

    pub fn failure(&self, error: &io::Error) -> sdl::Error {
        sdl::Fault::from(format!("cannot write `{}`: {error}", self.path.display())).into()
    }

    fn check_writable(&self) -> io::Result<()> {
        if self.is_standard_output() {
            return Ok(());
        }
        match self.target.metadata() {
            Ok(metadata) if metadata.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(metadata) if !metadata.is_file() => Ok(()),
            Ok(metadata) if metadata.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            Err(_) if self.path.to_string_lossy().ends_with(is_separator) => Err(io::Error::other("it names a folder")),
            _ => self.temporary().map(drop),
        }
    }

    fn replace(&self, contents: &str) -> io::Result<()> {
        let mut temporary = self.temporary()?;
        temporary.write_all(contents.as_bytes())?;
        if let Ok(old) = self.target.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        temporary.as_file().sync_all()?;
        temporary.persist(&self.target)?;
        Ok(())
    }
}

/// One spelling for each file, also for one that does not exist yet.
fn resolve(path: &Path) -> PathBuf {
    if let Ok(existing) = path.canonicalize() {
        return existing;
    }
    match (folder_of(path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path.into(),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
