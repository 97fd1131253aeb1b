//! Finds control objects by their markings.
//!
//! They have an index of their own, so that an entity's default marking does not depend on them.

use sdl::Handle;

use crate::Map;
use crate::index::Index;

#[derive(Clone, Default)]
pub struct ControlMarkings {
    index: Index<String>,
    /// The marking under which the index has each object.
    markings: Map<Handle, String>,
}

impl ControlMarkings {
    pub fn set(&mut self, object: Handle, marking: &str) {
        self.remove(object);
        self.index.insert(marking.into(), object);
        self.markings.insert(object, marking.into());
    }

    pub fn remove(&mut self, object: Handle) {
        if let Some(marking) = self.markings.swap_remove(&object) {
            self.index.remove(&marking, object);
        }
    }

    pub fn get(&self, marking: &str) -> impl Iterator<Item = Handle> {
        self.index.get(marking)
    }
}
