//! What a run has recorded and logged, which Python gets as data frames.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use sdl::{Event, Params, Value, View};

#[derive(Clone, Default)]
pub struct Recording {
    records: BTreeMap<String, Series>,
    logs: BTreeMap<String, Vec<Value>>,
}

/// The samples of one `record`. Python gets it as a dict.
#[derive(Clone, IntoPyObject)]
pub struct Series {
    name: String,
    times: Vec<f64>,
    samples: Vec<f64>,
}

impl Recording {
    pub fn add(&mut self, world: &View, event: &Event) {
        match *event {
            Event::Sampled { record, value, .. } => {
                self.records.entry(record.into()).or_insert_with(|| Series::new(record)).add(world.time(), value);
            }
            Event::Advancing { to, .. } => {
                for series in self.records.values_mut().filter(|series| series.times.last() == Some(&world.time())) {
                    series.times.extend(sdl_host::internal::skipped_times(world, to));
                    series.samples.resize(series.times.len(), series.samples[series.samples.len() - 1]);
                }
            }
            Event::Logged { table, row, .. } => {
                let mut columns = sdl::params![time = world.time()];
                for (name, value) in world.columns(row) {
                    columns.insert(name, value);
                }
                self.logs.entry(table.into()).or_default().push(columns.into());
            }
            _ => {}
        }
    }

    /// A series for each `record` of the program, also for one that has no sample yet.
    pub fn series(&self, program: &sdl::Program) -> Vec<Series> {
        let series = |name| self.records.get(name).cloned().unwrap_or_else(|| Series::new(name));
        program.records().map(|(name, _)| series(name)).collect()
    }

    /// A record with the list of rows of each `log` table.
    pub fn tables(&self) -> Value {
        let tables: Params = self.logs.iter().map(|(name, rows)| (name.as_str(), Value::List(rows.clone()))).collect();
        tables.into()
    }
}

impl Series {
    fn new(name: &str) -> Self {
        Self { name: name.into(), times: Vec::new(), samples: Vec::new() }
    }

    fn add(&mut self, time: f64, sample: f64) {
        // The times are the index of a frame, so of two samples in one instant only the later is kept.
        if self.times.last() == Some(&time) {
            self.times.pop();
            self.samples.pop();
        }
        self.times.push(time);
        self.samples.push(sample);
    }
}
