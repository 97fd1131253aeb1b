//! When a prompt should ask for another line. `grammar` tries every prefix of its scripts too.

use crate::parse;

#[test]
fn a_text_that_only_lacks_its_end_is_unfinished() {
    let brackets =
        ["f(", "f(1,\n", "[1", "let r = {", "create T(a", "if a {", "type T {\nvar x = 1;\n", "{ a", "{ a();"];
    let others = ["1 +", "a and\n", "let x =", "fn f()", "if a {} else", "a.", "/* b", "f(/* b", "fn f() {\n  a;\nb;"];
    for text in brackets.into_iter().chain(others) {
        let parsed = parse(text);
        assert!(parsed.unfinished, "{text}");
        assert_eq!(parsed.errors.len(), 1, "{text}");
    }
}

#[test]
fn a_whole_text_or_a_wrong_one_is_not() {
    for text in ["", "1 + 2", "if a {}", "print(\"a", "print(\"{a", "f(1))", "1 + ;", "let = 1; f(", "a && f(", "{ a b"]
    {
        assert!(!parse(text).unfinished, "{text}");
    }
}
