//! The structs of one native type, behind a face that does not name it.

use std::any::Any;

use crate::engine::Halt;
use crate::{Behavior, Context, Fault, Handle, Step, Ticket, Value, View, Wiring};

/// Shares its row numbers with the columns of its table.
pub trait Store: Any + Send + Sync {
    fn push(&mut self, value_of: &dyn Fn(usize) -> Value) -> Result<(), usize>;
    fn swap_remove(&mut self, row: usize);
    fn get(&self, row: usize, field: usize) -> Option<Value>;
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
    fn get(&self, row: usize, field: usize) -> Option<Value>;
    fn get_assigned(&self, row: usize, field: usize) -> Option<Value>;
    fn set(&mut self, row: usize, field: usize, value: Value) -> Option<()>;
    fn step(&mut self, step: Step<'_>, halted: &mut [Halt]);
}

/// Plain functions, because a hook needs the whole world, of which the store is a part.
pub struct Hooks {
    pub init: fn(&mut Context<'_>) -> Result<(), Fault>,
    pub written: fn(&mut Context<'_>, &str) -> Result<(), Fault>,
    pub destroyed: fn(&mut Context<'_>),
    pub cancelled: fn(&mut Context<'_>, Ticket),
    pub caller_ended: fn(&mut Context<'_>, Ticket, Option<Ticket>),
    pub planning: fn(&mut Context<'_>) -> Result<bool, Fault>,
}

/// A row is empty only while its struct is lent out beside a [`Context`].
///
/// A type that is described at run time has a prototype, with the number of its fields.
pub struct Structs<T>(pub Vec<Option<T>>, pub Option<(T, usize)>);

impl<T: Behavior> Store for Structs<T> {
    fn push(&mut self, value_of: &dyn Fn(usize) -> Value) -> Result<(), usize> {
        let copy = |(prototype, fields): &(T, usize)| {
            (0..*fields).try_fold(prototype.clone(), |mut copy, field| {
                copy.set(field, value_of(field)).map(|()| copy).ok_or(field)
            })
        };
        self.1.as_ref().map_or_else(|| T::build(value_of), copy).map(|built| self.0.push(Some(built)))
    }

    fn row_bytes(&self) -> usize {
        size_of::<T>()
    }

    fn swap_remove(&mut self, row: usize) {
        self.0.swap_remove(row);
    }

    fn get(&self, row: usize, field: usize) -> Option<Value> {
        Some(self.0.get(row)?.as_ref()?.get(field))
    }

    fn get_assigned(&self, row: usize, field: usize) -> Option<Value> {
        Some(self.0.get(row)?.as_ref()?.get_assigned(field))
    }

    fn set(&mut self, row: usize, field: usize, value: Value) -> Option<()> {
        self.0.get_mut(row)?.as_mut()?.set(field, value)
    }

    fn rows(&mut self) -> Box<dyn Rows + '_> {
        Box::new(self.0.as_mut_slice())
    }

    fn chunks(&mut self, size: usize) -> Vec<Box<dyn Rows + '_>> {
        self.0.chunks_mut(size).map(|rows| Box::new(rows) as Box<dyn Rows>).collect()
    }

    fn is_saved(&self, row: usize) -> bool {
        self.0[row].as_ref().is_none_or(T::is_saved)
    }

    fn wiring(&self, row: usize, world: &View<'_>, own: Handle) -> Vec<Wiring> {
        self.0[row].as_ref().map(|object| object.wiring(world, own)).unwrap_or_default()
    }

    fn hooks(&self) -> Hooks {
        Hooks {
            init: |context| context.with_own(T::init)?,
            // An object does not hear of its own writes, during which it is lent out.
            written: |context, field| {
                context.with_own(|this: &mut T, context| this.written(context, field)).unwrap_or(Ok(()))
            },
            destroyed: |context| _ = context.with_own(T::destroyed),
            cancelled: |context, caller| _ = context.with_own(|this: &mut T, context| this.cancelled(context, caller)),
            caller_ended: |context, caller, heir| {
                _ = context.with_own(|this: &mut T, context| this.caller_ended(context, caller, heir))
            },
            planning: |context| context.with_own(T::planning)?,
        }
    }

    fn duplicate(&self) -> Box<dyn Store> {
        Box::new(Self(self.0.clone(), self.1.clone()))
    }
}

impl<T: Behavior> Rows for &mut [Option<T>] {
    fn get(&self, row: usize, field: usize) -> Option<Value> {
        Some(self[row].as_ref()?.get(field))
    }

    fn get_assigned(&self, row: usize, field: usize) -> Option<Value> {
        Some(self[row].as_ref()?.get_assigned(field))
    }

    fn set(&mut self, row: usize, field: usize, value: Value) -> Option<()> {
        self[row].as_mut()?.set(field, value)
    }

    fn step(&mut self, mut step: Step<'_>, halted: &mut [Halt]) {
        for (row, (object, halt)) in self.iter_mut().zip(halted).enumerate() {
            step.row = row;
            if let Some(object) = object
                && *halt != Halt::Wholly
                && let Err(fault) = object.step(&mut step)
            {
                *halt = Halt::Wholly;
                let handle = step.handle();
                step.outcome.faults.push((handle, fault));
            }
        }
    }
}

impl Clone for Box<dyn Store> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
