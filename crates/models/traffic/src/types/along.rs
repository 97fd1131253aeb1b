//! The actions that set a road user's speed.

use sdl::{Arguments, Context, Data, Dimension, Fault, Field, Function, Handle, Type, Value, Vec3, method};

use super::actor::{Actor, LONGEST, own_handle, quantity, takes_control};
use crate::map::{FARTHEST, Location, Network};
use crate::motion::{Easing, FASTEST, HARDEST};
use crate::order::{Arrival, Finish, Goal, Ramp};
use crate::scene::{Kind, Mover, Target};
use crate::system::Traffic;
use crate::users::Control;

/// In m/s^2.
const USUAL_RATE: f64 = 3.0;

pub fn actions<T: Actor>() -> Result<Vec<Function>, Fault> {
    let other = Field::param("other", Type::object("Perceivable"));
    let location = |name| Ok::<_, Fault>(Field::param(name, Location::ty()?).computed("(optional)"));
    let point =
        |name| Field::param(name, Type::Vector(Dimension::LENGTH)).computed("(optional)").checked_by(check_point);
    let actions = [
        Function::action("change_speed", method(change_speed::<T>))
            .doc("Changes speed at a peak `rate`, `over` a time or within a `distance`. Afterwards that is a vehicle's `target_speed`.")
            .param(quantity("to", "m/s")?.range(-FASTEST..=FASTEST))
            .param(quantity("rate", "m/s^2")?.default(USUAL_RATE).range(0.0..=HARDEST))
            .param(quantity("over", "s")?.computed("(optional)").range(0.0..=LONGEST))
            .param(quantity("distance", "m")?.computed("(optional)").range(0.0..=FARTHEST))
            .param(Field::param("shape", Type::String).default("linear").one_of(Easing::NAMES))
            .alternatives(&["rate", "over", "distance"]),
        Function::action("match_speed", method(match_speed::<T>))
            .doc("Keeps to the other's speed `times` a factor `plus` a difference, until it is cancelled or the other is gone.")
            .param(other.clone())
            .param(quantity("plus", "m/s")?.default(0.0).range(-FASTEST..=FASTEST))
            .param(Field::param("times", Type::FLOAT).default(1.0).range(0.0..=1000.0))
            .param(quantity("rate", "m/s^2")?.default(10.0).range(0.001..=HARDEST)),
        Function::action("keep_gap", method(keep_gap::<T>))
            .doc("Keeps `gap(self, other)` at a length, a time or their sum, until it is cancelled or the other is gone. Negative ones keep it ahead.")
            .param(other.clone())
            .param(quantity("gap", "m")?.computed("(optional)").range(-FARTHEST..=FARTHEST))
            .param(quantity("time", "s")?.computed("(optional)").range(-LONGEST..=LONGEST)),
        Function::action("arrive_with", method(arrive_with::<T>))
            .doc("Adjusts its speed to get to `at` by `lead` before the other gets to `other_at`, and to do `speed` over the last `steady` metres. Points can stand for the locations. It ends when either arrives, and says whether it was on time.")
            .param(other)
            .param(location("at")?)
            .param(location("other_at")?)
            .param(quantity("lead", "s")?.default(0.0).range(-LONGEST..=LONGEST))
            .param(quantity("speed", "m/s")?.computed("(optional)").range(0.0..=FASTEST))
            .param(quantity("steady", "m")?.default(0.0).range(0.0..=FARTHEST))
            .param(point("point"))
            .param(point("other_point"))
            .alternatives(&["at", "point"])
            .alternatives(&["other_at", "other_point"]),
    ];
    Ok(actions.map(|action| action.returns(Type::Bool)).into())
}

pub fn check_point(point: &Value) -> Result<(), Fault> {
    match Vec3::from_value(point.clone()) {
        Some(point) if (0.0..=FARTHEST).contains(&point.norm()) => Ok(()),
        _ => Err(format!("a point must be within {FARTHEST} m of the origin, and this is {point}").into()),
    }
}

fn start<T: Actor>(actor: &mut T, context: &mut Context, goal: Goal) -> Result<(), Fault> {
    let network = Traffic::network_for_own_change(context)?;
    actor.hand_over_speed(None);
    actor.user().start_order(context, &network, goal);
    actor.user().publish_velocity();
    Ok(())
}

fn check_speed<T: Actor>(actor: &T, speed: f64) -> Result<(), Fault> {
    let most = actor.max_speed();
    if speed.abs() > most {
        return Err(format!("cannot change speed to {speed} m/s, which is above its `max_speed` of {most} m/s").into());
    }
    Ok(())
}

