//! An open text, and places in it as the protocol counts them: lines, and columns in UTF-16.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sdl::analysis::full_path;
use sdl::syntax::{TokenClass, tokens};
use serde_json::{Value as Json, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub struct Document {
    pub uri: String,
    pub path: String,
    /// Behind any links, as a `use` finds it.
    pub full_path: String,
    pub text: String,
    pub version: Json,
    /// The full paths of the files that its last check looked for.
    pub used: BTreeSet<String>,
    line_starts: Vec<usize>,
    used_paths: OnceCell<Vec<Range<usize>>>,
}

impl Document {
    pub fn new(uri: &str, text: &str, version: Json) -> Self {
        let path = uri
            .strip_prefix("file://")
            .map_or(uri.into(), |path| percent_decode_str(path).decode_utf8_lossy().into_owned());
        let full_path = full_path(Path::new(&path));
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Self {
            uri: uri.into(),
            path,
            full_path,
            text: text.into(),
            version,
            used: BTreeSet::new(),
            line_starts,
            used_paths: OnceCell::new(),
        }
    }

    /// Of a file that is not open.
    pub fn at(full_path: &str, text: &str) -> Self {
        Self::new(
            &format!("file://{}", utf8_percent_encode(full_path, ESCAPED)),
            text.trim_start_matches('\u{feff}'),
            Json::Null,
        )
    }

    /// The string of each `use`, with its quotes.
    pub fn used_paths(&self) -> &[Range<usize>] {
        self.used_paths.get_or_init(|| {
            let tokens: Vec<_> = tokens(&self.text).collect();
            let uses = tokens
                .windows(2)
                .filter(|pair| &self.text[pair[0].1.clone()] == "use" && pair[1].0 == TokenClass::String);
            uses.map(|pair| pair[1].1.clone()).collect()
        })
    }

    /// A place past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: &Json) -> Option<usize> {
        let start = self.line_starts.get(position["line"].as_u64()? as usize).copied().unwrap_or(self.text.len());
        let (line, mut left) =
            (self.text[start..].split(['\n', '\r']).next()?, position["character"].as_i64().unwrap_or(i64::MAX));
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
