//! A CSV file, as a spreadsheet saves it, read as a list of records.

pub mod cases;
mod number;
mod sheet;

use std::io::Read;
use std::path::Path;

use sdl_interp::{Source, Sources};
use sdl_sim::engine::{Set, integer_in_a_cell};
use sdl_syntax::{FileId, Severity, Span};

use crate::files::{Disk, text_of};
use crate::output::cells::without_guard;
use crate::{Diagnostic, Dimension, Error, ErrorKind, Fault, Field, Params, Program, Type, Value};
use number::Mark;
use sheet::{Line, Sheet};

/// Some 100,000 rows. Reading takes up to 400 times a table's size in memory.
const LARGEST_TABLE_BYTES: usize = 4 << 20;

/// The cells that are not a number, a text or a boolean. Each is checked as a script, which takes 0.1 ms.
const MOST_CONSTANTS: usize = 100_000;

/// More than anyone reads.
const MOST_ERRORS: usize = 20;

/// What a spreadsheet calls a last row that sums up the others.
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

struct Column<'a> {
    field: &'a Field,
    index: usize,
    heading: &'a str,
    unit: &'a str,
}

/// What a table is read as, which settles what an empty cell and a bare number mean.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Records,
    /// An empty cell leaves its `param` at the default.
    Cases,
    /// A sweep writes its numbers in SI with no unit, and an empty text as an empty cell.
    CasesFromASweep,
}

struct Reader<'a> {
    program: &'a Program,
    purpose: Purpose,
    remarks: Vec<sdl_syntax::Diagnostic>,
    /// The columns that have had their error for a missing or a needless unit.
    columns_with_unit_error: Set<usize>,
}

impl Program {
    /// Reads a CSV file as a value for a `param` that is a list of records, a record a row. It gives warnings too.
    ///
    /// A heading names a field, and may give its unit: `speed [km/h]`. The host names the file, so it is always read.
    pub fn table(&self, param: &Field, path: impl AsRef<Path>) -> Result<(Value, Vec<Diagnostic>), Error> {
        self.read_table(param, self.disk_for_tables().open(path.as_ref()).map_err(Error::plain)?)
    }

    /// The same, for text that is still to be read. `name` stands in diagnostics.
    pub fn table_from(&self, param: &Field, name: &str, reader: impl Read) -> Result<(Value, Vec<Diagnostic>), Error> {
        self.read_table(
            param,
            Source::new(name, name, &text_of(name, reader, self.disk_for_tables().source_bytes).map_err(Error::plain)?),
        )
    }

    fn disk_for_tables(&self) -> Disk {
        Disk { source_bytes: self.disk.source_bytes.min(LARGEST_TABLE_BYTES), ..self.disk }
    }

    fn read_table(&self, param: &Field, source: Source) -> Result<(Value, Vec<Diagnostic>), Error> {
        let Type::List(element) = param.ty() else { return Err(no_table(param)) };
        let Type::Record(fields) = &**element else { return Err(no_table(param)) };
        let mut reader = Reader::new(self, Purpose::Records);
        let mut sources = Sources::default();
        let sheet = Sheet::read(&source.text, fields);
        let rows = reader.columns(&sheet.headings, fields).and_then(|columns| reader.rows(&sheet, &columns));
        sources.add(source);
        match rows.filter(|_| !reader.has_errors()) {
            Some(rows) => Ok((
                Value::List(rows),
                reader.remarks.into_iter().map(|warning| Diagnostic::new(warning, &sources)).collect(),
            )),
            None => Err(Error::new(ErrorKind::Refused, reader.remarks, &sources)),
        }
    }
}

/// Whether one number of the last row is the sum or the mean of its column, to the digits that a spreadsheet shows.
fn last_sums_up(rows: &[Value]) -> bool {
    let [others @ .., Value::Record(last)] = rows else { return false };
    last.iter().any(|(name, value)| {
        let Some(total) = value.as_f64().filter(|&total| total != 0.0 && others.len() > 1) else { return false };
        let number = |row: &Value| if let Value::Record(fields) = row { fields.get(name)?.as_f64() } else { None };
        let sum: f64 = others.iter().filter_map(number).sum();
        [sum, sum / others.len() as f64].iter().any(|expected| (expected - total).abs() <= 0.005 * total.abs())
    })
}

fn no_table(param: &Field) -> Error {
    Error::plain(format!("`{}` is `{}`, and a table can fill only a list of records", param.name(), param.ty()))
}

impl<'p> Reader<'p> {
    fn new(program: &'p Program, purpose: Purpose) -> Self {
        Self { program, purpose, remarks: Vec::new(), columns_with_unit_error: Set::default() }
    }

