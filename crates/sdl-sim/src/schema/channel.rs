//! Messages between a model and the world outside, which the host carries.

use crate::{Context, Fault};

/// How a model takes in messages and hands them out, as `forces` does with DIS packets.
///
/// What comes in goes into the journal, so a replay needs no network.
#[derive(Clone, Copy, Debug)]
pub struct Channel {
    /// Parts what has arrived into messages. The objects that one message asks for exist before the next is read.
    pub split: fn(&[u8]) -> Vec<&[u8]>,
    /// Acts on one message. An error is a warning, since a bad message must not end a run.
    pub receive: fn(&mut Context<'_>, &[u8]) -> Result<(), Fault>,
    /// Gives the messages that are due. It must change nothing that a script can see, since a replay never calls it.
    pub publish: fn(&mut Context<'_>) -> Result<Vec<Vec<u8>>, Fault>,
}
