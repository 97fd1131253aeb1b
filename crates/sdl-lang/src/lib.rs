#![doc = include_str!("tutorial.md")]
#![warn(missing_docs)]

#[cfg(feature = "mechanics")]
pub use sdl_host::Model;
#[cfg(feature = "traffic")]
pub use sdl_host::Variation;
#[cfg(feature = "forces")]
pub use sdl_host::subcomponent;
pub use sdl_host::{
    Arguments, Behavior, Canceller, Catalog, Channel, Checkpoint, Context, Conversion, Data, Diagnostic, Dimension,
    Domain, Ending, Engine, Error, ErrorKind, Event, Fault, Field, FileFormat, Function, Handle, Import, InputFile,
    InputFileKind, Installer, Journal, Limits, Margin, Move, Object, ObjectType, Outline, Params, Place, Port, Program,
    Random, Record, Role, Run, Settings, Severity, Shape, Signature, Status, Step, Summary, System, Tally, Task,
    Ticket, Type, TypeInfo, TypeName, Value, Vec3, Verdict, View, Wiring, Writer, full_path, method, params, path_from,
    printable, syntax,
};
pub use sdl_outputs::Format;
#[cfg(feature = "sweep")]
pub use sdl_outputs::sweep;

/// Runs the manual's examples. Cargo moves that page when it packages the crate, and says where it is.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
