//! A run: its state, which is plain data, and the driver that takes it through instants and steps.
//!
//! The state is private to this module. A host makes a [`Machine`] in `start`, moves it on in `progress`, changes it
//! in `outside`, and reads it in `inspect`.

mod action;
mod budget;
mod collect_garbage;
mod create_by_name;
mod creation;
mod driver_call;
mod environment;
mod equations;
mod host;
mod inspect;
mod instant;
mod margins;
mod measure;
mod monitor;
mod outside;
mod profile;
mod profile_reasons;
mod progress;
mod quiet;
mod ready;
mod request;
mod restore;
mod results;
mod round;
mod rounding;
mod run_time_error;
mod start;
mod step;
mod stepper;
mod task;
mod tree;
mod watches;

use std::sync::Arc;

use sdl_sim::engine::{Digest, World};
use sdl_sim::{Params, Random};

use crate::Program;
use crate::bytecode::Code;
use crate::vm::memory::Memory;
use crate::vm::stack::{Stack, StackPosition};
pub use host::{Event, Host, Moment};
pub use inspect::LivingTask;
pub use profile::{Hindrance, Line, Part, Profile, Subject};
pub use progress::Ending;
pub use results::{Results, Series, Statistics, Tally};
pub use start::Options;
pub use step::BatchCounts;

/// The whole state of a run. A clone is a checkpoint.
#[derive(Clone)]
pub struct Machine {
    program: Program,
    world: World,
    memory: Memory,
    tasks: task::Tasks,
    monitors: monitor::Monitors,
    creations: creation::Creations,
    progress: progress::Progress,
    results: Results,
    margins: margins::Margins,
    execution: step::Execution,
    budget: budget::Budget,
    rounding: rounding::Rounding,
    digest: Option<Digest>,
    /// What the world has been given to evaluate equations with.
    formulas: Option<Arc<equations::Formulas>>,
    /// The next garbage collection is due once this many things may be garbage.
    garbage_threshold: usize,
    /// The random stream of whatever the host starts, so that an input changes no task's random numbers.
    host_random: Random,
}

/// A machine during one call from the host, with the scratch state that a checkpoint does not need.
struct Driver<'a> {
    machine: &'a mut Machine,
    host: &'a mut dyn Host,
    code: &'a Code,
    stack: Stack,
    /// Where a nested execution may put its first frame. The stack below it belongs to code that is still running.
    free_stack: StackPosition,
    is_handling_requests: bool,
    /// Whether the error that is being returned is the host's interruption.
    is_interrupted: bool,
    /// Whether the error that is being returned is a `require` that is not met.
    is_discarding: bool,
    /// Whether the running code is only being [tried](Self::as_a_trial).
    is_on_trial: bool,
    /// The last creation's parameter list, kept to reuse its allocations.
    spare_params: Option<Box<Params>>,
}

/// Unwinds the driver when the run has ended or paused. The machine's `progress` says why.
struct Ended;

impl Machine {
    fn drive<R>(&mut self, host: &mut dyn Host, work: impl FnOnce(&mut Driver) -> R) -> R {
        let code = self.program.code.clone();
        let mut driver = Driver {
            machine: self,
            host,
            code: &code,
            stack: Stack::borrow(&code),
            free_stack: StackPosition::BOTTOM,
            is_handling_requests: false,
            is_interrupted: false,
            is_discarding: false,
            is_on_trial: false,
            spare_params: None,
        };
        let result = work(&mut driver);
        driver.stack.give_back();
        result
    }
}

impl Driver<'_> {
    /// Tells the host of something that a script has done, unless that is about to be undone.
    fn notify(&mut self, event: Event<'_>) {
        if !self.machine.creations.restoration.is_restarting() {
            self.host.on_event(event, self.machine);
        }
    }
}
