//! The objects of model libraries, their ports and the integrator; the `base` library; and FhSim's XML.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod base;
mod behavior;
mod connections;
mod fhsim;
mod instance;
mod integrator;
mod layout;
mod ode;
mod propagate;
mod scripted;
mod system;
mod transfers;
mod velocity;

use sdl::{Fault, Installer};

pub use behavior::object_type;

type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register_library(&base::NAMES, base::types()?)?;
    installer.register_functions(system::functions())?;
    installer.register_settings(system::settings()?)?;
    installer.register_integrator(scripted::native_part);
    installer.register_importer("xml", fhsim::import);
    Ok(())
}
