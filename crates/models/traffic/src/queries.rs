//! The functions with which scripts ask about roads and traffic.

use sdl::{Data, Dimension, Fault, Field, Function, Handle, Type, View};

use crate::map::{Course, Location, Network, wrapped};
use crate::occupancy::Mover;
use crate::system::Traffic;
use crate::vehicle::Vehicle;

const LENGTH: Type = Type::Number(Dimension::LENGTH);

pub fn functions() -> Result<Vec<Function>, Fault> {
    let (location, point) = (Location::ty()?, Type::Vector(Dimension::LENGTH));
    let (a_location, vehicle) =
        (Field::param("location", location.clone()), |name| Field::param(name, Type::object("Vehicle")));
    let of_two = |name, result, measure: fn(&Network, &Mover, &Mover) -> Option<f64>| {
        Function::query(name, move |world, arguments| {
            let (network, a) = (network(world)?, mover(world, arguments.get("a")?)?);
            let b = arguments.get::<Option<Handle>>("b")?.map(|b| seen_by(world, &a, b)).transpose()?;
            // So `gap(car, car.leader)` needs no test.
            Ok(b.and_then(|b| measure(network, &a, &b)).unwrap_or(f64::INFINITY))
        })
        .param(vehicle("a"))
        .param(Field::param("b", Type::object("Perceivable")))
        .returns(Type::Number(result))
        .reads("Perceivable", &["position", "size"])
    };
    Ok(vec![
        Function::query("position_of", |world, arguments| {
            let network = network(world)?;
            Ok(network.pose(network.place(&arguments.get("location")?)?).position)
        })
        .doc("The point of a location.")
        .param(a_location.clone())
        .returns(point.clone()),
        Function::query("heading_of", |world, arguments| {
            let (network, location) = (network(world)?, arguments.get::<Location>("location")?);
            Ok(wrapped(network[network[network.place(&location)?.track.lane].road].line.frame(location.s).heading))
        })
        .doc("The heading of the road's reference line at a location.")
        .param(a_location.clone())
        .returns(Type::Number(Dimension::ANGLE)),
        Function::query("locate", |world, arguments| {
            let network = network(world)?;
            let spot = network.nearest(arguments.get("position")?).ok_or("there is no road")?;
            Ok(network.location(network.place_of(spot, network.track(spot.lane).is_backward)))
        })
        .doc("The location of a point, on the lane under it or else on the nearest.")
        .param(Field::param("position", point))
        .returns(location.clone()),
        of_two("gap", Dimension::LENGTH, |network, a, b| Some(a.relation(network, b)?.gap()))
            .doc("From bumper to bumper along the road: negative if `b` is behind, 0 alongside, `inf` if neither is on the other's way."),
        of_two("time_headway", Dimension::TIME, |network, a, b| a.relation_ahead(network, b).filter(|_| a.speed > 0.0).map(|ahead| ahead.gap() / a.speed))
            .doc("The time that `a` takes to cover the gap; `inf` if it stands, or `b` is not ahead."),
        of_two("time_to_collision", Dimension::TIME, |network, a, b| {
let closing = a.relation_ahead(network, b).filter(|ahead| a.speed > ahead.speed);
closing.map(|ahead| ahead.gap() / (a.speed - ahead.speed))
})
        .doc("The time in which the gap closes at the present speeds, whatever the lanes; `inf` if it does not."),
        Function::query("ahead_of", |world, arguments| {
            let (network, me) = (network(world)?, mover(world, arguments.get("vehicle")?)?);
            let place = me.ahead(network, arguments.get("distance")?);
            Ok(network.location(place.map_err(|fault| format!("{}: {fault}", world.name(me.handle)))?))
        })
        .doc("The lane's centre at a distance from the vehicle's, along its way; behind it if negative.")
        .param(vehicle("vehicle"))
        .param(Field::param("distance", LENGTH))
        .returns(location.clone()),
        Function::query("distance_to", |world, arguments| {
            let (network, me) = (network(world)?, mover(world, arguments.get("vehicle")?)?);
            let found = me.distance_to(network, network.place(&arguments.get("location")?)?, 0.0);
            Ok(found.map_or(f64::INFINITY, |(distance, _)| distance.max(0.0)))
        })
        .doc("How far the vehicle's centre has to go until it is abreast of a location; `inf` if that is not on its way.")
        .param(vehicle("vehicle"))
        .param(a_location)
        .returns(LENGTH),
        Function::query("conflict", |world, arguments| {
            let (network, a, b) = (network(world)?, mover(world, arguments.get("a")?)?, mover(world, arguments.get("b")?)?);
            Ok(a.conflict(network, &b).into_iter().flatten().map(|place| network.location(place)).collect::<Vec<_>>())
        })
        .doc("Where the ways of two vehicles next cross or join, as a location for each; `[]` if they do not.")
        .param(vehicle("a"))
        .param(vehicle("b"))
        .returns(Type::list(location)),
    ])
}

fn network<'a>(world: &View<'a>) -> Result<&'a Network, Fault> {
    Traffic::of(world).map(|traffic| &*traffic.network)
}

/// At an instant it needs no occupancy, so a script can place one vehicle after another at no cost.
pub fn mover(world: &View, vehicle: Option<Handle>) -> Result<Mover, Fault> {
    let vehicle = vehicle.ok_or("a vehicle is needed, and this is `none`")?;
    as_mover(world, vehicle).ok_or_else(|| match world.exists(vehicle) {
        true => format!("{} cannot be measured from here", world.name(vehicle)).into(),
        false => Fault::from(format!("{} has been destroyed", world.name(vehicle)))
            .hint("a vehicle that runs off the end of its road is; test with `exists(…)` first"),
    })
}

fn as_mover(world: &View, object: Handle) -> Option<Mover> {
    let in_a_step = || Traffic::of(world).ok()?.settled()?.mover(object).cloned();
    world.object::<Vehicle>(object).map(|vehicle| vehicle.as_mover(object)).or_else(in_a_step)
}

/// What is no vehicle stands still, where it is nearest to a lane.
fn seen_by(world: &View, observer: &Mover, object: Handle) -> Result<Mover, Fault> {
    if let Some(vehicle) = as_mover(world, object) {
        return Ok(vehicle);
    }
    let (network, track) = (network(world)?, observer.place.track);
    let spot = network.nearest(world.position(object)?).ok_or("there is no road")?;
    let is_on_its_road = network[spot.lane].road == network[track.lane].road;
    let place = network.place_of(spot, if is_on_its_road { track } else { network.track(spot.lane) }.is_backward);
    let (half_length, course) = (world.size(object)?.x.abs() / 2.0, Course::default());
    Ok(Mover { handle: object, place, came_from: None, speed: 0.0, half_length, course, ..observer.clone() })
}
