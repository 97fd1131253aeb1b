//! Checks that `grammar/sdl.ebnf` and the parser agree, by parsing scripts that are generated from the grammar.

use std::collections::BTreeSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sdl_syntax::{RESERVED_WORDS, TokenClass, tokens};

use crate::any_text::assert_sound;
use crate::ebnf::{Node, Rules, read_rules, terminals};
use crate::format::{assert_formats_soundly, scrambled};
use crate::{items, parse};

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
fn generated_scripts_are_formatted_soundly() {
    let rules = read_rules();
    let mut generator = Generator::new(&rules);
    for _ in 0..500 {
        let script = generator.script();
        assert_formats_soundly(&script);
        assert_formats_soundly(&scrambled(&script, &mut generator.random));
    }
}

#[test]
fn every_prefix_of_a_script_is_whole_or_unfinished() {
    let rules = read_rules();
    let mut generator = Generator::new(&rules);
    // Scripts with strings are left out, because a string that is cut off cannot go on in the next line.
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

struct Generator<'a> {
    rules: &'a Rules,
    random: TestRng,
    used: BTreeSet<&'static str>,
    /// How many more random choices this script may make. After that each rule takes its first alternative and no
    /// optional part, which brings the script to an end.
    choices_left: usize,
}

impl<'a> Generator<'a> {
    fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]),
            used: BTreeSet::new(),
            choices_left: 0,
        }
    }

    fn script(&mut self) -> String {
        self.choices_left = 40;
        // Left to chance, a hole with a format is too rare to be tried.
        let hole =
            if self.chance(4) { format!("\"{{{}}}\";", self.generate(&Node::Rule("hole"), "")) } else { String::new() };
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
                // Of two options the second is taken rarely, or nearly every operand would be a negation.
                let odds = if options.len() > 2 { 1 } else { 4 };
                let option = if self.chance(odds) { self.pick(options) } else { &options[0] };
                self.generate(option, gap)
            }
            Node::Optional(part) if self.chance(3) => self.generate(part, gap),
            Node::Repeated(part) if self.chance(5) => self.generate(part, gap) + &self.generate(node, gap),
            Node::Optional(_) | Node::Repeated(_) => String::new(),
            Node::Unless { barred, part } => loop {
                let text = self.generate(part, gap);
                if !terminals(self.rules, barred).contains(&text.split_whitespace().next().unwrap_or_default()) {
                    break text;
                }
            },
        }
    }

    /// True one time in `odds`, as long as there are choices left.
    fn chance(&mut self, odds: u32) -> bool {
        let is_taken = self.choices_left > 0 && self.random.next_u32().is_multiple_of(odds);
        if is_taken {
            self.choices_left -= 1;
        }
        is_taken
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
