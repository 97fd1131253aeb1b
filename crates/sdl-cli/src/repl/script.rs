//! `:script`: the accepted inputs, as a script to edit.

use std::ops::Range;
use std::path::Path;

use sdl::syntax::{TokenClass, parses, tokens};
use sdl::{Error, Severity, Value};

use super::Repl;
use super::command::time;
use crate::console;

/// An input that passed the checker.
pub struct Accepted {
    /// As whole statements.
    text: String,
    /// The simulated time that it took.
    time: Range<f64>,
    has_failed: bool,
}

impl Accepted {
    pub fn new(text: &str, time: Range<f64>, result: &Result<Option<Value>, Error>) -> Self {
        let code = tokens(text).filter(|(class, _)| *class != TokenClass::Comment);
        let (code, rest) = text.split_at(code.last().map_or(0, |(_, last)| last.end));
        let printed = format!("print({})", code.trim_end_matches(';'));
        // What showed a value prints it, unless it was there to create something.
        let shows = result.as_ref().is_ok_and(Option::is_some) && parses(&printed);
        let code = if shows && first_word(code) != Some("create") { &printed } else { code };
        let needs_end = !parses(&format!("{code}\nstop;"));
        Self { text: [code, if needs_end { ";" } else { "" }, rest].concat(), time, has_failed: result.is_err() }
    }

    pub fn began(&self) -> f64 {
        self.time.start
    }
}

impl Repl {
    pub(super) fn write_script(&self, path: &Path) -> Result<(), Error> {
        let output = self.output(path)?;
        let mut lines: Vec<_> = self.file.iter().map(|file| use_line(file)).collect();
        let (mut clock, mut warnings) = (0.0, Vec::new());
        let wait = |from: f64, to: f64| (to > from).then(|| self.wait_line(to - from));
        for Accepted { text, time, has_failed } in &self.accepted {
            lines.extend(wait(clock, time.start));
            let line = 1 + lines.iter().map(|line| line.lines().count()).sum::<usize>();
            let stops = tokens(text).any(|(class, token)| class == TokenClass::Keyword && &text[token] == "stop");
            let concerns =
                [(*has_failed, "this input did not run to its end"), (stops, "in a script, `stop` ends the whole run")];
            warnings.extend(
                concerns
                    .into_iter()
                    .filter(|(holds, _)| *holds)
                    .map(|(_, concern)| format!("{}:{line}: {concern}", path.display())),
            );
            lines.push(text.clone());
            clock = time.end.max(clock);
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

/// By the whole path, since the script may be written to any folder.
pub fn use_line(file: &Path) -> String {
    let path = std::path::absolute(file).unwrap_or_else(|_| file.into());
    format!("use {};", Value::from(path.display().to_string()).to_string().replace('{', "{{").replace('}', "}}"))
}

fn first_word(text: &str) -> Option<&str> {
    tokens(text).find(|(class, _)| *class != TokenClass::Comment).map(|(_, token)| &text[token])
}
