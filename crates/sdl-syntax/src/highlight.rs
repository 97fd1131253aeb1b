//! A coarse view of the tokens, for colouring text.

use std::ops::Range;

use crate::FileId;
use crate::lexer::lex;
use crate::token::Kind;

/// The tokens and comments of any text, in order. The code in a string's holes is classed as code.
pub fn tokens(text: &str) -> impl Iterator<Item = (TokenClass, Range<usize>)> + use<> {
    let lexed = lex(FileId::default(), text);
    let code = lexed.tokens.iter().filter(|token| token.kind != Kind::End);
    let mut classed: Vec<_> = code.map(|token| (class(token.kind), token.start as usize..token.end as usize)).collect();
    classed.extend(lexed.comments.into_iter().map(|comment| (TokenClass::Comment, comment)));
    classed.sort_by_key(|(_, range)| range.start);
    classed.into_iter()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    /// A reserved word, wherever it stands.
    Keyword,
    /// Also a unit, and a word such as `until` that is a keyword only in places.
    Name,
    Number,
    String,
    Comment,
    Punctuation,
    Invalid,
}

fn class(kind: Kind) -> TokenClass {
    match kind {
        _ if kind.is_reserved() => TokenClass::Keyword,
        Kind::Name => TokenClass::Name,
        Kind::Int | Kind::Float => TokenClass::Number,
        Kind::String | Kind::StringStart | Kind::Text | Kind::StringEnd | Kind::UnclosedString => TokenClass::String,
        Kind::Invalid => TokenClass::Invalid,
        _ => TokenClass::Punctuation,
    }
}
