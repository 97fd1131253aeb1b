//! A field of a library's struct: its description, and how its value lies in the struct's bytes.

use std::ops::Range;

use sdl_sim::{Dimension, Fault, Field, Type, Value};

use crate::abi::{self, SdlField};
use crate::raw::{read_text, read_texts};

/// A field, and where it lies in an object.
pub struct Slot {
    /// The field as scripts see it.
    pub field: Field,
    pub(crate) bytes: Range<usize>,
    encoding: Encoding,
}

/// The types that a library's field can have.
#[derive(Clone, Copy)]
pub enum Encoding {
    Number(Dimension),
    Vector(Dimension),
    Integer,
    Bool,
    Text,
}

impl Slot {
    /// Checks a field's description. `defaults` is the struct that each object starts as.
    ///
    /// # Safety
    ///
    /// The pointers in `raw` are as the header says.
    pub(crate) unsafe fn read(raw: &SdlField, defaults: &[u8]) -> Result<Self, Fault> {
        // SAFETY: the caller promises that each is null or a C string.
        let [name, unit, doc] = [raw.name, raw.unit, raw.doc].map(|pointer| unsafe { read_text(pointer) });
        let refusal = |reason: &str| Fault::from(format!("`{name}` {reason}"));
        let (ty, size) = match raw.kind {
            abi::NUMBER => (Type::FLOAT, 8),
            abi::VECTOR => (Type::Vector(Dimension::NONE), 24),
            abi::INTEGER => (Type::Int, 8),
            abi::BOOL => (Type::Bool, 1),
            abi::TEXT => (Type::String, raw.bytes.max(1)),
            _ => return Err(refusal("is of an unknown kind")),
        };
        let bytes = raw.offset..raw.offset.saturating_add(size);
        // The integrator addresses floats as whole words. All else is read as bytes, and may lie anywhere.
        let is_aligned = !holds_floats(raw) || raw.offset.is_multiple_of(8);
        if raw.bytes != size || !is_aligned || bytes.end > defaults.len() {
            return Err(refusal(&format!("is `{ty}`, and must be {size} bytes inside the struct")));
        }

        let mut field = if is_param(raw) { Field::param(&name, ty) } else { Field::state(&name, ty) }.doc(&doc);
        if !unit.is_empty() {
            field = field.unit(&unit).map_err(|fault| fault.within(format_args!("`{name}`")))?;
        }
        if !is_param(raw) || raw.flags & abi::READ_ONLY != 0 {
            field = field.read_only();
        }
        field = with_role(field, raw).map_err(refusal)?;
        let encoding = Encoding::of(&field)?;
        if raw.flags & abi::REQUIRED == 0 {
            field = field.default(encoding.read(&defaults[bytes.clone()]));
        }
        if raw.low < raw.high {
            field = match raw.kind {
                abi::INTEGER => field.range(raw.low as i64..=raw.high as i64),
                _ => field.range(raw.low..=raw.high),
            };
        }
        if !raw.choices.is_null() {
            // SAFETY: the caller promises that the list ends with a null pointer.
            field = field.one_of(unsafe { read_texts(raw.choices) });
        }
        Ok(Self { field, bytes, encoding })
    }

    /// A number or a vector that lies in these words.
    pub fn in_words(field: Field, words: Range<usize>) -> Self {
        let encoding = match *field.ty() {
            Type::Vector(dimension) => Encoding::Vector(dimension),
            Type::Number(dimension) => Encoding::Number(dimension),
            _ => Encoding::Number(Dimension::NONE),
        };
        Self { field, bytes: 8 * words.start..8 * words.end, encoding }
    }

    /// The words of a number or a vector.
    pub fn words(&self) -> Range<usize> {
        self.bytes.start / 8..self.bytes.end / 8
    }

    /// Reads the field of an object.
    pub fn get(&self, object: &[f64]) -> Value {
        self.encoding.read(&bytemuck::cast_slice(object)[self.bytes.clone()])
    }

    /// Writes the field of an object. Gives `None` if the value does not fit.
    pub fn set(&self, object: &mut [f64], value: &Value) -> Option<()> {
        self.encoding.write(&mut bytemuck::cast_slice_mut(object)[self.bytes.clone()], value)
    }
}

fn is_param(raw: &SdlField) -> bool {
    raw.flags & (abi::PARAM | abi::REQUIRED) != 0
}

fn holds_floats(raw: &SdlField) -> bool {
    raw.kind == abi::NUMBER || raw.kind == abi::VECTOR
}

/// Makes a field a state or a port, as its flags say. An error is the end of a sentence that starts with its name.
fn with_role(field: Field, raw: &SdlField) -> Result<Field, &'static str> {
    let role = raw.flags & (abi::STATE | abi::INPUT | abi::OUTPUT);
    if role == 0 {
        Ok(field)
    } else if !holds_floats(raw) {
        Err("is no number or vector, and so cannot be a state or a port")
    } else if role == abi::STATE || role == abi::STATE | abi::OUTPUT {
        Ok(field.integrated())
    } else if role == abi::INPUT && !is_param(raw) {
        Ok(field.input())
    } else if role == abi::OUTPUT && !is_param(raw) {
        Ok(field.output())
    } else {
        Err("is a port, and so can be nothing else")
    }
}

impl Encoding {
    pub fn of(field: &Field) -> Result<Self, Fault> {
        match field.ty() {
            Type::Number(dimension) => Ok(Self::Number(*dimension)),
            Type::Vector(dimension) => Ok(Self::Vector(*dimension)),
            Type::Int => Ok(Self::Integer),
            Type::Bool => Ok(Self::Bool),
            Type::String => Ok(Self::Text),
            other => Err(format!("`{}` is `{other}`, which a library's type cannot hold", field.name()).into()),
        }
    }

    fn read(self, bytes: &[u8]) -> Value {
        match self {
            Self::Number(dimension) => Value::number(bytemuck::pod_read_unaligned(bytes), dimension),
            Self::Vector(dimension) => Value::Vector(bytemuck::pod_read_unaligned::<[f64; 3]>(bytes).into(), dimension),
            Self::Integer => Value::Int(bytemuck::pod_read_unaligned(bytes)),
            Self::Bool => Value::Bool(bytes[0] != 0),
            Self::Text => {
                let before_zero = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
                Value::from(&*String::from_utf8_lossy(before_zero))
            }
        }
    }

    /// Gives `None` for a value of another type, and for a text that leaves no room for its closing zero or holds one.
    pub fn write(self, bytes: &mut [u8], value: &Value) -> Option<()> {
        match (self, value) {
            (Self::Number(_), number) => bytes.copy_from_slice(&number.as_f64()?.to_ne_bytes()),
            (Self::Vector(_), Value::Vector(vector, _)) => {
                bytes.copy_from_slice(bytemuck::bytes_of(&<[f64; 3]>::from(*vector)));
            }
            (Self::Integer, Value::Int(number)) => bytes.copy_from_slice(&number.to_ne_bytes()),
            (Self::Bool, Value::Bool(flag)) => bytes[0] = u8::from(*flag),
            (Self::Text, Value::String(text)) if text.len() < bytes.len() && !text.contains('\0') => {
                bytes.fill(0);
                bytes[..text.len()].copy_from_slice(text.as_bytes());
            }
            (Self::Vector(_) | Self::Integer | Self::Bool | Self::Text, _) => return None,
        }
        Some(())
    }
}
