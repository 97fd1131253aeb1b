//! Why a file was refused, and where.

use std::fmt;
use std::ops::Range;

use crate::limits::{MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, MAX_TAGS};
use crate::tree::{Document, Element, ElementId};

/// The first mistake in a file. Its message leaves out the place, which the caller shows in its own way.
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) range: Range<usize>,
    /// The tree as far as it was built.
    pub(crate) partial: Box<Document>,
    pub(crate) enclosing: Option<ElementId>,
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// It is in another encoding, or is no text at all.
    NotUtf8,
    /// It ends too early. The string says what it lacks, such as `` `</road>` ``.
    Truncated(String),
    /// It breaks a rule of XML. The string says how.
    Malformed(String),
    /// Its document type declares an entity. Those are never expanded, because a small file could fill any memory.
    DeclaresEntity,
    /// It is larger than [`MAX_BYTES`].
    TooLarge,
    /// It has more than [`MAX_TAGS`] tags.
    TooManyTags,
    /// Its elements are nested deeper than [`MAX_DEPTH`].
    TooDeep,
    /// One element has more than [`MAX_ATTRIBUTES`] attributes.
    TooManyAttributes,
}

impl Error {
    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The bytes at fault. In a truncated file, those are the start of what is left unfinished.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The number of the line at fault. In a truncated file, that is the last line with any text.
    pub fn line(&self) -> usize {
        match self.kind {
            ErrorKind::Truncated(_) => self.partial.line(self.partial.source().trim_end().len()),
            _ => self.partial.line(self.range.start),
        }
    }

    /// The innermost element that was open at the mistake, so that a message can name it or one of its ancestors.
    pub fn enclosing(&self) -> Option<Element<'_>> {
        self.enclosing.map(|id| self.partial.element(id))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ErrorKind::NotUtf8 => write!(f, "this is not UTF-8 text"),
            ErrorKind::Truncated(missing) => write!(f, "the file ends before {missing}"),
            ErrorKind::Malformed(reason) => write!(f, "this is not well-formed XML: {reason}"),
            ErrorKind::DeclaresEntity => write!(f, "the file may declare no entities: write out their values"),
            ErrorKind::TooLarge => write!(f, "the file is larger than the limit of {MAX_BYTES} bytes"),
            ErrorKind::TooManyTags => write!(f, "the file has more than the limit of {MAX_TAGS} tags"),
            ErrorKind::TooDeep => write!(f, "elements are nested more than {MAX_DEPTH} deep"),
            ErrorKind::TooManyAttributes => {
                write!(f, "an element has more than the limit of {MAX_ATTRIBUTES} attributes")
            }
        }
    }
}

/// Leaves out the tree, which may be very large.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {self}", self.line())
    }
}

impl std::error::Error for Error {}
