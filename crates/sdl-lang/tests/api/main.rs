//! The API as a host uses it.

mod battle;
mod convert;
mod copies;
mod eval;
mod events;
mod files;
#[cfg(feature = "forces")]
mod forces;
mod functions;
mod handles;
mod importers;
mod journals;
mod objects;
mod registration;
mod repository;
mod systems;

use sdl::{Engine, Error, Run, Settings};

/// Starts a script with a digest and a journal.
#[track_caller]
fn start_in(engine: &Engine, source: &str) -> Run {
    engine.compile("test.sdl", source).unwrap().start(recorded()).unwrap()
}

#[track_caller]
fn start(source: &str) -> Run {
    start_in(&Engine::new(), source)
}

fn recorded() -> Settings {
    Settings::default().digest(true).journal(true)
}

fn engine_with<T: sdl::Behavior>() -> Engine {
    let mut engine = Engine::new();
    engine.register::<T>().unwrap();
    engine
}

/// The run as its journal's text gives it back.
#[track_caller]
fn resumed(engine: &Engine, run: &mut Run) -> Run {
    let journal = sdl::Journal::parse(&run.journal().unwrap().to_string()).unwrap();
    engine.resume(&journal, recorded()).unwrap()
}

/// Asserts that the first error stands at a place that ends with `place`, and that its message holds `words`.
#[track_caller]
fn assert_fails_at<T: std::fmt::Debug>(result: Result<T, Error>, place: &str, words: &str) {
    let error = result.unwrap_err();
    let first = &error.diagnostics()[0];
    assert!(
        first.place().is_some_and(|its| its.to_string().ends_with(place)),
        "expected an error at {place}:\n{error}"
    );
    assert!(first.message().contains(words), "expected `{words}` in:\n{error}");
}

/// Asserts an error that has no place in a script, such as that of a host's own call.
#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "expected `{words}` in:\n{message}");
}
