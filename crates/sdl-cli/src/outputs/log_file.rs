//! The file of one `log` table. The script picks its name and not the user, so it replaces nothing but an earlier log.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::file::OutputFile;
use super::stream::plainly;
use super::{Kind, Outputs, Stream};
use crate::console;

pub struct LogFile {
    outputs: Outputs,
    wanted: PathBuf,
    /// It is chosen at the first write, which starts with the headings.
    stream: Option<Stream>,
}

impl LogFile {
    pub fn new(outputs: Outputs, wanted: PathBuf) -> Self {
        Self { outputs, wanted, stream: None }
    }

    /// The first of `NAME.csv`, `NAME-2.csv` and so on that is free, or holds a table with these headings and may go.
    fn choose(&self, headings: &[u8]) -> io::Result<Stream> {
        let stem = self.wanted.file_stem().unwrap_or_default().display().to_string();
        let mut path = self.wanted.clone();
        for number in 2.. {
            let exists = path.symlink_metadata().is_ok();
            if !exists || (!path.is_symlink() && starts_with(&path, headings)) {
                match self.outputs.claim(&path, Kind::Other) {
                    Ok(claim) => {
                        self.tell_of_another_name(&path);
                        return Ok(Stream::new(claim));
                    }
                    // It may be an input or another output. If no file at all can be made here, this says why.
                    Err(_) if !exists => _ = OutputFile::new(&path).map_err(plainly)?,
                    Err(_) => {}
                }
            }
            path.set_file_name(format!("{stem}-{number}.csv"));
        }
        unreachable!("a folder holds fewer files than there are numbers")
    }

    fn tell_of_another_name(&self, path: &Path) {
        if path != self.wanted {
            let (wanted, path) = (self.wanted.display(), path.display());
            console::warn(format_args!(
                "`{wanted}` is not an earlier log of this table, so it is kept, and the log goes to `{path}`"
            ));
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
