//! The one shape of every error and warning, from the lexer to the running program.

use crate::Span;

/// What went wrong, where, and how to mend it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Starts in lower case and has no full stop.
    pub message: String,
    /// Absent where no text is at fault, as with a missing file.
    pub span: Option<Span>,
    /// Stands at the span: "did you mean `speed`?".
    pub label: Option<String>,
    /// Spell out the fix.
    pub hints: Vec<String>,
    /// Each is a text that may take the span's place, for an editor to offer.
    pub fixes: Vec<String>,
    /// Other places that explain this one, such as the calls that led here, innermost first.
    pub trace: Vec<(Span, String)>,
    /// The code has a meaning, though surely not the one intended. So it can still run, as a recorded run must.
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

    /// For what can be mended by writing this in the span's place.
    pub fn write(self, replacement: &str) -> Self {
        self.label(format!("write `{}`", replacement.trim())).fix(replacement)
    }

    /// The same, for a name that is near.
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
