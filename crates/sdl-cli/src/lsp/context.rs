//! What stands before the cursor, by its tokens alone, and how to make the unfinished text parse.

use std::ops::Range;

use sdl::Field;
use sdl::analysis::Meaning;
use sdl::syntax::{TokenClass, tokens};

use super::document::is_in_a_word;

pub struct Context<'a> {
    text: &'a str,
    /// What is being typed: a name, or a string from its quote or its last hole on.
    pub word: Range<usize>,
    pub is_in_a_string: bool,
    pub is_in_a_comment: bool,
    /// Without comments.
    before: Vec<(TokenClass, Range<usize>)>,
}

/// The innermost call whose bracket is open.
pub struct Call<'a> {
    /// An offset in the last name before the bracket.
    pub callee: usize,
    /// It takes only named arguments.
    pub is_create: bool,
    /// The tokens of each, up to the word.
    pub arguments: Vec<Vec<&'a str>>,
}

impl<'a> Context<'a> {
    pub fn at(text: &'a str, cursor: usize) -> Self {
        // The lexer reads a hole as code only if the hole and its string are closed.
        let closed = [&text[..cursor], "}\""].concat();
        let mut before: Vec<_> = tokens(&closed).take_while(|(_, token)| token.start <= cursor).collect();
        let around = before.pop_if(|(_, token)| token.end > cursor);
        let [is_in_a_string, is_in_a_comment] =
            [TokenClass::String, TokenClass::Comment].map(|class| around.as_ref().is_some_and(|own| own.0 == class));
        let word = match is_in_a_string {
            true => around,
            false => before.pop_if(|(class, token)| {
                token.end == cursor && matches!(class, TokenClass::Name | TokenClass::Keyword)
            }),
        };
        let start = word.map_or(cursor, |(_, token)| token.start);
        before.retain(|(class, _)| *class != TokenClass::Comment);
        Self { text, word: start..cursor, is_in_a_string, is_in_a_comment, before }
    }

    /// Counting back from the word, from 0.
    pub fn previous(&self, back: usize) -> Option<(TokenClass, &'a str, usize)> {
        self.before.iter().nth_back(back).map(|(class, token)| (*class, &self.text[token.clone()], token.start))
    }

    /// Whether the word is a unit, or a part of one: they follow a number on its line, and hold no space.
    pub fn is_at_a_unit(&self) -> bool {
        let mut end = self.word.start;
        for (index, (class, token)) in self.before.iter().rev().enumerate() {
            let gap = &self.text[token.end..end];
            match (class, &self.text[token.clone()]) {
                (TokenClass::Number, _) if index % 2 == 0 => return !gap.contains('\n'),
                (_, "/" | "*") if index % 2 == 0 && gap.is_empty() => {}
                (TokenClass::Name, _) if index % 2 == 1 && gap.is_empty() => {}
                _ => break,
            }
            end = token.start;
        }
        false
    }

    /// Whether the word is the name that a declaration gives.
    pub fn is_at_a_new_name(&self) -> bool {
        self.previous(0).is_some_and(|(_, token, _)| ["let", "var", "param", "fn", "type", "for"].contains(&token))
    }

    /// Whether the word is the type of a variable, a parameter or a result.
    pub fn is_at_an_annotation(&self) -> bool {
        let token = |back| self.previous(back).map(|(_, token, _)| token);
        matches!(token(0), Some(":" | "->")) && token(2) != Some("type")
    }

