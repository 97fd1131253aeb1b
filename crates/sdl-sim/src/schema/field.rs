//! A named, typed value: an object's parameter or field, a record's field, or a function's parameter.

use std::fmt;
use std::ops::RangeInclusive;

use ecow::EcoString;

use crate::engine::{Datum, Style, show};
use crate::{Dimension, Fault, Role, Type, Value};

/// Describes a parameter or a field.
///
/// ```
/// # use sdl_sim::{self as sdl, Field, Type};
/// let reach = Field::param("reach", Type::FLOAT).unit("m")?.default(3.0).range(0.0..=10.0);
/// assert_eq!(reach.to_string(), "reach: m = 3 m in 0 m..=10 m");
/// # Ok::<(), sdl::Fault>(())
/// ```
#[derive(Clone, Debug)]
pub struct Field {
    name: EcoString,
    ty: Type,
    doc: EcoString,
    initial: Initial,
    domain: Option<Domain>,
    is_param: bool,
    is_writable: bool,
    is_file: bool,
    is_structural: bool,
    role: Option<Role>,
}

#[derive(Clone, Debug)]
enum Initial {
    Missing,
    Constant(Value),
    /// Whoever creates the object fills it in afterwards. The text says how, for the reader.
    Computed(EcoString),
}

/// The values that a parameter may take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// From the first to the second, both included.
    Range(Value, Value),
    /// One of these.
    Choices(Vec<Value>),
}

impl Field {
    /// A parameter. It is required until it has a [`default`](Self::default).
    pub fn param(name: &str, ty: Type) -> Self {
        let (name, doc) = (name.into(), EcoString::new());
        Self {
            name,
            ty,
            doc,
            initial: Initial::Missing,
            domain: None,
            is_param: true,
            is_writable: true,
            is_file: false,
            is_structural: false,
            role: None,
        }
    }

    /// A field that `create` cannot set. It starts at its default, or else at zero.
    pub fn state(name: &str, ty: Type) -> Self {
        Self { is_param: false, ..Self::param(name, ty) }
    }

    /// Says what it is for.
    #[must_use]
    pub fn doc(self, doc: &str) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Gives its numbers the dimension of `unit`. They are still held in SI.
    pub fn unit(self, unit: &str) -> Result<Self, Fault> {
        let dimension: Dimension = unit.parse()?;
        if !self.ty.holds(&|ty| matches!(ty, Type::Number(_) | Type::Vector(_))) {
            return Err(format!("`{}` is `{}`, which cannot have a unit", self.name, self.ty).into());
        }
        let ty = self.ty.map(&|ty| match ty {
            Type::Number(_) => Type::Number(dimension),
            Type::Vector(_) => Type::Vector(dimension),
            _ => ty.clone(),
        });
        Ok(self.with_type(ty))
    }

    /// Restricts its handles to objects of one type.
    #[must_use]
    pub fn of(self, type_name: &str) -> Self {
        let ty = self.ty.map(&|ty| if let Type::Object(_) = ty { Type::object(type_name) } else { ty.clone() });
        self.with_type(ty)
    }

