//! Reading scripts and data files, as far as the host allows it, and noting what was read for the journal.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sdl_interp::{Files, Source};
use sdl_sim::engine::Map;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::Fault;

/// A road map takes up to 20 times its size in memory.
const LARGEST_DATA_FILE_BYTES: usize = 128 << 20;

#[derive(Clone, Copy)]
pub struct Disk {
    pub is_allowed: bool,
    pub source_bytes: usize,
}

impl Disk {
    /// Reads a script that the host itself has named.
    pub fn open(self, path: &Path) -> Result<Source, String> {
        Ok(Source::new(&path.display().to_string(), &Self::identity(path), &read_text(path, self.source_bytes)?))
    }

    pub fn identity(path: &Path) -> String {
        path.canonicalize().as_deref().unwrap_or(path).display().to_string()
    }

    /// The file that a script names.
    pub fn resolve(self, script: &str, written: &str) -> Result<PathBuf, String> {
        if !self.is_allowed {
            return Err(format!("cannot read \"{written}\": this script is in a sandbox, and may read no file"));
        }
        let path = Path::new(script).parent().unwrap_or(Path::new("")).join(written);
        // A pipe or a device could keep the reader waiting for ever.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            return Err(format!("cannot read `{}`: it is not a regular file", path.display()));
        }
        Ok(path)
    }
}

pub fn read_text(path: &Path, most_bytes: usize) -> Result<String, String> {
    text_of(&path.display().to_string(), open(path)?, most_bytes)
}

pub fn text_of(name: &str, reader: impl Read, most_bytes: usize) -> Result<String, String> {
    String::from_utf8(bytes_of(name, reader, most_bytes)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        format!("`{name}` is not UTF-8 text, from line {line} on: save it as UTF-8")
    })
}

fn open(path: &Path) -> Result<File, String> {
    let opened = if path.is_dir() {
        Err("it is a folder".to_owned())
    } else {
        File::open(path).map_err(|error| error.to_string())
    };
    opened.map_err(|reason| format!("cannot read `{}`: {reason}", path.display()))
}

fn bytes_of(name: &str, reader: impl Read, most_bytes: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = reader.take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes);
    match read.map_err(|error| format!("cannot read `{name}`: {error}"))? {
        size if size > most_bytes => Err(format!("`{name}` is larger than the limit of {most_bytes} bytes")),
        _ => Ok(bytes),
    }
}

/// A text with all the scripts that it uses, so that compiling it again needs no file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    name: String,
    identity: String,
    text: Arc<str>,
    /// Each with the name of the file that holds the `use`, and the path as written there.
    used: Vec<(String, String, Text)>,
}

impl Text {
    pub fn new(source: &Source, files: Recorder) -> Self {
        Self { used: files.used, ..Self::alone(source) }
    }

    fn alone(source: &Source) -> Self {
        Self {
            name: source.name.to_string(),
            identity: source.identity.to_string(),
            text: source.text.clone(),
            used: Vec::new(),
        }
    }

    pub fn source(&self) -> Source {
        Source::new(&self.name, &self.identity, &self.text)
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Reads from the disk, and remembers.
pub struct Recorder {
    disk: Disk,
    used: Vec<(String, String, Text)>,
}

impl Recorder {
    pub fn new(disk: Disk) -> Self {
        Self { disk, used: Vec::new() }
    }
}

impl Files for Recorder {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        let source = self.disk.open(&self.disk.resolve(&from.name, written)?)?;
        self.used.push((from.name.to_string(), written.to_owned(), Text::alone(&source)));
        Ok(source)
    }
}

/// Reads what a [`Recorder`] remembered.
pub struct Recorded<'a>(pub &'a Text);

impl Files for Recorded<'_> {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        let used = self.0.used.iter().find(|(user, path, _)| *user == from.name && path == written);
        used.map(|(.., text)| text.source()).ok_or_else(|| format!("the journal does not hold \"{written}\""))
    }
}

/// The files that native code reads. Each is read once, so that a rewind or a fork finds it as it was.
#[derive(Clone)]
pub struct DataFiles {
    disk: Disk,
    script: String,
    read: Arc<Mutex<Map<String, Arc<[u8]>>>>,
}

impl DataFiles {
    pub fn new(disk: Disk, script: &str) -> Self {
        Self::holding(disk, script, Map::default())
    }

    pub fn holding(disk: Disk, script: &str, files: Map<String, Arc<[u8]>>) -> Self {
        Self { disk, script: script.into(), read: Arc::new(Mutex::new(files)) }
    }

    pub fn all(&self) -> Map<String, Arc<[u8]>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn read(&self, written: &str) -> Result<Arc<[u8]>, Fault> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(written) {
            let path = self.disk.resolve(&self.script, written)?;
            let bytes = bytes_of(&path.display().to_string(), open(&path)?, LARGEST_DATA_FILE_BYTES)?;
            read.insert(written.into(), bytes.into());
        }
        Ok(read[written].clone())
    }

    pub fn hashes(&self) -> Vec<(String, String)> {
        self.all().iter().map(|(written, bytes)| (written.clone(), hash(bytes))).collect()
    }

    pub fn verify(&self, hashes: &[(String, String)]) -> Result<(), Fault> {
        hashes.iter().try_for_each(|(written, recorded)| match hash(&self.read(written)?) == *recorded {
            true => Ok(()),
            false => Err(format!("the data file \"{written}\" has changed since the journal was written").into()),
        })
    }
}

fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}
