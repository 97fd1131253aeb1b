//! An element of the file or of a catalog, with the parameters that it sees.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use sdl::Fault;
use sdl_xml::Element;

use super::code::{self, Statement};
use crate::expression;
use crate::term::{Constant, Term, quoted};

/// Why a file is refused, with its bytes.
pub struct Problem {
    pub at: Range<usize>,
    pub fault: Fault,
}

pub type Read<T> = Result<T, Problem>;

#[derive(Default)]
pub struct Scope {
    pub parameters: RefCell<IndexMap<String, Term>>,
    pub outer: Option<Rc<Scope>>,
}

/// How the file has come to an entry of a catalog.
pub struct Origin<'a> {
    /// The bytes of the file's own `CatalogReference`.
    pub at: Range<usize>,
    pub path: &'a str,
    /// How many references lead to it.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Node<'a> {
    pub element: Element<'a>,
    pub scope: Rc<Scope>,
    pub origin: Option<Rc<Origin<'a>>>,
}

impl Scope {
    pub fn find(&self, name: &str) -> Result<Term, Fault> {
        let scopes = || std::iter::successors(Some(self), |scope| scope.outer.as_deref());
        scopes().find_map(|scope| scope.parameters.borrow().get(name).cloned()).ok_or_else(|| {
            let known: Vec<String> = scopes().flat_map(|scope| scope.parameters.borrow().clone().into_keys()).collect();
            Fault::from(format!("there is no parameter `{name}`")).offer(name, known.iter().map(String::as_str))
        })
    }

    fn evaluate(&self, text: &str) -> Result<Term, Fault> {
        let trimmed = text.trim();
        if let Some(rest) = trimmed.strip_prefix("${") {
            let inside = rest.strip_suffix('}').ok_or("the expression has no `}` at its end")?;
            return expression::translate(inside, &|name| self.find(name));
        }
        match trimmed.strip_prefix('$') {
            Some(name) => self.find(name),
            None => Ok(Term::literal(Constant::Text(text.into()))),
        }
    }
}

