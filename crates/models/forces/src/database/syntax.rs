//! Parses a database's TOML, and explains the errors that the parser's own messages leave obscure.

use std::ops::Range;

use sdl::{Fault, Import};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

/// This leaves 400 bytes for each of the most entries. Parsing takes up to 270 times a file's size in memory.
const MAX_FILE_BYTES: usize = 8 << 20;

/// The TOML parser's own bound on the nesting of lists, tables and dotted keys. A database needs five levels.
const MAX_DEPTH: usize = 80;

/// A TOML value, with its bytes of the file.
pub type Item<'a> = Spanned<DeValue<'a>>;

/// The file's top-level table, or `None` after an error.
pub fn parse<'a>(import: &mut Import<'a>) -> Option<Item<'a>> {
    let text = import.text();
    if text.len() > MAX_FILE_BYTES {
        let message = format!("this database is larger than the limit of {MAX_FILE_BYTES} bytes");
        import.error(MAX_FILE_BYTES..MAX_FILE_BYTES + 1, message.into());
        return None;
    }
    match DeTable::parse(text) {
        Ok(root) => Some(Spanned::new(root.span(), DeValue::Table(root.into_inner()))),
        Err(error) => {
            report(&error, import);
            None
        }
    }
}

fn report(error: &toml::de::Error, import: &mut Import) {
    // The parser's errors have no kinds, and the one for a long dotted key has no place, so the depth is measured here.
    if let Some(at) = first_too_deep(import.text())
        && error.span().is_none_or(|span| at.start <= span.start)
    {
        return import.error(at, format!("lists, tables or keys are nested more than {MAX_DEPTH} deep").into());
    }
    let at = error.span().unwrap_or_default();
    let mut fault = Fault::from(error.message());
    if let Some(hint) = pasted_character_hint(import.text(), at.start) {
        fault = fault.hint(hint);
    }
    import.error(at, fault);
}

/// The first bracket, or dot of a key, that passes the bound.
fn first_too_deep(text: &str) -> Option<Range<usize>> {
    let mut brackets = 0usize;
    let mut key_parts = 1;
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => brackets += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => brackets = brackets.saturating_sub(1),
            TokenKind::Dot => key_parts += 1,
            TokenKind::Equals | TokenKind::Comma | TokenKind::Newline => key_parts = 1,
            _ => {}
        }
        if brackets > MAX_DEPTH || key_parts > MAX_DEPTH {
            return Some(token.span().start()..token.span().end());
        }
    }
    None
}

/// Text that is pasted from a document may hold special spaces and curly quotes, which look right and are not TOML.
fn pasted_character_hint(text: &str, offset: usize) -> Option<String> {
    let line_start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next()?;
    for character in line.chars().filter(|character| !character.is_ascii()) {
        if character.is_whitespace() {
            return Some(format!("this line has the special space U+{:04X}: type a plain one", u32::from(character)));
        }
        if "“”‘’".contains(character) {
            return Some(format!("this line has the curly quote {character}: type a straight one"));
        }
    }
    None
}
