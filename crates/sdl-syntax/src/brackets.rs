//! Whether the brackets of a text pair up, and where a `}` is missing or too many.

use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, MAX_ERRORS};

#[derive(Clone, Copy)]
pub(crate) struct Balance {
    /// Every bracket has its partner.
    pub paired: bool,
    /// How many more `{` there are than `}`.
    pub surplus_braces: isize,
}

impl Balance {
    pub fn of(tokens: &[Token]) -> Self {
        let mut paired = true;
        let mut surplus_braces = 0;
        let mut awaited = vec![];
        for &Token { kind, .. } in tokens {
            if kind.is_opener() {
                awaited.push(kind.closer());
            } else if kind.is_closer() && awaited.pop() != Some(kind) {
                paired = false;
            }
            match kind {
                Kind::OpenBrace => surplus_braces += 1,
                Kind::CloseBrace => surplus_braces -= 1,
                _ => {}
            }
        }
        Self { paired: paired && awaited.is_empty(), surplus_braces }
    }
}

/// Tokens whose braces have been made to agree with the indentation, and an error for each change.
#[derive(Default)]
pub(crate) struct Repaired {
    pub tokens: Vec<Token>,
    pub errors: Vec<Diagnostic>,
}

/// Adds or drops closing braces where the indentation disagrees with them.
///
/// The grammar alone would blame the outermost block, and each declaration after the real mistake.
pub(crate) fn repair_braces(file: FileId, text: &str, tokens: &[Token], surplus_braces: isize) -> Repaired {
    let changes = surplus_braces.unsigned_abs().min(MAX_ERRORS);
    let mut repair = Repair {
        file,
        text,
        missing: if surplus_braces > 0 { changes } else { 0 },
        spare: if surplus_braces < 0 { changes } else { 0 },
        open: vec![],
        margin: 0,
        repaired: Repaired::default(),
    };
    for (at, &token) in tokens.iter().enumerate() {
        repair.close_blocks_before(token);
        repair.copy(token, tokens.get(at + 1).copied());
    }
    repair.repaired
}

struct Repair<'a> {
    file: FileId,
    text: &'a str,
    /// How many `}` are still to be added.
    missing: usize,
    /// How many `}` are still to be dropped.
    spare: usize,
    /// The blocks around the position, outermost first.
    open: Vec<OpenBlock>,
    /// The indentation of the last line that began a statement.
    margin: usize,
    repaired: Repaired,
}

struct OpenBlock {
    brace: Token,
    /// The indentation of its statement.
    margin: usize,
    /// Whether its lines are indented further than its statement. If not, indentation cannot tell where it ends.
    is_indented: bool,
}

impl Repair<'_> {
    /// Adds a `}` for each open block that this token seems to stand outside of.
    fn close_blocks_before(&mut self, token: Token) {
        let previous = self.repaired.tokens.last().copied().unwrap_or(Token { kind: Kind::Semicolon, ..token });
        let starts_statement = matches!(previous.kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
        let mut ended = 0;
        if token.first_on_line && starts_statement {
            self.margin = indentation(self.text, token);
            // A `}` lines up with its own statement, so it shows only that the blocks further in have ended.
            let least_margin = if token.kind == Kind::CloseBrace { self.margin + 1 } else { self.margin };
            let innermost_first = self.open.iter().rev().take(self.missing);
            ended = innermost_first.take_while(|block| block.is_indented && block.margin >= least_margin).count();
        }
        if token.kind == Kind::Else && previous.kind == Kind::Semicolon {
            // The `}` of the `if` is missing, whatever the indentation is.
            ended = self.missing.min(1);
        }

        for _ in 0..ended {
            let Some(block) = self.open.pop() else { return };
            let error = Diagnostic::error(block.brace.span(self.file), "this `{` is never closed")
                .label("it needs a `}`")
                .trace(previous.span(self.file), "the `}` seems to belong after this");
            self.repaired.errors.push(error);
            let brace = Token { kind: Kind::CloseBrace, first_on_line: false, start: previous.end, end: previous.end };
            self.repaired.tokens.push(brace);
            self.missing -= 1;
        }
    }

    /// Copies a token, unless it is a spare `}` after which the lines are still indented as inside its block.
    fn copy(&mut self, token: Token, next: Option<Token>) {
        let text = self.text;
        let next_margin = || next.filter(|next| next.first_on_line).map(|next| indentation(text, next));
        if token.kind == Kind::OpenBrace {
            let is_indented = next_margin().is_none_or(|next| next > self.margin);
            self.open.push(OpenBlock { brace: token, margin: self.margin, is_indented });
        } else if token.kind == Kind::CloseBrace {
            if self.spare > 0
                && let Some(block) = self.open.last()
                && next_margin().is_some_and(|next| next > block.margin)
            {
                let error = Diagnostic::error(token.span(self.file), "this `}` ends its block too soon");
                self.repaired.errors.push(error.label("remove it"));
                self.spare -= 1;
                return;
            }
            self.open.pop();
        }
        self.repaired.tokens.push(token);
    }
}

/// The number of blanks that the token's line starts with.
pub(crate) fn indentation(text: &str, token: Token) -> usize {
    let line = text[..token.start as usize].rsplit('\n').next().unwrap_or_default();
    line.len() - line.trim_start().len()
}
