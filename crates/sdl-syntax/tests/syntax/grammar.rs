//! Holds `grammar/sdl.ebnf` and the parser together, with scripts generated from the one for the other.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sdl_syntax::{RESERVED_WORDS, TokenClass, tokens};

use crate::any_text::assert_sound;
use crate::{items, parse};

const EBNF: &str = include_str!("../../../../grammar/sdl.ebnf");

#[test]
fn every_generated_script_parses() {
    let rules = read_rules();
    let mut generator = Generator::new(&rules);
    for _ in 0..5_000 {
        items(&generator.script());
    }
    let untried: Vec<_> = rules.keys().filter(|name| !generator.used.contains(*name)).collect();
    assert_eq!(untried, [&"block_start"], "only the rule that follows `!` makes no text");
}

#[test]
fn every_prefix_of_a_script_is_whole_or_unfinished() {
    let rules = read_rules();
    let mut generator = Generator::new(&rules);
    // A string can't go on in the next line.
    for script in (0..300).map(|_| generator.script()).filter(|script| !script.contains('"')) {
        for (_, token) in tokens(&script).filter(|(_, token)| script[token.end..].starts_with(' ')) {
            let parsed = parse(&script[..token.end]);
            assert!(
                parsed.errors.is_empty() || parsed.unfinished,
                "{} gives {:?}",
                &script[..token.end],
                parsed.errors
            );
        }
    }
}

#[test]
fn a_script_that_lost_a_token_is_still_handled() {
    let rules = read_rules();
    let mut generator = Generator::new(&rules);
    for _ in 0..1_000 {
        let mut script = generator.script();
        let all: Vec<_> = tokens(&script).collect();
        if !all.is_empty() {
            script.replace_range(generator.pick(&all).1.clone(), "");
            assert_sound(&script);
        }
    }
}

#[test]
fn the_grammar_and_the_lexer_reserve_the_same_words() {
    let rules = read_rules();
    assert_eq!(terminals(&rules, &rules["RESERVED"]), RESERVED_WORDS);
    assert!(tokens(&RESERVED_WORDS.join(" ")).all(|(class, _)| class == TokenClass::Keyword));
}

type Rules = BTreeMap<&'static str, Node>;

enum Node {
    Terminal(&'static str),
    Prose(&'static str),
    Rule(&'static str),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Optional(Box<Node>),
    Repeated(Box<Node>),
    /// The second, where it does not start with the first.
    Unless(Box<Node>, Box<Node>),
}

struct Generator<'a> {
    rules: &'a Rules,
    random: TestRng,
    used: BTreeSet<&'static str>,
    /// The detours left for this script. Without any, it takes first alternatives, which all come to an end.
    fuel: usize,
}

impl<'a> Generator<'a> {
    fn new(rules: &'a Rules) -> Self {
        Self { rules, random: TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]), used: BTreeSet::new(), fuel: 0 }
    }

    fn script(&mut self) -> String {
        self.fuel = 40;
        // Left to chance, a hole with a format is too rare to be tried.
        let hole =
            if self.detour(4) { format!("\"{{{}}}\";", self.generate(&Node::Rule("hole"), "")) } else { String::new() };
        hole + &self.generate(&Node::Rule("item"), "") + &self.generate(&Node::Rule("script"), "")
    }

    /// `gap` stands around each part of the node.
    fn generate(&mut self, node: &Node, gap: &str) -> String {
        match node {
            Node::Terminal(text) => format!("{gap}{text}{gap}"),
            Node::Prose(words) => self.pick(examples(words)).to_string(),
            Node::Rule(name) => {
                self.used.insert(name);
                let inner_gap = if name.starts_with(char::is_uppercase) { "" } else { " " };
                let text = self.generate(&self.rules[name], inner_gap);
                let overflows = *name == "NUMBER" && text.replace('_', "").parse() == Ok(f64::INFINITY);
                if overflows { self.generate(node, gap) } else { format!("{gap}{text}{gap}") }
            }
            Node::Sequence(parts) => parts.iter().map(|part| self.generate(part, gap)).collect(),
            Node::Choice(options) => {
                // Few detours between two options, or every operand would be a negation.
                let option =
                    if self.detour(if options.len() > 2 { 1 } else { 4 }) { self.pick(options) } else { &options[0] };
                self.generate(option, gap)
            }
            Node::Optional(part) if self.detour(3) => self.generate(part, gap),
            Node::Repeated(part) if self.detour(5) => self.generate(part, gap) + &self.generate(node, gap),
            Node::Optional(_) | Node::Repeated(_) => String::new(),
            Node::Unless(barred, part) => loop {
                let text = self.generate(part, gap);
                if !terminals(self.rules, barred).contains(&text.split_whitespace().next().unwrap_or_default()) {
                    break text;
                }
            },
        }
    }

    /// True one time in `odds`, while the fuel lasts.
    fn detour(&mut self, odds: u32) -> bool {
        let taken = self.fuel > 0 && self.random.next_u32().is_multiple_of(odds);
        self.fuel -= usize::from(taken);
        taken
    }

    fn pick<'b, T>(&mut self, options: &'b [T]) -> &'b T {
        &options[self.random.next_u32() as usize % options.len()]
    }
}

fn examples(prose: &str) -> &'static [&'static str] {
    match prose {
        "a Unicode identifier that is not reserved" => {
            &["x", "m", "_tmp", "Car2", "größe", "速度", "on", "step", "iffy"]
        }
        "any character but a quote, a backslash, a brace or a line break" => &["a", " ", "é", "😀", "/", "*", "#", "'"],
        "a code point in hexadecimal" => &["0", "e9", "1F600"],
        "a number from 0 to 255" => &["0", "2", "255"],
        _ => panic!("no examples of {prose}"),
    }
}

/// The terminals of a node that only chooses among them.
fn terminals(rules: &Rules, node: &Node) -> Vec<&'static str> {
    match node {
        Node::Terminal(text) => vec![text],
        Node::Rule(name) => terminals(rules, &rules[name]),
        Node::Choice(parts) | Node::Sequence(parts) => parts.iter().flat_map(|part| terminals(rules, part)).collect(),
        _ => panic!("not a choice of terminals"),
    }
}

type Symbols = Peekable<std::vec::IntoIter<&'static str>>;

fn read_rules() -> Rules {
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
        b'!' => Node::Unless(Box::new(read_part(symbols)?), Box::new(read_sequence(symbols))),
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
