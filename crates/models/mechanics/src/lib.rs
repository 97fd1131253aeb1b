//! The objects of model libraries, their ports and the integrator; the `base` library; and FhSim's XML.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod base;
mod circuit;
mod fhsim;
mod instance;
mod integrator;
mod system;
mod velocity;
mod wiring;

pub use base::{NAMES as BASE_NAMES, types};
pub use fhsim::import;
pub use instance::object_type;
pub use system::{functions, settings};

type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
