//! The object parameter database: TOML files of entries, each of which becomes an object type.

mod best_match;
mod catalog;
mod importer;
mod look_up;
mod parameter;
mod reader;
mod syntax;
mod table;

pub use catalog::Database;
pub use importer::import;
pub use table::Table;
