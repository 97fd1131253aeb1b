//! Object types written in Rust: what they implement, what they are handed, and how they are stored.

pub mod behavior;
pub mod context;
pub mod step;
pub mod store;
pub mod system;
