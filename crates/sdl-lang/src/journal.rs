//! The journal's format: all that is needed to repeat a run, as JSON.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use sdl_interp::Moment;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::files::{Text, read_text};
use crate::history::Entry;
use crate::stored::Stored;

const FORMAT: &str = "sdl-journal";

/// Raised whenever what a journal holds changes. Every earlier version must still be read.
const VERSION: u32 = 1;

/// Ten million writes by a host, or three million packets. It is generous, since what a run has recorded must open again.
const LARGEST_JOURNAL_BYTES: usize = 1 << 30;

/// Of brackets and braces. The bound is the JSON parser's own.
const DEEPEST: usize = 127;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The sources, the settings and every outside input of a run, from which the whole run can be rebuilt.
///
/// It is displayed as the JSON to save.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Journal {
    format: String,
    version: u32,
    pub(crate) release: String,
    /// Of `run` as compact JSON, so that a tool may reformat the file but not change it.
    checksum: String,
    pub(crate) run: Recording,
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
    pub(crate) fn new(run: Recording) -> Self {
        Self { format: FORMAT.into(), version: VERSION, release: RELEASE.into(), checksum: checksum(&run), run }
    }

    /// Reads a journal's text. One that is cut short, damaged or of a newer format is refused, with the reason.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_json(text).map_err(|reason| Error::plain(format!("the journal {reason}")))
    }

    /// The same, for a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let text = read_text(path.as_ref(), LARGEST_JOURNAL_BYTES).map_err(Error::plain)?;
        Self::from_json(&text).map_err(|reason| Error::plain(format!("`{}` {reason}", path.as_ref().display())))
    }

    fn from_json(text: &str) -> Result<Self, String> {
        /// What every version starts with.
        #[derive(Deserialize)]
        struct Header {
            format: Option<String>,
            version: Option<u64>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let reason = |error: serde_json::Error| match error.is_eof() {
            true => format!("is cut short, at line {}", error.line()),
            // The parser has no kind for this error.
            false if error.to_string().starts_with("recursion limit") => {
                format!("is nested more than {DEEPEST} deep, at line {} column {}", error.line(), error.column())
            }
            false => format!("is damaged: {error}"),
        };
        if !text.trim_start().starts_with('{') {
            return Err(if text.trim().is_empty() { "is empty" } else { "is not a journal of an SDL run" }.into());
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
        let journal: Self = serde_json::from_str(text).map_err(reason)?;
        if journal.version != VERSION || journal.checksum != checksum(&journal.run) {
            return Err("is damaged: its contents do not match its checksum".into());
        }
        Ok(journal)
    }
}

impl fmt::Display for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Journal").field("release", &self.release).finish_non_exhaustive()
    }
}

fn checksum(run: &Recording) -> String {
    format!("{:016x}", xxh3_64(&serde_json::to_vec(run).unwrap_or_default()))
}
