//! Functions, methods and actions written in Rust.

use std::fmt;
use std::sync::Arc;

use ecow::EcoString;

use crate::schema::field::verify_name;
use crate::{Behavior, Context, Data, Fault, Field, Handle, Type, Value, View};

/// A function that scripts can call, or a method once an [`ObjectType`](crate::ObjectType) has it.
///
/// ```
/// # use sdl_sim::{Field, Function, Type};
/// let double = Function::query("double", |_world, arguments| Ok(2 * arguments.get::<i64>("n")?))
///     .param(Field::param("n", Type::Int))
///     .returns(Type::Int);
/// assert_eq!(double.to_string(), "double(n: Int) -> Int");
/// ```
#[derive(Clone)]
pub struct Function {
    name: EcoString,
    doc: EcoString,
    pub(crate) parameters: Vec<Field>,
    pub(crate) result: Type,
    pub(crate) reads: Vec<FieldRead>,
    /// Sets of parameters of which a call may give only one.
    alternatives: Vec<Vec<EcoString>>,
    body: Body,
}

/// Declares that native code reads a field of other objects during a step.
#[derive(Clone)]
pub(crate) struct FieldRead {
    pub type_name: EcoString,
    pub field: EcoString,
}

impl FieldRead {
    pub fn each(type_name: &str, fields: &[&str]) -> impl Iterator<Item = Self> {
        fields.iter().map(move |&field| Self { type_name: type_name.into(), field: field.into() })
    }
}

type Reader = dyn Fn(&View<'_>, &Arguments<'_>) -> Result<Value, Fault> + Send + Sync;
type Writer = dyn Fn(&mut Context<'_>, &Arguments<'_>) -> Result<Value, Fault> + Send + Sync;

#[derive(Clone)]
pub enum Body {
    Query(Arc<Reader>),
    Command(Arc<Writer>),
    Action(Arc<Writer>),
}

/// The arguments of one call, checked, and with the defaults filled in.
pub struct Arguments<'a> {
    function: &'a Function,
    /// In the order of the parameters.
    values: &'a [Value],
    receiver: Option<Handle>,
}

impl Function {
    /// A function that only reads, so that conditions and `on step` may call it.
    ///
    /// It must give the same result for the same world and arguments, and may be called on any thread.
    pub fn query<R: Into<Value>>(
        name: &str,
        body: impl Fn(&View<'_>, &Arguments<'_>) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Body::Query(Arc::new(move |world, arguments| body(world, arguments).map(Into::into))))
    }

    /// A function that may change the world, and returns at once. Only tasks may call it.
    pub fn command<R: Into<Value>>(
        name: &str,
        body: impl Fn(&mut Context<'_>, &Arguments<'_>) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Body::Command(Arc::new(move |context, arguments| body(context, arguments).map(Into::into))))
    }

    /// A function whose caller waits until its [`Ticket`](crate::Ticket) is finished, in this call or later.
    pub fn action(
        name: &str,
        body: impl Fn(&mut Context<'_>, &Arguments<'_>) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Body::Action(Arc::new(move |context, arguments| body(context, arguments).map(Into::into))))
    }

    fn new(name: &str, body: Body) -> Self {
        Self {
            name: name.into(),
            doc: EcoString::new(),
            parameters: Vec::new(),
            result: Type::Nothing,
            reads: Vec::new(),
            alternatives: Vec::new(),
            body,
        }
    }

    /// Says what it does.
    #[must_use]
    pub fn doc(self, doc: &str) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Adds a parameter.
    #[must_use]
    pub fn param(mut self, parameter: Field) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Lets a call give only one of these parameters.
    #[must_use]
    pub fn alternatives(mut self, names: &[&str]) -> Self {
        self.alternatives.push(names.iter().map(|&name| name.into()).collect());
        self
    }

    /// Sets the type of the result.
    #[must_use]
    pub fn returns(self, result: Type) -> Self {
        Self { result, ..self }
    }

    /// Declares fields that a query reads, so that they are kept readable if `on step` calls it.
    #[must_use]
    pub fn reads(mut self, type_name: &str, fields: &[&str]) -> Self {
        self.reads.extend(FieldRead::each(type_name, fields));
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.doc
    }

    /// Its parameters.
    pub fn parameters(&self) -> &[Field] {
        &self.parameters
    }

    /// The type of its result.
    pub fn result(&self) -> &Type {
        &self.result
    }

    pub(crate) fn verify(&self) -> Result<(), Fault> {
        verify_name(&self.name)?;
        if self.parameters.iter().skip(u64::BITS as usize).any(|parameter| parameter.computation().is_some()) {
            return Err("only its first 64 parameters can have a computed default".into());
        }
        Field::verify_all(&self.parameters)
    }
}

impl Body {
    pub fn of(function: &Function) -> &Self {
        &function.body
    }

    /// The sets of parameters of which a call may give only one.
    pub fn alternatives(function: &Function) -> &[Vec<EcoString>] {
        &function.alternatives
    }

    /// What the body of `function` is called with.
    #[inline]
    pub fn arguments<'a>(function: &'a Function, receiver: Option<Handle>, values: &'a [Value]) -> Arguments<'a> {
        Arguments { function, values, receiver }
    }
}

/// As a script would declare it, without the `fn`.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Field::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))?;
        if self.result == Type::Nothing { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

impl Arguments<'_> {
    /// All the arguments, in the order of the parameters.
    pub fn values(&self) -> &[Value] {
        self.values
    }

    /// The type that the function has declared for its result.
    pub fn result(&self) -> &Type {
        &self.function.result
    }

    /// The argument for a parameter with a [computed](Field::computed) default, if the call gives one.
    pub fn optional<T: Data>(&self, name: &str) -> Result<Option<T>, Fault> {
        let mut arguments = self.function.parameters.iter().zip(self.values);
        let is_left_out = arguments.any(|(parameter, value)| parameter.name() == name && *value == Value::None);
        if is_left_out { Ok(None) } else { self.get(name).map(Some) }
    }

    /// The argument for the parameter with this name. A method's object is `"self"`.
    #[inline]
    pub fn get<T: Data>(&self, name: &str) -> Result<T, Fault> {
        let index = self.function.parameters.iter().position(|parameter| parameter.name() == name);
        let value = match index.and_then(|index| self.values.get(index)) {
            Some(value) => value.clone(),
            None if name == "self" => self.receiver.into(),
            None => return Err(format!("`{}` has no parameter `{name}`", self.function.name).into()),
        };
        T::from_value(value).ok_or_else(|| self.does_not_fit(name, index))
    }

    #[cold]
    fn does_not_fit(&self, name: &str, index: Option<usize>) -> Fault {
        let value = index.and_then(|index| self.values.get(index).cloned()).unwrap_or_else(|| self.receiver.into());
        format!("`{}` cannot take {value} as `{name}`", self.function.name).into()
    }
}

/// Makes a Rust method the body of a command or an action: `Function::action("acquire", method(Self::acquire))`.
pub fn method<T: Behavior, R>(
    body: impl Fn(&mut T, &mut Context<'_>, &Arguments<'_>) -> Result<R, Fault>,
) -> impl Fn(&mut Context<'_>, &Arguments<'_>) -> Result<R, Fault> {
    move |context, arguments| context.with_own(|this, context| body(this, context, arguments))?
}
