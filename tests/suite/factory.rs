//! The way from `create` to the factory, and a host's own type.

use std::sync::mpsc;

use sdl::{Behavior, Engine, Event, Fault, Settings, Step, Value};

use crate::harness::{assert_refused, try_output};

/// Counts how far it has thrown its rider.
#[derive(Clone, sdl::Object)]
struct RodeoBull {
    /// How fast the rider flies.
    #[param(unit = "m/s", default = 1.0, range = 0.0..=10.0)]
    throw: f64,
    #[field(unit = "m")]
    thrown: f64,
}

impl Behavior for RodeoBull {
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.thrown += self.throw * step.dt();
        Ok(())
    }
}

fn rodeo() -> Engine {
    let mut engine = Engine::new();
    engine.register::<RodeoBull>().unwrap();
    engine
}

/// The type's name and the parameter list of the script's only creation.
fn received(script: &str) -> (String, Vec<(String, Value)>) {
    let mut run = Engine::new().compile("bull.sdl", script).unwrap().prepare(Settings::default()).unwrap();
    let (sender, receiver) = mpsc::channel();
    run.subscribe(move |_, event| {
        if let Event::Created { type_name, params, .. } = event {
            let params = params.iter().map(|(name, value)| (name.to_owned(), value.clone())).collect();
            sender.send((type_name.to_string(), params)).unwrap();
        }
    });
    run.finish().unwrap();
    let [creation] = receiver.try_iter().collect::<Vec<_>>().try_into().unwrap();
    creation
}

#[test]
fn the_factory_receives_typed_parameters_in_the_order_written() {
    let aggressiveness = ("aggressiveness".to_owned(), Value::Float(3.23));
    let meanness = ("meanness".to_owned(), Value::String("high".into()));
    assert_eq!(
        received(r#"create MechanicalBull(aggressiveness=3.23, meanness="high")"#),
        ("MechanicalBull".to_owned(), vec![aggressiveness.clone(), meanness.clone()])
    );
    assert_eq!(
        received(r#"create MechanicalBull(meanness="high", aggressiveness=3.23)"#).1,
        [meanness, aggressiveness]
    );
}

#[test]
fn a_registered_type_is_created_stepped_read_and_written() {
    let script = "
        let bull = create RodeoBull(throw = 2 m/s);
        wait 1 s;
        bull.throw = 36 km/h;
        wait 1 s;
        print(bull, bull.thrown, (create RodeoBull()).throw);
    ";
    assert_eq!(try_output(&rodeo(), script).unwrap(), "RodeoBull 1 12 m 1 m/s\n");
}

#[test]
fn a_registered_type_is_checked_against_its_schema() {
    for (script, place, message) in [
        ("create RodeoBull(thorw = 1 m/s)", "a.sdl:1:18", "`RodeoBull` has no parameter `thorw`"),
        ("create RodeoBull(throw = 1 kg)", "a.sdl:1:26", "expected `m/s`, found `kg`"),
        ("create RodeoBull(throw = 11 m/s)", "a.sdl:1:26", "`throw` must be in 0 m/s..=10 m/s"),
        ("let bull = create RodeoBull(); bull.thrown = 1 m", "a.sdl:1:32", "`thrown` is read-only"),
    ] {
        assert_refused(rodeo().compile("a.sdl", script), place, message);
    }
    assert_refused(Engine::new().compile("a.sdl", "create RodeoBull()"), "a.sdl:1:8", "no object type `RodeoBull`");
}
