//! Draws a diagnostic with ariadne.

use std::ops::Range;

use ariadne::{Color, Config, Label, Report, ReportKind};

use crate::{Diagnostic, Place, Severity};

/// In characters: how much of a long line is shown on each side of a place, and of the place itself.
const MARGIN: usize = 80;

pub fn render(diagnostic: &Diagnostic, is_coloured: bool) -> String {
    let (severity, message) = (diagnostic.severity().to_string(), harmless(diagnostic.message()));
    let plain_title = format!("{severity}: {message}");
    let notes = diagnostic.notes().iter().map(|(place, note)| format!("note: {place}: {note}"));
    let remarks: Vec<_> = notes
        .chain(diagnostic.hints().iter().map(|hint| format!("help: {hint}")))
        .map(|line| harmless(&line))
        .collect();
    let Some(place) = diagnostic.place() else {
        return remarks.iter().fold(plain_title, |text, remark| format!("{text}\n  {remark}"));
    };

    // ariadne gets only the line that it will show, so that a huge file or line costs nothing.
    let ((line, _), (excerpt, marked)) = (place.start(), excerpt(place));
    let colour = if diagnostic.severity() == Severity::Warning { Color::Yellow } else { Color::Red };
    let label = Label::new(("", marked.clone()))
        .with_color(colour)
        .with_message(harmless(diagnostic.label().unwrap_or("here")));
    let report = Report::build(ReportKind::Custom(&severity, colour), ("", marked.clone()))
        .with_config(Config::new().with_color(is_coloured))
        .with_message(message)
        .with_label(label);
    let mut bytes = Vec::new();
    _ = report.finish().write(("", ariadne::Source::from(excerpt)), &mut bytes);
    let drawn = String::from_utf8_lossy(&bytes);
    let drawn: Vec<_> = drawn.lines().map(str::trim_end).collect();
    let [title, header, gutter, source, marks @ .., _bottom] = &drawn[..] else { return plain_title };

    // ariadne takes the excerpt for line 1 of a file, and colours a custom title whatever its configuration says.
    let title = if is_coloured { (*title).to_owned() } else { plain_title };
    let indent = " ".repeat(line.ilog10() as usize);
    let header = header.replacen(&format!(":1:{}", marked.start + 1), &harmless(&place.to_string()), 1);
    let mut lines = vec![title, format!("{indent}{header}"), source.replacen("1 │", &format!("{line} │"), 1)];
    lines.extend(marks.iter().map(|marks| format!("{indent}{marks}")));
    lines.extend(remarks.iter().map(|remark| format!("{indent}{gutter} {remark}")));
    lines.join("\n")
}

/// The first line of a place, and the characters in it to mark.
fn excerpt(place: &Place) -> (String, Range<usize>) {
    let (text, span) = (&*place.source.text, place.span.range());
    let line_start = place.source.line_at(span.start).1;
    let rest = text.get(span.start..).unwrap_or_default().lines().next().unwrap_or_default();
    let before = text.get(line_start..span.start).unwrap_or_default();
    let (marked, after) = rest.split_at_checked(span.len().min(rest.len())).unwrap_or((rest, ""));

    let before = match before.char_indices().nth_back(MARGIN) {
        Some((start, _)) => format!("…{}", &before[start..]),
        None => before.to_owned(),
    };
    let cut =
        |text: &str| text.char_indices().nth(MARGIN).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]));
    let goes_on = if span.len() > rest.len() + 1 { " …" } else { "" };
    let (start, marked) = (before.chars().count(), cut(marked) + goes_on);
    // An empty place, such as that of a missing `;`, marks the character after it.
    (harmless(&format!("{before}{marked}{} ", cut(after))), start..start + marked.chars().count().max(1))
}

/// A script's text must not steer the terminal, or break the line.
fn harmless(text: &str) -> String {
    let is_harmful = |character: char| character != '\t' && sdl_sim::engine::steers_a_terminal(character);
    text.chars().map(|character| if is_harmful(character) { ' ' } else { character }).collect()
}
