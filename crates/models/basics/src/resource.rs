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
    /// The task of each claim that holds a place. Each `acquire` is a claim with the next number, so the oldest is first.
    holders: BTreeMap<u64, Ticket>,
    /// The task of each claim that waits for a place.
    queue: BTreeMap<u64, Ticket>,
    /// The claims in both of those, sorted by task.
    claims: BTreeSet<(Ticket, u64)>,
    last_claim: u64,
    /// The claims that hold a place although their tasks have ended. Any task may release one.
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
        self.serve_queue(context);
        Ok(())
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        while let Some(claim) = self.oldest_claim_of(caller) {
            self.withdraw(claim);
            self.gave_up.insert(caller);
        }
        self.serve_queue(context);
    }

    fn caller_ended(&mut self, _: &mut Context, caller: Ticket, heir: Option<Ticket>) {
        if self.gave_up.remove(&caller)
            && let Some(heir) = heir
        {
            self.gave_up.insert(heir);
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
        self.last_claim += 1;
        self.queue.insert(self.last_claim, context.caller());
        self.claims.insert((context.caller(), self.last_claim));
        self.serve_queue(context);
        Ok(())
    }

    fn release(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        let claim = self.place_to_release(context)?;
        self.withdraw(claim);
        self.serve_queue(context);
        Ok(())
    }

    /// The claim of the caller, or else of a task that has started it. With none, it releases on behalf of another task.
    fn place_to_release(&self, context: &Context) -> Result<u64, Fault> {
        for task in context.callers() {
            if let Some(claim) = self.oldest_claim_of(task).filter(|claim| self.holders.contains_key(claim)) {
                return Ok(claim);
            }
            if self.gave_up.contains(&task) {
                let fault =
                    Fault::from("cannot `release`, because this task has given up its claim and holds no place");
                return Err(
                    fault.hint("the branch that called `acquire` has lost its `race`: release only if it has won")
                );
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
        if let Some(task) = self.holders.remove(&claim).or_else(|| self.queue.remove(&claim)) {
            self.claims.remove(&(task, claim));
        }
    }

    /// Gives each free place to the first task in the queue.
    fn serve_queue(&mut self, context: &mut Context) {
        while self.holders.len() < self.capacity
            && let Some((claim, next)) = self.queue.pop_first()
        {
            self.holders.insert(claim, next);
            context.finish(next, ());
        }
        self.in_use = self.holders.len();
        self.waiting = self.queue.len();
    }
}
