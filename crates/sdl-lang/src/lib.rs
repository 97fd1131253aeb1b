#![doc = include_str!("tutorial.md")]
#![warn(missing_docs)]

mod ancestry;
#[cfg(feature = "sweep")]
mod bundle;
mod convert;
mod diagnostic;
#[cfg(feature = "forces")]
mod dis;
mod engine;
mod error;
mod event;
mod files;
mod history;
mod input;
mod input_files;
mod journal;
mod journal_1;
#[cfg(feature = "mechanics")]
mod library;
mod order_of_battle;
mod output;
#[cfg(feature = "viewer")]
mod page;
mod paths;
mod program;
mod render;
mod replay;
mod rewind;
mod run;
mod settings;
mod stored;
mod summary;
#[cfg(feature = "sweep")]
pub mod sweep;
pub mod syntax;
mod table;
mod type_info;
mod unsaved;
mod variants;

pub use convert::Conversion;
pub use diagnostic::{Diagnostic, Place, Severity};
pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use event::{Canceller, Event};
pub use input_files::{InputFile, InputFileKind};
pub use journal::Journal;
pub use output::{Format, Verdict};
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
    Arguments, Behavior, Catalog, Context, Data, Dimension, Domain, Fault, Field, Function, Handle, Import, Object,
    ObjectType, Params, Port, Random, Role, Shape, Step, System, Ticket, Type, TypeName, Value, Vec3, View, Wiring,
    method, params, printable,
};
pub use settings::Settings;
pub use summary::{Record, Summary, Tally};
pub use type_info::{Signature, TypeInfo};

/// Runs the manual's examples. Cargo moves that page when it packages the crate, and says where it is.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
