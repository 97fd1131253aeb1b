//! A new object type: one struct, its step, and one `register` call.

/// Rises until it is told otherwise.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
struct Balloon {
    #[param(default = 2.0, unit = "m/s")]
    climb: f64,
}

impl sdl::Behavior for Balloon {
    fn step(&mut self, step: &mut sdl::Step) -> Result<(), sdl::Fault> {
        step.set_position(step.position() + sdl::Vec3::new(0.0, 0.0, self.climb * step.dt()))
    }
}

fn main() -> Result<(), sdl::Error> {
    let mut engine = sdl::Engine::new();
    engine.register::<Balloon>()?;
    let mut run = engine.compile("up.sdl", "let b = create Balloon(climb = 18 km/h);")?.start(Default::default())?;
    assert_eq!(run.eval::<String>("wait 4 s; str(b.position.z)")?, "20 m");
    Ok(())
}
