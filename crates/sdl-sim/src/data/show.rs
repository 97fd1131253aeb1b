//! Values as text.

use std::fmt::Write;

use ecow::EcoString;

use crate::{Dimension, Handle, Ticket, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// As `print` shows a value.
    Plain,
    /// As it shows one inside a list: a string has quotes and escapes.
    Quoted,
    /// The same, with every digit, to tell apart numbers that differ only by rounding.
    Exact,
    /// As a script would write it: with every digit, and with braces doubled in strings.
    Source,
}

/// Enough to hide the rounding errors of ordinary arithmetic.
const SIGNIFICANT_DIGITS: usize = 12;

pub fn show(out: &mut String, value: &Value, style: Style, name_of: &dyn Fn(Handle) -> EcoString) {
    let inner = if style == Style::Plain { Style::Quoted } else { style };
    match value {
        Value::Int(number) => _ = write!(out, "{number}"),
        Value::Float(number) => show_quantity(out, *number, Dimension::NONE, style),
        Value::Quantity(number, dimension) => show_quantity(out, *number, *dimension, style),
        Value::Bool(flag) => _ = write!(out, "{flag}"),
        Value::String(text) if style == Style::Plain => out.push_str(text),
        Value::String(text) => show_quoted(out, text, style),
        Value::Vector(vector, dimension) => {
            let components = <[f64; 3]>::from(*vector);
            show_each(out, ['(', ')'], components, |out, component| show_quantity(out, component, *dimension, style));
        }
        Value::List(items) => show_each(out, ['[', ']'], items, |out, item| show(out, item, inner, name_of)),
        Value::Map(entries) if entries.is_empty() => out.push_str("[:]"),
        Value::Map(entries) => show_each(out, ['[', ']'], entries, |out, (key, value)| {
            show(out, key, inner, name_of);
            out.push_str(": ");
            show(out, value, inner, name_of);
        }),
        Value::Record(fields) => show_each(out, ['{', '}'], fields.iter(), |out, (name, item)| {
            _ = write!(out, "{name} = ");
            show(out, item, inner, name_of);
        }),
        Value::Handle(handle) if style == Style::Source => out.push_str(&name_of(*handle)),
        Value::Handle(handle) => out.push_str(&printable(&name_of(*handle))),
        Value::Task(task) => _ = write!(out, "task {}", Ticket(*task).number()),
        Value::None => out.push_str("none"),
    }
}

/// Text that is safe on one line of a terminal: each character that would steer it or break the line is escaped.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        push_printable(&mut out, character);
    }
    out
}

fn push_printable(out: &mut String, character: char) {
    match character {
        '\n' => out.push_str("\\n"),
        '\t' => out.push_str("\\t"),
        _ if steers_a_terminal(character) => out.extend(character.escape_unicode()),
        _ => out.push(character),
    }
}

/// Control characters steer a terminal, and so do those that separate lines or reverse the direction of the text after
/// them.
pub fn steers_a_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn show_number(out: &mut String, number: f64) {
    if number.abs() < 1e12 && number == (number as i64) as f64 {
        _ = write!(out, "{}", number as i64);
        return;
    }
    // Rust prints the shortest text that reads back as the same float, so after rounding there are no trailing digits.
    let rounded: f64 = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number);
    _ = if (1e-6..1e15).contains(&rounded.abs()) { write!(out, "{rounded}") } else { write!(out, "{rounded:e}") };
}

pub fn show_fixed(out: &mut String, number: f64, decimals: usize) {
    let start = out.len();
    _ = write!(out, "{number:.decimals$}");
    // A small negative number must not be shown as `-0.00`.
    if out[start..].strip_prefix('-').is_some_and(|digits| digits.bytes().all(|digit| b"0.".contains(&digit))) {
        out.remove(start);
    }
}

fn show_quantity(out: &mut String, number: f64, dimension: Dimension, style: Style) {
    match style {
        // NaN and infinity take no unit, so as source they are multiplied by 1 of it.
        Style::Source if number.is_nan() && dimension == Dimension::NONE => out.push_str("0.0 / 0.0"),
        Style::Source if number.is_nan() => out.push_str("0.0 / 0.0 * 1"),
        Style::Source if dimension == Dimension::NONE => _ = write!(out, "{number:?}"),
        Style::Source if number.is_infinite() => _ = write!(out, "{number} * 1"),
        Style::Source | Style::Exact => out.push_str(format!("{number:?}").trim_end_matches(".0")),
        Style::Plain | Style::Quoted => show_number(out, number),
    }
    if dimension != Dimension::NONE {
        _ = write!(out, " {dimension}");
    }
}

fn show_quoted(out: &mut String, text: &str, style: Style) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '{' | '}' if style == Style::Source => out.extend([character; 2]),
            _ => push_printable(out, character),
        }
    }
    out.push('"');
}

fn show_each<T>(out: &mut String, ends: [char; 2], items: impl IntoIterator<Item = T>, show: impl Fn(&mut String, T)) {
    out.push(ends[0]);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        show(out, item);
    }
    out.push(ends[1]);
}
