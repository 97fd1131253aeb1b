//! Files other than scripts, which `use` hands to an importer by their extension.

use std::ops::Range;

use crate::engine::{Map, Registry};
use crate::{Catalog, Fault, Field, ObjectType, Params, Value};

/// One file on its way into a program. Whatever an importer adds belongs to that program alone.
pub struct Import<'a> {
    text: &'a str,
    registry: &'a mut Registry,
    imported: Imported,
    errors: usize,
}

#[derive(Default)]
pub struct Imported {
    pub remarks: Vec<Remark>,
    /// In order, each with its bytes of the text.
    pub deeds: Vec<(Range<usize>, Deed)>,
    pub settings: Map<String, (Range<usize>, Value)>,
}

/// What a file does where its `use` stands. A field is the name of an object that the file creates, and its own.
pub enum Deed {
    Create(String, Params),
    Assign([String; 2], Value),
    Connect([String; 2], [String; 2]),
}

/// An error or a warning, with its bytes of the text.
pub struct Remark {
    pub is_error: bool,
    pub at: Range<usize>,
    pub fault: Fault,
}

/// More than anyone reads.
const MOST_REMARKS: usize = 100;

impl<'a> Import<'a> {
    #[doc(hidden)]
    pub fn run(text: &'a str, registry: &'a mut Registry, importer: impl FnOnce(&mut Self)) -> Imported {
        let mut import = Self { text, registry, imported: Imported::default(), errors: 0 };
        importer(&mut import);
        import.imported
    }

    /// The whole file, without a byte order mark.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// A catalog, which is made at its first use.
    pub fn catalog<C: Catalog>(&mut self) -> &mut C {
        self.registry.catalogs.get_or_add()
    }

    /// The parameters and fields of a registered type.
    pub fn fields(&self, type_name: &str) -> Result<Vec<Field>, Fault> {
        let schema = self.registry.schema(self.registry.registered(type_name)?);
        Ok(schema.visible.values().map(|&field| self.registry.placed(field).field.clone()).collect())
    }

    /// Adds a type. It shadows any with the same name.
    pub fn add_type(&mut self, ty: ObjectType) -> Result<(), Fault> {
        self.registry.add(ty).map(drop)
    }

    /// Does what `use library` does, and gives the names of the library's types.
    pub fn use_library(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        self.registry.use_library(name)
    }

    /// Does what `scenario` does, for one setting. `at` is its bytes of the text, and a quantity needs its dimension.
    pub fn set(&mut self, at: Range<usize>, setting: &str, value: Value) {
        self.imported.settings.insert(setting.into(), (at, value));
    }

    /// Does what `create` does, in the same way.
    pub fn create(&mut self, at: Range<usize>, type_name: &str, params: Params) {
        self.imported.deeds.push((at, Deed::Create(type_name.into(), params)));
    }

    /// Writes a field. It goes by the `name` of an object that this file has created, and its own.
    pub fn assign(&mut self, at: Range<usize>, field: (&str, &str), value: Value) {
        self.imported.deeds.push((at, Deed::Assign([field.0.into(), field.1.into()], value)));
    }

    /// Calls `connect` with two such fields.
    pub fn connect(&mut self, at: Range<usize>, output: (&str, &str), input: (&str, &str)) {
        let [output, input] = [output, input].map(|(object, field)| [object.into(), field.into()]);
        self.imported.deeds.push((at, Deed::Connect(output, input)));
    }

    /// Refuses the file, for what stands at these bytes of the text.
    pub fn error(&mut self, at: Range<usize>, fault: Fault) {
        self.errors += 1;
        if self.errors <= MOST_REMARKS {
            self.imported.remarks.push(Remark { is_error: true, at, fault });
        }
    }

    /// The same, without refusing it.
    pub fn warn(&mut self, at: Range<usize>, fault: Fault) {
        if self.imported.remarks.len() < MOST_REMARKS {
            self.imported.remarks.push(Remark { is_error: false, at, fault });
        }
    }

    /// How many errors there have been.
    pub fn errors(&self) -> usize {
        self.errors
    }
}
