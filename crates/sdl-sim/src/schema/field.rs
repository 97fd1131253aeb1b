//! A named, typed value: an object's parameter or field, a record's field, or a function's parameter.

use std::fmt;
use std::ops::RangeInclusive;

use ecow::EcoString;

use crate::engine::{Datum, Style, show};
use crate::{Dimension, Domain, Fault, Role, Type, Value};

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
    rule: Option<Rule>,
    is_param: bool,
    is_writable: bool,
    is_file: bool,
    is_structural: bool,
    role: Option<Role>,
    /// A type and one of its fields. See [`Field::or_field_of`].
    source: Option<(&'static str, &'static str)>,
    is_result_type: bool,
}

type Rule = fn(&Value) -> Result<(), Fault>;

#[derive(Clone, Debug)]
enum Initial {
    Missing,
    Constant(Value),
    /// The object's `init` or a script's constructor computes it. The text says how, for the documentation.
    Computed(EcoString),
}

impl Field {
    /// A parameter. It is required until it has a [`default`](Self::default).
    pub fn param(name: &str, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            doc: EcoString::new(),
            initial: Initial::Missing,
            domain: None,
            rule: None,
            is_param: true,
            is_writable: true,
            is_file: false,
            is_structural: false,
            role: None,
            source: None,
            is_result_type: false,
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
        // `map` passes only the innermost types, so no other kind here has numbers inside it.
        let ty = self.ty.map(&|ty| {
            if let Type::Number(_) = ty {
                Type::Number(dimension)
            } else if let Type::Vector(_) = ty {
                Type::Vector(dimension)
            } else {
                ty.clone()
            }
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
        Self { initial: Initial::Constant(self.with_dimension(value.into())), ..self }
    }

    /// Restricts it to a range, in SI.
    #[must_use]
    pub fn range<T: Into<Value>>(self, range: RangeInclusive<T>) -> Self {
        let (low, high) = range.into_inner();
        Self { domain: Some(Domain::Range(self.with_dimension(low.into()), self.with_dimension(high.into()))), ..self }
    }

    /// Restricts it to some choices.
    #[must_use]
    pub fn one_of<T: Into<Value>>(self, choices: impl IntoIterator<Item = T>) -> Self {
        let choices = choices.into_iter().map(|choice| self.with_dimension(choice.into())).collect();
        Self { domain: Some(Domain::Choices(choices)), ..self }
    }

    /// Holds a function's parameter or a struct's field to a rule. The checker tries a constant before the run.
    #[must_use]
    pub fn checked_by(self, rule: fn(&Value) -> Result<(), Fault>) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Keeps scripts and hosts from writing it once the object exists.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
    }

    /// Makes it optional, with a default that `init` works out. The documentation shows `how` in place of that default.
    ///
    /// A function reads such a parameter with [`Arguments::optional`](crate::Arguments::optional).
    #[must_use]
    pub fn computed(self, how: &str) -> Self {
        Self { initial: Initial::Computed(how.into()), ..self }
    }

    /// Marks it as the path of a data file, which is relative to the script that gives it.
    #[must_use]
    pub fn file(self) -> Self {
        Self { is_file: true, ..self }
    }

    /// Makes an order of battle give this handle in `create`, and not assign it afterwards.
    ///
    /// The other object must then be created first, so such handles must never form a cycle.
    #[must_use]
    pub fn structural(self) -> Self {
        Self { is_structural: true, ..self }
    }

    /// Lets a script give a function's parameter an object of a type. The argument is then that field of the object.
    #[doc(hidden)]
    #[must_use]
    pub fn or_field_of(self, type_name: &'static str, field: &'static str) -> Self {
        Self { source: Some((type_name, field)), ..self }
    }

    /// The type and the field that [`or_field_of`](Self::or_field_of) has named.
    #[doc(hidden)]
    pub fn source(&self) -> Option<(&'static str, &'static str)> {
        self.source
    }

    /// A function's parameter for the name of an object type, which the handles in the result then have.
    #[doc(hidden)]
    pub fn result_type(name: &str, default: &str) -> Self {
        Self { is_result_type: true, ..Self::param(name, Type::String).computed(default) }
    }

    /// Whether [`result_type`](Self::result_type) has made it.
    #[doc(hidden)]
    pub fn is_result_type(&self) -> bool {
        self.is_result_type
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

    /// Converts a value to the field's type and checks it against the field's domain.
    pub fn admit(&self, value: &Value) -> Result<Value, Fault> {
        let datum = Datum::from_value(value, &self.ty, &|_, _| true);
        let datum = datum.map_err(|fault| fault.within(format_args!("`{}`", self.name)))?;
        datum.check(self)?;
        Ok(datum.to_value(&self.ty))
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

    /// The same field with another type.
    #[must_use]
    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// Whether its value is the path of a data file.
    pub fn is_file(&self) -> bool {
        self.is_file
    }

    /// Whether it is marked as [structural](Self::structural).
    pub fn is_structural(&self) -> bool {
        self.is_structural
    }

    /// Checks finished descriptions. The builder's methods cannot, because each sees only a part.
    #[inline]
    pub(crate) fn is_unrestricted(&self) -> bool {
        self.domain.is_none() && self.rule.is_none()
    }

    pub(crate) fn verify_all(fields: &[Self]) -> Result<(), Fault> {
        for (index, field) in fields.iter().enumerate() {
            if fields[..index].iter().any(|earlier| earlier.name == field.name) {
                return Err(format!("it has two fields named `{}`", field.name).into());
            }
            field.verify()?;
        }
        Ok(())
    }

    fn verify(&self) -> Result<(), Fault> {
        verify_name(&self.name)?;
        Self::verify_records_in(&self.ty).map_err(|fault| fault.within(format_args!("`{}`", self.name)))?;
        let admit = |value| {
            let datum = Datum::from_value(value, &self.ty, &|_, _| false);
            datum.map_err(|fault| Fault::from(format!("`{}`: {fault}", self.name)))
        };
        match &self.domain {
            Some(Domain::Range(..)) if !matches!(self.ty, Type::Int | Type::Number(_)) => {
                return Err(format!("`{}` is `{}`, which cannot have a range", self.name, self.ty).into());
            }
            Some(Domain::Range(low, high)) => {
                admit(low)?;
                admit(high)?;
            }
            Some(Domain::Choices(choices)) => {
                for choice in choices {
                    admit(choice)?;
                }
            }
            None => {}
        }
        match self.default_value() {
            Some(default) => admit(default)?.check(self),
            None => Ok(()),
        }
    }

    #[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    fn verify_records_in(ty: &Type) -> Result<(), Fault> {
        match ty {
            Type::Record(fields) => Self::verify_all(fields),
            Type::List(element) => Self::verify_records_in(element),
            Type::Map(key, _) if !key.is_key() => Err(format!("`{key}` cannot be the key of a map").into()),
            Type::Map(..) => ty.parts().try_for_each(Self::verify_records_in),
            Type::Int | Type::Number(_) | Type::Bool | Type::String | Type::Vector(_) => Ok(()),
            Type::Object(_) | Type::Task | Type::Nothing | Type::None | Type::Unknown => Ok(()),
        }
    }

    /// Gives a bare number this field's dimension. A value that does not fit is left for `verify` to report.
    fn with_dimension(&self, value: Value) -> Value {
        Datum::from_value(&value, &self.ty, &|_, _| false).map_or(value, |datum| datum.to_value(&self.ty))
    }
}

impl Datum {
    /// Whether an object may store this in the field.
    #[inline]
    pub fn check(&self, field: &Field) -> Result<(), Fault> {
        let is_a_number = matches!(field.ty, Type::Number(_)) && !self.float().is_nan();
        if field.is_unrestricted() && (is_a_number || matches!(field.ty, Type::Int | Type::Bool | Type::String)) {
            Ok(())
        } else if self.holds_nan(&field.ty) {
            Err(Self::nan_fault(field))
        } else {
            self.check_domain(field)
        }
    }

    pub fn nan_fault(field: &Field) -> Fault {
        Fault::from(format!("cannot store NaN in `{}`", field.name))
            .hint("NaN comes from 0 / 0, inf - inf, or a function given a number outside its range")
    }

    #[inline]
    pub fn check_domain(&self, field: &Field) -> Result<(), Fault> {
        if field.is_unrestricted() { Ok(()) } else { self.check_restrictions(field) }
    }

    fn check_restrictions(&self, field: &Field) -> Result<(), Fault> {
        if let Some(rule) = field.rule {
            rule(&self.to_value(&field.ty))?;
        }
        let Some(domain) = &field.domain else { return Ok(()) };
        let value = self.to_value(&field.ty);
        if domain.contains(&value) {
            return Ok(());
        }
        let domain_text = domain.to_string();
        let mut given = value.to_string();
        // Rounded to the usual digits, a value just outside a range would look like its end.
        if domain_text.contains(&given) {
            given.clear();
            show(&mut given, &value, Style::Exact, &|_| EcoString::new());
        }
        let mut fault = Fault::from(format!("`{}` must be in {domain_text}, but is given {given}", field.name));
        if let Domain::Choices(choices) = domain
            && field.ty == Type::String
        {
            let choices: Vec<_> = choices.iter().map(Value::to_string).collect();
            fault = fault.offer(&value.to_string(), choices.iter().map(String::as_str));
        }
        Err(fault)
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
        // A function's parameter that takes a port is a record inside, but is shown as `Input` or `Output`.
        if let (Some(role), Type::Record(_)) = (self.role, &self.ty) {
            write!(f, "{}: {role:?}", self.name)?;
        } else if self.is_result_type {
            write!(f, "{}", self.name)?;
        } else {
            write!(f, "{}: {}", self.name, self.ty)?;
        }
        match &self.initial {
            Initial::Constant(value) => write!(f, " = {value}")?,
            Initial::Computed(how) if !how.is_empty() => write!(f, " = {how}")?,
            Initial::Computed(_) | Initial::Missing => {}
        }
        if let Some(domain) = &self.domain {
            write!(f, " in {domain}")?;
        }
        Ok(())
    }
}
