//! The `log` tables, a CSV file each.

use std::io::{self, Write};

use sdl_sim::engine::{Map, Set};

use super::cells::{cell, columns, distinct};
use super::{Sink, Writer};
use crate::{Event, Run, Value, View};

/// Each keeps a file open, and some systems allow a process only 256.
const MOST_TABLES: usize = 200;

/// In characters, so that a file's name is within 255 bytes.
const LONGEST_NAME: usize = 60;

pub type Open = Box<dyn FnMut(&str) -> io::Result<Sink> + Send>;

pub fn boxed<W: Write + Send + 'static>(mut open: impl FnMut(&str) -> io::Result<W> + Send + 'static) -> Open {
    Box::new(move |name| open(name).map(|file| Box::new(file) as Sink))
}

pub struct Tables {
    open: Open,
    /// By the table's name and its headings. Rows with other fields go to another file, so that none is lost.
    files: Map<(String, Vec<String>), csv::Writer<Sink>>,
    /// In lower case, since some file systems do not tell the cases apart.
    names: Set<String>,
}

impl Tables {
    pub fn new(open: Open) -> Self {
        Self { open, files: Map::default(), names: Set::default() }
    }

    pub fn add<'a>(
        &mut self,
        table: &str,
        columns: impl Iterator<Item = &'a (String, Value)> + Clone,
    ) -> io::Result<()> {
        let key = (table.to_owned(), columns.clone().map(|(heading, _)| heading.clone()).collect::<Vec<_>>());
        if !self.files.contains_key(&key) {
            let mut file = self.start(table)?;
            file.write_record(distinct(&key.1))?;
            self.files.insert(key.clone(), file);
        }
        let file = &mut self.files[&key];
        file.write_record(columns.map(|(_, value)| cell(value)))?;
        file.flush()
    }

    /// A script picks the table's name, but not where the file goes.
    fn start(&mut self, table: &str) -> io::Result<csv::Writer<Sink>> {
        if self.files.len() == MOST_TABLES {
            return Err(io::Error::other(format!(
                "cannot log to {table:?}: the limit of {MOST_TABLES} tables is reached"
            )));
        }
        let is_safe = |character: char| character.is_alphanumeric() || " -_.".contains(character);
        let stem: String = table
            .chars()
            .take(LONGEST_NAME)
            .map(|character| if is_safe(character) { character } else { '_' })
            .collect();
        let stem = Some(stem.trim_start_matches('.')).filter(|stem| !stem.is_empty()).unwrap_or("_");
        let mut names =
            (1..).map(|count| if count == 1 { format!("{stem}.csv") } else { format!("{stem}-{count}.csv") });
        let name = names.find(|name| self.names.insert(name.to_lowercase())).unwrap_or_default();
        (self.open)(&name).map(csv::Writer::from_writer)
    }
}

impl Writer for Tables {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()> {
        let Event::Logged { table, row } = event else { return Ok(()) };
        self.add(table, columns(row, world).iter())
    }

    fn close(&mut self, _: &Run) -> io::Result<()> {
        Ok(())
    }
}