    /// Gives it a default, in SI.
    #[must_use]
    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { initial: Initial::Constant(self.typed(value.into())), ..self }
    }

    /// Restricts it to a range, in SI.
    #[must_use]
    pub fn range<T: Into<Value>>(self, range: RangeInclusive<T>) -> Self {
        let (low, high) = range.into_inner();
        Self { domain: Some(Domain::Range(self.typed(low.into()), self.typed(high.into()))), ..self }
    }

    /// Restricts it to some choices.
    #[must_use]
    pub fn one_of<T: Into<Value>>(self, choices: impl IntoIterator<Item = T>) -> Self {
        let choices = choices.into_iter().map(|choice| self.typed(choice.into())).collect();
        Self { domain: Some(Domain::Choices(choices)), ..self }
    }

    /// Keeps scripts and hosts from writing it once the object exists.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
    }

    /// Makes it optional, with a default that `init` works out. `how` tells the reader.
    #[must_use]
    pub fn computed(self, how: &str) -> Self {
        Self { initial: Initial::Computed(how.into()), ..self }
    }

    /// Marks it as the path of a data file, which is relative to the script that gives it.
    #[must_use]
    pub fn file(self) -> Self {
        Self { is_file: true, ..self }
    }

    /// Makes an order of battle give this handle in `create`, and not afterwards. It must never lead round in a cycle.
    #[must_use]
    pub fn structural(self) -> Self {
        Self { is_structural: true, ..self }
    }

    /// Makes it a state of a continuous type. `create` can give a state its first value, and a script can write it.
    #[must_use]
    pub fn integrated(self) -> Self {
        let initial = match self.initial {
            Initial::Missing if !self.is_param => Initial::Constant(Datum::zero(&self.ty).to_value(&self.ty)),
            initial => initial,
        };
        let is_writable = self.is_writable || !self.is_param;
        Self { role: Some(Role::State), is_param: true, is_writable, initial, ..self }
    }

    /// Makes it an input, which can be written.
    #[must_use]
    pub fn input(self) -> Self {
        Self { role: Some(Role::Input), is_writable: true, ..self }
    }

    /// Makes it an output.
    #[must_use]
    pub fn output(self) -> Self {
        Self { role: Some(Role::Output), ..self }
    }

    /// What it is for, if it is a state or a port.
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    /// A value as the field would hold it, or why it cannot.
    pub fn admit(&self, value: &Value) -> Result<Value, Fault> {
        let datum = Datum::from_value(value, &self.ty, &|_, _| true);
        let datum = datum.map_err(|fault| fault.within(format_args!("`{}`", self.name)))?;
        self.check(&datum).map(|()| datum.to_value(&self.ty))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// What it is for.
    pub fn description(&self) -> &str {
        &self.doc
    }

    /// Its default, if that is a constant.
    pub fn default_value(&self) -> Option<&Value> {
        if let Initial::Constant(value) = &self.initial { Some(value) } else { None }
    }

    /// How its default is worked out, if that is no constant.
    #[doc(hidden)]
    pub fn computation(&self) -> Option<&str> {
        if let Initial::Computed(how) = &self.initial { Some(how) } else { None }
    }

    /// The values that it may take, if not all of its type.
    pub fn domain(&self) -> Option<&Domain> {
        self.domain.as_ref()
    }

    /// Whether `create` can set it.
    pub fn is_param(&self) -> bool {
        self.is_param
    }

    /// Whether `create` must set it.
    pub fn is_required(&self) -> bool {
        self.is_param && matches!(self.initial, Initial::Missing)
    }

    /// Whether it can be assigned.
    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    #[doc(hidden)]
    pub fn is_file(&self) -> bool {
        self.is_file
    }

    #[doc(hidden)]
    pub fn is_structural(&self) -> bool {
        self.is_structural
    }

    /// Whether an object may store this in the field.
    #[doc(hidden)]
    #[inline]
    pub fn check(&self, datum: &Datum) -> Result<(), Fault> {
        if self.domain.is_none() && matches!(self.ty, Type::Int | Type::Bool | Type::String) {
            Ok(())
        } else if datum.holds_nan(&self.ty) {
            Err(self.nan_fault())
        } else {
            self.check_domain(datum)
        }
    }

    #[doc(hidden)]
    pub fn nan_fault(&self) -> Fault {
        Fault::from(format!("cannot store NaN in `{}`", self.name))
            .hint("NaN comes from 0 / 0, inf - inf, or a function given a number outside its range")
    }

    #[doc(hidden)]
    pub fn check_domain(&self, datum: &Datum) -> Result<(), Fault> {
        let Some(domain) = &self.domain else { return Ok(()) };
        let value = datum.to_value(&self.ty);
        if domain.contains(&value) {
            return Ok(());
        }
        // Rounded to the usual digits, a value just outside a range would look like its end.
        let (domain_text, mut given) = (domain.to_string(), value.to_string());
        if domain_text.contains(&given) {
            given.clear();
            show(&mut given, &value, Style::Exact, &|_| EcoString::new());
        }
        let fault = Fault::from(format!("`{}` must be in {domain_text}, but is given {given}", self.name));
        let choices = if let Domain::Choices(choices) = domain {
            choices.iter().map(Value::to_string).collect()
        } else {
            Vec::new()
        };
        Err(if self.ty == Type::String {
            fault.offer(&value.to_string(), choices.iter().map(String::as_str))
        } else {
            fault
        })
    }

    /// Finds the mistakes that a builder cannot, since it is told one thing at a time.
    pub(crate) fn verify_all(fields: &[Self]) -> Result<(), Fault> {
        fields.iter().enumerate().try_for_each(|(index, field)| {
            if fields[..index].iter().any(|earlier| earlier.name == field.name) {
                return Err(format!("it has two fields named `{}`", field.name).into());
            }
            field.verify()
        })
    }

    fn verify(&self) -> Result<(), Fault> {
        verify_name(&self.name)?;
        let mut innermost = &self.ty;
        while let Type::List(element) = innermost {
            innermost = element;
        }
        if let Type::Record(fields) = innermost {
            Self::verify_all(fields).map_err(|fault| fault.within(format_args!("`{}`", self.name)))?;
        }
        let admit = |value| {
            let datum = Datum::from_value(value, &self.ty, &|_, _| false);
            datum.map_err(|fault| Fault::from(format!("`{}`: {fault}", self.name)))
        };
        match &self.domain {
            Some(Domain::Range(..)) if !matches!(self.ty, Type::Int | Type::Number(_)) => {
                return Err(format!("`{}` is `{}`, which cannot have a range", self.name, self.ty).into());
            }
            Some(Domain::Range(low, high)) => _ = (admit(low)?, admit(high)?),
            Some(Domain::Choices(choices)) => choices.iter().try_for_each(|choice| admit(choice).map(drop))?,
            None => {}
        }
        self.default_value().map_or(Ok(()), |value| self.check(&admit(value)?))
    }

    /// Gives a bare number this field's dimension. A value that does not fit is left for `verify` to report.
    fn typed(&self, value: Value) -> Value {
        Datum::from_value(&value, &self.ty, &|_, _| false).map_or(value, |datum| datum.to_value(&self.ty))
    }
}

/// Refuses what a script could not write. Which characters beyond ASCII make a name is left to the lexer.
pub(crate) fn verify_name(name: &str) -> Result<(), Fault> {
    let fits = |character: char| character == '_' || character.is_ascii_alphanumeric() || !character.is_ascii();
    if name.starts_with(|first: char| !first.is_numeric()) && name.chars().all(fits) {
        return Ok(());
    }
    Err(format!("`{name}` is not a name: use letters, digits and `_`, and no digit first").into())
}

/// Records with the same names and types are the same type, whatever their defaults.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.ty == other.ty
    }
}

/// As a script would declare it: `name: type = default in domain`.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.role, &self.ty) {
            (Some(role), Type::Record(_)) => write!(f, "{}: {role:?}", self.name)?,
            _ => write!(f, "{}: {}", self.name, self.ty)?,
        }
        match &self.initial {
            Initial::Constant(value) => write!(f, " = {value}")?,
            Initial::Computed(how) if !how.is_empty() => write!(f, " = {how}")?,
            _ => {}
        }
        self.domain.iter().try_for_each(|domain| write!(f, " in {domain}"))
    }
}

impl Domain {
    fn contains(&self, value: &Value) -> bool {
        match (self, value) {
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
