//! The REPL with piped input: its rules, its commands and rewinding.

use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;

/// Draws random numbers in a task, a monitor, a script's objects and a native one.
const RANDOM_WORLD: &str = "
    type Walker : SimpleEntity { on step { velocity = (uniform(-1 m/s, 1 m/s), 0 m/s, 0 m/s); } }
    let bull = create MechanicalBull(); let total = 0.0
    spawn { while true { wait uniform(0.1 s, 0.5 s); total += uniform(0.0, 1.0); } }
    every 1.5 s { create Walker(position = (uniform(0 m, 9 m), 0 m, 0 m)); }";

fn repl(lines: &[&str]) -> Outcome {
    Folder::default().repl(lines)
}

#[test]
fn there_is_no_prompt_or_banner_and_the_last_semicolon_is_optional() {
    let lines = "\u{feff}1 + 1\r\n\r\nlet d = 2 km;\r\nd /\r\n 4 s\r\n\"text\";";
    assert_eq!(Folder::default().sdl_reading("", lines).exits(0).prints("2\n500 m/s\n\"text\"\n").stderr, "");
}

#[test]
fn an_object_shows_its_fields() {
    let shown = repl(&["let r = create Resource(capacity = 2)", "r"]).stdout;
    assert!(shown.starts_with("Resource 1: Resource(capacity = 2, in_use = 0"), "{shown}");
}

#[test]
fn an_input_that_is_unfinished_at_the_end_is_reported() {
    repl(&["type T {"]).exits(2).reports("<input 1>:1:8", "this `{` is never closed");
    repl(&["/* open"]).exits(2).reports("<input 1>:1:1", "this comment is never closed");
}

#[test]
fn a_redefinition_shadows() {
    repl(&["let n = 1", "fn f() -> Int { return n; }", "let n = \"two\"", "f()", "n"]).prints("1\n\"two\"\n");
    repl(&[
        "type T { var a = 1; }",
        "let old = create T()",
        "type T { var b = 2; }",
        "let new = create T()",
        "old.a + new.b",
    ])
    .prints("3\n");
}

#[test]
fn a_refused_input_leaves_nothing() {
    let outcome = repl(&["let a = 1; type T {} create Resource(); print(nope)", "a", "create T()", "count(Object)"]);
    assert_eq!(outcome.exits(2).prints("0\n").tells("no variable `a`").tells("no object type `T`").errors(), 3);
}

#[test]
fn a_failing_input_keeps_its_effects() {
    let outcome = repl(&["let xs = [1]; xs.push(2); wait 1 s; print(xs[5]); xs.push(3)", "xs", "time"]);
    outcome.exits(3).prints("[1, 2]\n1 s\n").reports("<input 1>:1:43", "index 5 is out of range");
}

#[test]
fn an_error_in_the_background_pauses_the_run() {
    let outcome = repl(&["let xs = [1]; let t = after 1 s { print(xs[5]); }", ":run 3 s", "time", ":run 1 s", "time"]);
    outcome.prints("1 s\n2 s\n").reports("<input 1>:1:41", "index 5 is out of range");
}

#[test]
fn stop_ends_only_its_own_task() {
    repl(&["let t = after 1 s { print(3); }", "print(1); stop; print(2)", ":run 2 s", "time"]).prints("1\n3\n2 s\n");
}

#[test]
fn param_declares_a_constant() {
    repl(&["param p = 3 m in 0..=5 m", "p = 4 m", "p"]).prints("3 m\n").reports("<input 2>:1:1", "read-only");
}

#[test]
fn scenario_is_only_the_first_input() {
    let first = repl(&["// A comment is no input.", "scenario(step = 2 s, duration = 2 s)", ":step 3", "time"]);
    assert_eq!(first.prints("6 s\n").errors(), 0);
    repl(&["let n = 1", "scenario(step = 2 s)", "dt"]).prints("0.01 s\n").tells("only as the first input");
    repl(&["let n = 1", ":reset", "scenario(step = 2 s)", "dt"]).prints("2 s\n");
}

#[test]
fn a_file_starts_after_its_first_instant_and_reset_returns_there() {
    let folder =
        Folder::with(&[("a.sdl", "scenario(duration = 1 s); let n = 1; wait 2 s; n = 2;"), ("bad.sdl", "nope;")]);
    folder.sdl_reading("repl a.sdl", "n\n:run 5 s\nn\ntime\n:reset\nn\ntime").exits(0).prints("1\n2\n5 s\n1\n0 s\n");
    folder.sdl_reading("repl bad.sdl", "1").exits(2).prints("").reports("bad.sdl:1:1", "there is no variable `nope`");
    folder.sdl_reading("repl missing.sdl", "1").exits(2).reports("", "cannot read `missing.sdl`");
}

#[test]
fn step_run_and_rewind_move_the_time() {
    let moves = [":step", ":step 9", ":run 900 ms", ":run to 1 min;", ":rewind 10s", ":rewind to 2 * 2 s", "wait 1 s"];
    repl(&moves.map(|line| [line, "time"]).concat()).prints("0.01 s\n0.1 s\n1 s\n60 s\n50 s\n4 s\n5 s\n");
}

