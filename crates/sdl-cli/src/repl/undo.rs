//! `:undo`, which takes back the newest input or command that changed the run.

use sdl::{Error, Fault};
use sdl_host::internal::{Mark, go_back_to, mark_of};

use super::Repl;
use crate::console;
use crate::summary::time;

/// The session as it was before an input or a command.
pub struct Before {
    mark: Mark,
    accepted_count: usize,
    /// The first line of what was entered.
    line: String,
}

impl Repl {
    /// Does what a line asks for, and remembers how to take that back.
    pub(super) fn undoably(
        &mut self,
        line: &str,
        act: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let line = line.lines().next().unwrap_or_default().into();
        let before = Before { mark: mark_of(&mut self.run)?, accepted_count: self.accepted.len(), line };
        let result = act(self);
        let now = mark_of(&mut self.run)?;
        self.undoable.push(before);
        // This leaves out what has changed nothing, and what a rewind has already taken back.
        while self.undoable.pop_if(|before| before.mark >= now).is_some() {}
        result
    }

    pub(super) fn undo(&mut self) -> Result<(), Error> {
        let Some(before) = self.undoable.pop() else { return Err(Fault::from("there is nothing to undo").into()) };
        go_back_to(&mut self.run, before.mark)?;
        self.accepted.truncate(before.accepted_count);
        console::tell(format_args!("undid `{}`; the time is {}", sdl::printable(&before.line), time(self.run.time())));
        Ok(())
    }
}
