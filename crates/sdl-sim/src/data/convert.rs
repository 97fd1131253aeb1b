//! Rust types that scripts can hold.

use std::collections::BTreeMap;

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

    /// A number, a `Bool`, a handle or a vector, as the words of a register. That is much faster than a `Value`.
    #[doc(hidden)]
    #[inline(always)]
    fn in_registers(&self) -> Option<[u64; 3]> {
        None
    }

    /// Its size in a model library's object, or 0 if it cannot be in one.
    #[doc(hidden)]
    const WORDS: usize = 0;
    /// Reads it from the first of these words, and moves the slice past them.
    #[doc(hidden)]
    fn unpack(_words: &mut &[f64]) -> Option<Self> {
        None
    }
    /// Writes it in the same way. Gives `None` if it does not fit.
    #[doc(hidden)]
    fn pack(&self, _words: &mut &mut [f64]) -> Option<()> {
        None
    }
}

/// The room for a `String` in a model library's object, its closing zero included.
pub const TEXT_WORDS: usize = 32;

/// Reads an integer from a table's cell. Spreadsheets and pandas often write one as `2.0`.
pub fn integer_in_a_cell(text: &str) -> Option<i64> {
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    decimals.bytes().all(|digit| digit == b'0').then(|| whole.parse().ok())?
}

#[inline(always)]
fn take_words<const N: usize>(words: &mut &[f64]) -> Option<[f64; N]> {
    words.split_off(..N)?.first_chunk().copied()
}

#[inline(always)]
fn put_words<const N: usize>(packed: [f64; N], words: &mut &mut [f64]) -> Option<()> {
    words.split_off_mut(..N)?.copy_from_slice(&packed);
    Some(())
}

impl Data for i64 {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::Int)
    }

    fn to_value(&self) -> Value {
        Value::Int(*self)
    }

    #[inline(always)]
    fn in_registers(&self) -> Option<[u64; 3]> {
        Some([*self as u64, 0, 0])
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Int(number) = value { Some(number) } else { None }
    }

    const WORDS: usize = 1;

    #[inline(always)]
    fn unpack(words: &mut &[f64]) -> Option<Self> {
        take_words(words).map(|[word]| word.to_bits() as i64)
    }

    #[inline(always)]
    fn pack(&self, words: &mut &mut [f64]) -> Option<()> {
        put_words([f64::from_bits(*self as u64)], words)
    }
}

/// The other integers convert through `i64`. One that is too large for that becomes its greatest value.
macro_rules! integers {
    ($($rust:ty),*) => {$(
        impl Data for $rust {
            fn ty() -> Result<Type, Fault> {
                Ok(Type::Int)
            }

            fn to_value(&self) -> Value {
                Value::Int(i64::try_from(*self).unwrap_or(i64::MAX))
            }

            #[inline(always)]
            fn in_registers(&self) -> Option<[u64; 3]> {
                i64::try_from(*self).ok()?.in_registers()
            }

            fn from_value(value: Value) -> Option<Self> {
                Self::try_from(i64::from_value(value)?).ok()
            }
        }
    )*};
}

integers!(i32, u32, u64, usize);

impl Data for f64 {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::FLOAT)
    }

    fn to_value(&self) -> Value {
        Value::Float(*self)
    }

    #[inline(always)]
    fn in_registers(&self) -> Option<[u64; 3]> {
        Some([self.to_bits(), 0, 0])
    }

    fn from_value(value: Value) -> Option<Self> {
        value.as_f64()
    }

    const WORDS: usize = 1;

    #[inline(always)]
    fn unpack(words: &mut &[f64]) -> Option<Self> {
        take_words(words).map(|[word]| word)
    }

    #[inline(always)]
    fn pack(&self, words: &mut &mut [f64]) -> Option<()> {
        put_words([*self], words)
    }
}

