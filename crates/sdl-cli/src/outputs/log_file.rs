//! The file of one `log` table. Its name comes from the script and not the user, so it replaces only an earlier log.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::file::OutputFile;
use super::writers::to_io_error;
use super::{Kind, Outputs, StreamedFile};
use crate::console;

pub struct LogFile {
    outputs: Outputs,
    wanted: PathBuf,
    /// The file is chosen at the first write, since that starts with the table's headings.
    stream: Option<StreamedFile>,
}

impl LogFile {
    pub fn new(outputs: Outputs, wanted: PathBuf) -> Self {
        Self { outputs, wanted, stream: None }
    }

    /// Takes the first of `NAME.csv`, `NAME-2.csv` and so on that is free, or holds an earlier log with these headings.
    fn choose(&self, headings: &[u8]) -> io::Result<StreamedFile> {
        let stem = self.wanted.file_stem().unwrap_or_default().display();
        let mut path = self.wanted.clone();
        let mut number = 1;
        loop {
            let is_free = path.symlink_metadata().is_err();
            if is_free {
                // If no file at all can be made here, another name will not help.
                OutputFile::new(&path).map_err(to_io_error)?;
            }
            let is_an_earlier_log = !path.is_symlink() && starts_with(&path, headings);
            // The claim fails if this is an input or another output.
            if (is_free || is_an_earlier_log)
                && let Ok(claim) = self.outputs.claim(&path, Kind::Other)
            {
                if path != self.wanted {
                    let reason = format!("`{}` is not an earlier log of this table", self.wanted.display());
                    console::warn(format_args!("{reason}, so it is kept, and the log goes to `{}`", path.display()));
                }
                return Ok(StreamedFile::new(claim));
            }
            number += 1;
            path.set_file_name(format!("{stem}-{number}.csv"));
        }
    }
}

impl Write for LogFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            None => {
                let headings = bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
                self.stream.insert(self.choose(headings)?)
            }
        };
        stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn starts_with(path: &Path, bytes: &[u8]) -> bool {
    let mut start = vec![0; bytes.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == bytes
}
