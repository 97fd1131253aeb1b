//! Roads, and what moves on them.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod collision;
mod drawing;
mod light;
mod map;
mod measure;
mod occupancy;
mod opendrive;
mod pedestrian;
mod queries;
mod right_of_way;
mod roads;
mod scene;
mod source;
mod system;
mod vehicle;

use sdl::{Fault, Installer};

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register::<roads::Road>()?;
    installer.register::<roads::RoadNetwork>()?;
    installer.register::<vehicle::Vehicle>()?;
    installer.register::<light::TrafficLight>()?;
    installer.register::<pedestrian::Pedestrian>()?;
    installer.register::<source::TrafficSource>()?;
    installer.register_functions(queries::functions()?)
}
