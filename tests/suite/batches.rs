//! Batches and threads give exactly what the scalar machine gives.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use sdl::{Engine, Program, Settings};
use sdl_host::internal::TestSettings;
use sdl_interp::BatchCounts;
use std::cell::Cell;

use crate::harness::{History, history, seeded};

pub struct Agreed {
    pub history: History,
    /// What has run in batches with the default settings. If that is nothing, the agreement shows nothing about them.
    pub batched: BatchCounts,
}

fn batch_counts(program: &Program, settings: Settings) -> BatchCounts {
    let mut run = program.prepare(settings).unwrap();
    _ = run.finish();
    sdl_host::internal::batch_counts(&run)
}

/// Runs a script in every way that there is, and asserts that they all agree.
#[track_caller]
pub fn run_in_every_way(engine: &Engine, script: &str, seed: u64) -> Agreed {
    let program = engine.compile("herd.sdl", script).unwrap_or_else(|error| panic!("{error}\n{script}"));
    let scalar = history(&program, Settings::default().scalar());
    for (way, settings) in [
        ("in batches", Settings::default()),
        ("on 1 thread", Settings::default().threads(1).disorder(seed)),
        ("on 2 threads", Settings::default().threads(2)),
        ("on 2 threads in disorder", Settings::default().threads(2).disorder(seed)),
        ("on 8 threads in disorder", Settings::default().threads(8).disorder(!seed)),
    ] {
        assert_eq!(history(&program, settings), scalar, "{way}:\n{script}");
    }
    Agreed { history: scalar, batched: batch_counts(&program, Settings::default()) }
}

