//! The messages of a model's [channel](crate::Channel), which the host carries. No socket is opened here.

use crate::history::Input;
use crate::{Channel, Error, Run};

impl Run {
    /// Hands what has arrived to a model's channel, at the present instant. It goes into the journal.
    pub fn receive(&mut self, channel: &str, bytes: &[u8]) -> Result<(), Error> {
        self.channel(channel)?;
        self.begin();
        self.record(|| Input::Message { channel: channel.into(), bytes: bytes.into() });
        self.deliver(channel, bytes)?;
        self.outcome().map(drop)
    }

    /// The messages that are due on a model's channel. Call it after each step.
    ///
    /// No result depends on whether it is called.
    pub fn take_messages(&mut self, channel: &str) -> Result<Vec<Vec<u8>>, Error> {
        let channel = self.channel(channel)?;
        self.begin();
        Ok(self.machine.publish(channel.publish)?)
    }

    /// Takes in a datagram of one or more PDUs, at the present instant. It goes into the journal.
    ///
    /// No packet is an error: one that cannot be used is counted in [`Summary::events`](crate::Summary::events).
    #[cfg(feature = "forces")]
    pub fn receive_dis(&mut self, datagram: &[u8]) -> Result<(), Error> {
        self.receive(sdl_forces::DIS, datagram)
    }

    /// The PDUs that are due for the local entities, one to a datagram. Call it after each step.
    ///
    /// No result depends on whether it is called.
    #[cfg(feature = "forces")]
    pub fn take_dis(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        self.take_messages(sdl_forces::DIS)
    }

    pub(crate) fn deliver(&mut self, channel: &str, bytes: &[u8]) -> Result<(), Error> {
        let channel = self.channel(channel)?;
        for message in (channel.split)(bytes) {
            self.machine.intervene(&mut self.listener, |context| (channel.receive)(context, message));
        }
        Ok(())
    }

    fn channel(&self, name: &str) -> Result<Channel, Error> {
        let channel = self.machine.world().registry().channels.get(name).copied();
        channel.ok_or_else(|| Error::plain(format!("no model that is installed has a channel named {name:?}")))
    }
}
