//! Finds each `use` of a file by its tokens, so also in text that does not parse.

use std::ops::Range;

use sdl::syntax::{TokenClass, tokens};

pub struct UsedPath<'a> {
    /// As it is written between the quotes.
    pub path: &'a str,
    /// The bytes of the string, with its quotes.
    pub bytes: Range<usize>,
}

/// The path of each `use`, in the order of the text.
pub fn used_paths(text: &str) -> Vec<UsedPath<'_>> {
    let mut paths = Vec::new();
    let mut follows_use = false;
    for (class, bytes) in tokens(text).filter(|(class, _)| *class != TokenClass::Comment) {
        let token = &text[bytes.clone()];
        if follows_use && class == TokenClass::String {
            paths.push(UsedPath { path: token.trim_matches('"'), bytes });
        }
        follows_use = class == TokenClass::Keyword && token == "use";
    }
    paths
}
