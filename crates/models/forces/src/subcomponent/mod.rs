//! The five parts of an entity, which its database entry picks by name. A host can register more.
//!
//! An entity is made in this order: allocate it, look up its entry, create each subcomponent through its factory,
//! initialise each, add it to the world. Subcomponents go in the order state repository, net interface, task manager,
//! plan manager, component manager. An error at any stage leaves nothing behind.
//!
//! A subcomponent is plain data: it is cloned with its run, and steps on any thread.

mod data;
mod factory;
mod held;
mod movement;
mod net;
mod plans;
mod repository;
mod tasks;
mod traits;

pub use data::{Goal, Limits, Report, State, Task};
pub use factory::Subcomponents;
pub(crate) use factory::{Managers, Parts};
pub(crate) use net::TIME_TOLERANCE;
pub(crate) use tasks::is_at;
pub use traits::{Blueprint, ComponentManager, NetInterface, PlanManager, StateRepository, Subcomponent, TaskManager};
