//! Recording a run, and building it again.

use sdl::{Dimension, Engine, Journal, Run, Value, Vec3, params};

use crate::functions::asking;
use crate::{assert_fails, assert_fails_at, recorded, resumed, start, start_in};

const SOURCE: &str = r#"
    scenario(step = 100 ms, duration = 9 s);
    param gain = 1.0;
    type Box : SimpleEntity {
        param parts: [{to: Object, size: m, ok: Bool, note: String}] = [];
        var n = 0;
        var luck = uniform(0, gain);
    }
    let box = create Box();
    every 1 s { box.n += 1; }
    box.n += ask();
"#;

#[test]
fn every_kind_of_input_is_replayed() {
    let (engine, tickets) = asking();
    let settings = recorded().seed(-5).step(0.05).param("gain", 0.1 + 0.2);
    let mut run = engine.compile("", SOURCE).unwrap().start(settings).unwrap();
    let ticket = tickets.try_recv().unwrap();
    let inputs: [&dyn Fn(&mut Run); _] = [
        &|run| _ = run.create("MechanicalBull", params![name = "é \"{\\", aggressiveness = 1.0 / 3.0]).unwrap(),
        &|run| assert_fails(run.create("Box", params![heading = f64::NAN]), "cannot store NaN in `heading`"),
        &|run| {
            let to = run.objects()[1];
            let size = Value::Quantity(f64::INFINITY, Dimension::LENGTH);
            run.create("Box", params![parts = [params![to = to, size = size, ok = true, note = "\n"]]]).unwrap();
        },
        &|run| run.set(run.objects()[0], "velocity", Vec3::new(1e-300, -0.0, 0.1)).unwrap(),
        &|run| assert_fails(run.set(run.objects()[0], "n", "text"), "`n`: expected `Int`"),
        &|run| assert_fails(run.finish_action(ticket, "text"), "the result of `ask`: expected `Int`"),
        &|run| run.finish_action(ticket, 40).unwrap(),
        &|run| run.eval("wait 120 ms; box.luck = uniform(0, 1);").unwrap(),
        &|run| assert_fails_at(run.eval::<()>("box.n += 1; [1][box.n];"), "<eval>:1:13", "is out of range"),
        &|run| run.cancel_task(run.tasks()[0].number).unwrap(),
        &|run| run.destroy(run.objects()[1]).unwrap(),
    ];
    for input in inputs {
        run.advance_steps(7).unwrap();
        input(&mut run);
        let mut copy = resumed(&engine, &mut run);
        let mut fork = run.fork();
        assert_eq!(copy.journal().unwrap().to_string(), run.journal().unwrap().to_string());
        assert_eq!((copy.finish().unwrap(), copy.digest()), (fork.finish().unwrap(), fork.digest()));
    }
    run.finish().unwrap();
    let journal = run.journal().unwrap();
    let replay = engine.replay(&journal, |_| {}).unwrap();
    replay.verify(&journal).unwrap();
    assert_eq!((replay.status(), replay.summary()), (run.status(), run.summary()));
}

#[test]
fn inputs_after_the_end_are_replayed() {
    for source in ["scenario(duration = 1 s);", "wait 1 s; stop;", "wait 1 s;"] {
        let mut run = start(source);
        run.finish().unwrap();
        run.eval::<()>("let o = create Object(); spawn { create Object(); };").unwrap();
        run.set(run.objects()[0], "label", "late").unwrap();
        let journal = run.journal().unwrap();
        let replay = Engine::new().replay(&journal, |_| {}).unwrap();
        assert!(replay.verify(&journal).is_ok(), "{source}");
        assert_eq!(resumed(&Engine::new(), &mut run).objects().len(), 1);
    }
}

#[test]
fn a_task_cannot_be_handed_back_since_no_journal_could_hold_it() {
    let mut run = start("type T { param job: Task = none; } let job = spawn { wait 1 s; };");
    let job = run.evaluate("", "job").unwrap().unwrap();
    assert_fails(run.create("T", params![job = job]), "only a script can pass a task on");
}

#[test]
fn a_replay_prints_again_and_a_resumed_run_does_not() {
    let mut run = start("print(1); wait 2 s; print(2);");
    run.advance_to(1.0).unwrap();
    assert_eq!(Engine::new().replay(&run.journal().unwrap(), |_| {}).unwrap().take_output(), "1\n");
    let mut copy = resumed(&Engine::new(), &mut run);
    copy.finish().unwrap();
    assert_eq!(copy.take_output(), "2\n");
}

#[test]
fn a_host_that_behaves_otherwise_is_found_out() {
    let engine = |label: &'static str| {
        let mut engine = Engine::new();
        let word = sdl::Function::query("word", move |_, _| Ok(label));
        engine.register_function(word.returns(sdl::Type::String)).unwrap();
        engine
    };
    let journal = start_in(&engine("a"), "create Object(label = word());").journal().unwrap();
    assert_fails(engine("b").resume(&journal, recorded()), "not the recorded run");
    assert_fails_at(Engine::new().resume(&journal, recorded()), "test.sdl:1:23", "there is no function `word`");
    assert_fails(engine("a").resume(&journal, recorded().seed(1)), "of its journal");
}

#[test]
fn a_journal_that_is_cut_damaged_or_newer_is_refused() {
    let text = start("let n = 1234;").journal().unwrap().to_string();
    for end in 1..text.trim_end().len() {
        assert_fails(Journal::parse(&text[..end]), "cut short");
    }
    assert_fails(Journal::parse(&text.replace("n = 1234", "n = 1235")), "damaged");
    assert_fails(Journal::parse(&text.replace("\"version\":2", "\"version\":3")), "newer");
    assert_fails(Journal::parse("{}"), "not a journal");
}
