//! A tool with an object model of its own. It names its types at run time, and only reads the parameter lists.

use std::sync::mpsc;

use sdl::{Engine, Error, Event, Field, ObjectType, Settings, Type};

/// Each type with its parameters and their units, as the tool might read them from its own files.
const CATALOGUE: &[(&str, &[(&str, &str)])] =
    &[("Pump", &[("flow", "m^3/s"), ("head", "m")]), ("Pipe", &[("length", "m")])];

const PLANT: &str = "create Pump(head = 12 m, flow = 0.5 m^3/s);
for i in 1..=2 { create Pipe(length = i * 1 km); }";

fn main() -> Result<(), Error> {
    let mut engine = Engine::new();
    for (name, parameters) in CATALOGUE {
        let mut ty = ObjectType::new(name);
        for (parameter, unit) in *parameters {
            ty = ty.field(Field::param(parameter, Type::FLOAT).unit(unit)?);
        }
        engine.register_type(ty)?;
    }

    // `prepare` runs nothing, so the subscriber hears the instant at 0 s too.
    let mut run = engine.compile("plant.sdl", PLANT)?.prepare(Settings::default())?;
    let (sender, receiver) = mpsc::channel();
    run.subscribe(move |_world, event| {
        if let Event::Created { type_name, params, place: Some(place), .. } = event {
            let values: Vec<_> = params.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            _ = sender.send(format!("line {}: {type_name} with {}", place.start().0, values.join(", ")));
        }
    });
    run.finish()?;

    let lines: Vec<_> = receiver.try_iter().collect();
    println!("{}", lines.join("\n"));
    assert_eq!(
        lines,
        [
            "line 1: Pump with head = 12 m, flow = 0.5 m^3/s",
            "line 2: Pipe with length = 1000 m",
            "line 2: Pipe with length = 2000 m",
        ]
    );
    Ok(())
}
