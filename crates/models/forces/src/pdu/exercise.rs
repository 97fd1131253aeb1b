//! This run's part in a DIS exercise, as its settings give it.

use sdl::{Fault, View};

use super::earth::Frame;
use super::update::Address;

pub struct Exercise {
    pub id: u8,
    pub frame: Frame,
    site: u16,
    application: u16,
}

impl Exercise {
    /// The ranges of the settings make each of them fit.
    pub fn of(world: &View) -> Result<Self, Fault> {
        Ok(Self {
            id: world.setting::<u32>("exercise")? as u8,
            frame: Frame::at(world.setting("origin")?),
            site: world.setting::<u32>("site")? as u16,
            application: world.setting::<u32>("application")? as u16,
        })
    }

    pub fn local_address(&self, number: u16, is_unit: bool) -> Address {
        Address { site: self.site, application: self.application, number, is_unit }
    }

    pub fn is_local(&self, address: Address) -> bool {
        address.site == self.site && address.application == self.application
    }
}
