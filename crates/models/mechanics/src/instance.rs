//! An object of a library's type, and how scripts read and write its fields.

use std::sync::Arc;

use sdl::{Data, Fault, Object, Role, Value, Vec3};
use sdl_plugin::loader::Kind;

use crate::layout::Layout;

#[derive(Clone)]
pub struct Instance {
    pub layout: Arc<Layout>,
    /// The library's struct. An input here includes what its connections give.
    pub words: Vec<f64>,
    /// What scripts have assigned to the inputs, at the same indices as in `words`.
    pub assigned: Vec<f64>,
    /// The slots of the inputs that a connection has taken over. A write to one is refused, and so is not kept.
    pub overridden: Vec<usize>,
}

/// The fields that an object inherits from `Perceivable`.
#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vec3,
    pub heading: f64,
}

impl Instance {
    pub fn new(layout: Layout) -> Self {
        let words = layout.kind.defaults.clone();
        let assigned = if layout.is_continuous() { words.clone() } else { Vec::new() };
        Self { layout: Arc::new(layout), words, assigned, overridden: Vec::new() }
    }

    /// Calls one of the library's functions with the pose in its struct, and gives the pose that it leaves there.
    pub fn call(
        &mut self,
        mut pose: Pose,
        function: impl FnOnce(&Kind, &mut [f64]) -> Result<(), Fault>,
    ) -> Result<Pose, Fault> {
        let Self { layout, words, .. } = self;
        if let Some(slot) = &layout.position {
            slot.set(words, &pose.position.into());
        }
        if let Some(slot) = &layout.heading {
            slot.set(words, &pose.heading.into());
        }
        if let Err(fault) = function(&layout.kind, words).and_then(|()| layout.check_for_nan(words)) {
            // The run may go on after an error, and no script must ever read NaN.
            layout.clear_nans(words);
            return Err(fault);
        }
        if let Some(slot) = &layout.position {
            pose.position = Vec3::from_value(slot.get(words)).unwrap_or(pose.position);
        }
        if let Some(slot) = &layout.heading {
            pose.heading = slot.get(words).as_f64().unwrap_or(pose.heading);
        }
        Ok(pose)
    }

    fn keeps_assignments(&self, slot: usize) -> bool {
        self.layout.has_role(slot, Role::Input) && !self.overridden.contains(&slot)
    }
}

/// The type is described at run time, so each object starts as a copy of a prototype, and is never built from values.
impl Object for Instance {
    fn get(&self, field: usize) -> Value {
        self.layout.kind.slots[field].get(&self.words)
    }

    fn get_assigned(&self, field: usize) -> Value {
        let words = if self.keeps_assignments(field) { &self.assigned } else { &self.words };
        self.layout.kind.slots[field].get(words)
    }

    fn set(&mut self, field: usize, value: Value) -> Option<()> {
        let slot = &self.layout.kind.slots[field];
        if !self.keeps_assignments(field) {
            return slot.set(&mut self.words, &value);
        }
        // A force keeps what its connections add, because a step may read it before the write is propagated.
        let connected: Vec<_> = slot.words().map(|word| self.words[word] - self.assigned[word]).collect();
        slot.set(&mut self.assigned, &value)?;
        for (word, part) in slot.words().zip(connected) {
            self.words[word] = if part.is_normal() { self.assigned[word] + part } else { self.assigned[word] };
        }
        Some(())
    }
}
