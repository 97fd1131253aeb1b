//! Reads what an interrupted sweep has left in its table, and makes sure that it belongs to this study.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

use super::redraw::MOST_DRAWS;
use super::{Row, Sweep, Table};
use sdl::internal::cells::cell;
use sdl::{Error, Fault, Params, Verdict};

/// Besides the last row and the first of each verdict, up to this many are run again, spread over the file.
const MOST_SPREAD_ROWS: usize = 6;

/// A longer row is refused, so that a file of another kind cannot fill the memory.
const LONGEST_ROW_MIB: u64 = 4;

/// The part of a file that a resumed sweep keeps.
#[derive(Default)]
pub struct Kept {
    /// How many whole rows there are.
    pub rows: u64,
    /// How many of them were run again, with the same result.
    pub repeated: u64,
    /// Where the last of them ends. It is 0 if not even the headings are whole.
    pub bytes: u64,
}

/// A row of the file.
#[derive(Clone)]
pub struct KeptRow {
    /// Its place in the sweep, from 0.
    pub index: u64,
    /// What its run came to.
    pub verdict: Verdict,
    /// The file does not hold this, but the row's values and seed tell which draw it is.
    pub discarded_draws: u64,
    /// As they stand in the file.
    pub cells: Vec<String>,
}

/// Hands each whole row of the file to `take`, and changes nothing. `rows` are those that the finished file will have.
///
/// The values and the seed of every row are checked. The script and the settings show only in results, so a few rows
/// are run again. If the sweep is cancelled meanwhile, this fails.
pub fn read_kept_rows(
    sweep: &Sweep,
    path: &Path,
    mut rows: impl Iterator<Item = u64>,
    jobs: usize,
    mut take: impl FnMut(KeptRow),
) -> Result<Kept, Error> {
    let check = Check { sweep, path, headings: sweep.headings() };
    let Some(mut lines) = check.open()? else { return Ok(Kept::default()) };
    let mut kept = Kept::default();
    let mut witnesses = Witnesses::default();
    while let Some(line) = lines.next().map_err(|error| check.refusal(error))? {
        check.stop_if_cancelled()?;
        if kept.bytes == 0 {
            check.headings(&line)?;
        } else {
            let Some(index) = rows.next() else {
                return Err(check.other_study(format!("it has more than the {} rows of this sweep", kept.rows)));
            };
            if !line.is_whole() {
                check.half_written_row(index, &line)?;
                break;
            }
            let row = check.row(index, &line)?;
            witnesses.consider(kept.rows, &row);
            take(row);
            kept.rows += 1;
        }
        if line.is_whole() {
            kept.bytes += line.bytes.len() as u64;
        }
    }
    kept.repeated = check.run_again(&witnesses.chosen(), jobs)?;
    Ok(kept)
}

/// A table that goes on after the kept rows. `file` must be open for appending.
pub fn continue_table<'a>(sweep: &'a Sweep, file: File, kept: &Kept) -> io::Result<Table<'a>> {
    if file.metadata()?.len() > kept.bytes {
        file.set_len(kept.bytes)?;
    }
    if kept.bytes == 0 { Table::new(sweep, file) } else { Ok(Table::without_headings(sweep, file)) }
}

/// These cells as a line of the table.
pub fn csv_line(cells: &[String]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    _ = writer.write_record(cells);
    writer.into_inner().unwrap_or_default()
}

/// The cells of a row, as the file holds them.
pub fn cell_texts(sweep: &Sweep, row: &Row) -> Vec<String> {
    sweep.cells(row).iter().map(cell).collect()
}

struct Check<'a> {
    sweep: &'a Sweep,
    path: &'a Path,
    headings: Vec<String>,
}

