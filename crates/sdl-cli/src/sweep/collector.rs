//! Takes the rows of a sweep as they come: into the files, and onto the console.

use std::io;
use std::path::Path;

use sdl::sweep::{Found, Row, Sweep, Table};
use sdl::{Diagnostic, Error, Fault, InputFile, Program, Value, Verdict};
use sdl_outputs::internal::{note_found, note_shard};

use super::sampling::Sampling;
use super::{Options, resume};
use crate::outputs::{Kind, Outputs, StreamedFile, WholeFile};
use crate::{Exit, console, signals};

/// At most this many different warnings are shown. Most rows only repeat those of the first.
const MOST_WARNINGS: usize = 10;

pub struct Collector<'a> {
    options: &'a Options,
    outputs: &'a Outputs,
    /// The file that `sdl run` takes to repeat a row.
    scenario: &'a Path,
    sweep: &'a Sweep,
    table: Table<'a>,
    tally: Tally,
    sampling: Sampling<'a>,
    /// The files that any row has read so far.
    inputs: Vec<InputFile>,
    shown_warnings: Vec<Diagnostic>,
    write_error: Option<io::Error>,
}

#[derive(Default)]
struct Tally {
    passed: u64,
    failed: u64,
    errors: u64,
    discarded: u64,
}

impl<'a> Collector<'a> {
    /// Fails if an output cannot be written, or would replace an input.
    pub fn new(
        options: &'a Options,
        outputs: &'a Outputs,
        program: &'a Program,
        sweep: &'a Sweep,
    ) -> Result<Self, Error> {
        // The command line may have a variation file in the scenario's place.
        let scenario = if options.file == Path::new("-") { &options.file } else { Path::new(program.name()) };
        let inputs = program.input_files();
        outputs.protect_inputs(inputs.clone());
        options.inputs.params.protect_tables(outputs);
        let mut tally = Tally::default();
        let mut sampling = Sampling::new(options, sweep);
        let table = if options.resume {
            resume::open_table(options, outputs, sweep, |row| {
                tally.add(row.verdict);
                sampling.add(row.index, row.verdict, row.discarded_draws);
            })?
        } else {
            open_table(options, outputs, sweep)?
        };
        Ok(Self {
            options,
            outputs,
            scenario,
            sweep,
            table,
            tally,
            sampling,
            inputs,
            shown_warnings: Vec::new(),
            write_error: None,
        })
    }

    /// How many rows the table has so far.
    pub fn row_count(&self) -> u64 {
        self.tally.passed + self.tally.failed + self.tally.errors + self.tally.discarded
    }

    pub fn add(&mut self, row: &Row) {
        for file in &row.data_files {
            if !self.inputs.contains(file) {
                self.inputs.push(file.clone());
                self.outputs.protect_inputs(self.inputs.clone());
            }
        }
        self.tally.add(row.verdict);
        self.sampling.add(row.index, row.verdict, row.discarded_draws);
        self.sampling.warn_of(row);
        let needs_attention = !matches!(row.verdict, Verdict::Pass | Verdict::Discarded);
        // Only the page shows the commands of the other rows.
        let command = (needs_attention || self.options.html.is_some())
            .then(|| self.options.command_for(self.sweep, self.scenario, row));
        self.write_error = self.table.add(row, command.as_deref()).err();
        for warning in &row.warnings {
            self.warn_once(warning);
        }
        // A search meets many failures on its way to the simplest.
        let is_on_the_way = self.options.falsify.is_some() && row.verdict == Verdict::Fail;
        if needs_attention
            && !is_on_the_way
            && !self.options.quiet
            && let Some(command) = command
        {
            let message = sdl::printable(&row.message);
            console::tell(format_args!("{} in row {}: {message}\n  {command}", row.verdict, row.index + 1));
        }
    }

    /// Whether more rows could be written, and would reach anyone.
    pub fn wants_more(&self) -> bool {
        self.write_error.is_none() && (console::flush() || self.options.writes_files())
    }

