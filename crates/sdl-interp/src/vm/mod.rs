//! The register machine. It computes, reads and writes; for anything else it returns to its driver.

pub mod batch;
mod builtin;
mod edit;
mod execute;
mod format;
mod frame;
pub mod memory;
pub mod stack;

use sdl_sim::engine::{Datum, FieldId, World};
use sdl_sim::{Fault, Handle, Random, View};

pub use builtin::{native_arguments, result_of, weigh};
pub use edit::bytes_of;
pub use execute::execute;
use memory::Memory;

/// Why the machine stopped. It can go on from any but a fault.
pub enum Exit {
    End,
    /// With the places in the stack of the link and the first datum.
    Perform {
        site: u32,
        words: u32,
        data: u32,
    },
    /// With the tops of the frame.
    Wait {
        seconds: f64,
        words: u32,
        data: u32,
    },
    /// The op before the cursor has not run. To go on, step the cursor back.
    OutOfFuel,
    Fault(Fault),
}

/// A unit of fuel is a loop turn, a call, or this many bytes handled. So fuel spent also bounds memory taken.
pub const BYTES_PER_FUEL: usize = 32;

/// The fuel for anything that takes about as long as an allocation.
pub const SLOW: i64 = 16;

/// The fuel for an `Op::Toll`.
pub const TOLL: i64 = 4;

/// What running code can reach: everything at an instant, and its own object in a step.
pub trait Reach {
    fn view(&self) -> View<'_>;
    fn world(&self) -> &World;
    fn memory(&self) -> &Memory;
    /// `None` in a step, where the checker has refused all that would ask.
    fn memory_mut(&mut self) -> Option<&mut Memory>;
    fn random(&mut self) -> &mut Random;
    fn task_exists(&self, task: u64) -> bool;

    /// `None` if the object is gone.
    fn word(&self, object: Handle, column: usize) -> Option<u64>;
    fn vector(&self, object: Handle, column: usize) -> Option<[f64; 3]>;
    fn datum(&self, object: Handle, column: usize) -> Option<&Datum>;
    fn word_mut(&mut self, object: Handle, column: usize) -> Option<&mut u64>;
    fn datum_mut(&mut self, object: Handle, column: usize) -> Option<&mut Datum>;
    /// Any field, with all its checks.
    fn write(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault>;

    /// Puts the object's name before a message about one of its fields, unless whoever reports it does that.
    fn concerning(&self, object: Handle, fault: Fault) -> Fault;
}