impl Check<'_> {
    fn open(&self) -> Result<Option<Lines>, Error> {
        match self.path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Ok(metadata) if !metadata.is_file() => Err(self.refusal("it is not a regular file")),
            _ => Lines::open(self.path).map(Some).map_err(|error| self.refusal(error)),
        }
    }

    fn headings(&self, line: &Line) -> Result<(), Error> {
        if csv_line(&self.headings).starts_with(&line.bytes) {
            return Ok(());
        }
        let found = line.cells.join(",");
        let expected = self.headings.join(",");
        if found.trim_end() == expected {
            return Err(self.refusal("another program has saved it, with other quotes, line ends or a BOM"));
        }
        Err(self.other_study(format!(
            "its headings are {}, and this sweep's are {}",
            quoted(&found),
            quoted(&expected)
        )))
    }

    /// A stray quote makes all the lines after it look like one half-written row, and those must not be dropped.
    fn half_written_row(&self, index: u64, line: &Line) -> Result<(), Error> {
        if !line.bytes.contains(&b'\n') {
            return Ok(());
        }
        let row = self.sweep.row(index);
        self.stop_if_cancelled()?;
        if csv_line(&cell_texts(self.sweep, &row)).starts_with(&line.bytes) {
            return Ok(());
        }
        Err(self.other_study(format!("row {} has an open quote, and is not the start of this sweep's", index + 1)))
    }

    fn row(&self, index: u64, line: &Line) -> Result<KeptRow, Error> {
        let damaged = || self.refusal(format!("row {} is not as a sweep writes it", index + 1));
        let has_stray_line_end = line.bytes.starts_with(b"\n") || line.bytes.ends_with(b"\r\n");
        if line.cells.len() != self.headings.len() || has_stray_line_end {
            return Err(damaged());
        }
        let written = &line.cells[self.sweep.params().count() + 1];
        let verdicts = [Verdict::Pass, Verdict::Fail, Verdict::Error, Verdict::Discarded];
        let verdict = verdicts.into_iter().find(|verdict| verdict.to_string() == *written).ok_or_else(damaged)?;
        let discarded_draws = match self.draw_of(index, &line.cells) {
            Some(draw) => draw,
            // Only a run can tell a default that is computed, and it also shows which cell differs.
            None => {
                let row = self.sweep.row(index);
                self.stop_if_cancelled()?;
                self.compare(&line.cells, &row)?;
                row.discarded_draws
            }
        };
        Ok(KeptRow { index, verdict, discarded_draws, cells: line.cells.clone() })
    }

    /// Which draw of a row has these values and this seed.
    fn draw_of(&self, index: u64, cells: &[String]) -> Option<u64> {
        let seed = &cells[self.sweep.params().count()];
        let draws = if self.sweep.samples.is_some() { MOST_DRAWS } else { 1 };
        (0..draws).find(|&draw| {
            let params = self.sweep.point(index, draw);
            self.has_values(cells, &params) && self.sweep.planned_seed(index, draw, &params).to_string() == *seed
        })
    }

    fn has_values(&self, cells: &[String], params: &Params) -> bool {
        self.sweep.params().zip(cells).all(|(field, written)| {
            let planned = params.get(field.name()).or(field.default_value());
            Some(field) == self.sweep.boundary.as_ref() || planned.is_some_and(|value| cell(value) == *written)
        })
    }

    fn run_again(&self, rows: &BTreeMap<u64, Vec<String>>, jobs: usize) -> Result<u64, Error> {
        let mut result = Ok(());
        self.sweep.run(rows.keys().copied(), jobs, |row| {
            result = self.compare(&rows[&row.index], &row);
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        result?;
        self.stop_if_cancelled()?;
        Ok(rows.len() as u64)
    }

    fn compare(&self, written: &[String], row: &Row) -> Result<(), Error> {
        let fresh = cell_texts(self.sweep, row);
        let Some(column) = (0..fresh.len()).find(|&column| written[column] != fresh[column]) else { return Ok(()) };
        Err(self.other_study(format!(
            "`{}` in row {} is {}, and this sweep gives {}",
            self.headings[column],
            row.index + 1,
            quoted(&written[column]),
            quoted(&fresh[column]),
        )))
    }

    fn stop_if_cancelled(&self) -> Result<(), Error> {
        if self.sweep.canceller.is_set() { Err(self.refusal("interrupted while it was checked")) } else { Ok(()) }
    }

    fn other_study(&self, cause: String) -> Error {
        Fault::from(format!("`{}` holds another study: {cause}", self.path.display()))
            .hint("the file is left as it was; resume with the same script, values, settings, seeds and shard")
            .into()
    }

    fn refusal(&self, cause: impl Display) -> Error {
        let fault = Fault::from(format!("cannot resume `{}`: {cause}", self.path.display()));
        fault.hint("the file is left as it was").into()
    }
}

/// The file may be anything, so a message shows only the start of a text from it.
fn quoted(text: &str) -> String {
    let start: String = text.chars().take(200).collect();
    format!("{start:?}")
}

/// The rows that will be run again. They are picked as the file is read, so that memory stays flat.
#[derive(Default)]
struct Witnesses {
    first_of_each_verdict: BTreeMap<Verdict, KeptRow>,
    spread: Vec<KeptRow>,
    /// How often every other row of `spread` has been dropped to make room.
    halvings: u32,
    last: Option<KeptRow>,
}

impl Witnesses {
    fn consider(&mut self, position: u64, row: &KeptRow) {
        self.first_of_each_verdict.entry(row.verdict).or_insert_with(|| row.clone());
        if position.is_multiple_of(1 << self.halvings) {
            self.spread.push(row.clone());
        }
        if self.spread.len() > MOST_SPREAD_ROWS {
            self.spread = self.spread.drain(..).step_by(2).collect();
            self.halvings += 1;
        }
        self.last = Some(row.clone());
    }

    /// The cells of each, by its index.
    fn chosen(self) -> BTreeMap<u64, Vec<String>> {
        let rows = self.first_of_each_verdict.into_values().chain(self.spread).chain(self.last);
        rows.map(|row| (row.index, row.cells)).collect()
    }
}

/// The records of a CSV file. The parser forgives an open quote or a missing line end, so the bytes are read too.
struct Lines {
    parser: csv::Reader<io::Take<File>>,
    bytes: BufReader<File>,
}

struct Line {
    cells: Vec<String>,
    bytes: Vec<u8>,
}

impl Lines {
    fn open(path: &Path) -> io::Result<Self> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).terminator(csv::Terminator::Any(b'\n'));
        Ok(Self { parser: builder.from_reader(File::open(path)?.take(0)), bytes: BufReader::new(File::open(path)?) })
    }

    fn next(&mut self) -> io::Result<Option<Line>> {
        let start = self.parser.position().byte();
        // A half-written row may end within a character, so it need not be UTF-8.
        let mut record = csv::ByteRecord::new();
        self.parser.get_mut().set_limit(LONGEST_ROW_MIB << 20);
        if !self.parser.read_byte_record(&mut record)? {
            return Ok(None);
        }
        if self.parser.get_ref().limit() == 0 {
            return Err(io::Error::other(format!("a row is longer than the limit of {LONGEST_ROW_MIB} MiB")));
        }
        let mut bytes = vec![0; (self.parser.position().byte() - start) as usize];
        self.bytes.read_exact(&mut bytes)?;
        Ok(Some(Line { cells: record.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect(), bytes }))
    }
}

impl Line {
    fn is_whole(&self) -> bool {
        let quotes = self.bytes.iter().filter(|&&byte| byte == b'"').count();
        self.bytes.ends_with(b"\n") && quotes % 2 == 0
    }
}
