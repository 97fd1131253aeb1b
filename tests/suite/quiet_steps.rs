//! A run that jumps over the steps in which nothing happens gives what one gives that visits them all.

use proptest::prelude::*;
use proptest::sample::select;
use sdl::{Engine, Event, Settings};
use sdl_host::internal::TestSettings;
use sdl_tests::command;
use sdl_tests::folder::Folder;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::harness::{history, seeded};

/// In each, `T` stands for a moment and `N` for a small number.
const CONDITIONS: [&str; 20] = [
    "level > N",
    "level == N",
    "time >= T",
    "time > T",
    "time < T",
    "T <= time",
    "time - mark >= T / 4",
    "mark + T / 4 < time",
    "T - time < 1 s",
    "time + time > T",
    "time - time < T",
    "time == mark + 7 * dt + dt",
    "time != mark + dt + dt",
    "is_after(T)",
    "time % 3 s < 1 s",
    "sin(time / 1 s) > 0.9",
    "time / 1 s > N",
    "desk.in_use > 0",
    "exists(job)",
    "10 % (level - N) == 0",
];

/// In each, `C` stands for a condition.
const STATEMENTS: [&str; 14] = [
    "at T { level = N; mark = time; }",
    "every T / 3 + dt { level = (level + 1) % 5; }",
    "spawn { wait until C; print(time, 1); level += 1; }",
    "spawn { wait T / 2; race { wait until C; wait T / 2; } print(time, 2); }",
    "when C { print(time, 3); mark = time; }",
    "whenever C { print(time, 4); }",
    "aslongas C { firings += 1; }",
    "when C and chance(0.01) { print(time, 5); }",
    "expect always C;",
    "expect eventually C within T;",
    "record R = if C { 0.1 } else { level * 0.7 };",
    "spawn { wait T / 2; race { record R = level / 3; wait T / 2; } }",
    "at T { if desk.acquire(within = 2 s) { wait 3 s; desk.release(); } print(time, 6); }",
    "spawn { wait job; print(time, 7); }",
];

fn filled(templates: &'static [&'static str]) -> impl Strategy<Value = String> {
    (select(templates), 0..20_000u32, 0..5u32).prop_map(|(template, milliseconds, number)| {
        // Half of the moments fall on a step.
        let milliseconds = if milliseconds % 2 == 0 { milliseconds / 100 * 100 } else { milliseconds };
        template.replace('T', &format!("{milliseconds} ms")).replace('N', &number.to_string())
    })
}

fn statement() -> impl Strategy<Value = String> {
    let joint = select(&["and", "or", "and not"][..]);
    (filled(&STATEMENTS), filled(&CONDITIONS), proptest::option::of((joint, filled(&CONDITIONS)))).prop_map(
        |(statement, first, second)| {
            let rest = second.map(|(joint, second)| format!(" {joint} {second}")).unwrap_or_default();
            statement.replace('C', &format!("({first}{rest})"))
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn jumping_changes_no_result(
        step in select(&["100 ms", "1 s / 30", "70 ms"][..]),
        statements in proptest::collection::vec(statement(), 1..6),
    ) {
        let statements = statements.iter().enumerate().map(|(index, text)| text.replace('R', &format!("r{index}")));
        let script = format!(
            "scenario(step = {step}, duration = 25 s, on_error = \"continue\");
            let level = 0; let mark = 0 s; let firings = 0;
            let desk = create Resource();
            let job = spawn {{ wait 9 s; }};
            fn is_after(moment: s) -> Bool {{ return time > moment; }}
            {}
            at 25 s {{ mark = time; print(firings); }}",
            statements.collect::<Vec<_>>().join("\n"),
        );
        let program = Engine::new().compile("quiet.sdl", &script).unwrap_or_else(|error| panic!("{error}\n{script}"));
        prop_assert_eq!(history(&program, Settings::default()), history(&program, Settings::default().every_step()), "{}", script);
    }
}

fn instants(script: &str) -> u64 {
    let mut run = Engine::new().compile("quiet.sdl", script).unwrap().prepare(Settings::default()).unwrap();
    let count = Arc::new(AtomicU64::new(0));
    let shared = count.clone();
    run.subscribe(move |_, event| {
        _ = shared.fetch_add(matches!(event, Event::Advancing { .. }).into(), Ordering::Relaxed)
    });
    run.finish().unwrap();
    count.load(Ordering::Relaxed)
}

#[test]
fn only_other_uses_of_time_visit_every_step() {
    let around = |condition| {
        format!("scenario(step = 1 ms); fn late() -> Bool {{ return time > 9 s; }} wait until {condition};")
    };
    for condition in ["time >= 9 s", "9 s - time < 0 s", "late()", "time == 9 s"] {
        assert!(instants(&around(condition)) < 10, "{condition}");
    }
    assert_eq!(instants(&around("time * 2 >= 18 s")), 9000);
}

#[test]
fn a_table_of_records_has_each_step_unless_that_is_tiny() {
    let table = |step: &str| {
        let script = format!("scenario(step = {step}, duration = 4 s); let x = 0; record x = x; at 2 s {{ x = 5; }}");
        let folder = Folder::with(&[("a.sdl", &script)]);
        command::run(folder.path(), &["run", "a.sdl", "--csv", "a.csv"], b"");
        std::fs::read_to_string(folder.path().join("a.csv")).unwrap()
    };
    assert_eq!(table("1 s"), "time,x\n0.0,0.0\n1.0,0.0\n2.0,5.0\n3.0,5.0\n4.0,5.0\n");
    assert_eq!(table("1 us"), "time,x\n0.0,0.0\n2.0,5.0\n4.0,5.0\n");
}
