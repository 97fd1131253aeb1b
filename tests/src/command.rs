//! Builds the `sdl` command, and runs it with a time-out.

use std::fs::File;
use std::io::{Read, Seek, Write};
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

    /// How many errors were reported.
    pub fn errors(&self) -> usize {
        self.stderr.lines().filter(|line| line.starts_with("error:")).count()
    }
}

/// Runs `sdl` in `folder`, with `input` on standard input.
pub fn run(folder: &Path, arguments: &[&str], input: &[u8]) -> Outcome {
    run_with(folder, arguments, input, false, |_, _| ())
}

/// The same, with standard error among standard output, as a terminal shows them.
pub fn run_merged(folder: &Path, arguments: &[&str], input: &[u8]) -> Outcome {
    run_with(folder, arguments, input, true, |_, _| ())
}

fn run_with(folder: &Path, arguments: &[&str], input: &[u8], is_merged: bool, meanwhile: fn(&Child, &File)) -> Outcome {
    // Files and not pipes, so that neither side ever waits for the other.
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().expect("a temporary file can be made"));
    stdin.write_all(input).and_then(|()| stdin.rewind()).expect("the input can be written");
    let [child_stdout, child_stderr] = [&stdout, if is_merged { &stdout } else { &stderr }]
        .map(|file| file.try_clone().expect("a file can be shared"));
    let mut command = Command::new(binary());
    command.current_dir(folder).args(arguments).stdin(stdin).stdout(child_stdout).stderr(child_stderr);
    let mut child = command.spawn().expect("sdl starts");
    meanwhile(&child, &stdout);
    let status = wait(&mut child);
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        let mut text = String::new();
        file.rewind().and_then(|()| file.read_to_string(&mut text)).expect("the output is UTF-8");
        text
    });
    Outcome { status, stdout, stderr }
}

/// Sends Ctrl-C once there is something on standard output, and so the command is sure to be at work.
#[cfg(unix)]
pub fn interrupt(folder: &Path, arguments: &[&str]) -> Outcome {
    run_with(folder, arguments, b"", false, |child, stdout| {
        let start = Instant::now();
        while stdout.metadata().is_ok_and(|file| file.len() == 0) && start.elapsed() < TIME_OUT {
            thread::sleep(Duration::from_millis(1));
        }
        _ = Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    })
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

fn artifact(target: &str, file: fn(&serde_json::Value) -> Option<&str>) -> Result<PathBuf, String> {
    static BUILT: LazyLock<std::io::Result<Output>> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        // `--workspace --examples` selects the features that `cargo test --workspace` does, so no dependency is rebuilt.
        cargo.args(["build", "--workspace", "--examples", "--lib", "--bin=sdl"]);
        cargo.arg("--message-format=json-render-diagnostics").args((!cfg!(debug_assertions)).then_some("--release"));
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
