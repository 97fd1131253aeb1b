//! Why an object, a function or the factory could not do what was asked.

use std::fmt;

use crate::nearest::nearest;

/// A plain message from a model or the factory. Whoever called adds the place and the time.
///
/// Make one from a string: `Err("no place is in use".into())`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<Words>);

#[derive(Clone, Debug, PartialEq)]
struct Words {
    message: String,
    hints: Vec<String>,
    nearest: Option<String>,
}

impl Fault {
    /// Adds a line that says how to mend it.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to mend it.
    pub fn hints(&self) -> &[String] {
        &self.0.hints
    }

    /// What [`offer`](Self::offer) has found.
    #[doc(hidden)]
    pub fn nearest(&self) -> Option<&str> {
        self.0.nearest.as_deref()
    }

    /// Puts what it concerns before the message.
    #[must_use]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Adds a hint with the candidate that is nearest to a wrong name, if one is near.
    #[must_use]
    pub fn offer<'a>(mut self, wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.nearest = nearest(wrong, candidates).map(str::to_owned);
        match self.0.nearest.clone() {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

impl From<String> for Fault {
    #[cold]
    fn from(message: String) -> Self {
        Self(Box::new(Words { message, hints: Vec::new(), nearest: None }))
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
