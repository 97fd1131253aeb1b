//! Values, their types and dimensions, and how they are stored and shown.

// A wildcard would take in a new kind of value without a word from the compiler.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

pub mod convert;
pub mod datum;
pub mod dimension;
pub mod entries;
pub mod params;
pub mod show;
pub mod text;
pub mod types;
pub mod unit;
pub mod value;
pub mod vector;
