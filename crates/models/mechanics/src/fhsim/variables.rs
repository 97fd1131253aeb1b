//! `<VARIABLES>`: substitutes each `$Variable`, and declares the variables as `param`s.
//!
//! A number that is only ever used in arithmetic becomes an ordinary `param`, and that arithmetic becomes SDL. Any
//! other variable is built into the text, and so becomes a fixed `param`.

use std::ops::Range;

use sdl::{Fault, Field, Import, Type, Value};

use super::arithmetic::{Formula, evaluate, formula};
use super::document::{Attribute, given_twice};
use crate::Map;

/// In bytes, after substitution. Variables that each name another twice would else grow without bound.
const LONGEST_VALUE: usize = 1000;

/// Of variables that name each other.
const LONGEST_CHAIN: usize = 100;

/// Each comes after those that it names.
#[derive(Default)]
pub struct Variables(Map<String, Variable>);

struct Variable {
    at: Range<usize>,
    /// As the file or the host gives it.
    written: String,
    /// After substitution and arithmetic. It is `None` if its error has been reported.
    value: Option<String>,
    /// Its name in the SDL text.
    declared: String,
    is_fixed: bool,
}

impl Variables {
    /// They may name each other in any order.
    pub fn new<'a>(attributes: impl Iterator<Item = &'a Attribute>, import: &mut Import) -> Self {
        let mut written = Map::default();
        for attribute in attributes {
            if written.insert(&*attribute.key, attribute).is_some() {
                import.warn(attribute.at.clone(), given_twice(&attribute.key));
            }
        }
        let mut order = Map::default();
        for attribute in written.values() {
            put_in_order(attribute, &written, &mut Vec::new(), &mut order, import);
        }
        let mut variables = Self::default();
        for (name, attribute) in &order {
            let written = match import.given(name) {
                Some(Value::String(text)) => text.to_string(),
                Some(number) => format!("{number:#}").trim_end_matches(".0").into(),
                None => attribute.value.clone(),
            };
            let declared = import.declare(name);
            let variable = Variable { at: attribute.at.clone(), written, value: None, declared, is_fixed: false };
            variables.0.insert(name.to_string(), variable);
        }
        for index in 0..variables.0.len() {
            let Variable { written, at, .. } = &variables.0[index];
            variables.0[index].value = variables.substituted(written, at, import).map(evaluated);
        }
        variables
    }

    /// The attribute as text that is built in, with its arithmetic evaluated. `None`, here and below, after an error.
    pub fn text(&mut self, attribute: &Attribute, import: &mut Import) -> Option<String> {
        self.fix_those_in(&attribute.value);
        self.substituted(&attribute.value, &attribute.at, import).map(evaluated)
    }

    pub fn substituted(&self, written: &str, at: &Range<usize>, import: &mut Import) -> Option<String> {
        let mut text = String::new();
        let mut pieces = pieces(written).peekable();
        while let Some((before, name)) = pieces.next() {
            let value = match name.map(|name| (name, self.0.get(name))) {
                None => "",
                Some((_, Some(variable))) => variable.value.as_deref()?,
                Some((name, None)) => {
                    let unknown = Fault::from(format!("there is no variable `{name}`"));
                    import.error(at.clone(), unknown.offer(name, self.0.keys().map(String::as_str)));
                    return None;
                }
            };
            // Or else `$X^2` would be negative for a negative X.
            let is_base = pieces.peek().is_some_and(|(after, _)| after.trim_start().starts_with('^'));
            text.extend(if is_base { [before, "(", value, ")"] } else { [before, value, "", ""] });
            if text.len() > LONGEST_VALUE {
                let fault = format!("this value is longer than the limit of {LONGEST_VALUE} bytes");
                import.error(at.clone(), fault.into());
                return None;
            }
        }
        Some(text)
    }

    /// The text as SDL's arithmetic, if that gives `expected` too.
    pub fn formula(&self, written: &str, expected: f64) -> Option<Formula> {
        let variable = |name: &str| {
            let variable = self.0.get(name)?;
            Some(Formula::atom(variable.number()?, &variable.declared))
        };
        formula(written, &variable).filter(|formula| formula.value == expected)
    }

    /// Notes that the values of the variables in this text are built in.
    pub fn fix_those_in(&mut self, written: &str) {
        for name in named_in(written) {
            if let Some(variable) = self.0.get_mut(name) {
                variable.is_fixed = true;
            }
        }
    }

    /// Writes their declarations, once it is known how each is used.
    pub fn write(mut self, import: &mut Import) {
        let mut formulas = Map::default();
        for index in (0..self.0.len()).rev() {
            let Some((name, variable)) = self.0.get_index(index) else { continue };
            let is_free = !variable.is_fixed && variable.declared == *name;
            match variable.number().filter(|_| is_free).and_then(|number| self.formula(&variable.written, number)) {
                Some(formula) => _ = formulas.insert(index, formula),
                None => self.fix_those_in(&variable.written.clone()),
            }
        }
        for (index, (name, variable)) in self.0.iter().enumerate() {
            let Variable { at, declared, .. } = variable;
            match (formulas.get(&index), variable.number(), &variable.value) {
                (Some(formula), ..) => import.write(at.clone(), &format!("param {declared} = {};\n", formula.text)),
                (None, Some(number), _) => {
                    import.write(at.clone(), &format!("let {declared} = {:#};\n", Value::from(number)));
                    import.fix_param(Field::param(name, Type::FLOAT).default(number));
                }
                (None, None, Some(text)) => import.fix_param(Field::param(name, Type::String).default(&**text)),
                (None, None, None) => {}
            }
        }
        if let Some((_, last)) = self.0.last() {
            import.write(last.at.clone(), "\n");
        }
    }
}

