//! DIS: what is published of local entities, and what becomes of the packets that come in. The host carries them.

mod publish;
mod receive;

use sdl::Channel;

pub const CHANNEL_NAME: &str = "dis";

pub const CHANNEL: Channel = Channel {
    split: |datagram| crate::pdu::split(datagram).collect(),
    receive: receive::receive,
    publish: publish::publish,
};
