//! The formatter: its style, and that it changes nothing but the layout.

use std::fs;
use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sdl_syntax::{TokenClass, format, tokens};

use crate::parse;

#[track_caller]
fn assert_becomes(text: &str, expected: &str) {
    assert_eq!(format(text).as_deref(), Some(expected));
    assert_formats_soundly(text);
}

#[test]
fn spaces_follow_the_meaning_of_a_sign() {
    for (text, expected) in [
        ("let a=- b-c*-d ^ 2;", "let a = -b - c * -d^2;"),
        ("let v : Vec < m/s >=f (1 ,2) [ 0 ] . x ;", "let v: Vec<m/s> = f(1, 2)[0].x;"),
        ("f(400  N/m,36km/h,2 m ^2,2 m^2,1 m /s,1_000.0);", "f(400 N/m, 36km/h, 2 m ^ 2, 2 m^2, 1 m / s, 1_000.0);"),
        ("let t:[String:1/s]=[k:a/b];", "let t: [String: 1/s] = [k: a / b];"),
        ("type A:B.C(x=1){fn stop()->m^2{}}", "type A : B.C(x = 1) { fn stop() -> m^2 {} }"),
        ("wait until(a.at -1)<b;", "wait until (a.at - 1) < b;"),
        ("for i in-1 ..= n{f({ x=\"{ i+1 }\" });}", "for i in -1..=n { f({x = \"{ i+1 }\"}); }"),
    ] {
        assert_becomes(text, &format!("{expected}\n"));
    }
}

#[test]
fn lines_and_comments_are_kept_and_indented() {
    assert_becomes("\n\na();b(); // b\n\n\n// c\nc();\n\n", "a();\nb(); // b\n\n// c\nc();\n");
    assert_becomes("if a\n{ // x\n\nb();\n}\nelse { c(); }", "if a { // x\n    b();\n} else {\n    c();\n}\n");
    assert_becomes("f(a, b,\nc // x\n);", "f(\n    a, b,\n    c, // x\n);\n");
    assert_becomes("f(a, [\n1,\n]);", "f(a, [\n    1,\n]);\n");
    assert_becomes("while a\nand b {\nc();}", "while a\n    and b {\n    c();\n}\n");
    assert_becomes(" \n", "");
    assert_becomes("\u{feff}a( ); // x\r\n/* y\r\n */\nb();", "\u{feff}a(); // x\r\n/* y\r\n */\r\nb();\r\n");
}

#[test]
fn a_line_breaks_just_past_the_width() {
    let name = "x".repeat(113);
    assert_becomes(&format!("f({name}, 1); // x"), &format!("f({name}, 1); // x\n"));
    assert_becomes(&format!("f({name}, 12);"), &format!("f(\n    {name},\n    12,\n);\n"));
    assert_becomes(&format!("expect f(1, 2), \"{name}\";"), &format!("expect f(1, 2),\n    \"{name}\";\n"));
}

#[test]
fn deep_and_long_texts_are_formatted_or_refused() {
    for (opener, closer) in [("[1,", "]"), ("(", ")"), ("{", "}")] {
        let nested = |depth| format!("{}1{}", opener.repeat(depth), if closer == "}" { ";" } else { "" });
        assert!(format(&(nested(199) + &closer.repeat(199))).is_some());
        assert_eq!(format(&(nested(100_000) + &closer.repeat(100_000))), None);
    }
    assert!(format(&format!("[{}]", "f(1,2),/**/".repeat(10_000))).is_some());
}

#[test]
fn the_scripts_of_the_repository_are_formatted_soundly() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut paths = vec![root.join("examples"), root.join("tests/scripts")];
    let mut count = 0;
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|its| its == "sdl")
            && let Ok(text) = fs::read_to_string(path)
        {
            let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[text.len() as u8; 32]);
            assert_formats_soundly(&text);
            assert_formats_soundly(&scrambled(&text, &mut random));
            count += 1;
        }
    }
    assert!(count > 100);
}

/// Asserts that only a syntax error is refused, that the tree and the comments stay, and that the result is stable.
#[track_caller]
pub fn assert_formats_soundly(text: &str) {
    let Some(formatted) = format(text) else {
        return assert!(!parse(text).errors.is_empty(), "this is refused:\n{text}");
    };
    assert_eq!(comments(&formatted), comments(text));
    assert!(tree(&formatted) == tree(text), "the tree changes:\n{text}\nbecomes\n{formatted}");
    let again = format(&formatted).unwrap_or_default();
    let change = formatted.lines().zip(again.lines()).find(|(first, second)| first != second);
    assert!(again == formatted, "{change:?} changes again in\n{formatted}");
}

/// The text with other blanks, and some comments, wherever it has a space between tokens outside a string.
pub fn scrambled(text: &str, random: &mut TestRng) -> String {
    const BLANKS: &[&str] = &[" ", " ", " ", "   ", "\t", " /* a */ "];
    const BREAKS: &[&str] = &["\n", "\n\n\n  ", " // b c\n", "\n/* d\n */ "];

    let mut scrambled = String::new();
    let mut end = 0;
    let mut previous = TokenClass::Comment;
    let mut line_has_string = false;
    for (class, range) in tokens(text) {
        let gap = &text[end..range.start];
        line_has_string &= !gap.contains('\n');
        if gap.is_empty() || previous == TokenClass::Comment || line_has_string {
            scrambled += gap;
        } else {
            // A unit must be on the line of its number.
            let may_break = previous != TokenClass::Number && random.next_u32().is_multiple_of(5);
            let choices = if may_break { BREAKS } else { BLANKS };
            scrambled += choices[random.next_u32() as usize % choices.len()];
        }
        line_has_string |= class == TokenClass::String;
        previous = class;
        end = range.end;
        scrambled += &text[range];
    }
    scrambled
}

fn comments(text: &str) -> Vec<String> {
    let comments = tokens(text).filter(|(class, _)| *class == TokenClass::Comment);
    comments.map(|(_, range)| text[range].replace('\r', "")).collect()
}

/// The debug form of the tree, without its spans.
fn tree(text: &str) -> String {
    let parsed = parse(text);
    assert_eq!(parsed.errors, [], "in {text}");
    let tree = format!("{:?}", parsed.script);
    let mut parts = tree.split("Span { file");
    let start = parts.next().unwrap_or_default().to_owned();
    start + &parts.map(|part| part.split_once('}').unwrap().1).collect::<String>()
}
