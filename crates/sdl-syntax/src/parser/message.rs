//! Words the error for a token that no rule wants, from what stands around it.

use super::state::State;
use crate::Diagnostic;
use crate::token::{Kind, RESERVED_WORDS};

/// `what` was needed, and the token `at` is not it.
pub(super) fn expected(state: &State, at: usize, what: &str) -> Diagnostic {
    if let Some(error) = known_mistake(state, at).or_else(|| foreign_word(state, at)) {
        return error;
    }
    let found = state.token(at);
    // What is missing at the end of a line is not the fault of the next.
    let is_left_out = found.kind == Kind::End || (found.first_on_line && found.kind.starts_statement());
    let span = if is_left_out { state.gap_before(at) } else { state.span(at) };
    let error = Diagnostic::error(span, format!("expected {what}, found {}", describe(state, at)));
    hint(state, at).into_iter().fold(error.label(format!("expected {what}")), Diagnostic::hint)
}

/// The innermost bracket should have been closed at this token.
pub(super) fn unclosed(state: &State, at: usize, what: &str) -> Diagnostic {
    let error = expected(state, at, what);
    match state.nesting.openers.last() {
        Some(&opener) if !state.balance.paired && state.kind(at) != Kind::End => {
            error.trace(state.span(opener), format!("this `{}` is still open", state.text(opener)))
        }
        _ => error,
    }
}

pub(super) fn reserved_word(state: &State, at: usize, role: &str) -> Diagnostic {
    let word = state.text(at);
    Diagnostic::error(state.span(at), format!("`{word}` is a reserved word and cannot name {role}"))
        .label(format!("choose another name, such as `my_{word}`"))
}

pub(super) fn unmatched(state: &State, at: usize) -> Diagnostic {
    Diagnostic::error(state.span(at), format!("this `{}` closes nothing", state.text(at))).label("remove it").fix("")
}

/// Mistakes that are the same whatever was expected.
fn known_mistake(state: &State, at: usize) -> Option<Diagnostic> {
    let open_bracket = state.nesting.openers.iter().rfind(|&&opener| state.kind(opener).is_opener());
    match state.kind(at) {
        Kind::End => open_bracket.map(|&opener| {
            let closer = match state.kind(opener) {
                Kind::OpenParen => ')',
                Kind::OpenSquare => ']',
                _ => '}',
            };
            Diagnostic::error(state.span(opener), format!("this `{}` is never closed", state.text(opener)))
                .label(format!("it needs a `{closer}`"))
        }),
        Kind::Range | Kind::InclusiveRange => Some(
            Diagnostic::error(state.span(at), "a range stands only in a `for` loop or in the domain of a `param`")
                .hint("for a list of numbers, write `[i for i in 0..10]`; to test one, write `0 <= x and x < 10`")
                .hint("a domain has no brackets: `in 0..=10`"),
        ),
        Kind::CloseParen | Kind::CloseSquare
            if !state.balance.paired && open_bracket.is_none_or(|&opener| state.kind(opener) == Kind::OpenBrace) =>
        {
            Some(unmatched(state, at))
        }
        _ if at >= 2 && state.source.text[state.span_between(at - 2, at).range()] == *"--" => {
            Some(Diagnostic::error(state.span_between(at - 2, at), "`--` is not an operator").label("write `-= 1`"))
        }
        _ => None,
    }
}

/// The name before this token, if it was meant as a keyword.
fn foreign_word(state: &State, at: usize) -> Option<Diagnostic> {
    let is_followed = state.kind(at).is_word() || state.kind(at).starts_expression();
    let before = at.checked_sub(1).filter(|&before| is_followed && state.kind(before) == Kind::Name)?;
    let word = state.text(before);
    let error = Diagnostic::error(state.span(before), format!("`{word}` is not a keyword"));
    let meant = match word {
        _ if state.token(at).first_on_line => return None,
        "def" | "func" | "function" | "fun" | "void" => "fn",
        "class" | "struct" => "type",
        "const" | "int" | "float" | "double" | "bool" | "string" | "auto" => "let",
        "new" => "create",
        "del" | "delete" => "destroy",
        "import" | "include" => "use",
        "assert" | "require" => "expect",
        "do" | "mut" => return Some(error.label("leave it out").fix("")),
        _ => RESERVED_WORDS.iter().find(|reserved| reserved.eq_ignore_ascii_case(word))?,
    };
    Some(error.write(meant))
}

fn describe(state: &State, at: usize) -> String {
    const LONGEST_QUOTED: usize = 40;
    match state.kind(at) {
        Kind::End => "the end of the text".into(),
        Kind::String | Kind::StringStart => "a string".into(),
        Kind::Name if state.text(at).len() > LONGEST_QUOTED => "a name".into(),
        _ if state.text(at).len() > LONGEST_QUOTED => "a number".into(),
        kind if kind.is_reserved() => format!("the reserved word `{}`", state.text(at)),
        _ => format!("`{}`", state.text(at)),
    }
}

/// Spots a habit from another language in the token and the one before it.
fn hint(state: &State, at: usize) -> Option<&'static str> {
    let previous = if at == 0 { "" } else { state.text(at - 1) };
    Some(match (previous, state.kind(at)) {
        ("print", _) => "a call needs parentheses: `print(…)`",
        ("stop", Kind::OpenParen) => "`stop;` ends the run; a method of that name is called as `self.stop()`",
        ("f", Kind::String | Kind::StringStart) => "every string may have holes: leave out the `f`",
        ("for", Kind::OpenParen) => "a loop is written `for i in 0..10 { … }`",
        (_, Kind::CloseHole) if previous == "{" => "a hole holds a value; write `{{}}` for plain braces",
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
