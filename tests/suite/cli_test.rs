//! `sdl test`.

use std::fs;

use sdl_tests::folder::Folder;

use crate::harness::junit_cases;

const ENDLESS: &str = "scenario(duration = 1000000 h); every 10 ms { print(\"tick\"); }";

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in\n{text}");
}

#[test]
fn each_verdict_has_its_line_its_test_case_and_its_status() {
    let folder = Folder::with(&[
        ("a.sdl", "print(1); expect true;"),
        ("b.sdl", "expect false, \"late\";"),
        ("c.sdl", "print(nope);"),
        ("d.sdl", "require(1 > 2);\n// out: never"),
    ]);
    let outcome = folder.sdl("test --junit j.xml --jobs 4");
    outcome.exits(3);
    let lines =
        "pass  a.sdl\nFAIL  b.sdl: at 0 s, late\nERROR c.sdl: there is no variable `nope`\nskip  d.sdl: discarded";
    assert!(outcome.stdout.starts_with(lines), "{}", outcome.stdout);
    assert!(outcome.stdout.ends_with("\n1 passed, 1 failed, 1 error, 1 skipped\n"), "{}", outcome.stdout);
    assert_holds(&outcome.stdout, "c.sdl:1:7");
    let cases = junit_cases(&folder.read("j.xml"));
    assert_eq!(cases[..3], ["a.sdl", "b.sdl: failure: at 0 s, late", "c.sdl: error: there is no variable `nope`"]);
    assert_holds(&cases[3], "d.sdl: skipped");

    folder.sdl("test --junit j.xml --jobs 1").prints(&outcome.stdout);
    folder.sdl("test a.sdl b.sdl").exits(1);
    folder.sdl("test a.sdl d.sdl").exits(0);
    assert_holds(&folder.sdl("test a.sdl missing").exits(3).stdout, "ERROR missing: cannot read it");
}

#[test]
fn finding_nothing_is_an_error_in_the_junit_file_too() {
    let folder = Folder::default();
    folder.sdl("test --junit j.xml").exits(2).reports("", "no scenario was found");
    assert_eq!(junit_cases(&folder.read("j.xml")), ["sdl test: error: no scenario was found"]);
}

#[test]
fn the_search_takes_each_scenario_once_and_nothing_else() {
    let folder = Folder::with(&[
        ("-a.sdl", ""),
        ("catalog.xosc", "<OpenSCENARIO><Catalog name=\"c\"/></OpenSCENARIO>"),
        ("variation.xosc", "<OpenSCENARIO><ParameterValueDistribution/></OpenSCENARIO>"),
        ("notes.txt", "?"),
    ]);
    for name in [".hidden", "parts", "sub"] {
        fs::create_dir(folder.path().join(name)).unwrap();
        folder.write(&format!("{name}/b.sdl"), "");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("sub/up")).unwrap();
    let outcome = folder.sdl("test . sub sub/b.sdl --exclude parts");
    outcome.exits(0).prints("pass  -a.sdl\npass  sub/b.sdl\n\n2 passed, 0 failed, 0 errors, 0 skipped\n");

    folder.write("broken.xosc", "<OpenSCENARIO><Catalog");
    assert_holds(&folder.sdl("test").exits(3).stdout, "ERROR broken.xosc");
}

#[test]
fn comments_state_the_result_also_with_a_bom_and_crlf() {
    let script =
        "\u{feff}// args: --set n=2\r\nparam n = 1;\r\nprint(n);\r\n// out: 2\r\nexpect false;\r\n// exit: 1\r\n";
    Folder::with(&[("a.sdl", script)]).sdl("test --strict").exits(0);
    for (script, reason) in [
        ("print(1);\n// out: 2", "line 1 of the output is \"1\", not \"2\""),
        ("print(1);\n// out: 1\n// out: 2", "line 2 of the output is missing"),
        ("print(1); print(2);\n// out: 1", "no `// out:` states it"),
        ("// exit: 1", "the exit status is 0, not 1"),
        ("// err: absent", "standard error lacks"),
        ("print(nope);\n// exit: 2\n// no-err: nope", "standard error holds"),
    ] {
        assert_holds(&Folder::default().sdl_reading("test -", script).exits(1).stdout, reason);
    }
}

