//! Errors, warnings and failed expectations, with the text that they point into.

use std::fmt;
use std::sync::Arc;

use sdl_interp::{Source, Sources};
use sdl_syntax::Span;

/// Something to tell the author of a script. It is displayed with its source line, as the command shows it.
///
/// The wording may change from release to release.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    message: String,
    place: Option<Place>,
    label: Option<String>,
    hints: Vec<String>,
    notes: Vec<(Place, String)>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The script is refused, or has failed while running.
    Error,
    /// The script runs, but probably not as meant.
    Warning,
    /// An `expect` did not hold.
    Failure,
}

/// A stretch of source text. It is displayed as `file:line:column`.
#[derive(Clone)]
pub struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
}

/// A message may quote a script's own text or values, of any length. This many characters of it are kept.
const LONGEST_MESSAGE: usize = 500;

/// Of the places that explain a diagnostic, this many are kept.
const MOST_NOTES: usize = 10;

impl Diagnostic {
    pub(crate) fn new(inner: sdl_syntax::Diagnostic, sources: &Sources) -> Self {
        let notes = inner.trace.into_iter().take(MOST_NOTES);
        Self {
            severity: match inner.severity {
                sdl_syntax::Severity::Error => Severity::Error,
                sdl_syntax::Severity::Warning => Severity::Warning,
                sdl_syntax::Severity::Failure => Severity::Failure,
            },
            message: clipped(inner.message),
            place: inner.span.map(|span| Place::new(span, sources)),
            label: inner.label.map(clipped),
            hints: inner.hints.into_iter().map(clipped).collect(),
            notes: notes.map(|(span, note)| (Place::new(span, sources), clipped(note))).collect(),
        }
    }

    /// Whether it is an error, a warning or a failed expectation.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong. During a run it starts with the simulated time.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where, unless no text is at fault.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// What stands at the place: "did you mean `speed`?".
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// How to mend it.
    pub fn hints(&self) -> &[String] {
        &self.hints
    }

    /// Other places that explain it, such as the calls that led there, innermost first.
    pub fn notes(&self) -> &[(Place, String)] {
        &self.notes
    }

    /// The same text as it is displayed with, in a terminal's colours.
    pub fn coloured(&self) -> String {
        crate::render::render(self, true)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::render::render(self, false))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Failure => "failure",
        })
    }
}

impl Place {
    pub(crate) fn new(span: Span, sources: &Sources) -> Self {
        let span = sources.original(span);
        Self { source: sources.get(span.file).clone(), span }
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The line and the column of its first character, both from 1. Columns count characters.
    pub fn start(&self) -> (usize, usize) {
        self.line_and_column(self.span.start as usize)
    }

    /// The same, of the character after its last.
    pub fn end(&self) -> (usize, usize) {
        self.line_and_column(self.span.end as usize)
    }

    /// The text itself.
    pub fn text(&self) -> &str {
        self.source.text.get(self.span.range()).unwrap_or_default()
    }

    /// The whole line in which it starts.
    pub fn line(&self) -> &str {
        self.source.text[self.source.line_at(self.span.start as usize).1..].lines().next().unwrap_or_default()
    }

    fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let (line, start) = self.source.line_at(offset);
        (line, 1 + self.source.text.get(start..offset).map_or(0, |before| before.chars().count()))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.start();
        write!(f, "{}:{line}:{column}", self.file())
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.file() == other.file() && (self.span.start, self.span.end) == (other.span.start, other.span.end)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Keeps both ends, since a long value is often followed by the words that matter.
fn clipped(text: String) -> String {
    let mut starts = text.char_indices().map(|(start, _)| start);
    match (starts.nth(LONGEST_MESSAGE / 2), starts.nth_back(LONGEST_MESSAGE / 2)) {
        (Some(head), Some(tail)) => format!("{} … {}", &text[..head], &text[tail..]),
        _ => text,
    }
}
