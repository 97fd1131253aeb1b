//! Shows each follower where its target is, because a step cannot read an object of any type at will.

use sdl::{Context, Handle, Vec3, View};

use crate::active_task::ActiveTask;
use crate::entity::Entity;
use crate::subcomponent::State;

/// Runs before each step, and says whether the entity is still following. Its task ends when the target is gone.
pub fn observe_target(context: &mut Context, follower: Handle) -> bool {
    let world = context.world();
    let task = world.object::<Entity>(follower).and_then(|entity| entity.task.as_ref());
    let Some(&ActiveTask { target: Some(target), target_state, .. }) = task else { return false };
    let target_state = state_of(target, target_state, &world);
    let Some(entity) = context.object_mut::<Entity>(follower) else { return false };
    if let Some(task) = &mut entity.task {
        task.target_state = target_state;
    }
    if let Some(task) = entity.task.take_if(|_| target_state.is_none()) {
        task.finish(true, context);
    }
    target_state.is_some()
}

/// An object that is no entity has no velocity to read, so that is estimated from its state a step earlier.
fn state_of(target: Handle, earlier: Option<State>, world: &View) -> Option<State> {
    let position = world.position(target).ok()?;
    let heading = world.heading(target).ok()?;
    let velocity = if let Some(entity) = world.object::<Entity>(target) {
        entity.velocity
    } else if let Some(earlier) = earlier {
        (position - earlier.position) / world.dt()
    } else {
        Vec3::ZERO
    };
    Some(State { position, heading, velocity })
}
