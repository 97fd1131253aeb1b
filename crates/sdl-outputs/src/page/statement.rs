//! The source that a page shows for an event: all the lines of the statement that caused it.

use sdl::Place;
use sdl::internal::text_around;

/// Before and after the place itself, in case no line is seen to end a statement.
const MOST_EXTRA_LINES: usize = 10;

/// A place may be only a part of a statement, such as a condition, so the lines around it are added.
pub fn statement_at(place: &Place) -> String {
    let lines: Vec<&str> = text_around(place).lines().collect();
    let mut first = place.start().0 - 1;
    let mut last = place.end().0.min(lines.len()).saturating_sub(1);
    if first > last || lines.is_empty() {
        return String::new();
    }
    for _ in 0..MOST_EXTRA_LINES {
        if first > 0 && !ends_a_statement(lines[first - 1]) {
            first -= 1;
        }
        if last + 1 < lines.len() && !ends_a_statement(lines[last]) {
            last += 1;
        }
    }
    let indent = &lines[first][..lines[first].len() - lines[first].trim_start().len()];
    let unindented: Vec<_> = lines[first..=last].iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
    unindented.join("\n").trim_end().to_owned()
}

/// A line with no code counts too. So does the end of a tag, since an imported scenario's source is XML.
fn ends_a_statement(line: &str) -> bool {
    let code = line.split("//").next().unwrap_or_default().trim();
    let is_tag = code.starts_with('<') || code.ends_with("/>") || code.ends_with("\">");
    code.is_empty() || is_tag || code.ends_with([';', '{', '}']) || line.trim_end().ends_with(';')
}
