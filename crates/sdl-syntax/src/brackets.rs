//! Whether the brackets of a text pair up, and where a `}` is missing or too many.

use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, MAX_ERRORS, Span};

#[derive(Clone, Copy)]
pub(crate) struct Balance {
    /// Every bracket has its partner.
    pub paired: bool,
    /// How many more `{` there are than `}`.
    pub surplus_braces: isize,
}

impl Balance {
    pub fn of(tokens: &[Token]) -> Self {
        let mut balance = Self { paired: true, surplus_braces: 0 };
        let mut awaited = vec![];
        for token in tokens {
            match token.kind {
                Kind::OpenParen => awaited.push(Kind::CloseParen),
                Kind::OpenSquare => awaited.push(Kind::CloseSquare),
                Kind::OpenBrace => awaited.push(Kind::CloseBrace),
                kind if kind.is_closer() => balance.paired &= awaited.pop() == Some(kind),
                _ => continue,
            }
            balance.surplus_braces += isize::from(token.kind == Kind::OpenBrace);
            balance.surplus_braces -= isize::from(token.kind == Kind::CloseBrace);
        }
        balance.paired &= awaited.is_empty();
        balance
    }
}

/// Adds or drops closing braces where the indentation disagrees with them, with an error for each.
/// The grammar alone would blame the outermost block, and each declaration after the real mistake.
pub(crate) fn mend_by_indentation(
    file: FileId,
    text: &str,
    tokens: &[Token],
    surplus_braces: isize,
) -> (Vec<Token>, Vec<Diagnostic>) {
    let span = |token: Token| Span { file, start: token.start, end: token.end };
    let to_add = surplus_braces.max(0).unsigned_abs().min(MAX_ERRORS);
    let to_drop = surplus_braces.min(0).unsigned_abs().min(MAX_ERRORS);
    let (mut mended, mut errors) = (Vec::<Token>::new(), vec![]);
    let mut open: Vec<OpenBrace> = vec![];
    // The indentation of the last line that began a statement.
    let mut margin = 0;
    for (at, &token) in tokens.iter().enumerate() {
        let previous = mended.last().copied().unwrap_or(Token { kind: Kind::Semicolon, ..token });
        let mut ended = 0;
        if token.first_on_line && matches!(previous.kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace) {
            margin = indentation(text, token);
            // A `}` lines up with its own statement, so it only ends the blocks further in.
            let reach = margin + usize::from(token.kind == Kind::CloseBrace);
            let ends = |brace: &&OpenBrace| brace.is_indented && reach <= brace.margin;
            ended = open.iter().rev().take_while(ends).take(to_add).count();
        }
        if token.kind == Kind::Else && previous.kind == Kind::Semicolon {
            ended = open.len().min(1);
        }
        for brace in open.drain(open.len() - ended.min(to_add.saturating_sub(errors.len()))..).rev() {
            let error = Diagnostic::error(span(brace.token), "this `{` is never closed").label("it needs a `}`");
            errors.push(error.trace(span(previous), "the `}` seems to belong after this"));
            mended.push(Token { kind: Kind::CloseBrace, first_on_line: false, start: previous.end, ..previous });
        }

        let next_line = || Some(tokens[at + 1]).filter(|next| next.first_on_line).map(|next| indentation(text, next));
        if token.kind == Kind::OpenBrace {
            open.push(OpenBrace { token, margin, is_indented: next_line().is_none_or(|next| next > margin) });
        } else if token.kind == Kind::CloseBrace {
            let goes_on = |brace: &OpenBrace| next_line().is_some_and(|next| next > brace.margin);
            if errors.len() < to_drop && open.last().is_some_and(goes_on) {
                errors.push(Diagnostic::error(span(token), "this `}` ends its block too soon").label("remove it"));
                continue;
            }
            open.pop();
        }
        mended.push(token);
    }
    (mended, errors)
}

struct OpenBrace {
    token: Token,
    /// The indentation of its statement.
    margin: usize,
    /// Whether its block is set off from the margin. If not, indentation says nothing about it.
    is_indented: bool,
}

/// The number of blanks that the token's line starts with.
pub(crate) fn indentation(text: &str, token: Token) -> usize {
    let line = text[..token.start as usize].rsplit('\n').next().unwrap_or_default();
    line.len() - line.trim_start().len()
}
