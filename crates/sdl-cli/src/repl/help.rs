//! `:help`, and the words that a newcomer types before learning of it.

use sdl::{Error, Program, Run};

use super::command::{COMMANDS, Command};
use crate::{console, types};

/// Lists the commands, or explains all that has this name.
pub fn show(program: &Program, name: &str) -> Result<(), Error> {
    if name.is_empty() {
        console::print(
            "Type statements or an expression. Time moves only while an input waits, or on `:step` and `:run`.",
        );
        for command in COMMANDS {
            show_command(command);
        }
        return Ok(());
    }
    if program.object_type(name).is_ok() {
        console::print(types::describe(program, Some(name))?);
        return Ok(());
    }
    let entries = sdl_ide::help(program, name.trim_end_matches("()"));
    if entries.is_err()
        && let Some(command) = COMMANDS.iter().find(|command| command.name[1..] == *name.trim_start_matches(':'))
    {
        show_command(command);
        return Ok(());
    }
    for entry in entries? {
        console::print(sdl::printable(&entry.usage));
        for line in entry.doc.lines() {
            console::print(format_args!("  {}", sdl::printable(line)));
        }
    }
    Ok(())
}

fn show_command(command: &Command) {
    console::print(format_args!("  {:18} {}", command.usage(), command.help));
}

/// The command that `help`, `help NAME`, `exit` or `quit` stands for, unless the session has declared that word.
pub fn command_meant_by(run: &Run, line: &str) -> Option<String> {
    let line = line.trim_end_matches(';');
    let (word, rest) = line.split_once([' ', '(']).unwrap_or((line, ""));
    let name = rest.trim().trim_end_matches(')');
    let command = match word {
        "exit" | "quit" if name.is_empty() => ":quit".to_owned(),
        "help" if !name.contains(' ') => format!(":help {name}"),
        _ => return None,
    };
    let program = run.program();
    let is_declared =
        program.variables().any(|(own, _)| own == word) || program.function_names().any(|own| own == word);
    (!is_declared).then_some(command)
}
