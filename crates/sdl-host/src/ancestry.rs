//! Tells a host's handles from those of other runs, forks and rewound futures.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

use sdl_sim::engine::World;

use crate::{Fault, Handle, Params, Value};

/// A mark for each stretch of a run, with the first object number in it. A fork shares its parent's earlier
/// stretches, so the handles of objects that both have work in both. No result depends on a mark.
#[derive(Clone)]
pub struct Ancestry(Vec<(u64, u64)>);

static NEXT_MARK: AtomicU64 = AtomicU64::new(1);

impl Default for Ancestry {
    fn default() -> Self {
        Self(Vec::new()).branch(0)
    }
}

impl Ancestry {
    /// For a run that goes its own way after this many objects.
    pub fn branch(&self, numbered: u64) -> Self {
        let shared = self.0.iter().copied().filter(|&(first, _)| first <= numbered);
        Self(shared.chain([(numbered + 1, NEXT_MARK.fetch_add(1, Ordering::Relaxed))]).collect())
    }

    fn mark(&self, object: Handle) -> u64 {
        self.0.iter().rfind(|&&(first, _)| first <= object.number()).map_or(0, |&(_, mark)| mark)
    }

    pub fn stamp(&self, object: Handle) -> Handle {
        object.in_run(self.mark(object))
    }

    pub fn stamp_all(&self, mut value: Value) -> Value {
        _ = value.change_handles(&mut |object| Ok(self.stamp(object)));
        value
    }

    /// Copies the list only if it may hold a handle.
    pub fn stamp_params<'a>(&self, params: &'a Params) -> Cow<'a, Params> {
        if !params.iter().any(|(_, value)| matches!(value, Value::Handle(_)) || !value.parts().is_empty()) {
            return Cow::Borrowed(params);
        }
        Cow::Owned(params.iter().map(|(name, value)| (name, self.stamp_all(value.clone()))).collect())
    }

    /// Refuses a handle from another run, and one whose object is gone. Those that native code was given have no mark.
    pub fn admit(&self, object: Handle, world: &World) -> Result<Handle, Fault> {
        if ![0, self.mark(object)].contains(&object.run()) {
            return Err("this handle is from another run, or from a part of this one that was rewound".into());
        }
        // A replay may have put the object in another slot.
        let own = Some(object.in_run(0))
            .filter(|&own| world.type_of(own).is_some())
            .or_else(|| world.numbered_as(object.number()));
        own.filter(|&own| world.exists(own)).ok_or_else(|| format!("{} has been destroyed", world.name(object)).into())
    }

    pub fn admit_all(&self, mut value: Value, world: &World) -> Result<Value, Fault> {
        value.change_handles(&mut |object| self.admit(object, world)).map(|()| value)
    }
}
