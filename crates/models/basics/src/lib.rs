//! The object types and functions that every scenario has.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod contact;
mod mechanical_bull;
mod rectangle;
mod resource;
mod sensing;
mod sight;
mod simple_entity;

pub use contact::{MovingBox, StandingBox, wrapped};
pub use rectangle::{Rectangle, direction, in_plan, left_of};
use sdl::{Fault, Installer};

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register::<simple_entity::SimpleEntity>()?;
    installer.register::<mechanical_bull::MechanicalBull>()?;
    installer.register::<resource::Resource>()?;
    installer.register_functions(sensing::functions())?;
    installer.register_margin("collides", sensing::margin_of_collides())
}
