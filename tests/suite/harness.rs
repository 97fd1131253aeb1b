//! Short ways to run a script, through the API or the command.

use proptest::test_runner::{Config, RngSeed};
use sdl::{Engine, Error, Settings};
use sdl_tests::command::{self, Outcome};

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

/// Gives the same cases on every run. To search further, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
