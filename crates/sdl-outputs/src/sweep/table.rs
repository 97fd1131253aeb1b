//! The files of a sweep: its table, its logs, its JUnit report and its page.

use std::io::{self, Write};

use super::{Row, Sweep};
use crate::Sink;
use crate::junit::{Case, write_junit};
use sdl::internal::cells::{cell, distinct};
use sdl::internal::{Tables, boxed};
use sdl::{Value, Verdict};

const STATISTICS: [&str; 4] = ["min", "max", "mean", "last"];

/// Writes a sweep's rows as they come.
pub struct Table<'a> {
    sweep: &'a Sweep,
    csv: csv::Writer<Sink>,
    logs: Option<Tables>,
    junit: Option<(Sink, Vec<Case>)>,
    #[cfg(feature = "viewer")]
    pub(super) page: Option<super::page::Page<'a>>,
}

impl Sweep {
    /// The headings of the table: the varied `param`s, `seed`, `verdict`, `message`, four for each `record`, and
    /// `margin`.
    pub fn headings(&self) -> Vec<String> {
        let own = self.params().map(|field| field.name()).chain(["seed", "verdict", "message"]).map(str::to_owned);
        let statistics =
            self.program.records().flat_map(|(name, _)| STATISTICS.map(|statistic| format!("{name}_{statistic}")));
        distinct(own.chain(statistics).chain(["margin".to_owned()]))
    }

    /// A row's value under each heading, or [`Value::None`].
    pub fn cells(&self, row: &Row) -> Vec<Value> {
        let own = [row.seed.into(), row.verdict.to_string().into(), row.message.as_str().into()];
        let statistics = self
            .statistics(row)
            .flat_map(|numbers| numbers.map_or([const { Value::None }; 4], |numbers| numbers.map(Value::Float)));
        self.values(row).chain(own).chain(statistics).chain([row.margin().map_or(Value::None, Value::Float)]).collect()
    }

    pub(super) fn values(&self, row: &Row) -> impl Iterator<Item = Value> {
        let is_known = |field| row.is_on_the_boundary || Some(field) != self.boundary.as_ref();
        self.params()
            .map(move |field| row.params.get(field.name()).filter(|_| is_known(field)).cloned().unwrap_or_default())
    }

    pub(super) fn statistics(&self, row: &Row) -> impl Iterator<Item = Option<[f64; 4]>> {
        let of = |name| row.records.iter().find(|record| record.name == name);
        self.program
            .records()
            .map(move |(name, _)| of(name).map(|record| [record.min, record.max, record.mean, record.last]))
    }
}

impl<'a> Table<'a> {
    /// Starts the table, as CSV.
    pub fn new(sweep: &'a Sweep, to: impl Write + Send + 'static) -> io::Result<Self> {
        let mut table = Self::without_headings(sweep, to);
        table.csv.write_record(sweep.headings())?;
        Ok(table)
    }

    pub(super) fn without_headings(sweep: &'a Sweep, to: impl Write + Send + 'static) -> Self {
        Self {
            sweep,
            csv: csv::Writer::from_writer(Box::new(to) as Sink),
            logs: None,
            junit: None,
            #[cfg(feature = "viewer")]
            page: None,
        }
    }

    /// Also writes the `log` tables, each row after the `param`s and the seed of its run. It needs [`Sweep::keep_logs`].
    pub fn write_logs<W: Write + Send + 'static>(&mut self, open: impl FnMut(&str) -> io::Result<W> + Send + 'static) {
        self.logs = Some(Tables::new(boxed(open)));
    }

    /// Also writes JUnit's XML, with a test case for each row, when it is closed.
    pub fn write_junit(&mut self, to: impl Write + Send + 'static) {
        self.junit = Some((Box::new(io::BufWriter::new(to)), Vec::new()));
    }

    /// Also writes a page of plots, when it is closed.
    #[cfg(feature = "viewer")]
    pub fn write_page(&mut self, to: impl Write + Send + 'static) {
        self.page = Some(super::page::Page::new(self.sweep, Box::new(to)));
    }

    /// Adds a row, and flushes it. `command` repeats its run, for the readers of the report and the page.
    pub fn add(&mut self, row: &Row, command: Option<&str>) -> io::Result<()> {
        self.csv.write_record(self.sweep.cells(row).iter().map(cell))?;
        self.csv.flush()?;
        if let Some(logs) = &mut self.logs {
            let own: Vec<_> = self
                .sweep
                .params()
                .map(|field| (field.name().into(), row.params.get(field.name()).cloned().unwrap_or_default()))
                .chain([("seed".into(), row.seed.into())])
                .collect();
            row.logs.iter().try_for_each(|(table, columns)| logs.add(table, own.iter().chain(columns)))?;
        }
        if let Some((_, cases)) = &mut self.junit {
            let name: String = row.params.iter().map(|(name, value)| format!("{name} = {value}, ")).collect();
            // A search is expected to meet failures.
            let verdict =
                if self.sweep.boundary.is_some() && row.verdict == Verdict::Fail { Verdict::Pass } else { row.verdict };
            let (name, details) =
                (format!("row {}: {name}seed {}", row.index + 1, row.seed), command.unwrap_or_default().into());
            cases.push(Case { name, verdict, message: row.message.clone(), details });
        }
        #[cfg(feature = "viewer")]
        if let Some(page) = &mut self.page {
            page.add(row, command);
        }
        Ok(())
    }

    /// Says that the sweep was cut short before it had run this many more rows, so that its JUnit file does not pass.
    pub fn note_missing_rows(&mut self, missing: u64) {
        #[cfg(feature = "viewer")]
        if let Some(page) = &mut self.page {
            page.missing_rows = missing;
        }
        if let Some((_, cases)) = &mut self.junit {
            let (done, total) = (cases.len(), cases.len() as u64 + missing);
            let message = format!("the sweep was cut short after {done} of {total} rows");
            let name = "the rest of the sweep".into();
            cases.push(Case { name, verdict: Verdict::Interrupted, message, details: String::new() });
        }
    }

    /// Completes all the files.
    pub fn close(mut self) -> io::Result<()> {
        let mut results = vec![self.csv.flush()];
        results.extend(self.junit.map(|(mut to, cases)| write_junit(&mut to, self.sweep.program.name(), &cases)));
        #[cfg(feature = "viewer")]
        results.extend(self.page.map(super::page::Page::close));
        results.into_iter().collect()
    }
}
