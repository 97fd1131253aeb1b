//! The words and signs of the language.

use logos::Logos;

use crate::{FileId, Span};

/// A token holds no value: its text is read from the source when it is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub first_on_line: bool,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn span(self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }
}

/// The words that cannot name a variable, a function or a type, in alphabetical order.
#[rustfmt::skip]
pub const RESERVED_WORDS: &[&str] = &[
    "after", "and", "aslongas", "at", "break", "cancel", "continue", "create", "destroy", "else", "every", "expect",
    "false", "fn", "for", "if", "in", "let", "none", "not", "or", "parallel", "param", "plan", "race", "record",
    "return", "scenario", "self", "send", "spawn", "stop", "true", "type", "use", "var", "wait", "when", "whenever",
    "while",
];

#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[logos(skip r"[ \t\r\x0C]+")]
pub(crate) enum Kind {
    // The reserved words stand together, from `After` to `While`, because `is_reserved` tests for that range.
    #[token("after")] After,
    #[token("and")] And,
    #[token("aslongas")] Aslongas,
    #[token("at")] At,
    #[token("break")] Break,
    #[token("cancel")] Cancel,
    #[token("continue")] Continue,
    #[token("create")] Create,
    #[token("destroy")] Destroy,
    #[token("else")] Else,
    #[token("every")] Every,
    #[token("expect")] Expect,
    #[token("false")] False,
    #[token("fn")] Fn,
    #[token("for")] For,
    #[token("if")] If,
    #[token("in")] In,
    #[token("let")] Let,
    #[token("none")] None,
    #[token("not")] Not,
    #[token("or")] Or,
    #[token("parallel")] Parallel,
    #[token("param")] Param,
    #[token("plan")] Plan,
    #[token("race")] Race,
    #[token("record")] Record,
    #[token("return")] Return,
    #[token("scenario")] Scenario,
    #[token("self")] SelfObject,
    #[token("send")] Send,
    #[token("spawn")] Spawn,
    #[token("stop")] Stop,
    #[token("true")] True,
    #[token("type")] Type,
    #[token("use")] Use,
    #[token("var")] Var,
    #[token("wait")] Wait,
    #[token("when")] When,
    #[token("whenever")] Whenever,
    #[token("while")] While,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenSquare,
    #[token("]")] CloseSquare,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("..")] Range,
    #[token("..=")] InclusiveRange,
    #[token("->")] Arrow,
    #[token("=")] Assign,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("*=")] StarAssign,
    #[token("/=")] SlashAssign,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("^")] Caret,

    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")] Name,
    #[regex(r"[0-9][0-9_]*")] Int,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*|(\.[0-9][0-9_]*)?[eE][+-]?[0-9]+)")] Float,

    /// A whole string with no holes.
    String,
    /// Opens a string with holes, which goes on with `Text` and holes up to its `StringEnd`.
    #[token("\"")] StringStart,
    Text,
    OpenHole,
    CloseHole,
    StringEnd,

    // The lexer handles these itself, so the parser never sees them.
    #[token("\n")] Newline,
    #[token("//")] LineComment,
    #[token("/*")] BlockComment,
    #[token("#")] HashComment,
    #[regex(r"&&?|\|\|?|!|\*\*|===|!==|\+\+|%=|\^=|[−×≤≥≠]")] ForeignOperator,
    #[regex(r#"'[^'\n]*'|`[^`\n]*`|[“”„‘][^“”„‘"\n]*[“”"]|‘[^“”„‘’"\n]*’"#)]
    ForeignString,

    // The lexer has reported these, so the parser skips their statement with no error of its own.
    Invalid,
    UnclosedString,

    /// Follows the last token.
    End,
}

impl Kind {
    pub fn is_reserved(self) -> bool {
        (Self::After..=Self::While).contains(&self)
    }

    /// Whether it may name a member, a field or an argument.
    pub fn is_word(self) -> bool {
        self == Self::Name || self.is_reserved()
    }

    pub fn is_assignment(self) -> bool {
        matches!(self, Self::Assign | Self::PlusAssign | Self::MinusAssign | Self::StarAssign | Self::SlashAssign)
    }

    pub fn is_opener(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenSquare | Self::OpenBrace)
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseSquare | Self::CloseBrace)
    }

    /// The bracket that closes this opening one.
    pub fn closer(self) -> Self {
        match self {
            Self::OpenParen => Self::CloseParen,
            Self::OpenSquare => Self::CloseSquare,
            Self::OpenHole => Self::CloseHole,
            _ => Self::CloseBrace,
        }
    }

    /// Whether it is a value all by itself.
    pub fn is_value(self) -> bool {
        use Kind::*;
        matches!(self, Name | Int | Float | String | True | False | None | SelfObject)
    }

    /// Whether it begins an expression that gives a `Task`.
    pub fn starts_task(self) -> bool {
        self.starts_task_with_block() || matches!(self, Self::Expect | Self::Record)
    }

    pub fn starts_task_with_block(self) -> bool {
        use Kind::*;
        matches!(self, Spawn | Plan | At | After | Every | When | Whenever | Aslongas)
    }

    pub fn starts_expression(self) -> bool {
        use Kind::*;
        self.is_value()
            || self.is_opener()
            || self.starts_task()
            || matches!(self, StringStart | Minus | Not | If | Create)
    }

    pub fn ends_expression(self) -> bool {
        self.is_value() || self.is_closer() || matches!(self, Self::StringEnd | Self::Invalid | Self::UnclosedString)
    }

    pub fn starts_statement(self) -> bool {
        self.starts_expression() || self.starts_block_statement() || self.only_starts_statement()
    }

    /// Whether it begins a statement or declaration that ends in a block.
    pub fn starts_block_statement(self) -> bool {
        use Kind::*;
        self.starts_task_with_block() || matches!(self, If | While | For | Parallel | Race | Fn | Type)
    }

    /// Whether it is a keyword that cannot go on with an expression, and so shows that a new statement begins.
    pub fn only_starts_statement(self) -> bool {
        use Kind::*;
        self.starts_declaration()
            || matches!(self, Let | Var | Break | Continue | Return | Wait | Send | Cancel | Destroy | Stop | Expect)
    }

    pub fn starts_declaration(self) -> bool {
        matches!(self, Self::Fn | Self::Type | Self::Use | Self::Param | Self::Scenario)
    }
}
