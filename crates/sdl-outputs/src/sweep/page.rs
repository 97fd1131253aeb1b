//! Gathers a sweep's rows for its page. `page/sweep_data.js` describes the data.

use std::collections::BTreeMap;
use std::io;

use serde_json::{Value as Json, json};

use super::boundary::agreement;
use super::units::constant_for;
use super::{Found, Row, Sweep, Table};
use crate::Sink;
use crate::page::{clipped, write_sweep_page};
use sdl::internal::{given_params, given_seed, given_times};
use sdl::{Dimension, Field, Type, Value};

/// More points than this say no more in a plot.
const MOST_ROWS: usize = 50_000;

/// JavaScript rounds a larger integer.
const LARGEST_EXACT_INTEGER: u64 = 1 << 53;

pub struct Page<'a> {
    sweep: &'a Sweep,
    to: Sink,
    rows: Vec<Json>,
    /// How many rows have each outcome, with those that the page has no room for.
    totals: BTreeMap<String, u64>,
    shard: Option<String>,
    /// What a search has come to.
    search: Option<Json>,
    /// How many rows were to run when the sweep was cut short.
    pub missing_rows: u64,
}

/// Tells a table's page that it gets only every `stride`th row, from the one with the index `first_row` on.
pub fn note_shard(table: &mut Table, first_row: u64, stride: usize) {
    if let Some(page) = &mut table.page {
        page.shard = (stride > 1).then(|| format!("{}/{stride}", first_row + 1));
    }
}

/// Tells a table's page what its search has found, and the command that repeats that run.
pub fn note_found(table: &mut Table, found: &Found, command: Option<&str>) {
    if let Some(page) = &mut table.page {
        let row = found.row.as_ref().map(|row| page.entry(row, command));
        page.search = Some(json!({"found": row, "isComplete": found.is_complete}));
    }
}

impl<'a> Page<'a> {
    pub fn new(sweep: &'a Sweep, to: Sink) -> Self {
        Self { sweep, to, rows: Vec::new(), totals: BTreeMap::new(), shard: None, search: None, missing_rows: 0 }
    }

    pub fn add(&mut self, row: &Row, command: Option<&str>) {
        *self.totals.entry(self.outcome(row)).or_default() += 1;
        if self.rows.len() < MOST_ROWS {
            self.rows.push(self.entry(row, command));
        }
    }

    /// A row's verdict, unless it has looked for a boundary in vain.
    fn outcome(&self, row: &Row) -> String {
        match agreement(row.verdict) {
            Some(words) if self.sweep.boundary.is_some() && !row.is_on_the_boundary => words.to_owned(),
            _ => row.verdict.to_string(),
        }
    }

    fn entry(&self, row: &Row, command: Option<&str>) -> Json {
        let sweep = self.sweep;
        let params = sweep.params().zip(sweep.values(row)).map(|(field, value)| self.cell(field, &value));
        let records = sweep.statistics(row).map(|statistics| statistics.map(|numbers| numbers.map(number)));
        let mut entry = json!({
            "number": row.index + 1,
            "params": Vec::from_iter(params),
            "seed": integer(row.seed),
            "outcome": self.outcome(row),
            "message": row.message,
            "records": Vec::from_iter(records),
            "margin": row.margin().map(number),
            "command": command,
        });
        if row.is_on_the_boundary {
            entry["fails"] = if row.fails_above { "above" } else { "below" }.into();
        }
        entry
    }

    pub fn close(mut self) -> io::Result<()> {
        let sweep = self.sweep;
        let record = |(name, unit): (&str, Dimension)| json!({"name": name, "unit": unit.to_string()});
        let mut data = json!({
            "title": sweep.program.name(),
            "notes": [],
            "params": Vec::from_iter(sweep.params().map(|field| self.column(field))),
            "boundary": sweep.boundary.as_ref().map(Field::name),
            "records": Vec::from_iter(sweep.program.records().map(record)),
            "fixed": self.held_fixed(),
            "planned": sweep.count(),
            "shard": self.shard,
            "search": self.search,
            "missing": self.missing_rows,
            "totals": self.totals,
        });
        data["rows"] = self.rows.into();
        write_sweep_page(&mut self.to, &data)
    }

    fn column(&self, field: &Field) -> Json {
        let unit = match (self.sweep.unit_of(field.name()), field.ty()) {
            (Some(unit), _) => unit.text.clone(),
            (None, Type::Number(dimension)) => dimension.to_string(),
            (None, _) => String::new(),
        };
        json!({"name": field.name(), "unit": unit, "isFloat": matches!(field.ty(), Type::Number(_))})
    }

    fn cell(&self, field: &Field, value: &Value) -> Json {
        match (value, value.as_f64()) {
            (Value::Int(whole), _) => integer(*whole),
            (_, Some(si)) => number(self.sweep.unit_of(field.name()).map_or(si, |unit| unit.number(si))),
            (Value::None, _) => Json::Null,
            (Value::Bool(flag), _) => (*flag).into(),
            (Value::String(text), _) => text.as_str().into(),
            _ => value.to_string().into(),
        }
    }

    /// What is the same in every run: first what was given, and then the `param`s that keep their defaults.
    fn held_fixed(&self) -> Vec<Json> {
        let sweep = self.sweep;
        let entry = |name: &str, text: &str, given: bool| json!({"name": name, "text": clipped(text), "given": given});
        let given = given_params(&sweep.settings);
        let mut fixed = Vec::new();
        for (name, value) in given.iter() {
            fixed.push(entry(name, &constant_for(sweep, name, value), true));
        }
        if let Some(seed) = given_seed(&sweep.settings) {
            fixed.push(entry("--seed", &seed.to_string(), true));
        }
        let (duration, step) = given_times(&sweep.settings);
        for (name, seconds) in [("--until", duration), ("--step", step)] {
            if let Some(seconds) = seconds {
                fixed.push(entry(name, &format!("{seconds} s"), true));
            }
        }
        for field in sweep.program.params() {
            let name = field.name();
            if given.get(name).is_some() || sweep.params().any(|varied| varied.name() == name) {
                continue;
            }
            if let Some(value) = field.default_value() {
                fixed.push(entry(name, &constant_for(sweep, name, value), false));
            } else if let Some(formula) = field.computation() {
                fixed.push(entry(name, formula, false));
            }
        }
        fixed
    }
}

/// JSON has no infinity, so that goes as text.
fn number(number: f64) -> Json {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}

fn integer(whole: i64) -> Json {
    if whole.unsigned_abs() <= LARGEST_EXACT_INTEGER { whole.into() } else { whole.to_string().into() }
}
