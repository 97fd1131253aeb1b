//! Routes, which go through waypoints by the shortest way.

use sdl::{Arguments, Context, Data, Fault, Field, Function, Type, View};
use sdl_traffic::map::{LaneId, Network, Place, Route, SAME_S, Track};
use sdl_traffic::system::Traffic;
use sdl_traffic::users::Vehicle;

use super::entity::{Entity, handle, network, with_user};
use super::poses::{Pose, on_road, pose_function, with_traffic};
use super::roads::{Along, place_on_lane, place_on_road, s_of};
use super::{entity_param, metres, optional};

/// How often a closed route is gone round.
const LAPS: usize = 100;

pub fn functions() -> Result<Vec<Function>, Fault> {
    let waypoints = Field::param("waypoints", Type::list(Pose::ty()?));
    let parameters = vec![
        waypoints.clone(),
        metres("s").default(0.0),
        metres("t").default(0.0),
        optional(Field::param("lane", Type::Int)),
        metres("offset").default(0.0),
        optional(entity_param("abreast_of")),
    ];
    let doc = "A point at `s` along a route, and `t` to the left of its reference lines or on a `lane`; or where an entity is on it.";
    Ok(vec![
        pose_function("route_pose", route_pose, doc, parameters)?,
        Function::command("assign_route", assign_route)
            .doc("Makes a vehicle or a pedestrian take the turns that lead through the waypoints.")
            .param(entity_param("entity"))
            .param(waypoints)
            .param(Field::param("closed", Type::Bool).default(false)),
    ])
}

/// The place of the first waypoint, and a track of each section from there to the last.
fn tracks(world: &View, arguments: &Arguments) -> Result<(Place, Vec<Track>), Fault> {
    let network = network(world)?;
    let waypoints: Vec<Pose> = arguments.get("waypoints")?;
    let places =
        waypoints.iter().map(|pose| Entity::at(world, pose).on_a_road(network)).collect::<Result<Vec<_>, _>>()?;
    let mut start = *places.first().ok_or("a route needs a waypoint")?;
    // A waypoint's heading is often left at 0, so its lane says which way the route sets out.
    if !network.carries(start.track) && network.carries(start.track.reversed()) {
        start = network.turned(start);
    }
    let roads: Vec<_> = places.iter().map(|place| network.location(*place).road).collect();
    let route = Route::plan(network, start, &roads, true)?;
    let mut tracks: Vec<_> = route.0.iter().map(|leg| leg.first).collect();
    // The plan ends where the last road begins, and that may have more sections.
    while let Some(&last) = tracks.last()
        && let Some(next) = next_section(network, last)
    {
        tracks.push(next);
    }
    Ok((start, tracks))
}

fn next_section(network: &Network, track: Track) -> Option<Track> {
    let lane = &network[track.lane];
    let sections = &network[lane.road].sections;
    let index = sections.iter().position(|(_, lanes)| *lanes == lane.section)?;
    let (_, lanes) = sections.get(if track.is_backward { index.checked_sub(1)? } else { index + 1 })?;
    lanes.clone().next().map(|first| Track { lane: LaneId(first), ..track })
}

fn route_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let network = network(world)?;
    if arguments.optional::<Option<sdl::Handle>>("abreast_of")?.is_some() {
        let entity = Entity::named(world, arguments, "abreast_of")?;
        return on_road(network, entity.on_a_road(network)?, arguments);
    }
    let (start, tracks) = tracks(world, arguments)?;
    let mut rest = Along::Road.progress(network, start) + arguments.get::<f64>("s")?;
    for track in tracks {
        let length = Along::Road.length_of(network, track);
        if rest > length + SAME_S {
            rest -= length;
            continue;
        }
        let road = network[track.lane].road;
        let s = s_of(network, Along::Road.place(network, track, rest, 0.0));
        if let Some(lane) = arguments.optional("lane")? {
            let place = place_on_lane(network, &network[road].id, lane, s, arguments.get("offset")?)?;
            return with_traffic(network, place, arguments);
        }
        let place = place_on_road(network, road, s, track.sign() * arguments.get::<f64>("t")?)?;
        return on_road(network, if track.is_backward { network.turned(place) } else { place }, arguments);
    }
    Err(format!("the position lies {rest:.3} m beyond the last road of its route").into())
}

fn assign_route(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let network = Traffic::disturbed_network(context)?;
    let world = context.world();
    let object = handle(&world, arguments, "entity")?;
    let here = Entity::of(&world, object)?.on_a_road(&network)?;
    let (start, tracks) = tracks(&world, arguments)?;
    let mut roads: Vec<_> = tracks.iter().map(|track| network[track.lane].road).collect();
    roads.dedup();
    if arguments.get("closed")? {
        roads = roads.repeat(LAPS);
    }
    // It joins the route where it is. From elsewhere, it makes for the start.
    let passed = roads.iter().position(|&road| road == network[here.track.lane].road).unwrap_or(0);
    let ids: Vec<String> = roads[passed..].iter().map(|&road| network[road].id.clone()).collect();
    // One that cannot get there from where it is, as from a car park, looks for a way again on its next lane.
    let route = Route::plan(&network, here, &ids, false).or_else(|_| Route::plan(&network, start, &ids, false))?;
    if let Some(vehicle) = context.object_mut::<Vehicle>(object) {
        vehicle.driver.route = ids;
    }
    with_user(context, object, |user, _| {
        user.motion.course.follow(Some(route));
        user.has_only_cruised = false;
        Ok(())
    })
}
