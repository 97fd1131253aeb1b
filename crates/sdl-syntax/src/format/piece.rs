//! Cuts a script into the pieces that are written as they were typed, and decides which have a space before them.

use std::ops::Range;

use crate::FileId;
use crate::lexer::lex;
use crate::token::{Kind, Token};

/// A token, a comment, a whole unit, or a whole string with its holes.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    /// A comment of either form is a `LineComment`, a unit is a `Name`, and any string is a `String`.
    pub kind: Kind,
    pub text: &'a str,
    /// How many line breaks stand before it.
    pub breaks: usize,
    /// Whether a space parts it from the piece before, if they share a line.
    pub has_space: bool,
    pub is_unit: bool,
}

impl Piece<'_> {
    pub fn is_comment(&self) -> bool {
        self.kind == Kind::LineComment
    }
}

/// The pieces of a text that has no syntax error.
pub(super) fn read(text: &str) -> Vec<Piece<'_>> {
    let lexed = lex(FileId::default(), text);
    let mut reader = Reader {
        text,
        tokens: &lexed.tokens,
        pieces: Vec::new(),
        end: 0,
        previous: Role::Operator,
        brackets: Vec::new(),
        in_type_heading: false,
    };
    let mut comments = lexed.comments.iter().peekable();
    let mut at = 0;
    loop {
        while let Some(comment) = comments.next_if(|comment| comment.start < lexed.tokens[at].start as usize) {
            // A comment in a hole has been taken with its string.
            if comment.start >= reader.end {
                reader.push(Kind::LineComment, comment.clone(), true, false);
            }
        }
        if lexed.tokens[at].kind == Kind::End {
            return reader.pieces;
        }
        at = reader.read_piece(at);
    }
}

/// What a piece means for the one after it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It ends a value, so a `(` or a `[` is a call or an index, and a `-` subtracts.
    Operand,
    Number,
    Unit,
    /// An operator, a keyword or a separator, with a space after it.
    Operator,
    /// No space follows it.
    Prefix,
    /// A `:`, a `->` or a `=` that a type follows.
    BeforeType,
    /// The `[` of a list's or a map's type.
    OpenType,
    /// The `Vec` and the `<` of `Vec<m>`.
    Vector,
    OpenVector,
    /// The unit in `Vec<m>`.
    VectorUnit,
}

struct Reader<'a, 't> {
    text: &'a str,
    tokens: &'t [Token],
    pieces: Vec<Piece<'a>>,
    /// Where the last piece ends.
    end: usize,
    previous: Role,
    /// For each open bracket, whether a `:` in it comes before a value, as in a map, and not before a type.
    brackets: Vec<bool>,
    /// Whether the position is between `type` and the `:`, `=` or `{` after its name.
    in_type_heading: bool,
}

impl Reader<'_, '_> {
    /// Reads the piece that starts at a token, and gives the token after it.
    fn read_piece(&mut self, at: usize) -> usize {
        let token = self.tokens[at];
        let role = self.role(at);
        let is_unit = matches!(role, Role::Unit | Role::VectorUnit);
        let (kind, next) = match token.kind {
            _ if is_unit => (Kind::Name, self.end_of_unit(at)),
            Kind::StringStart => (Kind::String, self.end_of_string(at)),
            kind if kind.is_reserved() && self.is_a_name(at) => (Kind::Name, at + 1),
            kind => (kind, at + 1),
        };
        let has_space = self.has_space(at, role);
        self.push(kind, token.start as usize..self.tokens[next - 1].end as usize, has_space, is_unit);

        if kind.is_opener() {
            self.brackets.push(kind == Kind::OpenSquare && role != Role::OpenType);
        } else if kind.is_closer() {
            self.brackets.pop();
        }
        self.in_type_heading = kind == Kind::Type || (self.in_type_heading && matches!(kind, Kind::Name | Kind::Dot));
        self.previous = role;
        next
    }

    fn push(&mut self, kind: Kind, range: Range<usize>, has_space: bool, is_unit: bool) {
        let mut breaks = self.text[self.end..range.start].matches('\n').count();
        let follows_comment = self.pieces.last().is_some_and(Piece::is_comment);
        let is_separator = matches!(kind, Kind::Comma | Kind::Semicolon);
        if !follows_comment && (is_separator || kind == Kind::Else) {
            breaks = 0;
        }
        let has_space = has_space || (follows_comment && !is_separator);
        self.end = range.end;
        self.pieces.push(Piece { kind, text: &self.text[range], breaks, has_space, is_unit });
    }

