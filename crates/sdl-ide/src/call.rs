//! The call that the cursor is in.

use sdl::syntax::TokenClass;
use sdl::{Field, Type};

use crate::cursor::{Cursor, Token, depth_change, is_before_a_type, start_of_dotted_name};

/// The innermost call whose bracket is open.
pub struct Call<'a> {
    /// Where the last name before the bracket starts.
    pub callee: usize,
    /// Whether it takes only named arguments, as `create`, `scenario` and the presets of a type do.
    pub is_create: bool,
    /// The tokens of each argument, up to the cursor's word. The last is the one that is being typed.
    arguments: Vec<Vec<&'a str>>,
}

impl<'a> Call<'a> {
    pub fn around(cursor: &Cursor<'a>) -> Option<Self> {
        let opener = cursor.open_brackets().into_iter().rfind(|&index| opens_a_call(&cursor.before, index))?;
        let head = &cursor.before[..opener];
        let callee = head.last()?;
        let is_create = callee.text == "scenario" || is_before_a_type(&head[..start_of_dotted_name(head)]);
        Some(Self { callee: callee.start, is_create, arguments: split_arguments(&cursor.before[opener + 1..]) })
    }

    /// Whether an argument starts at the word, which may thus be the name of a parameter.
    pub fn is_at_a_new_argument(&self) -> bool {
        self.current_argument().is_empty()
    }

    /// Whether the value of an argument starts at the word.
    pub fn is_at_a_value(&self) -> bool {
        matches!(self.current_argument(), [] | [_, "="])
    }

    /// If the current argument is a record and a field starts at the word, the names of the fields before it.
    pub fn record_fields_given(&self) -> Option<Vec<&'a str>> {
        let ([_, "=", "{", inside @ ..] | ["{", inside @ ..]) = self.current_argument() else { return None };
        let depth: i32 = inside.iter().copied().map(depth_change).sum();
        if depth != 0 || !matches!(inside, [] | [.., ","]) {
            return None;
        }
        Some(inside.windows(2).filter(|pair| pair[1] == "=").map(|pair| pair[0]).collect())
    }

    /// The index of the parameter that the current argument is for.
    pub fn current_parameter(&self, parameters: &[Field], takes_positional: bool) -> Option<usize> {
        match self.current_argument() {
            [name, "=", ..] => parameters.iter().position(|parameter| parameter.name() == *name),
            _ => takes_positional.then(|| self.arguments.len() - 1),
        }
    }

    /// The parameters that can still be given by name. Those of a built-in function have no type, and never can.
    pub fn parameters_left<'p>(&self, parameters: &'p [Field]) -> impl Iterator<Item = &'p Field> {
        let positional = self.arguments.iter().filter(|argument| !matches!(argument[..], [] | [_, "=", ..])).count();
        let is_given = |name| self.arguments.iter().any(|argument| argument.starts_with(&[name, "="]));
        parameters.iter().skip(positional).filter(move |field| *field.ty() != Type::Unknown && !is_given(field.name()))
    }

    fn current_argument(&self) -> &[&'a str] {
        self.arguments.last().map_or(&[], Vec::as_slice)
    }
}

/// Splits the tokens after an opening bracket at the commas that are in no further bracket.
pub fn split_arguments<'a>(tokens: &[Token<'a>]) -> Vec<Vec<&'a str>> {
    let mut arguments = Vec::new();
    let mut current = Vec::new();
    let mut depth = 0;
    for token in tokens {
        depth += depth_change(token.text);
        if token.text == "," && depth == 0 {
            arguments.push(std::mem::take(&mut current));
        } else {
            current.push(token.text);
        }
    }
    arguments.push(current);
    arguments
}

fn opens_a_call(tokens: &[Token], index: usize) -> bool {
    let Some(callee) = tokens[..index].last() else { return false };
    tokens[index].text == "(" && (callee.class == TokenClass::Name || callee.text == "scenario")
}
