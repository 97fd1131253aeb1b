//! The places that a command writes to. All are tried before it starts, and none may be something that it reads.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sdl::{Error, Fault};

use crate::console;
use crate::output_file::OutputFile;

/// Each with what it is to the user.
#[derive(Default)]
pub struct Claims(Vec<(PathBuf, String)>);

impl Claims {
    pub fn reads(&mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>, what: &str) {
        self.0.extend(paths.into_iter().map(|path| (path.into(), what.into())));
    }

    pub fn file(&mut self, path: Option<&PathBuf>, what: &str) -> Result<Option<OutputFile>, Error> {
        let Some(path) = path else { return Ok(None) };
        let file = OutputFile::new(path)?;
        let claim = self.0.iter().find(|(known, _)| file.is_at(known) && !file.is_a_device());
        // Only the run will tell which maps it reads.
        let is_a_map = path.is_file() && path.extension().is_some_and(|its| its.eq_ignore_ascii_case("xodr"));
        if let Some(other) = claim.map(|(_, other)| other.as_str()).or(is_a_map.then_some("a map")) {
            return Err(Fault::from(format!("`{}` would overwrite {other}", path.display()))
                .hint("give it another name")
                .into());
        }
        self.reads([path], what);
        Ok(Some(file))
    }

    /// Makes the folder, and gives what opens a file in it.
    pub fn folder(self, folder: &Path) -> Result<impl FnMut(&str) -> io::Result<Stream> + Send + use<>, Error> {
        let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        probe.map_err(|error| Fault::from(format!("cannot write in `{}`: {error}", folder.display())))?;
        let (mut claims, folder) = (self, folder.to_owned());
        Ok(move |name: &str| {
            let stream = claims
                .file(Some(&folder.join(name)), "another log")
                .and_then(|file| file.map(Stream::open).transpose());
            stream.map_err(plainly)?.ok_or_else(|| io::ErrorKind::NotFound.into())
        })
    }
}

/// A file that is written as the run goes. Its errors name it.
pub struct Stream {
    /// With none, standard output.
    file: Option<File>,
    name: String,
}

impl Stream {
    pub fn open(place: OutputFile) -> Result<Self, Error> {
        let file =
            (!place.is_standard_output()).then(|| File::create(place.path()).map_err(|error| place.failure(&error)));
        Ok(Self { file: file.transpose()?, name: place.path().display().to_string() })
    }

    pub fn standard_output() -> Self {
        Self { file: None, name: String::new() }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(file) = &mut self.file else {
            // The console reports its own failure, at the end.
            console::write(bytes);
            return Ok(bytes.len());
        };
        file.write(bytes)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot write `{}`: {error}", self.name)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file that takes the place of the old one when it is flushed.
pub struct Whole(OutputFile, Vec<u8>);

impl Whole {
    pub fn new(place: OutputFile) -> Self {
        Self(place, Vec::new())
    }
}

impl Write for Whole {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.write(&String::from_utf8_lossy(&self.1)).map_err(plainly)
    }
}

fn plainly(error: Error) -> io::Error {
    io::Error::other(error.diagnostics().iter().map(sdl::Diagnostic::message).collect::<String>())
}
