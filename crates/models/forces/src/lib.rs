//! Entities that are put together from a parameter database, their units and tasks, and DIS.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod behavior;
mod control;
mod crossings;
mod database;
pub mod dis;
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
mod settings;
pub mod subcomponent;
mod system;

use sdl::{Fault, ObjectType};

pub use database::import;
pub use queries::functions;
pub use settings::settings;

/// The text of the database that every program starts with. Hand it to [`import()`].
pub const BUILT_IN_DATABASE: &str = include_str!("database/built_in.toml");

type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

pub fn types() -> Result<Vec<ObjectType>, Fault> {
    Ok(vec![
        ObjectType::of::<control::Waypoint>()?.drawn(drawing::waypoint),
        ObjectType::of::<control::Route>()?.drawn(drawing::route),
        ObjectType::of::<entity::Entity>()?.drawn(drawing::entity),
        ObjectType::of::<control::PhaseLine>()?.drawn(drawing::phase_line),
        ObjectType::of::<control::Area>()?.drawn(drawing::area),
    ])
}
