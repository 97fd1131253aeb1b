//! The types of values.

use std::fmt;
use std::sync::Arc;

use ecow::EcoString;

use crate::{Dimension, Field};

/// The type of a parameter, a field or a result. It is displayed as a script would write it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// A 64-bit integer.
    Int,
    /// A `Float`, or a quantity.
    Number(Dimension),
    /// True or false.
    Bool,
    /// Text.
    String,
    /// Three numbers of one dimension.
    Vector(Dimension),
    /// Any number of values of one type.
    List(Arc<Type>),
    /// Keys of the first type, each with a value of the second. Make one with [`Type::map_of`].
    Map(Arc<Type>, Arc<Type>),
    /// Named values, sorted by name. Make one with [`Type::record`].
    Record(Arc<[Field]>),
    /// A handle to an object of this type or a derived one, or `none`.
    Object(TypeName),
    /// A handle to a task or monitor, or `none`.
    Task,
    /// No value: what a function with no result gives, and what `[]` holds.
    Nothing,
    /// The type of `none` alone.
    None,
    /// Stands for a type that is not yet inferred, or whose error was reported.
    Unknown,
}

/// Names an object type. In the REPL a type may be declared again, and the two then differ though they have one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeName {
    pub(crate) text: EcoString,
    /// How many types of this name came before.
    pub(crate) generation: u32,
}

impl TypeName {
    /// The name as written.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl Type {
    /// A plain number.
    pub const FLOAT: Self = Self::Number(Dimension::NONE);

    /// A list of `element`.
    pub fn list(element: Type) -> Self {
        Self::List(Arc::new(element))
    }

    /// A map from `key` to `value`. A key is an `Int`, a `Bool`, a `String`, a handle, or a record of those.
    pub fn map_of(key: Type, value: Type) -> Self {
        Self::Map(Arc::new(key), Arc::new(value))
    }

    /// A record. A script may leave out the fields that have a default.
    pub fn record(fields: impl IntoIterator<Item = Field>) -> Self {
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.sort_by(|a, b| a.name().cmp(b.name()));
        Self::Record(fields.into())
    }

    /// A handle to an object of the type with this name.
    pub fn object(name: &str) -> Self {
        Self::Object(TypeName { text: name.into(), generation: 0 })
    }

    /// Whether it is an `Int`, a `Float` or a quantity.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Number(_))
    }

    /// Whether a map can have keys of this type. Floats are left out, since rounding would decide which are equal.
    pub fn is_key(&self) -> bool {
        !self.holds(&|ty| matches!(ty, Self::Number(_) | Self::Vector(_) | Self::List(_) | Self::Map(..)))
    }

    /// The dimension of a number or of a vector's components. That of an `Int` is [`Dimension::NONE`].
    pub fn dimension(&self) -> Option<Dimension> {
        match self {
            Self::Int => Some(Dimension::NONE),
            Self::Number(dimension) | Self::Vector(dimension) => Some(*dimension),
            Self::Bool | Self::String | Self::List(_) | Self::Map(..) | Self::Record(_) | Self::Object(_) => None,
            Self::Task | Self::Nothing | Self::None | Self::Unknown => None,
        }
    }

    /// The types directly inside it: that of a list's elements, or those of a map's keys and values or a record's fields.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let (inner, fields) = match self {
            Self::List(element) => ([Some(&**element), None], &[][..]),
            Self::Map(key, value) => ([Some(&**key), Some(&**value)], &[][..]),
            Self::Record(fields) => ([None; 2], &fields[..]),
            Self::Int | Self::Number(_) | Self::Bool | Self::String | Self::Vector(_) => ([None; 2], &[][..]),
            Self::Object(_) | Self::Task | Self::Nothing | Self::None | Self::Unknown => ([None; 2], &[][..]),
        };
        inner.into_iter().flatten().chain(fields.iter().map(Field::ty))
    }

    /// Whether this type, or one inside it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.holds(test))
    }

    /// The same shape, with each innermost type changed.
    #[must_use]
    pub fn map(&self, change: &impl Fn(&Type) -> Type) -> Self {
        match self {
            Self::List(element) => Self::list(element.map(change)),
            Self::Map(key, value) => Self::map_of(key.map(change), value.map(change)),
            Self::Record(fields) => {
                Self::record(fields.iter().map(|field| field.clone().with_type(field.ty().map(change))))
            }
            Self::Int | Self::Number(_) | Self::Bool | Self::String | Self::Vector(_) => change(self),
            Self::Object(_) | Self::Task | Self::Nothing | Self::None | Self::Unknown => change(self),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int => f.write_str("Int"),
            Self::Number(Dimension::NONE) => f.write_str("Float"),
            Self::Number(dimension) => write!(f, "{dimension}"),
            Self::Bool => f.write_str("Bool"),
            Self::String => f.write_str("String"),
            Self::Vector(Dimension::NONE) => f.write_str("Vec"),
            Self::Vector(dimension) => write!(f, "Vec<{dimension}>"),
            Self::List(element) if **element == Self::Nothing => f.write_str("[]"),
            Self::List(element) => write!(f, "[{element}]"),
            Self::Map(key, _) if **key == Self::Nothing => f.write_str("[:]"),
            Self::Map(key, value) => write!(f, "[{key}: {value}]"),
            Self::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|field| format!("{}: {}", field.name(), field.ty())).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
            Self::Object(name) => f.write_str(name.as_str()),
            Self::Task => f.write_str("Task"),
            Self::Nothing => f.write_str("nothing"),
            Self::None => f.write_str("none"),
            Self::Unknown => f.write_str("?"),
        }
    }
}
