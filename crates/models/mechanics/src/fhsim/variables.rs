//! `<VARIABLES>`: substitutes each `$Variable`, and declares the variables as `param`s.
//!
//! A number that is only ever used in arithmetic becomes an ordinary `param`, and that arithmetic becomes SDL. The value
//! of any other variable is built into the text, so it becomes a fixed `param`.

use std::ops::Range;

use sdl::{Fault, Field, Import, Type, Value};

use super::arithmetic::{Formula, evaluate, formula};
use super::xml::{Attribute, given_twice};
use crate::Map;

/// The longest value after substitution. Variables that each name another twice would else grow without bound.
const MAX_VALUE_BYTES: usize = 1000;

/// The longest chain of variables that name each other, which is followed by recursion.
const MAX_CHAIN: usize = 100;

/// Each variable comes after those that it names.
#[derive(Default)]
pub struct Variables(Map<String, Variable>);

struct Variable {
    at: Range<usize>,
    /// Its text as the file or the host gives it.
    written: String,
    /// Its text after substitution and arithmetic, or `None` if that has failed.
    value: Option<String>,
    /// Its name in the SDL text.
    identifier: String,
    /// Whether its value is built into the SDL text.
    is_fixed: bool,
}

impl Variables {
    /// The definitions may name each other in any order.
    pub fn new(definitions: &[Attribute], import: &mut Import) -> Self {
        let mut variables = Self::default();
        for definition in in_dependency_order(definitions, import) {
            let written = match import.given(definition.key) {
                Some(Value::String(text)) => text.to_string(),
                Some(number) => format!("{number:#}").trim_end_matches(".0").into(),
                None => definition.value.into(),
            };
            let identifier = import.declare(definition.key);
            let variable = Variable { at: definition.at.clone(), written, value: None, identifier, is_fixed: false };
            variables.0.insert(definition.key.into(), variable);
        }
        for index in 0..variables.0.len() {
            let Variable { written, at, .. } = &variables.0[index];
            variables.0[index].value = variables.substitute(written, at, import).map(evaluated);
        }
        variables
    }

    /// An attribute's value after substitution and arithmetic, for a use that fixes the variables in it.
    pub fn constant_text(&mut self, attribute: &Attribute, import: &mut Import) -> Option<String> {
        self.fix_those_in(attribute.value);
        self.substitute(attribute.value, &attribute.at, import).map(evaluated)
    }

    /// Replaces each `$Variable` by its value.
    pub fn substitute(&self, written: &str, at: &Range<usize>, import: &mut Import) -> Option<String> {
        let mut text = String::new();
        let mut rest = written;
        while let Some(Reference { before, name, after }) = first_reference(rest)
            && text.len() <= MAX_VALUE_BYTES
        {
            let Some(variable) = self.0.get(name) else {
                let unknown = Fault::from(format!("there is no variable `{name}`"));
                import.error(at.clone(), unknown.offer(name, self.0.keys().map(String::as_str)));
                return None;
            };
            let value = variable.value.as_deref()?;
            // Without brackets, `$X^2` would be negative for a negative X.
            if after.trim_start().starts_with('^') {
                text.extend([before, "(", value, ")"]);
            } else {
                text.extend([before, value]);
            }
            rest = after;
        }
        text.push_str(rest);
        if text.len() > MAX_VALUE_BYTES {
            import.error(at.clone(), format!("this value is longer than the limit of {MAX_VALUE_BYTES} bytes").into());
            return None;
        }
        Some(text)
    }

    /// The text as SDL arithmetic, if that gives the same number as substitution has, which is `expected`.
    pub fn formula(&self, written: &str, expected: f64) -> Option<Formula> {
        let look_up = |name: &str| {
            let variable = self.0.get(name)?;
            Some(Formula::atom(variable.number()?, &variable.identifier))
        };
        formula(written, &look_up).filter(|formula| formula.value == expected)
    }

    /// Notes that the values of the variables in this text are built into the SDL text.
    pub fn fix_those_in(&mut self, written: &str) {
        for name in names_in(written) {
            if let Some(variable) = self.0.get_mut(name) {
                variable.is_fixed = true;
            }
        }
    }

