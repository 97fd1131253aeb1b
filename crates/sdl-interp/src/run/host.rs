//! What a run needs from the program that embeds it.

use std::sync::atomic::{AtomicBool, Ordering};

use sdl_sim::engine::TypeId;
use sdl_sim::{Handle, Params, Value};
use sdl_syntax::{Diagnostic, Span};

use super::Machine;

/// Receives a run's events, and can stop it.
pub trait Host {
    fn on_event(&mut self, event: Event<'_>, machine: &Machine);

    /// The flag that the host sets to stop the run. The threads of a step read it directly.
    fn cancellation(&self) -> &AtomicBool;

    fn is_cancelled(&self) -> bool {
        self.cancellation().load(Ordering::Relaxed)
    }

    /// Whether to interrupt the running task at this budget check.
    ///
    /// A host that replays a journal says yes at the recorded moments, so that the task stops at the same op.
    fn interrupts(&mut self, moment: Moment, machine: &Machine) -> bool;
}

/// The count of an instant, and the number of a budget check within it. Journals store it as this pair.
pub type Moment = (u64, u64);

pub enum Event<'a> {
    Print(&'a str, Option<Span>),
    /// A `record` with this name has taken a sample.
    Sample(&'a str, f64),
    Log(&'a str, &'a Value),
    /// A failed expectation, a warning or an error.
    Report(&'a Diagnostic),
    Created {
        object: Handle,
        ty: TypeId,
        params: &'a Params,
        span: Option<Span>,
    },
    Destroyed(Handle),
    Happened(&'static str, &'a [Handle]),
    /// The instant is over, and the next has this count.
    Advancing(u64),
}
