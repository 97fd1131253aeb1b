//! What a REPL or an editor needs to know about text that has not been checked.

pub use sdl_syntax::{RESERVED_WORDS, TokenClass, tokens};

use crate::Limits;

/// Whether text lacks only more input, as with an open bracket or an operator at its end.
pub fn is_unfinished(text: &str) -> bool {
    parse(text).unfinished
}

/// Whether text has no syntax error.
pub fn parses(text: &str) -> bool {
    parse(text).errors.is_empty()
}

fn parse(text: &str) -> sdl_syntax::Parsed {
    sdl_syntax::parse(sdl_syntax::FileId(0), text, Limits::default().nesting)
}
