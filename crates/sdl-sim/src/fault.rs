//! Why an object, a function or the factory could not do what was asked.

use std::fmt;

use crate::nearest::nearest;

/// A plain message from a model or the factory. Whoever called adds the place and the time.
///
/// Make one from a string: `Err("no place is in use".into())`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<(String, Vec<String>)>);

impl Fault {
    /// Adds a line that says how to mend it.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.1.push(hint.into());
        self
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.0
    }

    /// How to mend it.
    pub fn hints(&self) -> &[String] {
        &self.0.1
    }

    /// Puts what it concerns before the message.
    #[must_use]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.0 = format!("{subject}: {}", self.0.0);
        self
    }

    /// Adds a hint with the candidate that is nearest to a wrong name, if one is near.
    #[must_use]
    pub fn offer<'a>(self, wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(wrong, candidates) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

impl From<String> for Fault {
    #[cold]
    fn from(message: String) -> Self {
        Self(Box::new((message, Vec::new())))
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        self.hints().iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl std::error::Error for Fault {}
