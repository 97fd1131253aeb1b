//! What a model may do beyond one object's step: systems, getters, hooks, failures, warnings and events.

use std::sync::mpsc::channel;

use sdl::{
    Arguments, Behavior, Context, Engine, ErrorKind, Event, Fault, Field, Function, Handle, ObjectType, Run, Severity,
    Step, System, Ticket, Type, Vec3, method,
};

use crate::{assert_fails, assert_fails_at, engine_with, resumed, start_in};

/// Prints a line from each of its hooks. The name of `Echo<true>` sorts before that of `Echo<false>`.
#[derive(Clone, Default)]
struct Echo<const IS_FIRST: bool>;

impl<const IS_FIRST: bool> System for Echo<IS_FIRST> {
    const NAME: &'static str = if IS_FIRST { "alpha" } else { "omega" };

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.print(format!("{} before {}", Self::NAME, context.world().time()));
        Ok(())
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.print(format!("{} after {}", Self::NAME, context.world().time()));
        Ok(())
    }
}

/// Rises before each step, and afterwards lifts each buoy to the level that it saw.
///
/// At the level `limit` it asks for itself, which is an error.
#[derive(Clone, Default)]
struct Tide {
    level: i64,
    limit: Option<i64>,
}

impl System for Tide {
    const NAME: &'static str = "tide";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.level += 1;
        if self.limit == Some(self.level) { context.system::<Self>().map(drop) } else { Ok(()) }
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        for handle in context.world().all("Buoy")? {
            let buoy = context.object_mut::<Buoy>(handle).ok_or("no buoy")?;
            buoy.total += buoy.seen;
            let height = buoy.seen as f64;
            context.place(handle, Vec3::new(0.0, 0.0, height), 0.0)?;
        }
        Ok(())
    }
}

#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
struct Buoy {
    #[field]
    seen: i64,
    #[field]
    total: i64,
}

impl Behavior for Buoy {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let others = Field::state("others", Type::Int);
        let ty = ty.getter(others, |world, _| Ok(world.all("Buoy")?.len() as i64 - 1));
        Ok(ty.getter(Field::state("depth", Type::Int), |_, _| Err::<i64, _>("no sounding".into())))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.system::<Tide>().map(drop)
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.seen = step.system::<Tide>().ok_or("no tide")?.level;
        Ok(())
    }

    fn written(&mut self, _: &mut Context, field: &str) -> Result<(), Fault> {
        Err(format!("`{field}` was heard of").into())
    }
}

/// Refuses a position west of the origin and an `opening` of 13, and prints a line from its hooks.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
struct Gate {
    #[param(default = 0)]
    opening: i64,
    #[param(computed = "twice its `opening`")]
    width: i64,
    swinging: Option<Ticket>,
}

impl Gate {
    fn swing(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        if let Some(earlier) = self.swinging.replace(context.caller()) {
            context.fail(earlier, "pushed aside".into());
        }
        Ok(())
    }

    fn slam(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        context.warn("it is loud".into());
        context.announce("slam", &[arguments.get("self")?]);
        Ok(())
    }
}

impl Behavior for Gate {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(ty
            .method(Function::action("swing", method(Self::swing)))
            .method(Function::command("slam", method(Self::slam))))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        if !context.is_given("width") {
            self.width = 2 * self.opening;
        }
        if self.opening == 13 { Err("unlucky".into()) } else { Ok(()) }
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        if let Some(caller) = self.swinging.take() {
            step.warn("it creaks".into());
            step.fail(caller, "jammed".into());
        }
        Ok(())
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let position = context.world().position(context.handle().ok_or("no handle")?)?;
        if self.opening == 13 || position.x < 0.0 {
            return Err("unlucky".into());
        }
        context.print(format!("{field} {} {}", self.opening, position.x));
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        let position = context.handle().and_then(|gate| context.world().position(gate).ok());
        context.print(format!("gone from {:?}", position.map(|position| position.x)));
    }
}

/// A run with steps of 1 s that goes on after errors.
fn start_with<T: Behavior>(script: &str) -> Run {
    start_in(&engine_with::<T>(), &format!("scenario(step = 1 s, on_error = \"continue\"); {script}"))
}

