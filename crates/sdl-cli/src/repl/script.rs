//! `:script`: the accepted inputs, as a script to edit.

use std::ops::Range;
use std::path::{Path, PathBuf};

use sdl::syntax::{TokenClass, parses, tokens};
use sdl::{Error, Run, Severity, Value};

use super::Repl;
use super::command::time;
use super::lines::first_word;
use crate::console;
use crate::outputs::Kind;

/// What the user has entered.
#[derive(Clone, Copy)]
pub enum Entered<'a> {
    Text(&'a str),
    File(&'a Path),
}

enum Code {
    /// As whole statements.
    Statements(String),
    /// A `use`, whose path depends on where the script is written.
    Use(PathBuf),
}

/// An input that passed the checker.
pub struct Accepted {
    code: Code,
    /// The simulated time that it took.
    time: Range<f64>,
    /// Why it will not do in a script what it did here.
    concern: Option<&'static str>,
}

impl Accepted {
    pub fn new(entered: Entered, time: Range<f64>, result: &Result<Option<Value>, Error>) -> Self {
        let failure = result.is_err().then_some("this input did not run to its end");
        let text = match entered {
            Entered::Text(text) => text,
            Entered::File(path) => return Self { code: Code::Use(path.into()), time, concern: failure },
        };
        let code = tokens(text).filter(|(class, _)| *class != TokenClass::Comment);
        let (code, rest) = text.split_at(code.last().map_or(0, |(_, last)| last.end));
        let printed = matches!(result, Ok(Some(_))).then(|| printing_its_value(code)).flatten();
        let code = printed.as_deref().unwrap_or(code);
        let needs_end = !parses(&format!("{code}\nstop;"));
        let stops = tokens(text).any(|(class, token)| class == TokenClass::Keyword && &text[token] == "stop");
        let concern = failure.or(stops.then_some("in a script, `stop` ends the whole run"));
        Self { code: Code::Statements([code, if needs_end { ";" } else { "" }, rest].concat()), time, concern }
    }

    /// The file of `sdl repl FILE`, once its first instant has run.
    pub fn scenario(file: &Path, run: &Run) -> Self {
        let is_waiting = run.tasks().iter().any(|task| task.number == 0);
        let concern = is_waiting.then_some("this scenario waits, so the lines below start only when it has ended");
        Self { code: Code::Use(file.into()), time: 0.0..0.0, concern }
    }

    pub fn cancellation(task: u64, now: f64) -> Self {
        let concern = Some("a script cancels by a handle: keep one with `let`, and `cancel` it here");
        Self { code: Code::Statements(format!("// :cancel {task}")), time: now..now, concern }
    }

    pub fn began(&self) -> f64 {
        self.time.start
    }

    pub fn rewind_to(&mut self, now: f64) {
        if self.time.end > now {
            self.time.end = now;
            self.concern = Some("a rewind went back into this input, so the lines below came before its end");
        }
    }
}

/// The code with `print` around its last statement, unless that is there to create or start something.
fn printing_its_value(code: &str) -> Option<String> {
    let code = code.trim_end_matches(';');
    let (mut starts, mut is_after_an_end) = (Vec::new(), true);
    for (_, token) in tokens(code).filter(|(class, _)| *class != TokenClass::Comment) {
        starts.extend(is_after_an_end.then_some(token.start));
        is_after_an_end = matches!(&code[token], ";" | "}");
    }
    starts.into_iter().map(|start| code.split_at(start)).find_map(|(earlier, last)| {
        let printed = format!("{earlier}print({last})");
        (!matches!(first_word(last), Some("create" | "spawn")) && parses(&printed)).then_some(printed)
    })
}

impl Repl {
    pub(super) fn write_script(&self, path: &Path) -> Result<(), Error> {
        let output = self.claim(path, Kind::Other)?;
        let folder = if output.is_a_device() { Path::new(".") } else { output.folder() };
        let (mut lines, mut clock, mut warnings) = (Vec::<String>::new(), 0.0, Vec::new());
        let wait = |from: f64, to: f64| (to > from).then(|| self.wait_line(to - from));
        for Accepted { code, time, concern } in &self.accepted {
            let text = &match code {
                Code::Statements(text) => with_uses_from(folder, text),
                Code::Use(file) => format!("use {};", path_literal(folder, file)),
            };
            lines.extend(wait(clock, time.start));
            let is_used_again = first_word(text) == Some("use") && lines.contains(text);
            if let Some(concern) = concern.or(is_used_again.then_some("in a script, `use` runs a file only once")) {
                let line = 1 + lines.iter().map(|line| line.lines().count()).sum::<usize>();
                warnings.push(format!("{}:{line}: {concern}", path.display()));
            }
            lines.push(text.clone());
            clock = time.end;
        }
        lines.extend(wait(clock, self.run.time()));
        // Else a repeating monitor would keep the script going.
        lines.push("stop;\n".into());
        let script = lines.join("\n");
        output.write(&script)?;

        warnings.iter().for_each(|warning| console::tell(format_args!("{}: {warning}", Severity::Warning)));
        if let Err(errors) = self.engine.compile(&path.display().to_string(), &script) {
            console::tell(format_args!(
                "{}: the script is written, but needs mending before it will run:\n",
                Severity::Warning
            ));
            errors.diagnostics().iter().for_each(console::report);
        }
        Ok(())
    }

    fn wait_line(&self, seconds: f64) -> String {
        let steps = (seconds / self.run.dt()).round();
        let shown = time(steps * self.run.dt()).to_string();
        // Twelve digits may not name the step exactly enough, in a long run with a step such as 1 s / 60.
        let is_exact =
            shown.trim_end_matches(" s").parse().is_ok_and(|time: f64| (time / self.run.dt() - steps).abs() < 1e-7);
        if is_exact { format!("wait {shown};") } else { format!("wait {steps} * dt;") }
    }
}

/// An input names a file from the working directory, and a script from its own folder.
fn with_uses_from(folder: &Path, text: &str) -> String {
    let code: Vec<_> = tokens(text).filter(|(class, _)| *class != TokenClass::Comment).collect();
    let mut changed = text.to_owned();
    for pair in code.windows(2).rev() {
        let [(_, keyword), (TokenClass::String, literal)] = pair else { continue };
        let written = text[literal.clone()].trim_matches('"');
        if &text[keyword.clone()] == "use" && Path::new(written).is_file() {
            changed.replace_range(literal.clone(), &path_literal(folder, written.as_ref()));
        }
    }
    changed
}

fn path_literal(folder: &Path, file: &Path) -> String {
    format!("{:#}", Value::from(sdl::path_from(folder, file).display().to_string()))
}
