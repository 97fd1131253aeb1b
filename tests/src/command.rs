//! Builds the `sdl` command, and runs it with a time-out.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use crate::repository;

/// Only a hang takes this long, however busy the machine is.
pub const TIME_OUT: Duration = Duration::from_secs(60);

/// What came of running the command.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self
    }

    /// Asserts the whole of standard output.
    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert_eq!(self.stdout, text, "{}", self.stderr);
        self
    }

    /// Asserts that standard error holds this text.
    #[track_caller]
    pub fn tells(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "standard error lacks {text:?}:\n{}", self.stderr);
        self
    }

    /// Asserts that there is just one error, that it stands at `place`, and that its message holds `message`.
    ///
    /// A place is `FILE:LINE:COLUMN`. It is empty for an error that has none, such as a wrong option.
    #[track_caller]
    pub fn reports(&self, place: &str, message: &str) -> &Self {
        let is_reported = matches!(&self.reported()[..], [error] if error.is(place, message));
        assert!(is_reported, "expected one error, at {place:?} and with {message:?}:\n{}", self.stderr);
        self
    }

    /// How many errors were reported.
    pub fn errors(&self) -> usize {
        self.reported().len()
    }

    /// The errors on standard error, in order.
    pub fn reported(&self) -> Vec<Reported> {
        let mut errors = Vec::new();
        let mut lines = self.stderr.lines().peekable();
        while let Some(line) = lines.next() {
            let Some(message) = line.strip_prefix("error: ") else { continue };
            let place = lines.peek().and_then(|next| next.trim().strip_prefix("╭─[ ")?.strip_suffix(" ]"));
            errors.push(Reported { place: place.unwrap_or_default().to_owned(), message: message.to_owned() });
        }
        errors
    }
}

/// An error as the command shows it.
#[derive(Debug)]
pub struct Reported {
    /// `FILE:LINE:COLUMN`, or empty if the error has no place.
    pub place: String,
    pub message: String,
}

impl Reported {
    /// Whether it stands at `place`, and its message holds `message`.
    pub fn is(&self, place: &str, message: &str) -> bool {
        self.place == place && self.message.contains(message)
    }
}

/// Runs `sdl` in `folder`, with `input` on standard input.
pub fn run(folder: &Path, arguments: &[&str], input: &[u8]) -> Outcome {
    Running::start(folder, arguments, input, false).finish()
}

/// The same, with standard error among standard output, as a terminal shows them.
pub fn run_merged(folder: &Path, arguments: &[&str], input: &[u8]) -> Outcome {
    Running::start(folder, arguments, input, true).finish()
}

/// Sends Ctrl-C once there is something on standard output, which shows that the script has started.
#[cfg(unix)]
pub fn interrupt(folder: &Path, arguments: &[&str]) -> Outcome {
    let running = Running::start(folder, arguments, b"", false);
    let start = Instant::now();
    while running.stdout.metadata().is_ok_and(|file| file.len() == 0) && start.elapsed() < TIME_OUT {
        thread::sleep(Duration::from_millis(1));
    }
    signal(&running.child, "INT");
    running.finish()
}

/// Sends a process the signal of this name, such as `INT`.
#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    let status = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
    assert!(status.expect("there is a shell").success(), "cannot send SIG{name}");
}

/// The command at work. Its streams are files, because with pipes one side could block while it waits for the other.
struct Running {
    child: Child,
    stdout: File,
    stderr: File,
}

impl Running {
    fn start(folder: &Path, arguments: &[&str], input: &[u8], is_merged: bool) -> Self {
        let new_file = || tempfile::tempfile().expect("a temporary file can be made");
        let share = |file: &File| file.try_clone().expect("a file can be shared");
        let mut stdin = new_file();
        stdin.write_all(input).expect("the input can be written");
        stdin.rewind().expect("a file can be rewound");
        let stdout = new_file();
        let stderr = new_file();

        let mut command = Command::new(binary());
        command.current_dir(folder).args(arguments).stdin(stdin).stdout(share(&stdout));
        command.stderr(share(if is_merged { &stdout } else { &stderr }));
        Self { child: command.spawn().expect("sdl starts"), stdout, stderr }
    }

    fn finish(mut self) -> Outcome {
        let read = |mut file: File| {
            file.rewind().expect("a file can be rewound");
            io::read_to_string(file).expect("the output is UTF-8")
        };
        let status = wait(&mut self.child);
        Outcome { status, stdout: read(self.stdout), stderr: read(self.stderr) }
    }
}

/// Gives the exit status, or kills the process and panics after [`TIME_OUT`].
pub fn wait(child: &mut Child) -> Option<i32> {
    let start = Instant::now();
    while start.elapsed() < TIME_OUT {
        if let Some(status) = child.try_wait().expect("the process can be waited for") {
            return status.code();
        }
        thread::sleep(Duration::from_millis(1));
    }
    _ = child.kill().and_then(|()| child.wait());
    panic!("no answer in {TIME_OUT:?}");
}

/// The path of an up-to-date `sdl`. Cargo builds a binary only for the tests of its own package, so this asks for it.
///
/// `SDL_BINARY` names another to test in its place, such as an installed one.
pub fn binary() -> &'static Path {
    // A failure is kept too, so that each test reports it without building again.
    static BINARY: LazyLock<Result<PathBuf, String>> = LazyLock::new(build);
    BINARY.as_ref().unwrap_or_else(|failure| panic!("cannot build sdl: {failure}"))
}

/// The path of an up-to-date shared library of the workspace, by the name of its target.
pub fn library(name: &str) -> PathBuf {
    artifact(name, |message| message["filenames"][0].as_str())
        .unwrap_or_else(|why| panic!("cannot build {name}: {why}"))
}

fn build() -> Result<PathBuf, String> {
    match std::env::var_os("SDL_BINARY") {
        Some(binary) => std::fs::canonicalize(binary).map_err(|why| format!("SDL_BINARY: {why}")),
        None => artifact("sdl", |message| message["executable"].as_str()),
    }
}

/// Builds the workspace, and gives the file that `file` picks from Cargo's message about a target.
fn artifact(target: &str, file: fn(&serde_json::Value) -> Option<&str>) -> Result<PathBuf, String> {
    static BUILT: LazyLock<io::Result<Output>> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        // `--workspace --examples` selects the features that `cargo test --workspace` does, so nothing is rebuilt.
        cargo.args(["build", "--workspace", "--examples", "--lib", "--bin=sdl"]);
        cargo.arg("--message-format=json-render-diagnostics");
        if !cfg!(debug_assertions) {
            cargo.arg("--release");
        }
        cargo.current_dir(repository::root()).stdin(Stdio::null()).output()
    });
    let output = BUILT.as_ref().map_err(|why| why.to_string())?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    messages
        .map_while(Result::ok)
        .filter(|message| message["target"]["name"] == target)
        .find_map(|message| file(&message).map(PathBuf::from))
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
}
