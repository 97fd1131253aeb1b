//! The result that a script states in its comments.

use super::child::{Captured, MOST_STDERR_BYTES, Outcome};
use crate::Exit;

const ERROR_MARKER: &str = "// error:";
/// Stands in a marker for the place of an error that is reported without one.
const NOWHERE: &str = "nowhere";

pub struct Expectation {
    /// The name under which the command reports places in the script.
    file: String,
    pub arguments: Vec<String>,
    pub status: i32,
    /// The lines of standard output.
    lines: Vec<String>,
    stderr_holds: Vec<String>,
    stderr_lacks: Vec<String>,
    /// Every error that is reported, each with its place and its message or a part of that.
    errors: Vec<Reported>,
}

/// An error as `sdl run` shows it.
struct Reported {
    /// `FILE:LINE:COLUMN`, or empty if the error has no place.
    place: String,
    message: String,
}

impl Expectation {
    pub fn stated_in(script: &str, file: &str) -> Result<Self, String> {
        let script = script.trim_start_matches('\u{feff}');
        Ok(Self {
            file: file.to_owned(),
            arguments: shlex::split(&stated(script, "args").join(" ")).ok_or("`// args:` has an open quote")?,
            status: stated_status(script)?,
            lines: stated(script, "out"),
            stderr_holds: stated(script, "err"),
            stderr_lacks: stated(script, "no-err"),
            errors: stated_errors(script, file)?,
        })
    }

    /// Fails with the first way in which a run with the stated status differs.
    ///
    /// Unless it is strict, the output and the errors are checked only if the script states some.
    pub fn check(&self, outcome: &Outcome, is_strict: bool) -> Result<(), String> {
        if is_strict || !self.lines.is_empty() {
            self.check_output(&outcome.stdout.text)?;
        }
        if !self.stderr_holds.is_empty() || !self.stderr_lacks.is_empty() {
            self.check_stderr(whole(&outcome.stderr)?)?;
        }
        if is_strict || !self.errors.is_empty() {
            self.check_errors(reported_errors(whole(&outcome.stderr)?))?;
        }
        Ok(())
    }

    fn check_output(&self, stdout: &str) -> Result<(), String> {
        let mut printed = stdout.lines();
        for (number, stated) in (1..).zip(&self.lines) {
            match printed.next() {
                Some(line) if line == stated => {}
                Some(line) => return Err(format!("line {number} of the output is {line:?}, not {stated:?}")),
                None => return Err(format!("line {number} of the output is missing: {stated:?}")),
            }
        }
        match printed.next() {
            Some(line) => Err(format!("it prints {line:?}, and no `// out:` states it")),
            None => Ok(()),
        }
    }

    fn check_stderr(&self, stderr: &str) -> Result<(), String> {
        // The script's name is left out, because it often holds the very word that is looked for.
        let stderr = stderr.replace(&self.file, "");
        if let Some(text) = self.stderr_holds.iter().find(|&text| !stderr.contains(text)) {
            return Err(format!("standard error lacks {text:?}"));
        }
        if let Some(text) = self.stderr_lacks.iter().find(|&text| stderr.contains(text)) {
            return Err(format!("standard error holds {text:?}"));
        }
        Ok(())
    }

    fn check_errors(&self, mut reported: Vec<Reported>) -> Result<(), String> {
        for stated in &self.errors {
            let is_stated = |error: &Reported| error.place == stated.place && error.message.contains(&stated.message);
            let Some(index) = reported.iter().position(is_stated) else {
                let place = if stated.place.is_empty() { NOWHERE } else { &stated.place };
                return Err(format!("no error is reported as {place}: {}", stated.message));
            };
            reported.remove(index);
        }
        if !reported.is_empty() {
            let markers: Vec<_> = reported.iter().map(|error| self.marker_for(error)).collect();
            return Err(format!("a script must state each of its errors\n{}", markers.join("\n")));
        }
        let expects_an_error = self.status == Exit::Refused as i32 || self.status == Exit::RunTimeError as i32;
        if expects_an_error && self.errors.is_empty() {
            return Err(format!("a script that exits with {} must state an error, with `{ERROR_MARKER}`", self.status));
        }
        Ok(())
    }

    /// Says which marker would state an error, and where it belongs.
    fn marker_for(&self, Reported { place, message }: &Reported) -> String {
        let in_script = place.strip_prefix(&format!("{}:", self.file));
        match in_script.and_then(|position| position.split_once(':')) {
            Some((line, column)) => format!("below line {line}: {ERROR_MARKER} {column}: {message}"),
            None if place.is_empty() => format!("{ERROR_MARKER} {NOWHERE}: {message}"),
            None => format!("{ERROR_MARKER} {place}: {message}"),
        }
    }
}

/// What was dropped could hold the very text that is looked for.
fn whole(stderr: &Captured) -> Result<&str, String> {
    if stderr.is_cut_short {
        return Err(format!("standard error is over {} MiB, too long to check", MOST_STDERR_BYTES >> 20));
    }
    Ok(&stderr.text)
}

fn reported_errors(stderr: &str) -> Vec<Reported> {
    let mut errors = Vec::new();
    let mut lines = stderr.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(message) = line.strip_prefix("error: ") else { continue };
        let place = lines.peek().and_then(|next| next.trim().strip_prefix("╭─[ ")?.strip_suffix(" ]"));
        errors.push(Reported { place: place.unwrap_or_default().to_owned(), message: message.to_owned() });
    }
    errors
}

fn stated(script: &str, key: &str) -> Vec<String> {
    let prefix = format!("// {key}:");
    let values = script.lines().filter_map(|line| line.strip_prefix(&prefix));
    values.map(|value| value.strip_prefix(' ').unwrap_or(value).to_owned()).collect()
}

fn stated_status(script: &str) -> Result<i32, String> {
    match stated(script, "exit").as_slice() {
        [] => Ok(0),
        [text] => text.parse().map_err(|_| format!("`// exit:` takes a number, not {text:?}")),
        _ => Err("`// exit:` is stated more than once".into()),
    }
}

fn stated_errors(script: &str, file: &str) -> Result<Vec<Reported>, String> {
    let mut errors = Vec::new();
    // The number of the last line that is not a marker, since one line may have several errors.
    let mut marked_line = 0;
    for (number, line) in (1..).zip(script.lines()) {
        let Some(marker) = line.strip_prefix(ERROR_MARKER) else {
            marked_line = number;
            continue;
        };
        let Some((place, message)) = marker.trim().split_once(": ") else {
            return Err(format!("line {number} must have the form `{ERROR_MARKER} PLACE: MESSAGE`"));
        };
        let place = if place == NOWHERE {
            String::new()
        } else if place.parse::<usize>().is_ok() {
            format!("{file}:{marked_line}:{place}")
        } else {
            place.to_owned()
        };
        errors.push(Reported { place, message: message.to_owned() });
    }
    Ok(errors)
}
