//! Each limit, lowered, at its edge and just past it.

use sdl::{Engine, Limits};
use sdl_host::internal::TestSettings;

use crate::harness::{self, try_output};

fn engine(lower: impl FnOnce(&mut Limits)) -> Engine {
    let mut engine = harness::engine();
    lower(engine.limits_mut());
    engine
}

/// Asserts that the script for `fits` passes, and that the one for `too_much` fails with `told`.
#[track_caller]
fn assert_edge(engine: &Engine, [fits, too_much]: [usize; 2], told: &str, script: impl Fn(usize) -> String) {
    try_output(engine, &script(fits)).unwrap();
    assert_stopped(engine, &script(too_much), told);
}

#[track_caller]
fn assert_stopped(engine: &Engine, script: &str, told: &str) {
    let error = try_output(engine, script).expect_err(script);
    let [diagnostic] = error.diagnostics() else { panic!("more than one error:\n{error}") };
    assert!(diagnostic.message().contains(told), "the message lacks {told:?}:\n{error}");
    assert!(diagnostic.place().is_some(), "{script} gives an error with no place:\n{error}");
}

#[test]
fn nesting() {
    let engine = engine(|limits| limits.nesting = 20);
    assert_edge(&engine, [20, 21], "nested more than 20 deep", |n| "{".repeat(n) + &"}".repeat(n));
    assert_edge(&engine, [20, 21], "nested more than 20 deep", |n| {
        format!("let x = {}1{};", "(".repeat(n), ")".repeat(n))
    });
    assert_edge(&engine, [20, 21], "nested more than 20 deep", |n| format!("let x = 1{};", " + 1".repeat(n)));
}

#[test]
fn calls() {
    let engine = engine(|limits| limits.calls = 50);
    assert_edge(&engine, [50, 51], "calls are nested deeper than the limit of 50", |n| {
        format!("fn dive(n: Int) {{ if n > 1 {{ dive(n - 1); }} }} dive({n});")
    });
}

#[test]
fn source_size() {
    let engine = engine(|limits| limits.source_bytes = 100);
    let folder = tempfile::tempdir().unwrap();
    let too_large = "larger than the limit of 100 bytes";
    for (bytes, fits) in [(100, true), (101, false)] {
        let text = " ".repeat(bytes);
        let path = folder.path().join("blank.sdl");
        std::fs::write(&path, &text).unwrap();
        let from_reader = engine.compile_reader("blank.sdl", text.as_bytes());
        for result in [engine.compile("blank.sdl", &text), from_reader, engine.compile_file(&path)] {
            assert_eq!(result.is_ok(), fits);
            if let Err(error) = result {
                assert!(error.to_string().contains(&format!("blank.sdl` is {too_large}")), "{error}");
            }
        }
    }
    let error = engine.compile_reader("endless.sdl", std::io::repeat(b' ')).unwrap_err();
    assert!(error.to_string().contains(&format!("`endless.sdl` is {too_large}")), "{error}");
}

#[test]
fn objects() {
    let engine = engine(|limits| limits.objects = 30);
    assert_edge(&engine, [30, 31], "limit of 30 live objects", |n| format!("for i in 0..{n} {{ create Resource(); }}"));
    assert_edge(&engine, [29, 30], "limit of 30 live objects", |n| {
        format!("type Mill {{ on step {{ create Resource(); }} }} create Mill(); wait {n} * dt;")
    });
    try_output(&engine, "for i in 0..1000 { destroy create Resource(); }").unwrap();
}

#[test]
fn tasks() {
    // The top level is a task too.
    let engine = engine(|limits| limits.tasks = 30);
    assert_edge(&engine, [29, 30], "limit of 30 live tasks", |n| {
        format!("for i in 0..{n} {{ spawn {{ wait 1 s; }} }}")
    });
    assert_edge(&engine, [29, 30], "limit of 30 live tasks", |n| {
        format!("for i in 0..{n} {{ when time > 1 s {{ }} }} stop;")
    });
    try_output(&engine, "for i in 0..1000 { spawn { } wait dt; }").unwrap();
}

