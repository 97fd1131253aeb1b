//! Runs each script case, each example and each `sdl` block of the documentation through `sdl run`.
//!
//! A script states its result in comments that start a line:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// out: LINE` | the next line of standard output; a case prints no others |
//! | `// exit: N` | the exit status, unless it is 0 |
//! | `// error: COLUMN: TEXT` | an error is reported at that column of the line above, and its message holds this |
//! | `// error: FILE:LINE:COLUMN: TEXT` | the same, for an error in another file |
//! | `// error: nowhere: TEXT` | the same, for an error that is reported with no place |
//! | `// err: TEXT` | standard error holds this, as a hint or a warning for example |
//! | `// no-err: TEXT` | standard error does not hold this |
//! | `// args: …` | more arguments, quoted as for a shell |
//!
//! Every error must be stated, so that a script cannot pass by failing for another reason. If one is not, the failure
//! shows the comment to add.
//!
//! An example or a block with no `// out:` may print anything, and an example must give no warning.
//! A `repl` block is a [transcript].
//! To run some: `cargo test --test cases -- monitors/`.

mod expectation;
mod transcript;

use std::path::Path;
use std::process::ExitCode;

use expectation::Expectation;
use libtest_mimic::{Arguments, Failed, Trial};
use sdl_tests::command::{self, Outcome};
use sdl_tests::{fence, repository};

fn main() -> ExitCode {
    let mut trials = vec![Trial::test("a_script_must_state_its_errors", a_script_must_state_its_errors)];
    for path in repository::script_cases() {
        trials.push(Trial::test(name(&path), move || case(&path)));
    }
    for path in repository::examples() {
        trials.push(Trial::test(name(&path), move || example(&path)));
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

fn case(path: &Path) -> Result<(), Failed> {
    let mut expected = Expectation::stated_in(&repository::read(path), file_name(path))?;
    expected.lines.get_or_insert_default();
    run_file(path, &expected)
}

fn example(path: &Path) -> Result<(), Failed> {
    let mut expected = Expectation::stated_in(&repository::read(path), file_name(path))?;
    expected.status = 0;
    expected.stderr_lacks.push("warning:".into());
    run_file(path, &expected)
}

/// Tests the runner itself, since every test of a refusal rests on it.
fn a_script_must_state_its_errors() -> Result<(), Failed> {
    let run_with = |comments: &str| run_text(&format!("print(nope);\n{comments}\n// exit: 2"));
    run_with("// error: 7: there is no variable `nope`")?;
    for (comments, reason) in [
        ("", "below line 1: // error: 7: there is no variable `nope`"),
        ("// err: there is no variable", "must state each of its errors"),
        ("// error: 7:", "must have the form"),
        ("// error: there is no variable", "must have the form"),
        ("// error: 8: there is no variable", "no error is reported as"),
        ("\n// error: 7: there is no variable", "no error is reported as"),
        ("// error: nowhere: there is no variable", "no error is reported as"),
        ("// error: 7: there is no function", "no error is reported as"),
    ] {
        let failure = run_with(comments).expect_err(comments);
        assert!(failure.message().is_some_and(|message| message.contains(reason)), "{comments}: {failure:?}");
    }
    Ok(())
}

fn run_file(path: &Path, expected: &Expectation) -> Result<(), Failed> {
    let folder = path.parent().expect("a file is in a folder");
    check(expected, &command::run(folder, &arguments(file_name(path), expected), b""))
}

fn run_text(script: &str) -> Result<(), Failed> {
    let expected = Expectation::stated_in(script, "<stdin>")?;
    check(&expected, &command::run(repository::root(), &arguments("-", &expected), script.as_bytes()))
}

fn arguments<'a>(script: &'a str, expected: &'a Expectation) -> Vec<&'a str> {
    let mut arguments = vec!["run", script];
    arguments.extend(expected.arguments.iter().map(String::as_str));
    arguments
}

fn check(expected: &Expectation, outcome: &Outcome) -> Result<(), Failed> {
    expected.check(outcome).map_err(|mismatch| format!("{mismatch}\n{}", outcome.stderr).into())
}

fn name(path: &Path) -> String {
    path.strip_prefix(repository::root()).unwrap_or(path).display().to_string()
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).expect("a script's name is UTF-8")
}
