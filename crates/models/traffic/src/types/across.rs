//! The actions that say where a road user goes: to another lane or offset, or along a path.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use sdl::{Arguments, Context, Data, Fault, Field, Function, Type, Value, method};

use super::Path;
use super::actor::{Actor, LONGEST, own_handle, quantity, takes_control};
use crate::map::{FARTHEST, LaneId, Network, Place, Side, Track, Usage};
use crate::motion::{DONE, Easing, FASTEST, Guide, HARDEST, LaneGuide, PathGuide, Shift, Steering, Timetable};
use crate::system::Traffic;
use crate::users::{Control, RoadUser};

/// In metres. A lane that is narrower is none to change to.
const NARROWEST_LANE: f64 = 1.0;

/// In metres, of an offset that an action steers to.
const WIDEST: f64 = 1000.0;

pub fn actions<T: Actor>() -> Result<Vec<Function>, Fault> {
    let over = quantity("over", "s")?.default(Shift::USUAL_DURATION).range(0.0..=LONGEST);
    let shape = Field::param("shape", Type::String).default(Easing::NAMES[0]).one_of(Easing::NAMES);
    let rate = quantity("rate", "m/s")?.computed("(optional)").range(0.001..=FASTEST);
    let distance = quantity("distance", "m")?.computed("(optional)").range(0.001..=FARTHEST);
    let times =
        Field::param("times", Type::list(Type::FLOAT)).unit("s")?.computed("(optional)").checked_by(check_times);
    let actions = [
        Function::action("change_lane", method(change_lane::<T>))
            .doc("Moves by some `lanes` to one side, or `to` a lane with that id, and to an `offset` there. It takes a time, a peak sideways `rate` or a `distance`.")
            .param(Field::param("side", Type::String).computed("(optional)").one_of(Side::BOTH.map(Side::name)))
            .param(over.clone())
            .param(shape.clone())
            .param(Field::param("lanes", Type::Int).default(1).range(1..=100))
            .param(quantity("offset", "m")?.default(0.0).range(-WIDEST..=WIDEST))
            .param(rate.clone())
            .param(distance.clone())
            .param(Field::param("to", Type::Int).computed("(optional)"))
            .alternatives(&["over", "rate", "distance"])
            .alternatives(&["side", "to"])
            .alternatives(&["lanes", "to"]),
        Function::action("change_offset", method(change_offset::<T>))
            .doc("Swerves to an offset to the left of the centre of the lane that it follows, and keeps that. It takes a time, a peak sideways `rate` or `acceleration`, or a `distance`.")
            .param(quantity("to", "m")?.range(-WIDEST..=WIDEST))
            .param(over)
            .param(shape)
            .param(rate)
            .param(distance)
            .param(quantity("acceleration", "m/s^2")?.computed("(optional)").range(0.001..=HARDEST))
            .alternatives(&["over", "rate", "distance", "acceleration"]),
        Function::action("follow_path", method(follow_path::<T>))
            .doc("Is put on a path, `start` along it, and follows it at its own speed. With `times`, one for each point and counted from now, it keeps to those, less the time that they allow up to `start`.")
            .param(Field::param("path", Type::object("Path")))
            .param(times)
            .param(quantity("start", "m")?.default(0.0).range(0.0..=FARTHEST)),
    ];
    Ok(actions.map(|action| action.returns(Type::Bool)).into())
}

fn check_times(times: &Value) -> Result<(), Fault> {
    let times = Vec::<f64>::from_value(times.clone()).unwrap_or_default();
    if let Some(time) = times.iter().find(|time| !time.is_finite()) {
        return Err(format!("`times` must be finite, and one is {time} s").into());
    }
    match times.windows(2).find(|pair| pair[1] <= pair[0]) {
        Some(pair) => Err(format!("`times` must rise, but {} s follows {} s", pair[1], pair[0]).into()),
        None => Ok(()),
    }
}

fn change_lane<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Way)? {
        return Ok(());
    }
    let network = Traffic::network_for_own_change(context)?;
    let user = actor.user();
    let mut guide = user.on_a_lane(&network)?;
    let here = network.on_own_lane(guide.place);
    let track = match (arguments.optional::<String>("side")?, arguments.optional("to")?) {
        (Some(side), _) => {
            let side = if side == Side::Left.name() { Side::Left } else { Side::Right };
            lane_beside(&network, here, side, arguments.get("lanes")?, user.habits.takes_to_lanes)?
        }
        (_, Some(id)) => lane_with_id(&network, here, id)?,
        _ => return Err("`change_lane` needs a `side`, or a lane `to` go to".into()),
    };
    guide.follow(&network, track);
    let side = if guide.place.offset < 0.0 { Side::Left } else { Side::Right };
    shift(user, context, &network, guide, arguments.get("offset")?, Some(side), arguments)
}

