//! What a host's own prompt or editor needs to know about text that has not been checked.

use std::ops::Range;

pub use sdl_syntax::RESERVED_WORDS;

use crate::Limits;

/// What a stretch of text is, as far as colouring it needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenClass {
    /// A reserved word, wherever it stands.
    Keyword,
    /// Also a unit, and a word such as `until` that is a keyword only in places.
    Name,
    /// An integer or a float, without its unit.
    Number,
    /// A string, or a part of one around a hole.
    String,
    /// A comment of any kind.
    Comment,
    /// An operator, a bracket or a separator.
    Punctuation,
    /// Characters that the language has no use for.
    Invalid,
}

/// The tokens and comments of any text, in order, with their bytes. The code in a string's holes is classed as code.
pub fn tokens(text: &str) -> impl Iterator<Item = (TokenClass, Range<usize>)> + use<> {
    // The lexer's own enum is not re-exported, so that it stays free to change.
    use sdl_syntax::TokenClass as Inner;
    sdl_syntax::tokens(text).map(|(class, bytes)| {
        let class = match class {
            Inner::Keyword => TokenClass::Keyword,
            Inner::Name => TokenClass::Name,
            Inner::Number => TokenClass::Number,
            Inner::String => TokenClass::String,
            Inner::Comment => TokenClass::Comment,
            Inner::Punctuation => TokenClass::Punctuation,
            Inner::Invalid => TokenClass::Invalid,
        };
        (class, bytes)
    })
}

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
