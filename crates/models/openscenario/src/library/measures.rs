//! What the conditions on entities measure.

use sdl::{Arguments, Data, Dimension, Fault, Field, Function, Type, Vec3, View};
use sdl_basics::{left_of, wrapped};

use super::entity::{Entity, handle, network, reading_entities};
use super::poses::Pose;
use super::roads::id_beside;
use super::separation::{Axis, Direction, freespace_param, straight, system_param};
use super::{LENGTH, TIME, entity_param, metres, optional};

/// A distance, and how the two move along it.
struct Approach {
    gap: f64,
    /// Each one's speed in the direction from the first to the second.
    speeds: [f64; 2],
    own_speed: f64,
    is_ahead: bool,
}

/// In m/s. A velocity that has been projected differs from the speed by its rounding.
const STILL: f64 = 1e-9;

pub fn functions() -> Result<Vec<Function>, Fault> {
    let between = |name, measure: fn(Approach) -> Option<f64>| {
        let direction =
            Field::param("direction", Type::String).default("any").one_of(["any", "longitudinal", "lateral"]);
        let body = move |world: &View, arguments: &Arguments| {
            Ok(approach(world, arguments)?.and_then(measure).unwrap_or(f64::INFINITY))
        };
        let function = Function::query(name, body).param(entity_param("entity")).param(optional(entity_param("other")));
        let function = function.param(optional(Field::param("pose", Pose::ty()?))).alternatives(&["other", "pose"]);
        Ok::<_, Fault>(function.param(direction).param(system_param()).param(freespace_param()))
    };
    let entity = || entity_param("entity");
    let functions = [
        between("separation", |approach| Some(approach.gap))?
            .doc("The distance from an entity to another or to a pose: between their reference points, or with `freespace` their boxes. It is `inf` along roads that do not join.")
            .returns(LENGTH),
        between("headway", headway)?
            .doc("The time that it takes to cover that; `inf` if it stands, or the other is behind.")
            .returns(TIME),
        between("time_to_close", time_to_close)?
            .doc("The time in which that closes at the present velocities; `inf` if it does not.")
            .returns(TIME),
        Function::query("velocity_seen_by", velocity_seen_by)
            .doc("The other's velocity along the entity's own axes: ahead, left and up.")
            .param(entity())
            .param(entity_param("other"))
            .returns(Type::Vector(Dimension::SPEED)),
        Function::query("own_acceleration", own_acceleration)
            .doc("An entity's acceleration over the last step, along those axes.")
            .param(entity())
            .returns(Type::Vector("m/s^2".parse()?)),
        Function::query("lane_beside", lane_beside)
            .doc("The id that lies some lanes to the left of that under an entity's reference point.")
            .param(entity())
            .param(Field::param("lanes", Type::Int).range(-1000..=1000))
            .returns(Type::Int),
        Function::query("lane_offset", lane_offset)
            .doc("How far its reference point is from that lane's centre, along the road's `t`.")
            .param(entity())
            .returns(LENGTH),
        Function::query("leftward", leftward)
            .doc("An offset along the road's `t`, as one to the entity's left.")
            .param(entity())
            .param(metres("offset"))
            .returns(LENGTH),
    ];
    Ok(functions.map(reading_entities).into())
}

fn approach(world: &View, arguments: &Arguments) -> Result<Option<Approach>, Fault> {
    let a = Entity::named(world, arguments, "entity")?;
    let b = match (arguments.optional::<Pose>("pose")?, arguments.optional::<Option<sdl::Handle>>("other")?) {
        (Some(pose), _) => Entity::at(world, &pose),
        (_, Some(_)) => Entity::named(world, arguments, "other")?,
        _ => return Err("an `other` or a `pose` is needed".into()),
    };
    let direction = match arguments.get::<String>("direction")?.as_str() {
        "longitudinal" => Some(Direction::Longitudinal),
        "lateral" => Some(Direction::Lateral),
        _ => None,
    };
    let (gap, [at_a, at_b]) = match direction {
        Some(direction) => {
            let Some(axis) = Axis::of_call(world, arguments, [&a, &b], direction)? else { return Ok(None) };
            (axis.gap(), axis.directions.map(|direction| direction * axis.side()))
        }
        None => {
            let (gap, towards) = straight([&a, &b], arguments.get("freespace")?);
            (gap, [towards; 2])
        }
    };
    let speeds = [a.velocity.dot(at_a), b.velocity.dot(at_b)];
    let is_ahead = direction == Some(Direction::Lateral) || speeds[0] > 0.0;
    Ok(Some(Approach { gap, speeds, own_speed: a.velocity.norm(), is_ahead }))
}

fn headway(approach: Approach) -> Option<f64> {
    (approach.is_ahead && approach.own_speed > STILL).then(|| approach.gap / approach.own_speed)
}

fn time_to_close(Approach { gap, speeds: [own, other], .. }: Approach) -> Option<f64> {
    (own - other > STILL).then(|| gap / (own - other))
}

fn velocity_seen_by(world: &View, arguments: &Arguments) -> Result<Vec3, Fault> {
    let forward = Entity::named(world, arguments, "entity")?.forward;
    let velocity = Entity::named(world, arguments, "other")?.velocity;
    Ok(Vec3::new(velocity.dot(forward), velocity.dot(left_of(forward)), velocity.z))
}

fn own_acceleration(world: &View, arguments: &Arguments) -> Result<Vec3, Fault> {
    let object = handle(world, arguments, "entity")?;
    let Some(user) = Entity::of(world, object)?.user else { return Ok(Vec3::ZERO) };
    let moved = world.last_move(object)?;
    Ok(Vec3::new(user.acceleration, user.speed * wrapped(moved.heading - moved.from_heading) / world.dt(), 0.0))
}

fn lane_beside(world: &View, arguments: &Arguments) -> Result<i32, Fault> {
    let network = network(world)?;
    let track = Entity::named(world, arguments, "entity")?.on_a_road(network)?.track;
    Ok(id_beside(network[track.lane].shape.id, arguments.get::<i32>("lanes")? * track.sign() as i32))
}

fn lane_offset(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let place = Entity::named(world, arguments, "entity")?.on_a_road(network(world)?)?;
    Ok(place.offset * place.track.sign())
}

fn leftward(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let place = Entity::named(world, arguments, "entity")?.on_a_road(network(world)?)?;
    Ok(arguments.get::<f64>("offset")? * place.track.sign() + 0.0)
}
