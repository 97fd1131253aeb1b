//! Standard output, which carries only results, and standard error, which carries all else.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::Exit;

struct Output {
    buffer: BufWriter<Stdout>,
    is_terminal: bool,
    /// After one, nothing more is written.
    failure: Option<io::Error>,
}

static OUTPUT: LazyLock<Mutex<Output>> = LazyLock::new(|| {
    Mutex::new(Output { buffer: BufWriter::new(io::stdout()), is_terminal: io::stdout().is_terminal(), failure: None })
});

/// Writes a line to standard output, and says whether that still takes lines.
pub fn print(line: impl Display) -> bool {
    let mut output = output();
    let is_terminal = output.is_terminal;
    output.attempt(|buffer| writeln!(buffer, "{line}").and_then(|()| if is_terminal { buffer.flush() } else { Ok(()) }))
}

/// Writes a line to standard error, after all that was printed before it.
pub fn tell(line: impl Display) {
    flush();
    _ = writeln!(io::stderr().lock(), "{line}");
}

pub fn report(diagnostic: &sdl::Diagnostic) {
    tell(format_args!("{}\n", if is_coloured() { diagnostic.coloured() } else { diagnostic.to_string() }));
}

pub fn is_coloured() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Says whether standard output still takes lines.
pub fn flush() -> bool {
    output().attempt(BufWriter::flush)
}

/// Gives the final exit status. A reader that has had enough, as `head` has, is no failure, and hides none.
pub fn close(exit: Exit) -> Exit {
    flush();
    match output().failure.take() {
        None => exit,
        Some(failure) if failure.kind() == ErrorKind::BrokenPipe => exit,
        Some(failure) => {
            _ = writeln!(io::stderr(), "error: cannot write to standard output: {failure}");
            Exit::RunTimeError
        }
    }
}

fn output() -> MutexGuard<'static, Output> {
    OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output {
    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) -> bool {
        if self.failure.is_none() {
            self.failure = write(&mut self.buffer).err();
        }
        self.failure.is_none()
    }
}
