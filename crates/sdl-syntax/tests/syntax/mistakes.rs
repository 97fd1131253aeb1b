//! One mistake gives one error, at the right place, with its fix. `«…»` marks the place.

use sdl_syntax::MAX_ERRORS;
use sdl_syntax::tree::{Item, Member, Statement, StatementKind};

use crate::parse;

#[test]
fn missing_semicolons() {
    assert_each(&[
        ("let a = 1«»\nlet b = 2;", "add `;`"),
        ("let a = 1«» // one\n\nprint(a);", "add `;`"),
        ("let a = 1«» let b = 2;", "add `;`"),
        ("wait 2 s«» print(1);", "add `;`"),
        ("let t = spawn { }«»\nprint(t);", "add `;`"),
        ("fn f() { print(1)«» }", "add `;`"),
        ("fn f(x: Int) -> Int { 2 * x«» }", "`return …;`"),
        ("type T {\n  var x = 1«»\n  on step { }\n}", "add `;`"),
    ]);
}

#[test]
fn habits_from_other_languages() {
    assert_each(&[
        ("if a «=» 1 { print(1); }", "write `==`"),
        ("while (a «=» 1) { }", "write `==`"),
        ("wait until a «=» 1;", "write `==`"),
        ("expect always a «=» 1, \"no\";", "write `==`"),
        ("if a «&&» b { }", "write `and`"),
        ("if a «||» b { }", "write `or`"),
        ("if a == «!»b { }", "write `not`"),
        ("x = 2 «**» 3;", "write `^`"),
        ("i«++»;", "write `+= 1`"),
        ("i«--»;", "write `-= 1`"),
        ("f(a«:» 1);", "write `=`"),
        ("create T(a«:» 1);", "write `=`"),
        ("let r = {a«:» 1};", "write `=`"),
        ("«#» it's one\n# paragraph\nprint(1);", "write `//`"),
        ("if a { } «elif» b { } else { }", "write `else if`"),
        ("fn f()«:» Int { return 1; }", "write `->`"),
        ("«function» f(x) {\n  print(x);\n}", "`fn`"),
        ("let b = «new» Bull();", "`create`"),
        ("let «mut» x = 1;", "leave it out"),
        ("for «(»i = 0; i < 3; i += 1) { print(i); }", "`for i in 0..10"),
        ("let x = c «?» a : b;", "`if condition"),
        ("fn f(xs: List«<»Int>) { }", "`[Int]`"),
        ("wait «.»5 s;", "`0.5`"),
        ("let«\u{a0}\u{a0}»x = 1;", "plain space"),
    ]);
}

