//! Why an object, a function or the factory could not do what was asked.

use std::fmt;

use crate::nearest::nearest;

/// A plain message from a model or the factory. Whoever called adds the place and the time.
///
/// Make one from a string: `Err("no place is in use".into())`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<Details>);

/// These are boxed, so that a `Result` with a fault stays small on the paths where nothing fails.
#[derive(Clone, Debug, PartialEq)]
struct Details {
    message: String,
    hints: Vec<String>,
    nearest: Option<String>,
}

impl Fault {
    /// Adds a line that says how to fix the mistake.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The lines that say how to fix it.
    pub fn hints(&self) -> &[String] {
        &self.0.hints
    }

    /// The name that [`offer`](Self::offer) has suggested, if it has found one.
    pub fn nearest(&self) -> Option<&str> {
        self.0.nearest.as_deref()
    }

    /// Puts a subject and a colon before the message, to say what it is about.
    #[must_use]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Adds the hint "did you mean …?" with the candidate that is nearest to a wrong name, if one is near.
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
        Self(Box::new(Details { message, hints: Vec::new(), nearest: None }))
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
        for hint in self.hints() {
            write!(f, "; {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}
