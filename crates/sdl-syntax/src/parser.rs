//! Builds the tree from tokens, by the rules in `grammar/sdl.ebnf`.
//!
//! A rule is chosen by its first few tokens, and no text is parsed twice. There are two kinds of error:
//!
//! - A mistake whose meaning is plain, such as `=` for `==`, is *reported*, and parsing goes on.
//! - A missing part that is [`required`](rule::Rule::required) *fails* the statement. The failure is kept in the
//!   [`State`], and no token matches until [`recovery`] has taken it and skipped the rest of the statement.
//!
//! So a failure is what other parser libraries call a cut, which chumsky lacks. With its `labelled` alone, a rule that
//! fails half-way is dropped for another reading of the same text. That gives errors that only follow from the first,
//! and keeping track of the furthest error slows down the parsing of correct text.

mod declaration;
mod expression;
mod habit;
mod literal;
mod message;
mod name;
mod nesting;
mod operator;
mod recovery;
mod rule;
mod skip;
mod state;
mod statement;
mod task;
mod type_expr;
mod unit;

use chumsky::Parser;

use self::state::{Halt, State};
use crate::brackets::{Balance, repair_braces};
use crate::lexer::{Lexed, lex};
use crate::token::Token;
use crate::tree::Script;
use crate::{Diagnostic, FileId, double_slash};

/// Parses any text into a tree and its errors.
///
/// No path through the tree has more than `max_nesting` blocks, brackets and operators on it.
pub fn parse(file: FileId, text: &str, max_nesting: usize) -> Parsed {
    if u32::try_from(text.len()).is_err() {
        let errors = vec![Diagnostic::error(None, "a script must be smaller than 4 GiB")];
        return Parsed { script: Script::default(), errors, lints: vec![], trustworthy: false, unfinished: false };
    }
    let lexed = lex(file, text);
    let source = Source { file, text, lexed: &lexed, max_nesting };
    let balance = Balance::of(&lexed.tokens);
    let as_written = source.parse(&lexed.tokens, balance, vec![]);
    if balance.surplus_braces == 0 || as_written.halt == Some(Halt::TooDeep) {
        return as_written.parsed;
    }

    // Indentation is only a guess, so the repair is used only if it gives no more errors than the text as written.
    let repair = repair_braces(file, text, &lexed.tokens, balance.surplus_braces);
    let repaired = source.parse(&repair.tokens, Balance::of(&repair.tokens), repair.errors).parsed;
    if repaired.errors.len() > as_written.parsed.errors.len() {
        return as_written.parsed;
    }
    Parsed { trustworthy: false, unfinished: as_written.parsed.unfinished, ..repaired }
}

/// What [`parse`] made of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Parsed {
    /// Has `Broken` nodes where text was skipped.
    pub script: Script,
    /// In the order of the text, and at most [`MAX_ERRORS`].
    pub errors: Vec<Diagnostic>,
    /// Errors and warnings about text that does parse.
    pub lints: Vec<Diagnostic>,
    /// Whether the tree is worth checking. If code was lost, the checker's errors would only follow from that.
    pub trustworthy: bool,
    /// Whether the text's only error is that it ends too soon, so a prompt should ask for another line.
    pub unfinished: bool,
}

/// Parsing stops after this many errors, because such a text is probably not a script at all.
pub const MAX_ERRORS: usize = 100;

/// What stays the same while a text is parsed.
#[derive(Clone, Copy)]
struct Source<'a> {
    file: FileId,
    text: &'a str,
    lexed: &'a Lexed,
    max_nesting: usize,
}

struct Attempt {
    parsed: Parsed,
    halt: Option<Halt>,
}

impl Source<'_> {
    /// Parses the lexer's tokens, or a repaired copy of them. `errors` are those of the repair.
    fn parse(self, tokens: &[Token], balance: Balance, mut errors: Vec<Diagnostic>) -> Attempt {
        let Lexed { open_comment, open_string, .. } = *self.lexed;
        let mut state = State::new(self, tokens, balance);
        let items = declaration::items().lazy().parse_with_state(tokens, &mut state).into_output();
        let script = Script { items: items.expect("the rule for a script recovers from every failure") };

        errors.extend_from_slice(&self.lexed.errors);
        errors.append(&mut state.errors);
        let ends_early = open_comment || state.halt == Some(Halt::OutOfText);
        let error_at_end = errors.last().filter(|_| ends_early).cloned();
        double_slash::report(self.file, self.text, self.lexed, &mut errors);
        let lints = errors.extract_if(.., |error| error.is_lint).collect();
        // More text would not help if there is another error, or if a `//` has turned out to be the cause.
        let unfinished = error_at_end.is_some_and(|error| errors == [error]);

        // Of two errors at one place, the lexer's is kept: it comes first, and says more than the parser's.
        errors.sort_by_key(|error| error.span.map(|span| span.start));
        errors.dedup_by_key(|error| error.span);
        errors.truncate(MAX_ERRORS);

        let read_all = matches!(state.halt, None | Some(Halt::OutOfText)) && errors.len() < MAX_ERRORS;
        let trustworthy = read_all && balance.paired && !open_comment && !open_string && !state.lost_declarations;
        Attempt { parsed: Parsed { script, errors, lints, trustworthy, unfinished }, halt: state.halt }
    }
}
