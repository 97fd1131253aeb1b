//! What a script and its types may read.

use std::fs;

use sdl::{Behavior, Context, Fault, Settings};

use crate::{assert_fails, assert_fails_at, engine_with, recorded, resumed};

#[derive(Clone, sdl::Object)]
struct Chart {
    #[param]
    path: String,
    #[field]
    bytes: usize,
}

impl Behavior for Chart {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.bytes = context.read_file(&self.path)?.len();
        Ok(())
    }
}

const READER: &str = r#"print(create Chart(path = "chart.txt").bytes);"#;
const USER: &str = r#"use "common.sdl";"#;

/// A folder with the files that the scripts read, and the name for a script in that folder.
fn folder() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("chart.txt"), "four").unwrap();
    fs::write(folder.path().join("common.sdl"), "let n = 7;").unwrap();
    let name = folder.path().join("main.sdl").display().to_string();
    (folder, name)
}

#[test]
fn no_file_is_read_until_the_host_allows_it() {
    let (folder, name) = folder();
    let engine = engine_with::<Chart>();
    assert_fails_at(engine.compile(&name, USER), "main.sdl:1:1", "sandbox");
    assert_fails_at(engine.compile(&name, READER).unwrap().start(Settings::default()), "main.sdl:1:7", "sandbox");
    let mut run = engine.compile_file(folder.path().join("common.sdl")).unwrap().start(Settings::default()).unwrap();
    assert_fails_at(run.evaluate(&name, USER), "main.sdl:1:1", "sandbox");
    assert_fails_at(run.fork().evaluate(&name, READER), "main.sdl:1:7", "sandbox");
}

#[test]
fn a_journal_holds_the_scripts_that_were_used() {
    let (folder, name) = folder();
    let mut engine = sdl::Engine::new();
    engine.allow_files(true);
    let mut run = engine.compile(&name, USER).unwrap().start(recorded()).unwrap();
    folder.close().unwrap();
    assert_eq!(resumed(&sdl::Engine::new(), &mut run).eval::<i64>("n").unwrap(), 7);
}

#[test]
fn a_data_file_that_has_changed_is_named() {
    let (folder, name) = folder();
    let mut engine = engine_with::<Chart>();
    engine.allow_files(true);
    let mut run = engine.compile(&name, READER).unwrap().start(recorded()).unwrap();
    assert_eq!(run.take_output(), "4\n");
    let journal = run.journal().unwrap();
    engine.replay(&journal, |_| {}).unwrap().verify(&journal).unwrap();
    assert_fails(engine_with::<Chart>().replay(&journal, |_| {}), "sandbox");

    fs::write(folder.path().join("chart.txt"), "other").unwrap();
    assert_fails(engine.replay(&journal, |_| {}), "\"chart.txt\" has changed");
    assert_fails(engine.resume(&journal, recorded()), "\"chart.txt\" has changed");
    // The run itself keeps what it has read.
    run.rewind_to(0.0).unwrap();
    assert_eq!(run.eval::<i64>("all(Chart)[0].bytes").unwrap(), 4);
    assert_fails(run.create("Chart", sdl::params![path = "absent.txt"]), "absent.txt");
}
