//! The range or the choices to which a parameter is restricted.

use std::fmt;

use crate::Value;

/// The values that a parameter may take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// From the first to the second, both included.
    Range(Value, Value),
    /// One of these.
    Choices(Vec<Value>),
}

impl Domain {
    pub(crate) fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            // Integers are compared as such, because a float cannot hold them all.
            (Self::Range(Value::Int(low), Value::Int(high)), Value::Int(number)) => (low..=high).contains(&number),
            (Self::Range(low, high), _) => low.as_f64() <= value.as_f64() && value.as_f64() <= high.as_f64(),
            (Self::Choices(choices), _) => choices.contains(value),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(low, high) => write!(f, "{low}..={high}"),
            Self::Choices(choices) => write!(f, "{}", Value::List(choices.clone())),
        }
    }
}