#[test]
fn memory_of_one_string_or_list() {
    let engine = engine(|limits| limits.memory_bytes = 100_000);
    let doubled = |start: &'static str| move |n| format!("let x = {start}; for i in 0..{n} {{ x = x + x; }}");
    assert_edge(&engine, [15, 17], "memory", doubled("\"a\""));
    assert_edge(&engine, [12, 14], "memory", doubled("[1]"));
    // Growth by `push` is noticed only at the next measurement, within a quarter of the limit.
    assert_edge(&engine, [12_000, 16_000], "memory", |n| format!("let x = [0]; for i in 1..{n} {{ x.push(i); }}"));
    assert_stopped(&engine, r#"let x = "a"; while true { x = "{x}{x}"; }"#, "memory");
    assert_stopped(&engine, "let x = [i for i in 0..1_000_000_000];", "memory");
}

#[test]
fn memory_of_many_strings_and_lists() {
    // The total is measured from time to time, so this edge is not sharp.
    let engine = engine(|limits| limits.memory_bytes = 100_000);
    let edge = [80, 200];
    let kilobyte = "a".repeat(1000);
    assert_edge(&engine, edge, "memory", |n| format!("let x = [\"{{i}}{kilobyte}\" for i in 0..{n}];"));
    assert_edge(&engine, edge, "memory", |n| {
        format!("type Crate {{ var load = [i for i in 0..125]; }} for i in 0..{n} {{ create Crate(); }}")
    });
    try_output(&engine, &format!("for i in 0..1000 {{ let dropped = \"{{i}}{kilobyte}\"; }}")).unwrap();
}

#[test]
fn memory_that_many_objects_take_in_one_step() {
    let engine = engine(|limits| limits.memory_bytes = 100_000);
    let kilobyte = "a".repeat(1000);
    for step in ["load = [i for i in 0..125];".to_owned(), format!("print(self, \"{kilobyte}\");")] {
        assert_edge(&engine, [40, 400], "memory", |n| {
            format!(
                "type Crate {{ var load = [0]; on step {{ {step} }} }} for i in 0..{n} {{ create Crate(); }} wait dt;"
            )
        });
    }
}

#[test]
fn memory_of_large_objects_and_of_deep_tasks() {
    let engine = engine(|limits| limits.memory_bytes = 1 << 20);
    let fields: String = (0..1000).map(|index| format!("var f{index} = 0;")).collect();
    assert_edge(&engine, [100, 300], "memory", |n| {
        format!("type Wide {{ {fields} }} for i in 0..{n} {{ create Wide(); }}")
    });
    assert_edge(&engine, [20, 200], "memory", |n| {
        format!(
            "fn dive(n: Int) {{ if n > 0 {{ dive(n - 1); }} else {{ wait 1 h; }} }} for i in 0..{n} {{ spawn {{ dive(1000); }} }}"
        )
    });
}

#[test]
fn arguments() {
    assert_edge(&Engine::new(), [1000, 1001], "the limit is 1000", |n| format!("print({});", "1,".repeat(n)));
    assert_edge(&Engine::new(), [1000, 1001], "the limit is 1000", |n| {
        format!("fn f({}) {{ }}", (0..n).map(|i| format!("a{i}: Int,")).collect::<String>())
    });
}

#[test]
fn long_code_and_sorting_pay_for_their_length() {
    let engine = engine(|limits| limits.budget = 10_000);
    let long = "x += 1;".repeat(320);
    assert_edge(&engine, [200, 300], "budget", |n| {
        format!("fn f() {{ let x = 0; {long} }} for i in 0..{n} {{ f(); }}")
    });
    assert_edge(&engine, [200, 300], "budget", |n| {
        format!(
            "type Mill {{ on step {{ let x = 0; for i in 0..{n} {{ {long} }} }} }} for i in 0..40 {{ create Mill(); }} wait dt;"
        )
    });
    assert_edge(&engine, [5, 20], "budget", |n| {
        format!("let xs = [i for i in 0..256]; for i in 0..{n} {{ sorted(xs); }}")
    });
}

/// The lower number leaves some room, because the code around a loop is charged to the budget too.
const BUDGET_EDGE: [usize; 2] = [9_950, 10_001];

#[test]
fn the_budget_is_for_each_instant() {
    let engine = engine(|limits| limits.budget = 10_000);
    assert_edge(&engine, BUDGET_EDGE, "budget", |n| format!("for t in 0..3 {{ for i in 0..{n} {{ }} wait dt; }}"));
    assert_stopped(&engine, "for t in 0..3 { spawn { for i in 0..5000 { } } }", "budget");
}

#[test]
fn the_budget_is_for_each_step_of_each_object() {
    assert_edge(&engine(|limits| limits.budget = 10_000), BUDGET_EDGE, "budget", |n| {
        format!("type Mill {{ on step {{ for i in 0..{n} {{ }} }} }} create Mill(); create Mill(); wait 3 * dt;")
    });
}

#[test]
fn what_restarts_itself_within_an_instant_uses_up_the_budget() {
    let engine = engine(|limits| limits.budget = 10_000);
    for script in [
        "while true { wait 0 s; }",
        "while true { wait until true; }",
        "while true { parallel { { } { } } }",
        "fn again() { spawn { again(); } } again();",
        "fn again() { after 0 s { again(); } } again();",
        "fn again() { when true { again(); } } again();",
        "fn again() { every 1 s { again(); } } again();",
        "type Echo { fn ring() { send self.ring(); } } let echo = create Echo(); echo.ring();",
        "type Cell { on init { spawn { create Cell(); destroy self; } } } create Cell();",
        "let desk = create Resource(); while true { desk.acquire(); desk.release(); }",
        "fn never() -> Bool { while true { } return false; } when never() { }",
    ] {
        assert_stopped(&engine, script, "budget");
    }
}

#[test]
fn going_on_after_errors_ends_with_the_third_endless_step() {
    for (mills, time, errors) in [(2, 1.0, 2), (3, 0.0, 3), (50, 0.0, 3)] {
        let script = format!(
            r#"scenario(on_error = "continue", duration = 1 s); type Mill {{ on step {{ while true {{ }} }} }}
            for i in 0..{mills} {{ create Mill(); }}"#
        );
        let program = engine(|limits| limits.budget = 10_000).compile("a.sdl", &script).unwrap();
        let mut run = program.start(sdl::Settings::default().disorder(1)).unwrap();
        _ = run.finish();
        assert_eq!((run.time(), run.take_diagnostics().len()), (time, errors));
    }
}

#[test]
fn wherever_the_budget_runs_out_has_a_place() {
    for budget in 1000..1100 {
        assert_stopped(&engine(|limits| limits.budget = budget), "while true { wait until true; }", "budget");
    }
}

#[test]
fn going_on_after_errors_does_not_renew_the_budget_for_ever() {
    let script = r#"scenario(on_error = "continue"); fn again() { spawn { again(); } while true { } } again();"#;
    assert_stopped(&engine(|limits| limits.budget = 10_000), script, "budget");
}
