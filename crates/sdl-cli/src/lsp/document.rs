//! A file as the protocol knows it: by its URI, and with places that count lines and columns.

use std::collections::BTreeSet;
use std::ops::Range;

use lsp_types::{Position, TextDocumentContentChangeEvent, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sdl_ide::OpenFile;

/// The characters of a path that a URI holds as escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The units in which the editor counts columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// UTF-16 is the protocol's own, so another is taken only from a client that does not list it.
    pub fn chosen_from(offered: &[&str]) -> Self {
        let known = [("utf-16", Self::Utf16), ("utf-8", Self::Utf8), ("utf-32", Self::Utf32)];
        known.into_iter().find(|(name, _)| offered.contains(name)).map_or(Self::Utf16, |(_, encoding)| encoding)
    }

    pub fn length(self, text: &str) -> u32 {
        text.chars().map(|character| self.width(character)).sum::<usize>() as u32
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub file: OpenFile,
    /// The full paths of the files that its last check looked for.
    pub used: BTreeSet<String>,
    line_starts: Vec<usize>,
    encoding: Encoding,
}

impl Document {
    pub fn new(uri: Uri, text: &str, version: i32, encoding: Encoding) -> Self {
        // A document that is no file, such as `untitled:1`, has its URI in place of a path.
        let file = OpenFile::new(local_path(&uri.0).unwrap_or_else(|| uri.to_string()), text);
        Self { uri, version, file, used: BTreeSet::new(), line_starts: line_starts(text), encoding }
    }

    /// A file that the editor does not have open.
    pub fn on_disk(full_path: &str, text: &str, encoding: Encoding) -> Self {
        Self::new(format!("file://{}", utf8_percent_encode(full_path, ESCAPED)).into(), text, 0, encoding)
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
            column += self.encoding.width(character);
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
        Position::new(line as u32, self.encoding.length(&self.file.text[self.line_starts[line]..offset]))
    }
}

/// The path in `file:/path`, `file:///path` or `file://localhost/path`, which all name a file of this machine.
pub fn local_path(uri: &str) -> Option<String> {
    let (scheme, mut path) = uri.split_once(':')?;
    let mut host = "";
    if let Some(rest) = path.strip_prefix("//") {
        (host, path) = rest.split_at(rest.find('/')?);
    }
    let is_local = scheme.eq_ignore_ascii_case("file") && (host.is_empty() || host.eq_ignore_ascii_case("localhost"));
    is_local.then(|| percent_decode_str(path).decode_utf8_lossy().into_owned())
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
