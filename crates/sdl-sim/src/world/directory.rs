//! Finds an object's row from its handle. A destroyed object keeps its entry, and so its name, while a handle to it is left.

use ecow::EcoString;

use crate::engine::{SLOT_BITS, TypeId, slot_of};
use crate::{Fault, Handle};

#[derive(Clone, Default)]
pub struct Directory {
    /// By the slot in each object's handle.
    entries: Vec<Entry>,
    free_slots: Vec<u32>,
    /// The number of the newest object.
    pub numbered: u64,
    pub living: usize,
    /// How many destroyed objects still have an entry.
    pub remembered: usize,
}

#[derive(Clone)]
pub struct Entry {
    handle: u64,
    pub ty: TypeId,
    pub row: u32,
    /// The number in a default name, whose text is made only when asked for.
    pub ordinal: u64,
    pub identifiers: Option<Box<Identifiers>>,
}

/// The identifiers that an object has in place of its default ones. Most objects have none, so they are boxed.
#[derive(Clone, Default)]
pub struct Identifiers {
    /// The id that another application has given it.
    pub id: Option<EcoString>,
    pub name: Option<EcoString>,
    pub uuid: Option<EcoString>,
    pub uuid_was_given: bool,
    /// Whether the name is the one that the object came with from another application.
    pub has_foreign_name: bool,
}

/// The row of a destroyed object, which is past the end of every column.
const GONE: u32 = u32::MAX;

/// The handle in a free entry. Only a run of 2^38 objects could make it, and `next_number` refuses that.
const NO_HANDLE: u64 = u64::MAX;

impl Directory {
    pub fn next_number(&mut self) -> Result<u64, Fault> {
        let is_out_of_numbers = self.numbered + 1 >= NO_HANDLE >> SLOT_BITS;
        let is_out_of_slots = self.free_slots.is_empty() && self.entries.len() >= 1 << SLOT_BITS;
        if is_out_of_numbers || is_out_of_slots {
            return Err("there are no more ids for objects".into());
        }
        self.numbered += 1;
        Ok(self.numbered)
    }

    pub fn add(&mut self, number: u64, ty: TypeId, row: usize) -> Handle {
        let slot = self.free_slots.pop().map_or(self.entries.len(), |slot| slot as usize);
        let handle = number << SLOT_BITS | slot as u64;
        let entry = Entry { handle, ty, row: row as u32, ordinal: 0, identifiers: None };
        match self.entries.get_mut(slot) {
            Some(free) => *free = entry,
            None => self.entries.push(entry),
        }
        self.living += 1;
        Handle::from_bits(handle)
    }

    pub fn remove(&mut self, handle: Handle) {
        self.entry_mut(handle).row = GONE;
        self.living -= 1;
        self.remembered += 1;
    }

    /// The entry of an object that is living, or destroyed and still remembered.
    #[inline]
    pub fn entry(&self, handle: Handle) -> Option<&Entry> {
        self.entries.get(slot_of(handle.bits())).filter(|entry| entry.handle == handle.bits())
    }

    #[inline]
    pub fn living(&self, handle: Handle) -> Option<&Entry> {
        self.entry(handle).filter(|entry| entry.row != GONE)
    }

    /// The object must have an entry.
    #[inline]
    pub fn entry_mut(&mut self, handle: Handle) -> &mut Entry {
        &mut self.entries[slot_of(handle.bits())]
    }

    pub fn slots(&self) -> usize {
        self.entries.len()
    }

    /// Frees the entries of destroyed objects, except in the slots that are marked.
    pub fn free_unmarked(&mut self, marked: &[bool]) {
        for (slot, (entry, &marked)) in self.entries.iter_mut().zip(marked).enumerate() {
            if entry.row == GONE && entry.handle != NO_HANDLE && !marked {
                entry.handle = NO_HANDLE;
                entry.identifiers = None;
                self.free_slots.push(slot as u32);
                self.remembered -= 1;
            }
        }
    }
}
