//! Rust types that scripts can hold.

use crate::{Dimension, Fault, Handle, Type, Value, Vec3};

/// A Rust type that can be a parameter, a field, an argument or a result.
///
/// `#[derive(Data)]` makes a struct a record in scripts. Its fields take `#[param(default = …, unit = "…")]`.
pub trait Data: Sized {
    /// Its type in a script, with no unit.
    fn ty() -> Result<Type, Fault>;
    /// Converts it to a value.
    fn to_value(&self) -> Value;
    /// Converts a value, if it fits.
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! data {
    ($rust:ty, $ty:expr, |$this:ident| $to_value:expr, |$value:ident| $from_value:expr) => {
        impl Data for $rust {
            fn ty() -> Result<Type, Fault> {
                Ok($ty)
            }
            fn to_value(&self) -> Value {
                let $this = self;
                $to_value
            }
            fn from_value($value: Value) -> Option<Self> {
                $from_value
            }
        }
    };
}

macro_rules! integers {
    ($($rust:ty),*) => {$(
        data!($rust, Type::Int, |number| Value::Int(i64::try_from(*number).unwrap_or(i64::MAX)), |value| match value {
            Value::Int(number) => Self::try_from(number).ok(),
            _ => None,
        });
    )*};
}

integers!(i32, i64, u32, u64, usize);
data!(f64, Type::FLOAT, |number| Value::Float(*number), |value| value.as_f64());
data!((), Type::Nothing, |_nothing| Value::None, |_value| Some(()));
data!(bool, Type::Bool, |flag| Value::Bool(*flag), |value| match value {
    Value::Bool(flag) => Some(flag),
    _ => None,
});
data!(String, Type::String, |text| text.as_str().into(), |value| match value {
    Value::String(text) => Some(text.into()),
    _ => None,
});
data!(Vec3, Type::Vector(Dimension::NONE), |vector| Value::Vector(*vector, Dimension::NONE), |value| match value {
    Value::Vector(vector, _) => Some(vector),
    _ => None,
});
data!(Handle, Type::object("Object"), |handle| Value::Handle(*handle), |value| match value {
    Value::Handle(handle) => Some(handle),
    _ => None,
});
data!(
    Option<Handle>,
    Type::object("Object"),
    |handle| handle.map_or(Value::None, Value::Handle),
    |value| match value {
        Value::None => Some(None),
        _ => Handle::from_value(value).map(Some),
    }
);

impl<T: Data> Data for Vec<T> {
    fn ty() -> Result<Type, Fault> {
        T::ty().map(Type::list)
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: Value) -> Option<Self> {
        match value {
            Value::List(items) => items.into_iter().map(T::from_value).collect(),
            _ => None,
        }
    }
}
