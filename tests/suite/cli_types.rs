//! `sdl types`.

use sdl_tests::command::Outcome;

use crate::harness::{sdl, sdl_among};

#[track_caller]
fn assert_lists(outcome: &Outcome, texts: &[&str]) {
    for text in texts {
        assert!(outcome.exits(0).stdout.contains(text), "the listing lacks {text:?}:\n{}", outcome.stdout);
    }
}

#[test]
fn the_shipped_types_are_listed() {
    assert_lists(&sdl(&["types"]), &["Perceivable", "SimpleEntity", "MechanicalBull", "Resource"]);
}

#[test]
fn a_type_shows_its_parameters_fields_and_actions() {
    let bull = ["aggressiveness: Float = 1 in 0..=10", r#"["low", "normal", "high"]"#, "position: Vec<m>", "bucks"];
    assert_lists(&sdl(&["types", "MechanicalBull"]), &bull);
    assert_lists(&sdl(&["types", "Resource"]), &["capacity", "-> Bool (waits)", "release(amount"]);
}

#[test]
fn a_misspelt_type_gets_the_nearest_name() {
    sdl(&["types", "MechanicalBul"])
        .exits(2)
        .prints("")
        .reports("", "there is no type `MechanicalBul`")
        .tells("`MechanicalBull`");
}

#[test]
fn from_adds_what_a_script_declares_or_uses() {
    let files = [
        ("main.sdl", "use \"kite.sdl\";\n/// Holds the line.\ntype Flyer { }"),
        ("kite.sdl", "type Kite { param line: m; fn reel(by: m) { line -= by; } }"),
    ];
    assert_lists(&sdl_among(&files, &["types", "--from", "main.sdl"]), &["Kite", "Flyer", "Holds the line."]);
    assert_lists(&sdl_among(&files, &["types", "Kite", "--from", "main.sdl"]), &["line: m (required)", "reel(by: m)"]);
    sdl_among(&files, &["types", "Kite"]).exits(2).reports("", "there is no type `Kite`");
}
