//! The object types and functions that every scenario has.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod mechanical_bull;
mod outline;
mod resource;
mod simple_entity;

use sdl::{Fault, Installer};

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register::<simple_entity::SimpleEntity>()?;
    installer.register::<mechanical_bull::MechanicalBull>()?;
    installer.register::<resource::Resource>()?;
    installer.register_functions(outline::functions())
}