fn messages(run: &mut Run) -> Vec<String> {
    run.take_diagnostics().iter().map(|diagnostic| diagnostic.message().to_owned()).collect()
}

fn echoes() -> Engine {
    let mut engine = Engine::new();
    engine
        .register_function(Function::command("alpha", |context, _| context.system::<Echo<true>>().map(drop)))
        .unwrap();
    engine
        .register_function(Function::command("omega", |context, _| context.system::<Echo<false>>().map(drop)))
        .unwrap();
    engine
}

#[test]
fn systems_run_around_each_step_in_the_order_of_their_names() {
    for first_uses in ["alpha(); omega();", "omega(); alpha(); omega();"] {
        let mut run = start_in(&echoes(), &format!("scenario(step = 1 s); create SimpleEntity(); {first_uses}"));
        run.advance_steps(1).unwrap();
        assert_eq!(run.take_output(), "alpha before 0\nomega before 0\nalpha after 1\nomega after 1\n");
    }
}

#[test]
fn a_system_runs_from_its_first_use() {
    let mut run = start_in(&echoes(), "scenario(step = 1 s); create SimpleEntity(); wait 2 s; omega();");
    run.advance_steps(3).unwrap();
    assert_eq!(run.take_output(), "omega before 2\nomega after 3\n");
}

#[test]
fn a_step_reads_a_system_and_the_system_writes_objects_unheard() {
    let mut run = start_with::<Buoy>(
        "let buoy = create Buoy(); wait 3 s; print(buoy.seen, buoy.total, buoy.position.z);
        print(nearby(Buoy, (0 m, 0 m, 3 m), 0.5 m));",
    );
    run.finish().unwrap();
    assert_eq!((run.take_output().as_str(), messages(&mut run)), ("3 6 3 m\n[Buoy 1]\n", vec![]));
}

#[test]
fn each_copy_of_a_run_has_a_system_of_its_own() {
    let mut run = start_with::<Buoy>("let buoy = create Buoy();");
    run.advance_steps(2).unwrap();
    let fork = run.fork();
    let resumed = resumed(&engine_with::<Buoy>(), &mut run);
    let mut rewound = run.fork();
    rewound.advance_steps(5).unwrap();
    rewound.rewind_to(2.0).unwrap();
    for mut copy in [run, fork, resumed, rewound] {
        copy.advance_steps(1).unwrap();
        assert_eq!(copy.eval::<i64>("buoy.seen").unwrap(), 3);
    }
}

#[test]
fn a_system_that_asks_for_itself_in_a_hook_fails_the_run() {
    let mut engine = engine_with::<Buoy>();
    let limit = Function::command("limit", |context, _| {
        context.system::<Tide>()?.limit = Some(3);
        Ok(())
    });
    engine.register_function(limit).unwrap();
    let mut run = start_in(&engine, "scenario(step = 1 s, duration = 9 s); create Buoy(); limit();");
    assert_fails(run.finish(), "the system `tide` is in use");
    assert_eq!(run.time(), 2.0);
}

#[test]
fn a_getter_is_worked_out_at_each_read() {
    let mut run = start_with::<Buoy>(
        "type Marker : Buoy { on step { print(\"step\", others); } }
        let first = create Marker(); print(first.others); create Buoy(); print(first.others);
        when first.others == 2 { print(time); } wait 1 s; create Buoy();",
    );
    run.finish().unwrap();
    assert_eq!(run.take_output(), "0\n1\nstep 1\nstep 2\n2 s\n");
    assert_eq!(run.get::<i64>(run.find("Marker 1").unwrap(), "others").unwrap(), 2);
}

#[test]
fn a_getter_is_read_only_and_is_not_saved() {
    let mut run = start_with::<Buoy>("create Buoy();");
    assert_fails(run.set(run.objects()[0], "others", 3), "read-only");
    assert_fails_at(
        engine_with::<Buoy>().compile("", "let buoy = create Buoy(); buoy.others = 3;"),
        ":1:27",
        "read-only",
    );
    let (script, warnings) = run.order_of_battle(".");
    assert!(script.contains("create Buoy") && !script.contains("others") && warnings.is_empty(), "{script}");
}

