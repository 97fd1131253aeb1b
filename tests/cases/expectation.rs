//! The result that a script states in its comments.

use std::str::FromStr;

use sdl_tests::command::Outcome;

pub struct Expectation {
    pub arguments: Vec<String>,
    pub status: i32,
    /// Of standard output. `None` allows any.
    pub lines: Option<Vec<String>>,
    pub told: Vec<String>,
    pub untold: Vec<String>,
    pub errors: Option<usize>,
}

impl Expectation {
    pub fn stated_in(script: &str) -> Result<Self, String> {
        Ok(Self {
            arguments: shlex::split(&stated(script, "args").join(" ")).ok_or("`// args:` has an open quote")?,
            status: number(script, "exit")?.unwrap_or(0),
            lines: Some(stated(script, "out")).filter(|lines| !lines.is_empty()),
            told: stated(script, "err"),
            untold: stated(script, "no-err"),
            errors: number(script, "errors")?,
        })
    }

    /// The first way in which the outcome differs. `stderr` is the text to search.
    pub fn mismatch(&self, outcome: &Outcome, stderr: &str) -> Option<String> {
        let printed: Vec<_> = outcome.stdout.lines().collect();
        if outcome.status != Some(self.status) {
            Some(format!("the exit status is {:?}, not {}", outcome.status, self.status))
        } else if let Some(lines) = self.lines.as_ref().filter(|&lines| *lines != printed) {
            Some(format!(" printed {printed:?}\nexpected {lines:?}"))
        } else if let Some(text) = self.told.iter().find(|&text| !stderr.contains(text)) {
            Some(format!("standard error lacks {text:?}"))
        } else if let Some(text) = self.untold.iter().find(|&text| stderr.contains(text)) {
            Some(format!("standard error holds {text:?}"))
        } else {
            let errors = self.errors.filter(|&errors| errors != outcome.errors())?;
            Some(format!("there are {} errors, not {errors}", outcome.errors()))
        }
    }
}

fn stated(script: &str, key: &str) -> Vec<String> {
    let prefix = format!("// {key}:");
    let values = script.lines().filter_map(|line| line.strip_prefix(&prefix));
    values.map(|value| value.strip_prefix(' ').unwrap_or(value).to_owned()).collect()
}

fn number<T: FromStr>(script: &str, key: &str) -> Result<Option<T>, String> {
    match stated(script, key).as_slice() {
        [] => Ok(None),
        [text] => text.parse().map(Some).map_err(|_| format!("`// {key}:` takes a number, not {text:?}")),
        _ => Err(format!("`// {key}:` is stated more than once")),
    }
}
