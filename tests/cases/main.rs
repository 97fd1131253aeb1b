//! Runs each script case, each example and each `sdl` block of the documentation through `sdl test`.
//!
//! A script states its result in the comments that `docs/command.md` lists. A case is held to `--strict`, so that it
//! cannot pass by failing for another reason. If it has an error that it does not state, the failure shows the comment
//! to add.
//!
//! An example or a block with no `// out:` may print anything, and an example must give no warning.
//! A `repl` block is a [transcript].
//! To run some: `cargo test --test cases -- monitors/`.

mod transcript;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use sdl_tests::command::{self, Outcome};
use sdl_tests::{fence, repository};

/// It is below [`command::TIME_OUT`], so that `sdl test` is still there to stop a script that hangs.
const TIME_LIMIT: &str = "--timeout=55s";

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for path in repository::script_cases() {
        trials.push(Trial::test(name(&path), move || run_file(&path, "--strict")));
    }
    for path in repository::examples() {
        trials.push(Trial::test(name(&path), move || run_file(&path, "--deny-warnings")));
    }
    for path in repository::pages() {
        let page = repository::read(&path);
        for block in fence::blocks(&page, "sdl") {
            trials.push(Trial::test(format!("{}:{}", name(&path), block.line), move || run_text(&block.text)));
        }
        for block in fence::blocks(&page, "repl") {
            trials.push(Trial::test(format!("{}:{}", name(&path), block.line), move || transcript::check(&block.text)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run_file(path: &Path, rule: &str) -> Result<(), Failed> {
    check(&command::run(repository::root(), &["test", rule, TIME_LIMIT, &name(path)], b""))
}

fn run_text(script: &str) -> Result<(), Failed> {
    let mut arguments = vec!["test", TIME_LIMIT, "-"];
    // A block that is meant to go wrong must say how.
    if script.contains("// exit: 2") || script.contains("// exit: 3") {
        arguments.push("--strict");
    }
    check(&command::run(repository::root(), &arguments, script.as_bytes()))
}

/// The status is not enough, because it is also 0 for a script that is skipped.
fn check(outcome: &Outcome) -> Result<(), Failed> {
    if outcome.status == Some(0) && outcome.stdout.starts_with("pass") {
        return Ok(());
    }
    Err(format!("{}{}", outcome.stdout, outcome.stderr).into())
}

fn name(path: &Path) -> String {
    path.strip_prefix(repository::root()).unwrap_or(path).display().to_string()
}
