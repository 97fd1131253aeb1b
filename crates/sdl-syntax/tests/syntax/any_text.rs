//! No text panics the parser, and every span lies between characters.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use sdl_syntax::{RESERVED_WORDS, tokens};

use crate::parse;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "\"", "\"{", "}\"", "\\", "\\u{", "'", "“", "”", "/*", "*/", "//", "///", "#",
    ";", ",", ":", ".", "..", "..=", "=", "==", "<", ">=", "->", "+", "-", "*", "/", "^", "!", "&&", "++", " ", "  ",
    "\n", "\r\n", "\r", "\u{feff}", "é", "😀", "x", "m", "1", "2.5", "1e", "on step", "always ", "until ", "Vec<",
    "elif ",
];

fn piece() -> impl Strategy<Value = String> {
    prop_oneof![
        12 => select(PIECES).prop_map(String::from),
        4 => select(RESERVED_WORDS).prop_map(|word| format!(" {word} ")),
        1 => any::<char>().prop_map(String::from),
    ]
}

fn seeded() -> Config {
    Config { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_gives_sound_spans(pieces in prop::collection::vec(piece(), 0..40)) {
        assert_sound(&pieces.concat());
    }
}

/// Asserts that no text is skipped without an error, and that every span lies between characters of the text.
pub fn assert_sound(text: &str) {
    let parsed = parse(text);
    assert!(parsed.trustworthy || !parsed.errors.is_empty(), "{text:?} is refused without an error");
    for error in &parsed.errors {
        for span in error.span.iter().chain(error.trace.iter().map(|(span, _)| span)) {
            assert!(text.get(span.range()).is_some(), "{text:?} gives {error:?}");
        }
    }

    // The tree has no visitor, but its debug form shows every span.
    let tree = format!("{:?}", parsed.script);
    assert!(!parsed.errors.is_empty() || !tree.contains("Broken"), "{text:?} is skipped without an error");
    for span in tree.split("FileId(0), start: ").skip(1) {
        let mut numbers = span.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<usize>().ok());
        let start = numbers.next().unwrap();
        let end = numbers.next().unwrap();
        assert!(text.get(start..end).is_some(), "{text:?} gives {tree}");
    }

    let mut end = 0;
    for (_, range) in tokens(text) {
        assert!(end <= range.start && text.get(range.clone()).is_some(), "{text:?} has the token {range:?}");
        end = range.end;
    }
}