    fn role(&self, at: usize) -> Role {
        let is_type = matches!(self.previous, Role::BeforeType | Role::OpenType);
        match self.kind(at) {
            _ if self.previous == Role::OpenVector => Role::VectorUnit,
            Kind::Less if self.previous == Role::Vector => Role::OpenVector,
            Kind::Greater if self.previous == Role::VectorUnit => Role::Operand,
            Kind::Name if is_type && self.word(at) == "Vec" && self.kind(at + 1) == Kind::Less => Role::Vector,
            Kind::Name | Kind::Int if is_type => Role::Unit,
            Kind::OpenSquare if is_type => Role::OpenType,
            Kind::Name if self.is_soft_keyword(at) => Role::Operator,
            Kind::Name if self.previous == Role::Number && !self.tokens[at].first_on_line => Role::Unit,
            Kind::Int | Kind::Float => Role::Number,
            Kind::Colon if self.brackets.last() != Some(&true) => Role::BeforeType,
            Kind::Assign if self.in_type_heading => Role::BeforeType,
            Kind::Arrow => Role::BeforeType,
            Kind::Minus if !self.follows_operand() => Role::Prefix,
            Kind::Caret if self.previous != Role::Unit => Role::Prefix,
            Kind::Dot | Kind::Range | Kind::InclusiveRange | Kind::OpenParen | Kind::OpenSquare => Role::Prefix,
            Kind::StringStart => Role::Operand,
            kind if kind.ends_expression() || (kind.is_reserved() && self.is_a_name(at)) => Role::Operand,
            _ => Role::Operator,
        }
    }

    fn has_space(&self, at: usize, role: Role) -> bool {
        if matches!(self.previous, Role::Prefix | Role::OpenType | Role::Vector | Role::OpenVector | Role::VectorUnit) {
            // `--x` would read as a decrement.
            return self.kind(at) == Kind::Minus && self.kind(at - 1) == Kind::Minus;
        }
        match self.kind(at) {
            Kind::Comma | Kind::Semicolon | Kind::Dot | Kind::Range | Kind::InclusiveRange => false,
            Kind::Colon => self.in_type_heading,
            // `2 m ^ 2` is four square metres, and `2 m^2` is two.
            Kind::Caret => self.previous == Role::Unit,
            Kind::OpenParen if at > 0 && self.kind(at - 1) == Kind::Scenario => false,
            Kind::OpenParen | Kind::OpenSquare => !self.follows_operand(),
            Kind::Name if role == Role::Unit && self.previous == Role::Number => !self.touches_previous(at),
            _ => true,
        }
    }

    fn follows_operand(&self) -> bool {
        matches!(self.previous, Role::Operand | Role::Number | Role::Unit)
    }

    /// Whether a reserved word names a member, a field or an argument here.
    fn is_a_name(&self, at: usize) -> bool {
        let follows_its_owner = at > 0 && matches!(self.kind(at - 1), Kind::Dot | Kind::Fn);
        follows_its_owner || matches!(self.kind(at + 1), Kind::Assign | Kind::Colon)
    }

    fn is_soft_keyword(&self, at: usize) -> bool {
        match self.word(at) {
            "until" => at > 0 && self.kind(at - 1) == Kind::Wait,
            "always" | "eventually" => at > 0 && self.kind(at - 1) == Kind::Expect,
            "within" => self.follows_operand(),
            _ => false,
        }
    }

    /// The token after a unit. As in the parser, a unit ends at the first space.
    fn end_of_unit(&self, start: usize) -> usize {
        let follows = |first: usize, kinds: &[Kind]| {
            kinds.iter().zip(first..).all(|(&kind, at)| self.kind(at) == kind && self.touches_previous(at))
        };
        let mut end = start + 1;
        loop {
            if follows(end, &[Kind::Caret, Kind::Int]) {
                end += 2;
            } else if follows(end, &[Kind::Caret, Kind::Minus, Kind::Int]) {
                end += 3;
            }
            if !follows(end, &[Kind::Star, Kind::Name]) && !follows(end, &[Kind::Slash, Kind::Name]) {
                return end;
            }
            end += 2;
        }
    }

    /// The token after a string with holes, which may hold more such strings.
    fn end_of_string(&self, start: usize) -> usize {
        let mut depth = 1;
        let mut at = start + 1;
        while depth > 0 {
            match self.kind(at) {
                Kind::StringStart => depth += 1,
                Kind::StringEnd => depth -= 1,
                Kind::End => break,
                _ => {}
            }
            at += 1;
        }
        at
    }

    fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::End, |token| token.kind)
    }

    fn word(&self, at: usize) -> &str {
        &self.text[self.tokens[at].start as usize..self.tokens[at].end as usize]
    }

    fn touches_previous(&self, at: usize) -> bool {
        self.tokens[at - 1].end == self.tokens[at].start
    }
}
