//! The implementation of a built-in function that takes or gives strings, lists or objects.

use std::sync::Arc;

use sdl_sim::engine::{Datum, World};
use sdl_sim::{Fault, Random, Type};

use crate::check::effects::Effect;
use crate::vm::memory::check_memory_limit;
use crate::vm::{Environment, are_equal, cost_to_read};

#[derive(Clone)]
pub struct Routine {
    pub name: &'static str,
    pub effect: Option<Effect>,
    pub body: Arc<Body>,
}

type Body = dyn Fn(&mut Invocation) -> Result<Datum, Fault> + Send + Sync;

/// One call of a routine, while the script runs.
pub struct Invocation<'a> {
    /// The values, in the order of the parameters. A type's name has no place here, nor has what is left out.
    pub arguments: &'a [Datum],
    cost: &'a mut i64,
    routine: &'a Routine,
    env: &'a mut dyn Environment,
}

impl Routine {
    /// A routine with no effect, for an operator. A function gets its own from `Call::run`.
    pub fn of_operator(
        name: &'static str,
        body: impl Fn(&mut Invocation) -> Result<Datum, Fault> + Send + Sync + 'static,
    ) -> Self {
        Self { name, effect: None, body: Arc::new(body) }
    }

    /// Gives the result, and adds what the call has cost to `cost`.
    #[inline]
    pub fn call(&self, arguments: &[Datum], env: &mut dyn Environment, cost: &mut i64) -> Result<Datum, Fault> {
        (self.body)(&mut Invocation { arguments, cost, routine: self, env })
    }
}

impl Invocation<'_> {
    pub fn world(&self) -> &World {
        debug_assert!(self.routine.effect.is_some(), "`{}` must declare that it reads the world", self.routine.name);
        self.env.world()
    }

    pub fn random(&mut self) -> &mut Random {
        debug_assert!(self.routine.effect == Some(Effect::Draws), "`{}` must declare that it draws", self.routine.name);
        self.env.random()
    }

    /// Charges the budget, for work that outgrows the arguments and the result.
    pub fn charge(&mut self, cost: i64) {
        *self.cost += cost;
    }

    pub fn charge_for_arguments(&mut self) -> Result<(), Fault> {
        self.charge(cost_to_read(self.arguments, self.env.memory().most_bytes)?);
        Ok(())
    }

    /// Refuses a result of this size before it is made, for a function whose result can far outgrow its arguments.
    pub fn check_room_for(&self, bytes: usize) -> Result<(), Fault> {
        check_memory_limit(bytes, self.env.memory().most_bytes)
    }

    /// Compares as `in` does, and charges for it.
    pub fn are_equal(&mut self, a: &Datum, b: &Datum, ty: &Type) -> Result<bool, Fault> {
        self.charge(1);
        are_equal(a, b, ty, self.env.memory().most_bytes, self.cost)
    }

    pub fn charge_for_sorting(&mut self, count: usize) {
        self.charge(count as i64 * i64::from((count + 1).ilog2() / 2));
    }
}
