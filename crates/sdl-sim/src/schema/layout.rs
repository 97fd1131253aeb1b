//! A registered type: its ids, all that it inherits, and where each of its fields is stored.

use std::sync::Arc;

use ecow::EcoString;

use crate::engine::{Datum, Map, Set};
use crate::schema::function::FieldRead;
use crate::schema::object_type::{Draw, Getter, Native};
use crate::{Domain, Field, TypeName, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(pub u32);

/// A registered type, with all that it inherits.
#[derive(Clone)]
pub struct Schema {
    pub name: TypeName,
    pub doc: EcoString,
    /// Its bases from `Object` downwards, and then the type itself.
    pub lineage: Vec<TypeId>,
    /// The type itself, and all that derive from it.
    pub family: Vec<TypeId>,
    /// All its fields, those of its base first. A field that a derived type hides is here too.
    pub fields: Vec<FieldId>,
    /// The field that each name means.
    pub visible: Map<EcoString, FieldId>,
    /// Its native methods, as indices for [`Registry::function`](crate::engine::Registry::function).
    pub methods: Map<EcoString, usize>,
    /// Constant defaults that replace those of inherited parameters.
    pub presets: Map<FieldId, Datum>,
    /// The presets that a script has given, which count as given for [`Context::is_given`](crate::Context::is_given).
    pub given: Set<FieldId>,
    /// Whether a script has an `on step` for these objects.
    pub driven: bool,
    /// Whether a script has given it states or ports. Its native struct is then told of a write to any field.
    pub has_equations: bool,
    pub(crate) native: Option<Native>,
    pub(crate) draw: Option<Arc<Draw>>,
    pub(crate) reads: Vec<FieldRead>,
    pub(crate) word_columns: u32,
    pub(crate) datum_columns: u32,
}

/// A field, and where it is stored. A derived type stores it in the same place as its base does.
#[derive(Clone)]
pub struct Placed {
    pub field: Field,
    pub owner: TypeId,
    pub storage: Storage,
    /// Whether some step reads it from another object.
    pub watched: bool,
    pub getter: Option<Arc<Getter>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Identity(Identity),
    /// A column of words, which holds a number, a boolean or a handle.
    Word(u32),
    /// Three columns of words, starting with this one.
    Vector(u32),
    /// A column of words for a string with a few choices. It holds the index of the choice.
    Choice(u32),
    /// A column of data, which holds a string, a list or a record.
    Datum(u32),
    /// The index of a field in the native struct.
    Native(u32),
    /// It is not stored, but computed whenever it is read.
    Getter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Identity {
    Id,
    Uuid,
    Name,
}

impl TypeId {
    pub const OBJECT: Self = Self(0);
    pub const PERCEIVABLE: Self = Self(1);
}

impl FieldId {
    pub const NAME: Self = Self(2);
    pub const LABEL: Self = Self(3);
    pub const POSITION: Self = Self(4);
    pub const HEADING: Self = Self(5);
    pub const SIZE: Self = Self(6);
    pub const SOLID: Self = Self(7);
    pub const VELOCITY: Self = Self(8);
}

impl Placed {
    pub fn is_column(&self) -> bool {
        matches!(self.storage, Storage::Word(_) | Storage::Vector(_) | Storage::Choice(_) | Storage::Datum(_))
    }

    /// Whether it has neither a domain nor a rule of its own.
    pub fn takes_any_value(&self) -> bool {
        self.field.is_unrestricted()
    }

    /// The values that its domain lists, if it does.
    #[inline]
    pub fn choices(&self) -> &[Value] {
        if let Some(Domain::Choices(choices)) = self.field.domain() { choices } else { &[] }
    }

    /// What a word of a [`Storage::Choice`] stands for.
    #[inline]
    pub fn choice(&self, word: u64) -> Datum {
        match self.choices().get(word as usize) {
            Some(Value::String(text)) => Datum::Text(text.clone().into()),
            _ => Datum::Text(EcoString::new().into()),
        }
    }

    /// The word that stands for a text there.
    #[inline]
    pub fn word_of_choice(&self, text: &str) -> Option<u64> {
        let index = self.choices().iter().position(|choice| matches!(choice, Value::String(own) if own == text))?;
        Some(index as u64)
    }
}

impl Schema {
    /// A type with no base, fields or methods yet.
    pub(crate) fn new(name: TypeName, doc: EcoString, reads: Vec<FieldRead>) -> Self {
        Self {
            name,
            doc,
            lineage: Vec::new(),
            family: Vec::new(),
            fields: Vec::new(),
            visible: Map::default(),
            methods: Map::default(),
            presets: Map::default(),
            given: Set::default(),
            driven: false,
            has_equations: false,
            native: None,
            draw: None,
            reads,
            word_columns: 0,
            datum_columns: 0,
        }
    }

    pub(crate) fn inherit(&mut self, base: &Self) {
        self.lineage = base.lineage.clone();
        self.fields = base.fields.clone();
        self.visible = base.visible.clone();
        self.methods = base.methods.clone();
        self.presets = base.presets.clone();
        self.driven = base.driven;
        self.has_equations = base.has_equations;
        self.native = base.native.clone();
        self.draw = base.draw.clone();
    }
    /// Whether its objects do anything in a step.
    pub fn steps(&self) -> bool {
        self.driven || self.has_native_step()
    }

    pub(crate) fn has_native_step(&self) -> bool {
        self.native.as_ref().is_some_and(|native| native.steps)
    }
}
