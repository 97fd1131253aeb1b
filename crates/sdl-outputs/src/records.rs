//! The series of the `record`s, as CSV. With the setting `output_times`, the states of continuous objects come too.

use std::io;

use sdl_sim::engine::{Map, TypeId, World};

use crate::Sink;
use sdl::internal::cells::{cell, distinct};
use sdl::internal::{record_names, skipped_times};
use sdl::{Event, Handle, Params, Role, Run, Value, View, Writer};

pub struct Records {
    csv: csv::Writer<Sink>,
    /// Of this instant. An input from outside reopens one, and its samples then replace these.
    samples: Map<String, Option<f64>>,
    output_times: Vec<OutputTimes>,
    /// Each with its number of columns. They are those of the objects that exist after the first instant.
    states: Vec<(Handle, String, usize)>,
    has_heading: bool,
}

/// One element of the setting, in seconds.
struct OutputTimes {
    from: f64,
    to: f64,
    every: f64,
}

pub fn has_series(run: &Run) -> bool {
    let records = Records::new(Box::new(io::sink()), run);
    !records.samples.is_empty() || !records.output_times.is_empty()
}

impl Records {
    pub fn new(to: Sink, run: &Run) -> Self {
        let samples = record_names(run).into_iter().map(|name| (name, None)).collect();
        let output_times = match World::of(&run.world()).settings.get("output_times") {
            Some(Value::List(items)) => items.iter().filter_map(OutputTimes::new).collect(),
            _ => Vec::new(),
        };
        Self { csv: csv::Writer::from_writer(to), samples, output_times, states: Vec::new(), has_heading: false }
    }

    fn write_heading(&mut self, world: &View) -> io::Result<()> {
        let mut headings = vec!["time".to_owned()];
        headings.extend(self.samples.keys().cloned());
        let engine = World::of(world);
        let registry = engine.registry();
        let objects = if self.output_times.is_empty() { Vec::new() } else { engine.all(TypeId::OBJECT) };
        for object in objects.into_iter().map(Handle::from_bits) {
            let Some(ty) = engine.type_of(object) else { continue };
            let fields = registry.schema(ty).visible.values().map(|&field| &registry.placed(field).field);
            for state in fields.filter(|field| field.role() == Some(Role::State)) {
                let columns = state_columns(world, object, state.name());
                self.states.push((object, state.name().into(), columns.len()));
                headings.extend(columns.into_iter().map(|(heading, _)| cell(&heading.into())));
            }
        }
        Ok(self.csv.write_record(distinct(headings))?)
    }

    /// `next` is the time of the next instant. The samples stand until then.
    fn end_instant(&mut self, world: &View, next: f64) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_heading, true) {
            self.write_heading(world)?;
        }
        let samples: Vec<_> = self.samples.values_mut().map(Option::take).collect();
        self.write_row(world, world.time(), &samples)?;
        if samples.iter().any(Option::is_some) {
            skipped_times(world, next).try_for_each(|time| self.write_row(world, time, &samples))?;
        }
        Ok(())
    }

    fn write_row(&mut self, world: &View, time: f64, samples: &[Option<f64>]) -> io::Result<()> {
        let has_a_row = if self.output_times.is_empty() {
            samples.iter().any(Option::is_some)
        } else {
            self.output_times.iter().any(|times| times.has_one_in_the_step_to(time, world.dt()))
        };
        if !has_a_row {
            return Ok(());
        }
        let mut row = vec![Value::Float(time)];
        row.extend(samples.iter().map(|sample| sample.map_or(Value::None, Value::Float)));
        for (object, state, width) in &self.states {
            let end = row.len() + width;
            row.extend(state_columns(world, *object, state).into_iter().map(|(_, value)| value));
            row.resize(end, Value::None);
        }
        Ok(self.csv.write_record(row.iter().map(cell))?)
    }
}

/// There is none once the object is gone.
fn state_columns(world: &View, object: Handle, state: &str) -> Vec<(String, Value)> {
    let Ok(value) = world.value(object, state) else { return Vec::new() };
    world.columns(&Params::from_iter([(format!("{}_{state}", world.name(object)), value)]).into())
}

impl OutputTimes {
    fn new(value: &Value) -> Option<Self> {
        let Value::Record(fields) = value else { return None };
        let seconds = |name| fields.get(name)?.as_f64();
        Some(Self { from: seconds("from")?, to: seconds("to")?, every: seconds("every")? })
    }

    /// As everywhere, a moment between two steps means the later one.
    fn has_one_in_the_step_to(&self, now: f64, dt: f64) -> bool {
        let tolerance = 1e-6 * dt;
        let limit = now.min(self.to) + tolerance;
        let latest = if self.every > 0.0 {
            self.from + ((limit - self.from) / self.every).floor() * self.every
        } else {
            now.min(self.to)
        };
        limit >= self.from && latest > now - dt + tolerance
    }
}

impl Writer for Records {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()> {
        match *event {
            Event::Sampled { record, value, .. } => {
                if let Some(sample) = self.samples.get_mut(record) {
                    *sample = Some(value);
                }
            }
            Event::Advancing { to, .. } => self.end_instant(world, to)?,
            _ => {}
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.csv.flush()
    }

    fn close(&mut self, run: &Run) -> io::Result<()> {
        self.end_instant(&run.world(), run.time())?;
        self.csv.flush()
    }
}
