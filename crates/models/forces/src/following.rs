//! Shows each follower where its target is, because a step cannot read an object of any type at will.

use sdl::{Context, Handle, Vec3, View};

use crate::entity::{ActiveTask, Entity};
use crate::subcomponent::State;

/// Runs before each step, and says whether the entity is still following. Its task ends when the target is gone.
pub fn observe_target(context: &mut Context, follower: Handle) -> bool {
    let world = context.world();
    let task = world.object::<Entity>(follower).and_then(|entity| entity.task.as_ref());
    let Some(&ActiveTask { caller, target: Some(target), target_state }) = task else { return false };
    let target_state = state_of(target, target_state, &world);
    let is_following = target_state.is_some();
    if let Some(entity) = context.object_mut::<Entity>(follower) {
        entity.task = is_following.then_some(ActiveTask { caller, target: Some(target), target_state });
    }
    if !is_following {
        context.finish(caller, ());
    }
    is_following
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
