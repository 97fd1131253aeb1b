//! What a run remembers of the DIS network: the remote entities, and the numbers of its own entities on the wire.

use std::collections::BTreeSet;

use sdl::{Fault, Handle, Vec3, View};

use crate::Map;
use crate::pdu::{Address, EntityUpdate, Exercise};
use crate::remote_units::MemberLists;
use crate::subcomponent::{Report, TIME_TOLERANCE};

/// The highest entity number of DIS. Those above it have special meanings.
const HIGHEST_NUMBER: u16 = 65_533;

#[derive(Clone, Default)]
pub struct Network {
    pub remote_entities: Map<Address, Handle>,
    pub member_lists: MemberLists,
    arrival: Option<Arrival>,
    local_entities: Map<Handle, LocalEntity>,
    by_number: Map<u16, Handle>,
    /// The local entities that wait for a number, because all are in use.
    unnumbered: BTreeSet<Handle>,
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

    /// Gives a new local entity its number on the wire: its own, if that fits and is free.
    ///
    /// This is not left to publishing, because a replay publishes nothing and must find the same targets of shots.
    pub fn add_local(&mut self, entity: Handle) {
        if self.local_entities.len() == usize::from(HIGHEST_NUMBER) {
            self.unnumbered.insert(entity);
            return;
        }
        let mut number = u16::try_from(entity.number()).unwrap_or(u16::MAX);
        while number > HIGHEST_NUMBER || self.by_number.contains_key(&number) {
            self.last_substitute = self.last_substitute % HIGHEST_NUMBER + 1;
            number = self.last_substitute;
        }
        self.give_number(entity, number);
    }

    fn give_number(&mut self, entity: Handle, number: u16) {
        self.by_number.insert(number, entity);
        self.local_entities.insert(entity, LocalEntity { number, is_published: false });
    }

    /// A local entity's number on the wire.
    pub fn number_of(&self, entity: Handle) -> Result<u16, Fault> {
        match self.local_entities.get(&entity) {
            Some(local) => Ok(local.number),
            None => Err(format!("DIS has numbers for {HIGHEST_NUMBER} local entities, and there are more").into()),
        }
    }

    /// The entity that a shot names. Its PDU does not say whether that is a unit, so an individual comes first.
    pub fn find(&self, address: Address, exercise: &Exercise) -> Option<Handle> {
        if exercise.is_local(address) {
            return self.by_number.get(&address.number).copied();
        }
        let remote = |is_unit| self.remote_entities.get(&Address { is_unit, ..address }).copied();
        remote(false).or_else(|| remote(true))
    }

    pub fn mark_published(&mut self, entity: Handle) {
        self.local_entities[&entity].is_published = true;
    }

    /// Frees the number of a local entity, if it has one.
    pub fn remove_local(&mut self, entity: Handle) -> Option<LocalEntity> {
        self.unnumbered.remove(&entity);
        let local = self.local_entities.swap_remove(&entity)?;
        self.by_number.swap_remove(&local.number);
        if let Some(waiting) = self.unnumbered.pop_first() {
            self.give_number(waiting, local.number);
        }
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
