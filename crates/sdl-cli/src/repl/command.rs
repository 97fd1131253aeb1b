//! The commands that start with a colon. Each is one entry of [`COMMANDS`], from which help and completion are made.

use std::path::PathBuf;

use sdl::{Error, Fault, Format};

use super::{Accepted, Input, Repl, help};
use crate::outputs::{Kind, WholeFile};
use crate::signals::{self, Signals};
use crate::summary::{self, Detail};
use crate::{console, types};

/// A longer list is cut short, since it would only scroll past.
const MOST_ROWS: usize = 100;

pub struct Command {
    pub name: &'static str,
    /// As the help shows it: empty if there is none, and in square brackets if it may be left out.
    pub argument: &'static str,
    pub help: &'static str,
    run: fn(&mut Repl, Argument) -> Result<(), Error>,
}

pub const COMMANDS: &[Command] = &[
    Command {
        name: ":help",
        argument: "[NAME]",
        help: "shows this, or explains a function, type or keyword",
        run: |repl, name| help::show(&repl.run.program(), name.text),
    },
    Command { name: ":step", argument: "[N]", help: "takes one step, or N", run: step },
    Command {
        name: ":run",
        argument: "[to] TIME",
        help: "goes on by this much, or to this time",
        run: |repl, time| repl.go_on(time.text),
    },
    Command {
        name: ":rewind",
        argument: "[to] TIME",
        help: "goes back by this much, or to this time",
        run: |repl, time| repl.rewind(time.text),
    },
    Command { name: ":undo", argument: "", help: "takes back the last input", run: |repl, _| repl.undo() },
    Command { name: ":vars", argument: "", help: "lists the variables, with their values", run: list_variables },
    Command { name: ":objects", argument: "", help: "lists the objects", run: list_objects },
    Command { name: ":tasks", argument: "", help: "lists the tasks and monitors", run: list_tasks },
    Command { name: ":cancel", argument: "N", help: "cancels a task or monitor", run: cancel },
    Command { name: ":types", argument: "[NAME]", help: "lists the object types, or describes one", run: show_types },
    Command {
        name: ":load",
        argument: "FILE",
        help: "runs a script as an input",
        run: |repl, file| repl.evaluate(Input::File(&file.path())),
    },
    Command { name: ":view", argument: "FILE", help: "writes a page in which to watch the run so far", run: view },
    Command {
        name: ":save",
        argument: "FILE",
        help: "writes the order of battle",
        run: |repl, file| repl.claim(&file.path(), Kind::OrderOfBattle)?.write_order_of_battle(&repl.run),
    },
    Command {
        name: ":journal",
        argument: "FILE",
        help: "writes the whole run, for `sdl replay` and `--resume`",
        run: |repl, file| repl.claim(&file.path(), Kind::Journal)?.write_journal(&mut repl.run),
    },
    Command {
        name: ":script",
        argument: "FILE",
        help: "writes the inputs as a script",
        run: |repl, file| repl.write_script(&file.path()),
    },
    Command { name: ":reset", argument: "", help: "starts again", run: reset },
    Command { name: ":quit", argument: "", help: "leaves; so does Ctrl-D", run: quit },
];

/// What follows the name of a command.
struct Argument<'a> {
    text: &'a str,
    command: &'a Command,
}

pub fn run(repl: &mut Repl, line: &str) -> Result<(), Error> {
    let line = line.trim_end_matches(';');
    let (name, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let Some(command) = COMMANDS.iter().find(|command| command.name == name) else {
        let names = COMMANDS.iter().map(|command| command.name);
        let unknown = Fault::from(format!("there is no command `{name}`")).offer(name, names);
        return Err(unknown.hint("`:help` lists the commands").into());
    };
    let text = text.trim();
    let takes_one = !command.argument.is_empty();
    let needs_one = takes_one && !command.argument.ends_with(']');
    if (text.is_empty() && needs_one) || (!text.is_empty() && !takes_one) {
        return Err(command.misuse());
    }
    (command.run)(repl, Argument { text, command })
}

impl Command {
    pub fn usage(&self) -> String {
        format!("{} {}", self.name, self.argument).trim_end().into()
    }

    fn misuse(&self) -> Error {
        Fault::from(format!("write it as `{}`", self.usage())).into()
    }
}

impl Argument<'_> {
    fn number(&self) -> Result<u64, Error> {
        self.text.parse().map_err(|_| self.command.misuse())
    }

    /// Takes a path as completion and shells spell it: in quotes, with `\ ` for a space, or from `~/`.
    fn path(&self) -> PathBuf {
        let path = match self.text.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.trim_end_matches(['"', '\'']).to_owned(),
            None => rustyline::completion::unescape(self.text, cfg!(unix).then_some('\\')).into_owned(),
        };
        if let Some(rest) = path.strip_prefix("~/")
            && let Some(home) = std::env::home_dir()
        {
            return home.join(rest);
        }
        path.into()
    }
}

