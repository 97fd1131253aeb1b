//! `--realtime`. A busy machine can make any run slow, so only lower bounds on the wall time are asserted.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use sdl_tests::command;
use sdl_tests::folder::Folder;

#[test]
fn a_paced_run_takes_its_time_and_gives_the_same_result() {
    // The command is built first, so that the build is not counted as time that the run took.
    command::binary();
    // The first script has an object that steps. In the second nothing moves, so the clock could skip ahead.
    for script in ["create MechanicalBull(); every 100 ms { print(time); }", "wait 1 h;"] {
        let folder = Folder::with(&[("a.sdl", script)]);
        for (until, factor, least_ms) in [("300ms", "", 300), ("2s", "10", 200), ("100ms", "0.5", 200)] {
            let run = format!("run a.sdl --digest --until {until}");
            let start = Instant::now();
            let paced = folder.sdl(&format!("{run} --realtime {factor}"));
            assert!(start.elapsed() >= Duration::from_millis(least_ms), "{script} for {until}");
            paced.exits(0).prints(&folder.sdl(&run).stdout);
        }
    }
}

#[test]
fn a_run_that_falls_behind_warns_once() {
    // The run is delayed by a full pipe, because no amount of work is sure to be too slow on every machine.
    let script = "for i in 0..3 { wait 10 ms; for j in 0..20000 { print(\"enough to fill a pipe\"); } } wait 20 ms;";
    let mut sdl = Command::new(command::binary());
    sdl.args(["run", "-e", script, "--realtime"]).stdout(Stdio::piped());
    let mut child = sdl.stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    std::thread::sleep(Duration::from_millis(300));
    let told = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert_eq!(told.matches("fallen behind").count(), 1, "{told}");
}

#[test]
fn the_factor_is_a_number_above_zero() {
    let folder = Folder::with(&[("a.sdl", "")]);
    for options in ["a.sdl --realtime 0", "a.sdl --realtime=-1", "a.sdl --realtime inf", "--realtime a.sdl"] {
        folder.sdl(&format!("run {options}")).exits(2).tells("a number above 0");
    }
}