#[test]
fn a_getter_that_fails_is_an_error_for_its_reader() {
    let mut run = start_with::<Buoy>("let buoy = create Buoy();");
    assert_fails(run.get::<i64>(run.objects()[0], "depth"), "no sounding");
    assert_fails_at(run.eval::<i64>("buoy.depth"), "<eval>:1:1", "no sounding");
    run.destroy(run.objects()[0]).unwrap();
    assert_fails_at(run.eval::<i64>("buoy.others"), "<eval>:1:1", "destroyed");
}

#[test]
fn written_hears_of_each_write_with_the_new_value_in_place() {
    let mut run = start_with::<Gate>(
        "type Door : Gate { var knocks = 0; }
        let door = create Door(opening = 1); door.opening += 1; door.position.x = 4 m;
        door.heading = 1 rad; door.knocks = 1;",
    );
    run.set(run.objects()[0], "opening", 5).unwrap();
    run.advance_steps(1).unwrap();
    assert_eq!(run.take_output(), "opening 2 0\nposition 2 4\nheading 2 4\nopening 5 4\n");
}

#[test]
fn a_write_that_is_refused_is_undone() {
    for write in
        ["gate.opening = 13;", "gate.opening += 12;", "gate.position = (-50 m, 0 m);", "gate.position.x -= 54 m;"]
    {
        let mut run = start_with::<Gate>(&format!(
            "let gate = create Gate(opening = 1, position = (4 m, 0 m)); spawn {{ {write} print(\"not reached\"); }}
            spawn {{ print(gate.opening, gate.position.x, nearby(Gate, (4 m, 0 m), 1 m),
                nearby(Gate, (-50 m, 0 m), 1 m)); }}"
        ));
        assert_eq!(run.take_output(), "1 4 m [Gate 1] []\n", "{write}");
        assert_eq!(messages(&mut run), ["at 0 s, Gate 1: unlucky"], "{write}");
    }
}

#[test]
fn a_hosts_write_that_is_refused_leaves_nothing_behind() {
    let mut run = start_with::<Gate>("create Gate(opening = 1);");
    let gate = run.objects()[0];
    assert_fails(run.set(gate, "opening", 13), "unlucky");
    assert_fails(run.set(gate, "position", Vec3::new(-1.0, 0.0, 0.0)), "unlucky");
    assert_eq!((run.get::<i64>(gate, "opening").unwrap(), run.get::<Vec3>(gate, "position").unwrap()), (1, Vec3::ZERO));
    run.advance_steps(1).unwrap();
    assert_eq!(resumed(&engine_with::<Gate>(), &mut run).digest(), run.digest());
}

#[test]
fn a_write_in_on_step_is_heard_after_the_step_and_may_be_undone() {
    let mut run = start_with::<Gate>(
        "type Door : Gate { on step { opening += 1; position.x += 1 m; } } let door = create Door(opening = 11);
        wait 2 s; print(door.opening, door.position.x);",
    );
    run.advance_steps(2).unwrap();
    assert_eq!(run.take_output(), "opening 12 1\n12 2 m\n");
    assert_eq!(messages(&mut run), ["at 2 s, Door 1: unlucky"]);
}

#[test]
fn a_refused_value_that_on_step_wrote_twice_is_undone() {
    let mut run = start_with::<Gate>(
        "type Door : Gate { on step { opening = 13; opening = 13; } } let door = create Door(opening = 1);",
    );
    run.advance_steps(1).unwrap();
    assert_eq!(run.eval::<i64>("door.opening").unwrap(), 1);
}

