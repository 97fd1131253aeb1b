//! Whether the brackets of a text pair up, and where a forgotten `}` belongs.

use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Span};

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

/// Adds up to `missing` closing braces where the indentation says that a block ended, with an error for each.
/// The grammar alone would blame the outermost block, and each declaration after the real mistake.
pub(crate) fn close_by_indentation(
    file: FileId,
    text: &str,
    tokens: &[Token],
    missing: usize,
) -> (Vec<Token>, Vec<Diagnostic>) {
    let span = |token: Token| Span { file, start: token.start, end: token.end };
    let (mut mended, mut errors) = (Vec::<Token>::new(), vec![]);
    // Each open brace, with the indentation of its statement unless its block is not indented.
    let mut open: Vec<(Token, Option<usize>)> = vec![];
    let mut margin = 0;
    for (at, &token) in tokens.iter().enumerate() {
        let previous = mended.last().copied().unwrap_or(Token { kind: Kind::Semicolon, ..token });
        if token.first_on_line && matches!(previous.kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace) {
            margin = indentation(text, token);
            // A `}` lines up with its own statement, so it only ends the blocks further in.
            let ends = |outer| margin + usize::from(token.kind == Kind::CloseBrace) <= outer;
            while errors.len() < missing
                && let Some((opener, _)) = open.pop_if(|(_, outer)| outer.is_some_and(ends))
            {
                let closer = Token { kind: Kind::CloseBrace, first_on_line: false, start: previous.end, ..previous };
                let error = Diagnostic::error(span(opener), "this `{` is never closed").label("it needs a `}`");
                errors.push(error.trace(span(previous), "by the indentation, the `}` belongs after this"));
                mended.push(closer);
            }
        }
        if token.kind == Kind::OpenBrace {
            let next = tokens[at + 1];
            let is_indented = !next.first_on_line || indentation(text, next) > margin;
            open.push((token, is_indented.then_some(margin)));
        } else if token.kind == Kind::CloseBrace {
            open.pop();
        }
        mended.push(token);
    }
    (mended, errors)
}

/// The number of blanks that the token's line starts with.
pub(crate) fn indentation(text: &str, token: Token) -> usize {
    let line = text[..token.start as usize].rsplit('\n').next().unwrap_or_default();
    line.len() - line.trim_start().len()
}
