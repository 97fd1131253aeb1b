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
mod system;
mod transfers;
mod velocity;

pub use base::{NAMES as BASE_NAMES, types};
pub use behavior::object_type;
pub use fhsim::import;
pub use system::{functions, settings};

type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
