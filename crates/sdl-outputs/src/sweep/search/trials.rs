//! The runs of a search. Each set of values is run once, and becomes a row of the table.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use sdl::{Error, Params, Place, Verdict};

use crate::sweep::{Row, Sweep};

pub struct Trials<'a> {
    pub sweep: &'a Sweep,
    jobs: usize,
    take: &'a mut dyn FnMut(Row) -> ControlFlow<()>,
    /// By their values, written out in full. A trial's number is its index here, and that of its row.
    done: IndexMap<String, Trial>,
    /// Every `expect` that has had a margin.
    expectations: Vec<Place>,
    /// Only the rows that a search may end with are kept.
    pub failures: IndexMap<usize, Row>,
    pub nearest_miss: Option<(usize, Row)>,
    /// Whether the search has been interrupted, or cannot run at all.
    stopped: Option<Result<(), Error>>,
}

pub struct Trial {
    /// A `param` that is left out has kept its default.
    pub params: Params,
    pub verdict: Verdict,
    /// By the number of the `expect`.
    margins: Vec<f64>,
}

impl Trial {
    /// Gives `None` for a run that is discarded or has an error, since that says nothing of the margin.
    pub fn margin(&self, expectation: usize) -> Option<f64> {
        let margin = self.margins.get(expectation).copied().unwrap_or(f64::INFINITY);
        matches!(self.verdict, Verdict::Pass | Verdict::Fail).then_some(margin)
    }

    /// The number of the `expect` with the least margin.
    pub fn worst_expectation(&self) -> usize {
        (0..self.margins.len()).min_by(|&a, &b| self.margins[a].total_cmp(&self.margins[b])).unwrap_or(0)
    }
}

impl<'a> Trials<'a> {
    pub fn new(sweep: &'a Sweep, jobs: usize, take: &'a mut dyn FnMut(Row) -> ControlFlow<()>) -> Self {
        let (done, failures) = (IndexMap::new(), IndexMap::new());
        Self { sweep, jobs, take, done, expectations: Vec::new(), failures, nearest_miss: None, stopped: None }
    }

    pub fn get(&self, number: usize) -> &Trial {
        &self.done[number]
    }

    pub fn expectation_count(&self) -> usize {
        self.expectations.len()
    }

    pub fn count(&self) -> u64 {
        self.done.len() as u64
    }

    /// How many more runs there may be.
    pub fn left(&self) -> u64 {
        if self.stopped.is_some() { 0 } else { self.sweep.count() - self.count() }
    }

    /// Says whether the search was allowed to come to its own end.
    pub fn outcome(&self) -> Result<bool, Error> {
        self.stopped.clone().transpose().map(|stopped| stopped.is_none())
    }

    /// Runs those of the cases that are new, side by side. Gives the number of the trial of each case, up to the first
    /// for which no run is left.
    pub fn run(&mut self, cases: Vec<Params>) -> Vec<usize> {
        let keys: Vec<_> = cases.iter().map(key_of).collect();
        let mut new: IndexMap<_, _> =
            keys.iter().cloned().zip(cases).filter(|(key, _)| !self.done.contains_key(key)).collect();
        new.truncate(self.left() as usize);
        let (sweep, first) = (self.sweep, self.count());
        let run_one = |index: u64| sweep.one_run(index, 0, new[(index - first) as usize].clone());
        let mut waiting = new.iter();
        let end = first + new.len() as u64;
        let result = sweep.run_in_order(first..end, self.jobs.min(new.len().max(1)), run_one, |row| {
            let Some((key, params)) = waiting.next() else { return ControlFlow::Break(()) };
            self.add(key.clone(), params.clone(), &row);
            let flow = (self.take)(row);
            self.stopped = flow.is_break().then_some(Ok(()));
            flow
        });
        if self.count() < end {
            self.stopped = Some(result);
        }
        keys.iter().map_while(|key| self.done.get_index_of(key)).collect()
    }

    fn add(&mut self, key: String, params: Params, row: &Row) {
        let mut margins = vec![f64::INFINITY; self.expectations.len()];
        for margin in &row.margins {
            match self.expectations.iter().position(|place| *place == margin.place) {
                Some(number) => margins[number] = margin.value,
                None => {
                    self.expectations.push(margin.place.clone());
                    margins.push(margin.value);
                }
            }
        }
        let number = self.done.len();
        self.done.insert(key, Trial { params, verdict: row.verdict, margins });
        let margin_of = |row: &Row| row.margin().unwrap_or(f64::INFINITY);
        let is_nearer = self.nearest_miss.as_ref().is_none_or(|(_, nearest)| margin_of(row) < margin_of(nearest));
        match row.verdict {
            Verdict::Fail => _ = self.failures.insert(number, row.clone()),
            Verdict::Pass if is_nearer => self.nearest_miss = Some((number, row.clone())),
            _ => {}
        }
    }
}

fn key_of(params: &Params) -> String {
    let mut assignments: Vec<_> = params.iter().map(|(name, value)| format!("{name}={value:#};")).collect();
    assignments.sort();
    assignments.concat()
}
