//! A file as the protocol knows it: by its URI, and with places that count lines, and columns in UTF-16.

use std::collections::BTreeSet;
use std::ops::Range;

use lsp_types::{Position, TextDocumentContentChangeEvent, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sdl_ide::OpenFile;

/// The characters of a path that a URI holds as escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub file: OpenFile,
    /// The full paths of the files that its last check looked for.
    pub used: BTreeSet<String>,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(uri: Uri, text: &str, version: i32) -> Self {
        let file = OpenFile::new(path_of(&uri), text);
        Self { uri, version, file, used: BTreeSet::new(), line_starts: line_starts(text) }
    }

    /// A file that the editor does not have open.
    pub fn on_disk(full_path: &str, text: &str) -> Self {
        Self::new(format!("file://{}", utf8_percent_encode(full_path, ESCAPED)).into(), text, 0)
    }

    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        let text = match change {
            TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                let Range { start, end } = self.bytes(part.range);
                [&self.file.text[..start], &part.text, &self.file.text[end..]].concat()
            }
        };
        self.line_starts = line_starts(&text);
        self.file.text = text.into();
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let text = &self.file.text;
        let Some(&line_start) = self.line_starts.get(position.line as usize) else { return text.len() };
        let mut column = 0;
        for (index, character) in text[line_start..].char_indices() {
            column += character.len_utf16();
            if column > position.character as usize || matches!(character, '\n' | '\r') {
                return line_start + index;
            }
        }
        text.len()
    }

    pub fn bytes(&self, range: lsp_types::Range) -> Range<usize> {
        self.offset(range.start)..self.offset(range.end)
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.file.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, utf16_length(&self.file.text[self.line_starts[line]..offset]))
    }
}

pub fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

/// A document that is no file, such as `untitled:1`, has its URI in place of a path.
fn path_of(uri: &Uri) -> String {
    match uri.0.strip_prefix("file://") {
        Some(escaped) => percent_decode_str(escaped).decode_utf8_lossy().into_owned(),
        None => uri.to_string(),
    }
}

/// The protocol ends a line with `\n`, `\r\n` or `\r`.
fn line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    for (index, _) in text.match_indices(['\n', '\r']) {
        if !text[index..].starts_with("\r\n") {
            starts.push(index + 1);
        }
    }
    starts
}
