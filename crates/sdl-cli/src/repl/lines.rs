//! Groups lines into inputs, so that a block is one input however it is laid out, and also if it has a mistake in it.

use std::ops::Range;

use sdl::syntax::{TokenClass, is_unfinished, parses, tokens};

/// The lines of one input so far. Each line is lexed once, so that a long block costs no more than its length.
#[derive(Default)]
pub struct Lines {
    text: String,
    /// How many bytes of the text the fields below account for. It stops at a block comment that is still open.
    scanned: usize,
    open_brackets: Vec<char>,
    last_token: String,
    /// Whether an `if` stands outside all brackets.
    has_an_if: bool,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let mut lines = Self::default();
        for line in text.lines() {
            lines.push(line);
        }
        lines
    }

    pub fn push(&mut self, line: &str) {
        let stays_in_a_comment = self.scanned < self.text.len() && !line.contains("*/");
        self.text.extend([line, "\n"]);
        if stays_in_a_comment {
            return;
        }
        let start = self.scanned;
        self.scanned = self.text.len();
        for (class, bytes) in tokens(&self.text[start..]) {
            let token = &self.text[start..][bytes.clone()];
            if class == TokenClass::Comment {
                if token.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/")) {
                    self.scanned = start + bytes.start;
                    return;
                }
                continue;
            }
            if class == TokenClass::Punctuation {
                track_brackets(&mut self.open_brackets, token);
            } else if class == TokenClass::Keyword && token == "if" && self.open_brackets.is_empty() {
                self.has_an_if = true;
            }
            token.clone_into(&mut self.last_token);
        }
    }

    /// Whether the input needs another line.
    pub fn are_unfinished(&self) -> bool {
        if self.are_a_command() {
            return false;
        }
        // A doc comment belongs to the declaration that is still to come.
        let is_only_a_doc = self.last_token.is_empty()
            && self.text.lines().last().is_some_and(|line| line.trim_start().starts_with("///"));
        let is_in_a_comment = self.scanned < self.text.len();
        is_only_a_doc || is_in_a_comment || self.has_open_brackets() || is_unfinished(&self.text)
    }

    /// Whether a whole input would go on if the next line started with `else`.
    pub fn may_take_an_else(&self) -> bool {
        self.has_an_if && self.last_token == "}"
    }

    pub fn has_open_brackets(&self) -> bool {
        !self.open_brackets.is_empty()
    }

    pub fn end_in_a_semicolon(&self) -> bool {
        self.last_token == ";"
    }

    pub fn have_a_syntax_error(&self) -> bool {
        !self.are_a_command() && !parses(&self.text)
    }

    /// Gives the text, and starts the next input.
    pub fn take(&mut self) -> String {
        std::mem::take(self).text
    }

    fn are_a_command(&self) -> bool {
        self.text.trim_start().starts_with(':')
    }
}

fn track_brackets(open: &mut Vec<char>, token: &str) {
    let innermost_brace = || open.iter().rposition(|&bracket| bracket == '{');
    match token {
        "(" | "[" | "{" => open.extend(token.chars()),
        ")" | "]" => _ = open.pop_if(|bracket| *bracket != '{'),
        // These two also close the round and square brackets that a mistake has left open.
        "}" => open.truncate(innermost_brace().unwrap_or(0)),
        ";" => open.truncate(innermost_brace().map_or(0, |brace| brace + 1)),
        _ => {}
    }
}

/// The bytes of each token that is no comment.
pub fn code_tokens(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    tokens(text).filter(|(class, _)| *class != TokenClass::Comment).map(|(_, bytes)| bytes)
}

pub fn first_word(text: &str) -> Option<&str> {
    code_tokens(text).next().map(|bytes| &text[bytes])
}
