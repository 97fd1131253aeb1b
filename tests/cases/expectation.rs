//! The result that a script states in its comments.

use sdl_tests::command::{Outcome, Reported};

const ERROR_MARKER: &str = "// error:";
/// Stands in a marker for the place of an error that is reported without one.
const NOWHERE: &str = "nowhere";

pub struct Expectation {
    /// The name under which the command reports places in the script.
    file: String,
    pub arguments: Vec<String>,
    pub status: i32,
    /// The lines of standard output. `None` allows any.
    pub lines: Option<Vec<String>>,
    pub stderr_holds: Vec<String>,
    pub stderr_lacks: Vec<String>,
    /// Every error that is reported, each with its place and its message or a part of that.
    errors: Vec<Reported>,
}

impl Expectation {
    pub fn stated_in(script: &str, file: &str) -> Result<Self, String> {
        let lines = stated(script, "out");
        Ok(Self {
            file: file.to_owned(),
            arguments: shlex::split(&stated(script, "args").join(" ")).ok_or("`// args:` has an open quote")?,
            status: stated_status(script)?,
            lines: if lines.is_empty() { None } else { Some(lines) },
            stderr_holds: stated(script, "err"),
            stderr_lacks: stated(script, "no-err"),
            errors: stated_errors(script, file)?,
        })
    }

    /// Fails with the first way in which the outcome differs.
    pub fn check(&self, outcome: &Outcome) -> Result<(), String> {
        if outcome.status != Some(self.status) {
            return Err(format!("the exit status is {:?}, not {}", outcome.status, self.status));
        }
        let printed: Vec<_> = outcome.stdout.lines().collect();
        if let Some(lines) = &self.lines
            && *lines != printed
        {
            return Err(format!(" printed {printed:?}\nexpected {lines:?}"));
        }
        // The script's name is left out, because it often holds the very word that is looked for.
        let stderr = outcome.stderr.replace(&self.file, "");
        if let Some(text) = self.stderr_holds.iter().find(|&text| !stderr.contains(text)) {
            return Err(format!("standard error lacks {text:?}"));
        }
        if let Some(text) = self.stderr_lacks.iter().find(|&text| stderr.contains(text)) {
            return Err(format!("standard error holds {text:?}"));
        }
        self.check_errors(outcome.reported())
    }

    fn check_errors(&self, mut reported: Vec<Reported>) -> Result<(), String> {
        for stated in &self.errors {
            let Some(index) = reported.iter().position(|error| error.is(&stated.place, &stated.message)) else {
                return Err(format!("no error is reported as {stated:?}"));
            };
            reported.remove(index);
        }
        if !reported.is_empty() {
            let markers: Vec<_> = reported.iter().map(|error| self.marker_for(error)).collect();
            return Err(format!("a script must state each of its errors, and this one lacks\n{}", markers.join("\n")));
        }
        if matches!(self.status, 2 | 3) && self.errors.is_empty() {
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
