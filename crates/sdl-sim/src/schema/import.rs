//! Files other than scripts, which `use` hands to an importer by their extension.

use std::ops::Range;

use crate::engine::Registry;
use crate::{Catalog, Fault, Field, ObjectType};

/// One file on its way into a program. Whatever an importer adds belongs to that program alone.
pub struct Import<'a> {
    text: &'a str,
    registry: &'a mut Registry,
    remarks: Vec<Remark>,
    errors: usize,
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
    pub fn run(text: &'a str, registry: &'a mut Registry, importer: impl FnOnce(&mut Self)) -> Vec<Remark> {
        let mut import = Self { text, registry, remarks: Vec::new(), errors: 0 };
        importer(&mut import);
        import.remarks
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

    /// Refuses the file, for what stands at these bytes of the text.
    pub fn error(&mut self, at: Range<usize>, fault: Fault) {
        self.errors += 1;
        if self.errors <= MOST_REMARKS {
            self.remarks.push(Remark { is_error: true, at, fault });
        }
    }

    /// The same, without refusing it.
    pub fn warn(&mut self, at: Range<usize>, fault: Fault) {
        if self.remarks.len() < MOST_REMARKS {
            self.remarks.push(Remark { is_error: false, at, fault });
        }
    }

    /// How many errors there have been.
    pub fn errors(&self) -> usize {
        self.errors
    }
}
