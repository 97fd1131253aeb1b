//! The writers that a run's files go through.

use std::fs::File;
use std::io::{self, Write};

use sdl::Error;
use tempfile::TempPath;

use super::Claim;
use super::file::OutputFile;
use crate::console;

/// A file that is written as the run goes. Its errors name it.
pub struct Stream {
    /// With none, standard output.
    claim: Option<Claim>,
    /// It is opened at the first write, so that a map with the same path can still be read in the first instant.
    file: Option<File>,
}

/// What a streamed file held before. It is kept under another name until the run is over.
pub struct SetAside {
    pub file: OutputFile,
    old: TempPath,
}

impl Stream {
    pub fn new(claim: Claim) -> Self {
        Self { claim: Some(claim).filter(|claim| !claim.file.is_standard_output()), file: None }
    }

    pub fn standard_output() -> Self {
        Self { claim: None, file: None }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(claim) = &self.claim else {
            // The console reports its own failure, at the end.
            console::write(bytes);
            return Ok(bytes.len());
        };
        let failure = |error| plainly(claim.file.failure(&error));
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                claim.outputs.files().refuse_an_input(&claim.file, claim.kind, true).map_err(plainly)?;
                self.file.insert(open(claim).map_err(failure)?)
            }
        };
        file.write(bytes).map_err(failure)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn open(claim: &Claim) -> io::Result<File> {
    let target = claim.file.target();
    let Some(metadata) = target.metadata().ok().filter(|old| old.is_file() && old.len() > 0) else {
        return File::create(claim.file.path());
    };
    let old = claim.file.temporary()?.into_temp_path();
    std::fs::rename(target, &old)?;
    claim.outputs.files().set_aside.push(SetAside { file: claim.file.clone(), old });
    let file = File::create(target)?;
    file.set_permissions(metadata.permissions())?;
    Ok(file)
}

impl SetAside {
    pub fn put_back(mut self) -> Result<(), Error> {
        // If renaming it fails, it is the only copy.
        self.old.disable_cleanup(true);
        std::fs::rename(&self.old, self.file.target()).map_err(|error| self.file.failure(&error))
    }
}

/// A file that takes the place of the old one when it is flushed.
pub struct Whole {
    claim: Claim,
    contents: Vec<u8>,
}

impl Whole {
    pub fn new(claim: Claim) -> Self {
        Self { claim, contents: Vec::new() }
    }
}

impl Write for Whole {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.contents.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.claim.write(&String::from_utf8_lossy(&self.contents)).map_err(plainly)
    }
}

pub fn plainly(error: Error) -> io::Error {
    io::Error::other(error.diagnostics().iter().map(sdl::Diagnostic::message).collect::<String>())
}
