//! What all built-in functions share: how their arguments are matched to their parameters and checked.

use sdl::Engine;

use crate::harness::output;

/// Each error of a one-line script, as its column and its message.
fn errors(script: &str) -> Vec<String> {
    let error = Engine::new().compile("a.sdl", script).unwrap_err();
    let shown = |error: &sdl::Diagnostic| format!("{}: {}", error.place().unwrap().start().1, error.message());
    error.diagnostics().iter().map(shown).collect()
}

#[test]
fn a_wrong_call_gives_one_error_at_its_cause() {
    for (script, error) in [
        ("abs(1, 2);", "1: `abs` takes 1 argument, but is given 2"),
        ("min(1, 2, 3);", "1: `min` takes 2 arguments, but is given 3"),
        ("sorted();", "1: `sorted` takes 1 to 2 arguments, but is given 0"),
        ("sorted(by = [1]);", "1: `sorted` takes 1 to 2 arguments, but is given 0"),
        ("abs(x = 1);", "5: `abs` has no named parameter `x`"),
        ("sorted([1], key = [1]);", "13: `sorted` has no named parameter `key`"),
        ("sorted(by = [1], [1]);", "18: positional arguments come before named ones"),
        ("sorted([1], [1], by = [1]);", "23: `by` is given twice"),
        ("sorted([1], by = 1);", "18: `sorted` takes a list, but this is `Int`"),
        ("norm(1 m);", "6: `norm` takes a vector, but this is `m`"),
        ("clamp(1 m, 0, 2 s);", "15: expected `m`, found `s`"),
        ("uniform(\"a\", 1);", "9: expected a number, found `String`"),
        ("exp(1 m);", "5: expected `Float`, found `m`"),
        ("count([1]);", "7: `count` takes the name of an object type first"),
        ("let xs = [1]; xs.push(1 m);", "23: expected `Int`, found `m`"),
        ("let xs = [1]; xs.pop(0);", "18: `pop` takes 0 arguments, but is given 1"),
        ("let xs = [1]; push(xs, 1);", "15: there is no function `push`"),
    ] {
        assert_eq!(errors(script), [error], "{script}");
    }
}

#[test]
fn an_optional_argument_is_given_by_name_or_by_position() {
    let script = "let xs = [1, 2, 3]; print(sorted(xs, by = [3, 2, 1]), sorted(xs, [2, 1, 3]), sorted([2, 1]));";
    assert_eq!(output(script), "[3, 2, 1] [2, 1, 3] [1, 2]\n");
}

#[test]
fn a_function_of_constants_is_a_constant_unless_it_draws() {
    assert_eq!(output("param x = 0.5 in cos(pi)..=exp(0); print(x);"), "0.5\n");
    assert_eq!(errors("param x = 0.5 in 0..=uniform(1, 2);"), ["22: a domain must be constant"]);
}

#[test]
fn the_hint_for_a_variable_that_started_as_an_int_comes_only_with_another_kind_of_number() {
    let has_hint = |assignment: &str| {
        let error = Engine::new().compile("a.sdl", &format!("let n = 0; {assignment}")).unwrap_err();
        error.diagnostics()[0].hints().iter().any(|hint| hint.starts_with("`n` is an `Int`"))
    };
    for assignment in ["n = 0.5;", "n += 0.5;", "n += 1 m;", "n = n + 1 m;", "n /= 2;"] {
        assert!(has_hint(assignment), "{assignment}");
    }
    for assignment in ["n = \"one\";", "n = len([1][true]);"] {
        assert!(!has_hint(assignment), "{assignment}");
    }
}
