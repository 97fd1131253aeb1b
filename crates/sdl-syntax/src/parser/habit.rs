//! Recognises habits from other languages in the tokens around a syntax error, so that the message can give our way.
//!
//! Foreign operators, quotes and comments are the lexer's job, in `lexer/foreign.rs`.

use super::state::State;
use crate::Diagnostic;
use crate::token::{Kind, RESERVED_WORDS};

/// An error that explains the unexpected token `at` better than "expected …" would.
pub(super) fn error(state: &State, at: usize) -> Option<Diagnostic> {
    if matches!(state.kind(at), Kind::Range | Kind::InclusiveRange) {
        return Some(
            Diagnostic::error(
                state.span(at),
                "a range stands only in a `for` loop, an index or the domain of a `param`",
            )
            .hint("for a list of numbers, write `[i for i in 0..10]`; to test one, write `0 <= x and x < 10`")
            .hint("a part of a list has both its ends: `xs[0..2]`, `xs[2..len(xs)]`")
            .hint("a domain has no brackets: `in 0..=10`"),
        );
    }
    if at >= 2 && state.kind(at) != Kind::End {
        let two_before = state.span_between(at - 2, at);
        if &state.source.text[two_before.range()] == "--" {
            return Some(Diagnostic::error(two_before, "`--` is not an operator").label("write `-= 1`"));
        }
    }
    foreign_keyword(state, at)
}

/// The error for the name before the token `at`, if that was meant as a keyword, as in `def f()`.
fn foreign_keyword(state: &State, at: usize) -> Option<Diagnostic> {
    let name = at.checked_sub(1)?;
    let could_follow_keyword = state.kind(at).is_word() || state.kind(at).starts_expression();
    if state.kind(name) != Kind::Name || !could_follow_keyword || state.token(at).first_on_line {
        return None;
    }
    let meant = match state.text(name) {
        "def" | "func" | "function" | "fun" | "void" => "fn",
        "class" | "struct" => "type",
        "const" | "int" | "float" | "double" | "bool" | "string" | "auto" => "let",
        "new" => "create",
        "del" | "delete" => "destroy",
        "import" | "include" => "use",
        "assert" | "require" => "expect",
        "do" | "mut" => return Some(not_a_keyword(state, name).label("leave it out").fix("")),
        word => RESERVED_WORDS.iter().find(|reserved| reserved.eq_ignore_ascii_case(word))?,
    };
    Some(not_a_keyword(state, name).write(meant))
}

/// The error for the token `at`, if it is another language's word for `else if`.
pub(super) fn foreign_else_if(state: &State, at: usize) -> Option<Diagnostic> {
    let is_the_word = ["elif", "elsif", "elseif"].iter().any(|word| state.is_word(at, word));
    if !is_the_word || !state.kind(at + 1).starts_expression() {
        return None;
    }
    // A function may be named `elif` too, so the word is a mistake only if a block follows before the next `;`.
    let mut following = (at + 1..).map(|at| state.kind(at));
    let end = following.find(|kind| matches!(kind, Kind::OpenBrace | Kind::Semicolon | Kind::End))?;
    (end == Kind::OpenBrace).then(|| not_a_keyword(state, at).label("write `else if`"))
}

fn not_a_keyword(state: &State, at: usize) -> Diagnostic {
    Diagnostic::error(state.span(at), format!("`{}` is not a keyword", state.text(at)))
}

/// A hint to add to "expected …", from the unexpected token `at` and those next to it.
pub(super) fn hint(state: &State, at: usize) -> Option<&'static str> {
    let previous = if at == 0 { "" } else { state.text(at - 1) };
    Some(match (previous, state.kind(at)) {
        ("print", _) => "a call needs parentheses: `print(…)`",
        ("stop", Kind::OpenParen) => "`stop;` ends the run; a method of that name is called as `self.stop()`",
        ("f", Kind::String | Kind::StringStart) => "every string may have holes: leave out the `f`",
        ("for", Kind::OpenParen) => "a loop is written `for i in 0..10 { … }`",
        ("{", Kind::CloseHole) => "a hole holds a value; write `{{}}` for plain braces",
        (_, Kind::Dot) if state.kind(at + 1) == Kind::Int => "a number starts with a digit, as in `0.5`",
        (".", _) if at >= 2 && state.kind(at - 2) == Kind::Int => "a number ends with a digit, as in `1.0`",
        (_, Kind::Colon) if state.token(at + 1).first_on_line => "a block stands in `{ … }`, with no `:` before it",
        (_, Kind::Arrow) if state.touches_next(at) && state.kind(at + 1) == Kind::Name => "a member follows a `.`",
        (_, Kind::Comma) if at > 0 && state.kind(at - 1) == Kind::Int && state.kind(at + 1) == Kind::Int => {
            "a number has a decimal point, as in `0.5`"
        }
        ("=", Kind::Less | Kind::Greater) => "the comparisons are written `<=` and `>=`",
        (_, Kind::Not) if state.kind(at + 1) == Kind::In => "write `not (x in list)`",
        (";", Kind::Else) => "`else` must follow the `}` of an `if`, with no `;` between them",
        _ if state.nesting.openers.iter().any(|&opener| state.kind(opener) == Kind::OpenHole) => {
            "in a string, `{` opens a hole such as `{speed:.1 km/h}`; write `{{` for a plain brace"
        }
        _ => return None,
    })
}
