//! Finds comments that were meant as a division, as `7 // 2` is in Python.

use std::ops::Range;

use crate::lexer::{Lexed, lex};
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, MAX_ERRORS, Severity, Span};

/// Adds a diagnostic for each such comment, in place of the syntax errors that it has caused.
pub(crate) fn report(file: FileId, text: &str, lexed: &Lexed, diagnostics: &mut Vec<Diagnostic>) {
    for comment in &lexed.comments {
        if diagnostics.len() >= MAX_ERRORS {
            return;
        }
        let next_index = lexed.tokens.partition_point(|token| (token.start as usize) < comment.start);
        let Some(previous) = next_index.checked_sub(1).map(|index| lexed.tokens[index]) else { continue };
        let next = lexed.tokens[next_index];
        let Some(severity) = severity_of(text, comment, previous, next) else { continue };

        let span = Span { file, start: comment.start as u32, end: comment.start as u32 + 2 };
        let diagnostic = Diagnostic::new(severity, span, "`//` starts a comment, and is no division")
            .label("the rest of this line is ignored")
            .hint("divide with `/`; `floor(a / b)` rounds the result down to an `Int`");
        let count_before = diagnostics.len();
        if severity == Severity::Error {
            let is_caused = |error: &Diagnostic| {
                !error.is_lint && error.span.is_some_and(|span| (previous.end..=next.end).contains(&span.start))
            };
            diagnostics.retain(|error| !is_caused(error));
        }
        let parses_anyway = diagnostics.len() == count_before;
        diagnostics.push(if parses_anyway { diagnostic.lint() } else { diagnostic });
    }
}

/// An error if a comment was surely meant as a division, a warning if it may have been, and `None` otherwise.
fn severity_of(text: &str, comment: &Range<usize>, previous: Token, next: Token) -> Option<Severity> {
    let follows_operand =
        matches!(previous.kind, Kind::Int | Kind::Float | Kind::Name | Kind::CloseParen | Kind::CloseSquare);
    if !follows_operand || !text[previous.end as usize..comment.start].trim_matches([' ', '\t']).is_empty() {
        return None;
    }
    let body = text[comment.clone()].strip_prefix("//")?;
    let lexed = lex(FileId(0), body);
    let kinds: Vec<Kind> = lexed.tokens.iter().map(|token| token.kind).filter(|&kind| kind != Kind::End).collect();
    let first = *kinds.first()?;
    let last = *kinds.last()?;
    // Two words in a row are prose, and not an expression.
    let is_prose = kinds.windows(2).any(|pair| pair[0] == Kind::Name && pair[1].is_value());
    let starts_with_operand = matches!(first, Kind::Int | Kind::Float | Kind::Name | Kind::OpenParen);
    if is_prose || !starts_with_operand || !lexed.errors.is_empty() {
        return None;
    }

    let hides_the_end = matches!(last, Kind::Semicolon | Kind::OpenBrace);
    let ends_the_statement = matches!(next.kind, Kind::Semicolon | Kind::End);
    let is_bare_number = matches!(kinds[..], [Kind::Int | Kind::Float]);
    if hides_the_end || (ends_the_statement && is_bare_number) {
        Some(Severity::Error)
    } else if ends_the_statement || is_bare_number {
        Some(Severity::Warning)
    } else {
        None
    }
}
