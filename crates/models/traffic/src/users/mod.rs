//! What is on the roads, as plain data and its rules. `types` makes object types of these.

mod claims;
mod directing;
mod obstacle;
mod pedestrian;
mod placing;
mod road_user;
mod source;
mod stepping;
mod vehicle;

pub use claims::{Claims, Control};
pub use obstacle::Obstacle;
pub use pedestrian::Pedestrian;
pub use placing::check_size;
pub use road_user::{Habits, RoadEnd, RoadUser};
pub use source::{TrafficSource, send_vehicles};
pub use vehicle::{SIZE, Vehicle};
