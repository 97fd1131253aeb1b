//! The writers that a run's files go through.

use std::fs::File;
use std::io::{self, Write};

use sdl::Error;
use tempfile::TempPath;

use super::file::OutputFile;
use super::{Claim, Stage};
use crate::console;

/// A file that is written as the run goes. Its errors name it.
pub struct StreamedFile {
    /// With none, it writes to standard output.
    claim: Option<Claim>,
    /// It is opened at the first write, so that a map with the same path can still be read in the first instant.
    file: Option<File>,
}

/// A file that is gathered in memory, and takes the place of the old one when it is flushed.
pub struct WholeFile {
    claim: Claim,
    contents: Vec<u8>,
}

/// What a streamed file held before. It is kept under another name until the run is over, and deleted when dropped.
pub struct Backup {
    pub file: OutputFile,
    copy: TempPath,
}

impl StreamedFile {
    pub fn new(claim: Claim) -> Self {
        if claim.file.is_standard_output() { Self::standard_output() } else { Self { claim: Some(claim), file: None } }
    }

    pub fn standard_output() -> Self {
        Self { claim: None, file: None }
    }
}

impl Write for StreamedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(claim) = &self.claim else {
            // The console reports its own failure, at the end.
            console::write(bytes);
            return Ok(bytes.len());
        };
        let with_its_name = |error| to_io_error(claim.file.failure(&error));
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                claim.outputs.files().refuse_an_input(&claim.file, claim.kind, Stage::Writing).map_err(to_io_error)?;
                let file = back_up_and_create(claim).map_err(with_its_name)?;
                // The lock tells `--resume` that the file is still being written. On Windows it would keep readers out.
                if cfg!(unix) {
                    _ = file.try_lock();
                }
                self.file.insert(file)
            }
        };
        file.write(bytes).map_err(with_its_name)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn back_up_and_create(claim: &Claim) -> io::Result<File> {
    let target = claim.file.target();
    let old = match target.metadata() {
        Ok(old) if old.is_file() && old.len() > 0 => old,
        _ => return File::create(claim.file.path()),
    };
    let copy = claim.file.temporary()?.into_temp_path();
    std::fs::rename(target, &copy)?;
    claim.outputs.files().backups.push(Backup { file: claim.file.clone(), copy });
    let file = File::create(target)?;
    file.set_permissions(old.permissions())?;
    Ok(file)
}

impl Backup {
    pub fn restore(mut self) -> Result<(), Error> {
        // If the rename fails this is the only copy, so it must not be deleted.
        self.copy.disable_cleanup(true);
        std::fs::rename(&self.copy, self.file.target()).map_err(|error| self.file.failure(&error))
    }
}

impl WholeFile {
    pub fn new(claim: Claim) -> Self {
        Self { claim, contents: Vec::new() }
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.contents.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.claim.write(&String::from_utf8_lossy(&self.contents)).map_err(to_io_error)
    }
}

/// Keeps only the message, since the run puts its own `error:` in front of what a writer reports.
pub fn to_io_error(error: Error) -> io::Error {
    io::Error::other(error.diagnostics().iter().map(sdl::Diagnostic::message).collect::<String>())
}
