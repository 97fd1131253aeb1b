//! What stands before the cursor, judged by its tokens alone, since text that is being typed seldom parses.

use std::ops::Range;

use sdl::syntax::{TokenClass, tokens};

pub struct Cursor<'a> {
    pub text: &'a str,
    /// What is being typed: a name, or a string from its quote or its last hole on. It ends at the cursor.
    pub word: Range<usize>,
    pub is_in_a_string: bool,
    pub is_in_a_comment: bool,
    /// The tokens before the word, without comments.
    pub before: Vec<Token<'a>>,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub class: TokenClass,
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        let mut cursor =
            Self { text, word: offset..offset, is_in_a_string: false, is_in_a_comment: false, before: Vec::new() };
        // The lexer reads a hole as code only if the hole and its string are closed.
        let closed = [&text[..offset], "}\""].concat();
        for (class, bytes) in tokens(&closed) {
            if bytes.end > offset {
                let is_around = bytes.start <= offset;
                cursor.is_in_a_comment = is_around && class == TokenClass::Comment;
                cursor.is_in_a_string = is_around && class == TokenClass::String;
                if cursor.is_in_a_string {
                    cursor.word.start = bytes.start;
                }
                break;
            }
            if bytes.end == offset && matches!(class, TokenClass::Name | TokenClass::Keyword) {
                cursor.word.start = bytes.start;
            } else if class != TokenClass::Comment {
                cursor.before.push(Token { class, start: bytes.start, text: &text[bytes] });
            }
        }
        cursor
    }

    pub fn word_text(&self) -> &'a str {
        &self.text[self.word.clone()]
    }

    /// The token that is this many places back from the word. The nearest is 0.
    pub fn previous(&self, back: usize) -> Option<Token<'a>> {
        self.before.iter().nth_back(back).copied()
    }

    /// The text of that token, or an empty text if there is none.
    pub fn previous_text(&self, back: usize) -> &'a str {
        self.previous(back).map_or("", |token| token.text)
    }

    /// Whether the word is a unit, or a part of one. A unit follows a number on its line, and holds no space.
    pub fn is_at_a_unit(&self) -> bool {
        let mut end = self.word.start;
        // Going back through `km/h` or `kg*m/s`, names and operators take turns.
        let mut wants_a_name = false;
        for token in self.before.iter().rev() {
            let gap = &self.text[token.end()..end];
            if token.class == TokenClass::Number && !wants_a_name {
                return !gap.contains('\n');
            }
            let fits = if wants_a_name { token.class == TokenClass::Name } else { matches!(token.text, "/" | "*") };
            if !fits || !gap.is_empty() {
                return false;
            }
            end = token.start;
            wants_a_name = !wants_a_name;
        }
        false
    }

    /// Whether the word is the name that a declaration gives.
    pub fn is_at_a_new_name(&self) -> bool {
        matches!(self.previous_text(0), "let" | "var" | "param" | "fn" | "type" | "for")
            || matches!(self.member_keyword(), Some("state" | "input" | "output"))
    }

    /// Whether the word is the first of a member of a type.
    pub fn is_at_a_member(&self) -> bool {
        matches!(self.previous_text(0), "{" | "}" | ";") && self.is_among_members()
    }

    /// The first word of a member of a type, if the word is its second.
    pub fn member_keyword(&self) -> Option<&'a str> {
        let is_second = matches!(self.previous_text(1), "{" | "}" | ";") && self.is_among_members();
        is_second.then(|| self.previous_text(0))
    }

    /// Whether the word is between the braces of an object type, and in no other bracket.
    fn is_among_members(&self) -> bool {
        let [brace] = self.open_brackets()[..] else { return false };
        let mut start = brace;
        let mut depth = 0;
        while start > 0 && (depth != 0 || !matches!(self.before[start - 1].text, ";" | "}")) {
            start -= 1;
            depth += depth_change(self.before[start].text);
        }
        let is_a_named_type = self.before.get(start + 2).is_some_and(|token| token.text == "=");
        self.before[brace].text == "{" && self.before[start].text == "type" && !is_a_named_type
    }

    /// Whether the word is the type of a variable, a parameter or a result.
    pub fn is_at_an_annotation(&self) -> bool {
        matches!(self.previous_text(0), ":" | "->") && self.previous_text(2) != "type"
    }

    /// The group of types that may stand before the word, such as `Body.` in `create Body.Ma`.
    pub fn group(&self) -> Option<&'a str> {
        let name = self.previous(1)?;
        let is_a_group = name.class == TokenClass::Name && self.previous_text(0) == ".";
        is_a_group.then(|| &self.text[name.start..self.word.start])
    }

    /// The brackets that are open, as indices into `before`, outermost first.
    pub fn open_brackets(&self) -> Vec<usize> {
        let mut open = Vec::new();
        for (index, token) in self.before.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => _ = open.pop(),
                // The end of a statement also closes the brackets that a mistake has left open in it.
                ";" => open.truncate(self.count_outside_the_statement(&open)),
                _ => {}
            }
        }
        open
    }

    /// How many of these open brackets there are up to the innermost block, and so outside the current statement.
    pub fn count_outside_the_statement(&self, open: &[usize]) -> usize {
        open.iter().rposition(|&bracket| self.opens_a_block(bracket)).map_or(0, |block| block + 1)
    }

    /// Whether the brace at this index of `before` starts a hole in a string.
    pub fn opens_a_hole(&self, index: usize) -> bool {
        let Some(piece) = self.before[..index].last() else { return false };
        let is_string_closed = piece.text != "\"" && piece.text.ends_with('"');
        piece.class == TokenClass::String && !is_string_closed && piece.end() == self.before[index].start
    }

    /// Whether the bracket at this index of `before` starts a block, and not a hole or a record.
    fn opens_a_block(&self, index: usize) -> bool {
        let is_at_a_value = index > 0 && matches!(self.before[index - 1].text, "=" | "(" | "," | "[" | "return");
        self.before[index].text == "{" && !is_at_a_value && !self.opens_a_hole(index)
    }
}

impl Token<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The index at which the last name starts, together with the names and dots before it, as in `Body.Mass`.
pub fn start_of_dotted_name(tokens: &[Token]) -> usize {
    let mut start = tokens.len().saturating_sub(1);
    while start >= 2 && tokens[start - 1].text == "." {
        start -= 2;
    }
    start
}

/// Whether the name of a type comes after these tokens.
pub fn is_before_a_type(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(|token| matches!(token.text, "create" | ":" | "->"))
}

/// By how much a token changes the number of open brackets.
pub fn depth_change(token: &str) -> i32 {
    match token {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