fn step(repl: &mut Repl, count: Argument) -> Result<(), Error> {
    repl.run.advance_steps(if count.text.is_empty() { 1 } else { count.number()? })?;
    Ok(())
}

fn list_variables(repl: &mut Repl, _: Argument) -> Result<(), Error> {
    let program = repl.run.program();
    let mut variables: Vec<_> = program.variables().collect();
    variables.sort_by_key(|&(name, _)| name);
    // Reading a variable fails if its `let` has not run. In a copy of the run, that is not reported as an error.
    let mut copy = repl.run.fork();
    for (name, ty) in variables.iter().take(MOST_ROWS) {
        console::print(match copy.evaluate(":vars", name) {
            Ok(value) => format!("{name}: {ty} = {}", summary::cut_short(copy.show(&value.unwrap_or_default()))),
            Err(_) => format!("{name}: {ty} (no value yet)"),
        });
    }
    end_list(variables.len(), "variables");
    Ok(())
}

fn list_objects(repl: &mut Repl, _: Argument) -> Result<(), Error> {
    let objects = repl.run.objects();
    for &object in objects.iter().take(MOST_ROWS) {
        console::print(summary::describe_object(&repl.run, object, Detail::Parameters)?);
    }
    end_list(objects.len(), "objects");
    Ok(())
}

fn list_tasks(repl: &mut Repl, _: Argument) -> Result<(), Error> {
    let tasks = repl.run.tasks();
    for task in tasks.iter().take(MOST_ROWS) {
        let mut line = format!("{} {}", task.number, if task.is_monitor { "monitor" } else { "task" });
        if let Some(place) = &task.place {
            line += &format!(" at {place}: {}", place.text().lines().next().unwrap_or_default());
        }
        console::print(sdl::printable(&line));
    }
    end_list(tasks.len(), "tasks or monitors");
    Ok(())
}

/// Says so if a list is empty, or has been cut short.
fn end_list(count: usize, things: &str) {
    if count == 0 {
        console::tell(format_args!("there are no {things}"));
    } else if count > MOST_ROWS {
        console::tell(format_args!("and {} more", count - MOST_ROWS));
    }
}

fn cancel(repl: &mut Repl, task: Argument) -> Result<(), Error> {
    let number = task.number()?;
    repl.run.cancel_task(number)?;
    repl.accepted.push(Accepted::cancellation(number, repl.run.time()));
    Ok(())
}

fn show_types(repl: &mut Repl, name: Argument) -> Result<(), Error> {
    let name = if name.text.is_empty() { None } else { Some(name.text) };
    console::print(types::describe(&repl.run.program(), name)?);
    Ok(())
}

/// The run is repeated for the page, which thus costs nothing until it is asked for, and shows no rewound future.
fn view(repl: &mut Repl, file: Argument) -> Result<(), Error> {
    let page = WholeFile::new(repl.claim(&file.path(), Kind::Other)?);
    let repeated = repl.engine.replay(&repl.run.journal()?, |run| {
        signals::cancel_on(Signals::OnlyCtrlC, run.canceller());
        run.write(Format::Page, page);
    });
    signals::cancel_on(Signals::OnlyCtrlC, repl.run.canceller());
    repeated?.close_files()
}

fn reset(repl: &mut Repl, _: Argument) -> Result<(), Error> {
    // The exit status covers the whole session, so what went wrong before is kept.
    let fresh = Repl::start(repl.engine.clone(), repl.origin.clone(), repl.reports.clone())?;
    *repl = Repl { has_refused_an_input: repl.has_refused_an_input, ..fresh };
    Ok(())
}

fn quit(repl: &mut Repl, _: Argument) -> Result<(), Error> {
    repl.has_quit = true;
    Ok(())
}