#[test]
fn a_wrong_command_says_what_is_right_and_changes_nothing() {
    for (line, told) in [
        (":objcts", "did you mean `:objects`?"),
        (":run", "`:run [to] TIME`"),
        (":run 2", "write `2 s`"),
        (":run -1 s", "0 s or more"),
        (":run to 0.5 s", "`:rewind to 0.5 s`"),
        (":rewind 2 s", "cannot rewind"),
        (":rewind to 2 s", "cannot rewind"),
        (":step -1", "`:step [N]`"),
        (":cancel", "`:cancel N`"),
        (":cancel 99", "no task or monitor 99"),
        (":quit now", "write it as `:quit`"),
        (":types Nope", "no type `Nope`"),
        (":load nope.sdl", "cannot read `nope.sdl`"),
        (":save no/where.sdl", "cannot write `no/where.sdl`"),
    ] {
        assert_eq!(repl(&[":run 1 s", line, "time"]).exits(2).prints("1 s\n").tells(told).errors(), 1);
    }
}

#[test]
fn help_objects_and_types_list_things_and_quit_leaves() {
    let help = repl(&[":help"]).stdout;
    for command in "help step run rewind objects tasks cancel types load save journal script reset quit".split(' ') {
        assert!(help.contains(&format!("\n  :{command} ")), "{command}");
    }
    repl(&[":objects", "let r = create Resource()", ":objects"])
        .prints("Resource 1: Resource(capacity = 1)\n")
        .tells("no objects");
    repl(&["for i in 0..103 { create Resource(); }", ":objects"]).tells("and 3 more");
    assert!(repl(&["type Own {}", ":types"]).stdout.contains("\n  Own"));
    assert!(repl(&["type Own { param p = 2 m; }", ":types Own"]).stdout.contains("p: m"));
    repl(&["1", ":quit", "2"]).exits(0).prints("1\n");
}

#[test]
fn tasks_gives_the_numbers_that_cancel_takes() {
    let start = "let t = every 1 s { print(time); }";
    let listed = repl(&[start, ":tasks"]).stdout;
    let (number, place) = listed.lines().last().unwrap().split_once(' ').unwrap();
    assert_eq!(place, "monitor at <input 1>:1:9: every 1 s");
    repl(&[start, &format!(":cancel {number}"), ":run 3 s", ":tasks"]).prints("0 s\n").tells("no tasks");
}

#[test]
fn load_runs_a_file_each_time() {
    let folder = Folder::with(&[("a b.sdl", "n += 1; let twice = 2 * n;")]);
    folder.repl(&["let n = 0", ":load a b.sdl", ":load \"a b.sdl\"", ":load 'a b.sdl'", "twice"]).prints("6\n");
}

#[test]
fn only_an_order_of_battle_may_be_written_over_a_script_that_was_read() {
    let folder = Folder::with(&[("a.sdl", "create Resource();")]);
    for command in [":save", ":journal", ":script"] {
        folder.sdl_reading("repl a.sdl", &format!("{command} ./a.sdl")).tells("would overwrite");
        folder.repl(&[":load a.sdl", &format!("{command} a.sdl")]).tells("would overwrite");
    }
    assert_eq!(folder.read("a.sdl"), "create Resource();");
    folder.sdl_reading("repl a.sdl", ":save saved.sdl");
    assert_eq!(folder.sdl_reading("repl saved.sdl", "create Resource()\n:save saved.sdl").errors(), 0);
    assert_eq!(folder.read("saved.sdl").matches("create Resource").count(), 2);
}

#[test]
fn running_again_after_a_rewind_ends_in_the_same_state() {
    let folder = Folder::default();
    let state = "print(\"STATE\", time, total, bull.heading, [w.position for w in all(Walker)])";
    let outcome = folder.repl(&[RANDOM_WORLD, ":run 10 s", state, ":rewind to 4 s", state, ":run 6 s", state]);
    let states: Vec<_> = outcome.stdout.lines().filter(|line| line.starts_with("STATE")).collect();
    assert_eq!((outcome.errors(), states.len()), (0, 3), "{}", outcome.stderr);
    assert_eq!(states[0], states[2]);
    assert_ne!(states[0], states[1]);

    // The digest covers every field at every instant.
    folder.repl(&[RANDOM_WORLD, ":run 10 s", ":journal a.json", ":rewind to 4 s", ":run 6 s", ":journal b.json"]);
    folder.sdl("replay b.json --digest").exits(0).prints(&folder.sdl("replay a.json --digest").exits(0).stdout);
}

