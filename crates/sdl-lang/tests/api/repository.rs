//! Tests that read the repository's scenarios and pages.

use std::fs;
use std::path::{Path, PathBuf};

use sdl::{Engine, Random};

use crate::{recorded, resumed};

/// How often each example is stopped and copied.
const CUTS: usize = 6;

fn path(from_root: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(from_root)
}

#[test]
fn a_fork_and_a_resumed_journal_of_each_example_end_as_the_unbroken_run() {
    let mut engine = Engine::new();
    engine.allow_files(true);
    let mut examples: Vec<_> = fs::read_dir(path("examples")).unwrap().map(|entry| entry.unwrap().path()).collect();
    examples.retain(|path| path.extension().is_some_and(|extension| extension == "sdl"));
    examples.sort();
    assert!(!examples.is_empty());

    let mut random = Random::new(1);
    for example in examples {
        let program = engine.compile_file(&example).unwrap();
        let mut unbroken = program.start(recorded()).unwrap();
        unbroken.finish().unwrap();
        let mut cuts = [(); CUTS].map(|()| random.uniform(0.0, unbroken.time()));
        cuts.sort_by(f64::total_cmp);

        // Each copy takes the place of its original, so that one more run of the example tests them all.
        let mut run = program.start(recorded()).unwrap();
        let mut output = String::new();
        for (index, cut) in cuts.into_iter().enumerate() {
            run.advance_to(cut).unwrap();
            output += &run.take_output();
            // Resuming repeats the run up to the cut, so it is done only at an early one.
            run = if index == 1 { resumed(&engine, &mut run) } else { run.fork() };
        }
        run.finish().unwrap();
        output += &run.take_output();
        assert_eq!(
            (run.status(), run.digest(), run.summary(), output),
            (unbroken.status(), unbroken.digest(), unbroken.summary(), unbroken.take_output()),
            "{} cut at {cuts:?}",
            example.display()
        );
    }
}

#[test]
fn the_manual_shows_the_bull_as_it_ships() {
    let read = |from_root| fs::read_to_string(path(from_root)).unwrap();
    let source = read("crates/models/basics/src/mechanical_bull.rs");
    assert!(read("docs/embedding.md").contains(&source[source.find("use ").unwrap()..]));
}
