//! A host's own subcomponents, and what lets a model have importers, catalogs, settings and a say in its plans.

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};

use sdl::subcomponent::{
    Blueprint, ComponentManager, Goal, Limits, NetInterface, PlanManager, State, StateRepository, Subcomponent,
    Subcomponents, Task, TaskManager,
};
use sdl::{
    Behavior, Catalog, Context, Ending, Engine, Error, Fault, Field, Function, Import, ObjectType, Program, Status,
    Type, Value, params,
};

use crate::{assert_fails, assert_fails_at, engine_with, recorded, start, start_in};

const SLOTS: [&str; 5] = ["state-repository", "net-interface", "task-manager", "plan-manager", "component-manager"];

const DATABASE: &str = r#"
    [[entry]]
    name = "Hopper"
    pattern = "munition"
    parameters = { hop = "7 m" }
    remote = { state-repository = "mine", net-interface = "mine" }

    [entry.local]
    state-repository = "mine"
    net-interface = "mine"
    task-manager = "mine"
    plan-manager = "mine"
    component-manager = "mine"
"#;

/// Fits any slot, and tells of its creation and its `init`. It hops east until it is 20 m out.
#[derive(Clone)]
struct Part {
    slot: &'static str,
    is_broken: bool,
    log: Sender<String>,
    state: State,
    hop: f64,
}

impl Subcomponent for Part {
    fn init(&mut self, entity: &Blueprint) -> Result<(), Fault> {
        self.log.send(format!("init {} of {}", self.slot, entity.entry())).unwrap();
        self.hop = entity.parameter("hop").and_then(Value::as_f64).ok_or("no hop")?;
        if self.is_broken { Err(format!("the {} is broken", self.slot).into()) } else { Ok(()) }
    }
}

impl StateRepository for Part {
    fn state(&self) -> State {
        self.state
    }

    fn set(&mut self, state: State) {
        self.state = state;
        self.state.position.z = -1.0;
    }
}

impl NetInterface for Part {
    fn publishes(&mut self, state: &State, _: f64, _: bool) -> bool {
        state.position.x > 0.0
    }
}

impl TaskManager for Part {
    fn start(&mut self, _: Task, _: &State, _: &Limits) -> Result<(), Fault> {
        Ok(())
    }

    fn goal(&mut self, _: &State, _: Option<&State>, _: f64) -> Option<Goal> {
        Some(Goal::default())
    }

    fn is_done(&self, state: &State) -> bool {
        state.position.x > 20.0
    }
}

impl PlanManager for Part {
    fn replaces_plans(&mut self) -> Result<bool, Fault> {
        Err("it makes its own plans".into())
    }
}

impl ComponentManager for Part {
    fn drive(&mut self, state: &State, goal: Option<&Goal>, _: &Limits, _: f64) -> State {
        let mut next = *state;
        if goal.is_some() {
            next.position.x += self.hop;
        }
        next
    }
}

fn with_parts(broken: &'static str) -> (Engine, Receiver<String>) {
    let mut engine = Engine::new();
    let (log, heard) = channel();
    let [repository, net, tasks, plans, components] = SLOTS.map(|slot| {
        let log = log.clone();
        move || {
            log.send(format!("create {slot}")).unwrap();
            Part { slot, is_broken: slot == broken, log: log.clone(), state: State::default(), hop: 0.0 }
        }
    });
    let all = engine.catalog::<Subcomponents>();
    all.add_state_repository("mine", repository);
    all.add_net_interface("mine", net);
    all.add_task_manager("mine", tasks);
    all.add_plan_manager("mine", plans);
    all.add_component_manager("mine", components);
    (engine, heard)
}

/// Compiles a script that first uses a file, which is a name and a text.
fn using(engine: &mut Engine, (name, text): (&str, &str), script: &str) -> Result<Program, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    engine.allow_files(true);
    engine.compile(folder.path().join("a.sdl").to_str().unwrap(), &format!("use \"{name}\"; {script}"))
}

