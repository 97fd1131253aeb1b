//! The state repositories that ship.

use super::{State, StateRepository, Subcomponent};

/// Keeps the height at which it was put, whatever moves it.
#[derive(Clone, Default)]
pub struct OnTheGround(State);

impl Subcomponent for OnTheGround {}

impl StateRepository for OnTheGround {
    fn state(&self) -> State {
        self.0
    }

    fn set(&mut self, state: State) {
        self.0 = state;
    }

    fn update(&mut self, mut state: State) {
        (state.position.z, state.velocity.z) = (self.0.position.z, 0.0);
        self.0 = state;
    }
}

#[derive(Clone, Default)]
pub struct InTheAir(State);

impl Subcomponent for InTheAir {}

impl StateRepository for InTheAir {
    fn state(&self) -> State {
        self.0
    }

    fn set(&mut self, state: State) {
        self.0 = state;
    }
}
