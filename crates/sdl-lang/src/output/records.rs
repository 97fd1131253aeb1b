//! The series of the `record`s, as CSV.

use std::io;

use sdl_sim::engine::Map;

use super::{Sink, Writer, cell, distinct};
use crate::{Event, Program, Run, Value, View};

pub struct Records {
    csv: csv::Writer<Sink>,
    /// Of this instant. An input from outside reopens one, and its samples then replace these.
    samples: Map<String, Option<f64>>,
    has_heading: bool,
}

impl Records {
    pub fn new(to: Sink, program: &Program) -> Self {
        let samples = program.records().map(|(name, _)| (name.into(), None)).collect();
        Self { csv: csv::Writer::from_writer(to), samples, has_heading: false }
    }

    fn end_instant(&mut self, time: f64) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_heading, true) {
            self.csv.write_record(distinct(["time"].into_iter().chain(self.samples.keys().map(String::as_str))))?;
        }
        if self.samples.values().any(Option::is_some) {
            let row = [Some(time)].into_iter().chain(self.samples.values_mut().map(Option::take));
            self.csv.write_record(row.map(|number| cell(&number.map_or(Value::None, Value::Float))))?;
        }
        Ok(())
    }
}

impl Writer for Records {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()> {
        match *event {
            Event::Sampled { record, value } => {
                self.samples.get_mut(record).into_iter().for_each(|sample| *sample = Some(value))
            }
            Event::Advancing { .. } => self.end_instant(world.time())?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, run: &Run) -> io::Result<()> {
        self.end_instant(run.time()).and_then(|()| self.csv.flush())
    }
}
