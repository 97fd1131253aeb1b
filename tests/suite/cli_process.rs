//! `sdl run` as a process: closed pipes and signals.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use sdl_tests::command::{self, Outcome, TIME_OUT};
use sdl_tests::folder::Folder;

use crate::harness::junit_cases;

/// One prints as time passes, and the other within a single instant.
const ENDLESS_PRINTERS: [&str; 2] =
    ["scenario(duration = 1000000 h); every 10 ms { print(\"tick\"); }", "while true { print(\"tick\"); }"];

/// Returns once the script has printed a line, and so is sure to be running.
fn start(script: &str) -> (Child, BufReader<ChildStdout>) {
    start_in(&std::env::temp_dir(), &["run", "-e", script])
}

fn start_in(folder: &Path, arguments: &[&str]) -> (Child, BufReader<ChildStdout>) {
    let mut command = Command::new(command::binary());
    command.current_dir(folder).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(stdout.read_line(&mut String::new()).map(|_| stdout)));
    let Ok(stdout) = receiver.recv_timeout(TIME_OUT) else {
        _ = child.kill();
        _ = child.wait();
        panic!("the script has printed nothing in {TIME_OUT:?}");
    };
    (child, stdout.unwrap())
}

fn finish(mut child: Child) -> Outcome {
    let status = command::wait(&mut child);
    Outcome { status, stdout: String::new(), stderr: io::read_to_string(child.stderr.take().unwrap()).unwrap() }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_is_no_pass() {
    for script in ENDLESS_PRINTERS {
        let (child, stdout) = start(script);
        drop(stdout);
        assert_eq!(finish(child).exits(141).stderr, "");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_a_summary_and_130() {
    for script in ENDLESS_PRINTERS {
        let (child, stdout) = start(script);
        command::signal(&child, "INT");
        let printed = thread::spawn(|| io::read_to_string(stdout));
        assert_eq!(finish(child).exits(130).tells("interrupted").errors(), 0);

        assert!(printed.join().unwrap().unwrap().ends_with("tick\n"), "the last line is whole");
    }
}

#[test]
fn with_no_reader_the_files_are_still_finished() {
    let script = "for i in 0..50000 { print(\"enough to fill a pipe\"); } wait 1 s; expect false, \"late\";";
    let folder = Folder::with(&[("a.sdl", script), ("b.sdl", "expect true;")]);
    let (child, stdout) = start_in(folder.path(), &["run", "a.sdl", "--junit", "j.xml"]);
    drop(stdout);
    finish(child).exits(1);
    assert_eq!(junit_cases(&folder.read("j.xml")), ["a.sdl: failure: at 1 s, late"]);

    let (child, stdout) = start_in(folder.path(), &["sweep", "b.sdl", "--seeds", "5000", "--junit", "j.xml"]);
    drop(stdout);
    finish(child).exits(0);
    assert_eq!(junit_cases(&folder.read("j.xml")).len(), 5000);

    let (child, stdout) = start_in(folder.path(), &["sweep", "b.sdl", "--seeds", "99999999999"]);
    drop(stdout);
    finish(child).exits(141);
}

#[cfg(unix)]
#[test]
fn each_signal_that_ends_a_job_leaves_whole_files() {
    let script = "scenario(duration = 1000000 h); record now = time; every 10 ms { print(\"tick\"); }";
    for signal in ["INT", "TERM", "HUP"] {
        // Under `nohup` a hang-up is ignored, and the command inherits that from these tests.
        if signal == "HUP" && Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success() {
            continue;
        }
        let folder = Folder::with(&[("a.sdl", script)]);
        let arguments = ["run", "a.sdl", "--csv", "r.csv", "--journal", "r.json", "--junit", "j.xml"];
        let (child, stdout) = start_in(folder.path(), &arguments);
        command::signal(&child, signal);
        thread::spawn(|| io::read_to_string(stdout));
        finish(child).exits(130);
        assert!(folder.read("r.csv").starts_with("time,now\n0.0,0.0\n") && folder.read("r.csv").ends_with('\n'));
        assert_eq!(junit_cases(&folder.read("j.xml")), ["a.sdl: error: interrupted"]);
        folder.sdl("replay r.json").tells("verified");
    }
}

#[test]
fn a_paced_run_writes_its_rows_as_it_goes() {
    let script = r#"scenario(duration = 1 h); record now = time; log("laps", {n = 1}); at 30 ms { print("on"); }"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    let (mut child, _stdout) = start_in(folder.path(), &["run", "a.sdl", "--realtime", "--csv", "r.csv", "--log", "."]);
    let files = [folder.read("r.csv"), folder.read("laps.csv")];
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(files[0].starts_with("time,now\n0.0,0.0\n0.01,0.01\n"), "{files:?}");
    assert_eq!(files[1], "time,n\n0.0,1\n");
}
