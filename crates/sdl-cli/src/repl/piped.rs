//! Reads inputs from a pipe or a file, where nobody sees an error before the next line comes.

use std::io::{self, BufRead};

use super::Repl;
use super::lines::{Lines, first_word};

enum State {
    /// The lines of an input are being gathered.
    Gathering,
    /// The input may be whole, but goes on if the next line starts with `else`.
    AwaitingElse,
    /// The last input had a syntax error, which may have hidden the brace of a block. These lines have been skipped,
    /// since the body of that block must not run on its own.
    Skipping(Lines),
}

pub fn read(repl: &mut Repl) -> io::Result<()> {
    let mut input = Lines::default();
    let mut state = State::Gathering;
    for line in io::stdin().lock().lines() {
        let line = line?;
        let line = line.trim_start_matches('\u{feff}');
        let follows_an_if = matches!(state, State::AwaitingElse) && first_word(line).is_some_and(|word| word != "else");
        if follows_an_if && !input.are_unfinished() {
            state = enter(repl, &mut input);
            if repl.has_quit {
                return Ok(());
            }
        }
        if let State::Skipping(skipped) = &mut state
            && (skipped.has_open_brackets() || looks_like_part_of_a_block(line))
        {
            skipped.push(line);
            continue;
        }
        input.push(line);
        // This order spares a long chain of `else if` from being parsed again after each of its arms.
        state = if input.may_take_an_else() {
            State::AwaitingElse
        } else if input.are_unfinished() {
            State::Gathering
        } else {
            enter(repl, &mut input)
        };
        if repl.has_quit {
            return Ok(());
        }
    }
    repl.enter(&input.take());
    Ok(())
}

/// Runs the input, and gives the state after it.
fn enter(repl: &mut Repl, input: &mut Lines) -> State {
    let may_hide_a_block = !input.end_in_a_semicolon() && input.have_a_syntax_error();
    repl.enter(&input.take());
    if may_hide_a_block { State::Skipping(Lines::default()) } else { State::Gathering }
}

fn looks_like_part_of_a_block(line: &str) -> bool {
    line.starts_with([' ', '\t', '{', '}', ')', ']']) || matches!(first_word(line), Some("else") | None)
}
