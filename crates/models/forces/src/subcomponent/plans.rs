//! The plan managers that ship.

use sdl::Fault;

use super::traits::{PlanManager, Subcomponent};

#[derive(Clone)]
pub struct Plans {
    /// Whether it keeps only the newest plan.
    pub is_exclusive: bool,
}

impl Subcomponent for Plans {}

impl PlanManager for Plans {
    fn replaces_plans(&mut self) -> Result<bool, Fault> {
        Ok(self.is_exclusive)
    }
}
