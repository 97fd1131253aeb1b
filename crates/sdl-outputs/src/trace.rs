//! The trace: a line of JSON for each event, and for each object that an instant has changed.

use std::io::{self, Write};

use sdl_sim::engine::Map;
use serde_json::{Value as Json, json};

use crate::Sink;
use crate::report::{described, heading};
use sdl::internal::cells::{json, number, object};
use sdl::{Event, Handle, Params, Run, View, Writer};

/// Raised when a line loses a key, or a key changes its meaning. Keys and kinds of line may be added.
const VERSION: u32 = 1;

pub struct Trace {
    to: Sink,
    heading: Option<Json>,
    /// As the trace has them so far.
    fields: Map<Handle, Params>,
    samples: serde_json::Map<String, Json>,
}

impl Trace {
    pub fn new(to: Sink, run: &Run) -> Self {
        Self {
            to,
            heading: Some(heading("sdl-trace", VERSION, run)),
            fields: Map::default(),
            samples: Default::default(),
        }
    }

    fn line(&mut self, event: &str, time: f64, rest: Json) -> io::Result<()> {
        if let Some(heading) = self.heading.take() {
            self.line("start", time, heading)?;
        }
        let mut line = serde_json::Map::from_iter([("event".into(), event.into()), ("time".into(), time.into())]);
        line.extend(if let Json::Object(rest) = rest { rest } else { Default::default() });
        serde_json::to_writer(&mut self.to, &line)?;
        self.to.write_all(b"\n")
    }

    fn end_instant(&mut self, world: &View) -> io::Result<()> {
        for handle in world.all("Object").unwrap_or_default() {
            let (now, before) = (world.fields(handle), self.fields.entry(handle).or_default());
            let changed = now.iter().filter(|&(name, value)| before.get(name) != Some(value));
            let changed: serde_json::Map<_, _> =
                changed.map(|(name, value)| (name.into(), json(value, world))).collect();
            *before = now;
            if !changed.is_empty() {
                self.line("state", world.time(), about(handle, world, [("fields", changed.into())]))?;
            }
        }
        match std::mem::take(&mut self.samples) {
            samples if samples.is_empty() => Ok(()),
            samples => self.line("records", world.time(), json!({"values": samples})),
        }
    }
}

impl Writer for Trace {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()> {
        let (kind, rest) = match *event {
            Event::Printed { line, .. } => ("print", json!({"text": line})),
            Event::Logged { table, row, .. } => ("log", json!({"table": table, "row": json(row, world)})),
            Event::Reported(diagnostic) => {
                return self.line(&diagnostic.severity().to_string(), world.time(), described(diagnostic));
            }
            Event::Created { object: handle, params, .. } => {
                ("create", about(handle, world, [("params", object(params, world))]))
            }
            Event::Destroyed(handle) => {
                self.fields.swap_remove(&handle);
                ("destroy", about(handle, world, []))
            }
            Event::Happened { kind, objects, .. } => {
                (kind, json!({"objects": objects.iter().map(|&object| world.name(object)).collect::<Json>()}))
            }
            Event::Sampled { record, value, .. } => {
                self.samples.insert(record.into(), number(value));
                return Ok(());
            }
            Event::Advancing { .. } => return self.end_instant(world),
            _ => return Ok(()),
        };
        self.line(kind, world.time(), rest)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }

    fn close(&mut self, run: &Run) -> io::Result<()> {
        self.end_instant(&run.world())?;
        self.line(
            "end",
            run.time(),
            json!({"ending": run.status().to_string(), "verdict": run.verdict().to_string()}),
        )?;
        self.to.flush()
    }
}

fn about<const N: usize>(object: Handle, world: &View, more: [(&str, Json); N]) -> Json {
    let own = [
        ("object", object.number().into()),
        ("name", world.name(object).into()),
        ("type", world.type_name(object).into()),
    ];
    own.into_iter().chain(more).collect()
}
