//! The register machine. It computes, reads and writes; for anything else it returns to its driver.

pub mod batch;
mod cost;
mod data_op;
mod edit;
mod execute;
mod format;
mod frame;
mod map;
pub mod memory;
mod native;
pub mod probe;
pub mod stack;

use sdl_sim::engine::{Datum, FieldId, World};
use sdl_sim::{Fault, Handle, Random, View};

pub use cost::{ALLOCATION_COST, BYTES_PER_COST_UNIT, cost_to_copy, cost_to_read, cost_to_unshare};
pub use data_op::are_equal;
pub use edit::out_of_range;
pub use execute::execute;
use memory::Memory;
pub use native::{NativeArguments, result_of};

/// Why the machine has stopped. It can go on after any of these but a fault.
pub enum Exit {
    End,
    /// `words` and `data` are where the call's operands start in the stack.
    CallDriver {
        site: u32,
        words: u32,
        data: u32,
    },
    /// `words` and `data` are the top of the stack.
    Wait {
        seconds: f64,
        words: u32,
        data: u32,
    },
    /// The allowance has run out, so the op before the cursor has not run. To go on, step the cursor back.
    BudgetCheckDue,
    Fault(Fault),
}

/// What running code can reach: everything at an instant, and little beyond its own object in a step.
pub trait Environment {
    fn view(&self) -> View<'_>;
    fn world(&self) -> &World;
    fn memory(&self) -> &Memory;
    /// Gives `None` in a step, where the checker has refused all code that would ask.
    fn memory_mut(&mut self) -> Option<&mut Memory>;
    fn random(&mut self) -> &mut Random;
    fn task_exists(&self, task: u64) -> bool;

    #[inline]
    fn time(&self) -> f64 {
        self.world().clock.time()
    }

    /// Reads any field, also one that is native or computed.
    #[inline]
    fn read(&self, object: Handle, field: FieldId) -> Result<Datum, Fault> {
        Datum::read(&self.view(), object, field)
    }

    // These five reach straight into a column, and give `None` if the object is gone.
    fn word(&self, object: Handle, column: usize) -> Option<u64>;
    fn vector(&self, object: Handle, column: usize) -> Option<[f64; 3]>;
    fn datum(&self, object: Handle, column: usize) -> Option<&Datum>;
    fn word_mut(&mut self, object: Handle, column: usize) -> Option<&mut u64>;
    fn datum_mut(&mut self, object: Handle, column: usize) -> Option<&mut Datum>;

    /// Writes any field, with all its checks.
    fn write(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault>;
    /// Puts the object's name before a message about one of its fields, unless whoever reports it does that.
    fn concerning(&self, object: Handle, fault: Fault) -> Fault;
}