#[test]
fn strings_and_comments() {
    assert_each(&[
        ("print(«'a b'»);", "double quotes"),
        ("print(«“a b”»);", "double quotes"),
        ("at 1 s { print(«\"abc»); }", "end it with `\"`"),
        ("print(«\"a {x}»);\r", "end it with `\"`"),
        ("if x == «\"abc» {\n  print(1);\n}", "end it with `\"`"),
        (r#"f({a = "1, b = 2}, c = "d«"»);"#, "never closed"),
        (r#"print("a «{»x");"#, "`{{`"),
        (r#"print("«{»f(\"a\")}");"#, "no backslash"),
        (r#"print("a «}» b");"#, "`}}`"),
        (r#"print("{«}»");"#, "`{{}}`"),
        (r#"print("{x:«2»}");"#, "`.2`"),
        (r#"print("C:«\d»ata\xyz");"#, r"`\\`"),
        (r#"print("«\u{110000}»");"#, r"`\u{e9}`"),
        (r#"print("«\u»00e9");"#, r"`\u{e9}`"),
        ("fn f() { «/*» never", "`*/`"),
    ]);
}

#[test]
fn brackets() {
    assert_each(&[
        ("fn a() «{»\n  print(1);\n\nfn b() {\n  print(2);\n}\nfn c() { }", "needs a `}`"),
        ("type T {\n  fn a() {\n    if x «{»\n      y();\n  }\n  on step { }\n}", "needs a `}`"),
        ("type T {\n  fn a() { }«}»\n  var x = 1;\n  on step { }\n}", "remove it"),
        ("fn f() {\n  if x«»\n    print(1);\n  }\n  print(2);\n}", "add `{`"),
        ("fn f() {\n  let r = {a = 1«;»\n  print(r);\n}", "`}`"),
        ("if a «{» b(); else { c(); }", "needs a `}`"),
        ("f(at = road «=» 1, lane = 2}, speed = 3);", "`)`"),
        ("fn f() { }«}»", "remove it"),
        ("print(1«;»", "`)`"),
        ("print(1)«)»;", "remove it"),
        ("let xs = [1, 2«)»;", "`]`"),
        ("fn f(a: Int «{»\n  print(a);\n}", "`)`"),
        ("create T(\n  a = 1«»\n  b = 2,\n  c = 3);", "`,`"),
    ]);
}

#[test]
fn things_out_of_place() {
    assert_each(&[
        ("create «Bull»;", "`Bull()`"),
        ("create Bull(«1», 2);", "are named"),
        ("fn f() { «fn» g() { print(1); } g(); }", "top level"),
        ("{ «type» T { var x = 1; on step { } } }", "top level"),
        ("{ «use» \"a.sdl\"; }", "top level"),
        ("{ «param» p = 1; }", "top level"),
        ("{ «scenario»(seed = 1); }", "top level"),
        ("«var» x = 1;", "write `let`"),
        ("type T { «let» x = 1; }", "write `var`"),
        ("«on step» { x += 1; }", "inside a `type`"),
        ("let r = 0«..»10;", "`for` loop"),
        ("if x in 0«..=»10 { } else { }", "`for` loop"),
        ("param p = 1 in 0«..»10;", "write `..=`"),
        ("if a < b «<» c < d { }", "`and`"),
        ("if a == «not b» { }", "parentheses"),
        ("send «car.stop»;", "`send car.stop();`"),
        ("let x = if a { 1 }«;»", "`else`"),
        ("print(«(1, 2, 3, 4)»);", "two or three"),
        ("print(10 «m/sqrt»(2));", "`m / sqrt(…)`"),
        ("fn f(v: m «/» s) { }", "no spaces"),
        ("when «{» print(1); }", "expected a value"),
    ]);
}

#[test]
fn reserved_words_as_variables() {
    assert_each(&[
        ("let «plan» = 3; print(plan + 1); plan = 4; plan car { }", "`plan` is a reserved word"),
        ("let «stop» = true; if stop { stop; }", "`stop` is a reserved word"),
        ("for «at» in xs { print(at); }", "`at` is a reserved word"),
        ("fn f(«after»: s) { wait after; }", "`after` is a reserved word"),
        ("«type» = 1;", "`type` is a reserved word"),
        ("let «=» 1;", "expected a name"),
    ]);
}

#[test]
fn numbers_out_of_range() {
    assert_each(&[
        ("print(«9223372036854775808»);", "too large for an `Int`"),
        ("print(1 - «9223372036854775808»);", "too large for an `Int`"),
        ("print(«1e999»);", "too large for a `Float`"),
        ("print(«1e999» m);", "too large for a `Float`"),
        (&format!("print(«0.{}»);", "1".repeat(399)), "400 characters"),
    ]);
    crate::expression(&format!("0.{}", "1".repeat(398)));
}

#[test]
fn one_run_reports_every_mistake() {
    let text = "let a = ;\nif b c { c = ; } else { d = ; }\ntype T : { var e = ; fn f() { g(; } }\nh && i;";
    let errors = parse(text).errors;
    let culprits: Vec<_> = errors.iter().map(|error| &text[error.span.unwrap().range()]).collect();
    assert_eq!(culprits, [";", "c", ";", ";", "{", ";", ";", "&&"]);
}

#[test]
fn errors_stop_at_a_hundred() {
    for line in ["let = ;\n", "a && b;\n", "@;\n", "a\n", "}\n"] {
        let parsed = parse(&line.repeat(1000));
        assert_eq!((parsed.errors.len(), parsed.trustworthy), (MAX_ERRORS, false), "of {line}");
    }
}

#[test]
fn skipped_text_keeps_the_names_it_declares() {
    let parsed = parse("let a = ; fn b(x) { let y = 1; } const c = 1; type D.E : { } type T { var f = ; }");
    assert!(parsed.trustworthy);
    let names = parsed.script.items.iter().flat_map(|item| match item {
        Item::Statement(Statement { kind: StatementKind::Broken(names), .. }) => names,
        Item::Type(declared) if let [Member::Broken(names)] = &declared.members[..] => names,
        other => panic!("{other:?} is not broken"),
    });
    assert_eq!(names.map(|name| name.text.as_str()).collect::<Vec<_>>(), ["a", "b", "c", "D.E", "f"]);
}

#[test]
fn a_tree_that_lost_code_is_not_trustworthy() {
    for text in ["f(1;", "{ a;", "a; }", "print(\"a);", "a; /* b", "use common;"] {
        assert!(!parse(text).trustworthy, "{text}");
    }
}

/// Each text, followed by a sound statement, has one error, which stands at the marks and says the given words.
#[track_caller]
fn assert_each(cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        // The first mark is removed from the text, which moves the second to the left.
        let place = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        let errors = parse(&(marked.replace(['«', '»'], "") + "\nprint(0);")).errors;
        let [error] = &errors[..] else { panic!("{marked} gives {errors:#?}") };
        assert_eq!(error.span.unwrap().range(), place, "{marked} gives {error:#?}");
        let mut said = [&error.message].into_iter().chain(&error.label).chain(&error.hints);
        assert!(said.any(|text| text.contains(words)), "{marked} gives {error:#?}");
    }
}
