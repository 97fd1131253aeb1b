//! What the rules share: the tokens to look ahead in, and what has gone wrong so far.

use chumsky::input::{Checkpoint, Cursor};
use chumsky::inspector::Inspector;
use ecow::EcoString;

use super::nesting::Nesting;
use super::rule::Tokens;
use super::{MAX_ERRORS, Source};
use crate::brackets::Balance;
use crate::token::{Kind, Token};
use crate::tree::Name;
use crate::{Diagnostic, Span};

/// The parser's state. In its methods `at` is the index of a token, and any index past the last means `End`.
pub(super) struct State<'a> {
    pub source: Source<'a>,
    pub tokens: Tokens<'a>,
    pub balance: Balance,
    pub nesting: Nesting,
    pub errors: Vec<Diagnostic>,
    /// Why the current statement has failed, until recovery takes it.
    pub failure: Option<Failure>,
    /// How many statements have failed so far.
    pub recoveries: usize,
    pub halt: Option<Halt>,
    /// A `use` was skipped, so the names that its file declares are unknown.
    pub lost_declarations: bool,
    /// Reserved words that were reported as the names of variables. Their uses are read as names,
    /// so that they give no further errors.
    pub misused_words: Vec<Kind>,
}

pub(super) struct Failure {
    /// The token that the grammar does not allow.
    pub at: usize,
    pub error: Diagnostic,
}

/// Why parsing stopped for good.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    OutOfText,
    TooDeep,
    TooManyErrors,
}

impl<'a> State<'a> {
    pub fn new(source: Source<'a>, tokens: Tokens<'a>, balance: Balance) -> Self {
        Self {
            source,
            tokens,
            balance,
            nesting: Nesting::default(),
            errors: vec![],
            failure: None,
            recoveries: 0,
            halt: None,
            lost_declarations: false,
            misused_words: vec![],
        }
    }

    /// Whether every rule must fail, because the statement has failed or parsing has halted.
    pub fn is_failing(&self) -> bool {
        self.failure.is_some() || self.halt.is_some()
    }

    /// Notes an error that parsing can go on from.
    pub fn report(&mut self, error: Diagnostic) {
        if !self.is_failing() {
            self.errors.push(error);
            if self.errors.len() >= MAX_ERRORS {
                self.halt = Some(Halt::TooManyErrors);
            }
        }
    }

    /// Fails the current statement, unless it has failed already.
    pub fn fail(&mut self, at: usize, error: Diagnostic) {
        if !self.is_failing() {
            self.failure = Some(Failure { at, error });
        }
    }

    /// Takes back the errors that were reported from this token on.
    pub fn drop_errors_from(&mut self, at: usize) {
        let start = self.token(at).start;
        self.errors.retain(|error| error.span.is_some_and(|span| span.end <= start));
    }

    pub fn token(&self, at: usize) -> Token {
        self.tokens[at.min(self.tokens.len() - 1)]
    }

    /// The kind of a token, or `Name` for a reserved word that the script uses as a variable.
    #[inline]
    pub fn kind(&self, at: usize) -> Kind {
        let kind = self.token(at).kind;
        if !self.misused_words.is_empty() && self.is_misused(at) { Kind::Name } else { kind }
    }

    /// Whether a word that was declared as a variable stands where it can't be the keyword.
    #[cold]
    fn is_misused(&self, at: usize) -> bool {
        let word = self.token(at).kind;
        let next = self.token(at + 1).kind;
        let may_be_keyword = match word {
            Kind::Spawn | Kind::Parallel | Kind::Race => next == Kind::OpenBrace,
            Kind::Break | Kind::Continue | Kind::Stop | Kind::Return if next == Kind::Semicolon => {
                at == 0 || matches!(self.token(at - 1).kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace)
            }
            Kind::Else | Kind::Return => next.starts_expression(),
            _ => next.starts_expression() && next != Kind::OpenBrace && !self.touches_next(at),
        };
        !may_be_keyword && self.misused_words.contains(&word)
    }

    pub fn text(&self, at: usize) -> &'a str {
        &self.source.text[self.span(at).range()]
    }

    /// Whether the token is a given word that is not reserved.
    pub fn is_word(&self, at: usize, word: &str) -> bool {
        self.token(at).kind == Kind::Name && self.text(at) == word
    }

    /// Whether there is no space between this token and the next.
    pub fn touches_next(&self, at: usize) -> bool {
        self.token(at).end == self.token(at + 1).start
    }

    pub fn name(&self, at: usize) -> Name {
        Name { text: self.text(at).into(), span: self.span(at) }
    }

    pub fn span(&self, at: usize) -> Span {
        self.token(at).span(self.source.file)
    }

    /// The span of the tokens `start..end`, or of the token `start` if there are none.
    pub fn span_between(&self, start: usize, end: usize) -> Span {
        self.span(start).to(self.span(end.saturating_sub(1).max(start)))
    }

    /// The empty span at the end of the token before, where something was left out.
    pub fn gap_before(&self, at: usize) -> Span {
        let previous = self.span(at.saturating_sub(1));
        Span { start: previous.end, ..previous }
    }

    /// The lines of the `///` comments between this token and the one before.
    pub fn doc(&self, at: usize) -> EcoString {
        let Source { text, lexed, .. } = self.source;
        let from = if at == 0 { 0 } else { self.token(at - 1).end };
        let count_before = |position: u32| lexed.comments.partition_point(|comment| comment.start < position as usize);
        let lines: Vec<_> = lexed.comments[count_before(from)..count_before(self.token(at).start)]
            .iter()
            .filter_map(|comment| text[comment.clone()].strip_prefix("///"))
            .filter(|line| !line.starts_with('/'))
            .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end())
            .collect();
        lines.join("\n").into()
    }
}

/// When chumsky rewinds, only the count of open operators is restored. Errors must outlive the rules that they fail.
impl<'a> Inspector<'a, Tokens<'a>> for State<'a> {
    type Checkpoint = usize;

    fn on_token(&mut self, _: &Token) {}

    fn on_save<'parse>(&self, _: &Cursor<'a, 'parse, Tokens<'a>>) -> usize {
        self.nesting.operators
    }

    fn on_rewind<'parse>(&mut self, checkpoint: &Checkpoint<'a, 'parse, Tokens<'a>, usize>) {
        self.nesting.operators = *checkpoint.inspector();
    }
}
