//! `:script`: the accepted inputs, as a script to edit.

use std::ops::Range;
use std::path::{Path, PathBuf};

use sdl::syntax::{TokenClass, parses, tokens};
use sdl::{Error, Run, Severity, Value};
use sdl_host::internal::format_script;

use super::lines::{code_tokens, first_word};
use super::{Input, Repl};
use crate::console;
use crate::outputs::Kind;
use crate::summary::time;

/// An input that has passed the checker.
pub struct Accepted {
    code: Code,
    /// The simulated time that it took.
    time: Range<f64>,
    /// Why it will not do in a script what it did here.
    warning: Option<&'static str>,
}

enum Code {
    Statements(String),
    /// A `use`, whose path depends on where the script is written.
    Use(PathBuf),
}

impl Accepted {
    pub fn new(input: Input, time: Range<f64>, result: &Result<Option<Value>, Error>) -> Self {
        let warning = match input {
            _ if result.is_err() => Some("this input did not run to its end"),
            Input::Text(text) if has_a_stop(text) => Some("in a script, `stop` ends the whole run"),
            _ => None,
        };
        let code = match input {
            Input::Text(text) => Code::Statements(as_statements(text, matches!(result, Ok(Some(_))))),
            Input::File(path) => Code::Use(path.into()),
        };
        Self { code, time, warning }
    }

    /// The file of `sdl repl FILE`, once its first instant has run.
    pub fn scenario(file: &Path, run: &Run) -> Self {
        // The top level of the scenario is task 0.
        let is_waiting = run.tasks().iter().any(|task| task.number == 0);
        let warning = is_waiting.then_some("this scenario waits, so the lines below start only when it has ended");
        Self { code: Code::Use(file.into()), time: 0.0..0.0, warning }
    }

    /// The journal of `sdl repl --resume`, which ends at `now`.
    pub fn journal(now: f64) -> Self {
        let warning = Some("the session went on from a journal, whose part of the run is not in this script");
        Self { code: Code::Statements("// The resumed run belongs here.".into()), time: 0.0..now, warning }
    }

    pub fn cancellation(task: u64, now: f64) -> Self {
        let warning = Some("a script cancels by a handle: keep one with `let`, and `cancel` it here");
        Self { code: Code::Statements(format!("// :cancel {task}")), time: now..now, warning }
    }

    pub fn began(&self) -> f64 {
        self.time.start
    }

    pub fn rewind_to(&mut self, now: f64) {
        if self.time.end > now {
            self.time.end = now;
            self.warning = Some("a rewind went back into this input, so the lines below came before its end");
        }
    }
}

impl Repl {
    pub(super) fn write_script(&self, path: &Path) -> Result<(), Error> {
        let claim = self.claim(path, Kind::Other)?;
        let mut pieces = Vec::<String>::new();
        let mut warnings = Vec::new();
        let mut clock = 0.0;
        for input in &self.accepted {
            pieces.extend(self.wait_statement(clock..input.time.start));
            clock = input.time.end;
            let text = match &input.code {
                Code::Statements(text) => with_uses_from(claim.folder(), text),
                Code::Use(file) => format!("use {};", path_literal(claim.folder(), file)),
            };
            // Each input is formatted by itself, so that the warnings count the lines that are written.
            let text = format_script("", &text).map_or(text, |formatted| formatted.trim_end_matches('\n').into());
            let is_used_again = first_word(&text) == Some("use") && pieces.contains(&text);
            let repeated_use = is_used_again.then_some("in a script, `use` runs a file only once");
            if let Some(warning) = input.warning.or(repeated_use) {
                let line = 1 + pieces.iter().map(|piece| piece.lines().count()).sum::<usize>();
                warnings.push(format!("{}:{line}: {warning}", path.display()));
            }
            pieces.push(text);
        }
        pieces.extend(self.wait_statement(clock..self.run.time()));
        // Without this, a repeating monitor would keep the script going.
        pieces.push("stop;\n".into());
        let script = pieces.join("\n");
        claim.write(&script)?;

        for warning in warnings {
            console::tell(format_args!("{}: {warning}", Severity::Warning));
        }
        if let Err(error) = self.engine.compile(&path.display().to_string(), &script) {
            console::warn("the script is written, but needs mending before it will run:");
            console::report_all(&error);
        }
        Ok(())
    }

    /// The `wait` that lets this stretch of time pass, unless it is empty.
    fn wait_statement(&self, stretch: Range<f64>) -> Option<String> {
        if stretch.is_empty() {
            return None;
        }
        let dt = self.run.dt();
        let steps = ((stretch.end - stretch.start) / dt).round();
        let shown = time(steps * dt).to_string();
        // A time is shown with twelve digits, which may miss the step in a long run with a step such as 1 s / 60.
        let is_exact =
            shown.trim_end_matches(" s").parse().is_ok_and(|seconds: f64| (seconds / dt - steps).abs() < 1e-7);
        Some(if is_exact { format!("wait {shown};") } else { format!("wait {steps} * dt;") })
    }
}

fn has_a_stop(text: &str) -> bool {
    tokens(text).any(|(class, bytes)| class == TokenClass::Keyword && &text[bytes] == "stop")
}

/// An input as a script must have it: with its last `;`, and with a `print` if it has shown a value.
fn as_statements(text: &str, has_shown_a_value: bool) -> String {
    let end_of_code = code_tokens(text).last().map_or(0, |last| last.end);
    let (code, comment) = text.split_at(end_of_code);
    let mut statements = code.to_owned();
    if has_shown_a_value && let Some(printing) = with_print(code) {
        statements = printing;
    }
    // The parser lets the last `;` of a text be missing, so the test needs a statement after it.
    if !parses(&format!("{statements}\nstop;")) {
        statements.push(';');
    }
    statements + comment
}

/// The code with `print` around its last statement, unless that is there to create or start something.
fn with_print(code: &str) -> Option<String> {
    let code = code.trim_end_matches(';');
    // The last statement starts at the first such place from which all the rest is one expression.
    for start in possible_last_statements(code) {
        let (earlier, last) = code.split_at(start);
        let printing = format!("{earlier}print({last})");
        if parses(&printing) {
            return Some(printing);
        }
    }
    None
}

/// Where a last statement that is worth printing may start. Each place costs a parse, so those that cannot be the start
/// of one expression are left out: any within brackets, before a `;`, or at an `else`.
fn possible_last_statements(code: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut may_start_a_statement = true;
    let mut depth = 0;
    for (class, bytes) in tokens(code).filter(|(class, _)| *class != TokenClass::Comment) {
        let token = &code[bytes.clone()];
        if may_start_a_statement && !matches!(token, "create" | "spawn" | "else") {
            starts.push(bytes.start);
        }
        if class == TokenClass::Punctuation {
            match token {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                ";" if depth == 0 => starts.clear(),
                _ => {}
            }
        }
        may_start_a_statement = depth == 0 && matches!(token, ";" | "}");
    }
    starts
}

/// An input names a file from the working directory, and a script from its own folder.
fn with_uses_from(folder: &Path, text: &str) -> String {
    let mut changed = text.to_owned();
    // Going backwards leaves the bytes of the earlier paths where they are.
    for used in sdl_ide::used_paths(text).into_iter().rev() {
        if Path::new(used.path).is_file() {
            changed.replace_range(used.bytes, &path_literal(folder, used.path.as_ref()));
        }
    }
    changed
}

fn path_literal(folder: &Path, file: &Path) -> String {
    format!("{:#}", Value::from(sdl::path_from(folder, file).display().to_string()))
}
