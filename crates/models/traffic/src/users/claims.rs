//! Who directs a road user. A storyboard leaves alone what a script or a driver has taken in hand.

use sdl::Context;

use super::RoadUser;
use crate::system::Traffic;

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Speed,
    /// Its lane, its offset and its path.
    Way,
}

/// What a script has taken in hand.
#[derive(Clone, Copy, Default)]
pub struct Claims {
    pub speed: bool,
    pub way: bool,
}

impl RoadUser {
    /// Whether the calling task may direct it. A script always may, and so claims that control for good.
    pub fn may_be_directed(&mut self, context: &Context, control: Control) -> bool {
        let (is_claimed, is_driven) = match control {
            Control::Speed => (&mut self.claims.speed, self.habits.has_a_driver),
            Control::Way => (&mut self.claims.way, self.habits.chooses_lanes),
        };
        if Traffic::is_called_by_a_storyboard(context) {
            return !(*is_claimed || is_driven || self.habits.is_moved_from_outside);
        }
        *is_claimed = true;
        true
    }
}
