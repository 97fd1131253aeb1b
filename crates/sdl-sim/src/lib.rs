//! Objects and time, with no knowledge of the language: values, schemas, the factory, the world and the scheduler.
//!
//! The items at the top level are those that a model needs, and `sdl-lang` exports them under the same names.
//! [`engine`] is for the interpreter, and may change in any release.

mod data;
mod fault;
mod native;
mod nearest;
mod random;
mod schedule;
mod schema;
mod world;

pub use data::convert::Data;
pub use data::dimension::Dimension;
pub use data::params::Params;
pub use data::show::printable;
pub use data::types::{Type, TypeName};
pub use data::value::Value;
pub use data::vector::Vec3;
pub use fault::Fault;
pub use native::behavior::{Behavior, Object};
pub use native::context::{Context, Ticket};
pub use native::step::Step;
pub use native::system::System;
pub use random::Random;
pub use schema::catalog::Catalog;
pub use schema::channel::Channel;
pub use schema::domain::Domain;
pub use schema::field::Field;
pub use schema::function::{Arguments, Function, method};
pub use schema::import::Import;
pub use schema::installer::Installer;
pub use schema::object_type::ObjectType;
pub use schema::port::{Port, Role, Wiring};
pub use schema::shape::{Outline, Shape};
pub use sdl_derive::{Data, Object};
pub use world::handle::Handle;
pub use world::trail::Move;
pub use world::view::View;

/// What the interpreter needs to drive a world. Models need none of it, but for the one that
/// integrates a script's equations.
pub mod engine {
    pub use crate::data::convert::{TEXT_WORDS, integer_in_a_cell};
    pub use crate::data::datum::{Datum, Layout};
    pub use crate::data::entries::Entries;
    pub use crate::data::show::{Style, show, show_fixed, show_number, steers_a_terminal};
    pub use crate::data::unit::{Unit, UnitError};
    pub use crate::native::system::Phase;
    pub use crate::nearest::nearest;
    pub use crate::schedule::chunk::{Chunk, OpenChunk, Write};
    pub use crate::schedule::clock::{Clock, ROUNDING, nearest_whole};
    pub use crate::schedule::foresight::Foresight;
    pub use crate::schedule::request::{Request, RequestKind};
    pub use crate::schedule::stepping::{Halt, Moving, Outcome};
    pub use crate::schedule::timers::Timers;
    pub use crate::schema::equations::{Equations, Evaluation, Evaluator, Formula, Placement, PortWords};
    pub use crate::schema::function::Body;
    pub use crate::schema::import::{ImportFiles, ImportRequest, Imported, ScriptTypes};
    pub use crate::schema::layout::{FieldId, Identity, Placed, Schema, Storage, TypeId};
    pub use crate::schema::library::{Library, LibraryFile};
    pub use crate::schema::registry::{Measured, Registry};
    pub use crate::world::World;
    pub use crate::world::digest::{Digest, state_of};
    pub use crate::world::handle::{SLOT_BITS, slot_of};
    pub use crate::world::table::read_vector;

    /// A map that keeps the order of insertion, so that no result depends on a hash.
    pub type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
    /// A set that keeps the order of insertion.
    pub type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
}
