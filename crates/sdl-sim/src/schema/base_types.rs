//! `Object` and `Perceivable`, the two types that every registry starts with.
//!
//! The constants of `FieldId` and the geometry columns of a table rest on the order of their fields.

use crate::{Dimension, Field, ObjectType, Type, Vec3};

pub fn object() -> ObjectType {
    let text = |name| Field::param(name, Type::String).computed("");
    ObjectType::new("Object")
        .doc("The base of every type.")
        .field(Field::state("id", Type::String).read_only().doc("`site:application:number`, never reused."))
        .field(text("uuid").read_only().doc("Unique; by default made from the seed, the id and the first name."))
        .field(text("name").doc("Unique among the living; by default the type and its next number."))
        .field(text("label").default("").doc("Free text."))
}

pub fn perceivable() -> ObjectType {
    let vector = |name| Field::param(name, Type::Vector(Dimension::LENGTH));
    ObjectType::new("Perceivable")
        .doc("A box in space, which `nearby` can find.")
        .drawn(|world, object| Ok(vec![world.cuboid(object)?]))
        .field(vector("position").default(Vec3::ZERO).doc("The centre of its box."))
        .field(Field::param("heading", Type::Number(Dimension::ANGLE)).default(0).doc("Anticlockwise from +x."))
        .field(vector("size").default(Vec3::new(1.0, 1.0, 1.0)).doc("Length, width and height."))
        .field(Field::param("solid", Type::Bool).default(true).doc("Whether drivers stop for it, and it hides others."))
        .getter(
            Field::state("velocity", Type::Vector(Dimension::SPEED))
                .doc("The mean over its last step, unless its type has a field of this name."),
            |world, object| world.velocity(object),
        )
}
