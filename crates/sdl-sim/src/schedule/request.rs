//! The changes that an object cannot make at once, and asks the interpreter to make for it.

use ecow::EcoString;

use crate::engine::{Datum, TypeId};
use crate::{Fault, Handle, Params, Random, Ticket, Value};

/// A change that waits for a safe point, so that nothing joins or leaves the world in the middle of a computation.
#[derive(Clone)]
pub struct Request {
    /// The object that asks, or [`Handle::NONE`].
    pub by: Handle,
    /// Where in the bytecode it was asked for. A request from native code has no such place.
    pub origin: Option<u32>,
    /// Whether an `init` has asked. What that creates is not saved, because the same `init` will create it again.
    pub is_from_init: bool,
    pub kind: RequestKind,
}

#[derive(Clone)]
pub enum RequestKind {
    Create(TypeId, Params, Random),
    Destroy(Handle),
    /// Cancels the plans of the object that asks.
    EndPlans,
    Print(String),
    Log(EcoString, Value),
    Finish(Ticket, Value),
    Fail(Ticket, Fault),
    /// Gives the action that a task waits in so many seconds.
    TimeOut(Ticket, f64),
    Warn(Fault),
    /// Tells the host what kind of event has happened, and to which objects.
    Announce(&'static str, Vec<Handle>),
    /// A call for the interpreter to make on the receiver's behalf, with its arguments.
    Send {
        receiver: Handle,
        call: u32,
        words: Vec<u64>,
        data: Vec<Datum>,
        random: Random,
    },
}

impl Request {
    pub(crate) fn from_native(by: Handle, kind: RequestKind) -> Self {
        Self { by, origin: None, is_from_init: false, kind }
    }
}