    /// Completes the files, and shows the summary. `row_count` is how many rows were to run, and
    /// `gave_up` why the sweep could not go on, if it could not.
    pub fn finish(mut self, row_count: u64, gave_up: Option<Error>) -> Exit {
        let Tally { passed, failed, errors, discarded } = self.tally;
        let done = self.row_count();
        let is_cut_short = done < row_count;
        if is_cut_short {
            self.table.note_missing_rows(row_count - done);
        }
        let close_error = self.table.close().err();
        let mut write_errors = Vec::new();
        if let Some(error) = self.write_error.or(close_error) {
            write_errors.push(from_io_error(error));
        }
        write_errors.extend(self.outputs.finish());
        for error in write_errors.iter().chain(&gave_up) {
            console::report_all(error);
        }

        if !self.options.quiet && console::flush() {
            let ended = if gave_up.is_some() { "gave up" } else { "interrupted" };
            let start = if is_cut_short { format!("{ended} after {done} of ") } else { String::new() };
            let rows = if row_count == 1 { "row" } else { "rows" };
            let mut verdicts = format!("{passed} passed, {failed} failed, {errors} with an error");
            if discarded > 0 {
                verdicts += &format!(", {discarded} discarded");
            }
            console::tell(format_args!("{start}{row_count} {rows}: {verdicts}"));
            self.sampling.tell();
        }
        let has_tested_nothing = discarded > 0 && discarded == row_count;
        if has_tested_nothing {
            let fault = Fault::from("every row was discarded, so nothing was tested");
            console::report_all(&fault.hint("the table's `message` says what each row did not meet").into());
        }
        if is_cut_short && signals::is_interrupted() {
            Exit::Interrupted
        } else if errors > 0 || !write_errors.is_empty() {
            Exit::RunTimeError
        } else if has_tested_nothing || gave_up.is_some() {
            Exit::Discarded
        } else if failed > 0 && self.options.boundary.is_none() {
            Exit::Failed
        } else if is_cut_short {
            Exit::NoReader
        } else {
            Exit::Passed
        }
    }

    /// The same for a search, whose answer is told even if it is to be quiet.
    pub fn finish_search(mut self, found: &Found) -> Exit {
        let command = found.row.as_ref().map(|row| self.options.command_for(self.sweep, self.scenario, row));
        note_found(&mut self.table, found, command.as_deref());
        let answer = found.row.as_ref().zip(command).map(|(row, command)| describe_answer(row, &command));
        let row_count = if found.is_complete { self.row_count() } else { self.options.falsify.unwrap_or_default() };
        let has_failed = self.tally.failed > 0;
        let can_write = self.write_error.is_none();
        let exit = self.finish(row_count, None);
        if let Some(answer) = answer {
            console::tell(answer);
        }
        // The runs that had an error take nothing away from a failure that has been found.
        if has_failed && can_write && exit == Exit::RunTimeError { Exit::Failed } else { exit }
    }

    fn warn_once(&mut self, warning: &Diagnostic) {
        // The message of a warning holds its row's values, so one with a place is known by that place alone.
        let key = |warning: &Diagnostic| match warning.place() {
            Some(place) => place.to_string(),
            None => warning.message().to_owned(),
        };
        let shown = &mut self.shown_warnings;
        if shown.len() < MOST_WARNINGS && shown.iter().all(|earlier| key(earlier) != key(warning)) {
            console::report(warning);
            shown.push(warning.clone());
        }
    }
}

impl Tally {
    fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Pass => self.passed += 1,
            Verdict::Fail => self.failed += 1,
            Verdict::Discarded => self.discarded += 1,
            _ => self.errors += 1,
        }
    }
}

fn describe_answer(row: &Row, command: &str) -> String {
    let number = row.index + 1;
    if row.verdict == Verdict::Fail {
        return format!("the simplest failure is in row {number}: {}\n  {command}", sdl::printable(&row.message));
    }
    match row.margin().filter(|margin| margin.is_finite()) {
        Some(margin) => {
            format!(
                "no failure was found; the nearest miss is in row {number}, with the margin {}\n  {command}",
                Value::Float(margin)
            )
        }
        None => "no failure was found, but no run had a margin to follow, so the search was blind\n\
            help: a comparison of numbers, as in `expect always gap > 1 m`, shows it the way"
            .into(),
    }
}

/// Every output is claimed before the table writes its headings, so that a refusal touches no file.
fn open_table<'a>(options: &Options, outputs: &Outputs, sweep: &'a Sweep) -> Result<Table<'a>, Error> {
    let csv = outputs.claim_if_given(options.csv.as_deref(), Kind::Other)?;
    let junit = outputs.claim_if_given(options.junit.as_deref(), Kind::Other)?;
    let html = outputs.claim_if_given(options.html.as_deref(), Kind::Other)?;
    let logs = options.log.as_deref().map(|folder| outputs.log_folder(folder)).transpose()?;

    let rows = csv.map_or(StreamedFile::standard_output(), StreamedFile::new);
    let mut table = Table::new(sweep, rows).map_err(from_io_error)?;
    if let Some(claim) = junit {
        table.write_junit(WholeFile::new(claim));
    }
    if let Some(claim) = html {
        table.write_page(WholeFile::new(claim));
        note_shard(&mut table, options.shard.first_row, options.shard.stride);
    }
    if let Some(open) = logs {
        table.write_logs(open);
    }
    Ok(table)
}

fn from_io_error(error: io::Error) -> Error {
    Fault::from(error.to_string()).into()
}
