//! `docs/types.md` is made from what `sdl types` prints, and the tables of built-in functions in `docs/language.md`
//! from their entries. `UPDATE=1 cargo test --test suite reference` writes both anew.

use sdl_interp::{Builtin, TOPICS, Topic};
use sdl_tests::{command, repository};

const HEAD: &str = "\
# Types and functions

<!-- Made from the schemas by tests/suite/reference.rs. Change those, and not this. -->

The object types and the functions that ship, as `sdl types` and `sdl types NAME` give them. A type also has all the
members of its base, which are not repeated here. A read-only parameter can be given only to `create`, and a method
that waits is an action. The language has [more functions](language.md#built-in-functions), and
[Traffic](traffic.md), [Forces](forces.md) and [Mechanics](mechanics.md) say how the types work together.

";

/// An indented line of `sdl types`, with the title that it stands under.
#[derive(PartialEq)]
struct Row {
    title: String,
    entry: String,
    meaning: String,
}

impl Row {
    fn name(&self) -> &str {
        self.entry.split([':', '(', ' ']).next().unwrap()
    }

    /// `name = default`, without the type, the domain and the marks.
    fn preset(&self) -> String {
        let (_, rest) = self.entry.split_once(" = ").unwrap();
        let default = rest.split(" in ").next().unwrap().trim_end_matches(" (read-only)");
        format!("`{} = {default}`", self.name())
    }
}

fn printed(arguments: &[&str]) -> String {
    let outcome = command::run(repository::root(), arguments, b"");
    outcome.exits(0);
    outcome.stdout
}

fn rows(text: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut title = "";
    for line in text.lines() {
        if let Some(row) = line.strip_prefix("  ") {
            let (entry, meaning) = row.split_once("  ").unwrap_or((row, ""));
            rows.push(Row { title: title.to_owned(), entry: entry.to_owned(), meaning: meaning.trim().to_owned() });
        } else {
            title = line;
        }
    }
    rows
}

/// The rows under one title, or nothing if there are none.
fn table(title: &str, rows: &[Row]) -> String {
    let mut lines = String::new();
    for row in rows.iter().filter(|row| row.title == title) {
        lines += &format!("| `{}` | {} |\n", row.entry, row.meaning.replace('|', "\\|"));
    }
    if lines.is_empty() { lines } else { format!("\n| {title} | |\n|---|---|\n{lines}") }
}

fn link(name: &str) -> String {
    format!("[{name}](#{})", name.to_lowercase().replace('.', ""))
}

fn section(listed: &Row) -> String {
    let name = listed.name();
    let text = printed(&["types", name]);
    let (head, _) = text.split_once("\n\nParameters\n").unwrap();
    let (_, doc) = head.split_once('\n').unwrap();
    let mut section = format!("\n## {name}\n\n{doc}\n");

    let mut inherited = Vec::new();
    if name != "Object" {
        let base = listed.entry.split(" : ").nth(1).unwrap_or("Object");
        inherited = rows(&printed(&["types", base]));
        section += &format!("Its base is {}.\n", link(base));
    }
    let mut own = Vec::new();
    let mut presets = Vec::new();
    for row in rows(&text) {
        if !inherited.iter().any(|old| old.name() == row.name() && old.meaning == row.meaning) {
            own.push(row);
        } else if !inherited.contains(&row) {
            presets.push(row.preset());
        }
    }
    if !presets.is_empty() {
        section += &format!("It presets {}.\n", presets.join(", "));
    }
    for title in ["Parameters", "Fields", "Methods"] {
        section += &table(title, &own);
    }
    section
}

fn page() -> String {
    let listed = rows(&printed(&["types"]));
    let mut links = Vec::new();
    let mut sections = String::new();
    for row in listed.iter().filter(|row| row.title == "Types") {
        links.push(link(row.name()));
        sections += &section(row);
    }
    links.push(link("Functions"));
    format!("{HEAD}{}\n{sections}\n## Functions\n{}", links.join(" ·\n"), table("Functions", &listed))
}

/// Neighbours with the same documentation share a row.
fn rows_of(topic: &Topic) -> String {
    let builtins: Vec<&Builtin> = topic.builtins().collect();
    let mut rows = String::new();
    for group in builtins.chunk_by(|a, b| a.doc == b.doc) {
        let usages: Vec<_> = group.iter().map(|builtin| format!("`{}`", builtin.usage())).collect();
        rows += &format!("| {} | {} |\n", usages.join(", "), group[0].doc.replace('|', "\\|"));
    }
    rows
}

#[track_caller]
fn assert_is_current(page: &str, text: &str) {
    let path = repository::root().join(page);
    if std::env::var("UPDATE").is_ok_and(|value| value == "1") {
        std::fs::write(&path, text).unwrap();
    }
    assert!(repository::read(&path) == text, "{page} is out of date: run this test with UPDATE=1");
}

#[test]
fn the_page_of_types_is_what_the_schemas_say() {
    assert_is_current("docs/types.md", &page());
}

#[test]
fn the_tables_of_built_in_functions_are_what_their_entries_say() {
    let mut manual = repository::read(&repository::root().join("docs/language.md"));
    for topic in TOPICS {
        let head = format!("| {} | |\n|---|---|\n", topic.title);
        let (before, rest) =
            manual.split_once(&head).unwrap_or_else(|| panic!("the manual has no table that starts\n{head}"));
        let (_, after) = rest.split_once("\n\n").unwrap();
        manual = format!("{before}{head}{}\n{after}", rows_of(topic));
    }
    assert_is_current("docs/language.md", &manual);
}