impl Data for bool {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::Bool)
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    #[inline(always)]
    fn in_registers(&self) -> Option<[u64; 3]> {
        Some([u64::from(*self), 0, 0])
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Bool(flag) = value { Some(flag) } else { None }
    }

    const WORDS: usize = 1;

    #[inline(always)]
    fn unpack(words: &mut &[f64]) -> Option<Self> {
        // A C `bool` is the first byte of its word.
        take_words(words).map(|[word]| word.to_ne_bytes()[0] != 0)
    }

    #[inline(always)]
    fn pack(&self, words: &mut &mut [f64]) -> Option<()> {
        put_words([f64::from_ne_bytes([(*self).into(), 0, 0, 0, 0, 0, 0, 0])], words)
    }
}

impl Data for String {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::String)
    }

    fn to_value(&self) -> Value {
        self.as_str().into()
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::String(text) = value { Some(text.into()) } else { None }
    }

    const WORDS: usize = TEXT_WORDS;

    #[inline(always)]
    fn unpack(words: &mut &[f64]) -> Option<Self> {
        let bytes = take_words::<TEXT_WORDS>(words)?.map(f64::to_ne_bytes);
        Some(Self::from_utf8_lossy(bytes.as_flattened()).trim_end_matches('\0').into())
    }

    #[inline(always)]
    fn pack(&self, words: &mut &mut [f64]) -> Option<()> {
        // C needs a closing zero, and would end the text at an earlier one.
        if self.len() >= 8 * TEXT_WORDS || self.contains('\0') {
            return None;
        }
        let mut bytes = [[0; 8]; TEXT_WORDS];
        bytes.as_flattened_mut()[..self.len()].copy_from_slice(self.as_bytes());
        put_words(bytes.map(f64::from_ne_bytes), words)
    }
}

impl Data for Vec3 {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::Vector(Dimension::NONE))
    }

    fn to_value(&self) -> Value {
        Value::Vector(*self, Dimension::NONE)
    }

    #[inline(always)]
    fn in_registers(&self) -> Option<[u64; 3]> {
        Some([self.x.to_bits(), self.y.to_bits(), self.z.to_bits()])
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Vector(vector, _) = value { Some(vector) } else { None }
    }

    const WORDS: usize = 3;

    #[inline(always)]
    fn unpack(words: &mut &[f64]) -> Option<Self> {
        take_words::<3>(words).map(Self::from)
    }

    #[inline(always)]
    fn pack(&self, words: &mut &mut [f64]) -> Option<()> {
        put_words([self.x, self.y, self.z], words)
    }
}

impl Data for () {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::Nothing)
    }

    fn to_value(&self) -> Value {
        Value::None
    }

    fn from_value(_: Value) -> Option<Self> {
        Some(())
    }
}

impl Data for Handle {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::object("Object"))
    }

    fn to_value(&self) -> Value {
        Value::Handle(*self)
    }

    fn from_value(value: Value) -> Option<Self> {
        if let Value::Handle(handle) = value { Some(handle) } else { None }
    }
}

impl Data for Option<Handle> {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::object("Object"))
    }

    fn to_value(&self) -> Value {
        self.map_or(Value::None, Value::Handle)
    }

    #[inline(always)]
    fn in_registers(&self) -> Option<[u64; 3]> {
        Some([self.map_or(0, Handle::bits), 0, 0])
    }

    fn from_value(value: Value) -> Option<Self> {
        if value == Value::None { Some(None) } else { Handle::from_value(value).map(Some) }
    }
}

impl<T: Data> Data for Vec<T> {
    fn ty() -> Result<Type, Fault> {
        T::ty().map(Type::list)
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.into_iter().map(T::from_value).collect()
    }
}

/// A script gets the entries in the order of their keys. `Value::Map` can keep any other order.
impl<K: Data + Ord, V: Data> Data for BTreeMap<K, V> {
    fn ty() -> Result<Type, Fault> {
        Ok(Type::map_of(K::ty()?, V::ty()?))
    }

    fn to_value(&self) -> Value {
        Value::Map(self.iter().map(|(key, value)| (key.to_value(), value.to_value())).collect())
    }

    fn from_value(value: Value) -> Option<Self> {
        let Value::Map(entries) = value else { return None };
        entries.into_iter().map(|(key, value)| Some((K::from_value(key)?, V::from_value(value)?))).collect()
    }
}
