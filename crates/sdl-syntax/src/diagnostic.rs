//! The one shape of every error and warning, from the lexer to the running program.

use crate::Span;

/// What went wrong, where, and how to fix it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Starts in lower case and has no full stop.
    pub message: String,
    /// Absent if the error is not about any text, as for a missing file.
    pub span: Option<Span>,
    /// A few words that are shown at the span, such as "did you mean `speed`?".
    pub label: Option<String>,
    /// Advice that is shown below the source, as `help:` lines.
    pub hints: Vec<String>,
    /// Each is a text that may take the span's place, for an editor to offer.
    pub fixes: Vec<String>,
    /// Other places that explain this one, such as the calls that led here, innermost first.
    pub trace: Vec<(Span, String)>,
    /// The code is valid, but surely not what was meant. A lint does not refuse the script of a journal, which must
    /// still replay in a release that has more lints.
    pub is_lint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// An expectation did not hold.
    Failure,
}

impl Diagnostic {
    pub fn new(severity: Severity, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            span: span.into(),
            label: None,
            hints: vec![],
            fixes: vec![],
            trace: vec![],
            is_lint: false,
        }
    }

    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn fix(mut self, replacement: impl Into<String>) -> Self {
        self.fixes.push(replacement.into());
        self
    }

    /// Adds the label "write `…`", and the fix that puts this text in the span's place.
    pub fn write(self, replacement: &str) -> Self {
        self.label(format!("write `{}`", replacement.trim())).fix(replacement)
    }

    /// Adds the label "did you mean `…`?", and the fix that puts this name in the span's place.
    pub fn meant(self, name: &str) -> Self {
        self.label(format!("did you mean `{name}`?")).fix(name)
    }

    pub fn trace(mut self, span: Span, note: impl Into<String>) -> Self {
        self.trace.push((span, note.into()));
        self
    }

    pub fn lint(self) -> Self {
        Self { is_lint: true, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
