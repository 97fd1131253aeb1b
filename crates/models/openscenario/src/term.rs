//! The value of an attribute, both as SDL text and as what it comes to with the parameters' present values.

use std::cell::Cell;
use std::rc::Rc;

use sdl::{Fault, Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Float(f64),
    Int(i64),
    Bool(bool),
    Text(String),
}

/// How tightly the outermost operator of some SDL text binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

/// Stands for a top-level parameter, and says whether its value has been built into the SDL text.
pub type Input = Rc<Cell<bool>>;

#[derive(Clone)]
pub struct Term {
    pub code: String,
    pub binding: Binding,
    pub value: Constant,
    /// The parameters that `code` names.
    pub inputs: Vec<Input>,
    pub is_literal: bool,
}

/// In bytes. Local parameters are written out wherever they are used, so a few of them can make a huge text.
const LONGEST_CODE: usize = 20_000;

impl Constant {
    pub fn to_value(&self) -> Value {
        match self {
            Self::Float(number) => Value::from(*number),
            Self::Int(number) => Value::from(*number),
            Self::Bool(flag) => Value::from(*flag),
            Self::Text(text) => Value::from(text.as_str()),
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Float(_) => Type::FLOAT,
            Self::Int(_) => Type::Int,
            Self::Bool(_) => Type::Bool,
            Self::Text(_) => Type::String,
        }
    }

    fn as_text(&self) -> String {
        match self {
            Self::Float(number) => number.to_string(),
            Self::Int(number) => number.to_string(),
            Self::Bool(flag) => flag.to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

/// A text as an SDL literal.
pub fn quoted(text: &str) -> String {
    format!("{:#}", Value::from(text))
}

impl Term {
    pub fn literal(value: Constant) -> Self {
        let code = match &value {
            // Adding zero turns -0 into 0.
            Constant::Float(number) => format!("{:?}", number + 0.0),
            Constant::Text(text) => quoted(text),
            Constant::Int(_) | Constant::Bool(_) => value.as_text(),
        };
        let binding = if code.starts_with('-') { Binding::Sign } else { Binding::Atom };
        Self { code, binding, value, inputs: Vec::new(), is_literal: true }
    }

    pub fn float(number: f64) -> Self {
        Self::literal(Constant::Float(number))
    }

    pub fn named(name: &str, value: Constant, inputs: Vec<Input>) -> Self {
        Self { code: name.into(), binding: Binding::Atom, value, inputs, is_literal: false }
    }

    pub fn made_of(parts: &[&Self], code: String, binding: Binding, value: Constant) -> Result<Self, Fault> {
        if code.len() > LONGEST_CODE {
            let message = format!("with its parameters written out, this is over the limit of {LONGEST_CODE} bytes");
            return Err(message.into());
        }
        let inputs = parts.iter().flat_map(|part| part.inputs.clone()).collect();
        Ok(Self { code, binding, value, inputs, is_literal: false })
    }

    /// Its text, as the operand of an operator that binds so tightly.
    pub fn within(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.code) } else { self.code.clone() }
    }

    /// Its value, which decides what SDL text is written. Another value of its parameters then needs another import.
    pub fn fixed(&self) -> &Constant {
        for input in &self.inputs {
            input.set(true);
        }
        &self.value
    }

    pub fn fixed_text(&self) -> String {
        self.fixed().as_text()
    }

    /// Its value if it is a number, and else 0.
    pub fn number(&self) -> f64 {
        match self.value {
            Constant::Float(number) => number,
            Constant::Int(number) => number as f64,
            Constant::Bool(_) | Constant::Text(_) => 0.0,
        }
    }

    /// Whether it is this number, whatever the parameters are.
    pub fn is_always(&self, number: f64) -> bool {
        self.inputs.is_empty() && self.number() == number
    }

    /// An `Int` or a `Float`. A text is read as one.
    pub fn into_number(self) -> Result<Self, Fault> {
        if matches!(self.value, Constant::Float(_) | Constant::Int(_)) {
            return Ok(self);
        }
        let text = self.fixed_text();
        // Whole numbers stay small, so that no product of a few of them overflows.
        if let Ok(whole) = text.trim().parse::<i32>() {
            return Ok(Self::literal(Constant::Int(whole.into())));
        }
        match text.trim().parse::<f64>() {
            Ok(number) if !number.is_nan() => Ok(Self::float(number)),
            _ => Err(format!("expected a number, found {}", quoted(&text)).into()),
        }
    }

    pub fn into_float(self) -> Result<Self, Fault> {
        let term = self.into_number()?;
        let value = Constant::Float(term.number());
        Ok(if term.is_literal { Self::literal(value) } else { Self { value, ..term } })
    }

    pub fn into_int(self) -> Result<Self, Fault> {
        let term = self.into_number()?;
        let whole = Constant::Int(term.number().round() as i64);
        match term.value {
            Constant::Float(number) if term.is_literal && number.fract() == 0.0 => Ok(Self::literal(whole)),
            Constant::Float(number) if term.is_literal => {
                Err(format!("expected a whole number, found {number}").into())
            }
            Constant::Float(_) => Self::made_of(&[&term], format!("round({})", term.code), Binding::Atom, whole),
            _ => Ok(term),
        }
    }

    pub fn into_bool(self) -> Result<Self, Fault> {
        if matches!(self.value, Constant::Bool(_)) {
            return Ok(self);
        }
        let text = self.fixed_text();
        match text.trim().to_lowercase().as_str() {
            "true" | "1" => Ok(Self::literal(Constant::Bool(true))),
            "false" | "0" => Ok(Self::literal(Constant::Bool(false))),
            _ => Err(format!("expected `true` or `false`, found {}", quoted(&text)).into()),
        }
    }

    pub fn into_text(self) -> Self {
        if matches!(self.value, Constant::Text(_)) { self } else { Self::literal(Constant::Text(self.fixed_text())) }
    }

    /// Converts it to the type of another value.
    pub fn into_type_of(self, other: &Constant) -> Result<Self, Fault> {
        match other {
            Constant::Float(_) => self.into_float(),
            Constant::Int(_) => self.into_int(),
            Constant::Bool(_) => self.into_bool(),
            Constant::Text(_) => Ok(self.into_text()),
        }
    }

    /// A number as a quantity in SDL. That is a product, or binds more tightly.
    pub fn with_unit(&self, unit: &str) -> String {
        if self.is_literal && self.number().is_finite() {
            return format!("{} {unit}", self.code.trim_end_matches(".0"));
        }
        format!("{} * 1 {unit}", self.within(Binding::Product))
    }
}
