//! OpenSCENARIO files, run as a user would. The expected values are worked out from the standard.

mod actions;
mod conditions;
mod files;
mod maps;
mod parameters;
mod positions;
mod scenario;
mod scripts;
mod storyboard;
mod trajectories;
mod xml;
