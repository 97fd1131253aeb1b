//! The search for a failure. Which runs it makes depends only on the seed and on the results of those before.

mod descent;
mod hunt;
mod simplify;
mod space;
mod strategy;
mod trials;

use std::ops::ControlFlow;

use sdl::internal::given_seed;
use sdl::{Error, Fault, Params, Random, Verdict};

use super::{Row, Sweep, refusal};
use simplify::Failure;
use space::Space;
use trials::Trials;

/// A search remembers the values of every run.
const MOST_RUNS: u64 = 1_000_000;

/// What a [search](Sweep::search) has come to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The simplest failure, or else the passing run with the least margin. Its `params` are only those that do not
    /// have their defaults. It is `None` if every run was discarded or had an error.
    pub row: Option<Row>,
    /// Whether the search has come to its own end, and was not interrupted.
    pub is_complete: bool,
}

impl Sweep {
    /// Makes it a [search](Self::search) of at most this many runs, over each `param` that has a domain and is not set.
    pub fn falsify(self, most_runs: u64) -> Result<Self, Error> {
        if !(1..=MOST_RUNS).contains(&most_runs) {
            return Err(refusal(format!("a search takes from 1 to {MOST_RUNS} runs, and not {most_runs}")));
        }
        let sweep = Self { most_runs: Some(most_runs), ..self };
        sweep.check_search()?;
        sweep.check_domains("search")?;
        Ok(sweep)
    }

    pub(super) fn check_search(&self) -> Result<(), Error> {
        let has_other_plans =
            !self.axes.is_empty() || self.samples.is_some() || self.boundary.is_some() || self.seeds > 1;
        if self.most_runs.is_some() && has_other_plans {
            return Err(Fault::from("a search picks its own values, so it takes no grid, samples, seeds or boundary")
                .hint("set a `param` to keep it out of the search")
                .into());
        }
        Ok(())
    }

    /// Searches for a run that fails, and then for the simplest such run. It hands each row to `take`, until that
    /// breaks off. The rows are the same for any number of `jobs`.
    ///
    /// ```
    /// # use sdl_host as sdl;
    /// # use sdl_outputs::sweep::Sweep;
    /// let script = "param a = 0.0 in 0.0..=9.0; param b = 0.0 in 0.0..=9.0; expect abs(a - 7) > 0.001;";
    /// let sweep = Sweep::new(&sdl::Engine::new().compile("a.sdl", script)?, sdl::Settings::default()).falsify(500)?;
    /// let simplest = sweep.search(1, |_row| std::ops::ControlFlow::Continue(()))?.row.unwrap();
    /// assert_eq!(Vec::from_iter(simplest.params.iter()), [("a", &sdl::Value::Float(7.0))]);
    /// # Ok::<(), sdl::Error>(())
    /// ```
    pub fn search(&self, jobs: usize, mut take: impl FnMut(Row) -> ControlFlow<()>) -> Result<Found, Error> {
        if self.most_runs.is_none() {
            return Err(refusal("this sweep is no search; `falsify` makes it one"));
        }
        self.check_search()?;
        super::check_jobs(jobs)?;
        let mut trials = Trials::new(self, jobs, &mut take);
        let mut random = Random::new(given_seed(&self.settings).unwrap_or(0).cast_unsigned());
        let failure = self.first_failure(&mut trials, &mut random);
        let simplest = failure.map(|failure| failure.simplify(&mut trials, &mut random));
        let best = match simplest {
            Some(trial) => trials.failures.swap_remove_entry(&trial),
            None => trials.nearest_miss.take(),
        };
        let row = best.map(|(trial, row)| {
            let given = &trials.get(trial).params;
            let is_given = |(name, _): &(&str, _)| given.get(name).is_some();
            let params: Params =
                row.params.iter().filter(is_given).map(|(name, value)| (name, value.clone())).collect();
            Row { params, ..row }
        });
        Ok(Found { row, is_complete: trials.outcome()? })
    }

    /// The first run has all defaults, since no failure could be simpler.
    fn first_failure(&self, trials: &mut Trials, random: &mut Random) -> Option<Failure> {
        let required = Space::new(self.params().filter(|field| field.is_required()).cloned().collect());
        let middle = vec![0.5; required.fields.len()];
        let trial = trials.run(vec![required.params(&middle)]).pop()?;
        if trials.get(trial).verdict == Verdict::Fail {
            return Some(Failure { space: required, point: middle, trial });
        }
        let space = Space::new(self.params().cloned().collect());
        let (trial, point) = hunt::hunt(&space, trials, random)?;
        Some(Failure { space, point, trial })
    }
}