#[test]
fn a_hosts_subcomponents_do_the_work() {
    let script = "scenario(step = 1 s); let hopper = create Hopper(); let theirs = create Hopper(remote = true);";
    let (mut engine, _log) = with_parts("");
    let mut run = using(&mut engine, ("a.toml", DATABASE), script).unwrap().start(recorded()).unwrap();
    assert_eq!(run.take_dis().unwrap().len(), 0);
    run.eval::<()>("hopper.move_to((0 m, 1 km)); print(time, hopper.position, theirs.position);").unwrap();
    assert_eq!(run.take_output(), "3 s (21 m, 0 m, -1 m) (0 m, 0 m, -1 m)\n");
    assert_eq!(run.take_dis().unwrap().len(), 1);
    assert_fails_at(run.eval::<()>("plan hopper { };"), "<eval>:1:1", "it makes its own plans");
}

#[test]
fn all_subcomponents_are_created_and_then_initialised_in_order() {
    let (mut engine, log) = with_parts("");
    let mut run = using(&mut engine, ("a.toml", DATABASE), "").unwrap().start(recorded()).unwrap();
    for (is_remote, slots) in [(false, &SLOTS[..]), (true, &SLOTS[..2])] {
        run.create("Entity", params![object_type = "2 9 0 0 0 0 0", remote = is_remote]).unwrap();
        let created = slots.iter().map(|slot| format!("create {slot}"));
        let expected: Vec<_> = created.chain(slots.iter().map(|slot| format!("init {slot} of Hopper"))).collect();
        assert_eq!(log.try_iter().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_failure_at_any_stage_leaves_nothing_behind() {
    const UUID: &str = "0df9d50e-dc5d-590d-a4b2-95b06dce00ee";
    let early = [
        ("max_speed = -hop / 1 s", "max_speed", 0),
        ("object_type = \"1 2\"", "no object type", 0),
        ("marking = \"Twelve chars\"", "allows 11", 0),
    ];
    let late = SLOTS.into_iter().zip(6..).map(|(slot, calls)| ("marking = \"M\"", slot, calls));
    for (arguments, reason, calls) in early.into_iter().chain(late) {
        let (mut engine, log) = with_parts(reason);
        let script = r#"scenario(protocol = "dis"); let hop = 1 m; let unit = create Platoon();
            fn traces() -> String {
                return "{all(Object)} {unit.subordinates} {unit.position.x} {matching("any")} {find_label("L")}"
                    + " {find_marking("M")} {find_id("1:1:2")} {find_uuid("")} {next_name("munition")}";
            }"#;
        let mut run = using(&mut engine, ("a.toml", DATABASE), script).unwrap().start(recorded()).unwrap();
        let before: String = run.eval("traces()").unwrap();
        let common = format!(r#"name = "N", uuid = "{UUID}", label = "L", superior = unit, position = (9 m, 0 m)"#);
        assert_fails_at(run.eval::<()>(&format!("create Hopper({common}, {arguments});")), "<eval>:1:1", reason);
        assert_eq!((run.eval::<String>("traces()").unwrap(), log.try_iter().count()), (before, calls), "{reason}");
        assert_eq!(run.take_dis().unwrap().len(), 1);
        let echelon: String = run.eval(&format!("(create Tank({common})).echelon")).unwrap();
        assert_eq!(echelon, "1 Tank, 1 Plt, 1 Force");
    }
}

#[test]
fn subcomponents_belong_to_their_engine_and_entries_to_their_program() {
    let (mut engine, _log) = with_parts("");
    using(&mut engine, ("a.toml", DATABASE), "").unwrap();
    assert_fails_at(
        using(&mut Engine::new(), ("a.toml", DATABASE), ""),
        "a.toml:6:35",
        "there is no state-repository `mine`",
    );
    let entry = start_in(&engine, "").eval::<String>(r#"(create Entity(object_type = "munition")).entry"#);
    assert_eq!(entry.unwrap(), "OtherEntity");
}

#[derive(Clone, Default)]
struct Herd(Vec<String>);

impl Catalog for Herd {}

/// Each line names a type.
fn import_herd(import: &mut Import) {
    let mut start = 0;
    for line in import.text().split('\n') {
        let at = start..start + line.len();
        start = at.end + 1;
        import.catalog::<Herd>().0.push(line.into());
        match import.add_type(ObjectType::new(line)) {
            Err(fault) => import.error(at, fault),
            Ok(()) if line == "Wolf" => import.warn(at, "it will eat the others".into()),
            Ok(()) => {}
        }
    }
}

#[test]
fn an_importer_adds_types_fills_a_catalog_and_reports_at_its_lines() {
    let mut engine = Engine::new();
    engine.register_importer("Herd", import_herd);
    engine.catalog::<Herd>().0.push("Dog".into());
    let herd = Function::query("herd", |world, _| Ok(world.catalog::<Herd>().ok_or("no herd")?.0.join(" ")));
    engine.register_function(herd.returns(Type::String)).unwrap();

    let program = using(&mut engine, ("a.HERD", "\u{feff}Cow\nWolf"), "print(create Cow(), herd());").unwrap();
    assert_eq!(program.start(recorded()).unwrap().take_output(), "Cow 1 Dog Cow Wolf\n");
    assert!(program.warnings(&recorded())[0].to_string().contains("a.HERD:2:1"));
    assert_eq!(start_in(&engine, "print(herd());").take_output(), "Dog\n");
    assert_fails_at(using(&mut engine, ("a.herd", "Cow\nBull\nSea cow"), ""), "a.herd:3:1", "`Sea cow` is not a name");
    assert_fails_at(using(&mut engine, ("a.flock", ""), ""), "a.sdl:1:1", "`.herd`");
}

#[test]
fn a_registered_setting_is_checked_read_and_saved() {
    let mut engine = Engine::new();
    engine.register_setting(Field::param("wind", Type::Int).default(2).range(0..=12)).unwrap();
    engine
        .register_function(Function::query("wind", |world, _| world.setting::<i64>("wind")).returns(Type::Int))
        .unwrap();
    assert_eq!(start_in(&engine, "print(wind());").take_output(), "2\n");
    let mut run = start_in(&engine, "scenario(wind = 7); print(wind());");
    assert_eq!(run.take_output(), "7\n");
    assert!(run.order_of_battle(Path::new(".")).0.contains("wind = 7"));
    assert_fails_at(engine.compile("a.sdl", "scenario(wind = 13);"), "a.sdl:1:17", "`wind` must be in 0..=12");
    assert_fails(engine.register_setting(Field::param("rain", Type::Int)), "needs a default");
    assert_fails(engine.register_setting(Field::param("seed", Type::Int).default(1)), "a name of its own");
}

#[test]
fn proceed_goes_to_the_next_instant_and_ends_as_finish_does() {
    let script = "scenario(step = 1 s); wait 2 s; create Object(); wait 7 s;";
    let mut run = start(script);
    let mut times = Vec::new();
    while run.proceed(5).unwrap() == Status::Running {
        times.push(run.time());
    }
    assert_eq!((&times[..2], run.time(), run.status()), (&[2.0, 7.0][..], 9.0, Status::Ended(Ending::NothingLeft)));
    let mut whole = start(script);
    whole.finish().unwrap();
    assert_eq!(run.digest(), whole.digest());
}

#[derive(Clone, sdl::Object)]
struct Mule {
    #[param]
    mood: String,
}

impl Behavior for Mule {
    fn planning(&mut self, context: &mut Context) -> Result<bool, Fault> {
        if self.mood == "fickle" {
            context.end_plans();
        }
        if self.mood == "angry" { Err("it kicks".into()) } else { Ok(self.mood != "deaf") }
    }

    fn is_saved(&self) -> bool {
        self.mood != "deaf"
    }
}

#[test]
fn a_type_decides_about_its_plans_and_about_being_saved() {
    let script = r#"for mood in ["willing", "fickle", "deaf"] {
        let mule = create Mule(mood = mood);
        for turn in 1..=2 { plan mule { wait 1 s; print(mood, turn); } }
    }"#;
    let mut run = start_in(&engine_with::<Mule>(), script);
    run.advance_to(2.0).unwrap();
    assert_eq!(run.take_output(), "willing 1\nwilling 2\nfickle 2\n");
    let (saved, _) = run.order_of_battle(Path::new("."));
    assert!(saved.contains("fickle") && !saved.contains("deaf"), "{saved}");
    assert_fails_at(
        run.eval::<()>(r#"let angry = create Mule(mood = "angry"); plan angry { };"#),
        "<eval>:1:42",
        "it kicks",
    );
}
