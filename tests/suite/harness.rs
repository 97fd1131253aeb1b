//! Short ways to run a script, through the API or the command.

use std::path::PathBuf;
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use sdl::{Diagnostic, Engine, Error, Program, Settings, Summary};
use sdl_tests::command::{self, Outcome};
use sdl_tests::folder::Folder;
use sdl_tests::repository;

/// A script that reads `town.xodr`.
pub const ON_A_MAP: &str = r#"create RoadNetwork(file = "town.xodr"); create Resource();"#;

/// A copy of `Engine::new()`, for tests with many cases. In a debug build, making one takes longer than most runs.
pub fn engine() -> Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::new);
    ENGINE.clone()
}

/// The text of a small map.
pub fn road() -> String {
    repository::read(&repository::root().join("tests/scripts/traffic/parts/left_hand.xodr"))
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

/// Asserts that the first error stands at `place`, which is `FILE:LINE:COLUMN`, and that its message holds `message`.
#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, place: &str, message: &str) {
    let Err(error) = result else { panic!("expected an error at {place}") };
    let first = &error.diagnostics()[0];
    assert_eq!(first.place().map(ToString::to_string).as_deref(), Some(place), "{error}");
    assert!(first.message().contains(message), "the message lacks {message:?}:\n{error}");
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
    command::run(Folder::with(files).path(), arguments, b"")
}

/// Runs the command with this on standard input.
pub fn sdl_reading(input: &[u8], arguments: &[&str]) -> Outcome {
    command::run(Folder::default().path(), arguments, input)
}

/// A folder of other people's files, in the one that `SDL_TEST_DATA` names.
pub fn outside_data(name: &str) -> PathBuf {
    let Some(data) = std::env::var_os("SDL_TEST_DATA") else {
        panic!("SDL_TEST_DATA must name the folder that holds `{name}`");
    };
    let folder = PathBuf::from(data).join(name);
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
    let mut cases = Vec::new();
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let name = case.attribute("name").unwrap();
        cases.push(match case.first_element_child() {
            Some(result) => format!("{name}: {}: {}", result.tag_name().name(), result.attribute("message").unwrap()),
            None => name.to_owned(),
        });
    }
    cases
}

/// The JSON data that is embedded in an HTML page. As in a browser, it ends at the first `</script`.
#[track_caller]
pub fn page_data(page: &str) -> serde_json::Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script").unwrap().0).unwrap()
}

/// Gives the same cases on every run. To search further, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
