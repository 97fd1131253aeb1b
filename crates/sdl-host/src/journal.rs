//! The journal's format: all that is needed to repeat a run, as JSON.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use sdl_interp::Moment;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::files::{Text, read_text};
use crate::history::{Entry, Input};
use crate::paths::{from_here, full_path, relative_path, without_detours};
use crate::stored::Stored;

const FORMAT: &str = "sdl-journal";

/// Raised whenever what a journal holds changes. Every earlier version must still be read.
const VERSION: u32 = 2;
/// Of brackets and braces. A value nests as deep as its type may, and takes three for each level of records.
const DEEPEST: usize = 1000;
/// Of a journal that is read from a pipe or a device.
const LARGEST_PIPED_BYTES: usize = 1 << 30;
/// Enough for reading and writing JSON of that depth, which recurses.
const STACK_BYTES: usize = 32 << 20;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The sources, the settings and every outside input of a run, from which the whole run can be rebuilt.
///
/// It is displayed as the JSON to save, with paths that start from the working directory. For a file that can be
/// moved along with its scenario, use [`to_json_in`](Self::to_json_in).
#[derive(Clone)]
pub struct Journal {
    pub(crate) release: String,
    /// With full paths.
    pub(crate) run: Recording,
}

/// A journal as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredJournal {
    format: String,
    version: u32,
    release: String,
    /// Of `run` as compact JSON, so that a tool may reformat the file but not change it.
    checksum: String,
    run: Recording,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recording {
    pub script: Text,
    pub settings: RecordedSettings,
    /// The path and the hash of each.
    pub data_files: Vec<(String, String)>,
    pub inputs: Vec<Arc<Entry>>,
    pub interruptions: Vec<Moment>,
    pub end: End,
    /// Version 1 has none.
    #[serde(default, skip_serializing_if = "Paths::is_absent")]
    pub paths: Paths,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paths {
    /// What the relative paths of a stored journal start from.
    pub start: Option<Start>,
    /// The folder that the paths of data files start from.
    pub data_folder: String,
    pub libraries: Vec<RecordedLibrary>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Start {
    Journal,
    WorkingDirectory,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordedLibrary {
    /// As the script has it.
    pub name: String,
    pub path: String,
    pub hash: String,
}

/// Only what the host overrode: the rest is in the script.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordedSettings {
    pub step: Option<String>,
    pub duration: Option<String>,
    pub seed: Option<i64>,
    pub params: Vec<(String, Stored)>,
    pub interactive: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct End {
    /// The count of the last whole instant.
    pub step: u64,
    /// Whether the run had ended by itself.
    pub is_over: bool,
    /// The digest, if the run computed one.
    pub digest: Option<String>,
    /// The hash of the objects at the end, unless the run was interrupted.
    pub state: Option<String>,
}

impl Journal {
    /// Reads a journal's text. One that is cut short, damaged or of a newer format is refused, with the reason.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_json(text, Path::new(".")).map_err(|reason| Error::plain(format!("the journal {reason}")))
    }

    /// The same, for a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let refusal = |reason: &str| Error::plain(format!("`{}` {reason}", path.display()));
        // Any size is read, since whatever a run has recorded must open again. But a device may have no end.
        let most_bytes = if path.is_file() { usize::MAX } else { LARGEST_PIPED_BYTES };
        let text = read_text(path, most_bytes).map_err(Error::plain)?;
        Self::from_json(&text, full_path(path).parent().unwrap_or(path)).map_err(|reason| refusal(&reason))
    }

    /// The JSON for a file in this folder. It names all other files by their paths from there.
    pub fn to_json_in(&self, folder: impl AsRef<Path>) -> String {
        self.to_json(Start::Journal, folder.as_ref())
    }

    fn to_json(&self, start: Start, folder: &Path) -> String {
        stacker::grow(STACK_BYTES, || {
            serde_json::to_string(&self.stored(start, folder)).expect("every key is a string")
        }) + "\n"
    }

    fn stored(&self, start: Start, folder: &Path) -> StoredJournal {
        let mut run = self.run.clone();
        run.make_relative(start, &full_path(folder));
        StoredJournal {
            format: FORMAT.into(),
            version: VERSION,
            release: self.release.clone(),
            checksum: checksum(&run),
            run,
        }
    }

    fn from_json(text: &str, own_folder: &Path) -> Result<Self, String> {
        Ok(Self::from_stored(stacker::grow(STACK_BYTES, || StoredJournal::parse(text))?, own_folder))
    }

    fn from_stored(StoredJournal { version, release, mut run, .. }: StoredJournal, own_folder: &Path) -> Self {
        if version == 1 {
            crate::journal_1::migrate(&mut run);
        } else {
            let folder = if run.paths.start == Some(Start::Journal) { own_folder } else { Path::new(".") };
            run.make_absolute(&full_path(folder));
        }
        Self { release, run }
    }
}

impl Serialize for Journal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.stored(Start::WorkingDirectory, Path::new(".")).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Journal {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_stored(StoredJournal::deserialize(deserializer)?, Path::new(".")))
    }
}

