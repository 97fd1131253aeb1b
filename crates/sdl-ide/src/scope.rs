//! The two questions about names that completion and signature help ask.

use sdl_interp::Meaning;

use crate::cursor::Cursor;

/// Knows the names in text that is being typed.
///
/// A [`Scenario`](crate::Scenario) asks the checker. In the REPL, the run's [`Program`](sdl::Program) answers.
pub trait Scope {
    /// What the name that starts at `offset`, before the cursor, stands for.
    fn meaning(&self, cursor: &Cursor, offset: usize) -> Option<Meaning>;

    /// The names that could stand at the cursor, the innermost first.
    fn candidates(&self, cursor: &Cursor) -> Vec<Meaning>;
}