    /// The group that stands before the word, such as `Body.` in `create Body.Ma`.
    pub fn group(&self) -> Option<&'a str> {
        let (class, _, start) = self.previous(1).filter(|_| self.previous(0).is_some_and(|(_, dot, _)| dot == "."))?;
        (class == TokenClass::Name).then(|| &self.text[start..self.word.start])
    }

    pub fn call(&self) -> Option<Call<'a>> {
        let opener = self
            .openers()
            .into_iter()
            .rfind(|&index| index > 0 && self.token(index) == "(" && self.names_a_callee(index - 1))?;
        let first = (1..opener).rev().step_by(2).find(|&name| self.token(name - 1) != ".");
        let is_create = self.token(opener - 1) == "scenario"
            || first.is_some_and(|name| matches!(self.token(name - 1), "create" | ":"));
        Some(Call { callee: self.before[opener - 1].1.start, is_create, arguments: self.arguments(opener) })
    }

    fn arguments(&self, opener: usize) -> Vec<Vec<&'a str>> {
        let (mut finished, mut last, mut depth) = (Vec::new(), Vec::new(), 0);
        for token in (opener + 1..self.before.len()).map(|index| self.token(index)) {
            depth += i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"));
            if token == "," && depth == 0 { finished.push(std::mem::take(&mut last)) } else { last.push(token) }
        }
        finished.push(last);
        finished
    }

    /// The checker looks at no argument of a built-in function until it has them all.
    fn closer(&self, opener: usize) -> String {
        match self.token(opener) {
            "(" => {
                let is_a_function = opener == 1 || opener > 1 && self.token(opener - 2) != ".";
                let arity = is_a_function.then(|| Meaning::built_in_arity(self.token(opener - 1))).flatten();
                ", 0".repeat(arity.map_or(0, |arity| arity.saturating_sub(self.arguments(opener).len()))) + ")"
            }
            "[" => "]".into(),
            _ if self.opens_a_hole(opener) => "}\"".into(),
            _ => "}".into(),
        }
    }

    /// What the parser will take where the word stands.
    pub fn placeholder(&self) -> &'static str {
        match self.call() {
            _ if self.is_in_a_string && self.text[self.word.clone()].starts_with('"') => "\"\"",
            _ if self.is_in_a_string => "\"",
            Some(call) if call.is_create && call.is_at_a_name() || call.record().is_some() => "unfinished = 0",
            _ if self.is_at_a_unit() => "m",
            _ if self.previous(0).is_some_and(|(class, token, _)| {
                class != TokenClass::Keyword && class != TokenClass::Punctuation || ")]".contains(token)
            }) =>
            {
                ""
            }
            _ => "unfinished",
        }
    }

    /// The text with something in place of the word, in the ways that may parse: as it is, and with its line finished.
    pub fn mended(&self, filler: &str) -> Vec<String> {
        let (head, rest) = (&self.text[..self.word.start], &self.text[self.word.end..]);
        let after_the_word = match self.is_in_a_string {
            true => rest.find(['"', '\n']).map_or("", |end| rest[end..].strip_prefix('"').unwrap_or(&rest[end..])),
            false => rest.trim_start_matches(is_in_a_word),
        };
        let after_the_line = rest.find('\n').map_or("", |end| &rest[end..]);
        let is_a_type =
            self.previous(if self.group().is_some() { 2 } else { 0 }).is_some_and(|(_, token, _)| token == "create");
        let openers = self.openers();
        let own = openers.iter().rposition(|&index| self.opens_a_block(index)).map_or(0, |block| block + 1);
        let mut statement = String::from(if is_a_type { "()" } else { "" });
        statement.extend(openers[own..].iter().rev().map(|&opener| self.closer(opener)));
        let blocks = "}".repeat(own);
        let endings = [
            [after_the_word, "", ""],
            [&statement, ";", after_the_line],
            [&statement, " {}", after_the_line],
            [&statement, " = 0;", after_the_line],
            [&statement, ";", &blocks],
            [&statement, " {}", &blocks],
        ];
        endings.map(|ending| [head, filler, &ending.concat()].concat()).into()
    }

    /// The places of the brackets that are open, outermost first. A `;` closes those that a mistake has left open.
    fn openers(&self) -> Vec<usize> {
        let mut open = Vec::new();
        for index in 0..self.before.len() {
            match self.token(index) {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => _ = open.pop(),
                ";" => open
                    .truncate(open.iter().rposition(|&opener| self.opens_a_block(opener)).map_or(0, |block| block + 1)),
                _ => {}
            }
        }
        open
    }

    fn opens_a_hole(&self, index: usize) -> bool {
        index > 0
            && self.before[index - 1].0 == TokenClass::String
            && self.before[index - 1].1.end == self.before[index].1.start
            && (self.token(index - 1) == "\"" || !self.token(index - 1).ends_with('"'))
    }

    /// And not a record.
    fn opens_a_block(&self, index: usize) -> bool {
        self.token(index) == "{"
            && !self.opens_a_hole(index)
            && !(index > 0 && ["=", "(", ",", "[", "return"].contains(&self.token(index - 1)))
    }

    fn names_a_callee(&self, index: usize) -> bool {
        self.before[index].0 == TokenClass::Name || self.token(index) == "scenario"
    }

    fn token(&self, index: usize) -> &'a str {
        &self.text[self.before[index].1.clone()]
    }
}

impl Call<'_> {
    /// Whether an argument starts at the word.
    pub fn is_at_a_name(&self) -> bool {
        self.arguments.last().is_some_and(Vec::is_empty)
    }

    /// The tokens so far of the record that the last argument is, if one of its fields starts at the word.
    pub fn record(&self) -> Option<&[&str]> {
        let ([_, "=", "{", inside @ ..] | ["{", inside @ ..]) = &self.arguments.last()?[..] else { return None };
        let count = |brackets: [&str; 3]| inside.iter().filter(|token| brackets.contains(*token)).count();
        (matches!(inside, [] | [.., ","]) && count(["(", "[", "{"]) == count([")", "]", "}"])).then_some(inside)
    }

    /// How many arguments stand without a name.
    pub fn positional(&self) -> usize {
        self.arguments.iter().filter(|argument| !matches!(argument[..], [] | [_, "=", ..])).count()
    }

    pub fn has_named(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.starts_with(&[name, "="]))
    }

    /// Which parameter the last argument is for.
    pub fn parameter(&self, parameters: &[Field], takes_positional: bool) -> Option<usize> {
        match self.arguments.last()?[..] {
            [name, "=", ..] => parameters.iter().position(|parameter| parameter.name() == name),
            _ => takes_positional.then(|| self.arguments.len() - 1),
        }
    }
}
