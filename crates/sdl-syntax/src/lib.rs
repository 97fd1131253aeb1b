//! Turns the text of a script into a [`tree`] and [`Diagnostic`]s.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.
//!
//! ```
//! use sdl_syntax::{FileId, parse};
//!
//! let parsed = parse(FileId(0), "let gap = 2 m\nprint(gap);", 200);
//! assert_eq!(parsed.errors[0].message, "missing `;`");
//! assert_eq!(parsed.script.items.len(), 2);
//! ```

mod brackets;
mod diagnostic;
mod double_slash;
mod escape;
mod format;
mod highlight;
mod lexer;
mod parser;
mod span;
mod token;
pub mod tree;

pub use diagnostic::{Diagnostic, Severity};
pub use format::format;
pub use highlight::{TokenClass, tokens};
pub use parser::{MAX_ERRORS, Parsed, parse};
pub use span::{FileId, Span};
pub use token::RESERVED_WORDS;
