//! Roads, and what moves on them.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod collision;
mod drawing;
mod driver;
pub mod line;
pub mod map;
pub mod motion;
mod near_pairs;
mod opendrive;
mod order;
mod queries;
mod right_of_way;
mod roster;
mod scene;
pub mod system;
mod things;
pub mod types;
pub mod users;

use sdl::{Fault, Installer};

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register_record::<map::Location>("Location")?;
    installer.register::<types::Road>()?;
    installer.register::<types::RoadNetwork>()?;
    installer.register::<types::Path>()?;
    installer.register::<users::Vehicle>()?;
    installer.register::<users::Pedestrian>()?;
    installer.register::<users::Obstacle>()?;
    installer.register::<types::TrafficLight>()?;
    installer.register::<types::TrafficSign>()?;
    installer.register::<users::TrafficSource>()?;
    for type_name in ["Vehicle", "Pedestrian", "Obstacle"] {
        installer.register_margin(&format!("{type_name}.crashed"), queries::margin_of_crashed(type_name))?;
    }
    installer.register_functions(queries::functions()?)
}
