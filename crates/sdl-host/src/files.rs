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
use crate::paths::{folder_of, full_path};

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
        full_path(path).display().to_string()
    }

    /// The file that a script in `folder` names.
    pub fn resolve(self, folder: &Path, written: &str) -> Result<PathBuf, String> {
        if !self.is_allowed {
            return Err(format!("cannot read \"{written}\": this script is in a sandbox, and may read no file"));
        }
        let path = folder.join(written);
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
    pub name: String,
    pub identity: String,
    /// In a stored journal, whether `identity` is a relative path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_relative: bool,
    pub text: Arc<str>,
    /// Each with the identity of the file that holds the `use`, and the path as written there.
    pub used: Vec<(String, String, Text)>,
}

impl Text {
    pub fn new(source: &Source, files: Recorder) -> Self {
        Self { used: files.used, ..Self::alone(source) }
    }

    fn alone(source: &Source) -> Self {
        Self {
            name: source.name.to_string(),
            identity: source.identity.to_string(),
            is_relative: false,
            text: source.text.clone(),
            used: Vec::new(),
        }
    }

    pub fn source(&self) -> Source {
        Source::new(&self.name, &self.identity, &self.text)
    }

    /// Changes this text and each that it uses. `key` gives what a `use` knows its own file by, before the change.
    pub fn change_each(&mut self, key: fn(&Self) -> &String, change: impl Fn(&mut Self)) {
        let mut identities = Map::default();
        let mut used = std::mem::take(&mut self.used);
        for text in used.iter_mut().map(|(.., text)| text).chain([&mut *self]) {
            let old = key(text).clone();
            change(text);
            identities.insert(old, text.identity.clone());
        }
        for (user, ..) in &mut used {
            if let Some(identity) = identities.get(user) {
                user.clone_from(identity);
            }
        }
        self.used = used;
    }

    fn find_used(&self, from: &Source, written: &str) -> Option<Source> {
        let used = self.used.iter().find(|(user, path, _)| *user == from.identity && path == written);
        used.map(|(.., text)| text.source())
    }
}

/// Reads from the disk, and remembers.
pub struct Recorder {
    disk: Disk,
    /// What has been read for an earlier compilation of the same script, which must not change meanwhile.
    earlier: Option<Arc<Text>>,
    used: Vec<(String, String, Text)>,
}

impl Recorder {
    pub fn new(disk: Disk) -> Self {
        Self { disk, earlier: None, used: Vec::new() }
    }

    pub fn after(disk: Disk, earlier: Arc<Text>) -> Self {
        Self { earlier: Some(earlier), ..Self::new(disk) }
    }
}

impl Files for Recorder {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        let source = match self.earlier.as_ref().and_then(|earlier| earlier.find_used(from, written)) {
            Some(source) => source,
            None => self.disk.open(&self.disk.resolve(folder_of(&from.name), written)?)?,
        };
        self.used.push((from.identity.to_string(), written.to_owned(), Text::alone(&source)));
        Ok(source)
    }
}

/// Reads what a [`Recorder`] remembered.
pub struct Recorded<'a>(pub &'a Text);

impl Files for Recorded<'_> {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        self.0.find_used(from, written).ok_or_else(|| format!("the journal does not hold \"{written}\""))
    }

    fn are_recorded(&self) -> bool {
        true
    }
}

/// The files that native code reads. Each is read once, so that a rewind or a fork finds it as it was.
#[derive(Clone)]
pub struct DataFiles {
    disk: Disk,
    /// The scenario's own, which the paths start from.
    folder: PathBuf,
    read: Arc<Mutex<Map<String, Arc<[u8]>>>>,
}

impl DataFiles {
    pub fn new(disk: Disk, folder: &Path, files: Map<String, Arc<[u8]>>) -> Self {
        Self { disk, folder: folder.into(), read: Arc::new(Mutex::new(files)) }
    }

    pub fn all(&self) -> Map<String, Arc<[u8]>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn read(&self, written: &str) -> Result<Arc<[u8]>, Fault> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(written) {
            let path = self.disk.resolve(&self.folder, written)?;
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

pub fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}
