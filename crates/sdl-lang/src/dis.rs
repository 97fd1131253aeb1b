//! DIS for a host that carries the packets itself. No socket is opened here.

use crate::history::Input;
use crate::{Error, Run};

impl Run {
    /// Takes in a datagram of one or more PDUs, at the present instant. It goes into the journal.
    ///
    /// No packet is an error: one that cannot be used is counted in [`Summary::events`](crate::Summary::events).
    pub fn receive_dis(&mut self, datagram: &[u8]) -> Result<(), Error> {
        self.begin();
        self.record(|| Input::Dis(datagram.into()));
        self.apply_dis(datagram);
        self.outcome().map(drop)
    }

    pub(crate) fn apply_dis(&mut self, datagram: &[u8]) {
        for pdu in sdl_forces::dis::split(datagram) {
            self.machine.intervene(&mut self.listener, |context| sdl_forces::dis::receive(context, pdu));
        }
    }

    /// The PDUs that are due for the local entities, one to a datagram. Call it after each step.
    ///
    /// No result depends on whether it is called.
    pub fn take_dis(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        self.begin();
        Ok(self.machine.publish(sdl_forces::dis::publish)?)
    }
}
