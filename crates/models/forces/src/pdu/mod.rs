//! The PDUs of DIS (IEEE 1278.1), to and from a run's own terms. Nothing here knows an entity or changes the world.

mod decode;
mod earth;
mod encode;
mod exercise;
mod update;
mod warfare;

pub use decode::{Decoded, decode, split};
pub use encode::{MAX_LISTED_MEMBERS, encode};
pub use exercise::Exercise;
pub use update::{Address, EntityUpdate};
pub use warfare::{DecodedShot, RESULTS, ShotReport, Stage, decode_shot, encode_shot};
