//! Builds the tree from quick-xml's events, and checks the rules of XML that quick-xml leaves to its user.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::errors::{IllFormedError, SyntaxError};
use quick_xml::escape::{EscapeError, unescape};
use quick_xml::events::attributes::{AttrError, Attribute};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Error, ErrorKind};
use crate::limits::{MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, MAX_TAGS};
use crate::tree::{AttributeNode, Document, ElementId, ElementNode, Span, TextNode};

/// Parses well-formed XML in UTF-8, with or without a byte order mark.
pub fn parse(file: impl AsRef<[u8]>) -> Result<Document, Error> {
    build(file.as_ref(), true)
}

/// Parses a format that only resembles XML. Tags must still be closed, and values quoted.
///
/// There may be any number of top-level elements, with text between them. An attribute may be repeated, and names,
/// values and comments may hold characters that XML forbids.
pub fn parse_lenient(file: impl AsRef<[u8]>) -> Result<Document, Error> {
    build(file.as_ref(), false)
}

fn build(file: &[u8], is_strict: bool) -> Result<Document, Error> {
    if file.len() > MAX_BYTES {
        return Err(Parser::new("", is_strict).into_error(Mistake::new(ErrorKind::TooLarge, 0..0)));
    }
    // The part before a bad byte is parsed too, so that the error can name the element that holds that byte.
    let source = match str::from_utf8(file) {
        Ok(source) => source,
        Err(_) => file.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
    };
    let mut parser = Parser::new(source, is_strict);
    let mut outcome = parser.read_all();
    if source.len() < file.len() {
        outcome = Err(Mistake::new(ErrorKind::NotUtf8, source.len()..source.len() + 1));
    }
    match outcome {
        Ok(()) => Ok(parser.into_document()),
        Err(mistake) => Err(parser.into_error(mistake)),
    }
}

/// The index of the nameless element that stands for the whole file.
const FILE: u32 = 0;

struct Parser<'a> {
    source: &'a str,
    is_strict: bool,
    document: Document,
    /// The innermost element whose end tag is still to come.
    current: u32,
    depth: usize,
    tags: usize,
}

