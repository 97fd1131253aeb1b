//! Standard output, which carries only results, and standard error, which carries all else.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::Exit;

struct Output {
    buffer: BufWriter<Stdout>,
    is_terminal: bool,
    /// The first error in writing. Nothing is written after it.
    failure: Option<io::Error>,
}

static OUTPUT: LazyLock<Mutex<Output>> = LazyLock::new(|| {
    Mutex::new(Output { buffer: BufWriter::new(io::stdout()), is_terminal: io::stdout().is_terminal(), failure: None })
});

static PROGRESS: OnceLock<ProgressBar> = OnceLock::new();

/// Writes a line to standard output, and says whether that still takes lines.
pub fn print(line: impl Display) -> bool {
    write(format!("{line}\n").as_bytes())
}

/// The same, for any bytes.
pub fn write(bytes: &[u8]) -> bool {
    let mut output = output();
    if !output.is_terminal {
        return output.attempt(|buffer| buffer.write_all(bytes));
    }
    without_progress(|| output.attempt(|buffer| buffer.write_all(bytes).and_then(|()| buffer.flush())))
}

/// Writes a line to standard error, after all that was printed before it.
pub fn tell(line: impl Display) {
    flush();
    without_progress(|| _ = writeln!(io::stderr().lock(), "{line}"));
}

pub fn warn(message: impl Display) {
    tell(format_args!("{}: {}\n", sdl::Severity::Warning, sdl::printable(&message.to_string())));
}

/// Starts the command's one progress bar, if standard error is a terminal. It shows once it is first moved.
pub fn progress(length: Option<u64>, template: &str) -> Option<&'static ProgressBar> {
    if !io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template(template).ok()?;
    Some(PROGRESS.get_or_init(|| ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr()).with_style(style)))
}

pub fn end_progress() {
    if let Some(bar) = PROGRESS.get() {
        bar.finish_and_clear();
    }
}

/// Hides the progress bar while something is written, so that the two do not mix on the screen.
fn without_progress<R>(write: impl FnOnce() -> R) -> R {
    match PROGRESS.get() {
        Some(bar) if bar.position() > 0 && !bar.is_finished() => bar.suspend(write),
        _ => write(),
    }
}

pub fn report(diagnostic: &sdl::Diagnostic) {
    tell(format_args!("{}\n", if is_coloured() { diagnostic.coloured() } else { diagnostic.to_string() }));
}

pub fn report_each(diagnostics: &[sdl::Diagnostic]) {
    for diagnostic in diagnostics {
        report(diagnostic);
    }
}

pub fn report_all(error: &sdl::Error) {
    report_each(error.diagnostics());
}

pub fn is_coloured() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Flushes standard output, and says whether it still takes lines.
pub fn flush() -> bool {
    output().attempt(BufWriter::flush)
}

/// Gives the final exit status, which a failure to write makes an error. A pipe that `head` has closed changes nothing.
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
