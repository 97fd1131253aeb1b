//! Places that tasks queue for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use sdl::{Arguments, Behavior, Context, Fault, Field, Function, ObjectType, Ticket, Type, method};

/// A number of places that tasks take and give back, by priority and then first come first served.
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
    /// The claims that hold places. Each `acquire` is a claim with the next number, so the oldest is first.
    holders: BTreeMap<u64, Claim>,
    /// The claims that wait, in the order in which they will be served.
    queue: BTreeMap<Rank, Claim>,
    /// Where each waiting task stands in that.
    ranks: BTreeMap<Ticket, Rank>,
    /// The numbers of the claims that hold places, sorted by task.
    held: BTreeSet<(Ticket, u64)>,
    last_claim: u64,
    /// The claims that hold places although their tasks have ended. Any task may release those.
    abandoned: BTreeSet<u64>,
    /// The tasks that have lost their claim: to a time-out, or because the branch that made it has lost its `race`.
    gave_up: BTreeSet<Ticket>,
}

#[derive(Clone, Copy)]
struct Claim {
    task: Ticket,
    amount: usize,
}

/// The priority, and the number of the claim.
type Rank = (Reverse<i64>, u64);

impl Behavior for Resource {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let amount = Field::param("amount", Type::Int).default(1).range(1..=i64::MAX);
        let acquire = Function::action("acquire", method(Self::acquire))
            .doc("Takes places, waiting until they are free. It gives false if they do not come `within` a time.")
            .param(amount.clone())
            .param(Field::param("priority", Type::Int).default(0))
            .param(Field::param("within", Type::FLOAT).unit("s")?.default(f64::INFINITY).range(0.0..=f64::INFINITY))
            .returns(Type::Bool);
        let release = Function::command("release", method(Self::release))
            .doc("Frees the caller's places, and hands them to the first in line.")
            .param(amount);
        Ok(ty.method(acquire).method(release))
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        self.serve_queue(context);
        Ok(())
    }

    fn timed_out(&mut self, context: &mut Context, caller: Ticket) {
        if self.leave_queue(caller) {
            context.finish(caller, false);
            self.serve_queue(context);
        }
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        self.leave_queue(caller);
        while let Some(number) = self.oldest_claim_of(caller) {
            self.free(number, usize::MAX);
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
        while let Some(number) = self.oldest_claim_of(caller) {
            self.held.remove(&(caller, number));
            if let Some(heir) = heir {
                self.held.insert((heir, number));
                self.holders.entry(number).and_modify(|claim| claim.task = heir);
            } else {
                self.abandoned.insert(number);
            }
        }
    }
}

impl Resource {
    fn acquire(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let task = context.caller();
        self.last_claim += 1;
        let rank = (Reverse(arguments.get("priority")?), self.last_claim);
        self.queue.insert(rank, Claim { task, amount: arguments.get("amount")? });
        self.ranks.insert(task, rank);
        self.serve_queue(context);
        let within: f64 = arguments.get("within")?;
        if within.is_finite() && self.ranks.contains_key(&task) {
            context.time_out_after(within);
        }
        Ok(())
    }

    fn release(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let amount: usize = arguments.get("amount")?;
        let mut left = amount;
        for number in self.claims_to_release(context, amount)? {
            left -= self.free(number, left);
        }
        self.serve_queue(context);
        Ok(())
    }

    /// The claims of the caller, and of the tasks that have started it. With none, it releases on behalf of other tasks.
    fn claims_to_release(&self, context: &Context, amount: usize) -> Result<Vec<u64>, Fault> {
        let mut found = Vec::new();
        let mut places = 0;
        let mut take = |claims: &mut dyn Iterator<Item = u64>| {
            while places < amount
                && let Some(number) = claims.next()
            {
                found.push(number);
                places += self.holders[&number].amount;
            }
            places
        };
        let mut own = 0;
        for task in context.callers() {
            own = take(&mut self.claims_of(task));
            if own >= amount {
                break;
            }
            if own == 0 && self.gave_up.contains(&task) {
                let fault =
                    Fault::from("cannot `release`, because this task has given up its claim and holds no place");
                return Err(fault.hint("its `acquire` has timed out or lost its `race`: release only what it has got"));
            }
        }
        if own == 0 {
            let others = self.holders.keys().filter(|number| !self.abandoned.contains(number));
            take(&mut self.abandoned.iter().chain(others).copied());
        }
        match places {
            0 => Err("cannot `release`, because no place is in use".into()),
            _ if places >= amount => Ok(found),
            _ if own > 0 => Err(format!("cannot `release` {amount} places, because this task holds only {own}").into()),
            _ => Err(format!("cannot `release` {amount} places, with only {places} in use").into()),
        }
    }

    fn claims_of(&self, task: Ticket) -> impl Iterator<Item = u64> {
        self.held.range((task, 0)..=(task, u64::MAX)).map(|&(_, number)| number)
    }

    fn oldest_claim_of(&self, task: Ticket) -> Option<u64> {
        self.claims_of(task).next()
    }

    /// Frees up to so many of a claim's places, and says how many.
    fn free(&mut self, number: u64, most: usize) -> usize {
        let Some(claim) = self.holders.get_mut(&number) else { return 0 };
        let freed = claim.amount.min(most);
        claim.amount -= freed;
        self.in_use -= freed;
        if claim.amount == 0 {
            self.held.remove(&(claim.task, number));
            self.abandoned.remove(&number);
            self.holders.remove(&number);
        }
        freed
    }

    /// Says whether the task was waiting.
    fn leave_queue(&mut self, task: Ticket) -> bool {
        let Some(rank) = self.ranks.remove(&task) else { return false };
        self.queue.remove(&rank);
        self.gave_up.insert(task);
        true
    }

    /// Serves the line from its head. Nobody overtakes one who needs more places than are free.
    fn serve_queue(&mut self, context: &mut Context) {
        while let Some(head) = self.queue.first_entry()
            && head.get().amount <= self.capacity.saturating_sub(self.in_use)
        {
            let ((_, number), claim) = head.remove_entry();
            self.ranks.remove(&claim.task);
            self.holders.insert(number, claim);
            self.held.insert((claim.task, number));
            self.in_use += claim.amount;
            context.finish(claim.task, true);
        }
        self.waiting = self.queue.len();
    }
}
