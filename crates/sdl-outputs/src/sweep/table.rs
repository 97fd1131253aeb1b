//! The files of a sweep: its table, its logs, its JUnit report and its page.

use std::io::{self, Write};

use super::{Row, Sweep};
use crate::Sink;
use crate::junit::{Case, write_junit};
use sdl::internal::cells::{cell, distinct};
use sdl::internal::{Tables, boxed};
use sdl::{Value, Verdict};

const STATISTICS: [&str; 4] = ["min", "max", "mean", "last"];

/// More points than this say no more in a plot.
#[cfg(feature = "viewer")]
const MOST_ROWS_IN_A_PAGE: usize = 50_000;

/// Writes a sweep's rows as they come.
pub struct Table<'a> {
    sweep: &'a Sweep,
    csv: csv::Writer<Sink>,
    logs: Option<Tables>,
    junit: Option<(Sink, Vec<Case>)>,
    /// With the number of rows that are left out.
    #[cfg(feature = "viewer")]
    page: Option<(Sink, Vec<serde_json::Value>, u64)>,
}

impl Sweep {
    /// The headings of the table: the varied `param`s, `seed`, `verdict`, `message`, and four for each `record`.
    pub fn headings(&self) -> Vec<String> {
        let own = self.params().map(|field| field.name()).chain(["seed", "verdict", "message"]).map(str::to_owned);
        distinct(own.chain(
            self.program.records().flat_map(|(name, _)| STATISTICS.map(|statistic| format!("{name}_{statistic}"))),
        ))
    }

    /// A row's value under each heading, or [`Value::None`].
    pub fn cells(&self, row: &Row) -> Vec<Value> {
        let own = [row.seed.into(), row.verdict.to_string().into(), row.message.as_str().into()];
        let statistics = self
            .statistics(row)
            .flat_map(|numbers| numbers.map_or([const { Value::None }; 4], |numbers| numbers.map(Value::Float)));
        self.values(row).chain(own).chain(statistics).collect()
    }

    fn values(&self, row: &Row) -> impl Iterator<Item = Value> {
        let is_known = |field| row.is_on_the_boundary || Some(field) != self.boundary.as_ref();
        self.params()
            .map(move |field| row.params.get(field.name()).filter(|_| is_known(field)).cloned().unwrap_or_default())
    }

    fn statistics(&self, row: &Row) -> impl Iterator<Item = Option<[f64; 4]>> {
        let of = |name| row.records.iter().find(|record| record.name == name);
        self.program
            .records()
            .map(move |(name, _)| of(name).map(|record| [record.min, record.max, record.mean, record.last]))
    }
}

impl<'a> Table<'a> {
    /// Starts the table, as CSV.
    pub fn new(sweep: &'a Sweep, to: impl Write + Send + 'static) -> io::Result<Self> {
        let mut csv = csv::Writer::from_writer(Box::new(to) as Sink);
        csv.write_record(sweep.headings())?;
        Ok(Self {
            sweep,
            csv,
            logs: None,
            junit: None,
            #[cfg(feature = "viewer")]
            page: None,
        })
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
        self.page = Some((Box::new(to), Vec::new(), 0));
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
        match &mut self.page {
            Some((_, rows, _)) if rows.len() < MOST_ROWS_IN_A_PAGE => rows.push(self.sweep.plotted(row, command)),
            Some((.., left_out)) => *left_out += 1,
            None => {}
        }
        Ok(())
    }

    /// Says that the sweep was cut short before it had run this many more rows, so that its JUnit file does not pass.
    pub fn note_missing_rows(&mut self, missing: u64) {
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
        results.extend(
            self.page.map(|(mut to, rows, left_out)| {
                crate::page::write_sweep_page(&mut to, &self.sweep.page(rows, left_out))
            }),
        );
        results.into_iter().collect()
    }
}

#[cfg(feature = "viewer")]
impl Sweep {
    fn plotted(&self, row: &Row, command: Option<&str>) -> serde_json::Value {
        let params = self.values(row).map(|value| match (&value, value.as_f64()) {
            (_, Some(number)) => number.into(),
            (Value::None, _) => serde_json::Value::Null,
            (Value::Bool(flag), _) => (*flag).into(),
            (Value::String(text), _) => text.as_str().into(),
            _ => value.to_string().into(),
        });
        let (params, records): (Vec<_>, Vec<_>) = (params.collect(), self.statistics(row).collect());
        let (seed, verdict, message) = (row.seed, row.verdict.to_string(), &row.message);
        serde_json::json!({"params": params, "seed": seed, "verdict": verdict, "message": message, "records": records, "command": command})
    }

    fn page(&self, rows: Vec<serde_json::Value>, left_out: u64) -> serde_json::Value {
        let column = |name: &str, unit: sdl::Dimension| serde_json::json!({"name": name, "unit": unit.to_string()});
        let unit = |field: &sdl::Field| {
            if let sdl::Type::Number(unit) = field.ty() { *unit } else { sdl::Dimension::NONE }
        };
        serde_json::json!({
            "title": self.program.name(),
            "notes": Vec::from_iter((left_out > 0).then(|| format!("After the first {MOST_ROWS_IN_A_PAGE} rows, {left_out} more are left out."))),
            "params": Vec::from_iter(self.params().map(|field| column(field.name(), unit(field)))),
            "boundary": self.boundary.as_ref().map(sdl::Field::name),
            "records": Vec::from_iter(self.program.records().map(|(name, unit)| column(name, unit))),
            "rows": rows,
        })
    }
}
