//! How long an entity has been standing, off the road, or at its end.

use indexmap::IndexMap;
use sdl::{Arguments, Context, Fault, Function, Handle, System, View};
use sdl_traffic::map::{Network, Usage};
use sdl_traffic::users::RoadUser;

use super::entity::{handle, network, user_of};
use super::{TIME, entity_param};

/// For each entity of a storyboard, since when it has been in each of the [`STATES`].
#[derive(Clone, Default)]
pub struct Timers(IndexMap<Handle, [Option<f64>; 3]>);

type Test = fn(&Network, &RoadUser) -> bool;

const STATES: [(&str, &str, Test); 3] = [
    ("time_standing", "How long an entity of a storyboard has stood still; `-inf` if it moves.", is_standing),
    ("time_off_road", "The same for having its centre on no lane that is meant for traffic.", is_off_road),
    ("time_at_end_of_road", "The same for standing where its lane ends.", is_at_end_of_road),
];

/// In m/s, in metres, and in seconds. The last makes up for the rounding of a difference of times.
const STILL: f64 = 1e-3;
const AT_THE_END: f64 = 0.01;
const ROUNDING: f64 = 1e-9;

fn is_standing(_: &Network, user: &RoadUser) -> bool {
    user.present_speed().abs() < STILL
}

fn is_off_road(network: &Network, user: &RoadUser) -> bool {
    let lane = user.motion.place.filter(|_| user.motion.is_on_road).map(|place| &network[place.track.lane]);
    lane.is_none_or(|lane| lane.shape.usage == Usage::Other && !lane.is_strip)
}

fn is_at_end_of_road(network: &Network, user: &RoadUser) -> bool {
    user.motion.lane_guide().is_some_and(|guide| {
        let track = guide.place.track;
        guide.place.along >= network[track.lane].length - AT_THE_END && network.next(track).is_empty()
    })
}

impl Timers {
    pub fn watch(&mut self, object: Handle) {
        self.0.entry(object).or_default();
    }
}

impl System for Timers {
    const NAME: &'static str = "storyboard timers";

    /// This sees both what the last step and what the last instant have done.
    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        let world = context.world();
        let network = network(&world)?;
        self.0.retain(|&object, timers| {
            let Some(user) = user_of(&world, object) else { return false };
            for (since, (_, _, holds)) in timers.iter_mut().zip(STATES) {
                *since = holds(network, user).then(|| since.unwrap_or(world.time()));
            }
            true
        });
        Ok(())
    }
}

pub fn functions() -> Vec<Function> {
    let function = |(index, (name, doc, _)): (usize, (&str, &str, Test))| {
        let body = move |world: &View, arguments: &Arguments| time_in(world, arguments, index);
        Function::query(name, body).doc(doc).param(entity_param("entity")).returns(TIME)
    };
    STATES.into_iter().enumerate().map(function).collect()
}

fn time_in(world: &View, arguments: &Arguments, state: usize) -> Result<f64, Fault> {
    let object = handle(world, arguments, "entity")?;
    let timers = world.system::<Timers>().and_then(|timers| timers.0.get(&object));
    let (Some(user), Some(timers)) = (user_of(world, object), timers) else {
        if !world.steps(object) {
            return Ok(if state == 0 { world.time() } else { f64::NEG_INFINITY });
        }
        return Err(format!(
            "this is known only of a storyboard's entities, between steps, and not of {}",
            world.name(object)
        )
        .into());
    };
    let holds = STATES[state].2(network(world)?, user);
    Ok(if holds { world.time() - timers[state].unwrap_or(world.time()) + ROUNDING } else { f64::NEG_INFINITY })
}
