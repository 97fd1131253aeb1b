//! Entities that are put together from a parameter database, their units and tasks, and DIS.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod control;
mod database;
pub mod dis;
mod drawing;
mod entity;
mod entity_type;
mod formation;
mod hierarchy;
mod look_up;
mod marking;
mod settings;
pub mod subcomponent;
mod system;

use sdl::{Fault, ObjectType};

pub use database::import;
pub use look_up::functions;
pub use settings::settings;

/// The generic database, for [`import`].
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
