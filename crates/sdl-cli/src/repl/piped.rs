//! Reads inputs from a pipe or a file, where nobody sees an error before the next line comes.

use std::io::BufRead;

use super::Repl;
use super::lines::{Lines, belongs_to_a_broken_block, first_word};

pub fn read(repl: &mut Repl) -> Result<(), String> {
    let mut input = Lines::default();
    let mut waits_for_an_else = false;
    // The lines that are skipped because they follow a syntax error, with the brackets that they have opened.
    let mut skipped: Option<Lines> = None;
    for line in std::io::stdin().lock().lines() {
        let line = line.map_err(|error| error.to_string())?;
        let line = line.trim_start_matches('\u{feff}');
        if waits_for_an_else && first_word(line).is_some_and(|word| word != "else") {
            skipped = run(repl, &mut input);
        }
        if repl.has_quit {
            return Ok(());
        }
        if let Some(lines) =
            skipped.as_mut().filter(|lines| lines.has_open_brackets() || belongs_to_a_broken_block(line))
        {
            lines.push(line);
            waits_for_an_else = false;
            continue;
        }
        skipped = None;
        input.push(line);
        let is_open = input.are_open();
        waits_for_an_else = !is_open && input.may_take_an_else();
        if !is_open && !waits_for_an_else {
            skipped = run(repl, &mut input);
        }
        if repl.has_quit {
            return Ok(());
        }
    }
    repl.take(&input.take());
    Ok(())
}

/// Runs an input. After a syntax error it gives a place for the lines to skip.
fn run(repl: &mut Repl, input: &mut Lines) -> Option<Lines> {
    let is_broken = input.may_hide_a_block() && input.have_a_syntax_error();
    repl.take(&input.take());
    is_broken.then(Lines::default)
}
