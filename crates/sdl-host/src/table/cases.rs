//! A CSV file as the cases of a sweep: a column for each `param`, and a row for each case.

use std::path::Path;

use sdl_interp::Sources;
use sdl_syntax::Severity;

use super::sheet::{Line, Sheet};
use super::{Column, Purpose, Reader};
use crate::{Diagnostic, Error, ErrorKind, Fault, Field, Program, Type, Value};

/// The values of a table of cases.
#[derive(Default)]
pub struct Cases {
    /// Each `param` with its value in every case, which is `None` where it keeps its default.
    pub params: Vec<(String, Vec<Option<Value>>)>,
    /// The seed of each case. It is empty if the table has no such column.
    pub seeds: Vec<Option<i64>>,
    /// Each `param` with the unit in its heading, which may be empty.
    pub units: Vec<(String, String)>,
}

/// A column that a sweep writes after those of its `param`s.
#[derive(Clone, Copy, PartialEq)]
pub enum SweepColumn {
    /// It is an input too.
    Seed,
    /// It shows that a sweep has written the table.
    Verdict,
    /// The message, the margin or a statistic.
    OtherResult,
}

impl SweepColumn {
    /// What a heading is, given that it names no `param`.
    pub fn of(heading: &str) -> Option<Self> {
        // A sweep numbers a heading that a `param` has taken.
        let name = heading.strip_suffix("_2").unwrap_or(heading).to_lowercase();
        let is_a_statistic = ["min", "max", "mean", "last"].contains(&name.rsplit(['_', ' ']).next()?);
        match &*name {
            "seed" => Some(Self::Seed),
            "verdict" => Some(Self::Verdict),
            "message" | "margin" => Some(Self::OtherResult),
            _ => is_a_statistic.then_some(Self::OtherResult),
        }
    }

    /// Where a sweep's own columns start, at the seed. From there on, a heading such as `margin` names no `param`.
    pub fn start_among(headings: &[String]) -> Option<usize> {
        let own = [Self::Seed, Self::Verdict, Self::OtherResult].map(Some);
        headings.windows(3).rposition(|three| three.iter().map(|heading| Self::of(heading)).eq(own))
    }
}

/// Reads a table of cases, and gives its warnings too. The host names the file, so it is always read.
pub fn read_cases(program: &Program, path: &Path) -> Result<(Cases, Vec<Diagnostic>), Error> {
    let source = program.disk_for_tables().open(path).map_err(Error::plain)?;
    let seed = Field::param(if program.find_param("seed").is_ok() { "seed_2" } else { "seed" }, Type::Int);
    let fields: Vec<Field> = program.params().cloned().chain([seed.clone()]).collect();
    let mut reader = Reader::new(program, Purpose::Cases);
    let cases = reader.cases(&Sheet::read(&source.text, &fields), &fields, &seed);
    let mut sources = Sources::default();
    sources.add(source);
    match cases.filter(|_| !reader.has_errors()) {
        Some(cases) => {
            Ok((cases, reader.remarks.into_iter().map(|warning| Diagnostic::new(warning, &sources)).collect()))
        }
        None => Err(Error::new(ErrorKind::Refused, reader.remarks, &sources)),
    }
}

impl Reader<'_> {
    fn cases(&mut self, sheet: &Sheet, fields: &[Field], seed: &Field) -> Option<Cases> {
        let columns = self.case_columns(&sheet.headings, fields, seed)?;
        if sheet.rows.is_empty() {
            self.remark(Severity::Error, &sheet.headings, "the table has no case below its headings".into());
            return None;
        }
        let rows = self.rows(sheet, &columns)?;
        let mut cases = Cases::default();
        for Column { field, unit, .. } in columns {
            let values = rows.iter().map(|row| match row {
                Value::Record(case) => case.get(field.name()).cloned(),
                _ => None,
            });
            if field == seed {
                cases.seeds =
                    values.map(|seed| if let Some(Value::Int(seed)) = seed { Some(seed) } else { None }).collect();
            } else {
                cases.params.push((field.name().into(), values.collect()));
                cases.units.push((field.name().into(), unit.into()));
            }
        }
        Some(cases)
    }

    fn case_columns<'a>(
        &mut self,
        headings: &'a Line,
        fields: &'a [Field],
        seed: &'a Field,
    ) -> Option<Vec<Column<'a>>> {
        let (mut columns, mut others) = self.match_headings(headings, fields);
        if let Some(start) = SweepColumn::start_among(&headings.cells) {
            self.purpose = Purpose::CasesFromASweep;
            columns.retain(|column| column.index <= start || SweepColumn::of(column.heading).is_none());
            if let Some(column) = columns.iter_mut().find(|column| column.index == start) {
                column.field = seed;
            }
            // Before the results, a heading such as `sped_max` is a misspelt `param`, and no statistic.
            let inputs = &headings.cells[..start];
            others.retain(|name| SweepColumn::of(name).is_none() || inputs.iter().any(|input| input == name));
        } else if let Some(verdict) = others.iter().position(|name| SweepColumn::of(name) == Some(SweepColumn::Verdict))
        {
            // Some of the sweep's columns have been deleted or moved.
            self.purpose = Purpose::CasesFromASweep;
            let results = others.split_off(verdict);
            others.extend(results.into_iter().filter(|name| SweepColumn::of(name).is_none()));
        }
        others.retain(|name| !name.starts_with('#'));

        let is_near_a_param = |name: &&str| self.program.find_param(name).is_err_and(|fault| fault.nearest().is_some());
        if columns.is_empty() && !others.iter().any(is_near_a_param) {
            let names: Vec<_> = fields.iter().map(Field::name).collect();
            let fault = Fault::from("no column is headed by the name of a `param`")
                .hint(format!("the cases need a row of headings above them, with some of: {}", names.join(", ")));
            self.remark(Severity::Error, headings, fault);
            return None;
        }
        for name in others {
            let fault = Fault::from(format!("the column `{name}` names no `param` of the script"))
                .offer(&name.to_lowercase(), fields.iter().map(Field::name))
                .hint("a column of notes is skipped if its heading starts with `#`");
            self.remark(Severity::Error, headings, fault);
        }
        self.check_units(headings, &columns);
        (!self.has_errors()).then_some(columns)
    }
}
