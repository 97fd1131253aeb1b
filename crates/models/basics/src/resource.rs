//! Places that tasks queue for.

use std::collections::VecDeque;

use sdl::{Arguments, Behavior, Context, Fault, Function, ObjectType, Ticket, method};

/// A number of places that tasks take and give back, first come first served.
#[derive(Clone, sdl::Object)]
pub struct Resource {
    /// How many places there are.
    #[param(default = 1, range = 0..=i64::MAX)]
    capacity: usize,
    /// How many places are held.
    #[field]
    in_use: usize,
    /// How many tasks stand in line.
    #[field]
    waiting: usize,
    /// Oldest first. A task stands here once for each place that it holds.
    holders: VecDeque<Ticket>,
    line: VecDeque<Ticket>,
}

impl Behavior for Resource {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let acquire =
            Function::action("acquire", method(Self::acquire)).doc("Takes a place, waiting until one is free.");
        let release = Function::command("release", method(Self::release))
            .doc("Frees the caller's place, or else the oldest, and hands it to the first in line.");
        Ok(ty.method(acquire).method(release))
    }

    fn written(&mut self, context: &mut Context, _field: &str) {
        self.admit(context);
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        self.holders.retain(|&holder| holder != caller);
        self.line.retain(|&waiter| waiter != caller);
        self.admit(context);
    }
}

impl Resource {
    fn acquire(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        self.line.push_back(context.caller());
        self.admit(context);
        Ok(())
    }

    fn release(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        let own = self.holders.iter().position(|&holder| holder == context.caller());
        self.holders.remove(own.unwrap_or(0)).ok_or("cannot `release`, because no place is in use")?;
        self.admit(context);
        Ok(())
    }

    fn admit(&mut self, context: &mut Context) {
        while self.holders.len() < self.capacity
            && let Some(next) = self.line.pop_front()
        {
            self.holders.push_back(next);
            context.finish(next, ());
        }
        (self.in_use, self.waiting) = (self.holders.len(), self.line.len());
    }
}
