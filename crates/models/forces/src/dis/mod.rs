//! DIS: what is published of local entities, and what becomes of the packets that come in. The host carries them.

mod publish;
mod receive;

pub use crate::pdu::split;
pub use publish::publish;
pub use receive::receive;
