//! Deep and long texts. A test's stack is 2 MiB, so unbounded recursion would crash it. Quadratic time would hang it.

use sdl_syntax::FileId;

use crate::{MAX_NESTING, items, parse};

/// Each way to nest, as `[start, open, core, close, end]`. Each level repeats `open` and `close` around the core.
const SHAPES: &[[&str; 5]] = &[
    ["", "(", "1", ")", ""],
    ["", "[", "1", "]", ""],
    ["", "{", "1;", "}", ""],
    ["", "if a {", "1;", "}", ""],
    ["", "spawn {", "1;", "}", ""],
    ["", "f(", "1", ")", ""],
    ["", "(1 + ", "1", ")", ""],
    ["", "(1, ", "1", ")", ""],
    ["", "-", "1", "", ""],
    ["", "not ", "a", "", ""],
    ["", "2 ^ ", "1", "", ""],
    ["", "", "1", " + 1", ""],
    ["", "", "a", ".b", ""],
    ["", "", "a", ".b()", ""],
    ["", "", "a", "[0]", ""],
    ["", "\"{", "1", "}\"", ""],
    ["", "record r = ", "1", "", ""],
    ["", "expect always ", "a", "", ""],
    ["", "when ", "a", " {}", ""],
    ["x = ", "{a = ", "1", "}", ""],
    ["x = ", "if ", "a", " { 1 } else { 2 }", ""],
    ["let x: ", "[", "Int", "]", " = []"],
];

fn nest([start, open, core, close, end]: [&str; 5], depth: usize) -> String {
    [start, &open.repeat(depth), core, &close.repeat(depth), end].concat()
}

#[track_caller]
fn assert_too_deep(text: &str) {
    let parsed = parse(text);
    let [error] = &parsed.errors[..] else { panic!("{text:.40} gives {:#?}", parsed.errors) };
    assert!(error.message.contains("nested more than 200"), "{text:.40} gives {error:#?}");
    assert!(!parsed.trustworthy && !parsed.unfinished);
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_no_further() {
    for &shape in SHAPES {
        items(&nest(shape, MAX_NESTING));
        assert_too_deep(&nest(shape, MAX_NESTING + 1));
        assert_too_deep(&nest(shape, 30_000));
    }
}

#[test]
fn different_kinds_of_nesting_add_up() {
    let chain_in_blocks = |terms| nest(["", "{", &("1 + ".repeat(terms) + "1;"), "}", ""], 100);
    items(&chain_in_blocks(100));
    assert_too_deep(&chain_in_blocks(101));
    assert_too_deep(&nest(["", "(", "1", &(" + 1".repeat(100) + ")"), ""], 3));
}

#[test]
fn the_host_sets_the_limit() {
    let errors = |depth, limit| sdl_syntax::parse(FileId(0), &nest(SHAPES[0], depth), limit).errors.len();
    assert_eq!([errors(3, 3), errors(4, 3), errors(2_000, 2_000)], [0, 1, 0]);
}

#[test]
fn a_million_openers_are_one_error() {
    for opener in ["(", "-", "{"] {
        assert_too_deep(&opener.repeat(1_000_000));
    }
}

#[test]
fn long_texts_are_not_deep() {
    items(&"// comment\n".repeat(20_000));
    items(&format!("/*{}*/ \"{}\"", "* ".repeat(100_000), "é".repeat(100_000)));
    items(&format!("[{}]", "-1, ".repeat(20_000)));
    items(&format!("if a {{}} {}", "else if a {} ".repeat(5_000)));
}

#[test]
fn a_long_line_of_mistakes_takes_linear_time() {
    for piece in ["\"{", "\"{\" ", "\"{/*", "'", "“", "@ ", "# \n", "a >= ", "\"\\u{", "} ", "else "] {
        assert!(!parse(&piece.repeat(100_000)).errors.is_empty());
    }
}

#[test]
fn an_error_deep_inside_is_not_parsed_again() {
    for &[start, open, _, close, end] in SHAPES {
        let text = nest([start, open, "*", close, end], 100);
        let errors = parse(&text).errors;
        let [error] = &errors[..] else { panic!("{text:.40} gives {errors:#?}") };
        let culprit = if open == "-" { "--" } else { "*" };
        assert!(error.message.contains(&format!("`{culprit}`")), "{text:.40} gives {error:#?}");
        assert_eq!(&text[error.span.unwrap().range()], culprit);
    }
}

#[test]
fn the_open_operators_of_a_failed_statement_do_not_count_for_the_next() {
    let failing = "not ".repeat(150) + ";";
    let messages: Vec<_> = parse(&failing.repeat(2)).errors.into_iter().map(|error| error.message).collect();
    assert_eq!(messages, ["expected a value, found `;`"; 2]);
}
