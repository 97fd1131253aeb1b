//! The data files of `sdl run`, its progress bar, and `sdl completions`.

use sdl_tests::folder::Folder;
use serde_json::{Value, json};

use crate::harness::{ON_A_MAP, column, junit_cases, numbers, page_data, road, sdl};

const CART: &str = r#"
    scenario(step = 1 s, duration = 3 s, seed = 7);
    param fate = "pass";
    let cart = create SimpleEntity(name = "cart", velocity = (2 m/s, 0));
    record x = cart.position.x;
    every 1 s { log("laps", {who = cart, spot = cart.position}); print("lap"); }
    at 2 s { expect fate != "fail", "too slow"; if fate == "error" { print([1][1]); } }
"#;

const ALL_FILES: &str = "--trace t.jsonl --csv r.csv --log logs --report r.json --junit j.xml --html p.html";

fn trace(folder: &Folder) -> Vec<Value> {
    folder.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn report(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("r.json")).unwrap()
}

/// Asserts that the output files tell of the same run, and gives the time at which it ended.
#[track_caller]
fn all_files_agree(folder: &Folder, verdict: &str, ending: &str) -> f64 {
    let trace = trace(folder);
    let report = report(folder);
    let page = page_data(&folder.read("p.html"));
    let end = trace.last().unwrap();
    for outcome in [end, &report, &page] {
        assert_eq!([&outcome["verdict"], &outcome["ending"]], [verdict, ending]);
    }
    assert_eq!([&end["time"], &page["end"]], [&report["time"]; 2]);
    let records = folder.read("r.csv");
    let laps = folder.read("logs/laps.csv");
    for (table, heading) in [(&records, "x"), (&laps, "spot_x")] {
        let expected: Vec<_> = numbers(table, "time").iter().map(|time| 2.0 * time).collect();
        assert_eq!(numbers(table, heading), expected);
    }
    assert_eq!(numbers(&records, "x").last().copied(), report["records"]["x"]["last"].as_f64());
    assert_eq!(column(&laps, "who").len(), trace.iter().filter(|line| line["event"] == "log").count());
    report["time"].as_f64().unwrap()
}

#[test]
fn every_file_is_complete_after_a_pass_a_failure_and_an_error() {
    for (fate, status, ending, time, case) in [
        ("pass", 0, "duration", 3.0, "cart.sdl"),
        ("fail", 1, "duration", 3.0, "cart.sdl: failure: at 2 s, too slow"),
        ("error", 3, "error", 2.0, "cart.sdl: error: at 2 s, index 1 is out of range for a list of length 1"),
    ] {
        let folder = Folder::with(&[("cart.sdl", CART)]);
        folder.sdl(&format!("run cart.sdl --set fate={fate} {ALL_FILES}")).exits(status);
        assert_eq!(all_files_agree(&folder, fate, ending), time);
        assert_eq!(junit_cases(&folder.read("j.xml")), [case]);
        assert_eq!(report(&folder)["diagnostics"].as_array().unwrap().len(), usize::from(status != 0));
    }
}

#[cfg(unix)]
#[test]
fn every_file_is_complete_after_an_interrupt() {
    let folder = Folder::with(&[("cart.sdl", CART)]);
    folder.sdl_interrupted(&format!("run cart.sdl --until 1000000h {ALL_FILES}")).exits(130);
    assert!(all_files_agree(&folder, "interrupted", "interrupted") > 3.0);
    assert_eq!(junit_cases(&folder.read("j.xml")), ["cart.sdl: error: interrupted"]);
}

#[test]
fn the_trace_has_a_versioned_heading_and_only_the_fields_that_changed() {
    let folder = Folder::with(&[("cart.sdl", CART)]);
    folder.sdl("run cart.sdl --until 1s --trace t.jsonl").exits(0);
    let trace = trace(&folder);
    let events: Vec<_> = trace.iter().map(|line| line["event"].as_str().unwrap()).collect();
    assert_eq!(events.join(" "), "start create log print state records log print state records end");
    let heading = ["format", "version", "seed", "params"].map(|key| &trace[0][key]);
    assert_eq!(json!(heading), json!(["sdl-trace", 1, 7, {"fate": "pass"}]));
    assert_eq!(trace[8]["fields"], json!({"position": [2.0, 0.0, 0.0]}));
}

#[test]
fn a_record_that_is_not_running_has_empty_cells() {
    let script = "scenario(step = 1 s, duration = 2 s); record a = 1 km; wait 1 s; record b = -time;";
    let folder = Folder::with(&[("a.sdl", script)]);
    folder
        .sdl("run a.sdl --csv /dev/stdout")
        .exits(0)
        .prints("time,a,b\n0.0,1000.0,\n1.0,1000.0,-1.0\n2.0,1000.0,-2.0\n");
}

