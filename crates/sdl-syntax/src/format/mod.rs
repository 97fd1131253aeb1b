//! Lays a script out in the one style. [`piece`] decides the spaces, [`outline`] finds the brackets, statements and
//! entries, and [`layout`] decides the lines.
//!
//! It works on tokens, because the tree keeps neither comments nor parentheses, nor how a literal was written.

mod layout;
mod outline;
mod piece;

use self::piece::Piece;
use crate::token::Kind;
use crate::{FileId, parse};

/// The default limit of a run. It also bounds the recursion here.
const MAX_NESTING: usize = 200;

const BOM: &str = "\u{feff}";

/// The text in the standard style, or `None` if it has a syntax error.
///
/// A BOM is kept, and every line ends as the first one does. The result is checked, so a fault in the formatter gives
/// `None` too, and never another script.
///
/// ```
/// assert_eq!(sdl_syntax::format("let gap=2 m*  3;").unwrap(), "let gap = 2 m * 3;\n");
/// assert_eq!(sdl_syntax::format("let gap=;"), None);
/// ```
pub fn format(text: &str) -> Option<String> {
    let lines: Vec<_> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
    let plain = lines.join("\n");
    if !parses(&plain) {
        return None;
    }
    let pieces = piece::read(&plain);
    let mut formatted = layout::render(&outline::read(&pieces));
    if text.starts_with(BOM) {
        formatted.insert_str(0, BOM);
    }
    let is_same_script = formatted == plain || (parses(&formatted) && says_the_same(&pieces, &piece::read(&formatted)));
    if !is_same_script {
        return None;
    }
    let has_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Some(if has_crlf { formatted.replace('\n', "\r\n") } else { formatted })
}

fn parses(text: &str) -> bool {
    parse(FileId::default(), text, MAX_NESTING).errors.is_empty()
}

fn says_the_same(before: &[Piece], after: &[Piece]) -> bool {
    meaning(before) == meaning(after)
}

/// The text of each token and comment, last first, and whether it belongs to a unit. A comma before a closing bracket
/// means nothing, and is left out.
fn meaning<'a>(pieces: &[Piece<'a>]) -> Vec<(&'a str, bool)> {
    let mut meaning = Vec::new();
    let mut is_before_closer = false;
    for piece in pieces.iter().rev() {
        if piece.kind != Kind::Comma || !is_before_closer {
            meaning.push((piece.text, piece.is_unit));
        }
        if !piece.is_comment() {
            is_before_closer = piece.kind.is_closer();
        }
    }
    meaning
}
