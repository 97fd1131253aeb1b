//! Tests that read the repository's scenarios and pages.

use std::fs;
use std::path::{Path, PathBuf};

use sdl::{Engine, Random};

use crate::{recorded, resumed};

const CUTS: usize = 2;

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
        let output = unbroken.take_output();
        for _ in 0..CUTS {
            let cut = random.uniform(0.0, unbroken.time());
            let mut run = program.start(recorded()).unwrap();
            run.advance_to(cut).unwrap();
            let before = run.take_output();
            for mut copy in [run.fork(), resumed(&engine, &mut run)] {
                assert_eq!(
                    (copy.finish().unwrap(), copy.digest(), copy.summary(), before.clone() + &copy.take_output()),
                    (unbroken.status(), unbroken.digest(), unbroken.summary(), output.clone()),
                    "{} cut at {cut} s",
                    example.display()
                );
            }
        }
    }
}

#[test]
fn the_manual_shows_the_bull_as_it_ships() {
    let read = |from_root| fs::read_to_string(path(from_root)).unwrap();
    let source = read("crates/models/basics/src/mechanical_bull.rs");
    assert!(read("docs/embedding.md").contains(&source[source.find("use ").unwrap()..]));
}
