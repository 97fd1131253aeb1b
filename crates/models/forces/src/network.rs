//! What a run remembers of the DIS network: the remote entities, and the numbers of its own entities on the wire.

use sdl::{Fault, Handle, Vec3, View};

use crate::pdu::{Address, EntityUpdate};
use crate::subcomponent::{Report, TIME_TOLERANCE};
use crate::{Map, Set};

/// The highest entity number of DIS. Those above it have special meanings.
const HIGHEST_NUMBER: u16 = 65_533;

#[derive(Clone, Default)]
pub struct Network {
    pub remote_entities: Map<Address, Handle>,
    arrival: Option<Arrival>,
    local_entities: Map<Handle, LocalEntity>,
    numbers_in_use: Set<u16>,
    /// The last number that was given to an entity in place of its own.
    last_substitute: u16,
    /// The final updates of published entities that have been destroyed, which are still to be sent.
    pub deactivations: Vec<EntityUpdate>,
}

/// The first update of a remote entity, while the factory is being asked to create that entity.
#[derive(Clone)]
struct Arrival {
    update: EntityUpdate,
    time: f64,
}

#[derive(Clone, Copy)]
pub struct LocalEntity {
    /// Its number on the wire.
    pub number: u16,
    pub is_published: bool,
}

/// What a remote entity has last heard from the network.
#[derive(Clone)]
pub struct LastHeard {
    pub address: Address,
    pub report: Report,
    pub time: f64,
    /// The silence after which the entity is removed, in seconds.
    timeout: f64,
}

impl Network {
    /// Keeps an update for the `init` of the entity that is about to be created from it.
    pub fn expect_arrival(&mut self, update: EntityUpdate, time: f64) {
        self.arrival = Some(Arrival { update, time });
    }

    /// For the `init` of any entity: gives the update that it is being created from, if it is.
    pub fn take_arrival(&mut self, is_remote: bool, marking: &str, now: f64) -> Option<EntityUpdate> {
        let Arrival { update, time } = self.arrival.take()?;
        // The factory may have refused that request, so that this is some later entity.
        (is_remote && update.marking == marking && time == now).then_some(update)
    }

    /// A local entity's number on the wire. At the first call it gets its own number, if that fits and is free.
    ///
    /// Callers go in id order, so that no substitute takes the own number of an entity that already exists.
    pub fn number_of(&mut self, entity: Handle) -> Result<u16, Fault> {
        if let Some(local) = self.local_entities.get(&entity) {
            return Ok(local.number);
        }
        if self.local_entities.len() == usize::from(HIGHEST_NUMBER) {
            return Err(format!("DIS has numbers for {HIGHEST_NUMBER} local entities, and there are more").into());
        }
        let mut number = u16::try_from(entity.number()).unwrap_or(u16::MAX);
        while number > HIGHEST_NUMBER || !self.numbers_in_use.insert(number) {
            self.last_substitute = self.last_substitute % HIGHEST_NUMBER + 1;
            number = self.last_substitute;
        }
        self.local_entities.insert(entity, LocalEntity { number, is_published: false });
        Ok(number)
    }

    pub fn mark_published(&mut self, entity: Handle) {
        self.local_entities[&entity].is_published = true;
    }

    /// Frees the number of a local entity, if it has one.
    pub fn remove_local(&mut self, entity: Handle) -> Option<LocalEntity> {
        let local = self.local_entities.swap_remove(&entity)?;
        self.numbers_in_use.swap_remove(&local.number);
        Some(local)
    }
}

impl LastHeard {
    pub fn new(update: &EntityUpdate, world: &View) -> Self {
        let EntityUpdate { address, report, .. } = *update;
        // The standard lets entities that need no dead reckoning send their heartbeats less often.
        let setting = if address.is_unit {
            "unit_timeout"
        } else if report.state.velocity == Vec3::ZERO && report.acceleration == Vec3::ZERO {
            "stationary_timeout"
        } else {
            "moving_timeout"
        };
        Self { address, report, time: world.time(), timeout: world.setting(setting).unwrap_or(f64::INFINITY) }
    }

    pub fn has_timed_out(&self, now: f64) -> bool {
        now - self.time >= self.timeout - TIME_TOLERANCE
    }
}