impl Paths {
    fn is_absent(&self) -> bool {
        self.start.is_none()
    }
}

impl Recording {
    /// The script, and the text of each input.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut Text> {
        let inputs = self.inputs.iter_mut().filter(|entry| matches!(entry.input, Input::Text(_) | Input::Line(_)));
        let texts = inputs.filter_map(|entry| match &mut Arc::make_mut(entry).input {
            Input::Text(text) | Input::Line(text) => Some(text),
            _ => None,
        });
        [&mut self.script].into_iter().chain(texts)
    }

    fn make_relative(&mut self, start: Start, folder: &Path) {
        let relative = |path: &str| relative_path(Path::new(path), folder).display().to_string();
        for text in self.texts_mut() {
            text.change_each(
                |text| &text.identity,
                |text| {
                    if Path::new(&text.identity).is_absolute() {
                        text.identity = relative(&text.identity);
                        text.is_relative = true;
                    }
                    if text.is_relative && Path::new(&text.name).is_absolute() {
                        text.name.clear();
                    }
                },
            );
        }
        self.paths.start = Some(start);
        self.paths.data_folder = relative(&self.paths.data_folder);
        for library in &mut self.paths.libraries {
            library.path = relative(&library.path);
        }
    }

    fn make_absolute(&mut self, folder: &Path) {
        let absolute = |path: &str| without_detours(&folder.join(path)).display().to_string();
        for text in self.texts_mut() {
            text.change_each(
                |text| &text.identity,
                |text| {
                    if !std::mem::take(&mut text.is_relative) {
                        return;
                    }
                    text.identity = absolute(&text.identity);
                    // The name is kept if it still leads to the file, so that messages are those of the recorded run.
                    if text.name.is_empty() {
                        text.name.clone_from(&text.identity);
                    } else if full_path(text.name.as_ref()) != Path::new(&text.identity) {
                        text.name = from_here(text.identity.as_ref()).display().to_string();
                    }
                },
            );
        }
        self.paths.data_folder = absolute(&self.paths.data_folder);
        for library in &mut self.paths.libraries {
            library.path = absolute(&library.path);
        }
    }
}

impl StoredJournal {
    fn parse(text: &str) -> Result<Self, String> {
        /// What every version starts with.
        #[derive(Deserialize)]
        struct Header {
            format: Option<String>,
            version: Option<u64>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let reason = |error: serde_json::Error| {
            if error.is_eof() {
                format!("is cut short, at line {}", error.line())
            } else {
                format!("is damaged: {error}")
            }
        };
        if !text.trim_start().starts_with('{') {
            return Err(if text.trim().is_empty() { "is empty" } else { "is not a journal of an SDL run" }.into());
        }
        if let Some(offset) = too_deep_at(text) {
            return Err(format!("is nested more than {DEEPEST} deep, at line {}", text[..=offset].lines().count()));
        }
        match serde_json::from_str(text).map_err(reason)? {
            Header { format, .. } if format.as_deref() != Some(FORMAT) => {
                return Err("is not a journal of an SDL run".into());
            }
            Header { version: Some(version), .. } if version > VERSION.into() => {
                return Err(format!(
                    "has the newer format version {version}, and this release reads up to {VERSION}: upgrade SDL"
                ));
            }
            _ => {}
        }
        let mut json = serde_json::Deserializer::from_str(text);
        json.disable_recursion_limit();
        let journal = Self::deserialize(&mut json).map_err(reason)?;
        if (journal.version == 1) != journal.run.paths.is_absent()
            || journal.version == 0
            || journal.checksum != checksum(&journal.run)
        {
            return Err("is damaged: its contents do not match its checksum".into());
        }
        Ok(journal)
    }
}

impl fmt::Display for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json(Start::WorkingDirectory, Path::new(".")))
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Journal").field("release", &self.release).finish_non_exhaustive()
    }
}

/// The offset of the first bracket that passes the limit. The JSON parser's own limit is too low, and is turned off.
fn too_deep_at(json: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut is_in_string = false;
    let mut bytes = json.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string && depth == DEEPEST => return Some(offset),
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn checksum(run: &Recording) -> String {
    format!("{:016x}", xxh3_64(&serde_json::to_vec(run).unwrap_or_default()))
}
