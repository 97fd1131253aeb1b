//! The state repositories that ship.

use super::{State, StateRepository, Subcomponent};

#[derive(Clone)]
pub struct Repository {
    state: State,
    /// If not, it keeps the height at which it was put, whatever moves it.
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
            (state.position.z, state.velocity.z) = (self.state.position.z, 0.0);
        }
        self.state = state;
    }
}
