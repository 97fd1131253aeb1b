//! Finds where strings and their holes end. What their escapes mean is left to [`crate::escape`].

use std::ops::Range;

use super::Lexer;
use crate::token::Kind;

/// A hole whose `}` is yet to come.
pub(super) struct Hole {
    /// The index of its string's `StringStart`.
    string: usize,
    /// Where its `{` is.
    start: usize,
    /// The braces of records and `if`s that are open inside it.
    open_braces: usize,
}

impl Lexer<'_> {
    pub(super) fn string(&mut self, start: usize) {
        let stop = self.end_of_text(start + 1, start >= self.no_holes_before);
        if self.text[stop..].starts_with('"') {
            // A `{` that was not read as a hole would give a second error, for an unmatched brace.
            let has_unread_hole = start < self.no_holes_before && self.text[start..stop].contains('{');
            return self.push(if has_unread_hole { Kind::Invalid } else { Kind::String }, start..stop + 1);
        }
        if self.holes.is_empty() && !self.text[stop..].starts_with('{') {
            return self.unclosed_string(start..stop);
        }
        self.push(Kind::StringStart, start..start + 1);
        self.text_of_string(self.lexed.tokens.len() - 1);
    }

    pub(super) fn brace(&mut self, kind: Kind, range: Range<usize>) {
        match self.holes.last_mut() {
            Some(hole) if kind == Kind::OpenBrace => hole.open_braces += 1,
            Some(hole) if hole.open_braces > 0 => hole.open_braces -= 1,
            Some(&mut Hole { string, .. }) => {
                self.holes.pop();
                self.push(Kind::CloseHole, range);
                return self.text_of_string(string);
            }
            None => {}
        }
        self.push(kind, range);
    }

    /// Reads on to the next hole of the string that starts at the given token, or to its end.
    fn text_of_string(&mut self, string: usize) {
        let stop = self.end_of_text(self.position, true);
        if stop > self.position {
            self.push(Kind::Text, self.position..stop);
        }
        match self.text.as_bytes().get(stop) {
            Some(b'"') => self.push(Kind::StringEnd, stop..stop + 1),
            Some(b'{') => {
                self.holes.push(Hole { string, start: stop, open_braces: 0 });
                self.push(Kind::OpenHole, stop..stop + 1);
            }
            _ if self.holes.is_empty() => {
                let start = self.forget_from(string);
                self.unclosed_string(start..stop);
            }
            _ => self.abandon_string(),
        }
    }

    /// The position of the next quote or end of line, or with `stop_at_hole` of the next hole if that comes first.
    fn end_of_text(&self, mut at: usize, stop_at_hole: bool) -> usize {
        loop {
            at += match &self.text.as_bytes()[at..] {
                [] | [b'"' | b'\n', ..] | [b'\r', b'\n', ..] => return at,
                [b'\\', b'u', b'{', ..] => 3,
                [b'\\', b'"' | b'\\' | b'{', ..] | [b'{', b'{', ..] => 2,
                [b'{', ..] if stop_at_hole => return at,
                _ => 1,
            };
        }
    }

    /// Handles a line that ends inside a hole: reads the outermost string again, as if it had no holes.
    pub(super) fn abandon_string(&mut self) {
        let Hole { string, start: brace, .. } = self.holes[0];
        self.holes.clear();
        let start = self.forget_from(string);
        self.no_holes_before = self.end_of_line(start);
        let stop = self.end_of_text(brace + 1, false);
        if !self.text[stop..].starts_with('"') {
            return self.unclosed_string(start..stop);
        }
        let mut error = self.error(brace..brace + 1, "this `{` opens a hole that is never closed");
        error = error.hint("close it with `}`, or write `{{` for a plain brace");
        if self.text[brace..stop].contains("\\\"") {
            error = error.hint("inside a hole, quotes take no backslash");
        }
        self.report(error);
        self.push(Kind::UnclosedString, start..stop + 1);
    }

    /// Drops a token and all that was found after it, and gives its position.
    fn forget_from(&mut self, index: usize) -> usize {
        let token = self.lexed.tokens[index];
        self.lexed.tokens.truncate(index);
        // These lists are in the order of the text, so all that is to be dropped is at their ends.
        while self.lexed.comments.pop_if(|comment| comment.start > token.start as usize).is_some() {}
        while self.lexed.errors.pop_if(|error| error.span.is_some_and(|span| span.start > token.start)).is_some() {}
        self.on_new_line = token.first_on_line;
        token.start as usize
    }

    fn unclosed_string(&mut self, line: Range<usize>) {
        let range = line.start..line.start + likely_length(&self.text[line]);
        let error = self.error(range.clone(), "this string is never closed");
        self.report(error.label("end it with `\"`").hint("a string is one line; `\\n` breaks a line inside it"));
        self.lexed.open_string = true;
        self.push(Kind::UnclosedString, range);
    }
}

/// Guesses how much of its line an unclosed string was meant to take. A final `); }` is left to the code around it.
fn likely_length(line: &str) -> usize {
    let length = line.trim_end_matches([')', ']', '{', '}', ';', ',', ' ', '\t']).len();
    let (text, tail) = line.split_at(length);
    // The string does keep a `}` for each of its own holes.
    let open_holes = text.matches('{').count().saturating_sub(text.matches('}').count());
    length + tail.match_indices('}').take(open_holes).last().map_or(0, |(at, _)| at + 1)
}
