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

    /// Its size in a model library's object, or 0 if it cannot be in one.
    #[doc(hidden)]
    const WORDS: usize = 0;
    /// Takes its words off the front.
    #[doc(hidden)]
    fn unpack(_words: &mut &[f64]) -> Option<Self> {
        None
    }
    #[doc(hidden)]
    fn pack(&self, _words: &mut &mut [f64]) -> Option<()> {
        None
    }
}

/// The room for a `String` in a model library's object, its closing zero included.
pub const TEXT_WORDS: usize = 32;

macro_rules! data {
    ($rust:ty, $ty:expr, |$this:ident| $to_value:expr, |$value:ident| $from_value:expr $(, $words:expr, $unpack:expr, $pack:expr)?) => {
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
            $(
                const WORDS: usize = $words;
                #[inline(always)]
                fn unpack(words: &mut &[f64]) -> Option<Self> {
                    let unpack: fn([f64; $words]) -> Self = $unpack;
                    Some(unpack(*words.split_off(..$words)?.first_chunk()?))
                }
                #[inline(always)]
                fn pack(&self, words: &mut &mut [f64]) -> Option<()> {
                    let pack: fn(&Self) -> Option<[f64; $words]> = $pack;
                    pack(self).and_then(|packed| words.split_off_mut(..$words).map(|own| own.copy_from_slice(&packed)))
                }
            )?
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

integers!(i32, u32, u64, usize);
data!(
    i64,
    Type::Int,
    |number| Value::Int(*number),
    |value| if let Value::Int(number) = value { Some(number) } else { None },
    1,
    |[word]| word.to_bits() as i64,
    |&number| Some([f64::from_bits(number as u64)])
);
data!(f64, Type::FLOAT, |number| Value::Float(*number), |value| value.as_f64(), 1, |[word]| word, |&number| Some([
    number
]));
data!((), Type::Nothing, |_nothing| Value::None, |_value| Some(()));
data!(
    bool,
    Type::Bool,
    |flag| Value::Bool(*flag),
    |value| if let Value::Bool(flag) = value { Some(flag) } else { None },
    1,
    |[word]| word.to_ne_bytes()[0] != 0,
    |&flag| Some([f64::from_ne_bytes([flag.into(), 0, 0, 0, 0, 0, 0, 0])])
);
data!(
    String,
    Type::String,
    |text| text.as_str().into(),
    |value| if let Value::String(text) = value { Some(text.into()) } else { None },
    TEXT_WORDS,
    |words| String::from_utf8_lossy(words.map(f64::to_ne_bytes).as_flattened()).trim_end_matches('\0').into(),
    |text| {
        let mut words = [[0; 8]; TEXT_WORDS];
        words.as_flattened_mut()[..8 * TEXT_WORDS - 1].get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        (!text.contains('\0')).then(|| words.map(f64::from_ne_bytes))
    }
);
data!(
    Vec3,
    Type::Vector(Dimension::NONE),
    |vector| Value::Vector(*vector, Dimension::NONE),
    |value| if let Value::Vector(vector, _) = value { Some(vector) } else { None },
    3,
    Vec3::from,
    |&vector| Some(vector.into())
);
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
