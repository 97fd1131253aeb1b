//! The host drives one object, as a system under test would, and the scenario reacts to it.

use sdl::{Engine, Error, Handle, Settings, Status, Vec3};

const SCENARIO: &str = r#"
    scenario(step = 100 ms, duration = 10 s);
    let car = create SimpleEntity(size = (4 m, 2 m, 1.5 m));
    let walker = create SimpleEntity(position = (60 m, -4 m));

    when distance(car, walker) < 30 m {
        print("the walker steps out");
        walker.velocity = (0, 1.5 m/s);
        wait until walker.position.y > 4 m;
        print("the walker is across");
    }
    expect always not collides(car, walker), "the car hit the walker";
    expect eventually car.position.x > 65 m, "the car never got past";
"#;

/// Stands while someone is on the road just ahead.
fn speed_for(car: Vec3, walker: Vec3) -> f64 {
    let is_in_the_way = walker.y.abs() < 3.0 && (0.0..15.0).contains(&(walker.x - car.x));
    if is_in_the_way { 0.0 } else { 14.0 }
}

fn main() -> Result<(), Error> {
    let mut run = Engine::new().compile("crossing.sdl", SCENARIO)?.start(Settings::default())?;
    let (car, walker): (Handle, Handle) = (run.eval("car")?, run.eval("walker")?);
    while run.status() == Status::Running {
        let speed = speed_for(run.get(car, "position")?, run.get(walker, "position")?);
        run.set(car, "velocity", Vec3::new(speed, 0.0, 0.0))?;
        run.advance_steps(1)?;
    }

    let (output, summary) = (run.take_output(), run.summary());
    println!("{output}{} expectations passed, {} failed", summary.passed, summary.failed);
    assert_eq!(output, "the walker steps out\nthe walker is across\n");
    assert_eq!((summary.passed, summary.failed), (2, 0));
    Ok(())
}