    /// Writes the declarations, once it is known how each variable is used.
    pub fn write(mut self, import: &mut Import) {
        let formulas = self.settle_formulas();
        for ((name, variable), formula) in self.0.iter().zip(formulas) {
            let Variable { at, identifier, .. } = variable;
            if let Some(formula) = formula {
                import.write(at.clone(), &format!("param {identifier} = {};\n", formula.text));
            } else if let Some(number) = variable.number() {
                import.write(at.clone(), &format!("let {identifier} = {:#};\n", Value::from(number)));
                import.fix_param(Field::param(name, Type::FLOAT).default(number));
            } else if let Some(text) = &variable.value {
                import.fix_param(Field::param(name, Type::String).default(text.as_str()));
            }
        }
        if let Some((_, last)) = self.0.last() {
            import.write(last.at.clone(), "\n");
        }
    }

    /// For each variable, its formula if it can be an ordinary `param`.
    fn settle_formulas(&mut self) -> Vec<Option<Formula>> {
        let mut formulas = vec![None; self.0.len()];
        // This goes backwards, because a fixed variable also fixes those that it names, which come before it.
        for index in (0..self.0.len()).rev() {
            let Some((name, variable)) = self.0.get_index(index) else { continue };
            if !variable.is_fixed && variable.identifier == *name {
                formulas[index] = variable.number().and_then(|number| self.formula(&variable.written, number));
            }
            if formulas[index].is_none() {
                self.fix_those_in(&variable.written.clone());
            }
        }
        formulas
    }
}

impl Variable {
    fn number(&self) -> Option<f64> {
        self.value.as_deref().and_then(evaluate).filter(|number| number.is_finite())
    }
}

/// The last definition of each variable, after all those that it names.
fn in_dependency_order<'a>(definitions: &'a [Attribute], import: &mut Import) -> Vec<&'a Attribute<'a>> {
    let mut sorter = Sorter { definitions: Map::default(), chain: Vec::new(), sorted: Map::default() };
    for definition in definitions {
        if sorter.definitions.insert(definition.key, definition).is_some() {
            import.warn(definition.at.clone(), given_twice(definition.key));
        }
    }
    for index in 0..sorter.definitions.len() {
        sorter.visit(sorter.definitions[index], import);
    }
    sorter.sorted.into_values().collect()
}

/// A topological sort by depth-first search.
struct Sorter<'a> {
    definitions: Map<&'a str, &'a Attribute<'a>>,
    /// The variables that are being visited, each of which names the next.
    chain: Vec<&'a str>,
    sorted: Map<&'a str, &'a Attribute<'a>>,
}

impl<'a> Sorter<'a> {
    fn visit(&mut self, definition: &'a Attribute, import: &mut Import) {
        let Attribute { key, value, at } = definition;
        if self.sorted.contains_key(key) {
            return;
        }
        if let Some(start) = self.chain.iter().position(|name| name == key) {
            let message = format!("these variables form a cycle: {} names {key}", self.chain[start..].join(" names "));
            return import.error(at.clone(), message.into());
        }
        if self.chain.len() == MAX_CHAIN {
            import.error(at.clone(), format!("variables name each other more than {MAX_CHAIN} deep").into());
        } else {
            self.chain.push(key);
            for name in names_in(value) {
                if let Some(&named) = self.definitions.get(name) {
                    self.visit(named, import);
                }
            }
            self.chain.pop();
        }
        self.sorted.insert(key, definition);
    }
}

/// Replaces arithmetic by its result, and leaves any other text as it is.
pub fn evaluated(text: String) -> String {
    // A plain number keeps its digits and `pi` its letters, in case the text is a name.
    if text.parse::<f64>().is_ok() || text == "pi" {
        return text;
    }
    match evaluate(&text) {
        Some(number) => format!("{number:?}").trim_end_matches(".0").into(),
        None => text,
    }
}

/// The names of the variables that a text refers to.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let references = std::iter::successors(first_reference(text), |reference| first_reference(reference.after));
    references.map(|reference| reference.name)
}

/// A `$Variable` or `${Variable}`, with the text on both sides of it.
struct Reference<'a> {
    before: &'a str,
    name: &'a str,
    after: &'a str,
}

/// A `$` with no name after it is plain text.
fn first_reference(text: &str) -> Option<Reference<'_>> {
    for (dollar, _) in text.match_indices('$') {
        let rest = &text[dollar + 1..];
        // The search for `}` is bounded, or else a long run of `${` would take quadratic time.
        let (name, after) = if let Some(braced) = rest.strip_prefix('{')
            && let Some(end) = braced[..braced.floor_char_boundary(MAX_VALUE_BYTES)].find('}')
        {
            (&braced[..end], &braced[end + 1..])
        } else {
            rest.split_at(rest.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(rest.len()))
        };
        if !name.is_empty() {
            return Some(Reference { before: &text[..dollar], name, after });
        }
    }
    None
}
