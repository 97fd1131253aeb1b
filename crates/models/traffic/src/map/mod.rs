//! The roads of a run: their shapes, how their lanes join and cross, and the ways through them.

mod conflict;
mod course;
mod lane;
mod lane_ends;
mod locate;
mod location;
mod network;
mod overhang;
mod phases;
mod precedence;
mod profile;
mod reference_line;
mod route;
mod station;

pub use conflict::{Overlap, Precedence, Zone};
pub use course::{Course, PREPARING, Stretch, Turns};
pub use lane::{BESIDE_A_JOINT, Lane, LaneId, LaneShape, SMOOTH_GAP, SMOOTH_TURN, Side, Track, Usage};
pub use location::{Location, Place};
pub use network::{End, NARROW, Network, Road, RoadId, Section};
pub use overhang::LONG;
pub use phases::{Signal, Timing, phase};
pub use profile::{Cubic, Profile};
pub use reference_line::{Curve, ReferenceLine, integral};
pub use route::Route;

/// Values of `s` in one map disagree by a fraction of a millimetre. Those within this many metres are one place.
pub const SAME_S: f64 = 0.005;

/// In metres. It bounds the work that one road can ask for.
pub const LONGEST_ROAD: f64 = 1e6;

/// No coordinate, in metres, is larger. A hundred times the Earth's circumference still leaves micrometres exact.
pub const FARTHEST: f64 = 4e9;

/// What is this many metres above or below a lane is not on it.
pub const HEADROOM: f64 = 2.5;
