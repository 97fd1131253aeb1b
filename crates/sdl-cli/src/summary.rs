//! The closing summary of a run.

use sdl::{Dimension, Ending, Handle, Run, Status, Summary, Tally, Value};

/// Up to this many objects are each shown with their parameters. More are counted by type.
const FEW_OBJECTS: usize = 10;

/// In characters.
const LONGEST_VALUE: usize = 60;

pub fn describe(run: &Run, summary: &Summary) -> String {
    let reason = match run.status() {
        Status::Ended(Ending::Duration) => "the duration is over",
        Status::Ended(Ending::Stopped) => "a task ran `stop`",
        Status::Ended(Ending::NothingLeft) => "no task or monitor is left",
        Status::Ended(Ending::Error) => "there was an error",
        Status::Running => "the journal ends here",
        _ => "it was interrupted",
    };
    let mut lines = vec![format!("ended at {}: {reason}", quantity(run.time(), Dimension::TIME))];

    let count: usize = summary.objects.iter().map(|(_, count)| count).sum();
    if count > 0 {
        lines.push(format!("objects: {count}"));
    }
    if count <= FEW_OBJECTS {
        lines.extend(
            run.objects()
                .into_iter()
                .filter_map(|object| Some(format!("  {}", describe_object(run, object, false).ok()?))),
        );
    } else {
        lines.extend(summary.objects.iter().map(|(name, count)| format!("  {name}: {count}")));
    }
    lines.extend(summary.events.iter().map(|Tally { kind, count, first_time, first_objects, .. }| {
        let whom = if first_objects.is_empty() {
            String::new()
        } else {
            format!(" ({})", sdl::printable(&first_objects.join(", ")))
        };
        format!("{kind}: {count}, first at {}{whom}", quantity(*first_time, Dimension::TIME))
    }));
    if summary.passed + summary.failed > 0 {
        lines.push(format!("expectations: {} passed, {} failed", summary.passed, summary.failed));
    }
    if summary.errors > 0 {
        lines.push(format!("errors: {}", summary.errors));
    }
    lines.extend(summary.records.iter().map(|record| {
        let [min, max, mean, last] =
            [record.min, record.max, record.mean, record.last].map(|value| quantity(value, record.dimension));
        format!("record {}: min {min}, max {max}, mean {mean}, last {last}", record.name)
    }));
    let could_move = || run.objects().into_iter().any(|object| run.type_of(object).is_ok_and(|ty| ty.steps()));
    if run.time() == 0.0 && run.status() == Status::Ended(Ending::NothingLeft) && could_move() {
        lines.push("help: no time has passed; to see the objects move, add `--until 10s`".into());
    }
    lines.join("\n")
}

/// `name: Type(parameter = value, …)`, or with all its fields.
pub fn describe_object(run: &Run, object: Handle, all_fields: bool) -> Result<String, sdl::Error> {
    let (ty, mut shown) = (run.type_of(object)?, Vec::new());
    for field in
        ty.fields().iter().filter(|field| all_fields || (field.is_param() && !["name", "uuid"].contains(&field.name())))
    {
        let mut value = run.show(&run.value(object, field.name())?);
        if let Some((end, _)) = value.char_indices().nth(LONGEST_VALUE) {
            value.replace_range(end.., "…");
        }
        if all_fields || (field.name(), value.as_str()) != ("label", "\"\"") {
            shown.push(format!("{} = {value}", field.name()));
        }
    }
    Ok(format!("{}: {}({})", run.show(&Value::Handle(object)), ty.name(), shown.join(", ")))
}

pub fn quantity(number: f64, dimension: Dimension) -> Value {
    Value::Quantity(number, dimension)
}
