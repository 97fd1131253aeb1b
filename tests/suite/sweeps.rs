//! `sdl sweep`.

use sdl_outputs::internal::constant_for;
use sdl_tests::command::{self, Outcome};
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::harness::{column, junit_cases, numbers, page_data};

/// Its runs differ in length, so that they end out of order.
const STUDY: &str = r#"
    scenario(step = 1 s, seed = 7);
    param gap = 5 m in 1 m..=9 m;
    param laps = 1 in 0..=3;
    param mood = "calm" in ["calm", "it's wild"];
    let luck = uniform(0, 1);
    record drawn = luck;
    print("unheard");
    wait luck * 200 s;
    log("ends", {twice = 2 * gap});
    expect gap > 2 m, "too near: {gap / 1 m} {mood} {luck}";
    let lap = [0, 1, 2][laps];
"#;

fn sweep(script: &str, options: &str) -> Outcome {
    Folder::with(&[("a.sdl", script)]).sdl(&format!("sweep a.sdl {options}"))
}

#[test]
fn a_grid_has_a_row_for_each_run_in_a_fixed_order() {
    let outcome = sweep(STUDY, "--vary gap=300cm..5m:3 --vary laps=2,0 --seeds 2");
    let table = &outcome.exits(0).tells("12 rows: 12 passed").stdout;
    assert!(
        table.starts_with("gap,laps,seed,verdict,message,drawn_min,drawn_max,drawn_mean,drawn_last,margin\n"),
        "{table}"
    );
    assert_eq!(numbers(table, "gap"), [[3.0; 4], [4.0; 4], [5.0; 4]].concat());
    assert_eq!(column(table, "laps").concat(), "220022002200");
    assert_eq!(column(table, "seed").concat(), "787878787878");
    let drawn = numbers(table, "drawn_last");
    assert!(drawn[0] != drawn[1] && drawn == drawn[..2].repeat(6), "{drawn:?}");
}

#[test]
fn a_range_has_the_values_that_one_would_write() {
    let values = |range: &str| column(&sweep("param x = 0.0;", &format!("--vary x={range}")).stdout, "x").join(" ");
    assert_eq!(values("-0.1..0.5:7"), "-0.1 0.0 0.1 0.2 0.3 0.4 0.5");
    assert_eq!(values("1..0:4"), "1.0 0.6666666666666667 0.33333333333333337 0.0");
    assert_eq!(values("0..3e-20:4"), "0.0 1e-20 2e-20 3e-20");
    assert_eq!(values("2..2:1"), "2.0");
    assert_eq!(
        column(&sweep("param n = 0;", "--vary n=-7..42:50").stdout, "n"),
        Vec::from_iter((-7..=42).map(|n| n.to_string()))
    );
}

