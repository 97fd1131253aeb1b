//! Entities that are put together from a parameter database, their units and tasks, and DIS.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod active_task;
mod behavior;
mod control;
mod control_markings;
mod crossings;
mod database;
mod dis;
mod drawing;
mod entity;
mod entity_type;
mod entry;
mod enumerations;
mod following;
mod formation;
mod geometry;
mod hierarchy;
mod index;
mod marking;
mod membership;
mod network;
mod pdu;
mod queries;
mod remote_units;
mod settings;
mod shots;
pub mod subcomponent;
mod system;

use sdl::{Fault, Installer, ObjectType};

pub use dis::CHANNEL_NAME as DIS;

type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register_type(ObjectType::of::<control::Waypoint>()?.drawn(drawing::waypoint))?;
    installer.register_type(ObjectType::of::<control::Route>()?.drawn(drawing::route))?;
    installer.register_type(ObjectType::of::<entity::Entity>()?.drawn(drawing::entity))?;
    installer.register_type(ObjectType::of::<control::PhaseLine>()?.drawn(drawing::phase_line))?;
    installer.register_type(ObjectType::of::<control::Area>()?.drawn(drawing::area))?;
    installer.register_functions(queries::functions())?;
    installer.register_functions(shots::functions()?)?;
    installer.register_settings(settings::settings()?)?;
    installer.register_channel(DIS, dis::CHANNEL);
    installer.register_importer("toml", database::import);
    installer.import(include_str!("database/built_in.toml"), database::import)
}
