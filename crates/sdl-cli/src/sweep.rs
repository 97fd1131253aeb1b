//! `sdl sweep`.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use sdl::sweep::{Row, Sweep, Table};
use sdl::syntax::tokens;
use sdl::{Diagnostic, Error, Fault, Format, InputFile, Program, Value, Verdict};

use crate::inputs::{Inputs, assignment};
use crate::outputs::{Kind, Outputs, Stream, Whole};
use crate::signals::{self, Signals};
use crate::{Exit, Trust, console};

/// Of different warnings, this many are shown. Most rows repeat those of the first.
const MOST_WARNINGS: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// The scenario
    file: PathBuf,
    /// Take a `param` through `LO..HI:COUNT`, both ends included, or through `A,B,C`; several make a grid
    #[arg(long, value_name = "NAME=VALUES", value_parser = assignment)]
    vary: Vec<(String, String)>,
    /// Draw this many random samples from the domains of the other `param`s
    #[arg(long, value_name = "N")]
    samples: Option<u64>,
    /// Run each row with this many seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    seeds: u64,
    /// Bisect this `param`'s domain in each row, for the last value that passes
    #[arg(long, value_name = "NAME")]
    boundary: Option<String>,
    /// Run this many rows at once, which changes no result; by default one for each core
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run only every Nth row, from the Ith on: 1/4 to 4/4 make the whole
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    inputs: Inputs,
    /// Write the table to this file, in place of standard output
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    /// Write each `log` table of all the runs to DIR/TABLE.csv
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,
    /// Write a test case for each row, as JUnit's XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Write a page that plots the verdicts and the records
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,
    /// Leave out the progress, the commands that repeat failing rows, and the summary
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    trust: Trust,
}

/// The rows that one process runs.
#[derive(Clone, Copy)]
struct Shard {
    /// From 0.
    first_row: u64,
    stride: usize,
}

#[derive(Default)]
struct Tally {
    passed: u64,
    failed: u64,
    errors: u64,
}

/// Takes the rows as they come: into the files, and onto the console.
struct Collector<'a> {
    options: &'a Options,
    table: Table<'a>,
    tally: Tally,
    inputs: Vec<InputFile>,
    warnings: Vec<Diagnostic>,
    written: io::Result<()>,
}

pub fn sweep(options: &Options) -> Result<Exit, Error> {
    let outputs = Outputs::default();
    check_and_run(options, &outputs).inspect_err(|refusal| {
        if let Some(path) = &options.junit {
            outputs.record_refusal(path, Format::Junit, &options.file.to_string_lossy(), refusal);
        }
    })
}

fn check_and_run(options: &Options, outputs: &Outputs) -> Result<Exit, Error> {
    let program = crate::compile(&options.trust.engine(), &options.file)?;
    let sweep = options.plan(&program)?;
    signals::cancel_on(Signals::All, sweep.canceller());
    outputs.protect_inputs(program.input_files());
    options.inputs.protect_tables(outputs);
    let mut collector = Collector {
        options,
        table: options.table(&sweep, outputs)?,
        tally: Tally::default(),
        inputs: program.input_files(),
        warnings: Vec::new(),
        written: Ok(()),
    };

    let Shard { first_row, stride } = options.shard;
    let row_count = sweep.count().saturating_sub(first_row).div_ceil(stride as u64);
    let jobs = options.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
    let template = "{wide_bar} {pos}/{len} rows, {eta} left";
    let progress = if options.quiet { None } else { console::progress(Some(row_count), template) };
    sweep.run((first_row..sweep.count()).step_by(stride), jobs, |row| {
        collector.add(row, outputs);
        if let Some(progress) = progress {
            progress.inc(1);
        }
        if collector.written.is_ok() && (console::flush() || options.writes_files()) {
            return ControlFlow::Continue(());
        }
        sweep.canceller().cancel();
        ControlFlow::Break(())
    })?;
    console::end_progress();
    Ok(collector.finish(row_count, outputs))
}

impl Collector<'_> {
    fn add(&mut self, row: Row, outputs: &Outputs) {
        for file in &row.data_files {
            if !self.inputs.contains(file) {
                self.inputs.push(file.clone());
                outputs.protect_inputs(self.inputs.clone());
            }
        }
        self.tally.add(row.verdict);
        let has_passed = row.verdict == Verdict::Pass;
        let command = (!has_passed || self.options.html.is_some()).then(|| self.options.command(&row));
        self.written = self.table.add(&row, command.as_deref());
        for warning in &row.warnings {
            self.warn_once(warning);
        }
        if let Some(command) = command.filter(|_| !has_passed && !self.options.quiet) {
            let message = sdl::printable(&row.message);
            console::tell(format_args!("{} in row {}: {message}\n  {command}", row.verdict, row.index + 1));
        }
    }

    fn warn_once(&mut self, warning: &Diagnostic) {
        let place = |warning: &Diagnostic| warning.place().map(ToString::to_string);
        let is_repeat = |earlier: &Diagnostic| {
            place(earlier) == place(warning) && (warning.place().is_some() || earlier.message() == warning.message())
        };
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.iter().any(is_repeat) {
            console::report(warning);
            self.warnings.push(warning.clone());
        }
    }

    fn finish(mut self, row_count: u64, outputs: &Outputs) -> Exit {
        let Tally { passed, failed, errors } = self.tally;
        let missing = row_count - (passed + failed + errors);
        if missing > 0 {
            self.table.note_missing_rows(missing);
        }
        let closed = self.table.close();
        let mut failures = Vec::from_iter(self.written.and(closed).map_err(refusal).err());
        failures.extend(outputs.finish());
        failures.iter().for_each(console::report_all);
        if !self.options.quiet && console::flush() {
            let done =
                if missing > 0 { format!("interrupted after {} of ", row_count - missing) } else { String::new() };
            let rows = if row_count == 1 { "row" } else { "rows" };
            console::tell(format_args!(
                "{done}{row_count} {rows}: {passed} passed, {failed} failed, {errors} with an error"
            ));
        }
        if missing > 0 && signals::is_interrupted() {
            Exit::Interrupted
        } else if errors > 0 || !failures.is_empty() {
            Exit::RunTimeError
        } else if failed > 0 && self.options.boundary.is_none() {
            Exit::Failed
        } else if missing > 0 {
            Exit::NoReader
        } else {
            Exit::Passed
        }
    }
}

