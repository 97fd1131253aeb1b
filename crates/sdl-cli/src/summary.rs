//! Describes a run and its objects, for the closing summary and the REPL.

use sdl::{Dimension, Ending, Error, Field, Handle, Record, Run, Status, Summary, Tally, Value};

/// Up to this many objects are each shown with their parameters. More are counted by type.
const FEW_OBJECTS: usize = 10;

/// A value is cut short after this many characters.
const LONGEST_VALUE: usize = 60;

/// Which fields of an object are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Its parameters, without its name, its UUID and an empty label.
    Parameters,
    AllFields,
}

pub fn describe(run: &Run, summary: &Summary) -> String {
    let mut lines = vec![format!("ended at {}: {}", time(run.time()), reason(run.status()))];
    lines.extend(object_lines(run, summary));
    lines.extend(summary.events.iter().map(event_line));
    if summary.passed + summary.failed > 0 {
        lines.push(format!("expectations: {} passed, {} failed", summary.passed, summary.failed));
    }
    // An infinite margin says no more than the line before it.
    if let Some(margin) = summary.margin().filter(|margin| margin.value.is_finite()) {
        lines.push(format!("margin: {}, of the `expect` at {}", Value::Float(margin.value), margin.place));
    }
    if summary.errors > 0 {
        lines.push(format!("errors: {}", summary.errors));
    }
    lines.extend(summary.records.iter().map(record_line));
    let could_move = |object| run.type_of(object).is_ok_and(|ty| ty.steps());
    let has_ended_at_once = run.time() == 0.0 && run.status() == Status::Ended(Ending::NothingLeft);
    if has_ended_at_once && run.objects().into_iter().any(could_move) {
        lines.push("help: no time has passed; to see the objects move, add `--until 10s`".into());
    }
    lines.join("\n")
}

/// An object as `name: Type(field = value, …)`.
pub fn describe_object(run: &Run, object: Handle, detail: Detail) -> Result<String, Error> {
    let ty = run.type_of(object)?;
    let is_wanted =
        |field: &Field| detail == Detail::AllFields || (field.is_param() && !matches!(field.name(), "name" | "uuid"));
    let mut shown = Vec::new();
    for field in ty.fields().into_iter().filter(is_wanted) {
        let mut value = run.show(&run.value(object, field.name())?);
        if detail == Detail::Parameters && field.name() == "label" && value == "\"\"" {
            continue;
        }
        if let Some((end, _)) = value.char_indices().nth(LONGEST_VALUE) {
            value.replace_range(end.., "…");
        }
        shown.push(format!("{} = {value}", field.name()));
    }
    Ok(format!("{}: {}({})", run.show(&Value::Handle(object)), ty.name(), shown.join(", ")))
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

fn object_lines(run: &Run, summary: &Summary) -> Vec<String> {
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
        if let Ok(description) = describe_object(run, object, Detail::Parameters) {
            lines.push(format!("  {description}"));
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

fn record_line(record: &Record) -> String {
    let [min, max, mean, last] =
        [record.min, record.max, record.mean, record.last].map(|number| Value::Quantity(number, record.dimension));
    format!("record {}: min {min}, max {max}, mean {mean}, last {last}", record.name)
}