    fn has_errors(&self) -> bool {
        self.remarks.iter().any(sdl_syntax::Diagnostic::is_error)
    }

    fn rows(&mut self, sheet: &Sheet, columns: &[Column]) -> Option<Vec<Value>> {
        let is_plain = |ty: &Type| matches!(ty, Type::String | Type::Bool | Type::Int | Type::Number(_));
        let constants = columns.iter().filter(|column| !is_plain(column.field.ty())).count();
        if let Some(row) = MOST_CONSTANTS.checked_div(constants).and_then(|most_rows| sheet.rows.get(most_rows)) {
            let fault = format!(
                "row {} passes the limit of {MOST_CONSTANTS} cells with a vector, a list or a record",
                row.number
            );
            self.remark(Severity::Error, row, Fault::from(fault).hint("give each number a column of its own"));
            return None;
        }
        let numeric = || columns.iter().filter(|column| matches!(column.field.ty(), Type::Int | Type::Number(_)));
        let mark =
            Mark::of(sheet.separator, sheet.rows.iter().flat_map(|row| numeric().map(|column| row.cell(column.index))));
        let mut rows = Vec::new();
        for row in &sheet.rows {
            let last = row.cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            if row.has_an_open_quote {
                self.remark(
                    Severity::Error,
                    row,
                    format!("row {} opens a quote that is never closed", row.number).into(),
                );
            } else if last >= sheet.headings.cells.len()
                || (sheet.separator == b',' && sheet.headings.cell(last).is_empty())
            {
                let fault =
                    Fault::from(format!("row {} has a cell in column {}, which has no heading", row.number, last + 1));
                self.remark(
                    Severity::Error,
                    row,
                    fault.hint("a decimal comma, or a text with the separator in it, needs quotes"),
                );
            } else {
                rows.push(
                    columns
                        .iter()
                        .filter_map(|column| Some((column.field.name(), self.cell(row, column, mark)?)))
                        .collect::<Params>()
                        .into(),
                );
            }
        }
        let is_total = |cell: &String| TOTALS.contains(&cell.to_lowercase().trim_end_matches(':'));
        let may_have_a_total = self.purpose != Purpose::CasesFromASweep;
        if let Some(last) = sheet.rows.last().filter(|row| may_have_a_total && row.cells.iter().any(is_total)) {
            if rows.len() == sheet.rows.len() && last_sums_up(&rows) {
                rows.pop();
                self.remark(Severity::Warning, last, format!("row {} is a total, and is left out", last.number).into());
            } else {
                let fault = Fault::from(format!("row {} looks like a total, but its numbers are not", last.number));
                self.remark(
                    Severity::Warning,
                    last,
                    fault.hint("it is read as any other: delete it, if it is a total"),
                );
            }
        }
        Some(rows)
    }