impl Tally {
    fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Pass => self.passed += 1,
            Verdict::Fail => self.failed += 1,
            _ => self.errors += 1,
        }
    }
}

impl Options {
    fn plan(&self, program: &Program) -> Result<Sweep, Error> {
        let settings = self.inputs.settings(program)?;
        program.warnings(&settings).iter().for_each(console::report);
        let mut sweep = Sweep::new(program, settings);
        for (name, values) in &self.vary {
            sweep = vary(sweep, program, name, values)?;
        }
        if let Some(name) = &self.boundary {
            sweep = sweep.boundary(name)?;
        }
        if let Some(count) = self.samples {
            sweep = sweep.samples(count)?;
        }
        sweep = sweep.seeds(self.seeds)?;
        sweep.check()?;
        Ok(if self.log.is_some() { sweep.keep_logs() } else { sweep })
    }

    fn table<'a>(&self, sweep: &'a Sweep, outputs: &Outputs) -> Result<Table<'a>, Error> {
        let csv = outputs.claim_if_given(self.csv.as_ref(), Kind::Other)?;
        let junit = outputs.claim_if_given(self.junit.as_ref(), Kind::Other)?;
        let html = outputs.claim_if_given(self.html.as_ref(), Kind::Other)?;
        let logs = self.log.as_deref().map(|folder| outputs.log_folder(folder)).transpose()?;
        let mut table = Table::new(sweep, csv.map_or(Stream::standard_output(), Stream::new)).map_err(refusal)?;
        if let Some(claim) = junit {
            table.write_junit(Whole::new(claim));
        }
        if let Some(claim) = html {
            table.write_page(Whole::new(claim));
        }
        if let Some(open) = logs {
            table.write_logs(open);
        }
        Ok(table)
    }

    fn writes_files(&self) -> bool {
        [&self.csv, &self.junit, &self.html, &self.log].into_iter().flatten().any(|path| path != "/dev/stdout")
    }

    /// For a POSIX shell.
    fn command(&self, row: &Row) -> String {
        let Inputs { set, until, step, .. } = &self.inputs;
        let exact = |value: &Value| format!("{value:#}");
        let values = set.iter().cloned().chain(row.params.iter().map(|(name, value)| (name.into(), exact(value))));
        let times = [("--until", until), ("--step", step)]
            .into_iter()
            .filter_map(|(flag, time)| Some([flag.into(), time.clone()?]));
        let flags = values
            .map(|(name, value)| ["--set".into(), format!("{name}={value}")])
            .chain(times)
            .chain([["--seed".into(), row.seed.to_string()]]);
        let words: Vec<_> = [self.file.display().to_string()]
            .into_iter()
            .chain(flags.flatten())
            .chain(self.trust.sandbox.then(|| "--sandbox".into()))
            .collect();
        format!("sdl run {}", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
    }
}

fn vary(sweep: Sweep, program: &Program, name: &str, values: &str) -> Result<Sweep, Error> {
    let constant = |text: &str| program.constant(program.param(name)?, text.trim());
    let is_numeric = matches!(program.param(name)?.ty(), sdl::Type::Int | sdl::Type::Number(_));
    let Some((low, rest)) = values.split_once("..").filter(|_| is_numeric) else {
        return sweep.vary(name, items(values).into_iter().map(constant).collect::<Result<Vec<_>, _>>()?);
    };
    let parts = rest
        .trim_start_matches('=')
        .rsplit_once(':')
        .and_then(|(high, count)| Some((high, count.trim().parse().ok()?)));
    let (high, count) = parts
        .ok_or_else(|| Fault::from(format!("a range needs the number of its values, as in `{name}={low}..HI:5`")))?;
    let [low, high] = [constant(low)?, constant(high)?].map(|end| end.as_f64().unwrap_or_default());
    sweep.vary_evenly(name, low, high, count)
}

/// Splits at the commas that are in no bracket and no string.
fn items(list: &str) -> Vec<&str> {
    // Bare words may hold anything, such as an apostrophe or `//`, that the lexer would read on from.
    if !list.contains(['(', '[', '{', '"']) {
        return list.split(',').collect();
    }
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (_, token) in tokens(list) {
        match &list[token.clone()] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 0 => items.push(&list[std::mem::replace(&mut start, token.end)..token.start]),
            _ => {}
        }
    }
    items.push(&list[start..]);
    items
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parts =
        text.split_once('/').and_then(|(own, all)| own.trim().parse::<usize>().ok().zip(all.trim().parse().ok()));
    let (own, all) =
        parts.filter(|&(own, all)| (1..=all).contains(&own)).ok_or("expected I/N with I from 1 to N, as in 1/4")?;
    Ok(Shard { first_row: own as u64 - 1, stride: all })
}

fn refusal(error: io::Error) -> Error {
    Fault::from(error.to_string()).into()
}
