//! No text panics the parser, the checker, a run or the rendering of what they report.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use sdl::{Diagnostic, Settings};
use sdl_tests::repository;

use crate::harness::{engine, seeded};

/// Tokens that can mostly stand for each other, so that a swap gets past the parser and often past the checker.
const FAMILIES: [&str; 11] = [
    "+ - * / % ^",
    "== != < <= > >=",
    "+= -= *= /=",
    "and or",
    "true false none self time dt inf pi",
    "m s ms kg deg h Hz",
    "when whenever aslongas while if",
    "at after every",
    "spawn parallel race",
    "destroy cancel wait return expect",
    "Int Float Bool String Task Vec Object Perceivable Resource SimpleEntity MechanicalBull",
];

const NUMBERS: [&str; 9] = ["0", "1", "2", "0.0", "0.5", "1e308", "1e-320", "4294967296", "9223372036854775807"];

/// The script cases without their comments, as tokens.
static CORPUS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    // The scripts in `newcomers` are left out: each is hardly more than its mistake, so none of its mutants would run.
    let cases = repository::script_cases().into_iter().filter(|path| !path.iter().any(|part| part == "newcomers"));
    let scripts = cases.map(|path| {
        let text = repository::read(&path);
        text.split_inclusive('\n').filter(|line| !line.starts_with("//")).flat_map(tokens).collect::<Vec<_>>()
    });
    scripts.filter(|tokens| !tokens.is_empty()).collect()
});

/// Splits a line into words, operators and single characters. Spaces are kept, so that the pieces join up again.
fn tokens(line: &str) -> Vec<String> {
    let is_operator = |c| "+-*/%^=!<>".contains(c);
    let characters: Vec<_> = line.chars().collect();
    let runs = characters.chunk_by(|&a, &b| (is_word(a) && is_word(b)) || (is_operator(a) && is_operator(b)));
    runs.map(String::from_iter).collect()
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    SwapInFamily,
    SwapNumber,
    SwapName,
    SpliceLine,
    SpliceScript,
    DropToken,
    InsertToken,
}

impl Edit {
    fn apply(self, script: &mut Vec<String>, [place, choice, detail]: [Index; 3]) {
        let family = |token: &str| FAMILIES.into_iter().find(|family| family.split(' ').any(|member| member == token));
        let is_name = |token: &str| token.starts_with(char::is_alphabetic) && family(token).is_none();
        let is_place = |token: &str| match self {
            Self::SwapInFamily => family(token).is_some(),
            Self::SwapNumber => token.starts_with(|c: char| c.is_ascii_digit()),
            Self::SwapName => is_name(token),
            Self::SpliceLine | Self::SpliceScript => token == "\n",
            Self::DropToken | Self::InsertToken => token != " ",
        };
        let places: Vec<_> = (0..script.len()).filter(|&at| is_place(&script[at])).collect();
        if places.is_empty() {
            return;
        }
        let at = *place.get(&places);
        let donor = choice.get(&CORPUS);
        let replacement = match self {
            Self::SwapInFamily => {
                vec![choice.get(&family(&script[at]).unwrap().split(' ').collect::<Vec<_>>()).to_string()]
            }
            Self::SwapNumber => vec![choice.get(&NUMBERS).to_string()],
            Self::SwapName => vec![script[*choice.get(&places)].clone()],
            Self::SpliceLine => {
                let lines: Vec<_> = donor.split_inclusive(|token| token == "\n").collect();
                [&script[at..=at], lines[detail.index(lines.len())]].concat()
            }
            Self::SpliceScript => [&script[at..=at], donor].concat(),
            Self::DropToken => Vec::new(),
            Self::InsertToken => vec![detail.get(donor).clone(), script[at].clone()],
        };
        script.splice(at..=at, replacement);
    }
}

fn mutant() -> impl Strategy<Value = String> {
    let edit = prop_oneof![
        6 => Just(Edit::SwapInFamily),
        6 => Just(Edit::SwapNumber),
        2 => Just(Edit::SwapName),
        3 => Just(Edit::SpliceLine),
        2 => Just(Edit::SpliceScript),
        1 => Just(Edit::DropToken),
        1 => Just(Edit::InsertToken),
    ];
    (any::<Index>(), prop::collection::vec((edit, any::<[Index; 3]>()), 1..4)).prop_map(|(original, edits)| {
        let mut script = original.get(&CORPUS).clone();
        for (edit, choices) in edits {
            edit.apply(&mut script, choices);
        }
        script.concat()
    })
}

/// Checks a text, runs it for a few steps if it passes, and renders what was reported.
fn exercise(text: &str) {
    let mut engine = engine();
    let limits = engine.limits_mut();
    limits.calls = 50;
    limits.objects = 100;
    limits.tasks = 100;
    limits.memory_bytes = 100_000;
    limits.budget = 5000;
    let settings = Settings::default().digest(true);
    let reported = engine.compile("any.sdl", text).and_then(|program| {
        let mut run = program.prepare(settings.clone())?;
        _ = run.advance_steps(120);
        _ = (run.summary(), run.digest());
        Ok([program.warnings(&settings), run.take_diagnostics()].concat())
    });
    let reported = reported.unwrap_or_else(|refusal| refusal.diagnostics().to_vec());
    assert!(reported.iter().take(10).map(Diagnostic::to_string).all(|text| !text.is_empty()));
}

#[test]
fn many_mutants_get_past_the_checker() {
    let mut runner = TestRunner::deterministic();
    let engine = engine();
    let mutants = (0..300).map(|_| mutant().new_tree(&mut runner).unwrap().current());
    let accepted = mutants.filter(|text| engine.compile("any.sdl", text).is_ok()).count();
    // About a quarter do. Each new script case changes the draw, so the bound leaves room for chance.
    assert!(accepted >= 60, "only {accepted} of 300 can run, so the mutants say little about runs");
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_mutant_of_a_script_case_panics(text in mutant()) {
        exercise(&text);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_script_case_that_is_cut_off_by_any_characters_panics(
        original: Index,
        cut: Index,
        tail in prop::collection::vec(any::<char>(), 0..8),
    ) {
        let characters: Vec<_> = original.get(&CORPUS).concat().chars().collect();
        exercise(&characters[..cut.index(characters.len())].iter().chain(&tail).collect::<String>());
    }
}
