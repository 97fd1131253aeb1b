//! A generated value of every kind goes through printing, the digest, the journal, the order of battle, and the Rust
//! and C hosts. Python's part is in that package's own tests.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use sdl::{Dimension, Engine, Field, Handle, Journal, Params, Run, Settings, Type, Value, params};
use sdl_tests::folder::Folder;

use crate::c_api::{build, succeed};
use crate::harness::seeded;

/// One type of each kind. Those that hold other values hold `inner`.
fn every_kind(inner: &Type) -> Vec<Type> {
    vec![
        Type::Int,
        Type::FLOAT,
        Type::Number(Dimension::SPEED),
        Type::Bool,
        Type::String,
        Type::Vector(Dimension::LENGTH),
        Type::list(inner.clone()),
        Type::map_of(Type::String, inner.clone()),
        Type::map_of(
            Type::record([Field::param("owner", Type::object("Resource")), Field::param("x", Type::Int)]),
            inner.clone(),
        ),
        Type::record([Field::param("count", Type::Int), Field::param("inner", inner.clone())]),
        Type::object("Resource"),
        Type::Task,
    ]
}

fn any_type() -> impl Strategy<Value = Type> {
    let nest = |inner: Type| select(every_kind(&inner));
    select(every_kind(&Type::Int)).prop_flat_map(nest).prop_flat_map(nest)
}

/// Clippy names this match when there is a new kind. Add that to `every_kind` too.
#[deny(clippy::wildcard_enum_match_arm)]
fn any_value(ty: &Type, objects: &[Handle]) -> BoxedStrategy<Value> {
    // No field may hold NaN.
    let number = || prop_oneof![any::<f64>(), -10.0..10.0, select(&[0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY])];
    match ty {
        Type::Int => prop_oneof![any::<i64>(), select(&[0, i64::MIN, i64::MAX])].prop_map(Value::Int).boxed(),
        Type::Number(Dimension::NONE) => number().prop_map(Value::Float).boxed(),
        &Type::Number(unit) => number().prop_map(move |number| Value::Quantity(number, unit)).boxed(),
        Type::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Type::String => "[a \"\\\\{}\n\u{1b}\u{202e}å𐐀]{0,5}".prop_map(|text| text.as_str().into()).boxed(),
        &Type::Vector(unit) => {
            [number(), number(), number()].prop_map(move |parts| Value::Vector(parts.into(), unit)).boxed()
        }
        Type::List(element) => prop::collection::vec(any_value(element, objects), 0..4).prop_map(Value::List).boxed(),
        Type::Map(key, value) => {
            let entries = prop::collection::vec((any_value(key, objects), any_value(value, objects)), 0..4);
            entries.prop_map(map_with_distinct_keys).boxed()
        }
        Type::Record(fields) => {
            let named = |field: &Field| (Just(field.name().to_owned()), any_value(field.ty(), objects));
            fields.iter().map(named).collect::<Vec<_>>().prop_map(|fields| Params::from_iter(fields).into()).boxed()
        }
        Type::Object(_) => prop::option::of(select(objects.to_vec())).prop_map(Value::from).boxed(),
        // A host can give no other. A living task has a test of its own.
        Type::Task => Just(Value::None).boxed(),
        Type::Nothing | Type::None | Type::Unknown => unreachable!("no field has the type {ty}"),
        _ => unreachable!("clippy holds this match to every kind of type"),
    }
}

fn map_with_distinct_keys(entries: Vec<(Value, Value)>) -> Value {
    let mut distinct: Vec<(Value, Value)> = Vec::new();
    for (key, value) in entries {
        if distinct.iter().all(|(earlier, _)| *earlier != key) {
            distinct.push((key, value));
        }
    }
    Value::Map(distinct)
}

fn start(script: &str) -> Run {
    let program = Engine::new().compile("saved.sdl", script).unwrap_or_else(|error| panic!("{error}\n{script}"));
    program.start(Settings::default().digest(true).journal(true)).unwrap()
}

/// With every digit and the sign of zero, and with objects by their numbers, so that two runs can be compared.
fn exactly_held(run: &Run) -> String {
    format!("{:#}", run.value(run.find("holder").unwrap(), "held").unwrap())
}

