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
    /// The places whose holders have ended. Any task may release one.
    abandoned: BTreeSet<u64>,
    /// The tasks that have lost their claim, because the branch that made it has lost its `race`.
    gave_up: BTreeSet<Ticket>,
}

impl Behavior for Resource {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let acquire =
            Function::action("acquire", method(Self::acquire)).doc("Takes a place, waiting until one is free.");
        let release = Function::command("release", method(Self::release))
            .doc("Frees the caller's place, and hands it to the first in line.");
        Ok(ty.method(acquire).method(release))
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        self.admit(context);
        Ok(())
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        while let Some(claim) = self.oldest_claim_of(caller) {
            self.withdraw(claim);
            self.gave_up.insert(caller);
        }
        self.admit(context);
    }

    fn caller_ended(&mut self, _: &mut Context, caller: Ticket, heir: Option<Ticket>) {
        if self.gave_up.remove(&caller) {
            self.gave_up.extend(heir);
        }
        while let Some(claim) = self.oldest_claim_of(caller) {
            self.claims.remove(&(caller, claim));
            if let Some(heir) = heir {
                self.claims.insert((heir, claim));
                self.holders.insert(claim, heir);
            } else {
                self.abandoned.insert(claim);
            }
        }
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
        let claim = self.place_to_release(context)?;
        self.withdraw(claim);
        self.admit(context);
        Ok(())
    }

    /// The caller's own place or a starter's. A task that has never asked for one releases on behalf of another.
    fn place_to_release(&self, context: &Context) -> Result<u64, Fault> {
        for task in context.callers() {
            if let Some(claim) = self.oldest_claim_of(task).filter(|claim| self.holders.contains_key(claim)) {
                return Ok(claim);
            }
            if self.gave_up.contains(&task) {
                return Err(Fault::from(
                    "cannot `release`, because this task has given up its claim and holds no place",
                )
                .hint("the branch that called `acquire` has lost its `race`: release only if it has won"));
            }
        }
        let oldest = self.abandoned.first().or(self.holders.keys().next());
        oldest.copied().ok_or_else(|| "cannot `release`, because no place is in use".into())
    }

    fn oldest_claim_of(&self, task: Ticket) -> Option<u64> {
        self.claims.range((task, 0)..=(task, u64::MAX)).next().map(|&(_, claim)| claim)
    }

    fn withdraw(&mut self, claim: u64) {
        self.abandoned.remove(&claim);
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
