//! Builds the tree from tokens, by the rules in `grammar/sdl.ebnf`.
//!
//! No rule backtracks. Each is chosen by its first few tokens, and what it needs after those is
//! [`required`](rule::Rule::required). A missing part is a *fault*: it is noted in the [`State`], and from then on no
//! token matches, so that every rule fails at once up to the statement, which [`recovery`] skips. A slip whose meaning
//! is plain is only *reported*, and parsing goes on.

mod complaint;
mod declaration;
mod expression;
mod literal;
mod name;
mod nesting;
mod operator;
mod recovery;
mod rule;
mod state;
mod statement;
mod task;
mod type_expr;
mod unit;

use chumsky::Parser;

use self::state::{Halt, State};
use crate::brackets::{Balance, mend_by_indentation};
use crate::lexer::{Lexed, lex};
use crate::token::Token;
use crate::tree::Script;
use crate::{Diagnostic, FileId};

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
    let (parsed, halt) = source.parse(&lexed.tokens, balance, vec![]);
    if balance.surplus_braces == 0 || halt == Some(Halt::TooDeep) {
        return parsed;
    }

    // Indentation is only a guess, so it counts only if it explains the text as well as the grammar did.
    let (tokens, brace_errors) = mend_by_indentation(file, text, &lexed.tokens, balance.surplus_braces);
    let (mended, _) = source.parse(&tokens, Balance::of(&tokens), brace_errors);
    if mended.errors.len() > parsed.errors.len() {
        return parsed;
    }
    Parsed { trustworthy: false, unfinished: parsed.unfinished, ..mended }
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
    /// The tree can be checked without errors that only follow from those above.
    pub trustworthy: bool,
    /// The text's only fault is that it ends too soon, so a prompt should ask for another line.
    pub unfinished: bool,
}

/// Parsing stops after this many errors: by then the text is hardly a script.
pub const MAX_ERRORS: usize = 100;

#[derive(Clone, Copy)]
struct Source<'a> {
    file: FileId,
    text: &'a str,
    lexed: &'a Lexed,
    max_nesting: usize,
}

impl Source<'_> {
    fn parse(self, tokens: &[Token], balance: Balance, mut errors: Vec<Diagnostic>) -> (Parsed, Option<Halt>) {
        let Lexed { open_comment, open_string, .. } = *self.lexed;
        let mut state = State::new(self, tokens, balance);
        let items = declaration::items().lazy().parse_with_state(tokens, &mut state).into_output();
        let script = Script { items: items.expect("the rule for a script recovers from every fault") };

        errors.extend_from_slice(&self.lexed.errors);
        errors.append(&mut state.errors);
        let ends_early = open_comment || state.halt == Some(Halt::OutOfText);
        let last_error = errors.last().cloned();
        crate::double_slash::report(self.file, self.text, self.lexed, &mut errors);
        let lints = errors.extract_if(.., |error| error.is_lint).collect();
        let unfinished = ends_early && errors.len() == 1 && errors.last() == last_error.as_ref();
        // The lexer's error comes first, and says more than the parser's about the same place.
        errors.sort_by_key(|error| error.span.map(|span| span.start));
        errors.dedup_by_key(|error| error.span);
        errors.truncate(MAX_ERRORS);

        let read_all = matches!(state.halt, None | Some(Halt::OutOfText)) && errors.len() < MAX_ERRORS;
        let trustworthy = read_all && balance.paired && !open_comment && !open_string && !state.lost_declarations;
        (Parsed { script, errors, lints, trustworthy, unfinished }, state.halt)
    }
}
