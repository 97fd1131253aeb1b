//! The structs of one native type, behind trait objects, so that the world need not know the type.

use std::any::Any;
use std::ops::Range;

use crate::engine::{Datum, Halt, Placed};
use crate::world::table::to_datum;
use crate::{Behavior, Context, Fault, Handle, Step, Ticket, Type, Value, View, Wiring};

/// The structs of a table's objects, with the same row numbers as its columns.
pub trait Store: Any + Send + Sync {
    /// Builds a struct from the value of each field. The error is the index of a field whose value does not fit.
    fn push(&mut self, value_of: &dyn Fn(usize) -> Value) -> Result<(), usize>;
    fn swap_remove(&mut self, row: usize);
    fn get(&self, row: usize, field: usize, placed: &Placed) -> Option<Datum>;
    /// Appends one field of each row.
    fn copy_field(&self, field: usize, placed: &Placed, copies: &mut Vec<Datum>);
    fn get_assigned(&self, row: usize, field: usize) -> Option<Value>;
    fn set(&mut self, row: usize, field: usize, value: Value) -> Option<()>;
    fn rows(&mut self) -> Box<dyn Rows + '_>;
    fn chunks(&mut self, size: usize) -> Vec<Box<dyn Rows + '_>>;
    fn is_saved(&self, row: usize) -> bool;
    fn wiring(&self, row: usize, world: &View<'_>, own: Handle) -> Vec<Wiring>;
    fn hooks(&self) -> Hooks;
    fn row_bytes(&self) -> usize;
    fn duplicate(&self) -> Box<dyn Store>;
}

/// Some rows of a store, during a step.
pub trait Rows: Send + Sync {
    /// Reads one field of each row, as a word or as one axis of a vector.
    fn gather(&self, field: usize, placed: &Placed, axis: usize, words: &mut [u64]);
    fn part(&mut self, rows: Range<usize>) -> Box<dyn Rows + '_>;
    fn get(&self, row: usize, field: usize, placed: &Placed) -> Option<Datum>;
    fn get_assigned(&self, row: usize, field: usize) -> Option<Value>;
    /// Gives `None` if the value does not fit, and else whether the object [must hear of](Behavior::must_hear_of) it.
    fn set(&mut self, row: usize, field: usize, placed: &Placed, datum: &Datum) -> Option<bool>;
    fn step(&mut self, step: Step<'_>, halted: &mut [Halt]);
}

/// The hooks of [`Behavior`]. They are plain functions and not methods of the store, because a hook borrows the whole
/// world, of which the store is a part.
pub struct Hooks {
    pub init: fn(&mut Context<'_>) -> Result<(), Fault>,
    pub written: fn(&mut Context<'_>, &str) -> Result<(), Fault>,
    pub destroyed: fn(&mut Context<'_>),
    pub cancelled: fn(&mut Context<'_>, Ticket),
    pub timed_out: fn(&mut Context<'_>, Ticket),
    pub caller_ended: fn(&mut Context<'_>, Ticket, Option<Ticket>),
    pub planning: fn(&mut Context<'_>) -> Result<bool, Fault>,
}

#[derive(Clone)]
pub struct Structs<T> {
    /// A row is empty only while its struct is taken out for one of its own hooks or methods.
    pub rows: Vec<Option<T>>,
    pub prototype: Option<Prototype<T>>,
}

/// What each object of a type starts as, if that type is described at run time.
#[derive(Clone)]
pub struct Prototype<T> {
    pub object: T,
    pub field_count: usize,
}

impl<T: Behavior> Prototype<T> {
    fn build(&self, value_of: &dyn Fn(usize) -> Value) -> Result<T, usize> {
        let mut object = self.object.clone();
        for field in 0..self.field_count {
            object.set(field, value_of(field)).ok_or(field)?;
        }
        Ok(object)
    }
}

impl<T: Behavior> Store for Structs<T> {
    fn push(&mut self, value_of: &dyn Fn(usize) -> Value) -> Result<(), usize> {
        let object = match &self.prototype {
            Some(prototype) => prototype.build(value_of)?,
            None => T::build(value_of)?,
        };
        self.rows.push(Some(object));
        Ok(())
    }

    fn row_bytes(&self) -> usize {
        size_of::<T>()
    }

    fn swap_remove(&mut self, row: usize) {
        self.rows.swap_remove(row);
    }

    fn get(&self, row: usize, field: usize, placed: &Placed) -> Option<Datum> {
        read(self.rows.get(row)?, field, placed)
    }

    fn copy_field(&self, field: usize, placed: &Placed, copies: &mut Vec<Datum>) {
        copies.extend(self.rows.iter().map(|object| read(object, field, placed).unwrap_or_default()));
    }

    fn get_assigned(&self, row: usize, field: usize) -> Option<Value> {
        Some(self.rows.get(row)?.as_ref()?.get_assigned(field))
    }

    fn set(&mut self, row: usize, field: usize, value: Value) -> Option<()> {
        self.rows.get_mut(row)?.as_mut()?.set(field, value)
    }

    fn rows(&mut self) -> Box<dyn Rows + '_> {
        Box::new(self.rows.as_mut_slice())
    }

    fn chunks(&mut self, size: usize) -> Vec<Box<dyn Rows + '_>> {
        self.rows.chunks_mut(size).map(|rows| Box::new(rows) as Box<dyn Rows>).collect()
    }

    fn is_saved(&self, row: usize) -> bool {
        self.rows[row].as_ref().is_none_or(T::is_saved)
    }

    fn wiring(&self, row: usize, world: &View<'_>, own: Handle) -> Vec<Wiring> {
        self.rows[row].as_ref().map(|object| object.wiring(world, own)).unwrap_or_default()
    }

    fn hooks(&self) -> Hooks {
        Hooks {
            init: |context| context.with_own(T::init)?,
            // If the struct is taken out, the object itself has made the write, and is not told of it.
            written: |context, field| {
                context.with_own(|this: &mut T, context| this.written(context, field)).unwrap_or(Ok(()))
            },
            destroyed: |context| _ = context.with_own(T::destroyed),
            cancelled: |context, caller| _ = context.with_own(|this: &mut T, context| this.cancelled(context, caller)),
            timed_out: |context, caller| _ = context.with_own(|this: &mut T, context| this.timed_out(context, caller)),
            caller_ended: |context, caller, heir| {
                _ = context.with_own(|this: &mut T, context| this.caller_ended(context, caller, heir))
            },
            planning: |context| context.with_own(T::planning)?,
        }
    }

    fn duplicate(&self) -> Box<dyn Store> {
        Box::new(self.clone())
    }
}

impl<T: Behavior> Rows for &mut [Option<T>] {
    fn gather(&self, field: usize, placed: &Placed, axis: usize, words: &mut [u64]) {
        for (object, word) in self.iter().zip(words) {
            let Some(object) = object else { continue };
            *word = match object.get_in_registers(field) {
                Some(words) => words[axis],
                None => read_as_a_value(object, field, placed).register(axis),
            };
        }
    }

    fn part(&mut self, rows: Range<usize>) -> Box<dyn Rows + '_> {
        Box::new(&mut self[rows])
    }

    fn get(&self, row: usize, field: usize, placed: &Placed) -> Option<Datum> {
        read(&self[row], field, placed)
    }

    fn get_assigned(&self, row: usize, field: usize) -> Option<Value> {
        Some(self[row].as_ref()?.get_assigned(field))
    }

    fn set(&mut self, row: usize, field: usize, placed: &Placed, datum: &Datum) -> Option<bool> {
        let object = self[row].as_mut()?;
        let value = datum.to_value(placed.field.ty());
        let must_be_told = object.must_hear_of(placed.field.name(), &value);
        object.set(field, value).map(|()| must_be_told)
    }

    fn step(&mut self, mut step: Step<'_>, halted: &mut [Halt]) {
        for (row, (object, halt)) in self.iter_mut().zip(halted).enumerate() {
            step.row = row;
            if let Some(object) = object
                && *halt != Halt::Entirely
                && let Err(fault) = object.step(&mut step)
            {
                *halt = Halt::Entirely;
                let handle = step.handle();
                step.outcome.faults.push((handle, fault));
            }
        }
    }
}

#[inline(always)]
fn read<T: Behavior>(object: &Option<T>, field: usize, placed: &Placed) -> Option<Datum> {
    let object = object.as_ref()?;
    Some(match (object.get_in_registers(field), placed.field.ty()) {
        (Some(words), Type::Vector(_)) => Datum::Vector(words.map(f64::from_bits)),
        (Some([word, ..]), _) => Datum::Word(word),
        (None, _) => read_as_a_value(object, field, placed),
    })
}

#[inline(never)]
fn read_as_a_value<T: Behavior>(object: &T, field: usize, placed: &Placed) -> Datum {
    to_datum(&object.get(field), placed)
}

impl Clone for Box<dyn Store> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
