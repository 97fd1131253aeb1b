//! Measures along a vehicle's way.

use sdl::{Arguments, Data, Dimension, Fault, Field, Function, Type, Value, View};

use crate::map::{Location, Network};
use crate::scene::{Mover, SomeMover, Target};
use crate::system::Traffic;

const LENGTH: Type = Type::Number(Dimension::LENGTH);

pub fn functions() -> Result<Vec<Function>, Fault> {
    let vehicle = |name| Field::param(name, Type::object("Vehicle"));
    Ok(vec![
        measure_of_two("gap", Dimension::LENGTH, gap)
            .doc("From bumper to bumper along the road: negative if `b` is behind, 0 alongside, `inf` if neither is on the other's way."),
        measure_of_two("time_headway", Dimension::TIME, time_headway)
            .doc("The time that `a` takes to cover the gap; `inf` if it stands, or `b` is not ahead."),
        measure_of_two("time_to_collision", Dimension::TIME, time_to_collision)
            .doc("The time in which the gap closes at the present velocities, whatever the lanes; `inf` if it does not."),
        Function::query("ahead_of", ahead_of)
            .doc("The lane's centre at a distance from the vehicle's, along its way; behind it if negative.")
            .param(vehicle("vehicle"))
            .param(Field::param("distance", LENGTH))
            .returns(Location::ty()?),
        Function::query("distance_to", distance_to)
            .doc("How far the vehicle's centre has to go until it is abreast of a location; `inf` if that is not on its way.")
            .param(vehicle("vehicle"))
            .param(Field::param("location", Location::ty()?))
            .returns(LENGTH),
        Function::query("conflict", conflict)
            .doc("Where the ways of two vehicles next cross or join, as a location for each; `[]` if they do not.")
            .param(vehicle("a"))
            .param(vehicle("b"))
            .returns(Type::list(Location::ty()?)),
    ])
}

fn measure_of_two(
    name: &str,
    result: Dimension,
    measure: impl Fn(&Network, &Mover, &Mover) -> Option<f64> + Send + Sync + 'static,
) -> Function {
    let body = move |world: &View, arguments: &Arguments| {
        let traffic = Traffic::of(world)?;
        // This is called in every step by many vehicles, so the arguments are not looked up by their names.
        let [a, b] =
            [0, 1].map(|index| if let Value::Handle(handle) = arguments.values()[index] { Some(handle) } else { None });
        let a = traffic.mover(world, a)?;
        // So `gap(car, car.leader)` needs no test.
        if b.is_none() {
            return Ok(f64::INFINITY);
        }
        Ok(measure(&traffic.network, &a, &*traffic.mover(world, b)?).unwrap_or(f64::INFINITY))
    };
    Function::query(name, body)
        .param(Field::param("a", Type::object("Vehicle")))
        .param(Field::param("b", Type::object("Perceivable")))
        .returns(Type::Number(result))
        .reads("Perceivable", &["position", "heading", "size", "velocity"])
}

fn mover<'a>(world: &View<'a>, arguments: &Arguments, name: &str) -> Result<(&'a Network, SomeMover<'a>), Fault> {
    let traffic = Traffic::of(world)?;
    Ok((&traffic.network, traffic.mover(world, arguments.get(name)?)?))
}

#[inline(always)]
fn gap(network: &Network, a: &Mover, b: &Mover) -> Option<f64> {
    Some(a.relation(network, b)?.gap())
}

/// The gap to `b` if that is where `a` is going, and the speeds of both in that direction.
fn approach(network: &Network, a: &Mover, b: &Mover) -> Option<(f64, f64, f64)> {
    let speed = a.speed_on_its_way();
    if speed < 0.0 {
        let behind = a.relation(network, b).filter(|relation| relation.distance <= 0.0)?;
        return Some((behind.gap().abs(), -speed, -behind.speed));
    }
    let ahead = a.relation_ahead(network, b)?;
    Some((ahead.gap(), speed, ahead.speed))
}

fn time_headway(network: &Network, a: &Mover, b: &Mover) -> Option<f64> {
    let (gap, speed, _) = approach(network, a, b)?;
    (speed > 0.0).then(|| gap / speed)
}

fn time_to_collision(network: &Network, a: &Mover, b: &Mover) -> Option<f64> {
    let (gap, speed, their_speed) = approach(network, a, b)?;
    // A velocity that has been projected twice differs from the speed by its rounding.
    (speed - their_speed > 1e-9).then(|| gap / (speed - their_speed))
}

fn ahead_of(world: &View, arguments: &Arguments) -> Result<Location, Fault> {
    let (network, me) = mover(world, arguments, "vehicle")?;
    let place =
        if me.has_place() { me.ahead(network, arguments.get("distance")?) } else { Err("it is not on a road".into()) };
    Ok(network.location(place.map_err(|fault| fault.within(world.name(me.handle)))?))
}

fn distance_to(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let (network, me) = mover(world, arguments, "vehicle")?;
    let place = network.place(&arguments.get("location")?)?;
    let mut target = Target::new(network.station(place).position, Some(place));
    let distance = me.distance_to_target(network, &mut target, 0.0).filter(|distance| *distance >= -1e-9);
    Ok(distance.map_or(f64::INFINITY, |distance| distance.max(0.0)))
}

fn conflict(world: &View, arguments: &Arguments) -> Result<Vec<Location>, Fault> {
    let (network, a) = mover(world, arguments, "a")?;
    let (_, b) = mover(world, arguments, "b")?;
    let places = if a.has_place() && b.has_place() { a.conflict(network, &b) } else { None };
    Ok(places.into_iter().flatten().map(|place| network.location(place)).collect())
}
