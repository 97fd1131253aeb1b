//! What each object type and native function publishes about itself.

mod base_types;
pub mod catalog;
pub mod channel;
pub mod domain;
pub mod equations;
pub mod field;
pub mod function;
pub mod import;
pub mod installer;
pub mod layout;
pub mod library;
pub mod object_type;
pub mod port;
pub mod registry;
pub mod shape;
