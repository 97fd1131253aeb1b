//! Finds the separator and the headings of a CSV file, by the fields that it should have.

use std::ops::Range;

use crate::Field;

/// In a tie, as for a single column, the first wins: it leaves commas inside their cells.
const SEPARATORS: [u8; 4] = *b";,\t|";

/// The headings are among this many first rows that are not empty. Titles stand above them.
const MOST_TITLE_ROWS: usize = 50;

pub struct Sheet {
    pub separator: u8,
    pub headings: Line,
    /// Without the empty ones.
    pub rows: Vec<Line>,
}

#[derive(Default)]
pub struct Line {
    /// As a spreadsheet counts, from 1.
    pub number: usize,
    pub bytes: Range<usize>,
    pub cells: Vec<String>,
    pub has_an_open_quote: bool,
}

impl Line {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }
}

impl Sheet {
    pub fn read(text: &str, fields: &[Field]) -> Self {
        let is_field = |cell: &&String| fields.iter().any(|field| is_alike(name_and_unit(cell).0, field.name()));
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let first = lines(text, separator).take(MOST_TITLE_ROWS).enumerate();
            first.map(move |(index, line)| {
                (line.cells.iter().filter(is_field).count(), index, line.cells.len(), separator)
            })
        });
        let best =
            candidates.min_by_key(|&(matches, index, cells, _)| (usize::MAX - matches, index, usize::MAX - cells));
        let (_, titles, _, separator) = best.unwrap_or((0, 0, 0, b','));
        let mut lines = lines(text, separator).skip(titles);
        Self { separator, headings: lines.next().unwrap_or_default(), rows: lines.collect() }
    }
}

fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut number, mut end) = (csv::StringRecord::new(), 0, 0);
    let all = std::iter::from_fn(move || {
        reader.read_record(&mut record).ok().filter(|&has_more| has_more)?;
        // The reader passes over blank lines, which a spreadsheet counts.
        let raw = text.get(end..reader.position().byte() as usize)?.trim_end_matches(['\r', '\n']);
        let own = raw.trim_start_matches(['\u{feff}', '\r', '\n']);
        let gap = &raw[..raw.len() - own.len()];
        number += gap.matches('\n').count().max(gap.matches('\r').count()) + usize::from(number == 0);
        end += raw.len();
        let has_an_open_quote = own.contains('\n') && own.matches('"').count() % 2 == 1;
        Some(Line {
            number,
            bytes: end - own.len()..end,
            cells: record.iter().map(|cell| cell.trim().into()).collect(),
            has_an_open_quote,
        })
    });
    all.filter(|line| line.cells.iter().any(|cell| !cell.is_empty()))
}

/// Of `speed [km/h]` or `speed (km/h)`.
pub fn name_and_unit(heading: &str) -> (&str, &str) {
    let split = heading.strip_suffix([']', ')']).and_then(|open| open.split_once(['[', '(']));
    split.map_or((heading, ""), |(name, unit)| {
        (name.trim(), Some(unit.trim()).filter(|&unit| unit != "-").unwrap_or(""))
    })
}

/// Whatever the letter case, and whatever parts the words.
pub fn is_alike(heading: &str, field: &str) -> bool {
    let plain = |name: &str| {
        name.to_lowercase().replace(|character: char| character.is_whitespace() || "_-".contains(character), "")
    };
    plain(heading) == plain(field)
}
