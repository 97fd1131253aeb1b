//! Describes a run and its objects, for the closing summary and the REPL.

use sdl::{Dimension, Ending, Error, Field, Handle, Record, Run, Status, Summary, Tally, Value};

/// Up to this many objects are each shown with their parameters. More are counted by type.
const FEW_OBJECTS: usize = 10;

/// A value is cut short after this many characters.
const LONGEST_VALUE: usize = 60;

/// The width of the summary where standard error is no terminal.
const DEFAULT_WIDTH: usize = 100;

/// Which fields of an object are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// The parameters that differ from their defaults, with rounded numbers.
    Changes,
    /// Its parameters, without its name, its UUID and an empty label.
    Parameters,
    AllFields,
}

pub fn describe(run: &Run, summary: &Summary) -> String {
    let terminal = terminal_size::terminal_size_of(std::io::stderr());
    let width = terminal.map_or(DEFAULT_WIDTH, |(columns, _)| columns.0.into());
    let mut lines = vec![format!("ended at {}: {}", time(run.time()), reason(run.status()))];
    lines.extend(object_lines(run, summary, width));
    lines.extend(summary.events.iter().map(event_line));
    if summary.passed + summary.failed > 0 {
        lines.push(format!("expectations: {} passed, {} failed", summary.passed, summary.failed));
    }
    // An infinite margin says no more than the line before it.
    if let Some(margin) = summary.margin().filter(|margin| margin.value.is_finite()) {
        lines.push(format!("margin: {}, of the `expect` at {}", Value::Float(rounded(margin.value)), margin.place));
    }
    if summary.errors > 0 {
        lines.push(format!("errors: {}", summary.errors));
    }
    lines.extend(record_table(&summary.records));
    let could_move = |object| run.type_of(object).is_ok_and(|ty| ty.steps());
    let has_ended_at_once = run.time() == 0.0 && run.status() == Status::Ended(Ending::NothingLeft);
    if has_ended_at_once && run.objects().into_iter().any(could_move) {
        lines.push("help: no time has passed; to see the objects move, add `--until 10s`".into());
    }
    lines.join("\n")
}

/// An object as `name: Type(field = value, …)`.
pub fn describe_object(run: &Run, object: Handle, detail: Detail) -> Result<String, Error> {
    describe_object_within(run, object, detail, usize::MAX)
}

/// The same, but a field that would make its line wider than `width` starts a new, indented line.
fn describe_object_within(run: &Run, object: Handle, detail: Detail, width: usize) -> Result<String, Error> {
    let mut text = format!("{}: {}(", run.show(&Value::Handle(object)), run.type_of(object)?.name());
    let mut column = text.chars().count();
    for (index, field) in shown_fields(run, object, detail)?.iter().enumerate() {
        let mut separator = if index == 0 { "" } else { ", " };
        // One more column is needed for the comma or the bracket that follows.
        if column + separator.len() + field.chars().count() + 1 > width {
            text += separator.trim_end();
            text += "\n";
            (column, separator) = (0, "  ");
        }
        text.extend([separator, field]);
        column += separator.len() + field.chars().count();
    }
    Ok(text + ")")
}

/// Each field that is wanted, as `field = value`.
fn shown_fields(run: &Run, object: Handle, detail: Detail) -> Result<Vec<String>, Error> {
    let is_wanted =
        |field: &Field| detail == Detail::AllFields || (field.is_param() && !matches!(field.name(), "name" | "uuid"));
    let mut shown = Vec::new();
    for field in run.type_of(object)?.fields().into_iter().filter(is_wanted) {
        let mut value = run.value(object, field.name())?;
        if detail != Detail::AllFields && field.name() == "label" && value == Value::from("") {
            continue;
        }
        if detail == Detail::Changes {
            // The texts are compared, since a default may be written as an `Int` where the field holds a `Float`.
            if field.default_value().is_some_and(|default| run.show(default) == run.show(&value)) {
                continue;
            }
            round_numbers(&mut value);
        }
        shown.push(format!("{} = {}", field.name(), cut_short(run.show(&value))));
    }
    Ok(shown)
}

pub fn cut_short(mut value: String) -> String {
    if let Some((end, _)) = value.char_indices().nth(LONGEST_VALUE) {
        value.replace_range(end.., "…");
    }
    value
}

fn round_numbers(value: &mut Value) {
    match value {
        Value::Float(number) | Value::Quantity(number, _) => *number = rounded(*number),
        Value::Vector(vector, _) => {
            for component in [&mut vector.x, &mut vector.y, &mut vector.z] {
                *component = rounded(*component);
            }
        }
        _ => {
            for part in value.parts_mut() {
                round_numbers(part);
            }
        }
    }
}

/// A number with four significant digits. A large one keeps all its whole digits, since zeros there would look exact.
fn rounded(number: f64) -> f64 {
    if number.abs() >= 1000.0 { number.round() } else { format!("{number:.3e}").parse().unwrap_or(number) }
}

/// What `--digest` prints.
pub fn digest_line(run: &Run) -> String {
    format!("digest {:032x}", run.digest().unwrap_or_default())
}

/// A time that is displayed as a script would print it.
pub fn time(seconds: f64) -> Value {
    Value::Quantity(seconds, Dimension::TIME)
}

fn reason(status: Status) -> &'static str {
    match status {
        Status::Ended(Ending::Duration) => "the duration is over",
        Status::Ended(Ending::Stopped) => "a task ran `stop`",
        Status::Ended(Ending::NothingLeft) => "no task or monitor is left",
        Status::Ended(Ending::Error) => "there was an error",
        Status::Ended(Ending::Discarded) => "a `require` was not met",
        // Only a replay is described before its run has ended.
        Status::Running => "the journal ends here",
        _ => "it was interrupted",
    }
}

fn object_lines(run: &Run, summary: &Summary, width: usize) -> Vec<String> {
    let count: usize = summary.objects.iter().map(|(_, count)| count).sum();
    if count == 0 {
        return Vec::new();
    }
    let mut lines = vec![format!("objects: {count}")];
    if count > FEW_OBJECTS {
        lines.extend(summary.objects.iter().map(|(type_name, count)| format!("  {type_name}: {count}")));
        return lines;
    }
    for object in run.objects() {
        if let Ok(description) = describe_object_within(run, object, Detail::Changes, width.saturating_sub(2)) {
            lines.extend(description.lines().map(|line| format!("  {line}")));
        }
    }
    lines
}

fn event_line(event: &Tally) -> String {
    let mut line = format!("{}: {}, first at {}", event.kind, event.count, time(event.first_time));
    if !event.first_objects.is_empty() {
        line += &format!(" ({})", sdl::printable(&event.first_objects.join(", ")));
    }
    line
}

/// A row for each record, with its name to the left and its numbers to the right of their columns.
fn record_table(records: &[Record]) -> Vec<String> {
    if records.is_empty() {
        return Vec::new();
    }
    let mut rows = vec![["records:", "min", "max", "mean", "last"].map(String::from)];
    for record in records {
        let [min, max, mean, last] = [record.min, record.max, record.mean, record.last]
            .map(|number| Value::Quantity(rounded(number), record.dimension).to_string());
        rows.push([format!("  {}", record.name), min, max, mean, last]);
    }
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut lines = Vec::new();
    for row in rows {
        let mut line = format!("{:width$}", row[0], width = widths[0]);
        for (cell, width) in row.iter().zip(widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        lines.push(line);
    }
    lines
}