#[test]
fn a_bad_output_is_refused_before_the_run_and_destroys_nothing() {
    let script = r#"use "part.sdl"; param rows = [{a = 1}]; print("ran");"#;
    let files = [("a.sdl", script), ("old.csv", "old"), ("part.sdl", ""), ("plan.csv", "a\n1"), ("town.xodr", "map")];
    let folder = Folder::with(&files);
    let bad_paths = [
        ("missing/out", "cannot write"),
        (".", "it is a folder"),
        ("./a.sdl", "would overwrite a script that the run reads"),
        ("part.sdl", "would overwrite a script that the run reads"),
        ("plan.csv", "would overwrite a table"),
        ("town.xodr", "would overwrite a map"),
        ("old.csv", "would overwrite"),
    ];
    let mut cases = vec![("run --log old.csv".to_owned(), "cannot write in"), ("sweep --jobs 0".to_owned(), "--jobs")];
    for (path, told) in bad_paths {
        for flag in ["run --trace", "run --report", "run --junit", "run --html", "sweep --junit", "sweep --html"] {
            cases.push((format!("{flag} {path}"), told));
        }
    }
    for (options, told) in cases {
        folder.sdl(&format!("{options} a.sdl --set rows=@plan.csv --csv old.csv")).exits(2).prints("").tells(told);
        assert_eq!(folder.names(), files.map(|(name, _)| name), "{options}");
        assert_eq!(files.map(|(name, _)| folder.read(name)), files.map(|(_, text)| text), "{options}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_is_no_output() {
    let folder = Folder::with(&[("cart.sdl", CART)]);
    let at = |name| folder.path().join(name);
    std::fs::hard_link(at("cart.sdl"), at("hard.csv")).unwrap();
    std::os::unix::fs::symlink(at("cart.sdl"), at("soft.csv")).unwrap();
    for link in ["hard.csv", "soft.csv"] {
        folder.sdl(&format!("run cart.sdl --csv {link}")).exits(2).tells("would overwrite");
    }
    assert_eq!(folder.read("cart.sdl"), CART);
}

#[test]
fn a_log_does_not_overwrite_the_table_that_drives_the_run() {
    let folder = Folder::with(&[("a.sdl", r#"param rows = [{a = 1}]; log("plan", {b = 2});"#), ("plan.csv", "a\n1")]);
    folder.sdl("run a.sdl --set rows=@plan.csv --log .").exits(0).tells("the log goes to `./plan-2.csv`");
    assert_eq!([folder.read("plan.csv"), folder.read("plan-2.csv")], ["a\n1", "time,b\n0.0,2\n"]);
}

#[test]
fn a_log_replaces_only_an_earlier_log_of_its_table() {
    let folder = Folder::with(&[("a.sdl", r#"param n = 1; log("results", {n = n});"#), ("results.csv", "my,work\n")]);
    for n in [1, 2] {
        folder.sdl(&format!("run a.sdl --log . --set n={n}")).exits(0);
        assert_eq!(folder.read("results-2.csv"), format!("time,n\n0.0,{n}\n"));
    }
    assert_eq!(folder.names(), ["a.sdl", "results-2.csv", "results.csv"]);
    assert_eq!(folder.read("results.csv"), "my,work\n");
}

#[test]
fn no_output_replaces_a_map_of_any_name() {
    let computed = r#"wait 1 s; let name = "town"; create RoadNetwork(file = "{name}.xml");"#;
    for script in [&ON_A_MAP.replace(".xodr", ".xml"), computed] {
        let folder = Folder::with(&[("a.sdl", &format!("{script} record now = time;")), ("town.xml", &road())]);
        let mut commands = vec!["sweep --junit".to_owned(), "sweep --csv".to_owned()];
        for flag in ["--junit", "--report", "--html", "--csv", "--trace", "--save", "--journal"] {
            commands.push(format!("run {flag}"));
        }
        for command in commands {
            let outcome = folder.sdl(&format!("{command} town.xml a.sdl --until 2s"));
            assert_ne!(outcome.tells("`town.xml` would overwrite a file that the run reads").status, Some(0));
            assert_eq!(folder.read("town.xml"), road(), "{command}");
            assert_eq!(folder.names(), ["a.sdl", "town.xml"], "{command}");
        }
    }
}

#[test]
fn a_script_that_is_refused_leaves_no_green_verdict() {
    let folder = Folder::with(&[("a.sdl", "expect true;")]);
    folder.sdl("run a.sdl --junit j.xml --report r.json").exits(0);
    folder.sdl("sweep a.sdl --junit s.xml").exits(0);
    folder.write("a.sdl", "expect nope;");
    folder.sdl("run a.sdl --junit j.xml --report r.json").exits(2).reports("a.sdl:1:8", "there is no variable `nope`");
    folder.sdl("sweep a.sdl --junit s.xml").exits(2).reports("a.sdl:1:8", "there is no variable `nope`");
    for name in ["j.xml", "s.xml"] {
        assert_eq!(junit_cases(&folder.read(name)), ["a.sdl: error: there is no variable `nope`"]);
    }
    assert_eq!(report(&folder)["verdict"], "error");
}

#[test]
fn control_characters_in_names_do_not_reach_the_terminal() {
    let script = "let it = create Resource(name = \"a\\n2 expectations passed\u{1b}[2J\"); expect false, it.name;";
    let folder = Folder::with(&[("a.sdl", script)]);
    for outcome in [folder.sdl("run a.sdl"), folder.sdl("sweep a.sdl --csv s.csv")] {
        let told = &outcome.exits(1).stderr;
        assert!(!told.contains('\u{1b}') && !told.contains("\n2 expectations passed"), "{told}");
    }
}

#[test]
fn a_text_that_looks_like_a_formula_is_guarded_and_reads_back_as_it_was() {
    let texts = r#"["=1", "\n=1", "\t@a", " +b", "-c", "'=1", "'plain"]"#;
    let writer = format!(r#"for text in {texts} {{ log("texts", {{text = text}}); }}"#);
    let reader = format!(r#"param rows = [{{text = ""}}]; expect [row.text for row in rows] == {texts};"#);
    let folder = Folder::with(&[("a.sdl", &writer), ("b.sdl", &reader)]);
    folder.sdl("run a.sdl --log .").exits(0);
    assert!(column(&folder.read("texts.csv"), "text").iter().all(|cell| cell.starts_with('\'')));
    folder.sdl("run b.sdl --set rows=@texts.csv").exits(0).tells("1 passed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_spares_the_other_files() {
    let folder = Folder::with(&[("cart.sdl", CART)]);
    folder.sdl("run cart.sdl --trace /dev/full --report r.json").exits(3).tells("cannot write `/dev/full`");
    assert_eq!(report(&folder)["time"], 3.0);
}

#[test]
fn text_is_no_formula_and_numbers_stay_numbers() {
    let script = r#"
        for text in ["=1+1", "+1", "-1", "@x", " =1", "a,\"b\"\nc"] { log("t", {text = text, n = -3, x = -1.5 km}); }
        log("u", {who = create SimpleEntity(name = "=cart")});
    "#;
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --log logs").exits(0);
    let table = folder.read("logs/t.csv");
    assert_eq!(column(&table, "text"), ["'=1+1", "'+1", "'-1", "'@x", "' =1", "a,\"b\"\nc"]);
    assert_eq!([column(&table, "n"), column(&table, "x")], [["-3"; 6], ["-1500.0"; 6]]);
    assert_eq!(column(&folder.read("logs/u.csv"), "who"), ["'=cart"]);
}

#[test]
fn markup_stays_text_in_junit() {
    let markup = r#"</failure><error a='1'>&amp; ]]>"#;
    let folder = Folder::with(&[("<a>.sdl", &format!("expect false, \"{markup}\u{1b}\";"))]);
    folder.sdl("run <a>.sdl --junit j.xml").exits(1);
    assert_eq!(junit_cases(&folder.read("j.xml")), [format!("<a>.sdl: failure: at 0 s, {markup}\u{fffd}")]);
}

#[test]
fn the_name_of_a_log_cannot_leave_the_folder() {
    let script = r#"for name in ["../up", "a/b", "a\\b", "..", "", "T", "t"] { log(name, {name = name}); }"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --log logs").exits(0);
    assert_eq!(folder.names(), ["a.sdl", "logs"]);
    let names = ["_up", "a_b", "a_b-2", "_", "_-2", "T", "t-2"];
    let logged = names.map(|name| column(&folder.read(&format!("logs/{name}.csv")), "name").concat());
    assert_eq!(logged, ["../up", "a/b", "a\\b", "..", "", "T", "t"]);
}

#[test]
fn no_logged_value_is_lost_to_another_of_its_name() {
    let folder = Folder::with(&[("a.sdl", r#"log("t", {time = 5, p = (1 m, 2 m), p_x = 9}); log("t", {other = 1});"#)]);
    folder.sdl("run a.sdl --log .").exits(0);
    assert_eq!(folder.read("t.csv"), "time,p_x,p_y,p_z,p_x_2,time_2\n0.0,1.0,2.0,0.0,9,5\n");
    assert_eq!(folder.read("t-2.csv"), "time,other\n0.0,1\n");
}

#[cfg(unix)]
#[test]
fn progress_shows_only_on_a_terminal() {
    use sdl_tests::command::{TIME_OUT, binary};

    let script = "scenario(step = 100 ms, duration = 1.5 s); create SimpleEntity();";
    let folder = Folder::with(&[("a.sdl", script)]);
    for (arguments, progress) in [("run a.sdl --realtime", " left"), ("sweep a.sdl --seeds 3", "/3 rows")] {
        let mut command = std::process::Command::new(binary());
        command.current_dir(folder.path()).env("TERM", "xterm").args(arguments.split(' '));
        let mut terminal = rexpect::session::spawn_command(command, Some(TIME_OUT.as_millis() as u64)).unwrap();
        let shown = terminal.exp_eof().unwrap();
        assert!(shown.contains(progress), "{shown}");
        let piped = folder.sdl(arguments);
        assert!(!piped.exits(0).stderr.contains(progress) && !piped.stderr.contains(['\r', '\u{1b}']));
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sdl(&["completions", shell]).exits(0).stdout.contains("boundary"), "{shell}");
    }
    sdl(&["completions", "bosh"]).exits(2).prints("").reports("", "invalid value 'bosh'").tells("bash");
}
