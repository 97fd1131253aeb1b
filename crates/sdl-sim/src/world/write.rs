//! Writing fields at an instant.

use ecow::EcoString;

use super::table::{HEADING_COLUMN, POSITION_COLUMN};
use crate::engine::{Datum, FieldId, TypeId, World, Write};
use crate::{Fault, Handle, Value, Vec3};

impl World {
    /// A word of an object, to write it directly. The caller must check the field's domain, and keep out NaN.
    ///
    /// Gives `None` if the write must go through [`write`](Self::write).
    #[inline]
    pub fn word_mut(&mut self, object: Handle, column: usize) -> Option<&mut u64> {
        let (table, row) = self.row_mut(object).filter(|(table, _)| column >= table.guarded_columns)?;
        if column < POSITION_COLUMN + 3 {
            table.trail.forget(row);
            table.spatial_index.note_move(object);
        }
        table.body.words.get_mut(column)?.get_mut(row)
    }

    /// A string, a list or a record of an object, to write it in the same way.
    #[inline]
    pub fn datum_mut(&mut self, object: Handle, column: usize) -> Option<&mut Datum> {
        let (table, row) = self.row_mut(object).filter(|(table, _)| table.guarded_columns != usize::MAX)?;
        table.body.data.get_mut(column)?.get_mut(row)
    }

    /// Writes any field, also a read-only one, within its domain.
    pub fn write(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        let placed = self.registry.placed(field);
        let ty = self.living_type(object, placed.field.name())?;
        datum.check(&placed.field).map_err(|fault| self.concerning(object, &fault))?;
        // A native struct is told of writes to its own fields and to its bases', but to those that scripts add only if
        // their equations may read them.
        let schema = self.registry.schema(ty);
        let is_told = schema.native.is_some()
            && (placed.owner <= TypeId::PERCEIVABLE || !placed.is_column() || schema.has_equations)
            && !self.pending.contains(&object);
        let old = if is_told { Datum::read_assigned(&self.view(), object, field).ok() } else { None };
        self.store(object, field, datum)?;
        match old {
            Some(old) => self.tell(Write { object, field, old }),
            None => Ok(()),
        }
    }

    /// Runs a native struct's `written` after a write, and undoes the write if that refuses it.
    pub fn tell(&mut self, Write { object, field, old }: Write) -> Result<(), Fault> {
        if field == FieldId::LABEL {
            self.relabel(object, old.text());
        }
        let name = EcoString::from(self.registry.placed(field).field.name());
        if let Some(Err(fault)) = self.run_hook(object, |hooks, mut context| (hooks.written)(&mut context, &name)) {
            self.store(object, field, old)?;
            return Err(self.concerning(object, &fault));
        }
        Ok(())
    }

    fn store(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        if field == FieldId::NAME {
            return self.rename(object, datum.text());
        }
        let is_indexed = field == FieldId::LABEL && !self.pending.contains(&object);
        if is_indexed {
            self.unindex_label(object);
        }
        let Some(entry) = self.directory.living(object) else { return Ok(()) };
        let table = &mut self.tables[entry.ty.0 as usize];
        // A state may stand for the position, in the same columns.
        if self.registry.placed(field).storage == self.registry.placed(FieldId::POSITION).storage {
            table.trail.forget(entry.row as usize);
            table.spatial_index.note_move(object);
        }
        let written = table.body.write(self.registry.placed(field), entry.row as usize, datum);
        if is_indexed {
            self.index_label(object);
        }
        written.map_err(|fault| self.concerning(object, &fault))
    }

    /// Writes a field by its name, as a host does.
    pub fn set(&mut self, object: Handle, name: &str, value: &Value) -> Result<(), Fault> {
        let id = self.registry.field(self.living_type(object, name)?, name)?;
        let field = &self.registry.placed(id).field;
        if !field.is_writable() {
            return Err(format!("`{name}` is read-only").into());
        }
        let datum = self.admit(value, field.ty()).map_err(|fault| fault.within(format_args!("`{name}`")))?;
        self.write(object, id, datum)
    }

    pub(crate) fn place(&mut self, object: Handle, position: Vec3, heading: f64) -> Result<(), Fault> {
        let numbers = [position.x, position.y, position.z, heading];
        if !self.registry.derives(self.living_type(object, "position")?, TypeId::PERCEIVABLE) {
            return Err("only a `Perceivable` has a place".into());
        }
        if numbers.iter().any(|number| number.is_nan()) {
            return Err(Datum::nan_fault(&self.registry.placed(FieldId::POSITION).field));
        }
        if let Some((table, row)) = self.row_mut(object) {
            table.trail.forget(row);
            table.spatial_index.note_move(object);
            let columns = &mut table.body.words[POSITION_COLUMN..=HEADING_COLUMN];
            for (column, number) in columns.iter_mut().zip(numbers) {
                column[row] = number.to_bits();
            }
        }
        Ok(())
    }
}
