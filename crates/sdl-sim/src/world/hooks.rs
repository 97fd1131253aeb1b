//! Calls the hooks of an object's native struct. For an object that has none, each call does nothing.

use crate::engine::World;
use crate::native::store::Hooks;
use crate::{Context, Fault, Handle, Ticket, Wiring};

impl World {
    /// Tells an object that a task which called one of its actions has been cancelled.
    pub fn cancel_caller(&mut self, object: Handle, caller: Ticket) {
        self.run_hook(object, |hooks, mut context| (hooks.cancelled)(&mut context, caller));
    }

    /// Tells an object that such a task has waited for as long as it may.
    pub fn time_out_caller(&mut self, object: Handle, caller: Ticket) {
        self.run_hook(object, |hooks, mut context| (hooks.timed_out)(&mut context, caller));
    }

    /// Tells an object that such a task has ended, and which task takes over from it.
    pub fn end_caller(&mut self, object: Handle, caller: Ticket, heir: Option<Ticket>) {
        self.run_hook(object, |hooks, mut context| (hooks.caller_ended)(&mut context, caller, heir));
    }

    /// Asks an object whether a plan for it may start. Gives `None` if it has no native struct to ask.
    pub fn admit_plan(&mut self, object: Handle) -> Option<Result<bool, Fault>> {
        let admitted = self.run_hook(object, |hooks, mut context| (hooks.planning)(&mut context))?;
        Some(admitted.map_err(|fault| self.concerning(object, &fault)))
    }

    /// Whether an object belongs in an order of battle.
    pub fn is_saved(&self, object: Handle) -> bool {
        let Some((table, row)) = self.row(object) else { return false };
        table.body.native.as_ref().is_none_or(|store| store.is_saved(row))
    }

    /// What an order of battle must do to bring back an object's inputs.
    pub fn wiring(&self, object: Handle) -> Vec<Wiring> {
        if let Some((table, row)) = self.row(object)
            && let Some(store) = &table.body.native
        {
            return store.wiring(row, &self.view(), object);
        }
        Vec::new()
    }

    /// Runs a hook with the object's own random numbers.
    #[inline]
    pub(super) fn run_hook<R>(&mut self, object: Handle, hook: impl FnOnce(Hooks, Context<'_>) -> R) -> Option<R> {
        let (table, row) = self.row(object)?;
        let hooks = table.body.native.as_ref()?.hooks();
        // The stream is copied out and back, because the context borrows the whole world.
        let mut random = table.body.streams[row].clone();
        let result = hook(hooks, Context::new(self, Some(object), Ticket(0), &mut random));
        *self.random(object)? = random;
        Some(result)
    }
}