/// An [`Error`] that does not hold the tree yet.
struct Mistake {
    kind: ErrorKind,
    range: Range<usize>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, is_strict: bool) -> Self {
        let document = Document {
            source: source.to_owned(),
            elements: vec![ElementNode::default()],
            root: if is_strict { FILE + 1 } else { FILE },
            ..Document::default()
        };
        Self { source, is_strict, document, current: FILE, depth: 0, tags: 0 }
    }

    fn read_all(&mut self) -> Result<(), Mistake> {
        // quick-xml would skip a byte order mark without counting it.
        let body = self.source.trim_start_matches('\u{feff}');
        let skipped = self.source.len() - body.len();
        let mut reader = Reader::from_str(body);
        reader.config_mut().check_comments = self.is_strict;
        loop {
            let start = skipped + reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| self.explain(&error, start))?;
            let bytes = start..skipped + reader.buffer_position() as usize;
            if !matches!(event, Event::Text(_) | Event::GeneralRef(_) | Event::Eof) {
                self.count_tag(start)?;
            }
            match event {
                Event::Start(tag) => self.open(&tag, bytes)?,
                Event::End(_) => self.close(bytes.end),
                Event::Empty(tag) => {
                    self.open(&tag, bytes.clone())?;
                    self.close(bytes.end);
                }
                Event::Text(text) => self.add_text(&text.xml10_content(), bytes)?,
                Event::CData(text) => self.add_text(&text.xml10_content(), bytes)?,
                Event::GeneralRef(_) => self.add_reference(bytes)?,
                Event::DocType(_) => self.check_document_type(bytes)?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) => {}
                Event::Eof => return self.check_end(),
            }
        }
    }

    fn count_tag(&mut self, start: usize) -> Result<(), Mistake> {
        self.tags += 1;
        if self.tags > MAX_TAGS {
            return Err(Mistake::new(ErrorKind::TooManyTags, start..start + 1));
        }
        Ok(())
    }

    fn open(&mut self, tag: &BytesStart, bytes: Range<usize>) -> Result<(), Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake::new(ErrorKind::TooDeep, bytes.start..bytes.start + 1));
        }
        let mut name = tag.name().0;
        if self.is_strict {
            self.check_name(name)?;
            if self.current == FILE && self.document.elements.len() > 1 {
                return Err(Mistake::malformed(format!("`<{name}>` follows the root element"), self.range_of(name)));
            }
            name = tag.local_name().into_inner();
        }

        let first_attribute = self.document.attributes.len();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.explain_attribute(&error, tag))?;
            if self.is_strict {
                self.check_attribute(&attribute, first_attribute)?;
            }
            self.add_attribute(&attribute)?;
        }

        let index = self.document.elements.len() as u32;
        self.document.elements.push(ElementNode {
            bytes: Span::new(bytes),
            name: Span::new(self.range_of(name)),
            attributes: Span::new(first_attribute..self.document.attributes.len()),
            parent: self.current,
            subtree_end: index + 1,
        });
        self.current = index;
        self.depth += 1;
        Ok(())
    }

    /// quick-xml has already matched the end tag to its start tag.
    fn close(&mut self, end: usize) {
        let subtree_end = self.document.elements.len() as u32;
        let element = &mut self.document.elements[self.current as usize];
        element.bytes.end = end as u32;
        element.subtree_end = subtree_end;
        self.current = element.parent;
        self.depth = self.depth.saturating_sub(1);
    }

    fn add_attribute(&mut self, attribute: &Attribute) -> Result<(), Mistake> {
        let name = self.range_of(attribute.key.0);
        let value = self.range_of(&attribute.value);
        let decoded = match attribute.normalized_value(XmlVersion::Implicit1_0) {
            Ok(Cow::Borrowed(_)) => None,
            Ok(Cow::Owned(text)) => Some(self.keep_decoded(&text)),
            Err(error) => return Err(Mistake::malformed(reason(&error), name.start..value.end + 1)),
        };
        self.document.attributes.push(AttributeNode { name: Span::new(name), value: Span::new(value), decoded });
        Ok(())
    }

    fn add_text(&mut self, text: &str, bytes: Range<usize>) -> Result<(), Mistake> {
        let written = &self.source[bytes.clone()];
        let continues_last = self.document.texts.last().is_some_and(|last| last.bytes.range().end == bytes.start);
        if !continues_last && written.trim_start().is_empty() {
            return Ok(());
        }
        if self.is_strict {
            self.check_characters(written)?;
            if self.current == FILE {
                return Err(Mistake::malformed(
                    "there is text outside the root element",
                    self.range_of(written.trim()),
                ));
            }
        }
        let bytes = Span::new(bytes);
        let decoded = self.keep_decoded(text);
        match self.document.texts.last_mut() {
            Some(last) if continues_last => {
                last.bytes.end = bytes.end;
                last.decoded.end = decoded.end;
            }
            _ => self.document.texts.push(TextNode { parent: self.current, bytes, decoded }),
        }
        Ok(())
    }

    /// Adds a reference in text, such as `&amp;` or `&#56;`.
    fn add_reference(&mut self, bytes: Range<usize>) -> Result<(), Mistake> {
        let written = &self.source[bytes.clone()];
        match unescape(written) {
            Ok(text) => self.add_text(&text, bytes),
            Err(error) if self.is_strict => Err(Mistake::malformed(reason(&error.into()), bytes)),
            Err(_) => self.add_text(written, bytes),
        }
    }

    fn keep_decoded(&mut self, text: &str) -> Span {
        let start = self.document.decoded.len();
        self.document.decoded.push_str(text);
        Span::new(start..start + text.len())
    }

    /// `first` is the index of the first attribute of the same element.
    fn check_attribute(&self, attribute: &Attribute, first: usize) -> Result<(), Mistake> {
        let name = attribute.key.0;
        let at = self.range_of(name);
        let earlier = &self.document.attributes[first..];
        if earlier.len() == MAX_ATTRIBUTES {
            return Err(Mistake::new(ErrorKind::TooManyAttributes, at));
        }
        self.check_name(name)?;
        let source = self.source.as_bytes();
        if !source[at.start - 1].is_ascii_whitespace() {
            return Err(Mistake::malformed(format!("a space is missing before `{name}`"), at));
        }
        if earlier.iter().any(|other| source[other.name.range()] == *name.as_bytes()) {
            return Err(Mistake::malformed(format!("`{name}` is given twice"), at));
        }
        if attribute.value.contains('<') {
            let reason = format!("the value of `{name}` lacks its closing quote, or has a `<` in place of `&lt;`");
            return Err(Mistake::malformed(reason, at));
        }
        self.check_characters(&attribute.value)
    }

    fn check_name(&self, name: &str) -> Result<(), Mistake> {
        if name.starts_with(is_name_start) && name.chars().all(is_name_character) {
            return Ok(());
        }
        let shown: String = name.chars().take(40).collect();
        Err(Mistake::malformed(format!("expected a name, found {shown:?}"), self.range_of(name)))
    }

    fn check_characters(&self, text: &str) -> Result<(), Mistake> {
        let Some((offset, character)) = text.char_indices().find(|&(_, character)| is_forbidden(character)) else {
            return Ok(());
        };
        let start = self.range_of(text).start + offset;
        let reason = format!("XML does not allow the character U+{:04X}", u32::from(character));
        Err(Mistake::malformed(reason, start..start + character.len_utf8()))
    }

    fn check_document_type(&self, bytes: Range<usize>) -> Result<(), Mistake> {
        match self.source[bytes].matches("<!ENTITY").next() {
            Some(keyword) if self.is_strict => Err(Mistake::new(ErrorKind::DeclaresEntity, self.range_of(keyword))),
            _ => Ok(()),
        }
    }

    fn check_end(&self) -> Result<(), Mistake> {
        if self.current != FILE {
            let open = self.document.element(ElementId(self.current));
            return Err(Mistake::new(ErrorKind::Truncated(format!("`</{}>`", open.name())), open.name_range()));
        }
        if self.is_strict && self.document.elements.len() == 1 {
            return Err(Mistake::new(ErrorKind::Truncated("its first element".into()), 0..0));
        }
        Ok(())
    }

    /// Explains an error in the markup that begins at `start`.
    fn explain(&self, error: &quick_xml::Error, start: usize) -> Mistake {
        // A lost quote also makes a tag run to the end of the file, but then other tags follow it.
        let is_last_tag = !self.source.as_bytes().iter().skip(start + 1).any(|&byte| byte == b'<');
        let kind = match error {
            quick_xml::Error::Syntax(_) if is_last_tag => ErrorKind::Truncated("the end of this tag".into()),
            _ => ErrorKind::Malformed(reason(error)),
        };
        Mistake::new(kind, start..self.source.ceil_char_boundary(start + 1))
    }

    fn explain_attribute(&self, error: &AttrError, tag: &BytesStart) -> Mistake {
        let (offset, problem) = match *error {
            AttrError::ExpectedName(offset) => (offset, "has no name"),
            AttrError::ExpectedEq(offset) => (offset, "has no `=` after its name"),
            AttrError::ExpectedValue(offset) => (offset, "has no value"),
            AttrError::UnquotedValue(offset) => (offset, "has no quotes around its value"),
            AttrError::ExpectedQuote(offset, _) => (offset, "has no closing quote"),
            AttrError::Duplicated(offset, _) => (offset, "is given twice"),
        };
        let start = self.source.floor_char_boundary(self.range_of(tag).start + offset);
        let reason = format!("an attribute of `<{:.40}>` {problem}", tag.name().0);
        Mistake::malformed(reason, start..self.source.ceil_char_boundary(start + 1))
    }

    /// The offsets of a slice of the source. quick-xml hands out such slices, but not their places.
    fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.source.as_ptr().addr();
        start..start + part.len()
    }

    /// Closes whatever is still open, so that the tree is sound after an error too.
    fn into_document(mut self) -> Document {
        while self.current != FILE {
            self.close(self.source.len());
        }
        self.close(self.source.len());
        self.document
    }

    fn into_error(self, Mistake { kind, range }: Mistake) -> Error {
        let enclosing = (self.current != FILE).then_some(ElementId(self.current));
        Error { kind, range, enclosing, partial: Box::new(self.into_document()) }
    }
}