/// What may stand for `$symbol;`. Near the greatest depth, only the first list is used.
///
/// Each rule makes sense in a method of `Ant`. What makes a lane leave its batch comes only under `$rarely;`.
#[rustfmt::skip]
fn rules(symbol: &str) -> [&'static [&'static str]; 2] {
    match symbol {
        "int" => [
            &["rank", "a", "b", "i", "level", "3", "tally", "len(table)", "friend.a", "chief.b"],
            &[
                "($int; + $int;)", "($int; - $int;)", "($int; * $int; % 101)", "($int; % 7)", "(-$int;)",
                "min($int;, $int;)", "abs($int;)", "(if $bool; { $int; } else { $int; })", "table[$int; % 5]",
                "table[$int; % 4 + 1]", "fib($int; % 5)", "first_factor($int; % 30)", "kind($int;)",
                "friend.kind($int;)", "floor(clamp($float;, -9, 9))",
            ],
        ],
        "float" => [
            &["x", "y", "f", "0.5", "v.x", "u.y", "friend.x", "(time / 1 s)", "(rank * 0.25)"],
            &[
                "($float; + $float;)", "($float; - $float;)", "($float; * $float;)", "($int; / 3)", "sin($float;)",
                "sqrt(abs($float;))", "max($float;, $float;)", "dot($vector;, $vector;)", "norm($vector;)",
                "(if $bool; { $float; } else { $float; })", "$draw;",
            ],
        ],
        "bool" => [
            &["flag", "(rank % 2 == 0)", "(rank % 3 != 1)", "(rank < 20)", "(x < y)", "friend.flag", "exists(prey)"],
            &[
                "($bool; and $bool;)", "($bool; or $bool;)", "(not $bool;)", "($int; < $int;)", "($int; >= 4)",
                "($int; == $int;)", "($float; <= $float;)", "($float; > 1.5)", "($draw; < 0.5)", "($bool; == $bool;)",
                "($text; == $text;)", "($text; != \"eat\")", "($text; in [\"nap\", \"dig\"])", "($int; in [1, 2, 5])",
                "(exists(prey) and prey.a > $int;)", "(if $bool; { $bool; } else { $bool; })",
            ],
        ],
        "vector" => [
            &["v", "w", "u", "friend.v", "wind", "(x, y)"],
            &[
                "($vector; + $vector;)", "($vector; - $vector;)", "($vector; * $float;)", "($vector; / 2)",
                "($float;, $float;, $float;)", "turned($vector;, $bool;)", "(if $bool; { $vector; } else { $vector; })",
            ],
        ],
        "text" => [
            &["job", "last_job", "mood", "friend.job", "friend.mood", "season", "\"nap\"", "\"dig\""],
            &["(if $bool; { $text; } else { $text; })", "next_job($text;)"],
        ],
        "draw" => [&["uniform(0, 1)", "normal(x, 1)", "exponential(1)"], &[]],
        "block" => [&["$statement;", "$statement; $statement;", "$statement; $statement; $statement;"], &[]],
        "statement" => [
            &[
                "a = $int; % 1000;", "b += $int; % 10;", "i = $int; % 50;", "x = sin($float;);", "y += cos($float;);",
                "f = $float;;", "flag = $bool;;", "v = bounded($vector;);", "u = $vector;;", "u = u - v * u.x;",
                "w.y = sin($float;);", "level = $int; % 10;", "{ let old = a; a = b; b = old; }",
                "{ let old = v; v = w; w = old; }", "v = (v.y, v.z, v.x);", "a = rank;", "bump($int;);",
                "job = $text;;", "last_job = $text;;", "mood = $text;;", "{ let old = job; job = mood; mood = old; }",
                "if $bool; { return; }", "if $rarely; { $oddity; }",
            ],
            &[
                "if $bool; { $block; }", "if $bool; { $block; } else { $block; }",
                "if $bool; { $block; } else if $bool; { $block; } else { $block; }",
                "for k in 0..$int; % 4 { i += k; $turn; }", "for k in 1..=3 { $turn; b += k; }",
                "{ let left = $int; % 5; while left > 0 { left -= 1; $turn; } }",
                "{ let turns = 0; while turns < 3 and $bool; { turns += 1; $turn; } i += turns; }",
                "{ let i = $int; % 9; $block; b += i; }", "if $rarely; { $oddity; }",
            ],
        ],
        "turn" => [
            &["$block;", "$statement; if $bool; { break; } $statement;", "if $bool; { continue; } $block;"],
            &[],
        ],
        "rarely" => [&["chance(0.03)", "rank == 17", "rank % 16 == 5 and time > 0 s", "rank > 30 and $bool;"], &[]],
        "oddity" => [
            &[
                "print(self, a, x, v, i, f, u);", "create Ant(rank = a % 40, friend = friend);",
                "if rank >= 8 { destroy self; }", "destroy prey;", "send friend.bump(a);", "a += me.a + me.kind(1) % 9;",
                "x = me.x + me.v.x;", "b = prey.b;", "b = prey.kind(2);", "x = (f - f) / (y - y);",
                "v = (1, 0) / (x - x);", "a = 9223372036854775807 - 1 + rank;", "a = a % (rank % 2);",
                "a = table[rank % 7];", "a = table[rank % 5 - 1];", "level = rank;", "job = \"{a}\";", "mood = \"sulk\";", "flag = me.mood == me.job;",
                "a = fib(12);", "b = depth(40);",
            ],
            &[],
        ],
        "condition" => [
            &["$bool;", "$bool; and $bool;", "$int; % 3 == 0", "prey.a > $int;", "table[rank % 6] > a % 9 or $bool;"],
            &[],
        ],
        "monitor" => [
            &[
                "when $condition; { $reaction; }", "whenever $condition; { $reaction; }",
                "aslongas $condition; { $reaction; }",
                "spawn { while true { wait until $condition;; $reaction; wait dt; } }",
                "expect always rank % 4 != 0 or ($condition;);", "expect eventually $condition;;",
                "expect eventually $condition; within (rank % 4) * 1 s;",
                "spawn { race { whenever $condition; { $reaction; } wait (rank % 5) * 1 s; } }",
            ],
            &[],
        ],
        "reaction" => [
            &[
                "print(time, self, i, f, u);", "i += 1; print(self, i);", "f += 1; a += 1;", "u = u + v; b += 1;",
                "tally += 1;", "flag = not flag;", "if rank % 8 == 7 { destroy prey; }",
                "print(self); if rank > 30 { destroy self; }",
            ],
            &[],
        ],
        _ => unreachable!("there is no rule for {symbol}"),
    }
}

/// Replaces each symbol of a text by the next choice among its rules.
fn expand(text: &str, depth: u32, choices: &mut impl Iterator<Item = Index>) -> String {
    let Some((before, rest)) = text.split_once('$') else { return text.to_owned() };
    let (symbol, after) = rest.split_once(';').unwrap();
    let [leaves, branches] = rules(symbol);
    let mut choose = |count| choices.next().map_or(0, |choice| choice.index(count));
    let options = if depth > 0 && !branches.is_empty() && choose(5) >= 2 { branches } else { leaves };
    let rule = options[choose(options.len())];
    let inner = expand(rule, depth.saturating_sub(u32::from(!branches.is_empty())), choices);
    format!("{before}{inner}{}", expand(after, depth, choices))
}

fn expansion(text: &'static str, depth: u32) -> impl Strategy<Value = String> {
    prop::collection::vec(any::<Index>(), 300).prop_map(move |choices| expand(text, depth, &mut choices.into_iter()))
}

