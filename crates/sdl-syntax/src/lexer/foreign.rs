//! Spellings from other languages and from word processors. Each is reported and, if possible, read as it was meant.

use std::ops::Range;

use super::Lexer;
use crate::token::Kind;

impl Lexer<'_> {
    /// Handles each spelling that the pattern of [`Kind::ForeignOperator`] matches.
    pub(super) fn foreign_operator(&mut self, range: Range<usize>) {
        let written = &self.text[range.clone()];
        let (meant, fix) = match written {
            "&&" | "&" => (Kind::And, "and"),
            "||" | "|" => (Kind::Or, "or"),
            "!" => (Kind::Not, "not "),
            "**" => (Kind::Caret, "^"),
            "===" => (Kind::Equal, "=="),
            "!==" | "≠" => (Kind::NotEqual, "!="),
            "≤" => (Kind::LessOrEqual, "<="),
            "≥" => (Kind::GreaterOrEqual, ">="),
            "−" => (Kind::Minus, "-"),
            "×" => (Kind::Star, "*"),
            "++" => (Kind::Invalid, "+= 1"),
            "%=" => (Kind::Invalid, "x = x % y"),
            "^=" => (Kind::Invalid, "x = x ^ y"),
            _ => unreachable!("`{written}` is in the pattern of foreign operators, and not in this table"),
        };
        let error = self.error(range.clone(), format!("`{written}` is not an operator"));
        // Where no one token can take its place, the label is only a description, and an editor gets no fix to apply.
        self.report(if meant == Kind::Invalid { error.label(format!("write `{fix}`")) } else { error.write(fix) });
        self.push(meant, range);
    }

    pub(super) fn foreign_string(&mut self, range: Range<usize>) {
        let mut inside = self.text[range.clone()].chars();
        inside.next();
        inside.next_back();
        let error = self.error(range.clone(), "a string takes straight double quotes").label("write `\"…\"`");
        self.report(error.fix(format!("\"{}\"", inside.as_str().replace('"', "\\\""))));
        self.push(Kind::Invalid, range);
    }

    pub(super) fn hash_comment(&mut self, hash: Range<usize>) {
        // Only the first of several such comments in a row is reported.
        let continues = self.lexed.comments.last().is_some_and(|last| {
            self.text[last.start..].starts_with('#') && self.text[last.end..hash.start].trim_start().is_empty()
        });
        if !continues {
            self.report(self.error(hash.clone(), "`#` does not start a comment").write("//"));
        }
        self.line_comment(hash.start);
    }

    pub(super) fn stray_character(&mut self, start: usize) {
        let character = self.text[start..].chars().next().expect("the scanner stopped at a character");
        let range = start..start + character.len_utf8();
        let is_blank = character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}');

        // A run of stray characters is one mistake, so the error of the one before is extended.
        let last_span = self.lexed.errors.last_mut().and_then(|error| error.span.as_mut());
        if let Some(span) = last_span.filter(|span| span.end as usize == start) {
            span.end = range.end as u32;
        } else {
            let is_visible = !is_blank && (character.is_ascii_graphic() || character.escape_debug().len() == 1);
            let shown = if is_visible { format!("`{character}`") } else { format!("U+{:04X}", character as u32) };
            let error = self.error(range.clone(), format!("unexpected character {shown}"));
            self.report(error.label(match character {
                _ if is_blank => "write a plain space",
                '\'' | '`' | '“' | '”' | '„' | '‘' | '’' => "a string takes straight double quotes: `\"…\"`",
                '?' => "a choice is written `if condition { a } else { b }`",
                '°' => "write `deg`",
                '²' => "write `^2`",
                '³' => "write `^3`",
                _ => "remove it",
            }));
        }
        self.position = range.end;
        if !is_blank {
            self.push(Kind::Invalid, range);
        }
    }
}
