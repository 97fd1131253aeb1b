//! What each object type and native function publishes about itself.

pub mod field;
pub mod function;
pub mod object_type;
pub mod registry;
