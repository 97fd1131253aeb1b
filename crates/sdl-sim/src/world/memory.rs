//! The world's part in measuring memory, and in the garbage collection of the names of destroyed objects.

use crate::engine::{Datum, Storage, TypeId, World, slot_of};
use crate::{Handle, Type};

impl World {
    /// About how many bytes one object of a type takes, without its strings and lists.
    #[inline]
    pub fn object_bytes(&self, ty: TypeId) -> usize {
        self.tables[ty.0 as usize].row_bytes()
    }

    /// The sum of that over all objects, leaving out the first `free_bytes` of each.
    pub fn bytes_beyond(&self, free_bytes: usize) -> usize {
        self.tables.iter().map(|table| table.handles.len() * table.row_bytes().saturating_sub(free_bytes)).sum()
    }

    /// Calls `visit` with every string, list and record in a column, and with every field that can hold a handle.
    pub fn visit_contents(&self, visit: &mut impl FnMut(&Datum)) {
        for (ty, table) in self.registry.types().zip(&self.tables) {
            if table.handles.is_empty() {
                continue;
            }
            for &field in &self.registry.schema(ty).fields {
                let placed = self.registry.placed(field);
                if let Storage::Datum(column) = placed.storage {
                    for datum in &table.body.data[column as usize] {
                        visit(datum);
                    }
                } else if placed.field.ty().holds(&|ty| matches!(ty, Type::Object(_) | Type::Task)) {
                    for datum in (0..table.handles.len()).filter_map(|row| table.body.read(placed, row)) {
                        visit(&datum);
                    }
                }
            }
        }
    }

    /// How many destroyed objects still have their names kept, in case a handle to one is printed.
    pub fn remembered(&self) -> usize {
        self.directory.remembered
    }

    /// The marks for a mark-and-sweep pass, all unset. [`mark`](Self::mark) sets them.
    pub fn blank_marks(&self) -> Vec<bool> {
        vec![false; self.directory.slots()]
    }

    /// Marks the object that a word refers to, if it could be a handle. Words have no types, so this is conservative.
    #[inline]
    pub fn mark(&self, marks: &mut [bool], word: u64) {
        if self.directory.entry(Handle::from_bits(word)).is_some() {
            marks[slot_of(word)] = true;
        }
    }

    /// The sweep: forgets the names of the destroyed objects to which no handle is left.
    pub fn forget_unmarked(&mut self, marks: &[bool]) {
        self.directory.free_unmarked(marks);
    }
}