#[test]
fn destroyed_runs_once_while_the_object_is_still_there() {
    let mut run = start_with::<Gate>(
        "type Brief : Gate { on step { destroy self; destroy self; } }
        let gate = create Gate(position = (1 m, 0 m)); destroy gate; destroy gate;
        create Brief(position = (2 m, 0 m)); create Gate(name = \"kept\", position = (3 m, 0 m));",
    );
    run.advance_steps(1).unwrap();
    run.destroy(run.find("kept").unwrap()).unwrap();
    assert_eq!(run.take_output(), "gone from Some(1.0)\ngone from Some(2.0)\ngone from Some(3.0)\n");
}

#[test]
fn destroyed_runs_for_a_failed_creation_only_if_its_own_init_passed() {
    let mut run = start_with::<Gate>(
        "type Faulty : Gate { on init { print([0][1]); } }
        spawn { create Gate(opening = 13); } spawn { create Faulty(position = (2 m, 0 m)); }",
    );
    assert_eq!((run.take_output().as_str(), run.objects().len()), ("gone from Some(2.0)\n", 0));
}

#[test]
fn is_given_tells_an_argument_or_a_preset_from_a_default() {
    let mut run = start_with::<Gate>(
        "type Wide : Gate(width = 9) {} type Hiding : Gate { param width = 7; }
        create Gate(opening = 2); create Gate(opening = 2, width = 0); create Wide(opening = 2);
        create Hiding(opening = 3, width = 1);",
    );
    run.create("Gate", sdl::params![opening = 4]).unwrap();
    run.create("Gate", sdl::params![opening = 4, width = 5]).unwrap();
    assert_eq!(run.eval::<Vec<i64>>("[gate.width for gate in all(Gate)]").unwrap(), [4, 0, 9, 6, 8, 5]);
}

#[test]
fn an_action_that_fails_in_a_step_is_an_error_at_its_call() {
    let mut run = start_in(&engine_with::<Gate>(), "let gate = create Gate(); gate.swing(); print(\"not reached\");");
    let error = run.finish().unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((error.kind(), diagnostic.place().unwrap().text()), (ErrorKind::RunTime, "gate.swing()"));
    assert!(diagnostic.message().contains("Gate 1: jammed"), "{error}");
    assert_eq!(run.take_output(), "");
}

#[test]
fn a_failed_action_ends_only_its_caller() {
    let mut run = start_with::<Gate>(
        "let gate = create Gate(); for i in 0..2 { spawn { gate.swing(); print(\"not reached\"); } }
        wait 3 s; gate.swing();",
    );
    run.finish().unwrap();
    let mut errors = messages(&mut run);
    errors.retain(|message| !message.contains("creaks"));
    assert_eq!(
        errors,
        ["at 0 s, for Gate 1: pushed aside", "at 1 s, for Gate 1: jammed", "at 4 s, for Gate 1: jammed"]
    );
    assert_eq!((run.take_output().as_str(), run.summary().errors), ("", 3));
}

#[test]
fn a_warning_names_the_object_and_stops_nothing() {
    let mut run = start_with::<Gate>("let gate = create Gate(); gate.slam(); print(\"on\"); gate.swing();");
    assert_eq!((run.take_output().as_str(), run.summary().errors), ("on\n", 0));
    run.finish().unwrap();
    let diagnostics = run.take_diagnostics();
    let warnings = diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Warning);
    assert_eq!(
        warnings.map(|warning| warning.message()).collect::<Vec<_>>(),
        ["at 0 s, Gate 1: it is loud", "at 1 s, Gate 1: it creaks"]
    );
}

#[test]
fn an_announcement_reaches_subscribers_and_the_summary() {
    let mut run = start_with::<Gate>("create Gate(); create Gate(); for gate in all(Gate) { wait 1 s; gate.slam(); }");
    let gates = run.objects();
    let (sender, events) = channel::<(f64, String, Vec<Handle>)>();
    run.subscribe(move |world, event| {
        let time = world.time();
        if let Event::Happened { kind, objects, .. } = event {
            sender.send((time, kind.to_string(), objects.to_vec())).unwrap();
        }
    });
    run.finish().unwrap();
    let expected = [(1.0, "slam".into(), vec![gates[0]]), (2.0, "slam".into(), vec![gates[1]])];
    assert_eq!(events.try_iter().collect::<Vec<_>>(), expected);
    let [tally] = &run.summary().events[..] else { panic!("one kind was announced") };
    assert_eq!((tally.kind.as_str(), tally.count, tally.first_time), ("slam", 2, 1.0));
    assert_eq!(tally.first_objects, ["Gate 1"]);
}