impl<'a> Node<'a> {
    pub fn name(&self) -> &'a str {
        self.element.name()
    }

    /// The bytes of the file that stand for it.
    pub fn at(&self) -> Range<usize> {
        self.origin.as_ref().map_or(self.element.name_range(), |origin| origin.at.clone())
    }

    pub fn line(&self, text: impl Into<String>) -> Statement {
        code::line(self.at(), text)
    }

    pub fn problem(&self, fault: impl Into<Fault>) -> Problem {
        self.problem_at(self.element.name_range(), fault.into())
    }

    pub fn problem_with(&self, attribute: &str, fault: impl Into<Fault>) -> Problem {
        let at = self.element.attribute(attribute).map_or(self.element.name_range(), |attribute| attribute.range());
        self.problem_at(at, fault.into())
    }

    fn problem_at(&self, at: Range<usize>, fault: Fault) -> Problem {
        match &self.origin {
            None => Problem { at, fault },
            Some(origin) => {
                let place = format!("this is in line {} of {}", self.element.line(), quoted(origin.path));
                Problem { at: origin.at.clone(), fault: fault.hint(place) }
            }
        }
    }

    /// Refuses what would change the motion in a way that is not implemented.
    pub fn unsupported(&self) -> Problem {
        self.problem(format!("`{}` is not supported", self.name()))
    }

    pub fn beside(&self, element: Element<'a>) -> Self {
        Self { element, ..self.clone() }
    }

    pub fn children(&self) -> Vec<Self> {
        self.element.children().map(|child| self.beside(child)).collect()
    }

    pub fn all(&self, name: &str) -> Vec<Self> {
        self.element.children_named(name).map(|child| self.beside(child)).collect()
    }

    /// The elements of one name in a child that only holds them, and that may be left out.
    pub fn all_in(&self, holder: &str, name: &str) -> Vec<Self> {
        self.all(holder).iter().flat_map(|holder| holder.all(name)).collect()
    }

    pub fn optional(&self, name: &str) -> Option<Self> {
        self.element.child(name).map(|child| self.beside(child))
    }

    pub fn child(&self, name: &str) -> Read<Self> {
        self.optional(name).ok_or_else(|| self.problem(format!("`{}` needs a `{name}` in it", self.name())))
    }

    /// The child of an element that holds one of several kinds.
    pub fn choice(&self) -> Read<Self> {
        match &self.children()[..] {
            [only] => Ok(only.clone()),
            [] => Err(self.problem(format!("`{}` is empty", self.name()))),
            [_, second, ..] => Err(second.problem(format!("`{}` holds only one element", self.name()))),
        }
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.element.attribute(attribute).is_some()
    }

    /// An attribute, converted to the type that is needed.
    pub fn term(&self, attribute: &str, convert: impl FnOnce(Term) -> Result<Term, Fault>) -> Read<Term> {
        let missing = || self.problem(format!("`{}` needs the attribute `{attribute}`", self.name()));
        let text = self.element.value(attribute).ok_or_else(missing)?;
        self.scope.evaluate(text).and_then(convert).map_err(|fault| self.problem_with(attribute, fault))
    }

    pub fn number(&self, attribute: &str) -> Read<Term> {
        self.term(attribute, Term::into_float)
    }

    pub fn number_or(&self, attribute: &str, default: f64) -> Read<Term> {
        if self.has(attribute) { self.number(attribute) } else { Ok(Term::float(default)) }
    }

    /// As SDL text.
    pub fn quantity(&self, attribute: &str, unit: &str) -> Read<String> {
        Ok(self.number(attribute)?.with_unit(unit))
    }

    /// As SDL text.
    pub fn whole(&self, attribute: &str) -> Read<String> {
        Ok(self.term(attribute, Term::into_int)?.code)
    }

    /// As a named argument in SDL, or none if it is 0 or left out.
    pub fn argument(&self, name: &str, attribute: &str, unit: &str) -> Read<Option<String>> {
        let term = self.number_or(attribute, 0.0)?;
        Ok((!term.is_always(0.0)).then(|| format!("{name} = {}", term.with_unit(unit))))
    }

    /// This and the methods below give values that are built into the SDL text.
    pub fn text(&self, attribute: &str) -> Read<String> {
        Ok(self.term(attribute, Ok)?.fixed_text())
    }

    /// One that is left out is false.
    pub fn flag(&self, attribute: &str) -> Read<bool> {
        Ok(self.has(attribute) && *self.term(attribute, Term::into_bool)?.fixed() == Constant::Bool(true))
    }

    pub fn word(&self, attribute: &str, words: &[&'static str]) -> Read<&'static str> {
        let text = self.text(attribute)?;
        words.iter().copied().find(|word| word.eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            let fault = Fault::from(format!("`{attribute}` cannot be {}", quoted(&text)));
            let fault = fault.offer(&text, words.iter().copied()).hint(format!("it is one of {}", words.join(", ")));
            self.problem_with(attribute, fault)
        })
    }

    /// One that is left out is the first of the words.
    pub fn word_or_first(&self, attribute: &str, words: &[&'static str]) -> Read<&'static str> {
        if self.has(attribute) { self.word(attribute, words) } else { Ok(words[0]) }
    }

    /// The name of a parameter or a variable, which some tools write with a `$`.
    pub fn reference(&self, attribute: &str) -> Read<String> {
        match self.element.value(attribute) {
            Some(name) => Ok(name.trim().trim_start_matches('$').into()),
            None => self.text(attribute),
        }
    }
}

/// What an attribute names, out of a table of things of some `kind`.
pub fn look_up<'t, T>(
    table: &'t IndexMap<String, T>,
    kind: &str,
    node: &Node,
    attribute: &str,
    name: &str,
) -> Read<&'t T> {
    table.get(name).ok_or_else(|| {
        let fault = Fault::from(format!("there is no {kind} {}", quoted(name)));
        node.problem_with(attribute, fault.offer(name, table.keys().map(String::as_str)))
    })
}
