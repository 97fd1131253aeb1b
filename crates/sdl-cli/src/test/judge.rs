//! Takes one scenario through `sdl run`, and gives it a verdict.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use sdl::{Severity, Verdict};
use sdl_outputs::internal::Case;

use super::child::{self, End, Outcome};
use super::expectation::Expectation;
use super::find::Scenario;
use super::listing::{excerpt, one_line};
use crate::inputs::Inputs;
use crate::{Exit, Trust, signals};

/// A script is longer than the lines that it states, so output that passes its size by this much differs from them.
const SPARE_STDOUT_BYTES: usize = 64 << 10;

/// What the command line asks of every scenario.
pub struct Rules {
    pub timeout_seconds: f64,
    pub is_strict: bool,
    pub denies_warnings: bool,
    pub is_sandboxed: bool,
}

/// The options of `sdl run` that reach nothing outside the run, but for a table in `--set`.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct HarmlessArguments {
    #[command(flatten)]
    inputs: Inputs,
    #[arg(long, short)]
    quiet: bool,
    #[arg(long)]
    digest: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(scenario: &Scenario, rules: &Rules) -> Case {
    let case = |verdict, message: &str, details: String| Case {
        name: sdl::printable(&scenario.name()),
        verdict,
        message: one_line(message),
        details,
    };
    if signals::is_interrupted() {
        return case(Verdict::Interrupted, "", String::new());
    }
    let (expected, outcome) = match attempt(scenario, rules) {
        Ok(result) => result,
        Err(message) => return case(Verdict::Error, &message, String::new()),
    };
    let (verdict, reason) = judge(&expected, &outcome, rules);
    if verdict == Verdict::Pass {
        return case(verdict, "", String::new());
    }
    let (message, explanation) = reason.split_once('\n').unwrap_or((&reason, ""));
    let mut details = excerpt(explanation) + &excerpt(&outcome.stderr.text);
    if !outcome.stdout.text.is_empty() {
        details += "it printed:\n";
        details += &excerpt(&outcome.stdout.text);
    }
    case(verdict, message, details)
}

fn attempt(scenario: &Scenario, rules: &Rules) -> Result<(Expectation, Outcome), String> {
    if let Some(error) = &scenario.obstacle {
        return Err(format!("cannot search it: {error}"));
    }
    let script = scenario.read().map_err(|error| format!("cannot read it: {error}"))?;
    let argument = file_argument(scenario);
    let file = if scenario.is_standard_input() { scenario.name() } else { argument.display().to_string() };
    let expected = Expectation::stated_in(&String::from_utf8_lossy(&script), &file)?;

    let cannot_run = |error: io::Error| format!("cannot run it: {error}");
    let mut command = Command::new(std::env::current_exe().map_err(cannot_run)?);
    command.current_dir(scenario.folder()).arg("run").arg(argument);
    if rules.is_sandboxed && !harmless(&expected.arguments)?.trust.sandbox {
        command.arg("--sandbox");
    }
    command.args(&expected.arguments);
    command.stdin(if scenario.is_standard_input() { as_input(&script).map_err(cannot_run)? } else { Stdio::null() });
    let outcome = child::run(&mut command, rules.timeout_seconds, script.len() + SPARE_STDOUT_BYTES);
    Ok((expected, outcome.map_err(cannot_run)?))
}

/// How `sdl run` is told of the scenario, in its folder.
fn file_argument(scenario: &Scenario) -> PathBuf {
    let name = scenario.path.file_name().unwrap_or_default();
    let looks_like_an_option = name.as_encoded_bytes().starts_with(b"-") && !scenario.is_standard_input();
    if looks_like_an_option { Path::new(".").join(name) } else { name.into() }
}

/// `sdl run --sandbox` trusts its command line, but here a part of that comes from the scenario.
fn harmless(arguments: &[String]) -> Result<HarmlessArguments, String> {
    let Ok(parsed) = HarmlessArguments::try_parse_from(arguments) else {
        let allowed = "`--set`, `--until`, `--step`, `--seed`, `--quiet` and `--digest`";
        return Err(format!("in the sandbox, `// args:` takes only {allowed}"));
    };
    if parsed.inputs.params.set.iter().any(|assignment| assignment.value.starts_with('@')) {
        return Err("in the sandbox, `// args:` cannot name a table".into());
    }
    Ok(parsed)
}

/// It is a file, because writing to a pipe could block before the time limit runs.
fn as_input(script: &[u8]) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(script)?;
    file.rewind()?;
    Ok(file.into())
}

/// Gives the verdict and its reason, whose first line stands by itself.
fn judge(expected: &Expectation, outcome: &Outcome, rules: &Rules) -> (Verdict, String) {
    let status = match outcome.end {
        End::Exited(status) => status,
        End::Interrupted => return (Verdict::Interrupted, String::new()),
        End::TimedOut => {
            let limit = crate::summary::time(rules.timeout_seconds);
            return (Verdict::Error, format!("it did not end within {limit}; `--timeout` sets this limit"));
        }
    };
    let Some(code) = status.code() else { return (Verdict::Error, format!("it was ended by {status}")) };
    let stderr = &outcome.stderr.text;
    if code != expected.status {
        return judge_unexpected_status(code, expected.status, stderr);
    }
    if let Err(mismatch) = expected.check(outcome, rules.is_strict) {
        return (Verdict::Fail, mismatch);
    }
    if rules.denies_warnings
        && let Some(warning) = first_report(stderr, Severity::Warning)
    {
        return (Verdict::Fail, format!("it gives a warning: {warning}"));
    }
    (Verdict::Pass, String::new())
}

fn judge_unexpected_status(code: i32, expected_code: i32, stderr: &str) -> (Verdict, String) {
    let (verdict, cause) = if code == Exit::Discarded as i32 {
        return (Verdict::Discarded, stderr.lines().find(|line| line.starts_with("discarded")).unwrap_or("").into());
    } else if code == Exit::Interrupted as i32 {
        return (Verdict::Interrupted, String::new());
    } else if code == Exit::Passed as i32 || code == Exit::Failed as i32 {
        (Verdict::Fail, first_report(stderr, Severity::Failure))
    } else {
        (Verdict::Error, first_report(stderr, Severity::Error))
    };
    match cause {
        Some(cause) if expected_code == Exit::Passed as i32 => (verdict, cause.into()),
        _ => (verdict, format!("the exit status is {code}, not {expected_code}")),
    }
}

fn first_report(stderr: &str, severity: Severity) -> Option<&str> {
    let prefix = format!("{severity}: ");
    stderr.lines().find_map(|line| line.strip_prefix(&prefix))
}
