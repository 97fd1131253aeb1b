//! Gets an entity to a distance from another, along the road or across it.

use sdl::{Arguments, Context, Dimension, Fault, Field, Function, Type, View};
use sdl_basics::left_of;
use sdl_traffic::motion::{FASTEST, HARDEST};
use sdl_traffic::system::Traffic;
use sdl_traffic::users::Control;

use super::entity::{Entity, handle, network, reading_entities, with_user};
use super::separation::{Axis, Direction, freespace_param, system_param};
use super::{LENGTH, TIME, entity_param, metres};

/// On a curve, a move along the lane changes the distance by a little more or less, so it is made again.
const MOST_JUMPS: usize = 8;

/// In metres and m/s: how near a jump gets, and how near an approach must get.
const EXACT: f64 = 1e-6;
const NEAR: f64 = 0.05;

/// In seconds: how fast an approach closes a small error. It takes several steps at least, or it would swing.
const SETTLING: f64 = 0.3;

pub fn functions() -> Result<Vec<Function>, Fault> {
    let of_two = |function: Function, sides: [&str; 3]| {
        let function = function.param(entity_param("entity")).param(entity_param("other"));
        let function = function.param(metres("distance").default(0.0));
        let side = Field::param("side", Type::String).default("any").one_of(sides);
        reading_entities(function.param(side).param(system_param()).param(freespace_param()))
    };
    let along = |function| {
        of_two(function, ["any", "behind", "ahead"]).param(Field::param("time", TIME).default(0.0).range(0.0..=1e6))
    };
    let limit = |name, unit, most: f64| {
        Ok::<_, Fault>(Field::param(name, Type::FLOAT).unit(unit)?.default(most).range(0.0..=most))
    };
    Ok(vec![
        along(Function::command("put_at_distance", put_at_distance))
            .doc("Moves an entity along its way until it is a `distance` from the other, and what the one behind covers in a `time`."),
        along(Function::query("is_at_distance", is_at_distance))
            .doc("Whether it is there, and as fast as the other, to within 5 cm and 5 cm/s.")
            .returns(Type::Bool),
        along(Function::query("speed_for_distance", speed_for_distance))
            .doc("The speed for the end of the next step that gets it there, within limits.")
            .param(limit("max_speed", "m/s", FASTEST)?)
            .param(limit("max_acceleration", "m/s^2", HARDEST)?)
            .param(limit("max_braking", "m/s^2", HARDEST)?)
            .returns(Type::Number(Dimension::SPEED)),
        of_two(Function::query("offset_for_distance", offset_for_distance), ["any", "left", "right"])
            .doc("The offset for `change_offset` that puts an entity at a `distance` to one side of the other.")
            .returns(LENGTH),
    ])
}

fn axis(world: &View, arguments: &Arguments, pair: [&Entity; 2], direction: Direction) -> Result<Axis, Fault> {
    Axis::of_call(world, arguments, pair, direction)?.ok_or_else(|| "no road leads from the one to the other".into())
}

/// How far the entity must move ahead, with its own speed and the other's in that direction.
fn shortfall(world: &View, arguments: &Arguments) -> Result<(f64, [f64; 2]), Fault> {
    let (me, other) = (Entity::named(world, arguments, "entity")?, Entity::named(world, arguments, "other")?);
    let axis = axis(world, arguments, [&me, &other], Direction::Longitudinal)?;
    let [mine, theirs] = axis.directions;
    let faces_along = theirs.dot(other.forward).signum();
    let side = match arguments.get::<String>("side")?.as_str() {
        "behind" => faces_along,
        "ahead" => -faces_along,
        _ => axis.side(),
    };
    let speeds = [me.velocity.dot(mine), other.velocity.dot(theirs)];
    let speed_behind = if side > 0.0 { speeds[0] } else { speeds[1] };
    let gap = arguments.get::<f64>("distance")? + arguments.get::<f64>("time")? * speed_behind.abs();
    let sense = mine.dot(me.forward).signum();
    Ok((axis.way_to(side, gap) * sense, speeds.map(|speed| speed * sense)))
}

fn put_at_distance(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let object = handle(&context.world(), arguments, "entity")?;
    for _ in 0..MOST_JUMPS {
        let (way, _) = shortfall(&context.world(), arguments)?;
        if way.abs() < EXACT {
            break;
        }
        let network = Traffic::disturbed_network(context)?;
        with_user(context, object, |user, context| {
            if user.may_be_directed(context, Control::Speed) {
                user.jump(&network, way)?;
            }
            context.place(object, user.motion.position, user.motion.heading)
        })?;
    }
    Ok(())
}

fn is_at_distance(world: &View, arguments: &Arguments) -> Result<bool, Fault> {
    let (way, [own, other]) = shortfall(world, arguments)?;
    Ok(way.abs() <= NEAR && (own - other).abs() <= NEAR)
}

fn speed_for_distance(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let (way, [own, other]) = shortfall(world, arguments)?;
    let (acceleration, braking): (f64, f64) = (arguments.get("max_acceleration")?, arguments.get("max_braking")?);
    // No faster than it can lose again by the time that it is there.
    let rate = if way > 0.0 { braking } else { acceleration };
    let settling = SETTLING.max(4.0 * world.dt()) + arguments.get::<f64>("time")?;
    let closing = (way.abs() / settling).min((rate * way.abs()).sqrt()).copysign(way);
    let wanted = (other + closing).min(arguments.get("max_speed")?).max(0.0);
    Ok(wanted.min(own + acceleration * world.dt()).max(own - braking * world.dt()))
}

fn offset_for_distance(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let (me, other) = (Entity::named(world, arguments, "entity")?, Entity::named(world, arguments, "other")?);
    // It is measured from the other, since the entity's own axes swing as it steers.
    let axis = axis(world, arguments, [&other, &me], Direction::Lateral)?;
    let side = match arguments.get::<String>("side")?.as_str() {
        "left" => 1.0,
        "right" => -1.0,
        _ => axis.side(),
    };
    let place = match me.user.and_then(|user| user.motion.lane_guide()) {
        Some(guide) => guide.place,
        None => me.on_a_road(network(world)?)?,
    };
    let sense = axis.directions[1].dot(left_of(me.forward)).signum();
    Ok(place.offset - axis.way_to(side, arguments.get("distance")?) * sense)
}
