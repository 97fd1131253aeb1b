//! Groups lines into inputs, so that a block is one input however it is laid out, and also if it has a slip in it.

use sdl::syntax::{TokenClass, is_unfinished, parses, tokens};

/// The lines of one input so far. Each line is looked at once, so that a long block costs no more than its length.
#[derive(Default)]
pub struct Lines {
    text: String,
    /// How much of the text has been counted into the rest. A block comment that is still open has not.
    counted: usize,
    open_brackets: Vec<char>,
    last_token: String,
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
        self.text.extend([line, "\n"]);
        let start = self.counted;
        for (class, bytes) in tokens(&self.text[start..]) {
            let token = &self.text[start..][bytes.clone()];
            if class == TokenClass::Comment {
                if token.starts_with("/*") && !token[2..].ends_with("*/") {
                    self.counted = start + bytes.start;
                    return;
                }
                continue;
            }
            match (class, token) {
                (TokenClass::Punctuation, "(" | "[" | "{") => self.open_brackets.extend(token.chars()),
                (TokenClass::Punctuation, ")" | "]") => _ = self.open_brackets.pop_if(|bracket| *bracket != '{'),
                // These two also close the parentheses that a slip has left open.
                (TokenClass::Punctuation, "}") => {
                    while self.open_brackets.pop().is_some_and(|bracket| bracket != '{') {}
                }
                (TokenClass::Punctuation, ";") => {
                    while self.open_brackets.pop_if(|bracket| *bracket != '{').is_some() {}
                }
                (TokenClass::Keyword, "if") => self.has_an_if |= self.open_brackets.is_empty(),
                _ => {}
            }
            token.clone_into(&mut self.last_token);
        }
        self.counted = self.text.len();
    }

    /// Whether the input needs another line.
    pub fn are_open(&self) -> bool {
        if self.text.trim_start().starts_with(':') {
            return false;
        }
        // A doc comment belongs to the declaration that is still to come.
        let is_only_a_doc = self.last_token.is_empty()
            && self.text.lines().last().is_some_and(|line| line.trim_start().starts_with("///"));
        is_only_a_doc || !self.open_brackets.is_empty() || self.counted < self.text.len() || is_unfinished(&self.text)
    }

    /// Whether the input is whole, but would go on if the next line started with `else`.
    pub fn may_take_an_else(&self) -> bool {
        self.has_an_if && self.last_token == "}"
    }

    pub fn has_open_brackets(&self) -> bool {
        !self.open_brackets.is_empty()
    }

    /// Whether the lines after it may be meant as its block.
    pub fn may_hide_a_block(&self) -> bool {
        self.last_token != ";"
    }

    pub fn have_a_syntax_error(&self) -> bool {
        !self.text.trim_start().starts_with(':') && !parses(&self.text)
    }

    pub fn take(&mut self) -> String {
        std::mem::take(self).text
    }
}

/// Whether a line still belongs to the input before it, whose syntax error may have hidden the brace of a block.
pub fn belongs_to_a_broken_block(line: &str) -> bool {
    line.starts_with([' ', '\t', '{', '}', ')', ']']) || matches!(first_word(line), Some("else") | None)
}

pub fn first_word(text: &str) -> Option<&str> {
    tokens(text).find(|(class, _)| *class != TokenClass::Comment).map(|(_, token)| &text[token])
}