#[test]
fn a_list_may_hold_vectors_and_strings_with_commas() {
    let outcome = sweep(r#"param p = (0 m, 0 m); param w = "";"#, r#"--vary p=(1m,2m),(3m,4m) --vary w="a,b",=c"#);
    assert_eq!(column(&outcome.exits(0).stdout, "p")[1..3], ["(1 m, 2 m, 0 m)", "(3 m, 4 m, 0 m)"]);
    assert_eq!(column(&outcome.stdout, "w")[..2], ["a,b", "'=c"]);
}

#[test]
fn samples_cover_the_domains_and_depend_only_on_the_seed() {
    let table = sweep(STUDY, "--samples 60").stdout;
    let gaps = numbers(&table, "gap");
    assert!((1..9).all(|metre| gaps.iter().any(|gap| gap.floor() == f64::from(metre))), "{gaps:?}");
    assert!(gaps.iter().all(|gap| (1.0..=9.0).contains(gap)));
    let kinds = |heading| std::collections::BTreeSet::from_iter(column(&table, heading)).len();
    assert_eq!([kinds("laps"), kinds("mood")], [4, 2]);
    assert_eq!(numbers(&sweep(STUDY, "--samples 5 --set laps=1").stdout, "gap"), gaps[..5]);
    assert_ne!(numbers(&sweep(STUDY, "--samples 5 --seed 1").stdout, "gap"), gaps[..5]);
}

#[test]
fn an_error_is_only_the_verdict_of_its_row() {
    assert_eq!(column(&sweep(STUDY, "--vary gap=1m,3m").exits(1).stdout, "verdict"), ["fail", "pass"]);
    let outcome = sweep(STUDY, "--vary laps=3,1 --vary gap=1m,3m");
    assert_eq!(column(&outcome.exits(3).stdout, "verdict"), ["error", "error", "fail", "pass"]);
    let messages = column(&outcome.stdout, "message");
    assert!(messages[0].contains("out of range") && messages[2].contains("too near") && messages[3].is_empty());
}

#[test]
fn a_bad_plan_is_refused_with_one_error() {
    let script = format!("param free = 1.0; param n = 1; {STUDY}");
    for (options, told) in [
        ("--vary gab=1m", "no `param` named `gab`"),
        ("--vary gap=1,2", "expected `m`, found `Int`"),
        ("--vary gap=1m..10m:2", "`gap` must be in 1 m..=9 m, but is given 10 m"),
        ("--vary gap=1m..2m", "number of its values"),
        ("--vary gap=1m..2m:1", "from 2"),
        ("--vary laps=0..3:3", "even steps would give it 1.5"),
        ("--vary free=0..inf:3", "needs finite ends"),
        ("--vary n=9007199254740993..9007199254740995:3", "list such values"),
        ("--vary gap=1m --set gap=2m", "is given values twice"),
        ("--vary gap=1m --boundary gap", "is given values twice"),
        ("--boundary free", "finite range"),
        ("--boundary mood", "finite range"),
        ("--samples 0", "at least one"),
        ("--seeds 0", "at least one"),
        ("--samples 99999999999 --seeds 99999999999", "more rows"),
        ("--shard 0/2", "I/N"),
        ("--shard 3/2", "I/N"),
        ("--step 0s", "`step` must be in"),
        ("--until -1s", "`duration` must be in"),
    ] {
        assert_eq!(sweep(&script, options).exits(2).prints("").tells(told).errors(), 1, "{options}");
    }
    sweep("param n: Int;", "").exits(2).prints("").tells("`n` has no default");
}

#[test]
fn the_files_have_the_same_bytes_for_any_jobs() {
    let files = |jobs| {
        let folder = Folder::with(&[("a.sdl", STUDY)]);
        let outcome = folder.sdl(&format!("sweep a.sdl --samples 150 --seeds 2 -j {jobs} --log . --junit j.xml"));
        [folder.read("ends.csv"), folder.read("j.xml"), outcome.exits(3).stdout.clone(), outcome.stderr]
    };
    let alone = files(1);
    assert_eq!(alone[2].lines().count(), 301);
    assert_eq!([files(2), files(7)], [alone.clone(), alone]);
}

#[test]
fn shards_together_hold_the_same_rows() {
    let rows = |shard: &str| {
        let table = sweep(STUDY, &format!("--samples 5 --seeds 2 --shard {shard}")).stdout;
        table.lines().skip(1).map(str::to_owned).collect::<Vec<_>>()
    };
    let shards = ["1/3", "2/3", "3/3"].map(rows);
    assert_eq!(shards.each_ref().map(Vec::len), [4, 3, 3]);
    assert_eq!(Vec::from_iter((0..10).map(|row| shards[row % 3][row / 3].clone())), rows("1/1"));
    assert_eq!(rows("11/11"), [""; 0]);
}

#[test]
fn the_printed_command_repeats_a_failing_row() {
    let script = format!("param rows = [{{a = 1}}]; expect rows[0].a == 2 and dt == 2 s; {STUDY}");
    let folder = Folder::with(&[("a.sdl", &script.replace("gap > 2 m", "false")), ("plan.csv", "a\n2")]);
    let outcome = folder.sdl("sweep a.sdl --samples 4 --seeds 2 --set laps=0 --set rows=@plan.csv --step 2s");
    let commands: Vec<_> = outcome.exits(1).stderr.lines().filter_map(|line| line.strip_prefix("  sdl ")).collect();
    assert!(commands.len() == 8 && outcome.stderr.contains("it's wild"), "{}", outcome.stderr);
    for ((command, message), gap) in
        commands.iter().zip(column(&outcome.stdout, "message")).zip(numbers(&outcome.stdout, "gap"))
    {
        let words = shlex::split(&format!("{command} --log logs")).unwrap();
        command::run(folder.path(), &Vec::from_iter(words.iter().map(String::as_str)), b"").exits(1).tells(&message);
        assert_eq!(numbers(&folder.read("logs/ends.csv"), "twice"), [2.0 * gap]);
    }
}

#[test]
fn the_logs_the_junit_file_and_the_page_tell_the_rows_apart() {
    let script = r#"param n = 0; log("t", {n = -n}); expect n != 1, "<b>"; let x = [0, 1][n];"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("sweep a.sdl --vary n=0,1,2 --csv all.csv --log logs --junit j.xml --html p.html").exits(3).prints("");
    assert_eq!(column(&folder.read("all.csv"), "verdict"), ["pass", "fail", "error"]);
    assert_eq!(folder.read("logs/t.csv"), "n,seed,time,n_2\n0,0,0.0,0\n1,0,0.0,-1\n2,0,0.0,-2\n");
    assert_eq!(
        junit_cases(&folder.read("j.xml")),
        [
            "row 1: n = 0, seed 0",
            "row 2: n = 1, seed 0: failure: at 0 s, <b>",
            "row 3: n = 2, seed 0: error: at 0 s, index 2 is out of range for a list of length 2"
        ]
    );
    let row = &page_data(&folder.read("p.html"))["rows"][1];
    assert_eq!([&row["message"], &row["command"]], ["at 0 s, <b>", "sdl run a.sdl --set 'n=1' --seed 0"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_sweep_with_whole_files() {
    // The first sweep has endlessly many runs that take no step. The last run of the second never ends.
    let endless = "scenario(duration = 1000000 h); param n = 0; if n < 999 { stop; } create SimpleEntity();";
    for (script, options) in [("expect true;", "--seeds 99999999999"), (endless, "--vary n=0..999:1000")] {
        let folder = Folder::with(&[("a.sdl", script)]);
        let outcome = folder.sdl_interrupted(&format!("sweep a.sdl {options} --junit j.xml"));
        let verdicts = column(&outcome.exits(130).tells("interrupted after").stdout, "verdict");
        let cases = junit_cases(&folder.read("j.xml"));
        assert_eq!(verdicts, vec!["pass"; cases.len() - 1]);
        assert!(cases[verdicts.len()].contains(": error: "), "the file must not be green: {cases:?}");
    }
}

#[test]
fn a_boundary_is_on_the_passing_side_or_empty() {
    let script = "param edge = 0.0; param sign = 1; param x = 0.0 in 0..=1; expect sign * x > sign * edge;";
    let outcome = sweep(script, "--vary edge=0.3,2 --vary sign=1,-1 --boundary x");
    assert_eq!(column(&outcome.exits(0).stdout, "verdict"), ["pass", "pass", "fail", "pass"]);
    let found = column(&outcome.stdout, "x");
    let [above, below] = [0, 1].map(|row| found[row].parse::<f64>().unwrap() - 0.3);
    assert!(0.0 < above && above < 1e-6 && -1e-6 < below && below < 0.0, "{found:?}");
    assert_eq!(found[2..], ["", ""]);
    let messages = column(&outcome.stdout, "message");
    assert!(messages[2].starts_with("both ends fail: at 0 s"), "{messages:?}");
    assert_eq!([&messages[0], &messages[3]], ["", "both ends pass"]);

    assert_eq!(column(&sweep("param n = 0 in -99..=99; expect n < 17;", "--boundary n").stdout, "n"), ["16"]);
    sweep(STUDY, "--boundary laps").exits(3).tells("laps=3").tells("index 3 is out of range");
}

#[test]
fn the_boundary_of_braking_is_that_of_un_r157() {
    let script = r#"
        scenario(step = 10 ms);
        param closing: m/s;
        param ttc = 1 s in 0.1 s..=3 s;
        create Road(name = "main", length = 1 km);
        let car = create Vehicle(location = {road = "main", lane = -1, s = 10 m}, speed = 20 m/s + closing, driver = "none");
        let slower = create Vehicle(location = ahead_of(car, car.size.x + closing * ttc), speed = 20 m/s, driver = "none");
        wait 0.35 s;
        car.change_speed(slower.speed, rate = 6 m/s^2);
        expect not car.crashed;
    "#;
    let example = repository::read(&repository::root().join("examples/cut_in_study.sdl"));
    for script in [script, &example] {
        let outcome = sweep(script, "--vary closing=10km/h..60km/h:6 --boundary ttc");
        let found = numbers(&outcome.exits(0).stdout, "ttc");
        assert_eq!(found.len(), 6);
        for (ttc, kilometres_an_hour) in found.into_iter().zip([10.0, 20.0, 30.0, 40.0, 50.0, 60.0]) {
            let least = kilometres_an_hour / 3.6 / (2.0 * 6.0) + 0.35;
            assert!((ttc - least).abs() < 0.01, "{ttc} s, and not {least} s");
        }
    }
}

#[test]
fn each_sample_has_its_own_seed_which_its_command_repeats() {
    let script =
        "param x = 0.5 in 0.0..=1.0; let draw = uniform(0.0, 1.0); record drawn = draw; expect draw > 2 * x + 1;";
    let folder = Folder::with(&[("a.sdl", script)]);
    let outcome = folder.sdl("sweep a.sdl --samples 20");
    let seeds = column(&outcome.exits(1).stdout, "seed");
    assert_eq!(seeds.iter().collect::<std::collections::BTreeSet<_>>().len(), 20);
    assert!(column(&outcome.stdout, "message")[0].contains("draw > 2 * x + 1"));

    let command = outcome.stderr.lines().rfind(|line| line.starts_with("  sdl run")).unwrap();
    assert!(command.ends_with(&format!("--seed {}", seeds[19])), "{command}");
    folder.sdl(&format!("{} --csv r.csv", command.replace("sdl run", "run").replace('\'', ""))).exits(1);
    assert_eq!(column(&folder.read("r.csv"), "drawn")[0], column(&outcome.stdout, "drawn_last")[19]);
}

#[test]
fn a_range_is_even_in_its_own_unit_and_the_table_stays_in_si() {
    let outcome = sweep("param v = 1 m/s; expect v > 99 m/s;", "--vary v=-10km/h..130km/h:15");
    for speed in (-10..=130).step_by(10) {
        outcome.tells(&format!("--set 'v={speed} km/h'"));
    }
    assert_eq!(numbers(&outcome.stdout, "v")[10], 25.0);
}

#[test]
fn a_value_in_its_declared_unit_reads_back_bit_for_bit() {
    let mut random = sdl::Random::new(1);
    for unit in ["km/h", "deg", "ft/s^2", "us", "kWh"] {
        let script = format!("param x = 0 in /* 1 m */ 0..=1 {unit};");
        let program = sdl::Engine::new().compile("a.sdl", &script).unwrap();
        let field = program.param("x").unwrap();
        let sweep = sdl::sweep::Sweep::new(&program, sdl::Settings::default());
        for digits in ["0", "0.3", "-1200", "0.00012", "1.5e-9", "2e20", "123456.789012345"] {
            let typed = format!("{digits} {unit}");
            assert_eq!(constant_for(&sweep, "x", &program.constant(field, &typed).unwrap()), typed);
        }
        for power in -100..100 {
            let si: f64 = format!("{}e{}", random.uniform(-1.0, 1.0), power / 4).parse().unwrap();
            let text = constant_for(&sweep, "x", &si.into());
            assert!(text.ends_with(unit), "{text}");
            assert_eq!(program.constant(field, &text).unwrap().as_f64(), Some(si), "{text}");
        }
    }
}