impl Mistake {
    #[cold]
    fn new(kind: ErrorKind, range: Range<usize>) -> Self {
        Self { kind, range }
    }

    fn malformed(reason: impl Into<String>, range: Range<usize>) -> Self {
        Self::new(ErrorKind::Malformed(reason.into()), range)
    }
}

/// The cause of an error. quick-xml's own message names only its category, or holds offsets that mean little to a user.
fn reason(error: &quick_xml::Error) -> String {
    use quick_xml::Error::{Escape, IllFormed, Syntax};
    match error {
        Syntax(SyntaxError::UnclosedSingleQuotedAttributeValue | SyntaxError::UnclosedDoubleQuotedAttributeValue) => {
            "the quotes of this tag do not pair up".into()
        }
        IllFormed(IllFormedError::UnclosedReference) | Escape(EscapeError::UnterminatedEntity(_)) => {
            "an `&` must be written as `&amp;`".into()
        }
        Escape(EscapeError::UnrecognizedEntity(_, name)) => format!("`&{name:.40};` is no entity of XML"),
        Syntax(cause) => cause.to_string(),
        IllFormed(cause) => cause.to_string(),
        Escape(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

/// The production `NameStartChar` of XML 1.0.
fn is_name_start(character: char) -> bool {
    matches!(character,
        'a'..='z' | 'A'..='Z' | '_' | ':'
        | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{2ff}' | '\u{370}'..='\u{37d}'
        | '\u{37f}'..='\u{1fff}' | '\u{200c}'..='\u{200d}' | '\u{2070}'..='\u{218f}' | '\u{2c00}'..='\u{2fef}'
        | '\u{3001}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}' | '\u{fdf0}'..='\u{fffd}' | '\u{10000}'..='\u{effff}')
}

/// The production `NameChar`.
fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || is_name_start(character)
        || matches!(character, '-' | '.' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}'..='\u{2040}')
}

/// All that the production `Char` leaves out.
fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}')
}
