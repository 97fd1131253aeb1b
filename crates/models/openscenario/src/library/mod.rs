//! What the text of an imported storyboard needs beyond the language and the traffic model. Scripts may use it too.

mod clearance;
mod condition;
mod distance;
mod element;
mod entity;
mod measures;
mod placing;
mod poses;
mod roads;
mod routes;
mod separation;
mod timers;

use sdl::{Dimension, Fault, Field, Installer, Type};

const LENGTH: Type = Type::Number(Dimension::LENGTH);
const TIME: Type = Type::Number(Dimension::TIME);

pub fn install(installer: &mut Installer) -> Result<(), Fault> {
    installer.register_record::<poses::Pose>("Pose")?;
    installer.register::<element::StoryElement>()?;
    installer.register::<condition::StoryCondition>()?;
    let functions = [
        poses::functions()?,
        routes::functions()?,
        placing::functions()?,
        measures::functions()?,
        distance::functions()?,
        timers::functions(),
        vec![clearance::function()],
    ];
    installer.register_functions(functions.concat())
}

fn entity_param(name: &str) -> Field {
    Field::param(name, Type::object("Perceivable"))
}

/// A parameter in metres. Its range keeps every walk along the roads finite.
fn metres(name: &str) -> Field {
    Field::param(name, LENGTH).range(-sdl_traffic::map::FARTHEST..=sdl_traffic::map::FARTHEST)
}

fn optional(field: Field) -> Field {
    field.computed("(optional)")
}
