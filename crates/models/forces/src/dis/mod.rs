//! DIS: what is published of local entities, and what becomes of the packets that come in. The host carries them.

mod earth;
mod pdu;
mod publish;
mod receive;

use sdl::Handle;

use crate::subcomponent::Report;
use crate::{Map, Set};
pub use pdu::split;
use pdu::{Address, Notice};
pub use publish::publish;
pub use receive::receive;

/// In seconds. It keeps rounding from adding a step to a time-out.
const MOMENT: f64 = 1e-9;

/// A run's side of the network.
#[derive(Clone, Default)]
pub(crate) struct Link {
    remote: Map<Address, Handle>,
    /// Of the remote entity that the factory has been asked for, with the time.
    arrival: Option<(Notice, f64)>,
    /// On the wire, of each local entity, and whether it has been published.
    numbers: Map<Handle, (u16, bool)>,
    numbers_in_use: Set<u16>,
    /// The last number that stood in for one that did not fit.
    stand_in: u16,
    /// Of the published entities that have since been destroyed.
    farewells: Vec<Notice>,
}

/// What a remote entity knows from the network.
#[derive(Clone)]
pub(crate) struct Heard {
    address: Address,
    pub report: Report,
    pub time: f64,
    /// In seconds.
    timeout: f64,
}

impl Heard {
    pub fn is_silent(&self, now: f64) -> bool {
        now - self.time >= self.timeout - MOMENT
    }
}
