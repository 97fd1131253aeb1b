//! `sdl run`: where the script comes from, the options, the summary and the exit statuses.

use sdl_tests::command::{self, Outcome};

use crate::harness::{sdl, sdl_among, sdl_reading};

const BULL: &str = r#"create MechanicalBull(aggressiveness=3.23, meanness="high")"#;

const PARAMS: &str = r#"
    param speed = 10 m/s in 0..=50 m/s;
    param mood = "calm" in ["calm", "wild"];
    param laps = 1;
    print(speed, mood, laps);
"#;

/// `options` is split at its spaces.
fn run(script: &str, options: &str) -> Outcome {
    sdl(&["run", "-e", script].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
}

#[test]
fn the_bull_runs_from_a_file_from_standard_input_and_inline() {
    for script in [BULL.to_owned(), format!("{BULL};"), format!("{BULL}\n")] {
        let from_file = sdl_among(&[("bull.sdl", &script)], &["run", "bull.sdl"]);
        for outcome in [from_file, sdl_reading(script.as_bytes(), &["run", "-"]), run(&script, "")] {
            outcome.exits(0).prints("").tells("MechanicalBull 1");
            outcome.tells("aggressiveness = 3.23").tells(r#"meanness = "high""#);
        }
    }
}

#[test]
fn three_misspellings_give_three_errors_with_the_right_names() {
    let script = "create MechanicalBul();\ncreate MechanicalBull(agressiveness = 1);\ncreate Resource(capcity = 2);";
    let outcome = run(script, "");
    assert_eq!(outcome.exits(2).prints("").errors(), 3, "{}", outcome.stderr);
    let places = ["<text>:1:8", "<text>:2:23", "<text>:3:17"];
    let names = ["MechanicalBull", "aggressiveness", "capacity"];
    for ((error, place), name) in outcome.stderr.split("error:").skip(1).zip(places).zip(names) {
        assert!(error.contains(place) && error.contains(&format!("did you mean `{name}`?")), "{error}");
    }
}

#[test]
fn set_overrides_params() {
    run(PARAMS, "").exits(0).prints("10 m/s calm 1\n");
    run(PARAMS, "--set speed=72km/h --set mood=wild --set laps=-3").exits(0).prints("20 m/s wild -3\n");
}

#[test]
fn a_param_with_no_default_must_be_set() {
    run("param laps: Int; print(laps)", "").exits(2).prints("").reports("<text>:1:7", "`laps` has no default");
    run("param laps: Int; print(laps)", "--set laps=4").exits(0).prints("4\n");
}

#[test]
fn until_step_and_seed_override_the_script() {
    let script = "scenario(step = 1 s, duration = 1 s); every 1 s { print(time, dt); }";
    run(script, "--until 2s").exits(0).prints("0 s 1 s\n1 s 1 s\n2 s 1 s\n").tells("ended at 2 s");
    run(script, "--step 250ms").exits(0).prints("0 s 0.25 s\n1 s 0.25 s\n");

    let draw = |seed, options| run(&format!("scenario(seed = {seed}); print(uniform(0, 1))"), options).stdout;
    assert_eq!(draw(1, "--seed 2"), draw(2, ""));
    assert_ne!(draw(1, "--seed 2"), draw(1, ""));
}

#[test]
fn a_bad_option_is_refused_with_one_error() {
    for (options, place, message) in [
        ("--set speed", "", "expected NAME=VALUE"),
        ("--set sped=1m/s", "", "no `param` named `sped`"),
        ("--set speed=20", "speed:1:1", "expected `m/s`, found `Int`"),
        ("--set speed=2kg", "speed:1:1", "expected `m/s`, found `kg`"),
        ("--set speed=51m/s", "<text>:2:11", "`speed` must be in 0 m/s..=50 m/s"),
        ("--set speed=", "", "`speed` needs a constant"),
        ("--set mood=sleepy", "<text>:3:11", r#"`mood` must be in ["calm", "wild"]"#),
        ("--set laps=1.5", "laps:1:1", "expected `Int`, found `Float`"),
        ("--set laps=1;print(2)", "", "`laps` needs a constant"),
        ("--until 5", "--until:1:1", "expected `s`, found `Int`"),
        ("--until 5m", "--until:1:1", "expected `s`, found `m`"),
        ("--until soon", "--until:1:1", "there is no variable `soon`"),
        ("--until -1s", "", "`duration` must be in 0 s..=inf s, but is given -1 s"),
        ("--step 0s", "", "`step` must be in"),
        ("--step -1s", "", "`step` must be in"),
        ("--seed 1.5", "", "invalid value '1.5' for '--seed"),
        ("--seed 99999999999999999999", "", "invalid value '99999999999999999999' for '--seed"),
        ("--threads 0", "", "threads must be from 1"),
        ("--quiet=yes", "", "unexpected value 'yes' for '--quiet'"),
        ("--digest=yes", "", "unexpected value 'yes' for '--digest'"),
        ("--no-such-option", "", "unexpected argument '--no-such-option'"),
        ("also.sdl", "", "'-e <TEXT>' cannot be used with '[FILE]'"),
    ] {
        run(PARAMS, options).exits(2).prints("").reports(place, message);
    }
    run(PARAMS, "--set sped=1m/s").tells("did you mean `speed`?");
    run(PARAMS, "--until 5").tells("write `5 s`");
}

#[test]
fn quiet_drops_the_summary_and_keeps_the_diagnostics() {
    assert_eq!(run(&format!("print({BULL})"), "--quiet").exits(0).prints("MechanicalBull 1\n").stderr, "");
    let failed = run("expect 1 > 2", "--quiet");
    assert!(!failed.exits(1).tells("1 > 2").stderr.contains("ended at"));
}

#[test]
fn the_digest_comes_last_and_follows_the_inputs() {
    let digest = |options: &str| {
        let outcome = run(&format!("{BULL}; print(1)"), &format!("--digest --until 1s {options}"));
        let hex = outcome.exits(0).stdout.strip_prefix("1\ndigest ").unwrap().trim_end();
        u128::from_str_radix(hex, 16).unwrap()
    };
    assert_eq!(digest("--seed 1"), digest("--seed 1 --quiet"));
    assert_ne!(digest("--seed 1"), digest("--seed 2"));
    assert_ne!(digest("--seed 1"), digest("--seed 1 --step 20ms"));
}

#[test]
fn threads_leave_the_digest_alone() {
    let script = "type Ant { var x = 0.0; on step { x += uniform(0, 1); } } for i in 0..3000 { create Ant(); }";
    let alone = run(script, "--digest --until 30ms --threads 1");
    assert!(alone.exits(0).stdout.starts_with("digest "));
    run(script, "--digest --until 30ms --threads 2").exits(0).prints(&alone.stdout);
}

#[test]
fn the_exit_status_says_how_it_went() {
    run("expect true", "").exits(0);
    run("expect false; print(1)", "").exits(1).prints("1\n");
    run("print(1); let", "").exits(2).prints("").reports("<text>:1:14", "expected a name");
    run("print(1); print([1][1]); print(2)", "").exits(3).prints("1\n").reports("<text>:1:17", "out of range");
    run("expect false; print([1][1])", "").exits(3).reports("<text>:1:21", "out of range");
    sdl(&["run"]).exits(2).prints("").reports("", "required arguments were not provided");
}

#[test]
fn standard_output_carries_only_prints() {
    let script = r#"
        let desk = create Resource(capacity = 1, capacity = 2);
        record busy = desk.in_use;
        log("rows", {n = 1});
        print("before");
        expect desk.in_use == 1;
        wait 1 s;
        print("after");
        desk.release();
    "#;
    run(script, "")
        .exits(3)
        .prints("before\nafter\n")
        .tells("warning:")
        .tells("failure:")
        .reports("<text>:9:9", "cannot `release`");
}

#[test]
fn the_summary_counts_many_objects_and_gives_verdicts_and_records() {
    let script = "for i in 0..30 { create Resource(); } record t = time; expect true; expect false; wait 2 s";
    let outcome = run(script, "");
    outcome.tells("ended at 2 s").tells("Resource: 30").tells("1 passed, 1 failed");
    outcome.tells("records:  min  max  mean  last\n  t       0 s  2 s   1 s   2 s\n");
}

#[test]
fn the_summary_shows_what_differs_from_the_defaults_rounded_and_within_its_width() {
    let script = "type T { param same = 1.0; param third = 0 m; param far = 0 m; }
        create T(same = 1, third = 1 m / 3, far = 12345.6 m);
        create Road(length = 1 km);
        create Vehicle(driver = \"none\", speed = 100 km/h, time_gap = 2 s, min_gap = 3 m, max_braking = 7 m/s^2);";
    let outcome = run(script, "");
    outcome.tells("T(third = 0.3333 m, far = 12346 m)").tells("speed = 27.78 m/s").tells("max_braking = 7 m/s^2");
    assert!(outcome.stderr.lines().all(|line| line.chars().count() <= 100), "{}", outcome.stderr);
}

#[test]
fn until_is_suggested_only_if_no_time_passed_and_something_could_move() {
    run(BULL, "").tells("--until");
    for (script, options) in [(BULL, "--until 1s"), (&format!("{BULL}; wait 1 s"), ""), ("create Resource()", "")] {
        assert!(!run(script, options).exits(0).stderr.contains("--until"), "{script} {options}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_every_command() {
    let folder = tempfile::tempdir().unwrap();
    let latin1 = b"print(\"caf\xe9\");";
    std::fs::create_dir(folder.path().join("rides")).unwrap();
    std::fs::write(folder.path().join("latin1.sdl"), latin1).unwrap();
    for (file, told) in [
        ("missing.sdl", "cannot read `missing.sdl`"),
        ("rides", "cannot read `rides`: it is a folder"),
        ("latin1.sdl", "`latin1.sdl` is not UTF-8 text, from line 1"),
        ("-", "`<stdin>` is not UTF-8 text, from line 1"),
    ] {
        for arguments in [&["run", file][..], &["check", file], &["types", "--from", file]] {
            let outcome = command::run(folder.path(), arguments, latin1);
            outcome.exits(2).prints("").reports("", told);
        }
    }
}
