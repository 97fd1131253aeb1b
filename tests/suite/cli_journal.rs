//! `--journal`, `--resume` and `sdl replay`.

use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;
use sdl_tests::repository;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const TICKS: &str = "scenario(step = 100 ms, duration = 3 s); param pace = 1.0;
    create MechanicalBull(aggressiveness = pace); every 1 s { print(time); }";

/// A folder with the journal `run.json` of the first second of [`TICKS`], and without the script.
fn recorded() -> Folder {
    let folder = Folder::default();
    folder
        .sdl_reading("run - --until 1s --seed 5 --set pace=2.5 --journal run.json", TICKS)
        .exits(0)
        .prints("0 s\n1 s\n");
    folder
}

/// The time in seconds at which the summary says that the run ended.
fn end_time(outcome: &Outcome) -> f64 {
    outcome.stderr.split_once("ended at ").unwrap().1.split_once(" s").unwrap().0.parse().unwrap()
}

/// Changes the recording, and gives it the checksum to match.
pub fn rewritten(journal: &str, from: &str, to: &str) -> String {
    let (head, run) = journal.trim_end().strip_suffix('}').unwrap().split_once(",\"run\":").unwrap();
    let head = head.split_once("\"checksum\"").unwrap().0;
    let run = run.replace(from, to);
    format!("{head}\"checksum\":\"{:016x}\",\"run\":{run}}}", xxh3_64(run.as_bytes()))
}

#[test]
fn each_example_resumes_to_the_unbroken_digest() {
    for example in repository::examples() {
        // The command line is split at spaces, which the repository's path may hold.
        let folder = Folder::with(&[("a.sdl", &format!("use {example:?};"))]);
        let unbroken = folder.sdl("run a.sdl --digest");
        let end = end_time(unbroken.exits(0));
        let seeded = (xxh3_64(example.file_name().unwrap().as_encoded_bytes()) % 1000) as f64 / 1000.0;
        for cut in [0.0, seeded * end] {
            // A cut fails an `expect eventually` that is still open, so its status may be 1.
            let first = folder.sdl(&format!("run a.sdl --until {cut:.3}s --journal run.json"));
            let rest = folder.sdl("run --resume run.json --digest");
            assert_eq!(first.stdout + &rest.exits(0).stdout, unbroken.stdout, "{} at {cut} s", example.display());
        }
    }
}

#[test]
fn a_journal_keeps_the_options_and_is_continued_in_place() {
    let folder = recorded();
    folder.sdl("run --resume run.json --until 2s --journal run.json").exits(0).prints("2 s\n");
    folder.sdl("run --resume run.json --journal run.json").exits(0).prints("3 s\n");
    let unbroken = folder.sdl_reading("run - --seed 5 --set pace=2.5 --digest", TICKS);
    folder.sdl("replay run.json --digest").exits(0).prints(&unbroken.stdout).tells("verified");
    assert_eq!(folder.sdl("replay run.json --quiet").exits(0).stderr, "");
}

#[test]
fn resume_refuses_what_would_change_the_past() {
    let folder = recorded();
    for (options, message) in [
        ("--seed 1", "cannot be used with '--seed"),
        ("--step 1s", "cannot be used with '--step"),
        ("--set pace=1", "cannot be used with '--set"),
        ("--until 0.5s", "the journal goes up to 1 s, which is after the duration"),
        ("--save run.json", "`run.json` would overwrite the journal"),
        ("a.sdl", "cannot be used with '[FILE]'"),
    ] {
        folder.sdl(&format!("run --resume run.json {options}")).exits(2).prints("").reports("", message);
    }
}

