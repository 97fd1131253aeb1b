//! Splits text into tokens. A string with holes becomes a flat run of tokens, so the lexer needs no recursion.

mod foreign;
mod string;

use std::ops::Range;

use logos::Logos;

use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, MAX_ERRORS, Span};

#[derive(Default)]
pub(crate) struct Lexed {
    /// The last one is `End`.
    pub tokens: Vec<Token>,
    pub comments: Vec<Range<usize>>,
    pub errors: Vec<Diagnostic>,
    /// The text ends inside a block comment, which is the last of the errors.
    pub open_comment: bool,
    /// A string was left open, so code may have been taken for text.
    pub open_string: bool,
}

pub(crate) fn lex(file: FileId, text: &str) -> Lexed {
    // A BOM is skipped and not removed, so that spans are positions in the text as it was given.
    let position = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut lexer =
        Lexer { file, text, position, on_new_line: true, holes: vec![], no_holes_before: 0, lexed: Lexed::default() };
    while lexer.advance() {}
    lexer.push(Kind::End, text.len()..text.len());
    lexer.lexed
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    position: usize,
    on_new_line: bool,
    /// The holes around the position, outermost first.
    holes: Vec<string::Hole>,
    /// The end of a line on which a hole was left open. Up to there no more holes are looked for, because reading the
    /// line again for each of them would take quadratic time.
    no_holes_before: usize,
    lexed: Lexed,
}

impl Lexer<'_> {
    /// Reads one token, and says whether there may be more.
    fn advance(&mut self) -> bool {
        let mut scanner = Kind::lexer(&self.text[self.position..]);
        let kind = scanner.next().unwrap_or(Ok(Kind::End));
        let range = self.position + scanner.span().start..self.position + scanner.span().end;
        self.position = range.end;
        match kind {
            Ok(Kind::Newline | Kind::End | Kind::LineComment | Kind::HashComment) if !self.holes.is_empty() => {
                self.abandon_string();
            }
            Ok(Kind::End) => return false,
            Ok(Kind::Newline) => self.on_new_line = true,
            Ok(Kind::LineComment) => self.line_comment(range.start),
            Ok(Kind::BlockComment) => self.block_comment(range),
            Ok(Kind::StringStart) => self.string(range.start),
            Ok(brace @ (Kind::OpenBrace | Kind::CloseBrace)) => self.brace(brace, range),
            Ok(Kind::GreaterOrEqual) if self.in_vector_type() => {
                self.push(Kind::Greater, range.start..range.start + 1);
            }
            Ok(Kind::HashComment) => self.hash_comment(range),
            Ok(Kind::ForeignOperator) => self.foreign_operator(range),
            Ok(Kind::ForeignString) => self.foreign_string(range),
            Ok(kind) => self.push(kind, range),
            Err(()) => self.stray_character(range.start),
        }
        true
    }

    fn line_comment(&mut self, start: usize) {
        self.position = self.end_of_line(start);
        self.lexed.comments.push(start..self.position);
    }

    fn block_comment(&mut self, opener: Range<usize>) {
        let Some(end) = self.end_of_block_comment(opener.end) else {
            if !self.holes.is_empty() {
                return self.abandon_string();
            }
            self.lexed.open_comment = true;
            self.report(self.error(opener.clone(), "this comment is never closed").hint("end it with `*/`"));
            return self.push_block_comment(opener.start..self.text.len());
        };
        self.push_block_comment(opener.start..end);
    }

    /// The position after the next `*/`. In a hole it must be on the same line, since a string is one line.
    fn end_of_block_comment(&self, from: usize) -> Option<usize> {
        for (at, pair) in (from..).zip(self.text.as_bytes()[from..].windows(2)) {
            if pair == b"*/" {
                return Some(at + pair.len());
            }
            if pair[0] == b'\n' && !self.holes.is_empty() {
                break;
            }
        }
        None
    }

    fn push_block_comment(&mut self, comment: Range<usize>) {
        self.position = comment.end;
        self.on_new_line |= self.text[comment.clone()].contains('\n');
        self.lexed.comments.push(comment);
    }

    /// Whether the last tokens are `Vec<` and a unit, so that the `>=` in `let v: Vec<m>= …` is a `>` and a `=`.
    fn in_vector_type(&self) -> bool {
        let in_unit =
            |kind| matches!(kind, Kind::Name | Kind::Int | Kind::Star | Kind::Slash | Kind::Caret | Kind::Minus);
        let mut before = self.lexed.tokens.iter().rev().skip_while(|token| in_unit(token.kind));
        before.next().is_some_and(|token| token.kind == Kind::Less)
            && before.next().is_some_and(|token| &self.text[token.start as usize..token.end as usize] == "Vec")
    }

    /// Where the line ends, short of its LF or CRLF.
    fn end_of_line(&self, from: usize) -> usize {
        from + self.text[from..].lines().next().map_or(0, str::len)
    }

    /// Adds a token and moves to its end.
    fn push(&mut self, kind: Kind, range: Range<usize>) {
        let first_on_line = std::mem::take(&mut self.on_new_line);
        self.lexed.tokens.push(Token { kind, first_on_line, start: range.start as u32, end: range.end as u32 });
        self.position = range.end;
    }

    fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Span { file: self.file, start: range.start as u32, end: range.end as u32 }, message)
    }

    fn report(&mut self, error: Diagnostic) {
        if self.lexed.errors.len() < MAX_ERRORS {
            self.lexed.errors.push(error);
        }
    }
}
