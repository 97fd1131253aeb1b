//! The host drives the subject with a cruise control of its own, and the scenario directs the traffic around it.

use sdl::{Engine, Error, Handle, Settings, Status, Vec3};

const SCENARIO: &str = r#"
    scenario(step = 20 ms, duration = 30 s);
    create Road(name = "main", length = 1 km);
    let subject = create Vehicle(location = {road = "main", lane = -1, s = 60 m}, speed = 20 m/s, driver = "external");
    let ahead = create Vehicle(location = ahead_of(subject, 60 m), speed = 20 m/s, driver = "none");
    let behind = create Vehicle(location = ahead_of(subject, -50 m), speed = 20 m/s);

    // The host writes only a position and a speed. The subject's `s` follows, and other drivers see it.
    when subject.s > 200 m {
        print("the car ahead brakes");
        ahead.change_speed(0, rate = 4 m/s^2);
        wait until subject.speed < 0.1 m/s;
        print("the subject stands {gap(subject, ahead):.0} behind it");
    }
    expect always not subject.crashed, "the subject collided";
    expect eventually behind.speed < 0.1 m/s, "the car behind never had to stop";
"#;

/// The scenario's step, in seconds.
const DT: f64 = 0.02;

/// Makes for 20 m/s, or for 4 m and 2 s behind the car in front if that is slower.
fn acceleration(speed: f64, gap: f64) -> f64 {
    let wanted = ((gap - 4.0) / 2.0).clamp(0.0, 20.0);
    (2.0 * (wanted - speed)).clamp(-6.0, 2.0)
}

fn main() -> Result<(), Error> {
    let mut run = Engine::new().compile("follow.sdl", SCENARIO)?.start(Settings::default())?;
    let subject: Handle = run.eval("subject")?;
    let (mut position, mut speed): (Vec3, f64) = (run.get(subject, "position")?, run.get(subject, "speed")?);
    while run.status() == Status::Running {
        // With no leader the gap is infinite.
        speed += acceleration(speed, run.eval("gap(subject, subject.leader)")?) * DT;
        position.x += speed * DT;
        run.set(subject, "position", position)?;
        run.set(subject, "speed", speed)?;
        run.advance_steps(1)?;
    }

    let (output, summary) = (run.take_output(), run.summary());
    println!("{output}{} expectations passed, {} failed", summary.passed, summary.failed);
    assert_eq!(output, "the car ahead brakes\nthe subject stands 4 m behind it\n");
    assert_eq!((summary.passed, summary.failed), (2, 0));
    Ok(())
}