#[test]
fn the_stricter_rules_hold_only_when_asked_for() {
    for (script, flag) in [
        ("print(1);", "--strict"),
        ("print(nope);\n// exit: 2", "--strict"),
        ("// args: --csv r.csv", "--deny-warnings"),
    ] {
        let folder = Folder::with(&[("a.sdl", script)]);
        folder.sdl("test").exits(0);
        folder.sdl(&format!("test {flag}")).exits(1);
    }
}

#[test]
fn a_stated_error_must_match_in_place_and_message() {
    let run_with = |comments: &str| {
        Folder::default().sdl_reading("test - --strict", &format!("print(nope);\n{comments}\n// exit: 2"))
    };
    run_with("// error: 7: there is no variable `nope`").exits(0);
    for (comments, reason) in [
        ("", "below line 1: // error: 7: there is no variable `nope`"),
        ("// err: there is no variable", "must state each of its errors"),
        ("// error: 7:", "must have the form"),
        ("// error: there is no variable", "must have the form"),
        ("// error: 8: there is no variable", "no error is reported as"),
        ("\n// error: 7: there is no variable", "no error is reported as"),
        ("// error: nowhere: there is no variable", "no error is reported as"),
        ("// error: 7: there is no function", "no error is reported as"),
    ] {
        let outcome = run_with(comments);
        assert_ne!(outcome.status, Some(0), "{comments}");
        assert_holds(&outcome.stdout, reason);
    }
}

#[test]
fn an_endless_flood_ends_only_its_own_scenario() {
    let flood = "for i in 0..50000 { print(\"enough to fill a pipe\"); }";
    let folder = Folder::with(&[("a.sdl", ENDLESS), ("b.sdl", flood)]);
    let outcome = folder.sdl("test --timeout 4s --jobs 1 --junit j.xml");
    outcome.exits(3);
    assert_holds(&outcome.stdout, "ERROR a.sdl: it did not end within 4 s; `--timeout` sets this limit\npass  b.sdl\n");
    assert!(outcome.stdout.len() < 2000 && folder.read("j.xml").len() < 2000);
    folder.sdl("test --timeout 0s").exits(2).reports("", "must be above 0 s");
}

#[cfg(unix)]
#[test]
fn an_interrupted_suite_does_not_pass() {
    let folder = Folder::with(&[("a.sdl", ""), ("b.sdl", ENDLESS), ("c.sdl", "")]);
    folder.sdl_interrupted("test --jobs 1 --junit j.xml").exits(130);
    assert_eq!(junit_cases(&folder.read("j.xml")), ["a.sdl", "b.sdl: error: interrupted", "c.sdl: error: interrupted"]);
}

#[cfg(unix)]
#[test]
fn a_scenarios_text_stays_text() {
    let folder = Folder::with(&[("<a>\u{1b}\n.sdl", "print(\"\\u{1b}[2J]]>\"); expect false, \"</failure>&\";")]);
    let outcome = folder.sdl("test --junit j.xml");
    assert!(!outcome.exits(1).stdout.contains('\u{1b}'));
    assert_holds(&outcome.stdout, "\\u{1b}[2J]]>");
    assert_eq!(junit_cases(&folder.read("j.xml")), ["<a>\\u{1b}\\n.sdl: failure: at 0 s, </failure>&"]);
}

#[test]
fn the_junit_file_replaces_no_input() {
    let folder = Folder::with(&[("a.sdl", ""), ("model.xml", "<Contents/>")]);
    folder.sdl("test --junit a.sdl").exits(2).reports("", "would overwrite a scenario");
    folder.sdl("test --junit model.xml").exits(2).reports("", "would overwrite a file of another format");
    assert_eq!(folder.read("model.xml"), "<Contents/>");
}

#[test]
fn in_the_sandbox_a_scenario_reaches_no_file() {
    let folder = Folder::with(&[("part.sdl", "")]);
    folder.sdl_reading("test - --sandbox", "// args: --seed 1 --sandbox").exits(0);
    folder.sdl_reading("test -", "use \"part.sdl\";").exits(0);
    folder.sdl_reading("test - --sandbox", "use \"part.sdl\";").exits(3);
    for script in ["// args: --save saved.sdl", "// args: --set rows=@rows.csv"] {
        assert_holds(&folder.sdl_reading("test - --sandbox", script).exits(3).stdout, "in the sandbox");
    }
    assert_eq!(folder.names(), ["part.sdl"]);
}
