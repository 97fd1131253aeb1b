//! The commands that start with a colon.

use std::path::{Path, PathBuf};

use sdl::{Dimension, Error, Fault, Format, Value};

use super::{Accepted, Entered, Repl};
use crate::inputs::seconds;
use crate::outputs::{Claim, Kind, Outputs, Whole};
use crate::run::{save_journal, save_order_of_battle};
use crate::signals::{self, Signals};
use crate::{console, summary, types};

/// Each with its argument and what it does.
pub const COMMANDS: [(&str, &str, &str); 15] = [
    (":help", "", "shows this"),
    (":step", "[N]", "takes one step, or N"),
    (":run", "[to] TIME", "goes on by this much, or to this time"),
    (":rewind", "[to] TIME", "goes back by this much, or to this time"),
    (":objects", "", "lists the objects"),
    (":tasks", "", "lists the tasks and monitors"),
    (":cancel", "N", "cancels a task or monitor"),
    (":types", "[NAME]", "lists the object types, or describes one"),
    (":load", "FILE", "runs a script as an input"),
    (":view", "FILE", "writes a page in which to watch the run so far"),
    (":save", "FILE", "writes the order of battle"),
    (":journal", "FILE", "writes the whole run, for `sdl replay` and `sdl run --resume`"),
    (":script", "FILE", "writes the inputs as a script"),
    (":reset", "", "starts again"),
    (":quit", "", "leaves; so does Ctrl-D"),
];

/// Beyond this, a float no longer tells one step from the next.
const MOST_STEPS: f64 = (1u64 << 53) as f64;

/// A longer list is cut short, since it would only scroll past.
const MOST_ROWS: usize = 100;

impl Repl {
    pub(super) fn command(&mut self, line: &str) -> Result<(), Error> {
        let line = line.trim_end_matches(';');
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let argument = argument.trim();
        let Some((_, wanted, _)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
            let unknown =
                Fault::from(format!("there is no command `{name}`")).offer(name, COMMANDS.map(|(name, ..)| name));
            return Err(unknown.hint("`:help` lists the commands").into());
        };
        let usage = || Error::from(Fault::from(format!("write it as `{}`", [name, wanted].join(" ").trim())));
        let is_required = !wanted.is_empty() && !wanted.ends_with(']');
        if (argument.is_empty() && is_required) || (!argument.is_empty() && wanted.is_empty()) {
            return Err(usage());
        }
        let given = Some(argument).filter(|argument| !argument.is_empty());
        let number = || given.map_or(Ok(1), str::parse).map_err(|_| usage());
        let path = &path_of(argument);
        match name {
            ":help" => help(),
            ":step" => _ = self.run.advance_steps(number()?)?,
            ":run" => self.run_on(argument)?,
            ":rewind" => self.rewind(argument)?,
            ":objects" => self.objects()?,
            ":tasks" => self.tasks(),
            ":cancel" => self.cancel(number()?)?,
            ":types" => _ = console::print(types::describe(&self.run.program(), given)?),
            ":load" => self.evaluate(Entered::File(path), |run| run.evaluate_file(path))?,
            ":view" => self.view(path)?,
            ":save" => save_order_of_battle(&self.run, &self.claim(path, Kind::OrderOfBattle)?)?,
            ":journal" => {
                let claim = self.claim(path, Kind::Journal)?;
                save_journal(&mut self.run, &claim)?;
            }
            ":script" => self.write_script(path)?,
            ":reset" => {
                let fresh = Self::start(self.engine.clone(), self.file.clone(), self.reports.clone())?;
                *self = Self { has_refused_an_input: self.has_refused_an_input, ..fresh };
            }
            _ => self.has_quit = true,
        }
        Ok(())
    }

    /// Refuses to write over a file that this session has read.
    pub(super) fn claim(&self, path: &Path, kind: Kind) -> Result<Claim, Error> {
        let outputs = Outputs::default();
        let inputs = self.run.input_files();
        for file in &self.refused_files {
            let has_loaded_since = inputs.iter().any(|input| file.canonicalize().is_ok_and(|file| file == input.path));
            if !has_loaded_since {
                outputs.protect(file, "a script that could not be loaded");
            }
        }
        outputs.protect_inputs(inputs);
        outputs.claim(path, kind)
    }

