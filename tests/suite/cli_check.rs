//! `sdl check`.

use sdl_tests::command::Outcome;
use serde_json::{Value, json};

use crate::harness::{sdl_among, sdl_reading};

fn check(arguments: &[&str]) -> Outcome {
    let files = [
        ("good.sdl", "print(1); expect false;"),
        ("warned.sdl", "create Resource(capacity = 1, capacity = 2);"),
        ("misspelt.sdl", "\ncreate MechanicalBull(agressiveness = 3.23);"),
        ("unfinished.sdl", "let gap = ;"),
    ];
    sdl_among(&files, &[&["check"], arguments].concat())
}

#[test]
fn a_good_script_passes_in_silence_and_is_not_run() {
    assert_eq!(check(&["good.sdl"]).exits(0).prints("").stderr, "");
    sdl_reading(b"print(1)", &["check", "-"]).exits(0).prints("");
}

#[test]
fn a_warning_is_no_refusal() {
    check(&["warned.sdl"]).exits(0).prints("").tells("warning:");
}

#[test]
fn every_file_is_checked() {
    let outcome = check(&["misspelt.sdl", "missing.sdl", "unfinished.sdl", "good.sdl"]);
    let reported = outcome.exits(2).prints("").reported();
    assert_eq!(reported.len(), 3, "{}", outcome.stderr);
    assert!(reported[0].is("misspelt.sdl:2:23", "has no parameter `agressiveness`"), "{reported:?}");
    assert!(reported[1].is("", "cannot read `missing.sdl`"), "{reported:?}");
    assert!(reported[2].is("unfinished.sdl:1:11", "expected a value, found `;`"), "{reported:?}");
}

#[test]
fn json_is_one_array_on_standard_output() {
    check(&["--format", "json", "good.sdl"]).exits(0).prints("[]\n");

    let outcome = check(&["--format", "json", "misspelt.sdl", "warned.sdl", "missing.sdl"]);
    assert_eq!(outcome.exits(2).stderr, "");
    let found: Vec<Value> = serde_json::from_str(&outcome.stdout).unwrap();
    let pick = |index: usize, keys: &[&str]| keys.iter().map(|&key| found[index][key].clone()).collect::<Value>();
    assert_eq!(found.len(), 3);
    assert_eq!(
        pick(0, &["severity", "file", "line", "column", "end_line", "end_column", "label"]),
        json!(["error", "misspelt.sdl", 2, 23, 2, 36, "did you mean `aggressiveness`?"])
    );
    assert_eq!(pick(1, &["severity", "file"]), json!(["warning", "warned.sdl"]));
    assert_eq!(pick(2, &["severity", "file", "line"]), json!(["error", "missing.sdl", null]));
}

#[test]
fn bad_usage_is_refused() {
    check(&[]).exits(2).prints("").reports("", "required arguments were not provided");
    check(&["--format", "xml", "good.sdl"]).exits(2).prints("").reports("", "invalid value 'xml'").tells("json");
}

#[test]
fn a_used_file_with_no_extension_is_not_read() {
    let folder = sdl_tests::folder::Folder::with(&[("a.sdl", "use \"notes\";"), ("notes", "a secret line")]);
    let outcome = folder.sdl("check a.sdl");
    outcome.exits(2).reports("a.sdl:1:1", "`use` takes files that end in `.sdl`");
    assert!(!outcome.stderr.contains("secret"));
}
