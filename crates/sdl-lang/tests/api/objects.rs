//! Creating, reading, writing and destroying objects, and moving time.

use std::time::Duration;

use sdl::{Behavior, Context, Dimension, Ending, Engine, Fault, Settings, Status, Value, Vec3, params};

use crate::{assert_fails, engine_with, start, start_in};

#[test]
fn an_object_is_created_read_written_and_destroyed() {
    let mut run = start("scenario(step = 1 s);");
    let cart = run.create("SimpleEntity", params![name = "cart", velocity = Vec3::new(2.0, 0.0, 0.0)]).unwrap();
    assert_eq!((run.find("cart"), run.objects()), (Some(cart), vec![cart]));
    assert_eq!(run.type_of(cart).unwrap().name(), "SimpleEntity");
    run.set(cart, "heading", 1).unwrap();
    run.advance_steps(3).unwrap();
    assert_eq!(run.get::<Vec3>(cart, "position").unwrap().x, 6.0);
    assert_eq!(run.value(cart, "heading").unwrap(), Value::Quantity(1.0, Dimension::ANGLE));
    run.destroy(cart).unwrap();
    assert_eq!((run.find("cart"), run.objects()), (None, vec![]));
}

#[test]
fn a_wrong_name_type_or_value_is_an_error_and_the_run_goes_on() {
    let mut run = start("let bull = create MechanicalBull();");
    let bull = run.eval("bull").unwrap();
    assert_fails(run.create("MechanicalBul", params![]), "did you mean `MechanicalBull`");
    assert_fails(run.create("MechanicalBull", params![agressiveness = 1]), "did you mean `aggressiveness`");
    assert_fails(run.create("MechanicalBull", params![meanness = 1]), "`meanness`: expected `String`");
    assert_fails(
        run.create("MechanicalBull", params![name = "MechanicalBull 1"]),
        "the name \"MechanicalBull 1\" is taken",
    );
    assert_fails(run.get::<bool>(bull, "aggressiveness"), "does not fit `bool`");
    assert_fails(run.get::<f64>(bull, "spin"), "no field `spin`");
    assert_fails(run.set(bull, "aggressiveness", 11), "must be in");
    assert_fails(run.set(bull, "heading", f64::NAN), "NaN");
    assert_fails(
        run.set(bull, "heading", Value::Quantity(1.0, Dimension::LENGTH)),
        "`heading`: expected `rad`, found 1 m",
    );
    assert_fails(run.set(bull, "bucks", 1), "read-only");
    assert_eq!((run.advance_steps(1).unwrap(), run.objects()), (Status::Running, vec![bull]));
}

#[test]
fn a_failed_init_leaves_nothing_behind() {
    #[derive(Clone, sdl::Object)]
    struct Dud;
    impl Behavior for Dud {
        fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
            context.create("Resource", params![])?;
            Err("it will not start".into())
        }
    }
    let mut run = start_in(&engine_with::<Dud>(), "");
    assert_fails(run.create("Dud", params![]), "it will not start");
    assert_eq!((run.advance_steps(1).unwrap(), run.objects()), (Status::Running, vec![]));
}

#[test]
fn a_monitor_sees_a_write_at_the_next_instant() {
    let mut run = start(r#"scenario(step = 1 s); let o = create Object(); when o.label != "" { print(time); }"#);
    run.set(run.objects()[0], "label", "x").unwrap();
    assert_eq!((run.eval::<String>("o.label").unwrap(), run.take_output()), ("x".into(), String::new()));
    run.advance_steps(5).unwrap();
    assert_eq!(run.take_output(), "1 s\n");
}

#[test]
fn advance_goes_on_with_no_task_left_and_finish_does_not() {
    let mut run = start("scenario(step = 1 s);");
    assert_eq!((run.advance(Duration::from_millis(1500)).unwrap(), run.time()), (Status::Running, 2.0));
    for past in [1.0, -1.0, f64::NAN, f64::NEG_INFINITY] {
        assert_eq!((run.advance_to(past).unwrap(), run.time()), (Status::Running, 2.0));
    }
    assert_eq!((run.finish().unwrap(), run.time()), (Status::Ended(Ending::NothingLeft), 2.0));

    let mut run = start("scenario(duration = 3 s);");
    assert_eq!((run.advance(Duration::MAX).unwrap(), run.time()), (Status::Ended(Ending::Duration), 3.0));
    let mut run = start("");
    run.advance(Duration::MAX).unwrap();
    run.advance_steps(u64::MAX).unwrap();
    _ = run.eval::<()>("wait 1 s;");
}

#[test]
fn the_error_that_ends_a_run_is_returned_once() {
    let mut run = start("wait 1 s; print([1][time_index()]); fn time_index() -> Int { return 4; }");
    assert_eq!(run.finish().unwrap_err().kind(), sdl::ErrorKind::RunTime);
    assert_eq!(run.advance_steps(1).unwrap(), Status::Ended(Ending::Error));
}

#[test]
fn bad_settings_are_refused() {
    let program = Engine::new().compile("", "param n = 1 in 0..=3;").unwrap();
    let new = Settings::default;
    for (settings, words) in [
        (new().step(0.0), "`step` must be in"),
        (new().step(f64::NAN), "cannot store NaN in `step`"),
        (new().duration(-1.0), "`duration` must be in"),
        (new().duration(f64::NAN), "cannot store NaN in `duration`"),
        (new().param("n", 4), "`n` must be in 0..=3"),
        (new().param("n", "x"), "`n`: expected `Int`"),
        (new().param("m", 1), "no `param` named `m`"),
    ] {
        assert_fails(program.start(settings), words);
    }
}
