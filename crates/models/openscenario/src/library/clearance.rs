//! Whether the lanes around an entity are free.

use sdl::{Arguments, Fault, Field, Function, Handle, Type, View};

use super::entity::{Entity, handle, network, reading_entities};
use super::roads::{Along, lanes_between, way_between};
use super::separation::{Axis, Direction, freespace_param};
use super::{entity_param, metres};

/// More lanes than any road has.
const ALL_LANES: i32 = 1000;

pub fn function() -> Function {
    let lane = |name, default: i32| Field::param(name, Type::Int).default(default);
    reading_entities(Function::query("is_clear", is_clear))
        .doc("Whether none of the `others` is within a distance `ahead` of an entity or `behind` it, on the lanes from one to another. Those count to its left.")
        .param(entity_param("entity"))
        .param(Field::param("others", Type::list(Type::object("Perceivable"))))
        .param(metres("ahead").default(0.0))
        .param(metres("behind").default(0.0))
        .param(lane("from_lane", -ALL_LANES))
        .param(lane("to_lane", ALL_LANES))
        .param(Field::param("oncoming", Type::Bool).default(false))
        .param(freespace_param())
        .returns(Type::Bool)
}

fn is_clear(world: &View, arguments: &Arguments) -> Result<bool, Fault> {
    let network = network(world)?;
    let own = handle(world, arguments, "entity")?;
    let me = Entity::of(world, own)?;
    let here = me.on_a_road(network)?;
    let ends: [i32; 2] = [arguments.get("from_lane")?, arguments.get("to_lane")?];
    let lanes = ends[0].min(ends[1])..=ends[0].max(ends[1]);
    // An id times the sense of its track grows to the left, on any road.
    let leftward_id = |track: sdl_traffic::map::Track| network[track.lane].shape.id * track.sign() as i32;
    let others = arguments.get::<Vec<Option<Handle>>>("others")?.into_iter().flatten();
    for object in others.filter(|&object| object != own && world.exists(object)) {
        let other = Entity::of(world, object)?;
        let Some((_, there)) = way_between(network, here, other.on_a_road(network)?, Along::Road) else { continue };
        let is_oncoming = leftward_id(here.track).signum() != leftward_id(there.track).signum();
        let counts = lanes.contains(&lanes_between(leftward_id(here.track), leftward_id(there.track)));
        if !counts || (is_oncoming && !arguments.get::<bool>("oncoming")?) {
            continue;
        }
        let Some(mut axis) = Axis::new(world, [&me, &other], Direction::Longitudinal, "road")? else { continue };
        if arguments.get("freespace")? {
            axis = axis.between_boxes([&me, &other]);
        }
        if axis.gap() <= arguments.get(if axis.side() > 0.0 { "ahead" } else { "behind" })? {
            return Ok(false);
        }
    }
    Ok(true)
}
