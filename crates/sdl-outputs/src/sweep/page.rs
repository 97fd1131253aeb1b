//! Gathers a sweep's rows for its page.

use std::io;

use serde_json::{Value as Json, json};

use super::{Row, Sweep};
use crate::Sink;
use sdl::{Dimension, Field, Type, Value};

/// More points than this say no more in a plot.
const MOST_ROWS: usize = 50_000;

pub struct Page<'a> {
    sweep: &'a Sweep,
    to: Sink,
    rows: Vec<Json>,
    left_out: u64,
}

impl<'a> Page<'a> {
    pub fn new(sweep: &'a Sweep, to: Sink) -> Self {
        Self { sweep, to, rows: Vec::new(), left_out: 0 }
    }

    pub fn add(&mut self, row: &Row, command: Option<&str>) {
        if self.rows.len() == MOST_ROWS {
            self.left_out += 1;
            return;
        }
        let params = self.sweep.values(row).map(|value| match (&value, value.as_f64()) {
            (_, Some(number)) => number.into(),
            (Value::None, _) => Json::Null,
            (Value::Bool(flag), _) => (*flag).into(),
            (Value::String(text), _) => text.as_str().into(),
            _ => value.to_string().into(),
        });
        self.rows.push(json!({
            "params": Vec::from_iter(params),
            "seed": row.seed,
            "verdict": row.verdict.to_string(),
            "message": row.message,
            "records": Vec::from_iter(self.sweep.statistics(row)),
            "command": command,
        }));
    }

    pub fn close(mut self) -> io::Result<()> {
        let (sweep, left_out) = (self.sweep, self.left_out);
        let column = |name: &str, unit: Dimension| json!({"name": name, "unit": unit.to_string()});
        let unit = |field: &Field| if let Type::Number(unit) = field.ty() { *unit } else { Dimension::NONE };
        let data = json!({
            "title": sweep.program.name(),
            "notes": Vec::from_iter((left_out > 0).then(|| format!("After the first {MOST_ROWS} rows, {left_out} more are left out."))),
            "params": Vec::from_iter(sweep.params().map(|field| column(field.name(), unit(field)))),
            "boundary": sweep.boundary.as_ref().map(Field::name),
            "records": Vec::from_iter(sweep.program.records().map(|(name, unit)| column(name, unit))),
            "rows": self.rows,
        });
        crate::page::write_sweep_page(&mut self.to, &data)
    }
}
