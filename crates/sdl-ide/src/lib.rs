//! Editor features, as plain functions over the checker's results. They count in bytes, and know no protocol.
//!
//! Each feature has a file. One that is about a whole file takes a [`Scenario`]. One that helps with typing takes any
//! [`Scope`], so that it serves the language server and the REPL alike.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_host as sdl;

mod bindings;
mod call;
mod completion;
mod cursor;
mod definition;
mod diagnostics;
mod help;
mod hover;
mod keywords;
mod outline;
mod references;
mod rename;
mod repair;
mod repl_scope;
mod scenario;
mod scope;
mod signature;
mod uses;
mod workspace;

pub use completion::{Completion, CompletionKind, Completions, Trigger, completions};
pub use definition::definition;
pub use diagnostics::{Diagnostic, Fix, Note, Report, diagnostics};
pub use help::{HelpEntry, help};
pub use hover::{Hover, hover};
pub use outline::{Symbol, SymbolKind, outline};
pub use references::references;
pub use rename::{renamable_name, rename};
pub use scenario::{Location, OpenFile, Scenario};
pub use scope::Scope;
pub use sdl_syntax::format;
pub use signature::{Parameter, SignatureHelp, parameters_left_to_create, signature_help};
pub use uses::{UsedPath, used_paths};
pub use workspace::Workspace;
