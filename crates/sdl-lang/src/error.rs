//! The one error of the API.

use std::fmt;

use sdl_interp::{Refusal, Sources};
use sdl_sim::Fault;

use crate::Diagnostic;

/// Why a call failed: all that is wrong with a script, a run-time error, or a host's own mistake.
///
/// It is displayed as the command shows it, with the source lines.
#[derive(Clone)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl Error {
    /// At least one error. A script that is refused has its warnings here too.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    pub(crate) fn new(diagnostics: impl IntoIterator<Item = sdl_syntax::Diagnostic>, sources: &Sources) -> Self {
        Self(diagnostics.into_iter().map(|diagnostic| Diagnostic::new(diagnostic, sources)).collect())
    }

    pub(crate) fn refusal((sources, diagnostics): Refusal) -> Self {
        Self::new(diagnostics, &sources)
    }

    pub(crate) fn plain(message: impl Into<String>) -> Self {
        Fault::from(message.into()).into()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let error = sdl_syntax::Diagnostic::error(None, fault.message());
        Self::new([fault.hints().iter().fold(error, sdl_syntax::Diagnostic::hint)], &Sources::default())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as it is displayed, since this is what `main` and `unwrap` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
