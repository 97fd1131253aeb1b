//! The further files that an importer reads.

use std::fs;
use std::path::Path;

use sdl::{Engine, Fault, Import, Value};
use tempfile::TempDir;

use crate::{assert_fails_at, recorded, resumed};

/// The file names a folder. Its script prints the path and the text of each note there.
fn import_notes(import: &mut Import) {
    if let Err(fault) = print_notes(import) {
        import.error(0..1, fault);
    }
}

fn print_notes(import: &mut Import) -> Result<(), Fault> {
    for path in import.list(import.text(), "note")? {
        let line = Value::from(format!("{path} {}", import.read(&path)?));
        import.write(0..1, &format!("print({line:#});\n"));
    }
    Ok(())
}

fn engine_with_files() -> Engine {
    let mut engine = Engine::new();
    engine.register_importer("notes", import_notes);
    engine.allow_files(true);
    engine
}

fn folder_of_notes() -> TempDir {
    let folder = TempDir::new().unwrap();
    for inner in ["scenarios", "notes/inner.note"] {
        fs::create_dir_all(folder.path().join(inner)).unwrap();
    }
    let files =
        [("scenarios/a.notes", "../notes"), ("notes/b.NOTE", "two"), ("notes/a.note", "\u{feff}one"), ("notes/c", "")];
    for (path, text) in files {
        fs::write(folder.path().join(path), text).unwrap();
    }
    folder
}

#[test]
fn what_an_importer_reads_is_an_input_and_is_in_the_journal() {
    let folder = folder_of_notes();
    let engine = engine_with_files();
    let program = engine.compile_file(folder.path().join("scenarios/a.notes")).unwrap();
    assert!(program.input_files().iter().any(|file| file.path.ends_with(Path::new("notes/b.NOTE"))));
    let mut run = program.start(recorded()).unwrap();
    assert_eq!(run.take_output(), "../notes/a.note one\n../notes/b.NOTE two\n");

    fs::remove_dir_all(folder.path().join("notes")).unwrap();
    assert_eq!(resumed(&engine, &mut run).digest(), run.digest());
    assert_fails_at(engine.compile_file(folder.path().join("scenarios/a.notes")), "a.notes:1:1", "cannot list");
}

#[test]
fn an_importer_obeys_the_sandbox_and_the_limits() {
    let folder = folder_of_notes();
    let scenario = folder.path().join("scenarios/a.notes");
    let mut engine = engine_with_files();
    engine.allow_files(false);
    assert_fails_at(engine.compile_file(&scenario), "a.notes:1:1", "in a sandbox");

    engine.allow_files(true);
    engine.limits_mut().source_bytes = 100;
    fs::write(folder.path().join("notes/a.note"), "x".repeat(101)).unwrap();
    assert_fails_at(engine.compile_file(&scenario), "a.notes:1:1", "the limit of 100 bytes");

    for number in 2..=10_000 {
        fs::write(folder.path().join(format!("notes/{number}.note")), "").unwrap();
    }
    assert_fails_at(engine.compile_file(&scenario), "a.notes:1:1", "the limit of 10000 `.note` files");
}