const LOCALS: &str = "let i = rank % 5; let f = rank / 8; let u = (f, 1);";

const FUNCTIONS: &str = "
    fn fib(n: Int) -> Int { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
    fn depth(n: Int) -> Int { return if n == 0 { 0 } else { 1 + depth(n - 1) }; }
    fn first_factor(n: Int) -> Int { for k in 2..6 { if n % k == 0 { return k; } } return n; }
    fn turned(v: Vec, left: Bool) -> Vec { if left { return (-v.y, v.x); } return v; }
    fn next_job(job: String) -> String { if job == \"dig\" { return \"eat\"; } return job; }
    fn bounded(v: Vec) -> Vec { return if norm(v) < 9 { v } else { (1, 2, 3) }; }";

/// The bodies that vary from one script to the next.
#[derive(Default)]
struct Bodies<'a> {
    ant_step: &'a str,
    drone_step: &'a str,
    monitors: &'a str,
}

/// `count` objects of each of two types. The friends are among the first eight, which live on, and the prey are not.
fn herd(count: usize, on_error: &str, Bodies { ant_step, drone_step, monitors }: Bodies) -> String {
    format!(
        r#"
        scenario(step = 1 s, duration = 4 s, on_error = "{on_error}");
        let table = [3, 1, 4, 1, 5];
        let wind = (0.5, -1);
        let tally = 2;
        let season = "eat";
        {FUNCTIONS}
        type Ant {{
            param rank: Int;
            param friend: Ant = none;
            param level = 1 in 0..=9;
            var prey: Ant = none;
            var me: Ant = none;
            var a = rank * 7 % 11;
            var b = 5 - rank;
            var x = uniform(-2, 2);
            var y = 0.25;
            var job = if rank % 3 == 0 {{ "dig" }} else {{ "eat" }} in ["dig", "eat", "nap"];
            var last_job = "nap" in ["nap", "eat", "dig"];
            var mood = if rank % 4 == 0 {{ "nap" }} else {{ "dig" }};
            var flag = chance(0.5);
            var v = (x, 1, y);
            var w = (2, x);
            fn kind(n: Int) -> Int {{ return n + a % 3; }}
            fn bump(by: Int) {{ if by % 2 == 0 {{ a += 1; return; }} b -= 1; }}
            fn watch() {{ {LOCALS} {monitors} }}
            on init {{ me = self; }}
            on step {{ {LOCALS} {ant_step} }}
        }}
        type Drone : Ant {{
            var charge = 0;
            fn kind(n: Int) -> Int {{ return if flag {{ charge }} else {{ n - 1 }}; }}
            fn bump(by: Int) {{ charge += by % 3; }}
            on step {{ {LOCALS} {drone_step} }}
        }}
        for rank in 0..{count} {{ create Ant(rank = rank); create Drone(rank = rank); }}
        let ants = all(Ant);
        let chief = ants[3];
        for ant in ants {{
            ant.friend = ants[floor(uniform(0, 8))];
            ant.prey = ants[floor(uniform(16, len(ants)))];
            ant.watch();
        }}
        every 2 s {{ tally += 1; table[1] += 1; }}
        "#
    )
}

fn on_error() -> impl Strategy<Value = &'static str> {
    select(&["stop", "continue"])
}

fn stepping_herd() -> impl Strategy<Value = String> {
    let step = || expansion("$statement; $block; $statement;", 4);
    (step(), step(), 24..70_usize, on_error()).prop_map(|(ant_step, drone_step, count, on_error)| {
        herd(count, on_error, Bodies { ant_step: &ant_step, drone_step: &drone_step, monitors: "" })
    })
}

fn watched_herd() -> impl Strategy<Value = String> {
    let ant_step = "a = (a * 3 + rank) % 11; x = uniform(-2, 2); flag = chance(0.5);";
    (expansion("$monitor; $monitor; $monitor;", 3), 16..40_usize, on_error()).prop_map(
        move |(monitors, count, on_error)| {
            // Not every condition may draw.
            let monitors = rules("draw")[0].iter().fold(monitors, |monitors, draw| monitors.replace(draw, "x"));
            herd(count, on_error, Bodies { ant_step, monitors: &monitors, ..Bodies::default() })
        },
    )
}

