//! An open text, and places in it as the protocol counts them: lines, and columns in UTF-16.

use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Document {
    pub uri: String,
    pub path: String,
    /// Behind any links, as a `use` finds it.
    pub full_path: String,
    pub text: String,
    pub version: Json,
    /// Whether its diagnostics are still to be published.
    pub is_stale: bool,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(uri: &str, text: &str, version: Json) -> Self {
        let path = uri
            .strip_prefix("file://")
            .map_or(uri.into(), |path| percent_decode_str(path).decode_utf8_lossy().into_owned());
        let full_path = Path::new(&path).canonicalize().map_or(path.clone(), |path| path.display().to_string());
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Self { uri: uri.into(), path, full_path, text: text.into(), version, is_stale: true, line_starts }
    }

    /// Of a file that is not open.
    pub fn at(full_path: &str, text: &str) -> Self {
        Self::new(
            &format!("file://{}", utf8_percent_encode(full_path, ESCAPED)),
            text.trim_start_matches('\u{feff}'),
            Json::Null,
        )
    }

    /// A place past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: &Json) -> Option<usize> {
        let start = self.line_starts.get(position["line"].as_u64()? as usize).copied().unwrap_or(self.text.len());
        let (line, mut left) = (self.text[start..].split(['\n', '\r']).next()?, position["character"].as_i64()?);
        let after = line.char_indices().find(|(_, character)| {
            left -= character.len_utf16() as i64;
            left < 0
        });
        Some(start + after.map_or(line.len(), |(at, _)| at))
    }

    pub fn range(&self, bytes: Range<usize>) -> Json {
        let position = |offset: usize| {
            let offset = self.text.floor_char_boundary(offset);
            let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
            json!({"line": line, "character": self.text[self.line_starts[line]..offset].encode_utf16().count()})
        };
        json!({"start": position(bytes.start), "end": position(bytes.end)})
    }
}
