//! Reads scenarios in ASAM OpenSCENARIO XML.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

pub mod variation;

use sdl::{Fault, Installer};

pub fn install(_installer: &mut Installer) -> Result<(), Fault> {
    Ok(())
}
