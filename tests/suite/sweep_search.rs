//! `sdl sweep --falsify`.

use std::ops::ControlFlow;

use sdl::sweep::Sweep;
use sdl::{Engine, Settings, Verdict};
use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::harness::{column, numbers};

/// Six `param`s in the unit cube, and their distance from a point.
const CUBE: &str = "
    param a = 0.5 in 0..=1; param b = 0.5 in 0..=1; param c = 0.5 in 0..=1;
    param d = 0.5 in 0..=1; param e = 0.5 in 0..=1; param f = 0.5 in 0..=1;
    let x = [a, b, c, d, e, f];
    let goal = [0.83, 0.21, 0.64, 0.12, 0.9, 0.33];
    let y = [x[i] - goal[i] for i in 0..6];
    fn from(point: [Float]) -> Float { return sqrt(sum([(x[i] - point[i])^2 for i in 0..6])); }";

fn search(script: &str, options: &str) -> Outcome {
    Folder::with(&[("a.sdl", script)]).sdl(&format!("sweep a.sdl {options}"))
}

/// A ball of radius 0.05 takes up 8e-8 of the cube, and each of these fails in less than that.
fn assert_found_for_nine_seeds_in_ten(statements: &str) {
    let program = Engine::new().compile("a.sdl", &format!("{CUBE} {statements}")).unwrap();
    let is_found = |&seed: &i64| {
        let sweep = Sweep::new(&program, Settings::default().seed(seed)).falsify(2000).unwrap();
        let until_a_failure = |row: sdl::sweep::Row| {
            if row.verdict == Verdict::Fail { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        sweep.search(1, until_a_failure).unwrap().row.is_some_and(|row| row.verdict == Verdict::Fail)
    };
    let found = (0..10).filter(is_found).count();
    assert!(found >= 9, "{found} of 10: {statements}");
}

#[test]
fn it_finds_a_needle_in_one_valley() {
    for statements in [
        "expect from(goal) > 0.01;",
        "expect max([abs(each) for each in y]) > 0.02;",
        "expect a + b + c + d + e + f < 5.9;",
        "expect exp(-(from(goal) / 0.15)^2) < 0.95;",
        // A narrow valley that lies across the axes.
        "expect sqrt(sum([(2.5^i * (y[i] + y[(i + 1) % 6] / 2))^2 for i in 0..6])) > 0.2;",
        // Rastrigin's ripples.
        "expect sum([(10 * each)^2 + 10 - 10 * cos(20 * pi * each) for each in y]) > 7;",
    ] {
        assert_found_for_nine_seeds_in_ten(statements);
    }
}

#[test]
fn it_is_not_held_by_false_valleys_or_by_other_expectations() {
    for statements in [
        "expect min(from(goal) - 0.04, 0.02 + 0.6 * from([0.2, 0.8, 0.3, 0.8, 0.2, 0.7])) > 0;",
        "expect from(goal) > 0.04 and from([0.4, 0.5, 0.5, 0.5, 0.4, 0.6]) > -0.05;",
        "expect len(x) == 6; expect a >= 0; expect b < 1.001; expect from(goal) > 0.04;",
        "require(a > b + 0.5 and e > 0.7); expect from(goal) > 0.04;",
        "param weather = \"dry\" in [\"dry\", \"ice\", \"wet\", \"fog\"]; param n = 0 in 0..=9;
            expect from(goal) + (if weather == \"wet\" { 0 } else { 0.1 }) + abs(n - 7) / 50 > 0.015;",
    ] {
        assert_found_for_nine_seeds_in_ten(statements);
    }
}

#[test]
fn the_simplest_failure_has_the_most_defaults_and_its_command_repeats_it() {
    // Two of the four are enough, but only near their upper ends, which is not where a failure is first met.
    let script = "param a = 0 m in 0 m..=9 m; param b = 0 m in 0 m..=9 m; param c = 0 m in 0 m..=9 m;
        param d = 0 m in 0 m..=9 m; param kind = \"x\" in [\"x\", \"y\"]; expect a + b + c + d < 17 m;";
    let folder = Folder::with(&[("a.sdl", script)]);
    let outcome = folder.sdl("sweep a.sdl --falsify 1000 --jobs 1");
    outcome.exits(1).tells("the simplest failure is in row");
    let command = outcome.stderr.lines().last().unwrap().trim();
    assert_eq!(command.matches("--set").count(), 2, "{command}");
    folder.sdl(&command.strip_prefix("sdl ").unwrap().replace(" m'", "m").replace('\'', "")).exits(1);
    assert_eq!(folder.sdl("sweep a.sdl --falsify 1000 --jobs 5").stdout, outcome.stdout);
    assert_ne!(folder.sdl("sweep a.sdl --falsify 1000 --seed 1").stdout, outcome.stdout);
}

#[test]
fn with_no_failure_it_spends_its_runs_and_gives_the_nearest_miss() {
    let outcome =
        search("param a = 0.5 in 0..=1; param b = 1.0 in 0..=1; expect a + b < 3;", "--falsify 77 --set b=0.5");
    outcome.exits(0).tells("77 rows: 77 passed").tells("with the margin 1.5").tells("--set 'b=0.5' --set 'a=1");
    assert_eq!(numbers(&outcome.stdout, "margin").into_iter().reduce(f64::min), Some(1.5));
    search("param a = 0.5 in 0..=1; let ok = a < 2; expect ok;", "--falsify 50").exits(0).tells("the search was blind");
    search("param a = 0.5 in 0..=1; require(a > 2);", "--falsify 50").exits(4);
}

#[test]
fn a_small_space_is_tried_whole_and_no_further() {
    let params = "param n = 1 in 1..=4; param lit = false in [false, true];";
    let outcome = search(&format!("{params} expect n < 9;"), "--falsify 100");
    assert_eq!(column(&outcome.exits(0).stdout, "n").len(), 1 + 4 * 2);
    search(&format!("{params} expect not (lit and n == 3);"), "--falsify 9").exits(1).tells("'n=3' --set 'lit=true'");
    search(&format!("{params} expect n > 1;"), "--falsify 100")
        .exits(1)
        .tells("1 row:")
        .tells("sdl run a.sdl --seed 0");
}

#[test]
fn what_cannot_be_searched_is_refused() {
    search("param a = 1;", "--falsify 9").exits(2).tells("no `param` with a domain is left to search");
    search("param a = 1.0 in 0..=inf;", "--falsify 9").exits(2).tells("`a` needs a finite range");
    search("param a = 1.0 in 0..=1;", "--falsify 0").exits(2).tells("from 1 to 1000000 runs");
    search("param a = 1.0 in 0..=1;", "--falsify 9 --samples 3").exits(2).tells("--samples");
}

/// Holds a page of the manual to a search's answer.
fn assert_shown_in(page: &str, outcome: &Outcome) {
    let page = repository::read(&repository::root().join(page));
    let answer: Vec<_> = outcome.exits(1).stderr.lines().skip(1).collect();
    assert!(answer.len() == 2 && page.contains(&answer.join("\n")), "{}", outcome.stderr);
}

#[test]
fn the_tutorial_shows_its_search() {
    let tutorial = repository::read(&repository::root().join("docs/tutorial.md"));
    let script = tutorial.split("```").find(|block| block.contains("param room")).unwrap().strip_prefix("sdl").unwrap();
    assert_shown_in("docs/tutorial.md", &Folder::with(&[("brake.sdl", script)]).sdl("sweep brake.sdl --falsify 200"));
}

#[test]
#[ignore = "it takes 10,000 runs, which needs a release build"]
fn it_finds_a_collision_that_ten_thousand_samples_miss() {
    let path = "examples/merge_and_brake.sdl";
    let folder = Folder::with(&[]);
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    folder.write(path, &repository::read(&repository::root().join(path)));
    folder.sdl(&format!("sweep {path} --samples 10000")).exits(0).tells("10000 passed");
    assert_shown_in("docs/sweeps.md", &folder.sdl(&format!("sweep {path} --falsify 2000")));
}
