//! `sdl run --profile`. No test depends on how long anything takes.

use crate::harness::sdl_among;

/// What a script's profiled run tells, without the summary.
fn profile(script: &str) -> String {
    let outcome = sdl_among(&[("a.sdl", script)], &["run", "a.sdl", "--until=1s", "--step=100ms", "-q", "--profile"]);
    outcome.exits(0).stderr.clone()
}

#[track_caller]
fn assert_tells(script: &str, text: &str) {
    let profile = profile(script);
    assert!(profile.contains(text), "expected {text:?} in:\n{profile}");
}

/// A hundred objects, whose step has this as its second line and as the fifth of the script.
fn with_step(line: &str) -> String {
    format!(
        "fn crowd(spot: Vec<m>) -> Int {{ return len(nearby(Perceivable, spot, 1 m)); }}
        type Ant {{ param number: Int; var total = 0;
        on step {{
        total += 1;
        {line}
        }} }}
        for i in 0..100 {{ create Ant(number = i); }}"
    )
}

#[test]
fn a_type_that_runs_in_batches_is_counted_and_not_blamed() {
    let profile = profile(&with_step("if number > 50 { total += 1; }"));
    assert!(profile.contains("type Ant: 1000 steps, 1000 in batches"), "{profile}");
    assert!(!profile.contains("one by one"), "{profile}");
}

#[test]
fn the_line_that_leaves_a_batch_is_named_with_its_reason() {
    let line = "if number < 30 { print(number); }";
    assert_tells(&with_step(line), "type Ant: 1000 steps, 700 in batches");
    assert_tells(&with_step(line), &format!("300 steps of type Ant\n  a.sdl:5  {line}\n  because it calls `print`"));
    assert_tells(&with_step("for i in 0..5000 { total += 1; }"), "because it takes too many loop turns and calls");
}

#[test]
fn a_line_in_a_function_is_named_and_not_its_call() {
    let script = with_step("total += crowd((0 m, 0 m, 0 m));");
    assert_tells(&script, "one by one: 1000 steps of type Ant\n  a.sdl:1  fn crowd");
    assert_tells(&script, "because it calls `nearby`");
}

#[test]
fn monitors_are_counted_by_the_statement_that_started_them() {
    let script = "create SimpleEntity();
        for i in 0..100 { when time > 1 h + i * 1 s { } }
        for i in 0..100 { let parts = [i]; when len(parts) > 1 { } }";
    assert_tells(script, "monitor at a.sdl:2: 1100 tests, 1000 in batches");
    assert_tells(script, "one by one: 1100 tests of monitor at a.sdl:3");
    assert_tells(script, "because it uses a local variable that holds");
}

#[test]
fn systems_and_native_types_are_listed() {
    let script =
        "create Road(name = \"a\", length = 1 km); create Vehicle(location = {road = \"a\", lane = -1, s = 5 m});";
    assert_tells(script, "system traffic\n");
    assert_tells(script, "type Vehicle: 10 steps\n");
}

#[test]
fn the_line_with_nearly_all_the_work_comes_first() {
    let profile = profile(
        "let total = 0;
        at 0.5 s {
            for i in 0..5_000_000 { total += i % 7; }
        }
        print(total);",
    );
    let first_after = |heading: &str| profile.lines().skip_while(|line| !line.starts_with(heading)).nth(1).unwrap();
    assert!(first_after("profile:").ends_with("monitor at a.sdl:2"), "{profile}");
    assert!(first_after("by line:").contains("a.sdl:3  for i in"), "{profile}");
}

#[test]
fn profiling_changes_no_result() {
    let script = with_step("if chance(0.1) { print(number, total); }");
    let run = ["run", "a.sdl", "--until=1s", "--digest", "--threads=2"];
    let plain = sdl_among(&[("a.sdl", &script)], &run);
    let profiled = sdl_among(&[("a.sdl", &script)], &[&run[..], &["--profile"]].concat());
    assert_eq!(plain.exits(0).stdout, profiled.exits(0).stdout);
    assert!(profiled.stderr.starts_with(&plain.stderr));
}
