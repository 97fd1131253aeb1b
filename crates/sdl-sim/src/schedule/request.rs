//! What an object may ask for, but not do.

use ecow::EcoString;

use crate::engine::{Datum, TypeId};
use crate::{Fault, Handle, Params, Random, Ticket, Value};

/// A change that waits for a safe point, so that nothing joins or leaves the world in the middle of a computation.
#[derive(Clone)]
pub struct Request {
    pub by: Handle,
    /// Tells whoever drives the world where in their code it was asked for.
    pub origin: Option<u32>,
    /// What an `init` creates is a part of its object, and is made again with it.
    pub is_from_init: bool,
    pub kind: RequestKind,
}

#[derive(Clone)]
pub enum RequestKind {
    Create(TypeId, Params, Random),
    Destroy(Handle),
    /// Those of the object that asks.
    EndPlans,
    Print(String),
    Log(EcoString, Value),
    Finish(Ticket, Value),
    Fail(Ticket, Fault),
    Warn(Fault),
    /// What has happened, and to whom.
    Announce(&'static str, Vec<Handle>),
    /// A call for the driver to make on the receiver's behalf, with its arguments.
    Send {
        receiver: Handle,
        call: u32,
        words: Vec<u64>,
        data: Vec<Datum>,
        random: Random,
    },
}
