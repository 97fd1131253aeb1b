//! The engine, programs and runs, as a host sees them.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`, which exports its API.

mod action;
mod ancestry;
mod bundle;
mod convert;
mod diagnostic;
mod engine;
mod error;
mod event;
mod files;
mod format;
mod history;
mod input;
mod input_files;
pub mod internal;
mod journal;
mod journal_1;
#[cfg(feature = "mechanics")]
mod library;
mod messages;
mod order_of_battle;
mod output;
mod paths;
mod program;
mod render;
mod replay;
mod rewind;
mod run;
mod settings;
mod stored;
mod summary;
pub mod syntax;
mod table;
mod type_info;
mod unsaved;
mod variants;
#[cfg(feature = "traffic")]
mod variation;

pub use convert::Conversion;
pub use diagnostic::{Diagnostic, Place, Severity};
pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use event::{Canceller, Event};
pub use input_files::{InputFile, InputFileKind};
pub use journal::Journal;
pub use output::{FileFormat, Verdict, Writer};
pub use paths::{full_path, path_from};
pub use program::Program;
pub use rewind::Checkpoint;
pub use run::{Run, Status, Task};
#[cfg(feature = "forces")]
pub use sdl_forces::subcomponent;
pub use sdl_interp::{Ending, Limits};
#[cfg(feature = "mechanics")]
pub use sdl_plugin::Model;
pub use sdl_sim::{
    Arguments, Behavior, Catalog, Channel, Context, Data, Dimension, Domain, Fault, Field, Function, Handle, Import,
    Installer, Move, Object, ObjectType, Outline, Params, Port, Random, Role, Shape, Step, System, Ticket, Type,
    TypeName, Value, Vec3, View, Wiring, method, params, printable,
};
pub use settings::Settings;
pub use summary::{Margin, Record, Summary, Tally};
pub use type_info::{Signature, TypeInfo};
#[cfg(feature = "traffic")]
pub use variation::Variation;
