//! Something that stands in the way.

use sdl::Vec3;

use crate::map::Location;

/// Stands still. Drivers stop for it, or go round it.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Obstacle {
    /// Of its centre. Writing it moves it there.
    #[param(computed = "(that of its `position`)")]
    pub location: Location,
    /// The point that a storyboard places and measures from. It counts from the centre: ahead, left and up.
    #[param(default = Vec3::ZERO, unit = "m")]
    reference_point: Vec3,
    /// Whether a vehicle has touched it.
    #[field]
    pub crashed: bool,
}
