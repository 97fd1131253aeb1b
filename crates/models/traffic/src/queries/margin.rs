//! How near an object is to having crashed, for the margin of an `expect`.

use sdl::{Arguments, Dimension, Fault, Field, Function, Handle, Type, View};

use crate::system::Traffic;
use crate::users::Vehicle;

/// The clearance to the nearest box that it could hit. Once it has crashed, how deep it is in another.
pub fn margin_of_crashed(type_name: &str) -> Function {
    Function::query("margin_of_crashed", margin)
        .param(Field::param("object", Type::object(type_name)))
        .returns(Type::Number(Dimension::LENGTH))
}

fn margin(world: &View, arguments: &Arguments) -> Result<f64, Fault> {
    let object: Handle = arguments.get("object")?;
    let Some(traffic) = world.system::<Traffic>() else { return Ok(f64::INFINITY) };
    let mover = traffic.mover(world, Some(object))?;
    let separation = traffic.scene(world).occupancy.least_separation(&mover);
    let has_crashed = match world.object::<Vehicle>(object) {
        Some(vehicle) => vehicle.user.crashed,
        None => world.get(object, "crashed")?,
    };
    Ok(if has_crashed { -separation } else { separation }.max(0.0))
}
