//! Values, their types and dimensions, and how they are stored and shown.

pub mod convert;
pub mod datum;
pub mod dimension;
pub mod params;
pub mod show;
pub mod types;
pub mod unit;
pub mod value;
pub mod vector;
