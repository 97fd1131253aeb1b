//! `sdl check --bytecode`.

use sdl_tests::folder::Folder;
use sdl_tests::{command, repository};

#[test]
fn each_op_stands_under_its_line() {
    let script = "use \"b.sdl\";\nlet total = 0.0;\nfor i in 0..3 {\n    total += wave(i);\n}\n";
    let used = "fn wave(x: Float) -> Float {\r\n    if x < 1 { return 0.0; }\r\n    return sin(x * 0.5);\r\n}\r\n";
    let outcome = Folder::with(&[("a.sdl", script), ("b.sdl", used)]).sdl("check --bytecode a.sdl");
    outcome.exits(0);
    let (written, _) = outcome.stdout.split_once("\nthe settings:\n").unwrap();
    let expected = "\
the top level:
  // a.sdl:2: let total = 0.0;
     1  Constant         w1 = 0
     2  SetGlobal        total = w1
     3  Define           total
  // a.sdl:3: for i in 0..3 {
     4  Constant         w1 = 0
     5  Constant         w2 = 3
     6  JumpLessInt      w1, w2 to 12 if false
     7  SubtractIntK     w2 = w2, 1
  // a.sdl:4: total += wave(i);
     8  ToFloat          w4 = w1
     9  Call             `wave` at w3, d0
    10  AddToGlobal      total += w3
  // a.sdl:3: for i in 0..3 {
    11  Next             w1 to 8
    12  Return           w0

`wave`:
  // b.sdl:2: if x < 1 { return 0.0; }
    13  JumpLessK        w1, 1.0 to 16 if false
    14  Constant         w2 = 0
    15  Return           w2
  // b.sdl:3: return sin(x * 0.5);
    16  MultiplyK        w3 = w1, 0.5
    17  Compute          w2 = sin(w3)
    18  Return           w2
  // b.sdl:1: fn wave(x: Float) -> Float {
    19  Return           w0
";
    assert_eq!(written, expected);
}

#[test]
fn the_manual_shows_a_real_listing() {
    let manual = repository::read(&repository::root().join("docs/command.md"));
    let (_, section) = manual.split_once("## `sdl check --bytecode`").unwrap();
    let listing = &sdl_tests::fence::blocks(section, "text")[0].text;
    let script = "fn fib(n: Int) -> Int {\n    if n < 2 { return n; }\n    return fib(n - 1) + fib(n - 2);\n}\n";
    let outcome = Folder::with(&[("fib.sdl", script)]).sdl("check --bytecode fib.sdl");
    assert!(outcome.stdout.contains(listing.as_str()), "{}", outcome.stdout);
}

#[test]
fn the_lines_of_an_imported_file_are_its_own() {
    let outcome = command::run(repository::root(), &["check", "--bytecode", "examples/mass_spring.xml"], b"");
    let xml = repository::read(&repository::root().join("examples/mass_spring.xml"));
    let shown: Vec<_> =
        outcome.stdout.lines().filter_map(|line| line.strip_prefix("  // examples/mass_spring.xml:")).collect();
    assert!(shown.len() > 3, "{}", outcome.stdout);
    for line in shown {
        let (number, text) = line.split_once(": ").unwrap();
        let own = xml.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap();
        assert!(own.trim_start().starts_with(text.trim_end_matches('…')), "{line}");
    }
}

#[test]
fn a_script_cannot_steer_the_terminal_and_long_lines_are_cut() {
    let script = format!("print(\"\\u{{1b}}[2J\"); // \u{1b}[2J {}", "x".repeat(10_000));
    let outcome = Folder::with(&[("a.sdl", &script)]).sdl("check --bytecode a.sdl");
    assert!(outcome.stdout.contains("// \\u{1b}[2J xxx"), "{}", outcome.stdout);
    assert!(!outcome.stdout.contains('\u{1b}'));
    assert!(outcome.stdout.lines().all(|line| line.len() < 150));
}

#[test]
fn a_refused_script_has_no_listing() {
    let folder = Folder::with(&[("a.sdl", "let x = 1 m + 1 s;")]);
    folder.sdl("check --bytecode a.sdl").exits(2).prints("").tells("`+` cannot take `m` and `s`").tells("a.sdl:1:9");
    folder.sdl("check --bytecode --format json a.sdl").exits(2).tells("'--bytecode' cannot be used with '--format");
}

#[test]
fn every_example_has_a_listing() {
    for entry in std::fs::read_dir(repository::root().join("examples")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "sdl") {
            let outcome = command::run(repository::root(), &["check", "--bytecode", path.to_str().unwrap()], b"");
            assert!(outcome.exits(0).stdout.contains("the top level:\n"), "{}", path.display());
        }
    }
}
