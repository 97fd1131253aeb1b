//! Writes why a scenario was refused to its report or its JUnit file, which would else still tell of an earlier run.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sdl::{Error, Format};

use super::file::OutputFile;
use super::{Kind, Outputs, Stage};
use crate::console;

/// A report or a JUnit file names its format within this many bytes.
const HEADER_BYTES: u64 = 200;

impl Outputs {
    /// What the scenario would have read may be unknown, so this replaces nothing but an earlier file of the format.
    pub fn record_refusal(&self, path: &Path, format: Format, script: &str, refusal: &Error) {
        let Ok(file) = OutputFile::new(path) else { return };
        let is_an_input = self.files().refuse_an_input(&file, Kind::Other, Stage::Claiming).is_err();
        if is_an_input || (path.is_file() && !is_empty_or_has_format(path, format)) {
            return;
        }
        if let Some(contents) = format.of_refusal(refusal, script)
            && let Err(error) = file.write(&contents)
        {
            console::report_all(&error);
        }
    }
}

pub fn is_empty_or_has_format(path: &Path, format: Format) -> bool {
    let mark = if format == Format::Junit { "<testsuite" } else { "\"sdl-report\"" };
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header));
    read.is_ok() && (header.is_empty() || String::from_utf8_lossy(&header).contains(mark))
}