    /// The run is repeated for it, so that it costs nothing until it is asked for, and shows no rewound future.
    fn view(&mut self, path: &Path) -> Result<(), Error> {
        let page = Whole::new(self.claim(path, Kind::Other)?);
        let repeated = self.engine.replay(&self.run.journal()?, |run| {
            signals::cancel_on(Signals::OnlyCtrlC, run.canceller());
            run.write(Format::Page, page);
        });
        signals::cancel_on(Signals::OnlyCtrlC, self.run.canceller());
        repeated?.close_files()
    }

    fn cancel(&mut self, number: u64) -> Result<(), Error> {
        self.run.cancel_task(number)?;
        self.accepted.push(Accepted::cancellation(number, self.run.time()));
        Ok(())
    }

    /// The time that `5 s` or `to 5 s` means, going forward or back.
    fn moment(&self, name: &str, argument: &str, direction: f64) -> Result<f64, Error> {
        let absolute = argument.strip_prefix("to").filter(|rest| rest.starts_with(|next: char| !next.is_alphabetic()));
        let given = seconds(&self.run.program(), name, absolute.unwrap_or(argument).trim())?;
        if !given.is_finite() || given < 0.0 {
            return Err(Fault::from(format!("`{name}` needs a time of 0 s or more")).into());
        }
        if given / self.run.dt() > MOST_STEPS {
            return Err(Fault::from(format!("{} is more steps than the clock can count", time(given))).into());
        }
        Ok(if absolute.is_some() { given } else { self.run.time() + direction * given })
    }

    fn run_on(&mut self, argument: &str) -> Result<(), Error> {
        let (until, now) = (self.moment(":run", argument, 1.0)?, self.run.time());
        if until < now - self.run.dt() / 2.0 {
            let passed = Fault::from(format!("the time is already {}", time(now)));
            return Err(passed.hint(format!("`:rewind to {}` goes back", time(until))).into());
        }
        self.run.advance_to(until).map(drop)
    }

    fn rewind(&mut self, argument: &str) -> Result<(), Error> {
        self.run.rewind_to(self.moment(":rewind", argument, -1.0)?)?;
        let (now, before) = (self.run.time(), self.accepted.len());
        self.accepted.retain(|input| input.began() <= now);
        self.accepted.iter_mut().for_each(|input| input.rewind_to(now));
        console::tell(match before - self.accepted.len() {
            0 => format!("rewound to {}", time(now)),
            1 => format!("rewound to {}; 1 later input is dropped", time(now)),
            dropped => format!("rewound to {}; {dropped} later inputs are dropped", time(now)),
        });
        Ok(())
    }

    fn objects(&self) -> Result<(), Error> {
        let objects = self.run.objects();
        for &object in objects.iter().take(MOST_ROWS) {
            console::print(summary::describe_object(&self.run, object, false)?);
        }
        tell_of_the_rest(objects.len(), "objects");
        Ok(())
    }

    fn tasks(&self) {
        let tasks = self.run.tasks();
        for task in tasks.iter().take(MOST_ROWS) {
            let kind = if task.is_monitor { "monitor" } else { "task" };
            let place = task
                .place
                .as_ref()
                .map(|place| format!(" at {place}: {}", place.text().lines().next().unwrap_or_default()));
            console::print(format_args!("{} {kind}{}", task.number, sdl::printable(&place.unwrap_or_default())));
        }
        tell_of_the_rest(tasks.len(), "tasks or monitors");
    }
}

/// Takes a path as completion and shells spell it: in quotes, with `\ ` for a space, or from `~/`.
fn path_of(argument: &str) -> PathBuf {
    let path = match argument.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.trim_end_matches(['"', '\'']).to_owned(),
        None => rustyline::completion::unescape(argument, cfg!(unix).then_some('\\')).into_owned(),
    };
    path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| path.into())
}

fn tell_of_the_rest(count: usize, things: &str) {
    match count {
        0 => console::tell(format_args!("there are no {things}")),
        1..=MOST_ROWS => {}
        _ => console::tell(format_args!("and {} more", count - MOST_ROWS)),
    }
}

fn help() {
    console::print("Type statements or an expression. Time moves only while an input waits, or on `:step` and `:run`.");
    for (name, argument, purpose) in COMMANDS {
        console::print(format_args!("  {:18} {purpose}", [name, argument].join(" ")));
    }
}

pub fn time(seconds: f64) -> Value {
    Value::Quantity(seconds, Dimension::TIME)
}
