//! Checks scripts, compiles them to bytecode, and runs them against a world.
//!
//! The stages, in order: `load` follows `use`, `check` makes the `typed` tree, `compile` makes `bytecode`, `vm`
//! executes that, and `run` keeps the tasks and monitors and drives the instants and steps. `builtins` has an entry for
//! each built-in function.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

mod arithmetic;
mod builtins;
mod bytecode;
mod check;
mod compile;

mod limits;
mod load;
mod program;
mod run;
mod shared;
mod source;
mod typed;
mod vm;

pub use builtins::{Builtin, TOPICS, Topic, VALUES, methods_of};
pub use check::binding::Binding;
pub use check::probe::{Meaning, MeaningKind, Probe, Question};
pub use check::symbols::{Input, Setting};
pub use limits::Limits;
pub use load::{Files, SAVED_HEADER};
pub use program::{Declaration, InputKind, Program, Refusal, analyse};
pub use run::{
    BatchCounts, Ending, Event, Host, LivingTask, Machine, Moment, Options, Results, Series, Statistics, Tally,
};
pub use source::{Source, Sources, relative_path};

/// What [`Machine::profile`] gives.
pub mod profile {
    pub use crate::run::{Hindrance, Line, Part, Profile, Subject};
}

/// Runs one level of a recursion over a tree. If the host's stack is nearly used up, it goes on in a new piece of
/// stack.
fn with_stack_room<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
