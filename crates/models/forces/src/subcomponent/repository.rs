//! The state repositories that ship.

use super::data::State;
use super::traits::{StateRepository, Subcomponent};

#[derive(Clone)]
pub struct Repository {
    state: State,
    /// One that cannot climb keeps the height at which it was put, whatever its component manager does.
    can_climb: bool,
}

impl Repository {
    pub fn new(can_climb: bool) -> Self {
        Self { state: State::default(), can_climb }
    }
}

impl Subcomponent for Repository {}

impl StateRepository for Repository {
    fn state(&self) -> State {
        self.state
    }

    fn set(&mut self, state: State) {
        self.state = state;
    }

    fn update(&mut self, mut state: State) {
        if !self.can_climb {
            state.position.z = self.state.position.z;
            state.velocity.z = 0.0;
        }
        self.state = state;
    }
}
