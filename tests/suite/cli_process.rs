//! `sdl run` as a process: closed pipes and signals.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use sdl_tests::command::{self, Outcome, TIME_OUT};

/// One prints as time passes, and the other within a single instant.
const ENDLESS_PRINTERS: [&str; 2] =
    ["scenario(duration = 1000000 h); every 10 ms { print(\"tick\"); }", "while true { print(\"tick\"); }"];

/// Returns once the script has printed a line, and so is sure to be running.
fn start(script: &str) -> (Child, BufReader<ChildStdout>) {
    let mut command = Command::new(command::binary());
    let mut child = command.args(["run", "-e", script]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(stdout.read_line(&mut String::new()).map(|_| stdout)));
    let started = receiver.recv_timeout(TIME_OUT).inspect_err(|_| _ = child.kill());
    (child, started.expect("the script prints").unwrap())
}

fn finish(mut child: Child) -> Outcome {
    let status = command::wait(&mut child);
    Outcome { status, stdout: String::new(), stderr: io::read_to_string(child.stderr.take().unwrap()).unwrap() }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    for script in ENDLESS_PRINTERS {
        let (child, stdout) = start(script);
        drop(stdout);
        assert_eq!(finish(child).exits(0).stderr, "");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_a_summary_and_130() {
    for script in ENDLESS_PRINTERS {
        let (child, stdout) = start(script);
        let signalled = Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
        let printed = thread::spawn(|| io::read_to_string(stdout));
        assert_eq!(finish(child).exits(130).tells("interrupted").errors(), 0);
        assert!(signalled.unwrap().success());
        assert!(printed.join().unwrap().unwrap().ends_with("tick\n"), "the last line is whole");
    }
}
