//! More text in a live run.

use sdl::{Dimension, Ending, ErrorKind, Status, Value};

use crate::{assert_fails, assert_fails_at, start};

#[test]
fn it_gives_the_value_of_the_last_expression() {
    let mut run = start("let n = 2;");
    assert_eq!(run.eval::<Vec<i64>>("let m = n + 1; [n, m]").unwrap(), [2, 3]);
    assert_eq!(run.evaluate("", "36 km/h").unwrap(), Some(Value::Quantity(10.0, Dimension::SPEED)));
    assert_eq!(run.evaluate("", "fn f() -> Int { return m; }").unwrap(), None);
    assert_eq!(run.eval::<i64>("let m = 9; f()").unwrap(), 3);
    assert_fails(run.eval::<String>("n"), "does not fit");
    assert_fails(run.eval::<u32>("-1"), "does not fit");
    assert_fails(run.eval::<i64>(""), "does not fit");
}

#[test]
fn time_passes_while_it_waits() {
    let mut run = start("scenario(step = 1 s); every 1 s { print(time); }");
    assert_eq!(run.eval::<f64>("wait 2 s; time").unwrap(), 2.0);
    run.eval::<()>("spawn { wait 9 s; };").unwrap();
    assert_eq!((run.time(), run.take_output()), (2.0, "0 s\n1 s\n2 s\n".into()));
}

#[test]
fn a_wait_without_end_is_given_up() {
    let mut run = start("scenario(step = 1 min);");
    assert_fails_at(run.eval::<()>("wait until false;"), "<eval>:1:1", "it has waited for 24 h");
    assert_eq!((run.status(), run.tasks().len()), (Status::Running, 0));
}

#[test]
fn refused_text_leaves_nothing_and_failed_text_keeps_its_effects() {
    let mut run = start("let n = 0;");
    assert_eq!(run.eval::<()>("let m = 1; n = 1; nonsense;").unwrap_err().kind(), ErrorKind::Refused);
    assert_fails_at(run.eval::<i64>("m"), "<eval>:1:1", "there is no variable `m`");
    assert_eq!(run.eval::<()>("n += 2; [1][n];").unwrap_err().kind(), ErrorKind::RunTime);
    assert_eq!(run.eval::<i64>("[1][n]").unwrap_err().kind(), ErrorKind::RunTime);
    assert_eq!((run.eval::<i64>("n").unwrap(), run.advance_steps(1).unwrap()), (2, Status::Running));
}

#[test]
fn a_run_that_has_ended_answers_but_cannot_wait() {
    let mut run = start("scenario(duration = 1 s); let n = 4;");
    assert_fails(run.eval::<()>("wait 2 s;"), "has ended");
    assert_eq!(run.eval::<i64>("n += 1; n").unwrap(), 5);
    assert_fails(run.eval::<()>("wait 1 s;"), "has ended");
    assert_eq!((run.status(), run.time()), (Status::Ended(Ending::Duration), 1.0));
}

#[test]
fn reads_leave_nothing_behind() {
    let source = "let bull = create MechanicalBull();";
    let mut run = start(source);
    let mut unread = start(source);
    for _ in 0..100 {
        assert_eq!(run.eval::<f64>("bull.aggressiveness").unwrap(), 1.0);
    }
    let next = |run: &mut sdl::Run| {
        let draw = run.eval::<f64>("spawn { wait 1 s; }; uniform(0, 1)").unwrap();
        (draw, run.tasks()[0].number, run.journal().unwrap().to_string())
    };
    assert_eq!(next(&mut run), next(&mut unread));
}
