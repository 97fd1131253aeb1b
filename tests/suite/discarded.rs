//! `require`, and the verdict `discarded`.

use sdl::{Ending, Import, Settings, Status, Verdict};
use sdl_tests::folder::Folder;

use crate::harness::{assert_refused, column, engine, output, page_data};

const STUDY: &str = r#"param gap = 5 m in 1 m..=9 m;
require(gap > 2 m, "{gap} is inside the car");
expect gap < 8 m;
print("tested");
"#;

fn study() -> Folder {
    Folder::with(&[("a.sdl", STUDY)])
}

#[test]
fn a_discarded_run_has_its_own_status_and_replays() {
    let folder = study();
    folder.sdl("run a.sdl").exits(0).prints("tested\n");
    let outcome = folder.sdl("run a.sdl --set gap=1m --journal a.journal --report a.json --junit a.xml");
    outcome.exits(4).prints("").tells("discarded at a.sdl:2:1: 1 m is inside the car");
    let report: serde_json::Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    assert_eq!([&report["ending"], &report["verdict"]], ["discarded"; 2]);
    assert_eq!(report["unmet_requirement"]["line"], 2);
    assert!(folder.read("a.xml").contains(r#"<skipped message="1 m is inside the car">"#));
    folder.sdl("replay a.journal").exits(0).tells("a `require` was not met");
}

#[test]
fn nothing_runs_or_is_judged_after_an_unmet_requirement() {
    for script in [
        r#"expect false; spawn { print("late"); } require(1 > 2);"#,
        r#"expect eventually false; at 2 s { require(1 > 2); } wait 3 s; print("late");"#,
        r#"scenario(on_error = "continue"); type A { on init { require(1 > 2); } } create A(); print("late");"#,
    ] {
        let mut run = engine().compile("a.sdl", script).unwrap().prepare(Settings::default()).unwrap();
        assert_eq!(run.finish().unwrap(), Status::Ended(Ending::Discarded), "{script}");
        assert_eq!(run.verdict(), Verdict::Discarded);
        assert_eq!(run.take_output(), "");
        assert_eq!(run.unmet_requirement().unwrap().message(), "a requirement is not met: 1 > 2");
        assert!(run.broken_constraint().is_none());
    }
}

#[test]
fn a_script_may_have_its_own_require_and_a_step_may_have_none() {
    assert_eq!(output("fn require(n: Int) { print(n); } require(3);"), "3\n");
    assert_eq!(output("let require = 2; print(require);"), "2\n");
    let in_a_step = engine().compile("a.sdl", "type A { on step { require(true); } }");
    assert_refused(in_a_step, "a.sdl:1:20", "`on step` cannot `require`");
}

#[test]
fn a_requirement_of_an_importer_is_a_constraint_at_its_place_in_the_file() {
    let mut engine = engine();
    engine.register_importer("limits", |import: &mut Import| {
        import.write(0..5, "param lanes = 2;");
        import.write(6..14, r#"require(lanes > 0, "no lane is left");"#);
    });
    let program = engine.compile("a.limits", "lanes\npositive").unwrap();
    let run = program.start(Settings::default().param("lanes", 0)).unwrap();
    assert_eq!(run.verdict(), Verdict::Discarded);
    assert_refused(Err::<(), _>(run.broken_constraint().unwrap()), "a.limits:2:1", "no lane is left");
}

#[test]
fn discarded_rows_change_no_status_unless_there_are_no_others() {
    let folder = study();
    let outcome = folder.sdl("sweep a.sdl --vary gap=1m,3m --junit a.xml --html a.html");
    outcome.exits(0).tells("2 rows: 1 passed, 0 failed, 0 with an error, 1 discarded");
    assert_eq!(column(&outcome.stdout, "verdict"), ["discarded", "pass"]);
    assert_eq!(column(&outcome.stdout, "message")[0], "1 m is inside the car");
    assert!(folder.read("a.xml").contains(r#"errors="0" skipped="1""#));
    assert_eq!(page_data(&folder.read("a.html"))["rows"][0]["outcome"], "discarded");

    folder.sdl("sweep a.sdl --vary gap=1m,9m").exits(1);
    folder.sdl("sweep a.sdl --vary gap=1m,2m --quiet").exits(4).tells("nothing was tested");
    assert_eq!(column(&folder.sdl("sweep a.sdl --boundary gap").exits(4).stdout, "verdict"), ["discarded"]);
}
