//! Runs each script case, each example and each `sdl` block of the documentation through `sdl run`.
//!
//! A script states its result in comments that start a line:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// out: LINE` | the next line of standard output; a case prints no others |
//! | `// exit: N` | the exit status, unless it is 0 |
//! | `// err: TEXT` | standard error holds this |
//! | `// no-err: TEXT` | standard error does not hold this |
//! | `// errors: N` | exactly this many errors are reported; 1 by default in a case named `refuse_…` |
//! | `// args: …` | more arguments, quoted as for a shell |
//!
//! An example or a block with no `// out:` may print anything, and an example must give no warning.
//! A `repl` block is a [transcript].
//! To run some: `cargo test --test cases -- monitors/`.

mod expectation;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use expectation::Expectation;
use libtest_mimic::{Arguments, Failed, Trial};
use sdl_tests::{command, fence, repository};

fn main() -> ExitCode {
    let cases = repository::script_cases().into_iter().map(|path| Trial::test(name(&path), move || case(&path)));
    let examples = repository::examples().into_iter().map(|path| Trial::test(name(&path), move || example(&path)));
    let blocks = repository::pages().into_iter().flat_map(blocks);
    let transcripts = repository::pages().into_iter().flat_map(transcripts);
    let trials = cases.chain(examples).chain(blocks).chain(transcripts).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn case(path: &Path) -> Result<(), Failed> {
    let mut expected = Expectation::stated_in(&repository::read(path))?;
    expected.lines.get_or_insert_default();
    if file_name(path).starts_with("refuse_") {
        expected.errors.get_or_insert(1);
    }
    run_file(path, &expected)
}

fn example(path: &Path) -> Result<(), Failed> {
    let mut expected = Expectation::stated_in(&repository::read(path))?;
    expected.status = 0;
    expected.untold.push("warning:".into());
    run_file(path, &expected)
}

fn blocks(page: PathBuf) -> impl Iterator<Item = Trial> {
    fence::blocks(&repository::read(&page), "sdl").into_iter().map(move |(line, text)| {
        Trial::test(format!("{}:{line}", name(&page)), move || {
            run(repository::root(), "-", &text, &Expectation::stated_in(&text)?)
        })
    })
}

fn transcripts(page: PathBuf) -> impl Iterator<Item = Trial> {
    let blocks = fence::blocks(&repository::read(&page), "repl").into_iter();
    blocks.map(move |(line, text)| Trial::test(format!("{}:{line}", name(&page)), move || transcript::check(&text)))
}

fn run_file(path: &Path, expected: &Expectation) -> Result<(), Failed> {
    run(path.parent().expect("a file is in a folder"), file_name(path), "", expected)
}

fn run(folder: &Path, script: &str, input: &str, expected: &Expectation) -> Result<(), Failed> {
    let arguments: Vec<_> = ["run", script].into_iter().chain(expected.arguments.iter().map(String::as_str)).collect();
    let outcome = command::run(folder, &arguments, input.as_bytes());
    // A file's name often holds the very word that is looked for.
    let told = if script == "-" { outcome.stderr.clone() } else { outcome.stderr.replace(script, "") };
    match expected.mismatch(&outcome, &told) {
        Some(mismatch) => Err(format!("{mismatch}\n{}", outcome.stderr).into()),
        None => Ok(()),
    }
}

fn name(path: &Path) -> String {
    path.strip_prefix(repository::root()).unwrap_or(path).display().to_string()
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).expect("a script's name is UTF-8")
}
