//! The one error of the API.

use std::fmt;

use sdl_interp::{Refusal, Sources};
use sdl_sim::Fault;

use crate::{Diagnostic, Severity};

/// Why a call failed: all that is wrong with a script, a run-time error, or a host's own mistake.
///
/// It is displayed as the command shows it, with the source lines.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

/// Whether anything ran before an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A script, a setting, a file or a call was not accepted.
    Refused,
    /// The script failed while it ran. Subscribers have been told of it too.
    RunTime,
}

impl Error {
    /// Whether anything ran before it.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// At least one error. A script that is refused has its warnings here too.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn new(
        kind: ErrorKind,
        diagnostics: impl IntoIterator<Item = sdl_syntax::Diagnostic>,
        sources: &Sources,
    ) -> Self {
        Self {
            kind,
            diagnostics: diagnostics.into_iter().map(|diagnostic| Diagnostic::new(diagnostic, sources)).collect(),
        }
    }

    pub(crate) fn refusal(Refusal { sources, diagnostics }: Refusal) -> Self {
        Self::new(ErrorKind::Refused, diagnostics, &sources)
    }

    pub(crate) fn plain(message: impl Into<String>) -> Self {
        Fault::from(message.into()).into()
    }

    pub(crate) fn into_warnings(mut self) -> Vec<Diagnostic> {
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Warning);
        self.diagnostics
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let error = sdl_syntax::Diagnostic::error(None, fault.message());
        Self::new(
            ErrorKind::Refused,
            [fault.hints().iter().fold(error, sdl_syntax::Diagnostic::hint)],
            &Sources::default(),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as it is displayed, since this is what `main` and `unwrap` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