/// In some generated scripts every lane rightly leaves its batch, so only most of them must have run one.
fn generated_scripts_agree(scripts: impl Strategy<Value = String>, count_of: fn(BatchCounts) -> u64) {
    let mut runner = TestRunner::new(seeded(40));
    let with_batches = Cell::new(0);
    let result = runner.run(&(scripts, any::<u64>()), |(script, seed)| {
        if count_of(run_in_every_way(&Engine::new(), &script, seed).batched) > 0 {
            with_batches.set(with_batches.get() + 1);
        }
        Ok(())
    });
    result.unwrap();
    assert!(with_batches.get() * 4 >= runner.config().cases * 3, "only {} scripts ran a batch", with_batches.get());
}

#[test]
fn generated_steps_run_the_same_in_every_way() {
    generated_scripts_agree(stepping_herd(), |batched| batched.steps);
}

#[test]
fn generated_monitors_run_the_same_in_every_way() {
    generated_scripts_agree(watched_herd(), |batched| batched.conditions);
}

#[test]
fn each_step_and_condition_that_a_batch_finishes_is_counted() {
    let script = "
        type Ant {
            param rank: Int;
            var x = 0.0;
            on step { x += atan2(uniform(0, 1), x) / 1 rad; if rank == 7 { print(x); } }
        }
        for rank in 0..20 { let ant = create Ant(rank = rank); when exp(ant.x) < 0 { } }
        wait 3 * dt; stop;";
    let engine = Engine::new();
    // The ant that prints leaves its batch, and a monitor's first test is in none.
    assert_eq!(run_in_every_way(&engine, script, 1).batched, BatchCounts { steps: 19 * 3, conditions: 20 * 3 });
    let program = engine.compile("herd.sdl", script).unwrap();
    assert_eq!(batch_counts(&program, Settings::default().scalar()), BatchCounts::default());
    assert_eq!(batch_counts(&program, Settings::default().threads(2)).steps, 19 * 3);
}

#[test]
fn more_objects_than_a_chunk_holds_run_the_same_in_every_way() {
    let bodies = Bodies {
        ant_step: "
            if chance(0.5) { x += friend.x; } else { a += kind(i); }
            if rank % 1024 == 1023 { print(self, x); destroy prey; }
            if rank == 4100 { level = a + 50; }",
        monitors: "if rank % 3 == 0 { when x > 4 + f / 500 { print(self); } }",
        ..Bodies::default()
    };
    let Agreed { history: History { reports, .. }, batched } =
        run_in_every_way(&Engine::new(), &herd(4200, "continue", bodies), 1);
    assert!(batched.steps > 4 * 8000 && batched.conditions > 4000, "{batched:?}");
    assert_eq!(reports.iter().filter(|report| report.contains("`level` must be in")).count(), 2, "{reports:?}");
}

#[test]
fn the_budget_of_a_step_ends_at_the_same_turn_in_every_way() {
    let mut engine = Engine::new();
    engine.limits_mut().budget = 3000;
    for turns in [900, 2000, 2999, 3000, 3001] {
        for body in ["a += 1;", "for j in 0..1 { a += 1; }"] {
            let script = format!(
                "type Mill {{ var a = 0; on step {{ for k in 0..{turns} {{ {body} }} }} }}
                for i in 0..16 {{ create Mill(); }} wait dt;"
            );
            let Agreed { history, batched } = run_in_every_way(&engine, &script, 1);
            assert_eq!(batched.steps, if history.reports.is_empty() { 16 } else { 0 }, "{script}");
        }
    }
}

#[test]
fn conditions_use_up_the_budget_of_an_instant_in_every_way() {
    let mut engine = Engine::new();
    engine.limits_mut().budget = 10_000;
    let script = "
        fn slow() -> Bool { if time > 0 s { for k in 0..1000 { } } return false; }
        for i in 0..20 { when slow() { } }
        wait 2 * dt; stop;";
    assert_eq!(run_in_every_way(&engine, script, 1).history.reports.len(), 1);
    // With room in the budget, the same conditions do run in batches.
    assert_eq!(run_in_every_way(&Engine::new(), script, 1).batched.conditions, 2 * 20);
}

#[test]
fn calls_end_at_the_same_depth_in_every_way() {
    let mut engine = Engine::new();
    engine.limits_mut().calls = 8;
    for calls in 5..10 {
        for each in ["create Diver();".to_owned(), format!("when time > 0 s and depth({calls}) < 0 {{ }}")] {
            let script = format!(
                "{FUNCTIONS} type Diver {{ var a = 0; on step {{ a = depth({calls}); }} }}
                for i in 0..20 {{ {each} }} wait 2 * dt; stop;"
            );
            let Agreed { history, batched } = run_in_every_way(&engine, &script, 1);
            assert_eq!(
                batched.steps + batched.conditions,
                if history.reports.is_empty() { 2 * 20 } else { 0 },
                "{script}"
            );
        }
    }
}
