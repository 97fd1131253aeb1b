//! Diagnostics as their reader sees them. After a change of wording, `cargo insta review` shows the differences.

use sdl::{Diagnostic, Engine, Settings};

/// All that checking and running the script reports.
fn reports(script: &str) -> String {
    let diagnostics = match Engine::new().compile("ride.sdl", script) {
        Err(refusal) => refusal.diagnostics().to_vec(),
        Ok(program) => {
            let mut run = program.prepare(Settings::default()).unwrap();
            _ = run.finish();
            [program.warnings(&Settings::default()), run.take_diagnostics()].concat()
        }
    };
    assert!(!diagnostics.is_empty(), "nothing is reported of {script}");
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n")
}

/// Each case is a title and a script.
fn assert_gallery(name: &str, cases: &[(&str, &str)]) {
    let gallery: String = cases.iter().map(|(title, script)| format!("# {title}\n\n{}\n\n", reports(script))).collect();
    insta::assert_snapshot!(name, gallery);
}

#[test]
fn the_margin_gives_the_number_of_the_line() {
    for line in [1, 2, 12, 100] {
        let text = reports(&format!("{}print(speed);", "\n".repeat(line - 1)));
        assert!(text.contains(&format!("ride.sdl:{line}:7")) && text.contains(&format!("{line} │ print")), "{text}");
    }
}

#[test]
fn layout() {
    let long_line = format!("let lap = 1; print([{0}laps, {0}]);", "1, ".repeat(2000));
    assert_gallery(
        "layout",
        &[
            ("a very long line", &long_line),
            ("a line number over 9", &format!("{}print(speed);", "\n".repeat(11))),
            ("a tab", "if true {\n\tlet gap =\t1 m + 1 s;\n}"),
            ("text that is not ASCII", "let größe = 1; print(\"牛 é\", grösse);"),
            ("CRLF", "let gap = 1 m;\r\nprint(gpa);\r\n"),
            ("a span of several lines", "let gap: m = [\n    1,\n    2,\n];"),
        ],
    );
}

#[test]
fn syntax() {
    assert_gallery(
        "syntax",
        &[
            ("a missing semicolon", "let gap = 2 m\nprint(gap);"),
            ("an open bracket", "print((1 + 2);"),
            ("an open string", "print(\"howdy);"),
            ("a variable inside a unit", "let speed = 10 m/dt;"),
            ("a half-open domain", "param temper = 1.0 in 0..10;"),
            ("a chain of comparisons", "print(1 < 2 < 3);"),
        ],
    );
}

#[test]
fn checking() {
    assert_gallery(
        "checking",
        &[
            ("a misspelt parameter", "create MechanicalBull(agressiveness = 3.23);"),
            ("a misspelt type", "create MechanicalBul();"),
            ("a constant outside its domain", "create MechanicalBull(meanness = \"hihg\");"),
            ("a missing parameter", "type Kite { param line: m; }\ncreate Kite();"),
            ("a bare number for a quantity", "let speed = 1 m/s;\nspeed = 50;"),
            ("a zero that is an integer", "let sum = 0;\nsum += 1.5;"),
            ("a name declared twice", "let gap = 1 m;\nlet gap = 2 m;"),
            ("a wait behind a call in a step", "fn rest() { wait 1 s; }\ntype Kite { on step { rest(); } }"),
            ("a parameter given twice", "create Resource(capacity = 1, capacity = 2);"),
        ],
    );
}

#[test]
fn running() {
    let trace = "fn third(xs: [Int]) -> Int { return xs[2]; }\nfn show() { print(third([1])); }\nat 2 s { show(); }";
    assert_gallery(
        "running",
        &[
            ("a call trace", trace),
            ("a destroyed object", "let bull = create MechanicalBull();\ndestroy bull;\nprint(bull.bucks);"),
            ("a write outside the domain", "let bull = create MechanicalBull();\nbull.aggressiveness += 10;"),
            ("an error in a step", "type Kite { var n = 0; on step { n = 1 % n; } }\ncreate Kite();\nwait 1 s;"),
            ("runaway recursion", "fn dive() { dive(); }\ndive();"),
            ("a failed comparison", "let gap = 150 cm;\nexpect gap > 2 m, \"too close\";"),
            ("a missed deadline", "expect eventually time > 5 s within 1 s;"),
            ("a moment that has passed", "wait 2 s;\nat 1 s { }"),
        ],
    );
}
