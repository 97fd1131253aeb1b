//! A sample of each stored format, as the release that brought it wrote it. A sample is never written again: a new
//! version gets a new one.

use sdl_tests::folder::Folder;
use sdl_tests::{command, repository};
use serde_json::{Deserializer, Value as Json};

fn sample(name: &str) -> Folder {
    Folder::with(&[(name, &repository::read(&repository::root().join("tests/formats").join(name)))])
}

/// The samples are older than this parameter, which gets its default.
fn without_later_fields(saved: &str) -> String {
    saved.replace(", solid = true", "").replace(",\n    solid = true", "")
}

/// The samples are older than the formatter too, so only their tokens and comments are compared.
fn without_layout(saved: &str) -> String {
    let tokens: Vec<_> = sdl::syntax::tokens(saved).map(|(_, bytes)| &saved[bytes]).collect();
    tokens.join(" ").replace(" , )", " )").replace(" , ]", " ]").replace(" , }", " }")
}

/// Up to version 2, a reference went by the object's name.
fn with_references_by_uuid(saved: &str) -> String {
    let mut text = saved.to_owned();
    for line in saved.lines().filter_map(|line| line.strip_prefix("create ")) {
        let (ty, _) = line.split_once('(').unwrap();
        let parts: Vec<_> = line.split('"').collect();
        text = text.replace(&format!("find({ty}, {:?})", parts[1]), &format!("by_uuid({ty}, {:?})", parts[3]));
    }
    text
}

#[test]
fn a_journal_of_version_1_verifies_and_resumes() {
    let folder = sample("journal-1.json");
    let replayed = folder.sdl("replay journal-1.json");
    replayed.exits(0).prints("welcome, Zoë\n2.5 s: 6\n").tells("ended at 3 s").tells("verified");
    replayed.tells("objects: 3").tells("label = \"from the host\"").tells("aggressiveness = 6");
    folder.sdl("run --resume journal-1.json --until 5s").exits(0).prints("4 s: still here\n");
}

#[test]
fn an_order_of_battle_of_version_1_opens_whole() {
    let folder = sample("order-of-battle-1.sdl");
    folder.sdl("run order-of-battle-1.sdl --until 0s --save again.sdl").exits(0).tells("objects: 3");
    assert_eq!(
        without_layout(&without_later_fields(&folder.read("again.sdl"))),
        without_layout(&with_references_by_uuid(&folder.read("order-of-battle-1.sdl"))).replace("format 1", "format 3")
    );
}

#[test]
fn an_order_of_battle_of_version_2_opens_whole() {
    let folder = sample("order-of-battle-2.sdl");
    folder.sdl("run order-of-battle-2.sdl --until 0s --save again.sdl").exits(0).tells("objects: 4");
    let expected = with_references_by_uuid(&folder.read("order-of-battle-2.sdl")).replace("format 2", "format 3");
    assert_eq!(without_layout(&without_later_fields(&folder.read("again.sdl"))), without_layout(&expected));
}

#[test]
fn an_order_of_battle_of_version_3_opens_whole_and_goes_on_moving() {
    let folder = sample("order-of-battle-3.sdl");
    folder.sdl("run order-of-battle-3.sdl --until 0s --save again.sdl").exits(0).tells("objects: 6");
    assert_eq!(without_layout(&folder.read("again.sdl")), without_layout(&folder.read("order-of-battle-3.sdl")));
    folder.sdl("fmt --check again.sdl").exits(0);
    let script = r#"use "order-of-battle-3.sdl"; let unit = find(Platoon, "Red");
        print(all(PhaseLine)[0].crossed(unit), unit.resume_task(), distance(unit, all(Waypoint)[0]) < 1 m);"#;
    folder.sdl_reading("run -", script).exits(0).prints("true true true\n");
}

#[test]
fn a_journal_of_version_2_verifies_and_resumes() {
    let folder = sample("journal-2.json");
    folder.sdl("replay journal-2.json").exits(0).tells("ended at 2 s").tells("verified");
    folder.sdl("run --resume journal-2.json --until 5s").exits(0).prints("4 s: 9 laps\n");
}

#[test]
fn a_database_a_table_and_an_xml_file_are_read_as_they_were() {
    let script = r#"use "database-1.toml"; use "objects-1.xml"; param trials: [{surface: String, speed: m/s}];
        print(create BattleTank().max_speed, trials[0], len(trials), count(Body.Mass), count(Cable.LinearSpring));"#;
    let arguments = ["run", "-", "--until=0s", "--set=trials=@table-1.csv"];
    command::run(&repository::root().join("tests/formats"), &arguments, script.as_bytes())
        .exits(0)
        .prints("12.5 m/s {speed = 13.8888888889 m/s, surface = \"dry\"} 5 1 1\n");
}

/// Asserts that today's JSON holds all that the sample promised. It may have more keys, and other wording.
#[track_caller]
fn assert_holds(present: &Json, promised: &Json) {
    match (present, promised) {
        (_, Json::Object(promised)) => {
            for (key, value) in promised {
                let own = present.get(key).unwrap_or_else(|| panic!("{present} lacks `{key}`"));
                if !["release", "message", "label"].contains(&key.as_str()) {
                    assert_holds(own, value);
                }
            }
        }
        (Json::Array(present), Json::Array(promised)) if present.len() == promised.len() => {
            for (present, promised) in present.iter().zip(promised) {
                assert_holds(present, promised);
            }
        }
        _ => assert_eq!(present, promised),
    }
}

#[test]
fn data_files_of_version_1_keep_their_shape() {
    let folder = sample("outputs-1.sdl");
    folder
        .sdl("run outputs-1.sdl --trace trace.jsonl --csv records.csv --log . --report report.json --junit junit.xml")
        .exits(1);
    folder.sdl("sweep outputs-1.sdl --vary pace=1m/s,2m/s --csv sweep.csv").exits(1);
    let both =
        |name| [folder.read(name), repository::read(&repository::root().join("tests/formats/outputs-1").join(name))];
    for [present, promised] in ["records.csv", "laps.csv"].map(both) {
        assert_eq!(present, promised);
    }
    // A sweep's table may gain columns at its end.
    let [present, promised] = both("sweep.csv");
    assert_eq!(present.lines().count(), promised.lines().count());
    for (present, promised) in present.lines().zip(promised.lines()) {
        assert!(present.starts_with(&format!("{promised},")), "{present}");
    }
    for texts in ["trace.jsonl", "report.json"].map(both) {
        let [present, promised] =
            texts.map(|text| Deserializer::from_str(&text).into_iter::<Json>().map(Result::unwrap).collect());
        assert_holds(&present, &promised);
    }
    let [present, promised] = both("junit.xml");
    assert_eq!(present.split("<failure").next(), promised.split("<failure").next());
}