fn holds_an_object(value: &Value) -> bool {
    matches!(value, Value::Handle(_)) || value.parts().into_iter().any(holds_an_object)
}

/// `run` has the objects that the values refer to.
fn goes_everywhere(mut run: Run, ty: &Type, value: &Value, other: &Value, c_host: &Folder) {
    let exact = format!("{value:#}");
    run.eval::<()>(&format!("type Holder {{ param held: {ty}; param other: {ty}; }}")).unwrap();
    let holder = run.create("Holder", params![name = "holder", held = value.clone(), other = other.clone()]).unwrap();
    assert_eq!(run.value(holder, "held").unwrap(), *value, "the Rust host");
    assert_eq!(exactly_held(&run), exact, "the Rust host");

    run.eval::<()>("print([all(Holder)[0].held]);").unwrap();
    assert_eq!(run.take_output(), format!("[{}]\n", run.show(value)), "printing");
    if !holds_an_object(value) {
        let read = run.program().constant(&Field::param("held", ty.clone()), &exact).unwrap();
        assert_eq!(format!("{read:#}"), exact, "the value as source");
    }

    let mut changed = run.fork();
    changed.set(holder, "held", other.clone()).unwrap();
    assert_eq!(changed.digest() == run.digest(), format!("{other:#}") == exact, "the digest");

    let journal = Journal::parse(&run.journal().unwrap().to_string()).unwrap();
    let replayed = Engine::new().replay(&journal, |_| ()).unwrap();
    replayed.verify(&journal).unwrap();
    assert_eq!(exactly_held(&replayed), exact, "the journal");

    let (saved, warnings) = run.order_of_battle(".");
    let mut loaded = start(&saved);
    assert!(warnings.is_empty(), "{warnings:?}");
    assert_eq!(exactly_held(&loaded), exact, "the order of battle");

    let holder = loaded.find("holder").unwrap();
    loaded.set(holder, "other", loaded.value(holder, "held").unwrap()).unwrap();
    let digest_in_c = succeed(Command::new(c_host.path().join("host")).arg(&saved));
    assert_eq!(digest_in_c, format!("{:032x}", loaded.digest().unwrap()), "the C host");
}

#[test]
fn a_value_of_every_kind_is_the_same_everywhere() {
    let c_host = Folder::default();
    build("tests/hosts/copy_field.c".as_ref(), &c_host);
    let run = start("create Resource(); create Resource();");
    let objects = run.objects();
    let samples = any_type().prop_flat_map(move |inner| {
        let sample = |ty: Type| (any_value(&ty, &objects), any_value(&ty, &objects), Just(ty));
        every_kind(&inner).into_iter().map(sample).collect::<Vec<_>>()
    });
    let result = TestRunner::new(seeded(12)).run(&samples, |samples| {
        for (value, other, ty) in &samples {
            goes_everywhere(run.fork(), ty, value, other, &c_host);
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn a_saved_map_loses_the_keys_that_are_destroyed() {
    let run = start(
        r#"type Holder { var held: [Resource: Int] = [:]; }
        let holder = create Holder(name = "holder");
        for number in 0..3 { holder.held[create Resource()] = number; }
        destroy keys(holder.held)[1];"#,
    );
    let mut loaded = start(&run.order_of_battle(".").0);
    assert_eq!(loaded.eval::<Vec<i64>>("values(all(Holder)[0].held)").unwrap(), [0, 2]);
}

#[test]
fn a_living_task_stays_within_its_run() {
    let mut run = start(
        r#"type Holder { var held: [Task] = []; }
        let holder = create Holder(name = "holder");
        holder.held.push(spawn { wait 1 s; });
        print(holder.held);"#,
    );
    assert_eq!(run.take_output(), "[task 1]\n");
    let holder = run.find("holder").unwrap();
    let refusal = run.set(holder, "held", run.value(holder, "held").unwrap()).unwrap_err();
    assert_eq!(refusal.diagnostics()[0].message(), "only a script can pass a task on");
    assert_eq!(exactly_held(&start(&run.order_of_battle(".").0)), "[none]");
}
