//! The description of an object type, before it is registered.

use std::sync::Arc;

use ecow::EcoString;

use crate::engine::Map;
use crate::native::store::{Prototype, Store, Structs};
use crate::schema::function::FieldRead;
use crate::{Behavior, Fault, Field, Function, Handle, Shape, Value, View};

/// Describes an object type. `#[derive(Object)]` makes one for a struct, and a host can build one at run time.
///
/// ```
/// # use sdl_sim::{Field, ObjectType, Type};
/// let cone = ObjectType::new("Cone").base("Perceivable").field(Field::param("colour", Type::String).default("red"));
/// ```
#[derive(Clone)]
pub struct ObjectType {
    pub(crate) name: EcoString,
    pub(crate) doc: EcoString,
    pub(crate) base: EcoString,
    pub(crate) fields: Vec<Field>,
    /// By the indices of their fields.
    pub(crate) getters: Map<usize, Arc<Getter>>,
    pub(crate) draw: Option<Arc<Draw>>,
    pub(crate) presets: Vec<Preset>,
    pub(crate) methods: Vec<Function>,
    pub(crate) reads: Vec<FieldRead>,
    pub(crate) native: Option<Native>,
}

/// Another default for an inherited parameter.
#[derive(Clone)]
pub(crate) struct Preset {
    pub name: EcoString,
    pub value: Value,
}

pub type Draw = dyn Fn(&View<'_>, Handle) -> Result<Vec<Shape>, Fault> + Send + Sync;
pub type Getter = dyn Fn(&View<'_>, Handle) -> Result<Value, Fault> + Send + Sync;

/// The Rust struct behind a type.
#[derive(Clone)]
pub(crate) struct Native {
    /// A store with no rows, for each table to copy.
    pub empty: Arc<dyn Store>,
    /// How many of the type's first fields the struct holds. The others are columns.
    pub fields: usize,
    pub steps: bool,
}

impl ObjectType {
    /// A type that derives from `Object`, and holds its fields with no behaviour.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            doc: EcoString::new(),
            base: "Object".into(),
            fields: Vec::new(),
            getters: Map::default(),
            draw: None,
            presets: Vec::new(),
            methods: Vec::new(),
            reads: Vec::new(),
            native: None,
        }
    }

    /// Describes a struct that derives [`Object`](crate::Object).
    pub fn of<T: Behavior>() -> Result<Self, Fault> {
        T::describe(T::derived()?.with_native::<T>(None, T::STEPS))
    }

    /// Keeps the fields so far in a struct that is described only at run time. Each starts as a copy of `prototype`.
    #[must_use]
    pub fn held_by<T: Behavior>(self, prototype: T, steps: bool) -> Self {
        let prototype = Prototype { object: prototype, field_count: self.fields.len() };
        self.with_native(Some(prototype), steps)
    }

    fn with_native<T: Behavior>(self, prototype: Option<Prototype<T>>, steps: bool) -> Self {
        let empty = Arc::new(Structs { rows: Vec::new(), prototype });
        Self { native: Some(Native { empty, fields: self.fields.len(), steps }), ..self }
    }

    /// Its name, its documentation, its base and its own fields.
    pub fn parts(&self) -> (&str, &str, &str, &[Field]) {
        (&self.name, &self.doc, &self.base, &self.fields)
    }

    /// Says what it models.
    #[must_use]
    pub fn doc(self, doc: &str) -> Self {
        Self { doc: doc.into(), ..self }
    }

    /// Derives it from a type that is already registered.
    #[must_use]
    pub fn base(self, name: &str) -> Self {
        Self { base: name.into(), ..self }
    }

    /// Adds a parameter or a field.
    #[must_use]
    pub fn field(mut self, field: Field) -> Self {
        self.fields.push(field);
        self
    }

    /// Changes the description of one of its own fields, as for a part that several types share.
    #[must_use]
    pub fn refine(mut self, name: &str, change: impl FnOnce(Field) -> Field) -> Self {
        if let Some(field) = self.fields.iter_mut().find(|field| field.name() == name) {
            *field = change(field.clone());
        }
        self
    }

    /// Adds a read-only field that is worked out whenever it is read, as a query is. Digests leave it out.
    #[must_use]
    pub fn getter<R: Into<Value>>(
        mut self,
        field: Field,
        get: impl Fn(&View<'_>, Handle) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Self {
        self.getters.insert(self.fields.len(), Arc::new(move |world, object| get(world, object).map(Into::into)));
        self.field(Field::state(field.name(), field.ty().clone()).doc(field.description()).read_only())
    }

    /// Says how the viewer draws its objects, and those of derived types. An error draws nothing.
    ///
    /// An object that does not step is drawn again only when one of its fields has changed.
    #[must_use]
    pub fn drawn(self, draw: impl Fn(&View<'_>, Handle) -> Result<Vec<Shape>, Fault> + Send + Sync + 'static) -> Self {
        Self { draw: Some(Arc::new(draw)), ..self }
    }

    /// Gives an inherited parameter another default.
    #[must_use]
    pub fn preset(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.presets.push(Preset { name: name.into(), value: value.into() });
        self
    }

    /// Adds a method.
    #[must_use]
    pub fn method(mut self, method: Function) -> Self {
        self.methods.push(method);
        self
    }

    /// Declares fields that its step reads from other objects. Only declared fields are copied out before a step.
    #[must_use]
    pub fn reads(mut self, type_name: &str, fields: &[&str]) -> Self {
        self.reads.extend(FieldRead::each(type_name, fields));
        self
    }
}
