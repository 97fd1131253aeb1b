//! The typed parameter list.

use ecow::EcoString;

use crate::Value;
use crate::engine::Map;

/// Named values in the order written. Make one with [`params!`](crate::params).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(Map<EcoString, Value>);

/// Makes [`Params`]: `params![aggressiveness = 3.23, meanness = "high"]`. Write a Rust keyword as `r#type`.
#[macro_export]
macro_rules! params {
    ($($name:ident = $value:expr),* $(,)?) => {
        <$crate::Params as ::core::iter::FromIterator<(&str, $crate::Value)>>::from_iter([
            $((stringify!($name).trim_start_matches("r#"), $crate::Value::from($value))),*
        ])
    };
}

impl Params {
    /// Sets a value. A name that is given again keeps its place and takes the new value.
    pub fn insert(&mut self, name: impl Into<EcoString>, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// The names and values, in the order written.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The values, to change them.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.values_mut()
    }

    /// Empties the list and keeps its memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<N: Into<EcoString>> FromIterator<(N, Value)> for Params {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}
