//! Shows where the time of a run has gone, for `--profile`.

use std::time::Duration;

use sdl_host::internal::profile::{Hindrance, Line, Part, Profile, Subject};

/// Each list shows at most this many rows.
const MOST_ROWS: usize = 12;

/// A line's text is cut short after this many characters.
const LONGEST_TEXT: usize = 70;

pub fn describe(profile: &Profile) -> String {
    let total: Duration = profile.parts.iter().map(|part| part.time).sum();
    let mut rows = vec![format!("profile: {:.3} s", total.as_secs_f64())];
    let parts = profile.parts.iter().map(|part| (part_name(part), part.time));
    rows.extend(time_rows(parts.collect(), total));
    if !profile.lines.is_empty() {
        rows.push("by line:".into());
        let lines = profile.lines.iter().map(|(line, time)| (quoted(line), *time));
        rows.extend(time_rows(lines.collect(), total));
    }
    for part in &profile.parts {
        if let Some(hindrance) = &part.hindrance {
            rows.extend(hindrance_rows(part, hindrance));
        }
    }
    // Names and lines come from the script, and must not be able to steer the terminal.
    let rows: Vec<_> = rows.iter().map(|row| sdl::printable(row).to_string()).collect();
    rows.join("\n")
}

/// A row for each of the first entries, and one for all the rest.
fn time_rows(mut entries: Vec<(String, Duration)>, total: Duration) -> Vec<String> {
    if entries.len() > MOST_ROWS {
        let rest = entries.split_off(MOST_ROWS - 1);
        entries.push((format!("{} more", rest.len()), rest.iter().map(|(_, time)| *time).sum()));
    }
    let row = |(name, time): &(String, Duration)| {
        let share = if total.is_zero() { 0.0 } else { time.div_duration_f64(total) };
        format!("{:7.1} % {:8.3} s  {name}", 100.0 * share, time.as_secs_f64())
    };
    entries.iter().map(row).collect()
}

fn part_name(part: &Part) -> String {
    let mut name = subject_name(&part.subject);
    if part.count > 0 {
        name += &format!(": {} {}", part.count, counted(&part.subject, part.count));
    }
    if let Some(batched) = part.batched {
        name += &format!(", {batched} in batches");
    }
    name
}

fn subject_name(subject: &Subject) -> String {
    match subject {
        Subject::Type(name) => format!("type {name}"),
        Subject::System(name) => format!("system {name}"),
        Subject::Monitor(Some(line)) => format!("monitor at {}:{}", line.file, line.number),
        Subject::Monitor(None) => "monitor".into(),
        Subject::Tasks => "tasks".into(),
        Subject::Other => "the clock, queued requests and outputs".into(),
    }
}

/// The word for what a part counts.
fn counted(subject: &Subject, count: u64) -> &'static str {
    match (subject, count) {
        (Subject::Type(_), 1) => "step",
        (Subject::Type(_), _) => "steps",
        (_, 1) => "test",
        _ => "tests",
    }
}

fn hindrance_rows(part: &Part, hindrance: &Hindrance) -> Vec<String> {
    let single = part.count - part.batched.unwrap_or(0);
    let name = subject_name(&part.subject);
    let mut rows = vec![format!("one by one: {single} {} of {name}", counted(&part.subject, single))];
    if let Some(line) = &hindrance.line {
        rows.push(format!("  {}", quoted(line)));
    }
    rows.push(format!("  because {}", hindrance.reason));
    rows
}

fn quoted(line: &Line) -> String {
    let mut text: String = line.text.chars().take(LONGEST_TEXT).collect();
    if text.len() < line.text.len() {
        text.push('…');
    }
    format!("{}:{}  {text}", line.file, line.number)
}
