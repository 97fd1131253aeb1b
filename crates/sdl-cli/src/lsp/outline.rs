//! The declarations of a document.

use sdl::analysis::tree::{Function, Item, Member, Name, Statement, StatementKind, Variable};
use sdl::analysis::{FileId, Span, parse};
use serde_json::{Value as Json, json};

use super::document::Document;

// The protocol's kinds of symbol.
const CLASS: u8 = 5;
const METHOD: u8 = 6;
const FIELD: u8 = 8;
const FUNCTION: u8 = 12;
const VARIABLE: u8 = 13;
const CONSTANT: u8 = 14;
const EVENT: u8 = 24;

struct Symbol {
    name: Name,
    kind: u8,
    end: Span,
    children: Vec<Symbol>,
}

pub fn of(document: &Document) -> Json {
    let items = parse(FileId(0), &document.text, sdl::Limits::default().nesting).script.items;
    let symbols = items.into_iter().filter_map(|item| match item {
        Item::Param(param) => Some(Symbol::variable(param, CONSTANT)),
        Item::Function(function) => Some(Symbol::function(function, FUNCTION)),
        Item::Statement(Statement { kind: StatementKind::Let { name, .. }, span }) => {
            Some(Symbol::new(name, VARIABLE, span))
        }
        Item::Type(ty) => {
            let children: Vec<_> = ty.members.into_iter().filter_map(Symbol::member).collect();
            Some(Symbol {
                end: children.last().map_or(ty.name.span, |last| last.end),
                name: ty.name,
                kind: CLASS,
                children,
            })
        }
        _ => None,
    });
    symbols.map(|symbol| symbol.to_json(document)).collect()
}

impl Symbol {
    fn new(name: Name, kind: u8, end: Span) -> Self {
        Self { name, kind, end, children: Vec::new() }
    }

    fn variable(Variable { name, default, .. }: Variable, kind: u8) -> Self {
        let end = default.map_or(name.span, |default| default.span);
        Self::new(name, kind, end)
    }

    fn function(function: Function, kind: u8) -> Self {
        Self::new(function.name, kind, function.body.span)
    }

    fn member(member: Member) -> Option<Self> {
        Some(match member {
            Member::Param(variable) | Member::Var(variable) => Self::variable(variable, FIELD),
            Member::Method(function) => Self::function(function, METHOD),
            Member::Init(span, body) => Self::new(Name { text: "on init".into(), span }, EVENT, body.span),
            Member::Step(span, body) => Self::new(Name { text: "on step".into(), span }, EVENT, body.span),
            Member::Broken(_) => return None,
        })
    }

    fn to_json(&self, document: &Document) -> Json {
        let own = self.name.span.range();
        json!({
            "name": &*self.name.text,
            "kind": self.kind,
            "range": document.range(own.start..own.end.max(self.end.range().end)),
            "selectionRange": document.range(own),
            "children": self.children.iter().map(|child| child.to_json(document)).collect::<Json>(),
        })
    }
}
