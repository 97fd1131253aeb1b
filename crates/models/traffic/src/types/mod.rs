//! The object types: what each shows to scripts, and what it does when the engine calls it.

mod across;
mod actor;
mod along;
mod obstacle;
mod path;
mod pedestrian;
mod roads;
mod signals;
mod source;
mod vehicle;

pub use path::Path;
pub use roads::{Road, RoadNetwork};
pub use signals::{TrafficLight, TrafficSign};
