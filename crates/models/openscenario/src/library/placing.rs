//! Puts entities in their places, and into a storyboard's hands.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use sdl::{Arguments, Context, Data, Fault, Field, Function, Handle, Ticket, Type, Value};
use sdl_basics::direction;
use sdl_traffic::line::Line;
use sdl_traffic::map::{Course, FARTHEST, Network, Place};
use sdl_traffic::motion::{Guide, PathGuide};
use sdl_traffic::system::Traffic;
use sdl_traffic::users::{Claims, Control, RoadUser, Vehicle};

use super::entity::{from_frame, handle, reference_point, user_of, with_user};
use super::entity_param;
use super::poses::{Pose, on_the_ground};
use super::roads::{Along, advance};
use super::timers::Timers;

/// The path of one who goes sideways along a lane has so many pieces, of so many metres.
const SIDEWAYS_PIECES: usize = 1000;
const SIDEWAYS_PIECE: f64 = 1.0;

pub fn functions() -> Result<Vec<Function>, Fault> {
    Ok(vec![
        Function::command("teleport", teleport)
            .doc("Puts an entity's reference point at a pose. If it then faces along a lane, it follows that, and goes straight on at junctions.")
            .param(entity_param("entity"))
            .param(Field::param("pose", Pose::ty()?)),
        Function::command("keep_lane", keep_lane)
            .doc("Makes an entity that nothing guides go along the lane under it. One that faces across the lane keeps facing so.")
            .param(entity_param("entity")),
        Function::command("hand_to_storyboard", hand_to_storyboard)
            .doc("Makes the actions of a task, and of those that it starts, give way to a driver and to the actions of other tasks. What has directed the `entities` so far does not count.")
            .param(Field::param("task", Type::Task))
            .param(Field::param("entities", Type::list(Type::object("Perceivable")))),
    ])
}

fn hand_to_storyboard(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if let Some(&Value::Task(task)) = arguments.values().first() {
        context.system::<Traffic>()?.storyboards.push(Ticket::from_bits(task));
    }
    for object in arguments.get::<Vec<Option<Handle>>>("entities")?.into_iter().flatten() {
        if user_of(&context.world(), object).is_some() {
            context.system::<Timers>()?.watch(object);
            with_user(context, object, |user, _| {
                user.claims = Claims::default();
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn teleport(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let network = Traffic::disturbed_network(context)?;
    let object = handle(&context.world(), arguments, "entity")?;
    let mut pose: Pose = arguments.get("pose")?;
    if !(0.0..=FARTHEST).contains(&pose.position.norm()) || !pose.heading.is_finite() {
        return Err(format!("a pose needs a finite heading, and a position within {FARTHEST} m of the origin").into());
    }
    let Some(user) = user_of(&context.world(), object) else {
        let centre = pose.position - from_frame(direction(pose.heading), reference_point(&context.world(), object));
        context.set(object, "heading", Value::Quantity(pose.heading, sdl::Dimension::ANGLE))?;
        return context.set(object, "position", Value::Vector(centre, sdl::Dimension::LENGTH));
    };
    if user.habits.is_moved_from_outside && Traffic::is_called_by_a_storyboard(context) {
        return Ok(());
    }
    if pose.road.is_empty() {
        pose.position = on_the_ground(&context.world(), pose.position);
    }
    context.system::<Timers>()?.watch(object);
    with_user(context, object, |user, context| {
        user.end_guidance(context, &network);
        put(user, &network, &pose);
        context.place(object, user.motion.position, user.motion.heading)
    })?;
    if let Some(vehicle) = context.object_mut::<Vehicle>(object)
        && vehicle.plan(&network, None).is_err()
    {
        vehicle.driver.route.clear();
        vehicle.plan(&network, None)?;
    }
    Ok(())
}

fn put(user: &mut RoadUser, network: &Network, pose: &Pose) {
    let motion = &mut user.motion;
    motion.put_reference(pose.position, pose.heading);
    motion.guide = Guide::Free;
    motion.course = Course::straight_on();
    motion.place = None;
    let under = || network.place_of_box(pose.position, motion.forward, &[]).filter(|(_, is_under)| *is_under);
    let lane = pose.lane_in(network).or_else(|| Some(under()?.0));
    let facing =
        |place| if network.station(place).tangent.dot(motion.forward) < 0.0 { network.turned(place) } else { place };
    let lane = lane.map(facing);
    motion.locate(network, lane);
    let followed = lane.filter(|&place| network.station(place).tangent.dot(motion.forward) > FRAC_1_SQRT_2);
    if let Some(place) = followed {
        motion.join_lane(network, place, user.habits.has_a_driver.then_some(0.0));
    }
    user.follows_lane = followed.is_some();
    user.has_only_cruised = false;
    user.publish(network);
}

fn keep_lane(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let network = Traffic::disturbed_network(context)?;
    let object = handle(&context.world(), arguments, "entity")?;
    with_user(context, object, |user, context| {
        let is_free = matches!(user.motion.guide, Guide::Free) && user.may_be_directed(context, Control::Way);
        let Some(centre) = user.motion.place.filter(|_| is_free && user.motion.is_on_road) else { return Ok(()) };
        if user.motion.is_along_a_lane(&network) {
            user.follows_lane = true;
            user.keep_following(&network);
        } else if let Some(line) = sideways_along(&network, user, centre) {
            user.follow_path(PathGuide::new(Arc::new(line), 0.0, None));
        }
        user.publish(&network);
        Ok(())
    })
}

/// The way along its lane of one who keeps its angle to that. `None` at the lane's end.
fn sideways_along(network: &Network, user: &RoadUser, centre: Place) -> Option<Line> {
    let start = network.project(user.motion.reference_position(), centre);
    let angle = user.motion.heading - network.station(start).heading();
    let onward = |place: &Place| advance(network, *place, &user.motion.course, SIDEWAYS_PIECE, Along::Lane).ok();
    let places = std::iter::successors(Some(start), onward).take(SIDEWAYS_PIECES);
    let stations = places.map(|place| network.station(place));
    let (points, headings): (Vec<_>, Vec<_>) =
        stations.map(|station| (station.position, station.heading() + angle)).unzip();
    (points.len() > 1).then(|| Line::through(&points, &headings).ok())?
}