fn change_speed<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Speed)? {
        return Ok(());
    }
    let from = actor.user().speed;
    let mut to: f64 = arguments.get("to")?;
    // In OpenSCENARIO, a vehicle's performance caps what is asked of it.
    let mut hardest = f64::INFINITY;
    if Traffic::is_called_by_a_storyboard(context) {
        to = to.clamp(-actor.max_speed(), actor.max_speed());
        let (acceleration, braking) = actor.performance();
        hardest = if to.abs() > from.abs() { acceleration } else { braking };
    }
    check_speed(actor, to)?;
    let rate = arguments.get::<f64>("rate")?.min(hardest);
    let easing = Easing::named(&arguments.get::<String>("shape")?);
    let duration = match (arguments.optional("over")?, arguments.optional("distance")?) {
        (Some(over), _) => over,
        (_, Some(_)) if from == 0.0 && to == 0.0 => 0.0,
        (_, Some(distance)) => Ramp::duration_for(from, to, easing, distance),
        _ if (easing == Easing::Linear || rate == 0.0) && from != to => {
            return start(actor, context, Goal::Speed { to, rate });
        }
        _ => easing.steepest() * (to - from).abs() / rate,
    };
    if duration > 0.0 {
        let duration = duration.max(easing.steepest() * (to - from).abs() / hardest);
        return start(actor, context, Goal::Ramp(Ramp { from, to, easing, duration, elapsed: 0.0 }));
    }
    let network = Traffic::network_for_own_change(context)?;
    actor.hand_over_speed(Some(to));
    let user = actor.user();
    user.end_order(context, &network);
    user.speed = to;
    user.publish_velocity();
    context.finish(context.caller(), true);
    Ok(())
}

fn match_speed<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Speed)? {
        return Ok(());
    }
    let (_, other) = both(actor, context, arguments)?;
    let goal = Goal::Match {
        other: other.handle,
        times: arguments.get("times")?,
        plus: arguments.get("plus")?,
        rate: arguments.get("rate")?,
    };
    start(actor, context, goal)
}

fn keep_gap<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Speed)? {
        return Ok(());
    }
    let (me, other) = both(actor, context, arguments)?;
    let (gap, time): (f64, f64) = match (arguments.optional("gap")?, arguments.optional("time")?) {
        (None, None) => return Err("`keep_gap` needs a `gap` or a `time`".into()),
        (gap, time) => (gap.unwrap_or(0.0), time.unwrap_or(0.0)),
    };
    if gap * time < 0.0 {
        return Err("`gap` and `time` must both keep it behind, or both ahead".into());
    }
    if me.relation(&Traffic::of(&context.world())?.network, &other).is_none() {
        let other = context.world().name(other.handle);
        return Err(format!("cannot keep a gap to {other}, because neither is on the other's way").into());
    }
    start(actor, context, Goal::Gap { other: other.handle, gap, time })
}

fn arrive_with<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Speed)? {
        return Ok(());
    }
    let (me, other) = both(actor, context, arguments)?;
    let network = Traffic::network_for_own_change(context)?;
    let at = target(&network, arguments, "at", "point")?;
    let other_at = target(&network, arguments, "other_at", "other_point")?;
    let sets_out =
        me.kind == Kind::Pedestrian && actor.user().habits.waits && actor.user().motion.path_guide().is_none();
    for (name, mover, target) in [("at", &me, &at), ("other_at", &other, &other_at)] {
        // A path may still be given in this instant, so only one on lanes is known to miss its target.
        let keeps_to_lanes = mover.follows_lanes() && mover.kind == Kind::Vehicle && mover.speed >= 0.0;
        if keeps_to_lanes && mover.distance_to_target(&network, &mut target.clone(), mover.reference().abs()).is_none()
        {
            let message = format!("`{name}` is not on the way ahead of {}", context.world().name(mover.handle));
            return Err(Fault::from(message).hint("a `route` settles its turns"));
        }
    }
    let steady: f64 = arguments.get("steady")?;
    let finish = arguments.optional("speed")?.map(|speed| Finish { speed, steady });
    if steady > 0.0 && finish.is_none_or(|finish| finish.speed == 0.0) {
        return Err("`steady` needs a `speed` above 0 m/s to hold".into());
    }
    check_speed(actor, finish.map_or(0.0, |finish| finish.speed))?;
    let goal = at.point;
    let is_careful = !Traffic::is_called_by_a_storyboard(context);
    let arrival = Arrival { other: other.handle, at, other_at, lead: arguments.get("lead")?, finish, is_careful };
    start(actor, context, Goal::Arrival(arrival))?;
    if sets_out {
        let user = actor.user();
        user.speed = 0.0;
        user.walk_to(context, Vec3 { z: user.motion.reference_position().z, ..goal }, None)?;
    }
    Ok(())
}

fn target(network: &Network, arguments: &Arguments, location: &str, point: &str) -> Result<Target, Fault> {
    if let Some(location) = arguments.optional(location)? {
        let place = network.place(&location)?;
        return Ok(Target::new(network.station(place).position, Some(place)));
    }
    let given = arguments.optional(point)?.ok_or_else(|| format!("`arrive_with` needs `{location}` or `{point}`"))?;
    Ok(Target::new(given, None))
}

/// The actor, and the `other` of its action.
fn both<T: Actor>(actor: &T, context: &Context, arguments: &Arguments) -> Result<(Mover, Mover), Fault> {
    let own = own_handle(context)?;
    let other: Option<Handle> = arguments.get("other")?;
    if other == Some(own) {
        return Err("`other` must be another vehicle".into());
    }
    let world = context.world();
    let traffic = Traffic::of(&world)?;
    let other = traffic.mover(&world, other)?.clone();
    if other.kind == Kind::Thing && !world.is_solid(other.handle)? {
        return Err(
            format!("`other` must be a road user or a solid box, and {} is neither", world.name(other.handle)).into()
        );
    }
    Ok((actor.as_mover(&traffic.network, own), other))
}
