//! SDL for a Rust host: compile a scenario, run it, and look at what happened.
//!
//! ```
//! let program = sdl::Engine::new().compile("ride.sdl", r#"print(create MechanicalBull(meanness = "high"));"#)?;
//! let mut run = program.start(sdl::Settings::default())?;
//! run.finish()?;
//! assert_eq!(run.take_output(), "MechanicalBull 1\n");
//! # Ok::<(), sdl::Error>(())
//! ```

#![warn(missing_docs)]

mod diagnostic;
mod engine;
mod error;
mod event;
mod files;
mod program;
mod render;
mod run;
mod settings;
mod summary;
mod type_info;

pub use diagnostic::{Diagnostic, Place, Severity};
pub use engine::Engine;
pub use error::Error;
pub use event::{Canceller, Event};
pub use program::Program;
pub use run::{Run, Status};
pub use sdl_interp::{Ending, Limits};
pub use sdl_sim::{
    Arguments, Behavior, Context, Data, Dimension, Domain, Fault, Field, Function, Handle, Object, ObjectType, Params,
    Random, Step, Ticket, Type, TypeName, Value, Vec3, View, method, params,
};
pub use settings::Settings;
pub use summary::{Record, Summary};
pub use type_info::{Signature, TypeInfo};
