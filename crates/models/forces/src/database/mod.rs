//! The object parameter database: TOML files of entries, each of which becomes an object type.

mod best_match;
mod catalog;
mod importer;
mod parameter;
mod reader;
mod syntax;

pub use catalog::Database;
pub use importer::import;