#[test]
fn a_rewind_is_silent_and_announces_the_inputs_that_it_drops() {
    let outcome = repl(&[
        "print(0)",
        ":run 1 s",
        "let kept = 1",
        ":run 1 s",
        "kept = 2",
        "let late = 3",
        ":rewind 1 s",
        "kept",
        "late",
    ]);
    outcome.prints("0\n1\n").tells("rewound to 1 s; 2 later inputs are dropped").tells("no variable `late`");
    assert_eq!(repl(&[":run 1 s", ":rewind 1 s"]).stderr, "rewound to 0 s\n");
}

#[test]
fn an_input_that_a_rewind_goes_back_into_carries_on_as_a_task() {
    repl(&["wait 5 s; print(time)", ":rewind to 2 s", "time", ":run 4 s"]).prints("5 s\n2 s\n5 s\n");
}

#[test]
fn a_session_with_errors_and_rewinds_replays_and_resumes() {
    let folder = Folder::with(&[("more.sdl", "bull.aggressiveness = 7;")]);
    let outcome = folder.repl(&[
        "scenario(step = 50 ms, seed = 4)",
        RANDOM_WORLD,
        "nope",
        "let xs = [1]; bull.meanness = \"high\"; wait 1 s; print(xs[3])",
        "print(xs[4])",
        "after 1 s { print(xs[5]); }",
        ":run 3 s",
        ":run 3 s",
        "destroy bull",
        ":rewind 2 s",
        ":load more.sdl",
        "let total = uniform(0.0, 1.0); stop",
        ":run 2 s",
        ":journal run.json",
        ":run to 9 s",
        ":journal longer.json",
    ]);
    assert_eq!(outcome.errors(), 4, "{}", outcome.stderr);
    std::fs::remove_file(folder.path().join("more.sdl")).unwrap();
    folder.sdl("replay run.json").exits(0).tells("ended at 5 s: the journal ends here").tells("verified");
    let longer = folder.sdl("replay longer.json --digest");
    folder.sdl("run --resume run.json --until 9s --digest").prints(&longer.exits(0).stdout);
}

#[test]
fn a_doc_comment_waits_for_its_declaration() {
    let outcome = repl(&["/// Counts", "/// things.", "type T {}", ":types T", "/// Left over."]);
    assert!(outcome.stdout.starts_with("T\nCounts\nthings.") && outcome.stderr.is_empty(), "{outcome:?}");
}

#[test]
fn a_failed_expectation_fails_the_session() {
    repl(&["expect 1 > 2", "print(1)"]).exits(1).prints("1\n");
}

#[test]
fn one_slip_in_a_block_gives_one_error_and_runs_none_of_it() {
    let outcome = repl(&["if true {", "print(1 +);", "print(2);", "}", "else {", "print(3);", "}", "print(4)"]);
    outcome.exits(2).prints("4\n").reports("<input 1>:2:10", "expected a value, found `)`");
}

#[test]
fn else_may_start_a_line() {
    repl(&["if true {", "print(1);", "}", "", "// Or else.", "else {", "print(2);", "}"]).exits(0).prints("1\n");
}

#[test]
fn earlier_code_calls_a_function_that_is_redefined_with_the_same_signature() {
    let lines = ["fn f() -> Int { return 1; }", "fn g() -> Int { return f(); }", "fn f() -> Int { return 2; }", "g()"];
    repl(&lines).exits(0).prints("2\n");
}

#[test]
fn a_clash_with_a_redefined_type_says_so() {
    let lines = ["type Sheep {}", "fn feed(sheep: Sheep) {}", "type Sheep { var n = 0; }", "feed(create Sheep())"];
    repl(&lines).exits(2).reports("<input 4>:1:6", "`Sheep` has been redefined");
}

#[test]
fn no_command_replaces_a_file_that_the_session_has_read() {
    let map = crate::harness::road();
    let files = [("part.sdl", "let n = 1;"), ("town.xml", &*map)];
    let folder = Folder::with(&files);
    for command in [":save", ":script", ":journal"] {
        for (name, text) in files {
            let lines = ["use \"part.sdl\"", "create RoadNetwork(file = \"town.xml\")", &format!("{command} {name}")];
            folder.repl(&lines).exits(2).tells(&format!("`{name}` would overwrite"));
            assert_eq!(folder.read(name), text);
        }
    }
}

#[test]
fn the_script_of_a_session_draws_what_the_session_drew() {
    let folder = Folder::default();
    let draw = "print(uniform(0.0, 1.0))";
    let lines = [draw, "spawn { print(uniform(0.0, 1.0)); }", ":run 1 s", draw, draw, ":script a.sdl"];
    let typed = folder.repl(&lines);
    assert_eq!(typed.exits(0).stdout.lines().count(), 4);
    folder.sdl("run a.sdl").exits(0).prints(&typed.stdout);
}

#[test]
fn a_named_type_lasts_until_its_name_is_declared_again() {
    let lines = [
        "type T = {a: m}",
        "let x: T = {a = 0}",
        "x",
        "type T { var b = 2; }",
        "let y: T = create T()",
        "type T = Float",
        "let z: T = y.b",
        "z / 4",
    ];
    repl(&lines).exits(0).prints("{a = 0 m}\n0.5\n");
}
