//! Turns the text of a script into a [`tree`] and [`Diagnostic`]s.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

mod diagnostic;
mod span;
pub mod tree;

pub use diagnostic::{Diagnostic, Severity};
pub use span::{FileId, Span};
