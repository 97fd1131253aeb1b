//! Checkpoints, forks and rewinding.

use std::sync::mpsc::channel;

use sdl::{Engine, Run, Settings, Status};

use crate::{assert_fails, assert_fails_at, start};

const RANDOM: &str = "scenario(step = 100 ms); let bull = create MechanicalBull(aggressiveness = 9); let total = 0.0;
    every 1 s { total += uniform(0, 1); print(time); create SimpleEntity(velocity = (normal(0 m/s, 1 m/s), 0)); }";

fn state_at(run: &mut Run, seconds: f64) -> (Option<u128>, f64) {
    run.advance_to(seconds).unwrap();
    (run.digest(), run.eval("total").unwrap())
}

#[test]
fn a_checkpoint_can_be_restored_again_and_again_and_the_sink_stays() {
    let mut run = start(RANDOM);
    run.advance_to(4.0).unwrap();
    let checkpoint = run.checkpoint();
    let (sender, lines) = channel();
    run.on_print(move |line| sender.send(line.to_owned()).unwrap());
    let state = state_at(&mut run, 6.0);
    for _ in 0..2 {
        run.eval::<()>("let total = 1.5; stop;").unwrap();
        run.restore(&checkpoint);
        assert_eq!((run.time(), run.status()), (4.0, Status::Running));
        assert_eq!(state_at(&mut run, 6.0), state);
    }
    assert_eq!(state_at(&mut checkpoint.fork(), 6.0), state);
    assert_eq!(lines.try_iter().collect::<Vec<_>>(), ["5 s", "6 s"].repeat(3));
}

#[test]
fn a_fork_goes_its_own_way() {
    let mut run = start(RANDOM);
    let mut fork = run.fork();
    fork.eval::<()>("bull.aggressiveness = 1;").unwrap();
    run.fork().canceller().cancel();
    assert_ne!(state_at(&mut fork, 3.0), state_at(&mut run, 3.0));
    assert_eq!(state_at(&mut run, 5.0), state_at(&mut start(RANDOM), 5.0));
}

#[test]
fn a_rewind_is_silent_keeps_earlier_inputs_and_drops_later_ones() {
    let mut run = start(RANDOM);
    run.eval::<()>("wait 4 s; total += uniform(0, 9);").unwrap();
    run.set(run.objects()[0], "meanness", "high").unwrap();
    let state = state_at(&mut run, 10.0);
    run.eval::<()>("let late = 1;").unwrap();
    run.take_output();
    assert_eq!(run.rewind_to(4.0).unwrap(), 1);
    assert_eq!((run.time(), run.take_output()), (4.0, String::new()));
    assert_fails_at(run.eval::<i64>("late"), "<eval>:1:1", "there is no variable `late`");
    assert_eq!(state_at(&mut run, 10.0), state);
}

#[test]
fn a_run_that_has_ended_can_be_rewound() {
    let mut run = start("scenario(duration = 3 s); at 2 s { print([1][count(Object) + 1]); }");
    assert_fails_at(run.finish(), "test.sdl:1:42", "index 1 is out of range");
    run.rewind_to(1.0).unwrap();
    run.cancel_task(run.tasks()[0].number).unwrap();
    assert_eq!(run.finish().unwrap(), Status::Ended(sdl::Ending::Duration));
}

#[test]
fn a_rewind_needs_a_journal_and_a_time_that_has_been() {
    for time in [-1.0, 1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_fails(start("").rewind_to(time), "cannot rewind");
    }
    let mut run = Engine::new().compile("", "").unwrap().start(Settings::default()).unwrap();
    assert_fails(run.rewind_to(0.0), "only a run with a journal can be rewound");
    assert_fails(run.journal(), "no journal");
}
