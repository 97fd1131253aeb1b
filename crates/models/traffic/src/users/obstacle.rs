//! Something that stands in the way.

use crate::map::Location;

/// Stands still. Drivers stop for it, or go round it.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Obstacle {
    /// Of its centre. Writing it moves it there.
    #[param(computed = "(that of its `position`)")]
    pub location: Location,
    /// Whether a vehicle has touched it.
    #[field]
    pub crashed: bool,
}
