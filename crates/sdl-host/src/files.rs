//! Reading scripts and data files, as far as the host allows it, and noting what was read for the journal.

use std::ffi::OsStr;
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

/// An importer reads every file of a listing. Real folders of catalogs hold a few dozen.
const MOST_LISTED_FILES: usize = 10_000;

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

    /// The names of the files with an extension, in the folder that `from` names, as a text with one in each line.
    pub fn listing(self, from: &Source, written: &str, extension: &str) -> Result<Source, String> {
        let folder = self.resolve(folder_of(&from.name), written)?;
        let refusal = |error: std::io::Error| format!("cannot list `{}`: {error}", folder.display());
        let mut names = Vec::new();
        // The working directory has an empty path, which `read_dir` does not take.
        for entry in Path::new(".").join(&folder).read_dir().map_err(refusal)? {
            let path = entry.map_err(refusal)?.path();
            if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) || !path.is_file() {
                continue;
            }
            let Some(name) = path.file_name().and_then(OsStr::to_str).filter(|name| !name.contains('\n')) else {
                return Err(format!("the name of {path:?} is not one line of UTF-8 text: rename the file"));
            };
            if names.len() == MOST_LISTED_FILES {
                let folder = folder.display();
                return Err(format!("`{folder}` has more than the limit of {MOST_LISTED_FILES} `.{extension}` files"));
            }
            names.push(name.to_owned());
        }
        // The order of a folder's entries differs from one file system to the next.
        names.sort();
        Ok(Source::new(&folder.display().to_string(), &Self::identity(&folder), &names.join("\n")))
    }
}

/// The path under which a listing is remembered among the files. No file has it, since it ends in a slash.
fn listing_path(folder: &str, extension: &str) -> String {
    format!("{folder}/*.{extension}/")
}

pub fn names_in(listing: &Source) -> Vec<String> {
    listing.text.lines().map(str::to_owned).collect()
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
    /// Each with the identity of the file that names it, and the path as written there. The files and the listings
    /// that an importer has asked for are among them.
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

/// Texts that have been read, by the identity of the file that names each, and the path as written there.
pub type KnownTexts = Arc<Mutex<Map<(String, String), Source>>>;

/// Reads from the disk, and remembers.
pub struct Recorder {
    disk: Disk,
    /// What has been read for an earlier compilation of the same script, which must not change meanwhile.
    earlier: Option<Arc<Text>>,
    known: KnownTexts,
    used: Vec<(String, String, Text)>,
}

impl Recorder {
    pub fn new(disk: Disk) -> Self {
        Self { disk, earlier: None, known: KnownTexts::default(), used: Vec::new() }
    }

    /// The recorders that share `known` read each file only once between them.
    pub fn after(disk: Disk, earlier: Arc<Text>, known: KnownTexts) -> Self {
        Self { disk, earlier: Some(earlier), known, used: Vec::new() }
    }

    fn record(
        &mut self,
        from: &Source,
        written: &str,
        from_disk: impl FnOnce(Disk) -> Result<Source, String>,
    ) -> Result<Source, String> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (from.identity.to_string(), written.to_owned());
        if !known.contains_key(&key) {
            let source = match self.earlier.as_ref().and_then(|earlier| earlier.find_used(from, written)) {
                Some(source) => source,
                None => from_disk(self.disk)?,
            };
            known.insert(key.clone(), source);
        }
        let source = known[&key].clone();
        if !self.used.iter().any(|(user, path, _)| *user == from.identity && path == written) {
            self.used.push((key.0, key.1, Text::alone(&source)));
        }
        Ok(source)
    }
}

impl Files for Recorder {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        self.record(from, written, |disk| disk.open(&disk.resolve(folder_of(&from.name), written)?))
    }

    fn list(&mut self, from: &Source, folder: &str, extension: &str) -> Result<Vec<String>, String> {
        let path = listing_path(folder, extension);
        Ok(names_in(&self.record(from, &path, |disk| disk.listing(from, folder, extension))?))
    }
}

/// Reads what a [`Recorder`] remembered.
pub struct Recorded<'a>(pub &'a Text);

impl Files for Recorded<'_> {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        self.0.find_used(from, written).ok_or_else(|| format!("the journal does not hold \"{written}\""))
    }

    fn list(&mut self, from: &Source, folder: &str, extension: &str) -> Result<Vec<String>, String> {
        Ok(names_in(&self.read(from, &listing_path(folder, extension))?))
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
