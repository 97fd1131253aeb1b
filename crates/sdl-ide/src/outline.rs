//! The declarations of a file.

use std::ops::Range;

use sdl::Limits;
use sdl_syntax::tree::{Item, Member, Name, Statement, StatementKind, TypeDeclaration, Variable};
use sdl_syntax::{Span, parse};

use crate::scenario::OWN_FILE;

pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    pub name_bytes: Range<usize>,
    /// From its name to the end of its value or its body.
    pub bytes: Range<usize>,
    pub members: Vec<Symbol>,
}

#[derive(Clone, Copy)]
pub enum SymbolKind {
    Param,
    Variable,
    Function,
    Type,
    Field,
    Method,
    /// `on init`, `on step` or a `rate`.
    Handler,
}

/// The top-level declarations, in the order of the text. Those that do not parse are left out.
pub fn outline(text: &str) -> Vec<Symbol> {
    let parsed = parse(OWN_FILE, text, Limits::default().nesting);
    parsed.script.items.iter().filter_map(item_symbol).collect()
}

fn item_symbol(item: &Item) -> Option<Symbol> {
    match item {
        Item::Param(param) => Some(variable_symbol(param, SymbolKind::Param)),
        Item::Function(function) => Some(symbol(&function.name, SymbolKind::Function, function.body.span)),
        Item::Type(declaration) => Some(type_symbol(declaration)),
        Item::NamedType(named) => Some(symbol(&named.name, SymbolKind::Type, named.span)),
        Item::Statement(Statement { kind: StatementKind::Let { name, .. }, span }) => {
            Some(symbol(name, SymbolKind::Variable, *span))
        }
        Item::Use { .. } | Item::Scenario { .. } | Item::Statement(_) => None,
    }
}

fn type_symbol(declaration: &TypeDeclaration) -> Symbol {
    let members = declaration.members.iter().filter_map(member_symbol).collect();
    Symbol { members, ..symbol(&declaration.name, SymbolKind::Type, declaration.span) }
}

fn member_symbol(member: &Member) -> Option<Symbol> {
    let handler = |text: &str, span: Span, end| symbol(&Name { text: text.into(), span }, SymbolKind::Handler, end);
    match member {
        Member::Param(variable) | Member::Var(variable) | Member::Port(_, variable) => {
            Some(variable_symbol(variable, SymbolKind::Field))
        }
        Member::Method(function) => Some(symbol(&function.name, SymbolKind::Method, function.body.span)),
        Member::Init(span, body) => Some(handler("on init", *span, body.span)),
        Member::Step(span, body) => Some(handler("on step", *span, body.span)),
        Member::Rate(state, value) => Some(handler(&format!("rate {}", state.text), state.span, value.span)),
        Member::Broken(_) => None,
    }
}

fn variable_symbol(variable: &Variable, kind: SymbolKind) -> Symbol {
    let last = variable.default.as_ref().map_or(variable.name.span, |default| default.span);
    symbol(&variable.name, kind, last)
}

/// `last` is the span of the part that ends the declaration.
fn symbol(name: &Name, kind: SymbolKind, last: Span) -> Symbol {
    let name_bytes = name.span.range();
    let bytes = name_bytes.start..name_bytes.end.max(last.range().end);
    Symbol { name: name.text.to_string(), kind, name_bytes, bytes, members: Vec::new() }
}
