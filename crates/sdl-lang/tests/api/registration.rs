//! Adding types, and the mistakes that can be made in it.

use sdl::{Behavior, Engine, Field, Function, Handle, ObjectType, Type, params};

use crate::{assert_fails, assert_fails_at, engine_with, start, start_in};

/// A gentler one.
#[derive(Clone, sdl::Object)]
#[object(name = "MechanicalBull")]
struct Calf {
    /// Its age.
    #[param(default = 60.0, unit = "s")]
    age: f64,
}
impl Behavior for Calf {}

#[test]
fn a_host_type_shadows_a_shipped_one_in_its_own_engine() {
    let engine = engine_with::<Calf>();
    assert_eq!(start_in(&engine, "print(create MechanicalBull().age);").take_output(), "60 s\n");
    assert_fails_at(
        engine.compile("", r#"create MechanicalBull(meanness = "low");"#),
        ":1:23",
        "no parameter `meanness`",
    );
    start(r#"create MechanicalBull(meanness = "low");"#);

    let program = engine.compile("", "").unwrap();
    assert_eq!(program.types().filter(|ty| ty.name() == "MechanicalBull").count(), 1);
    let ty = program.object_type("MechanicalBull").unwrap();
    assert_eq!((ty.doc(), ty.fields()[0].description()), ("A gentler one.", "Its age."));
}

#[test]
fn a_type_built_at_run_time_can_derive_from_a_native_one_and_be_derived_from() {
    let mut engine = Engine::new();
    let ty = ObjectType::new("Body.Cart").base("SimpleEntity").preset("velocity", sdl::Vec3::new(2.0, 0.0, 0.0));
    engine.register_type(ty.field(Field::param("größe", Type::Int).default(3))).unwrap();
    let mut run = start_in(&engine, "type Own : Body.Cart {} let c = create Own();");
    assert_eq!(run.eval::<String>(r#"wait 1 s; "{c.position.x} {c.größe}""#).unwrap(), "2 m 3");
}

#[test]
fn a_bad_type_is_refused_and_leaves_nothing_behind() {
    let new = || ObjectType::new("Bad");
    let int = |name| Field::param(name, Type::Int);
    let mut engine = Engine::new();
    for (ty, words) in [
        (ObjectType::new("Object"), "built in"),
        (ObjectType::new(""), "not a name"),
        (ObjectType::new("Two Words"), "not a name"),
        (ObjectType::new("Body."), "not a name"),
        (new().base("Percievable"), "did you mean `Perceivable`"),
        (new().field(int("a")).field(int("a")), "two fields named `a`"),
        (new().field(int("1st")), "not a name"),
        (new().field(int("a").default("text")), "`a`: expected `Int`"),
        (new().field(int("a").default(7).range(0..=5)), "must be in"),
        (new().field(Field::param("a", Type::String).range(0..=5)), "cannot have a range"),
        (new().field(Field::param("a", Type::FLOAT).default(f64::NAN)), "NaN"),
        (
            new().field(Field::param("a", Type::list(Type::record([int("b").default("text")])))),
            "`a`: `b`: expected `Int`",
        ),
        (new().preset("nothing", 1), "no parameter `nothing`"),
        (new().method(Function::query("a-b", |_, _| Ok(()))), "not a name"),
    ] {
        assert_fails(engine.register_type(ty), words);
    }
    assert_fails_at(engine.compile("", "create Bad();"), ":1:8", "there is no object type `Bad`");
}

#[test]
fn a_bad_derived_type_or_function_is_refused() {
    #[derive(Clone, sdl::Object)]
    struct BadUnit {
        #[param(unit = "furlong")]
        length: f64,
    }
    impl Behavior for BadUnit {}
    #[derive(Clone, sdl::Object)]
    #[object(base = "Resource")]
    struct TwoStructs;
    impl Behavior for TwoStructs {}

    let mut engine = Engine::new();
    assert_fails(engine.register::<BadUnit>(), "furlong");
    assert_fails(engine.register::<TwoStructs>(), "Rust struct too");
    let function = |name| Function::query(name, |_, _| Ok(()));
    let a = Field::param("a", Type::Int);
    assert_fails(engine.register_function(function("")), "not a name");
    assert_fails(engine.register_function(function("f").param(a.clone()).param(a)), "named `a`");
}

#[test]
fn a_type_that_another_names_may_be_registered_later_but_must_be() {
    let mut engine = Engine::new();
    engine.register_type(ObjectType::new("Key").field(Field::param("lock", Type::object("Lock")))).unwrap();
    assert_fails(engine.compile("", ""), "`Lock`, which is not registered");
    engine.register_type(ObjectType::new("Lock")).unwrap();
    start_in(&engine, "create Key(lock = create Lock());");
}

#[derive(Clone, Debug, Default, PartialEq, sdl::Data)]
struct Stop {
    #[param(default = "depot")]
    place: String,
    #[param(default = 30.0, unit = "s", range = 0.0..=600.0)]
    dwell: f64,
}

#[derive(Clone, sdl::Object)]
struct Bus {
    #[param(default = [])]
    stops: Vec<Stop>,
    #[param(default)]
    home: Stop,
    #[param(default = [1.0, 2.0], unit = "m")]
    doors: Vec<f64>,
    #[param(default = None, of = "Bus")]
    r#ref: Option<Handle>,
}
impl Behavior for Bus {}

#[test]
fn lists_and_structs_are_parameters_with_their_defaults_left_out() {
    let stop = |place: &str, dwell| Stop { place: place.into(), dwell };
    let engine = engine_with::<Bus>();
    let mut run = start_in(&engine, r#"let bus = create Bus(stops = [{place = "mill"}, {dwell = 1 min}]);"#);
    assert_eq!(run.eval::<Vec<Stop>>("bus.stops").unwrap(), [stop("mill", 30.0), stop("depot", 60.0)]);
    assert_eq!(run.eval::<String>("str([bus.doors]) + str(bus.ref)").unwrap(), "[[1 m, 2 m]]none");

    let bus = run.create("Bus", params![stops = [params![place = "inn"]], home = stop("yard", 5.0)]).unwrap();
    assert_eq!(run.get::<Vec<Stop>>(bus, "stops").unwrap(), [stop("inn", 30.0)]);
    run.set(bus, "stops", vec![stop("ford", 1.0)]).unwrap();
    assert_eq!(run.eval::<f64>("all(Bus)[1].stops[0].dwell + all(Bus)[1].home.dwell").unwrap(), 6.0);

    assert_fails(run.set(bus, "home", stop("yard", 601.0)), "must be in");
    assert_fails(run.set(bus, "home", params![plaice = "x"]), "did you mean `place`");
    assert_fails_at(engine.compile("", "create Bus(stops = [{dwell = 3 m}]);"), ":1:30", "expected `s`, found `m`");
}
