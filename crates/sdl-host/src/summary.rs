//! How a run has gone so far.

use sdl_interp::Machine;

use sdl_interp::Statistics;
pub use sdl_interp::Tally;

use crate::{Dimension, Place};

/// The verdicts, the records and the objects of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many expectations have held. An `expect always` counts until it fails.
    pub passed: u64,
    /// How many have not.
    pub failed: u64,
    /// How many run-time errors there have been.
    pub errors: u64,
    /// The margin of each `expect` that has been tested, if [the settings](crate::Settings::margin) ask for them.
    pub margins: Vec<Margin>,
    /// Each `record` that has a sample, in the order in which they started.
    pub records: Vec<Record>,
    /// Each kind of event that a model has announced, in the order in which they first happened.
    pub events: Vec<Tally>,
    /// Each type that has living objects, with their number. Those of derived types are not counted in.
    pub objects: Vec<(String, usize)>,
}

/// How near one `expect` has come to failing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Margin {
    /// In SI. It is negative if the `expect` has failed, and infinite for a plain `Bool`.
    pub value: f64,
    /// Where the `expect` stands.
    pub place: Place,
}

/// The statistics of one `record`, in SI.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// Its name.
    pub name: String,
    /// What it measures.
    pub dimension: Dimension,
    /// The smallest sample.
    pub min: f64,
    /// The largest.
    pub max: f64,
    /// The mean over the instants in which it was sampled.
    pub mean: f64,
    /// The newest.
    pub last: f64,
}

impl Summary {
    /// The run's margin, which is the least of [`margins`](Self::margins).
    pub fn margin(&self) -> Option<&Margin> {
        self.margins.iter().min_by(|a, b| a.value.total_cmp(&b.value))
    }

    pub(crate) fn of(machine: &Machine) -> Self {
        let results = machine.results();
        let records = results.series.iter().filter_map(|(name, series)| {
            let Statistics { min, max, mean, last } = series.statistics()?;
            Some(Record { name: name.to_string(), dimension: series.dimension, min, max, mean, last })
        });
        let sources = &machine.program().sources;
        let margin = |(span, value)| Margin { value, place: Place::new(span, sources) };
        let world = machine.world();
        let registry = world.registry();
        let objects =
            registry.types().map(|ty| (registry.schema(ty).name.as_str().to_owned(), world.count_exactly(ty)));
        Self {
            passed: results.expectations_passed,
            failed: results.expectations_failed,
            errors: results.errors,
            margins: machine.margins().into_iter().map(margin).collect(),
            events: results.tallies.values().cloned().collect(),
            records: records.collect(),
            objects: objects.filter(|(_, count)| *count > 0).collect(),
        }
    }
}
