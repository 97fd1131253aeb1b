//! Runs a process with bounds on its time and on how much of its output is kept.
//!
//! Each scenario has a process of its own, so that even a model library that crashes or hangs ends only that one.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::signals;

/// A run shows only its first reports, so it takes enormous messages to pass this.
pub const MOST_STDERR_BYTES: usize = 16 << 20;

/// Most scenarios end in a few milliseconds, so a longer pause between looks would slow a suite down.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A pipe closes with its process, unless a library has started another that keeps it open.
const PIPE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Outcome {
    pub end: End,
    pub stdout: Captured,
    pub stderr: Captured,
}

pub enum End {
    Exited(ExitStatus),
    TimedOut,
    Interrupted,
}

/// The start of what a process has written to a stream.
pub struct Captured {
    pub text: String,
    pub is_cut_short: bool,
}

pub fn run(command: &mut Command, timeout_seconds: f64, most_stdout_bytes: usize) -> io::Result<Outcome> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let outcome = watch(&mut child, timeout_seconds, most_stdout_bytes);
    if outcome.is_err() {
        stop(&mut child);
    }
    outcome
}

fn watch(child: &mut Child, timeout_seconds: f64, most_stdout_bytes: usize) -> io::Result<Outcome> {
    let stdout = capture(child.stdout.take().expect("it is piped"), most_stdout_bytes)?;
    let stderr = capture(child.stderr.take().expect("it is piped"), MOST_STDERR_BYTES)?;
    let end = wait(child, timeout_seconds)?;
    let collect = |stream: Receiver<io::Result<Captured>>| {
        stream.recv_timeout(PIPE_PATIENCE).map_err(|_| io::Error::other("its output stays open after its end"))?
    };
    Ok(Outcome { end, stdout: collect(stdout)?, stderr: collect(stderr)? })
}

fn wait(child: &mut Child, timeout_seconds: f64) -> io::Result<End> {
    let start = Instant::now();
    loop {
        if signals::is_interrupted() {
            stop(child);
            return Ok(End::Interrupted);
        }
        if let Some(status) = child.try_wait()? {
            return Ok(End::Exited(status));
        }
        if start.elapsed().as_secs_f64() > timeout_seconds {
            stop(child);
            return Ok(End::TimedOut);
        }
        thread::sleep(POLL_INTERVAL);
    }
}

fn stop(child: &mut Child) {
    _ = child.kill().and_then(|()| child.wait());
}

fn capture(stream: impl Read + Send + 'static, most_bytes: usize) -> io::Result<Receiver<io::Result<Captured>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || _ = sender.send(read_start(stream, most_bytes)))?;
    Ok(receiver)
}

fn read_start(mut stream: impl Read, most_bytes: usize) -> io::Result<Captured> {
    let mut kept = Vec::new();
    stream.by_ref().take(most_bytes as u64).read_to_end(&mut kept)?;
    // The rest is read too, since a full pipe would block the process and a closed one would end it.
    let dropped_bytes = io::copy(&mut stream, &mut io::sink())?;
    Ok(Captured { text: String::from_utf8_lossy(&kept).into_owned(), is_cut_short: dropped_bytes > 0 })
}
