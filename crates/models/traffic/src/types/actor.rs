//! What the types of road user have in common.

use sdl::{Behavior, Context, Fault, Field, Handle, Ticket, Type};

use crate::map::Network;
use crate::scene::Mover;
use crate::system::Traffic;
use crate::users::{Control, RoadUser};

/// A road user that takes actions.
pub trait Actor: Behavior {
    fn user(&mut self) -> &mut RoadUser;

    fn max_speed(&self) -> f64;

    /// The hardest that a storyboard can speed it up, and slow it down.
    fn performance(&self) -> (f64, f64) {
        (f64::INFINITY, f64::INFINITY)
    }

    fn as_mover(&self, network: &Network, handle: Handle) -> Mover;

    /// Refuses if no action can move it.
    fn check_actions(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// An action is about to take its speed in hand. `reached` is the speed that it has set at once, if any.
    fn hand_over_speed(&mut self, _reached: Option<f64>) {}
}

/// In seconds.
pub const LONGEST: f64 = 1e6;

pub fn own_handle(context: &Context) -> Result<Handle, Fault> {
    context.handle().ok_or_else(|| "only an object can do this".into())
}

/// Whether an action goes ahead. One of a storyboard that must give way has ended when this says no.
pub fn takes_control<T: Actor>(actor: &mut T, context: &mut Context, control: Control) -> Result<bool, Fault> {
    if !actor.user().may_be_directed(context, control) {
        context.finish(context.caller(), false);
        return Ok(false);
    }
    actor.check_actions()?;
    Ok(true)
}

/// A parameter that is a number with a unit.
pub fn quantity(name: &str, unit: &str) -> Result<Field, Fault> {
    Field::param(name, Type::FLOAT).unit(unit)
}

/// Once it has been placed.
pub fn join(context: &mut Context, handle: Handle) -> Result<(), Fault> {
    if context.world().has_on_step(handle) {
        Traffic::note_own_change(context)?.scripted.insert(handle);
    }
    Ok(())
}

pub fn leave(context: &mut Context) {
    if let (Some(handle), Ok(traffic)) = (context.handle(), Traffic::note_own_change(context)) {
        traffic.scripted.swap_remove(&handle);
    }
}

pub fn cancelled(user: &mut RoadUser, context: &mut Context, caller: Ticket) {
    if let Ok(network) = Traffic::network_for_own_change(context) {
        user.drop_actions_of(caller, &network);
    }
}

/// Takes up a write to a field that all road users have, other than `location`. The caller then publishes the fields.
pub fn written(user: &mut RoadUser, context: &mut Context, network: &Network, field: &str) -> Result<(), Fault> {
    let handle = own_handle(context)?;
    match field {
        "position" | "heading" => _ = user.follow_its_box(context, network, handle)?,
        "size" | "solid" => user.take_box(context, handle)?,
        "speed" if context.system::<Traffic>()?.is_stepping => user.note_speed_written_in_a_step(context.world().dt()),
        "follows_lane" if user.follows_lane == user.motion.lane_guide().is_some() => {}
        "follows_lane" | "reference_point" => {
            let follows_lane = user.follows_lane;
            if follows_lane && field == "follows_lane" && !user.motion.is_on_road {
                return Err("it is not on a lane".into());
            }
            user.take_box(context, handle)?;
            user.end_guidance(context, network);
            user.follows_lane = follows_lane;
            user.keep_following(network);
        }
        _ => {}
    }
    Ok(())
}
