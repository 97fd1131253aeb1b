//! Short ways to run a script, through the API or the command.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use sdl::{Diagnostic, Engine, Error, Program, Settings, Summary};
use sdl_tests::command::{self, Outcome};

/// A script that reads `town.xodr`.
pub const ON_A_MAP: &str = r#"create RoadNetwork(file = "town.xodr"); create Resource();"#;

/// The text of a small map.
pub fn road() -> String {
    sdl_tests::repository::read(&sdl_tests::repository::root().join("tests/scripts/traffic/parts/left_hand.xodr"))
}

/// Runs a script to its end, and gives what it printed.
pub fn try_output(engine: &Engine, script: &str) -> Result<String, Error> {
    let mut run = engine.compile("test.sdl", script)?.start(Settings::default())?;
    run.finish()?;
    assert_eq!(run.summary().failed, 0, "{}", run.take_diagnostics()[0]);
    Ok(run.take_output())
}

/// The same, for a script that must pass with the default engine.
#[track_caller]
pub fn output(script: &str) -> String {
    try_output(&Engine::new(), script).unwrap()
}

/// All that can be seen of a run.
#[derive(Debug, PartialEq)]
pub struct History {
    pub digest: u128,
    pub output: String,
    pub reports: Vec<String>,
    pub summary: Summary,
}

pub fn history(program: &Program, settings: Settings) -> History {
    let mut run = program.prepare(settings.digest(true)).unwrap();
    _ = run.finish();
    History {
        digest: run.digest().unwrap(),
        output: run.take_output(),
        reports: run.take_diagnostics().iter().map(Diagnostic::to_string).collect(),
        summary: run.summary(),
    }
}

/// Runs the command in an empty folder.
pub fn sdl(arguments: &[&str]) -> Outcome {
    sdl_among(&[], arguments)
}

/// Runs the command in a folder with these files, each a name and a text.
pub fn sdl_among(files: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    command::run(folder.path(), arguments, b"")
}

/// Runs the command with this on standard input.
pub fn sdl_reading(input: &[u8], arguments: &[&str]) -> Outcome {
    command::run(tempfile::tempdir().unwrap().path(), arguments, input)
}

/// A folder of other people's files, in the one that `SDL_TEST_DATA` names.
pub fn outside_data(name: &str) -> PathBuf {
    let data = std::env::var_os("SDL_TEST_DATA");
    let folder =
        PathBuf::from(data.unwrap_or_else(|| panic!("SDL_TEST_DATA must name the folder that holds `{name}`")))
            .join(name);
    assert!(folder.is_dir(), "SDL_TEST_DATA is set, but {} is no folder", folder.display());
    folder
}

/// The cells of a CSV text under one heading. Every row must be whole.
#[track_caller]
pub fn column(table: &str, heading: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let index = reader.headers().unwrap().iter().position(|its| its == heading).expect("there is such a column");
    reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

/// The same, for numbers.
#[track_caller]
pub fn numbers(table: &str, heading: &str) -> Vec<f64> {
    column(table, heading).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// Each test case of a JUnit file as `name`, or else as `name: failure: message` or `name: error: message`.
#[track_caller]
pub fn junit_cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let described = document.descendants().filter(|node| node.has_tag_name("testcase")).map(|case| {
        let trouble = case.first_element_child();
        let parts = [
            case.attribute("name"),
            trouble.map(|its| its.tag_name().name()),
            trouble.and_then(|its| its.attribute("message")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    });
    described.collect()
}

/// What a page gives its script. As in a browser, it ends at the first closing tag.
#[track_caller]
pub fn page_data(page: &str) -> serde_json::Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script").unwrap().0).unwrap()
}

/// Gives the same cases on every run. To search further, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
