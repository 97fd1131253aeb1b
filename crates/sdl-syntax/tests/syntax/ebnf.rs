//! Reads the rules of `grammar/sdl.ebnf`.

use std::collections::BTreeMap;
use std::iter::Peekable;

const EBNF: &str = include_str!("../../../../grammar/sdl.ebnf");

pub type Rules = BTreeMap<&'static str, Node>;

pub enum Node {
    Terminal(&'static str),
    Prose(&'static str),
    Rule(&'static str),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Optional(Box<Node>),
    Repeated(Box<Node>),
    /// `!barred part`: the part, unless it starts with one of the barred terminals.
    Unless {
        barred: Box<Node>,
        part: Box<Node>,
    },
}

/// The terminals of a node that only chooses among them.
pub fn terminals(rules: &Rules, node: &Node) -> Vec<&'static str> {
    match node {
        Node::Terminal(text) => vec![text],
        Node::Rule(name) => terminals(rules, &rules[name]),
        Node::Choice(parts) | Node::Sequence(parts) => parts.iter().flat_map(|part| terminals(rules, part)).collect(),
        _ => panic!("not a choice of terminals"),
    }
}

type Symbols = Peekable<std::vec::IntoIter<&'static str>>;

pub fn read_rules() -> Rules {
    let mut symbols = symbols();
    let mut rules = Rules::new();
    while let Some(name) = symbols.next() {
        assert_eq!(symbols.next(), Some("="), "after {name}");
        rules.insert(name, read_choice(&mut symbols, ";"));
    }
    rules
}

fn read_choice(symbols: &mut Symbols, closer: &str) -> Node {
    let mut options = vec![read_sequence(symbols)];
    while symbols.next_if_eq(&"|").is_some() {
        options.push(read_sequence(symbols));
    }
    assert_eq!(symbols.next(), Some(closer));
    if options.len() == 1 { options.remove(0) } else { Node::Choice(options) }
}

fn read_sequence(symbols: &mut Symbols) -> Node {
    Node::Sequence(std::iter::from_fn(|| read_part(symbols)).collect())
}

fn read_part(symbols: &mut Symbols) -> Option<Node> {
    let symbol = symbols.next_if(|symbol| !["|", ";", ")", "]", "}"].contains(symbol))?;
    Some(match symbol.as_bytes()[0] {
        b'(' => read_choice(symbols, ")"),
        b'[' => Node::Optional(Box::new(read_choice(symbols, "]"))),
        b'{' => Node::Repeated(Box::new(read_choice(symbols, "}"))),
        b'!' => Node::Unless { barred: Box::new(read_part(symbols)?), part: Box::new(read_sequence(symbols)) },
        b'"' | b'\'' => Node::Terminal(&symbol[1..symbol.len() - 1]),
        b'?' => Node::Prose(symbol.trim_matches(['?', ' '])),
        _ => Node::Rule(symbol),
    })
}

fn symbols() -> Symbols {
    let mut symbols = vec![];
    let mut rest = EBNF;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if rest.starts_with("(*") => rest.find("*)").unwrap() + 2,
            '"' | '\'' | '?' => rest[1..].find(first).unwrap() + 2,
            _ => rest.find(|c: char| !c.is_alphabetic() && c != '_').unwrap().max(1),
        };
        if !rest.starts_with("(*") {
            symbols.push(&rest[..length]);
        }
        rest = rest[length..].trim_start();
    }
    symbols.into_iter().peekable()
}
