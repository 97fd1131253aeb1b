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

use sdl::{Fault, ObjectType};

pub fn types() -> Result<Vec<ObjectType>, Fault> {
    Ok(vec![
        ObjectType::of::<roads::Road>()?,
        ObjectType::of::<roads::RoadNetwork>()?,
        ObjectType::of::<vehicle::Vehicle>()?,
        ObjectType::of::<light::TrafficLight>()?,
        ObjectType::of::<pedestrian::Pedestrian>()?,
        ObjectType::of::<source::TrafficSource>()?,
    ])
}

pub use queries::functions;