impl Variable {
    fn number(&self) -> Option<f64> {
        self.value.as_deref().and_then(evaluate).filter(|number| number.is_finite())
    }
}

/// Adds a variable to `order`, after all that it names. `chain` holds those that wait for it.
fn put_in_order<'a>(
    own: &'a Attribute,
    written: &Map<&str, &'a Attribute>,
    chain: &mut Vec<&'a str>,
    order: &mut Map<&'a str, &'a Attribute>,
    import: &mut Import,
) {
    if order.contains_key(&*own.key) {
        return;
    }
    if let Some(start) = chain.iter().position(|&name| name == own.key) {
        let cycle = format!("these variables form a cycle: {} names {}", chain[start..].join(" names "), own.key);
        return import.error(own.at.clone(), cycle.into());
    }
    if chain.len() == LONGEST_CHAIN {
        import.error(own.at.clone(), format!("variables name each other more than {LONGEST_CHAIN} deep").into());
    } else {
        chain.push(&own.key);
        for named in named_in(&own.value).filter_map(|name| written.get(name)) {
            put_in_order(named, written, chain, order, import);
        }
        chain.pop();
    }
    order.insert(&own.key, own);
}

pub fn evaluated(text: String) -> String {
    // A plain number keeps its digits, in case it is a name.
    let is_arithmetic = text.parse::<f64>().is_err() && text != "pi";
    let number = is_arithmetic.then(|| evaluate(&text)).flatten();
    number.map_or(text, |number| format!("{number:?}").trim_end_matches(".0").into())
}

pub fn named_in(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|(_, name)| name)
}
/// Plain text, each piece with the name of the `$Variable` or `${Variable}` after it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let variable = text.match_indices('$').find_map(|(at, _)| {
            let after = &text[at + 1..];
            let bare = || {
                after.split_at(after.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(after.len()))
            };
            let (name, after) = after.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or_else(bare);
            (!name.is_empty()).then_some((&text[..at], name, after))
        });
        rest = variable.map(|(.., after)| after);
        Some(variable.map_or((text, None), |(before, name, _)| (before, Some(name))))
    })
}