#[test]
fn a_run_that_failed_leaves_its_outputs() {
    for (ending, status, told) in [("expect 1 == 2;", 1, "expectation failed"), ("print([1][2]);", 3, "out of range")] {
        let folder = Folder::with(&[("a.sdl", &format!("create MechanicalBull(); wait 1 s; {ending}"))]);
        let failed = folder.sdl("run a.sdl --digest --journal run.json --save saved.sdl");
        folder
            .sdl("replay run.json --digest")
            .exits(0)
            .prints(&failed.exits(status).stdout)
            .tells(told)
            .tells("verified");
        folder.sdl("run --resume run.json --digest").exits(status).prints(&failed.stdout);
        folder.sdl("run saved.sdl").exits(0).tells("MechanicalBull 1");
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_was_interrupted_leaves_its_outputs() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use sdl_tests::command;

    // The first script is stopped between instants or in a step. The second is stopped in the middle of a task, and
    // time never passes in it.
    for (endless, ahead) in
        [("while true { print(time); wait 10 ms; }", 1.0), ("wait 1 s; while true { print(time); }", 0.0)]
    {
        let folder = Folder::with(&[("a.sdl", &format!("create MechanicalBull(); {endless}"))]);
        let mut sdl = Command::new(command::binary());
        sdl.current_dir(folder.path()).args("run a.sdl --journal run.json --save saved.sdl".split(' '));
        let mut child = sdl.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next().unwrap().unwrap();
        command::signal(&child, "INT");
        std::thread::spawn(|| lines.count());
        assert_eq!(command::wait(&mut child), Some(130));
        let end = end_time(folder.sdl("replay run.json").exits(0).tells("verified"));
        let until = format!("--digest --until {:.2}s", end + ahead);
        let [resumed, unbroken] = ["--resume run.json", "a.sdl"].map(|from| folder.sdl(&format!("run {from} {until}")));
        assert_eq!(resumed.exits(0).stdout.lines().last(), unbroken.stdout.lines().last());
        folder.sdl("run saved.sdl").exits(0).tells("MechanicalBull 1");
    }
}

#[test]
fn a_bad_journal_is_refused_with_the_reason() {
    let folder = recorded();
    let good = folder.read("run.json");
    for (bad, reason) in [
        (&good[..good.len() / 2], "is cut short"),
        (&good[..good.len() - 2], "is cut short"),
        ("", "is empty"),
        (&good.replace("\"seed\":5", "\"seed\":6"), "do not match its checksum"),
        (&good.replace("\"inputs\"", "\"inpts\""), "is damaged"),
        (&good.replace("\"run\":", "\"run\";"), "is damaged"),
        (&good.repeat(2), "is damaged"),
        (TICKS, "is not a journal"),
        ("{\"name\": \"other\"}", "is not a journal"),
        (&good.replace("\"version\":2,", "\"version\":3,\"more\":[],"), "newer format version 3"),
    ] {
        folder.write("bad.json", bad);
        for command in ["replay", "run --resume"] {
            folder.sdl(&format!("{command} bad.json")).exits(2).prints("").tells("`bad.json`").tells(reason);
        }
    }
    folder.sdl("replay missing.json").exits(2).tells("cannot read `missing.json`");
}

#[test]
fn a_journal_may_be_reformatted() {
    let folder = recorded();
    let json: serde_json::Value = serde_json::from_str(&folder.read("run.json")).unwrap();
    folder.write("run.json", &format!("\u{feff}{json:#}").replace('\n', "\r\n"));
    folder.sdl("replay run.json").exits(0);
}

#[test]
fn a_replay_that_differs_fails_and_blames_another_release_only_if_there_is_one() {
    let folder = recorded();
    let other_run = rewritten(&folder.read("run.json"), "\"seed\":5", "\"seed\":6");
    let of_another_release = |journal: &str| journal.replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    folder.write("same.json", &of_another_release(&folder.read("run.json")));
    folder.write("differs.json", &other_run);
    folder.write("older.json", &of_another_release(&other_run));

    folder.sdl("replay same.json").exits(0);
    assert!(!folder.sdl("replay differs.json").exits(1).tells("digest differs").stderr.contains("between versions"));
    folder.sdl("run --resume differs.json").exits(2).tells("digest differs");
    folder.sdl("replay older.json").exits(1).tells("difference between versions").tells("0.0.1");
    folder.sdl("run --resume older.json").exits(0).tells("warning").tells("difference between versions");
}

#[test]
fn a_data_file_that_has_changed_is_named() {
    let folder = recorded();
    let listed = format!("\"data_files\":[[\"map.txt\",\"{:032x}\"]]", xxh3_128(b"roads"));
    folder.write("run.json", &rewritten(&folder.read("run.json"), "\"data_files\":[]", &listed));
    folder.write("map.txt", "roads");
    folder.sdl("replay run.json").exits(0);
    folder.sdl("replay run.json --sandbox").exits(2).tells("sandbox");
    folder.write("map.txt", "rails");
    for command in ["replay", "run --resume"] {
        folder.sdl(&format!("{command} run.json")).exits(2).tells("\"map.txt\" has changed");
    }
}

#[test]
fn a_resumed_run_writes_the_files_of_the_unbroken_run() {
    let script = r#"let bull = create MechanicalBull(); record heading = bull.heading;
        every 500 ms { log("laps", {bucks = bull.bucks}); }"#;
    let files = "--csv r.csv --trace t.jsonl --log . --report report.json --journal r.json";
    let [whole, parts] = [(); 2].map(|()| Folder::with(&[("a.sdl", script)]));
    whole.sdl(&format!("run a.sdl --until 2s {files}")).exits(0);
    parts.sdl(&format!("run a.sdl --until 1s {files}")).exits(0);
    parts.sdl(&format!("run --resume r.json --until 2s {files}")).exits(0);
    assert_eq!(parts.names(), whole.names());
    for name in ["r.csv", "laps.csv", "t.jsonl"] {
        assert_eq!(parts.read(name), whole.read(name), "{name}");
    }
    assert_eq!(parts.read("r.csv").lines().count(), 202);
}

#[test]
fn a_journal_of_the_deepest_value_can_be_read() {
    let depth = 70;
    let script = format!("param nest = {}1{};", "[".repeat(depth), "]".repeat(depth));
    let folder = Folder::with(&[("a.sdl", &script)]);
    let value = format!("{}2{}", "[".repeat(depth), "]".repeat(depth));
    folder.sdl(&format!("run a.sdl --set nest={value} --journal r.json")).exits(0);
    folder.sdl("replay r.json").exits(0).tells("verified");
}
