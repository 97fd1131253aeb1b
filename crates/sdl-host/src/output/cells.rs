//! Values as CSV and JSON hold them: in SI, with every digit, and objects by their names.

use sdl_sim::engine::{Set, Style, show};
use serde_json::Value as Json;

use crate::{Params, Value, View};

/// A text that a spreadsheet would take for a formula gets an apostrophe, which makes it text.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn cell(value: &Value) -> String {
    let text = match value {
        Value::Int(number) => return number.to_string(),
        Value::Float(number) | Value::Quantity(number, _) => return format!("{:?}", number + 0.0),
        Value::None => return String::new(),
        Value::String(text) => text.to_string(),
        Value::Bool(_) | Value::Vector(..) | Value::Handle(_) | Value::Task(_) => format!("{value:#}"),
        Value::List(_) | Value::Map(_) | Value::Record(_) => format!("{value:#}"),
        _ => unreachable!("clippy holds this match to every kind of value"),
    };
    if needs_guard(&text) { format!("'{text}") } else { text }
}

/// The text that a cell of ours stands for.
pub fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// Spreadsheets pass over blank and invisible characters in search of a formula's sign. A text's own apostrophes count
/// as those too, so that each guard can be told from them when the table is read back.
fn needs_guard(text: &str) -> bool {
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_passed_over = |character: char| {
        character.is_whitespace() || character.is_control() || matches!(character, '\'' | '\u{feff}' | '\u{200b}')
    };
    text.trim_start_matches(is_passed_over).starts_with(SIGNS)
}

/// A heading that is taken gets a number, as in `time_2`, since many readers would drop one of the two columns.
pub fn distinct(headings: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut taken = Set::default();
    for heading in headings {
        let heading = heading.as_ref();
        let numbered = (2..).map(|count| format!("{heading}_{count}"));
        [heading.to_owned()].into_iter().chain(numbered).any(|name| taken.insert(name));
    }
    taken.into_iter().collect()
}

/// Those of a logged row: the time first, and each list or map as its JSON.
pub fn columns(row: &Value, world: &View) -> Vec<(String, Value)> {
    let flat =
        |value| if let Value::List(_) | Value::Map(_) = value { json(&value, world).to_string().into() } else { value };
    let own = world.columns(row).into_iter().map(|(name, value)| (name, flat(value)));
    [("time".into(), world.time().into())].into_iter().chain(own).collect()
}

#[deny(clippy::wildcard_enum_match_arm)]
pub fn json(value: &Value, world: &View) -> Json {
    match value {
        Value::Int(number) => (*number).into(),
        Value::Float(float) | Value::Quantity(float, _) => number(*float),
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.as_str().into(),
        Value::Vector(vector, _) => <[f64; 3]>::from(*vector).into_iter().map(number).collect(),
        Value::List(items) => items.iter().map(|item| json(item, world)).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key_text(key, world), json(value, world))).collect(),
        Value::Record(fields) => object(fields, world),
        Value::Handle(object) => world.name(*object).into(),
        Value::None => Json::Null,
        Value::Task(_) => value.to_string().into(),
        _ => unreachable!("clippy holds this match to every kind of value"),
    }
}

/// JSON has only text for keys, so any other key is written as `print` shows it.
fn key_text(key: &Value, world: &View) -> String {
    let mut text = String::new();
    show(&mut text, key, Style::Plain, &|object| world.name(object).into());
    text
}

pub fn object(fields: &Params, world: &View) -> Json {
    fields.iter().map(|(name, value)| (name, json(value, world))).collect()
}

/// JSON has no infinity, so that is the text that most languages read as one.
pub fn number(number: f64) -> Json {
    if number.is_finite() { number.into() } else { number.to_string().replace("inf", "Infinity").into() }
}
