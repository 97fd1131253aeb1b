//! Places that tasks queue for.

use std::collections::{BTreeMap, BTreeSet};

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
    /// Each call of `acquire` is a claim with the next number, so these are oldest first.
    holders: BTreeMap<u64, Ticket>,
    line: BTreeMap<u64, Ticket>,
    /// The same claims, by task.
    claims: BTreeSet<(Ticket, u64)>,
    numbered: u64,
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

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        self.admit(context);
        Ok(())
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        while let Some(claim) = self.oldest_claim_of(caller) {
            self.withdraw(claim);
        }
        self.admit(context);
    }
}

impl Resource {
    fn acquire(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        self.numbered += 1;
        self.line.insert(self.numbered, context.caller());
        self.claims.insert((context.caller(), self.numbered));
        self.admit(context);
        Ok(())
    }

    fn release(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        let claim = self.oldest_claim_of(context.caller()).or(self.holders.keys().next().copied());
        self.withdraw(claim.ok_or("cannot `release`, because no place is in use")?);
        self.admit(context);
        Ok(())
    }

    fn oldest_claim_of(&self, task: Ticket) -> Option<u64> {
        self.claims.range((task, 0)..=(task, u64::MAX)).next().map(|&(_, claim)| claim)
    }

    fn withdraw(&mut self, claim: u64) {
        if let Some(task) = self.holders.remove(&claim).or_else(|| self.line.remove(&claim)) {
            self.claims.remove(&(task, claim));
        }
    }

    fn admit(&mut self, context: &mut Context) {
        while self.holders.len() < self.capacity
            && let Some((claim, next)) = self.line.pop_first()
        {
            self.holders.insert(claim, next);
            context.finish(next, ());
        }
        (self.in_use, self.waiting) = (self.holders.len(), self.line.len());
    }
}
