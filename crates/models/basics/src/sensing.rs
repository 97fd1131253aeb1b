//! The functions that measure between two boxes.

use std::f64::consts::TAU;

use sdl::{Arguments, Dimension, Fault, Field, Function, Handle, Type, Value, Vec3, View};

use crate::contact::MovingBox;
use crate::rectangle::{direction, left_of};
use crate::sight::{is_visible, outline};

pub fn functions() -> Vec<Function> {
    let length = Type::Number(Dimension::LENGTH);
    vec![
        query_of_two("clearance", clearance)
            .doc("The distance between two outlines, or the height between the boxes if that is more. It is 0 while `collides` holds.")
            .returns(length.clone()),
        query_of_two("collides", collides)
            .doc("Whether two boxes touch, or have touched during the last step.")
            .returns(Type::Bool),
        query_of_two("relative", relative)
            .doc("The centre of `b` in the frame of `a`: x ahead, y to the left and z up.")
            .returns(Type::Vector(Dimension::LENGTH)),
        query_of_two("time_to_contact", time_to_contact)
            .doc("The time until the outlines touch if both keep their velocity; else `inf`.")
            .returns(Type::Number(Dimension::TIME)),
        query_of_two("visible", visible)
            .doc("Whether part of `b` is within the range and the whole angle of view from the middle of `a`'s front, and not behind a solid box.")
            .param(Field::param("range", length).default(f64::INFINITY).range(0.0..=f64::INFINITY))
            .param(Field::param("field", Type::Number(Dimension::ANGLE)).default(TAU).range(0.0..=TAU + 1e-9))
            .reads("Perceivable", &["solid"])
            .returns(Type::Bool),
    ]
}

/// The clearance of two boxes, or how deep they are in each other while they collide.
pub fn margin_of_collides() -> Function {
    let margin: Measure<f64> = |world, [a, b], _| {
        let (a, b) = (MovingBox::of(a, world)?, MovingBox::of(b, world)?);
        let separation = a.present().separation(&b.present());
        Ok(if a.first_contact(&b).is_some() { (-separation).max(0.0) } else { separation })
    };
    query_of_two("margin_of_collides", margin).returns(Type::Number(Dimension::LENGTH))
}

type Measure<R> = fn(&View, [Handle; 2], &Arguments) -> Result<R, Fault>;

fn query_of_two<R: Into<Value> + 'static>(name: &str, measure: Measure<R>) -> Function {
    Function::query(name, move |world, arguments| measure(world, [arguments.get("a")?, arguments.get("b")?], arguments))
        .param(Field::param("a", Type::object("Perceivable")))
        .param(Field::param("b", Type::object("Perceivable")))
        .reads("Perceivable", &["position", "heading", "size", "velocity"])
}

fn collides(world: &View, [a, b]: [Handle; 2], _: &Arguments) -> Result<bool, Fault> {
    Ok(MovingBox::of(a, world)?.first_contact(&MovingBox::of(b, world)?).is_some())
}

fn clearance(world: &View, [a, b]: [Handle; 2], _: &Arguments) -> Result<f64, Fault> {
    let a = MovingBox::of(a, world)?;
    let b = MovingBox::of(b, world)?;
    Ok(if a.first_contact(&b).is_some() { 0.0 } else { a.present_clearance(&b) })
}

// In a step, these three measure both boxes at the last instant. Else one of them would be a step ahead.

fn relative(world: &View, [a, b]: [Handle; 2], _: &Arguments) -> Result<Vec3, Fault> {
    let world = world.last_instant();
    let between = world.position(b)? - world.position(a)?;
    let forward = direction(world.heading(a)?);
    Ok(Vec3::new(between.dot(forward), between.dot(left_of(forward)), between.z))
}

fn time_to_contact(world: &View, [a, b]: [Handle; 2], _: &Arguments) -> Result<f64, Fault> {
    let world = world.last_instant();
    let passing = world.velocity(b)? - world.velocity(a)?;
    Ok(match outline(a, &world)?.contact(&outline(b, &world)?, passing) {
        Some((first, last)) if last >= 0.0 => first.max(0.0),
        _ => f64::INFINITY,
    })
}

fn visible(world: &View, [a, b]: [Handle; 2], arguments: &Arguments) -> Result<bool, Fault> {
    is_visible(a, b, arguments.get("range")?, arguments.get("field")?, &world.last_instant())
}
