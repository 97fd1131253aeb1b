//! Writing fields at an instant.

use ecow::EcoString;

use super::table::{HEADING_COLUMN, POSITION_COLUMN};
use crate::engine::{Datum, FieldId, TypeId, World, Write};
use crate::{Fault, Handle, Value, Vec3};

impl World {
    /// The quick way to write a word. The caller answers for the field's domain, and for NaN.
    ///
    /// `None` if the write must go through [`write`](Self::write).
    #[inline]
    pub fn word_mut(&mut self, object: Handle, column: usize) -> Option<&mut u64> {
        let (table, row) = self.row_mut(object).filter(|(table, _)| column >= table.guarded_columns)?;
        if column < POSITION_COLUMN + 3 {
            table.space.note_move(object);
        }
        table.body.words.get_mut(column)?.get_mut(row)
    }

    /// The same, for a column of data. `None` if the object is gone.
    #[inline]
    pub fn datum_mut(&mut self, object: Handle, column: usize) -> Option<&mut Datum> {
        let (table, row) = self.row_mut(object)?;
        table.body.data.get_mut(column)?.get_mut(row)
    }

    /// Writes any field, also a read-only one, within its domain.
    pub fn write(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        let placed = self.registry.placed(field);
        let ty = self.living_type(object, placed.field.name())?;
        placed.field.check(&datum).map_err(|fault| self.concerning(object, &fault))?;
        // A native type hears of its own fields and its bases', and not of those that scripts add.
        let is_heard = self.registry.schema(ty).native.is_some()
            && (placed.owner <= TypeId::PERCEIVABLE || !placed.is_column())
            && !self.unborn.contains(&object);
        let old = is_heard.then(|| self.view().read_assigned(object, field).ok()).flatten();
        self.store(object, field, datum)?;
        old.map_or(Ok(()), |old| self.tell(Write { object, field, old }))
    }

    /// Lets a native struct know of a write, and undoes one that it refuses.
    pub fn tell(&mut self, Write { object, field, old }: Write) -> Result<(), Fault> {
        if field == FieldId::LABEL {
            self.relabel(object, old.text());
        }
        let name = EcoString::from(self.registry.placed(field).field.name());
        let heard = self.run_hook(object, |hooks, mut context| (hooks.written)(&mut context, &name));
        heard.unwrap_or(Ok(())).or_else(|fault| {
            self.store(object, field, old)?;
            Err(self.concerning(object, &fault))
        })
    }

    fn store(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        if field == FieldId::NAME {
            return self.rename(object, datum.text());
        }
        let is_indexed = field == FieldId::LABEL && !self.unborn.contains(&object);
        if is_indexed {
            self.index_label(object, false);
        }
        let Some(entry) = self.directory.living(object) else { return Ok(()) };
        let table = &mut self.tables[entry.ty.0 as usize];
        if field == FieldId::POSITION {
            table.space.note_move(object);
        }
        let written = table.body.write(self.registry.placed(field), entry.row as usize, datum);
        if is_indexed {
            self.index_label(object, true);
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
            return Err(self.registry.placed(FieldId::POSITION).field.nan_fault());
        }
        if let Some((table, row)) = self.row_mut(object) {
            table.space.note_move(object);
            let columns = &mut table.body.words[POSITION_COLUMN..=HEADING_COLUMN];
            columns.iter_mut().zip(numbers).for_each(|(column, number)| column[row] = number.to_bits());
        }
        Ok(())
    }
}
