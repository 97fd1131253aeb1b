//! The trees of correct texts.

use sdl_syntax::tree::*;
use sdl_syntax::{TokenClass, tokens};

use crate::{expression, items, statement};

#[test]
fn create_holds_its_typed_arguments_in_order() {
    let created = statement(r#"create MechanicalBull(aggressiveness=3.23, meanness="high")"#);
    let StatementKind::Expr(Expr { kind: ExprKind::Create { type_name, arguments }, .. }) = created else { panic!() };
    assert_eq!(type_name.text, "MechanicalBull");
    let arguments: Vec<_> = arguments.iter().map(|given| (given.name.text.as_str(), &given.value.kind)).collect();
    assert_eq!(arguments, [("aggressiveness", &ExprKind::Float(3.23)), ("meanness", &ExprKind::String("high".into()))]);
}

#[test]
fn operators_bind_by_precedence() {
    assert_outlines(&[
        ("a or b and not c == d", "(a or (b and (not (c == d))))"),
        ("a + b * c in d", "((a + (b * c)) in d)"),
        ("a - b - c", "((a - b) - c)"),
        ("a / b % c * d", "(((a / b) % c) * d)"),
        ("-a ^ b", "(-(a ^ b))"),
        ("-a * b", "((-a) * b)"),
        ("a ^ b ^ c", "(a ^ (b ^ c))"),
        ("a ^ -b * c", "((a ^ (-b)) * c)"),
        ("-a.b[c] ^ d", "(-(a.b[c] ^ d))"),
        ("not a and b", "((not a) and b)"),
        ("(a < b) == c", "((a < b) == c)"),
        ("a--b", "(a - (-b))"),
    ]);
}

#[test]
fn a_unit_ends_at_a_space() {
    assert_outlines(&[
        ("2s", "<2 s>"),
        ("1_000.5e-3 kg*m/s^2", "<1000.5e-3 kg*m/s^2>"),
        ("10 m / s", "(<10 m> / s)"),
        ("10 m/ s", "(<10 m> / s)"),
        ("10 m/2", "(<10 m> / 2)"),
        ("10 m/dt", "<10 m/dt>"),
        ("3 s^-1", "<3 s^-1>"),
        ("3 m ^ 2", "(<3 m> ^ 2)"),
        ("99999999999999999999 m", "<99999999999999999999 m>"),
    ]);
}

#[test]
fn the_least_int_can_be_written() {
    assert_eq!(expression("-9223372036854775808").kind, ExprKind::Int(i64::MIN));
    assert_outlines(&[("1 - -9_223_372_036_854_775_808", "(1 - -9223372036854775808)")]);
}

#[test]
fn strings_resolve_escapes_and_hold_any_expression() {
    assert_eq!(expression(r#""\u{e9}\n\t\"\\ {{a}} // b""#).kind, ExprKind::String("é\n\t\"\\ {a} // b".into()));
    assert_outlines(&[
        (r#""{{{a + 1}}}""#, "{|(a + 1)|}"),
        (r#""{a:.2} {b:km/h} {c:.1 km/h}""#, "a:2| |b:km/h| |c:1:km/h"),
        (r#""a{"b{c /* } */}"}""#, "a|b|c"),
    ]);
    expression(r#""{if a { "}}" } else { f({x = "y"}) }} { {a = 1}.a }""#);
}

#[test]
fn dots_after_digits_make_a_range() {
    let StatementKind::For { source: LoopSource::Range { start, end, inclusive }, .. } = statement("for i in 0..10 {}")
    else {
        panic!()
    };
    assert_eq!((start.kind, end.kind, inclusive), (ExprKind::Int(0), ExprKind::Int(10), false));
}

#[test]
fn contextual_words_are_names_where_no_value_follows() {
    assert!(matches!(statement("expect always;"), StatementKind::Expect { .. }));
    assert!(matches!(statement("expect always == 1;"), StatementKind::Expect { .. }));
    assert!(matches!(statement("expect always always;"), StatementKind::Expr(_)));
    assert!(matches!(statement("wait until;"), StatementKind::Wait(_)));
    assert!(matches!(statement("wait until until;"), StatementKind::WaitUntil(_)));
    items("let library = 1; let on = within; on = init + step; if a {} elif(1);");

    let ExprKind::Start(start) = expression(r#"expect eventually x > 5 within within, "late""#).kind else { panic!() };
    assert!(matches!(*start, Start::Eventually { within: Some(_), message: Some(_), .. }));
}

#[test]
fn reserved_words_name_members_fields_and_arguments() {
    items("type T { param type = 1; var plan = {in = 1}; fn stop() { self.plan.in = f(after = 1, not = 2); } }");
}

#[test]
fn a_task_that_starts_a_statement_ends_at_its_block() {
    assert_eq!(items("spawn {} [1].len(); at 1 s {} -x;").len(), 4);
    items("xs.push(at 1 s {}); fn f() -> Task { return spawn {}; } let r = record gap = 1;");
    let ExprKind::List(tasks) = expression("[expect always a, expect always b]").kind else { panic!() };
    assert_eq!(tasks.len(), 2);
}

#[test]
fn a_block_after_a_head_is_no_record() {
    let StatementKind::If { arms, .. } = statement("if r == {x = 1} { x = 1; }") else { panic!() };
    assert!(matches!(arms[0].1.statements[0].kind, StatementKind::Assign { .. }));
}

#[test]
fn a_default_leaves_in_to_the_domain() {
    let [Item::Param(param)] = &items("param p = 1 + 2 in 0..=10;")[..] else { panic!() };
    assert_eq!(outline(param.default.as_ref().unwrap()), "(1 + 2)");
    assert!(matches!(param.domain, Some(Domain::Range(..))));
}

#[test]
fn types_keep_their_text() {
    let ty = |text| match statement(&format!("let x: {text}= 0;")) {
        StatementKind::Let { ty, .. } => ty.unwrap().kind,
        _ => panic!(),
    };
    assert_eq!(ty("m"), TypeExprKind::Named("m".into()));
    assert_eq!(ty("Body.Mass"), TypeExprKind::Named("Body.Mass".into()));
    assert_eq!(ty("1/m"), TypeExprKind::Unit("1/m".into()));
    assert!(matches!(ty("Vec<m/s^2>"), TypeExprKind::Vector(unit) if unit.text == "m/s^2"));
}

#[test]
fn docs_and_spans_survive_a_bom_and_crlf() {
    let text = "\u{feff}/// One.\r\n/// Two.\r\n//// Rule\r\ntype Größe {\r\n  /// Three.\r\n  var x = (1);\r\n}\r\n";
    let [Item::Type(declared)] = &items(text)[..] else { panic!() };
    let [Member::Var(field)] = &declared.members[..] else { panic!() };
    assert_eq!((declared.doc.as_str(), field.doc.as_str()), ("One.\nTwo.", "Three."));
    assert_eq!(&text[declared.name.span.range()], "Größe");
    assert_eq!(&text[field.default.as_ref().unwrap().span.range()], "(1)");
}

#[test]
fn tokens_are_classed_for_highlighting() {
    use TokenClass::*;
    let text = r#"wait /* a */ 2s "b{c}" @"#;
    let (classes, texts): (Vec<_>, Vec<_>) = tokens(text).map(|(class, range)| (class, &text[range])).unzip();
    assert_eq!(texts, ["wait", "/* a */", "2", "s", "\"", "b", "{", "c", "}", "\"", "@"]);
    assert_eq!(
        classes,
        [Keyword, Comment, Number, Name, String, String, Punctuation, Name, Punctuation, String, Invalid]
    );
}

#[track_caller]
fn assert_outlines(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outline(&expression(text)), *expected, "of {text}");
    }
}

/// An expression with every operator in parentheses, quantities in `<>`, and `|` between the parts of a string.
fn outline(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Quantity { digits, unit } => format!("<{digits} {}>", unit.text),
        ExprKind::Negate(operand) => format!("(-{})", outline(operand)),
        ExprKind::Not(operand) => format!("(not {})", outline(operand)),
        ExprKind::Binary { operator, left, right } => {
            format!("({} {} {})", outline(left), operator.symbol(), outline(right))
        }
        ExprKind::Field { object, field } => format!("{}.{}", outline(object), field.text),
        ExprKind::Slice { list, start, end, .. } => format!("{}[{}..{}]", outline(list), outline(start), outline(end)),
        ExprKind::Index { list, index } => format!("{}[{}]", outline(list), outline(index)),
        ExprKind::Interpolation(parts) => parts.iter().map(outline_part).collect::<Vec<_>>().join("|"),
        other => panic!("no outline for {other:?}"),
    }
}

fn outline_part(part: &StringPart) -> String {
    match part {
        StringPart::Text(text) => text.to_string(),
        StringPart::Hole { value, decimals, unit } => {
            let decimals = decimals.map(|count| format!(":{count}")).unwrap_or_default();
            let unit = unit.as_ref().map(|unit| format!(":{}", unit.text)).unwrap_or_default();
            outline(value) + &decimals + &unit
        }
    }
}
