//! The parser, through its public functions. One binary, so that it links once.

mod any_text;
mod ebnf;
mod format;
mod grammar;
mod limits;
mod mistakes;
mod shapes;
mod unfinished;

use sdl_syntax::tree::{Expr, Item, Statement, StatementKind};
use sdl_syntax::{FileId, Parsed};

const MAX_NESTING: usize = 200;

fn parse(text: &str) -> Parsed {
    sdl_syntax::parse(FileId(0), text, MAX_NESTING)
}

/// The items of a text that must have no error.
#[track_caller]
fn items(text: &str) -> Vec<Item> {
    let parsed = parse(text);
    assert_eq!(parsed.errors, [], "in {text:.2000}");
    assert!(parsed.trustworthy && !parsed.unfinished, "in {text:.2000}");
    parsed.script.items
}

#[track_caller]
fn statement(text: &str) -> StatementKind {
    match items(text).as_slice() {
        [Item::Statement(Statement { kind, .. })] => kind.clone(),
        other => panic!("{text} is not one statement: {other:?}"),
    }
}

#[track_caller]
fn expression(text: &str) -> Expr {
    match statement(&format!("let x = {text};")) {
        StatementKind::Let { value, .. } => value,
        other => panic!("{text} is not an expression: {other:?}"),
    }
}
