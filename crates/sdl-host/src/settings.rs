//! What a host may say about one run.

use crate::{Params, Value};

/// Overrides a script's `scenario(…)` and its `param`s. What is not set here is left to the script.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(crate) step: Option<f64>,
    pub(crate) duration: Option<f64>,
    pub(crate) seed: Option<i64>,
    pub(crate) params: Params,
    pub(crate) digest: bool,
    pub(crate) margin: bool,
    pub(crate) journal: bool,
    pub(crate) interactive: bool,
    pub(crate) threads: Option<usize>,
    pub(crate) disorder: Option<u64>,
    pub(crate) is_scalar: bool,
    pub(crate) visits_every_step: bool,
}

impl Settings {
    /// The length of a step, in seconds.
    #[must_use]
    pub fn step(self, seconds: f64) -> Self {
        Self { step: Some(seconds), ..self }
    }

    /// The time of the last instant, in seconds. Infinity takes a script's duration away.
    #[must_use]
    pub fn duration(self, seconds: f64) -> Self {
        Self { duration: Some(seconds), ..self }
    }

    /// The seed of all random numbers.
    #[must_use]
    pub fn seed(self, seed: i64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The value of one of the script's `param`s.
    #[must_use]
    pub fn param(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.params.insert(name, value);
        self
    }

    /// Whether to compute [`Run::digest`](crate::Run::digest), which takes a pass over all objects at each instant.
    #[must_use]
    pub fn digest(self, digest: bool) -> Self {
        Self { digest, ..self }
    }

    /// Whether to measure how near each `expect` comes to failing, for [`Summary::margin`](crate::Summary::margin).
    /// It changes no result.
    #[must_use]
    pub fn margin(self, margin: bool) -> Self {
        Self { margin, ..self }
    }

    /// Whether to keep every outside input, and a few checkpoints, for [`Run::journal`](crate::Run::journal) and
    /// [`Run::rewind_to`](crate::Run::rewind_to).
    #[must_use]
    pub fn journal(self, journal: bool) -> Self {
        Self { journal, ..self }
    }

    /// Makes it a run such as the REPL has, which keeps a journal and never ends by itself.
    ///
    /// It has no duration, and `stop` ends only its own task. An error or a cancellation ends the running task and
    /// the host's call, and the run can go on.
    #[must_use]
    pub fn interactive(self, interactive: bool) -> Self {
        Self { interactive, ..self }
    }

    /// How many threads step the objects, the caller's included; one by default. It changes no result.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }
}