    /// Gives the columns that are headed by a field, and the names of the others.
    fn match_headings<'a>(&mut self, headings: &'a Line, fields: &'a [Field]) -> (Vec<Column<'a>>, Vec<&'a str>) {
        let (mut columns, mut others) = (Vec::<Column>::new(), Vec::new());
        for (index, heading) in headings.cells.iter().enumerate().filter(|(_, heading)| !heading.is_empty()) {
            let (name, unit) = sheet::name_and_unit(heading);
            let exact = fields.iter().find(|field| field.name() == name);
            match exact.or_else(|| fields.iter().find(|field| sheet::is_alike(name, field.name()))) {
                Some(field) if columns.iter().any(|column| column.field == field) => {
                    self.remark(Severity::Error, headings, format!("two columns are headed `{}`", field.name()).into());
                }
                Some(field) => columns.push(Column { field, index, heading, unit }),
                None => others.push(name),
            }
        }
        (columns, others)
    }

    fn check_units(&mut self, headings: &Line, columns: &[Column]) {
        for Column { field, heading, unit, .. } in columns.iter().filter(|column| !column.unit.is_empty()) {
            if let Err(fault) = measured(field, "1", unit) {
                self.remark(Severity::Error, headings, fault.within(format_args!("the heading `{heading}`")));
            }
        }
    }

    fn columns<'a>(&mut self, headings: &'a Line, fields: &'a [Field]) -> Option<Vec<Column<'a>>> {
        let (columns, others) = self.match_headings(headings, fields);
        for field in
            fields.iter().filter(|field| field.is_required() && columns.iter().all(|column| column.field != *field))
        {
            let missing = Fault::from(format!("no column is headed `{}`", field.name()))
                .offer(field.name(), others.iter().copied());
            self.remark(Severity::Error, headings, missing.hint(format!("each row needs `{field}`")));
        }
        self.check_units(headings, &columns);
        if !self.remarks.is_empty() {
            return None;
        }
        for name in others {
            self.remark(
                Severity::Warning,
                headings,
                format!("the column `{name}` is not read, since the records have no such field").into(),
            );
        }
        Some(columns)
    }

    fn cell(&mut self, row: &Line, column: &Column, mark: Mark) -> Option<Value> {
        let Column { field, unit, .. } = column;
        let text = row.cell(column.index);
        let mut is_unit_error = false;
        let value = match field.ty() {
            Type::String if !text.is_empty() || self.purpose != Purpose::Cases => Ok(without_guard(text).into()),
            _ if text.is_empty() && self.purpose != Purpose::Records => {
                // The column `seed` is no `param`, and may always be left empty.
                if !self.program.find_param(field.name()).is_ok_and(Field::is_required) {
                    return None;
                }
                Err(format!("the cell is empty, and `{}` has no default", field.name()).into())
            }
            _ if text.is_empty() => field.default_value().cloned().ok_or_else(|| "the cell is empty".into()),
            Type::Bool => match &*text.to_lowercase() {
                "true" | "yes" | "1" => Ok(true.into()),
                "false" | "no" | "0" => Ok(false.into()),
                _ => Err(format!("expected true or false, found {text:?}").into()),
            },
            Type::Int | Type::Number(_) => mark.read(text).and_then(|(digits, own)| {
                let unit = if own.is_empty() { unit } else { own };
                if self.purpose == Purpose::CasesFromASweep && unit.is_empty() && *field.ty() != Type::Int {
                    return digits
                        .parse()
                        .map(Value::Float)
                        .map_err(|_| format!("expected a number, found {text:?}").into());
                }
                let needs_unit = field.ty().dimension() != Some(Dimension::NONE);
                is_unit_error = if unit.is_empty() { needs_unit } else { *field.ty() == Type::Int };
                measured(field, &digits, unit)
            }),
            _ => self
                .program
                .constant(field, text)
                .map_err(|error| error.diagnostics().first().map_or("", Diagnostic::message).into()),
        };
        let fault = match value.and_then(|value| field.admit(&value)) {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        // A column that lacks its unit is one mistake, however many rows it has.
        if !is_unit_error || self.columns_with_unit_error.insert(column.index) {
            let place = format!("row {}, column `{}`", row.number, column.heading);
            self.remark(Severity::Error, row, fault.within(place));
        }
        None
    }

    fn remark(&mut self, severity: Severity, line: &Line, fault: Fault) {
        let span = Span { file: FileId(0), start: line.bytes.start as u32, end: line.bytes.end as u32 };
        let remark = fault
            .hints()
            .iter()
            .fold(sdl_syntax::Diagnostic::new(severity, span, fault.message()), sdl_syntax::Diagnostic::hint);
        let room = if remark.is_error() { 2 * MOST_ERRORS } else { MOST_ERRORS };
        if self.remarks.len() < room {
            self.remarks.push(remark);
        }
    }
}

fn measured(field: &Field, digits: &str, unit: &str) -> Result<Value, Fault> {
    let wanted = match *field.ty() {
        Type::Number(dimension) => dimension,
        Type::Int if unit.is_empty() => {
            let integer = integer_in_a_cell(digits).ok_or_else(|| format!("expected an integer, found {digits}"))?;
            return Ok(Value::Int(integer));
        }
        _ => return Err(format!("`{}` is `{}`, which has no unit", field.name(), field.ty()).into()),
    };
    let unit = unit.replace('°', "deg").replace('²', "^2").replace('³', "^3");
    let read = |unit: &str| Value::quantity(&format!("{digits} {unit}"));
    let fits = |value: &Value| matches!(value, Value::Quantity(_, given) if *given == wanted);
    // Headings are often in capitals. A unit that fits as it is written is never read in another way.
    let as_written = read(&unit);
    let in_lower_case = || read(&unit.to_lowercase()).ok().filter(fits);
    let value = if as_written.as_ref().is_ok_and(fits) { as_written } else { in_lower_case().map_or(as_written, Ok) };
    match (value?, wanted) {
        (value @ Value::Float(_), Dimension::NONE) => Ok(value),
        (value @ Value::Quantity(_, given), _) if given == wanted => Ok(value),
        (Value::Float(_), _) => Err(Fault::from(format!("{digits} has no unit"))
            .hint(format!("give it in the heading, as in `{} [{wanted}]`", field.name()))),
        _ => Err(format!("`{}` is `{}`, which cannot be given in `{unit}`", field.name(), field.ty()).into()),
    }
}
