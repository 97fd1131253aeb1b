//! Events, output and other threads.

use std::sync::mpsc::channel;
use std::thread;

use sdl::{Ending, Engine, Event, Settings, Severity, Status};

use crate::start;

#[test]
fn events_come_in_the_order_in_which_they_happen() {
    let source = r#"scenario(step = 1 s); let b = create MechanicalBull(meanness = "low", heading = 1 rad);
        print("hello"); wait 1 s; log("t", {n = 1}); expect false; destroy b;"#;
    let mut run = Engine::new().compile("e.sdl", source).unwrap().prepare(Settings::default()).unwrap();
    let (sender, events) = channel();
    run.subscribe(move |world, event| {
        let time = world.time();
        let text = match event {
            Event::Created { type_name, params, place, .. } => {
                let names: Vec<_> = params.iter().map(|(name, _)| name).collect();
                format!("{type_name} {names:?} {:?}", place.as_ref().map(sdl::Place::file))
            }
            Event::Printed { line, .. } => line.to_string(),
            Event::Advancing { to, .. } => format!("to {to}"),
            Event::Logged { table, row, .. } => format!("{table} {row}"),
            Event::Reported(diagnostic) => diagnostic.severity().to_string(),
            Event::Destroyed(object) => format!("destroyed {}", object.number()),
            _ => unreachable!(),
        };
        sender.send(format!("{time}: {text}")).unwrap();
    });
    run.finish().unwrap();
    run.create("Object", sdl::params![]).unwrap();
    let expected = [
        r#"0: MechanicalBull ["meanness", "heading"] Some("e.sdl")"#,
        "0: hello",
        "0: to 1",
        "1: t {n = 1}",
        "1: failure",
        "1: destroyed 1",
        "1: Object [] None",
    ];
    assert_eq!(events.try_iter().collect::<Vec<_>>(), expected);
    assert_eq!(run.take_diagnostics()[0].severity(), Severity::Failure);
}

#[test]
fn a_sink_takes_the_place_of_the_kept_output() {
    let mut run = start("print(1); wait 1 s; print(2);");
    let (sender, lines) = channel();
    run.on_print(move |line| sender.send(line.to_owned()).unwrap());
    run.finish().unwrap();
    assert_eq!((run.take_output(), lines.try_iter().collect()), ("1\n".to_owned(), vec!["2".to_owned()]));
}

#[test]
fn kept_output_is_bounded_and_says_where_it_was_cut() {
    // The first line shifts the others, so that the limit falls on each byte of a three-byte character in turn.
    for lead in ["", "a", "aa"] {
        let source = r#"let t = "€"; for i in 0..14 { t = t + t; } print(lead); for i in 0..350 { print(t); }"#;
        let mut run = start(&format!("let lead = \"{lead}\"; {source}"));
        let output = run.take_output();
        assert!(output.len().abs_diff(16 << 20) < 100 && output.ends_with("€\n[the rest of the output is dropped]\n"));
        run.eval::<()>("print(1);").unwrap();
        assert_eq!(run.take_output(), "1\n");
    }
}

#[test]
fn kept_diagnostics_are_bounded_but_all_are_counted() {
    let mut run = start("for i in 0..1001 { expect false; }");
    assert_eq!((run.take_diagnostics().len(), run.summary().failed), (1000, 1001));
}

#[test]
fn another_thread_cancels_a_busy_task_a_busy_step_and_a_long_run() {
    for source in [
        "print(1); while true {}",
        "type T { on step { while true {} } } create T(); print(1); wait 1 s;",
        "scenario(duration = 1e6 h); create MechanicalBull(); print(1);",
    ] {
        let mut run = Engine::new().compile("", source).unwrap().prepare(Settings::default()).unwrap();
        let canceller = run.canceller();
        let (sender, started) = channel();
        run.on_print(move |_| sender.send(()).unwrap());
        let runner = thread::spawn(move || run.finish());
        started.recv().unwrap();
        canceller.cancel();
        assert_eq!(runner.join().unwrap().unwrap(), Status::Ended(Ending::Interrupted), "{source}");
    }
}

#[test]
fn the_types_can_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    fn sent<T: Send>() {}
    shared::<(Engine, sdl::Program, sdl::Checkpoint, sdl::Journal, sdl::Canceller, sdl::Error, sdl::Value)>();
    sent::<sdl::Run>();
}
