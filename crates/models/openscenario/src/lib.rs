//! Reads scenarios in ASAM OpenSCENARIO XML.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod expression;
mod import;
mod library;
mod term;
pub mod variation;

use sdl::{Fault, Installer};

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register_importer("xosc", import::import);
    library::install(installer)
}
