//! Finishes the statement that is being typed, so that it parses and the checker can be asked about it.

use sdl::syntax::TokenClass;
use sdl_interp::Meaning;

use crate::call::{Call, split_arguments};
use crate::cursor::{Cursor, is_word_character};

/// Stands in for a name that has yet to be typed.
pub const PLACEHOLDER_NAME: &str = "unfinished";

/// The texts to try in turn, each with `filler` in place of the cursor's word.
///
/// The first keeps the rest of the line. The others end the statement there, in each of the ways that one can end.
pub fn repairs(cursor: &Cursor, filler: &str) -> Vec<String> {
    let head = &cursor.text[..cursor.word.start];
    let rest = &cursor.text[cursor.word.end..];
    let later_lines = rest.find('\n').map_or("", |end| &rest[end..]);

    let open = cursor.open_brackets();
    let outer_count = cursor.count_outside_the_statement(&open);
    let block_ends = "}".repeat(outer_count);
    let mut closers = String::new();
    if cursor.previous_text(if cursor.group().is_some() { 2 } else { 0 }) == "create" {
        closers += "()";
    }
    for &opener in open[outer_count..].iter().rev() {
        closers += &closer(cursor, opener);
    }

    vec![
        format!("{head}{filler}{}", after_the_word(cursor)),
        format!("{head}{filler}{closers};{later_lines}"),
        format!("{head}{filler}{closers} {{}}{later_lines}"),
        format!("{head}{filler}{closers} = 0;{later_lines}"),
        format!("{head}{filler}{closers};{block_ends}"),
        format!("{head}{filler}{closers} {{}}{block_ends}"),
    ]
}

/// A filler that the parser takes where the cursor's word stands.
pub fn placeholder(cursor: &Cursor) -> &'static str {
    if cursor.is_in_a_string {
        return if cursor.word_text().starts_with('"') { "\"\"" } else { "\"" };
    }
    if let Some(call) = Call::around(cursor)
        && ((call.is_create && call.is_at_a_new_argument()) || call.record_fields_given().is_some())
    {
        return "unfinished = 0";
    }
    if cursor.is_at_a_unit() {
        return "m";
    }
    let follows_a_value = cursor.previous(0).is_some_and(|token| {
        matches!(token.text, ")" | "]") || !matches!(token.class, TokenClass::Keyword | TokenClass::Punctuation)
    });
    if follows_a_value { "" } else { PLACEHOLDER_NAME }
}

/// The text after the name or the string that the cursor is in.
fn after_the_word<'a>(cursor: &Cursor<'a>) -> &'a str {
    let rest = &cursor.text[cursor.word.end..];
    if !cursor.is_in_a_string {
        return rest.trim_start_matches(is_word_character);
    }
    let from_the_end = rest.trim_start_matches(|character| character != '"' && character != '\n');
    from_the_end.strip_prefix('"').unwrap_or(from_the_end)
}

/// What closes the bracket at this index of the cursor's tokens.
fn closer(cursor: &Cursor, opener: usize) -> String {
    match cursor.before[opener].text {
        "(" => ", 0".repeat(missing_built_in_arguments(cursor, opener)) + ")",
        "[" => "]".into(),
        _ if cursor.opens_a_hole(opener) => "}\"".into(),
        _ => "}".into(),
    }
}

/// The checker looks at no argument of a built-in function until it has them all, so a repair adds those that lack.
fn missing_built_in_arguments(cursor: &Cursor, opener: usize) -> usize {
    let Some((callee, before)) = cursor.before[..opener].split_last() else { return 0 };
    if before.last().is_some_and(|token| token.text == ".") {
        return 0;
    }
    let Some(arity) = Meaning::built_in_arity(callee.text) else { return 0 };
    arity.saturating_sub(split_arguments(&cursor.before[opener + 1..]).len())
}
