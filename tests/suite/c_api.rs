//! The C API, through C programs that link with the real shared library.

use std::path::Path;
use std::process::Command;

use sdl::{Engine, Settings};
use sdl_tests::folder::Folder;
use sdl_tests::{command, fence, repository};

const SCENARIO: &str = "examples/cut_in.sdl";

/// Runs a command that must succeed, and gives its standard output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|why| panic!("{command:?}: {why}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Makes the program `host` in the folder.
pub fn build(source: &Path, folder: &Folder) {
    let library = command::library("sdl_lang");
    let mut cc = Command::new("cc");
    cc.current_dir(repository::root()).args(["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-g", "-pthread"]);
    cc.args(["-I", "crates/sdl-c/include", "-I", "crates/sdl-plugin/include"]);
    succeed(cc.arg(source).arg(library).arg("-o").arg(folder.path().join("host")));
}

fn call_everything(wrapper: &[&str]) -> String {
    let folder = Folder::default();
    build("tests/hosts/api.c".as_ref(), &folder);
    succeed(
        Command::new("env")
            .current_dir(folder.path())
            .args(wrapper)
            .arg("./host")
            .arg(repository::root().join(SCENARIO)),
    )
}

#[test]
fn every_call_works_and_the_digest_is_that_of_rust_and_of_the_command() {
    let program = Engine::new().compile_file(repository::root().join(SCENARIO)).unwrap();
    let mut run = program.start(Settings::default().digest(true)).unwrap();
    run.finish().unwrap();
    let digest = format!("digest {:032x}\n", run.digest().unwrap());
    assert_eq!(call_everything(&[]), format!("SDL {}\n{digest}", env!("CARGO_PKG_VERSION")));
    assert!(command::run(repository::root(), &["run", SCENARIO, "--digest"], b"").stdout.ends_with(&digest));
}

#[test]
fn a_host_drives_an_openscenario_file_and_the_command_replays_its_journal() {
    let folder = Folder::default();
    build("tests/hosts/drive.c".as_ref(), &folder);
    let scenario = repository::root().join("examples/openscenario/approach.xosc");
    let printed = succeed(Command::new(folder.path().join("host")).current_dir(folder.path()).arg(scenario));
    let replayed = command::run(folder.path(), &["replay", "run.json", "--digest"], b"");
    assert_eq!(printed, format!("crashed 0, offset 0.5\n{}", replayed.stdout));
    assert!(replayed.stderr.contains("verified"));
}

#[test]
#[ignore = "needs valgrind"]
fn every_call_is_clean_under_valgrind() {
    let leaks = "--errors-for-leak-kinds=definite,indirect";
    call_everything(&["valgrind", "--quiet", "--fair-sched=yes", "--error-exitcode=9", "--leak-check=full", leaks]);
}

#[test]
fn the_test_calls_every_function_of_the_header() {
    let [header, test] = ["crates/sdl-c/include/sdl_lang.h", "tests/hosts/api.c"]
        .map(|file| repository::read(&repository::root().join(file)));
    let functions: Vec<_> =
        header.lines().filter_map(|line| line.split_once("SdlCode sdl_")?.1.split_once('(')).collect();
    assert!(functions.len() > 30);
    for (name, _) in functions {
        assert!(test.contains(&format!("sdl_{name}(")), "sdl_{name} is not tested");
    }
}

#[test]
fn the_manual_s_programs_print_what_it_says() {
    let programs = fence::blocks(&repository::read(&repository::root().join("docs/c.md")), "c");
    assert!(!programs.is_empty());
    for fence::Block { line, text } in programs {
        let folder = Folder::with(&[("host.c", &text)]);
        build(&folder.path().join("host.c"), &folder);
        let stated: String =
            text.lines().filter_map(|line| line.strip_prefix("// out: ")).flat_map(|line| [line, "\n"]).collect();
        assert_eq!(succeed(&mut Command::new(folder.path().join("host"))), stated, "at line {line}");
    }
}
