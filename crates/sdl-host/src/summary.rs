//! How a run has gone so far.

use sdl_interp::Machine;

use sdl_interp::Statistics;
pub use sdl_interp::Tally;

use crate::Dimension;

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
    /// Each `record` that has a sample, in the order in which they started.
    pub records: Vec<Record>,
    /// Each kind of event that a model has announced, in the order in which they first happened.
    pub events: Vec<Tally>,
    /// Each type that has living objects, with their number. Those of derived types are not counted in.
    pub objects: Vec<(String, usize)>,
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
    pub(crate) fn of(machine: &Machine) -> Self {
        let results = machine.results();
        let records = results.series.iter().filter_map(|(name, series)| {
            let Statistics { min, max, mean, last } = series.statistics()?;
            Some(Record { name: name.to_string(), dimension: series.dimension, min, max, mean, last })
        });
        let world = machine.world();
        let registry = world.registry();
        let objects =
            registry.types().map(|ty| (registry.schema(ty).name.as_str().to_owned(), world.count_exactly(ty)));
        Self {
            passed: results.expectations_passed,
            failed: results.expectations_failed,
            errors: results.errors,
            events: results.tallies.values().cloned().collect(),
            records: records.collect(),
            objects: objects.filter(|(_, count)| *count > 0).collect(),
        }
    }
}
