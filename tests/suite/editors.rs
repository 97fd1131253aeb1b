//! `sdl lsp` and the TextMate grammar. `tests/editors/run` tests both further, through the libraries of editors.

use sdl::syntax::RESERVED_WORDS;
use sdl_sim::engine::Unit;
use sdl_tests::folder::Folder;
use sdl_tests::repository;
use serde_json::{Value, json};

/// A rule of the TextMate grammar.
fn rule(name: &str) -> Value {
    let text = repository::read(&repository::root().join("grammar/sdl.tmLanguage.json"));
    serde_json::from_str::<Value>(&text).unwrap()["repository"][name].take()
}

/// The words of the first `(?:a|b)\b` in a rule.
fn alternatives(rule: &Value) -> Vec<&str> {
    let (head, _) = rule["match"].as_str().unwrap().split_once(r")\b").unwrap();
    head.rsplit_once("(?:").unwrap().1.split('|').collect()
}

fn sorted<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut words: Vec<_> = words.into_iter().map(String::from).collect();
    words.sort();
    words
}

#[test]
fn the_grammar_has_the_keywords_and_the_units_of_the_language() {
    let reserved = rule("reserved");
    assert_eq!(sorted(reserved["patterns"].as_array().unwrap().iter().flat_map(alternatives)), RESERVED_WORDS);
    assert_eq!(sorted(alternatives(&rule("number"))), sorted(Unit::names()));
}

#[test]
fn the_server_offers_a_fix_and_shuts_down() {
    let text = "/* 🐂 */ create MechanicalBul();";
    let document = json!({"uri": "untitled:a", "languageId": "sdl", "version": 1, "text": text});
    let range = json!({"start": {"line": 0, "character": 16}, "end": {"line": 0, "character": 29}});
    let selection = json!({"textDocument": document, "range": range, "context": {"diagnostics": []}});
    let literals = json!({"codeActionKind": {"valueSet": ["quickfix"]}});
    let capabilities = json!({"textDocument": {"codeAction": {"codeActionLiteralSupport": literals}}});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {"capabilities": capabilities}}),
        json!({"method": "initialized", "params": {}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": "textDocument/codeAction", "params": selection}),
        json!({"id": 3, "method": "shutdown"}),
        json!({"method": "exit"}),
    ];
    let framed = messages.map(|mut message| {
        message["jsonrpc"] = "2.0".into();
        format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
    });
    let outcome = Folder::default().sdl_reading("lsp", &framed.concat());
    let bodies = outcome.exits(0).stdout.split("Content-Length").filter_map(|frame| frame.split_once("\r\n\r\n"));
    let mut answers = bodies.map(|(_, body)| serde_json::from_str::<Value>(body).unwrap());
    let fixes = answers.find(|answer| answer["id"] == 2).unwrap();
    let edits = json!([{"range": range, "newText": "MechanicalBull"}]);
    assert_eq!(fixes["result"][0]["edit"]["changes"]["untitled:a"], edits);
}