fn lane_beside(network: &Network, here: Place, side: Side, lanes: usize, has_wheels: bool) -> Result<Track, Fault> {
    let mut there = here;
    for found in 0..lanes {
        let is_usable = |there: &Place| {
            (network[there.track.lane].shape.usage != Usage::Other || !has_wheels)
                && network.width(*there) >= NARROWEST_LANE
        };
        there = network.next_lane(there, side).filter(is_usable).ok_or_else(|| {
            let count = match found {
                0 => "is no lane".into(),
                1 => "is only 1 lane".into(),
                _ => format!("are only {found} lanes"),
            };
            let lane = &network[here.track.lane];
            format!(
                "there {count} to the {} of lane {} of road \"{}\"",
                side.name(),
                lane.shape.id,
                network[lane.road].id
            )
        })?;
    }
    Ok(there.track)
}

fn lane_with_id(network: &Network, here: Place, id: i32) -> Result<Track, Fault> {
    let lane = &network[here.track.lane];
    let found = lane.section.clone().map(LaneId).find(|&other| network[other].shape.id == id);
    let found = found.ok_or_else(|| format!("road \"{}\" has no lane {id} where it is", network[lane.road].id))?;
    Ok(Track { lane: found, ..here.track })
}

fn change_offset<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Way)? {
        return Ok(());
    }
    let network = Traffic::network_for_own_change(context)?;
    let user = actor.user();
    let mut guide = user.on_a_lane(&network)?;
    // A change of lane that this breaks off leaves it on the lane that it has got to.
    if guide.shift().is_some_and(|shift| shift.side.is_some()) {
        guide.follow(&network, network.on_own_lane(guide.place).track);
    }
    shift(user, context, &network, guide, arguments.get("to")?, None, arguments)
}

/// Starts to move to an offset from the lane of `guide`. It has a `side` if that is another lane.
fn shift(
    user: &mut RoadUser,
    context: &mut Context,
    network: &Network,
    mut guide: LaneGuide,
    target: f64,
    side: Option<Side>,
    arguments: &Arguments,
) -> Result<(), Fault> {
    let from = guide.place.offset;
    let width = (target - from).abs();
    let easing = Easing::named(&arguments.get::<String>("shape")?);
    let length: Option<f64> = arguments.optional("distance")?;
    let rate: Option<f64> = arguments.optional("rate")?;
    let acceleration: Option<f64> = if side.is_none() { arguments.optional("acceleration")? } else { None };
    let duration = match (length, rate, acceleration) {
        (Some(_), ..) => 0.0,
        (_, Some(rate), _) => easing.steepest() * width / rate,
        (.., Some(acceleration)) if easing == Easing::Cubic => (6.0 * width / acceleration).sqrt(),
        (.., Some(acceleration)) => PI * (width / (2.0 * acceleration)).sqrt(),
        _ => arguments.get("over")?,
    };
    let caller = Some(context.caller());
    let shift = Shift { from, easing, duration, length: length.unwrap_or(0.0), progress: 0.0, side, caller };
    let is_at_once = length.is_none() && (duration == 0.0 || (width < DONE && duration < 0.001));
    guide.steering = Some(Box::new(Steering::shifting(target, shift)));
    if is_at_once {
        guide = LaneGuide { came_from: guide.came_from, ..LaneGuide::new(Place { offset: target, ..guide.place }) };
    }
    user.end_guidance(context, network);
    user.motion.guide = Guide::Lane(guide);
    user.follows_lane = true;
    if !is_at_once {
        user.publish_velocity();
        return Ok(());
    }
    user.motion.follow_guide(network);
    user.has_only_cruised = false;
    user.publish(network);
    context.finish(context.caller(), true);
    context.place(own_handle(context)?, user.motion.position, user.motion.heading)
}

fn follow_path<T: Actor>(actor: &mut T, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if !takes_control(actor, context, Control::Way)? {
        return Ok(());
    }
    let line = Path::line_of(&context.world(), arguments.get("path")?)?.clone();
    let start: f64 = arguments.get("start")?;
    if start > line.length() {
        return Err(format!("`start` is {start} m, but the path is only {} m long", line.length()).into());
    }
    let times = arguments.optional::<Vec<f64>>("times")?.map(|times| line.schedule(&times)).transpose()?;
    let times = times.filter(|_| actor.user().may_be_directed(context, Control::Speed));
    let network = Traffic::network_for_own_change(context)?;
    if times.is_some() {
        actor.hand_over_speed(None);
        actor.user().end_order(context, &network);
    }
    let user = actor.user();
    user.end_guidance(context, &network);

    let mut guide = PathGuide::new(line, start, Some(context.caller()));
    let is_at_its_start = (guide.node.point - user.motion.reference_position()).norm() < 1.0;
    let faces_away = is_at_its_start && guide.node.tangent.dot(user.motion.forward) < -FRAC_1_SQRT_2;
    guide.is_backward = user.speed < 0.0 || (user.speed == 0.0 && faces_away && user.habits.takes_to_lanes);
    guide.timetable = times.map(|times| Timetable::starting_at(&guide.line, start, &times));
    if let Some((travel, _)) = guide.keep_time(0.0) {
        user.speed = travel.speed;
    }
    user.follow_path(guide);
    user.motion.follow_guide(&network);
    user.publish(&network);
    context.place(own_handle(context)?, user.motion.position, user.motion.heading)
}
