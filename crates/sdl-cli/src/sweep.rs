//! `sdl sweep`.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use sdl::sweep::{Row, Sweep, Table};
use sdl::syntax::tokens;
use sdl::{Error, Fault, Program, Value, Verdict};

use crate::inputs::{Inputs, assignment};
use crate::outputs::{Claims, Stream, Whole};
use crate::{Exit, Trust, console, session};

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
    shard: (u64, usize),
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

pub fn sweep(options: &Options) -> Result<Exit, Error> {
    let program = crate::compile(&options.trust.engine(), &options.file)?;
    let sweep = options.plan(&program)?;
    let (mut table, (first, every)) = (options.table(&sweep, &program)?, options.shard);
    let jobs = options.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
    let rows = sweep.count().saturating_sub(first).div_ceil(every as u64);
    let progress =
        (!options.quiet).then(|| console::progress(Some(rows), "{wide_bar} {pos}/{len} rows, {eta} left")).flatten();
    session::cancel_on_interrupt(sweep.canceller());

    let (mut verdicts, mut written) = ([(Verdict::Pass, 0), (Verdict::Fail, 0), (Verdict::Error, 0)], Ok(()));
    sweep.run((first..sweep.count()).step_by(every), jobs, |row| {
        verdicts.iter_mut().filter(|(verdict, _)| *verdict == row.verdict).for_each(|(_, count)| *count += 1);
        let command = (row.verdict != Verdict::Pass || options.html.is_some()).then(|| options.command(&row));
        written = table.add(&row, command.as_deref());
        if let Some(command) = command.filter(|_| row.verdict != Verdict::Pass && !options.quiet) {
            console::tell(format_args!(
                "{} in row {}: {}\n  {command}",
                row.verdict,
                row.index + 1,
                row.message.replace(char::is_control, " ")
            ));
        }
        progress.iter().for_each(|progress| progress.inc(1));
        if written.is_ok() && console::flush() {
            return ControlFlow::Continue(());
        }
        sweep.canceller().cancel();
        ControlFlow::Break(())
    })?;
    console::end_progress();

    let failure = written.and(table.close()).map_err(refusal).err();
    failure.iter().flat_map(Error::diagnostics).for_each(console::report);
    let [passed, failed, errors] = verdicts.map(|(_, count)| count);
    let is_cut_short = session::is_interrupted() && passed + failed + errors < rows;
    if !options.quiet && console::flush() {
        let done = if is_cut_short {
            format!("interrupted after {} of {rows}", passed + failed + errors)
        } else {
            rows.to_string()
        };
        console::tell(format_args!(
            "{done} {}: {passed} passed, {failed} failed, {errors} with an error",
            if rows == 1 { "row" } else { "rows" }
        ));
    }
    Ok(match () {
        () if is_cut_short => Exit::Interrupted,
        () if errors > 0 || failure.is_some() => Exit::RunTimeError,
        () if failed > 0 && options.boundary.is_none() => Exit::Failed,
        () => Exit::Passed,
    })
}

impl Options {
    fn plan(&self, program: &Program) -> Result<Sweep, Error> {
        let settings = self.inputs.settings(program)?;
        program.warnings(&settings).iter().for_each(console::report);
        let sweep = self
            .vary
            .iter()
            .try_fold(Sweep::new(program, settings), |sweep, (name, values)| vary(sweep, program, name, values))?;
        let sweep = self.boundary.iter().try_fold(sweep, |sweep, name| sweep.boundary(name))?;
        let sweep = self.samples.into_iter().try_fold(sweep, Sweep::samples)?.seeds(self.seeds)?;
        sweep.check()?;
        Ok(if self.log.is_some() { sweep.keep_logs() } else { sweep })
    }

    fn table<'a>(&self, sweep: &'a Sweep, program: &Program) -> Result<Table<'a>, Error> {
        let mut claims = Claims::default();
        claims.reads(program.files(), "the scenario itself");
        claims.reads(self.inputs.tables(), "a table that it reads");
        let (csv, junit) =
            (claims.file(self.csv.as_ref(), "the table")?, claims.file(self.junit.as_ref(), "the JUnit file")?);
        let (html, logs) = (
            claims.file(self.html.as_ref(), "the page")?,
            self.log.as_deref().map(|folder| claims.folder(folder)).transpose()?,
        );
        let mut table = Table::new(sweep, csv.map_or(Ok(Stream::standard_output()), Stream::open)?).map_err(refusal)?;
        junit.into_iter().for_each(|file| table.write_junit(Whole::new(file)));
        html.into_iter().for_each(|file| table.write_page(Whole::new(file)));
        logs.into_iter().for_each(|open| table.write_logs(open));
        Ok(table)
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

/// The first row, from 0, and the distance between two.
fn shard(text: &str) -> Result<(u64, usize), &'static str> {
    let parts =
        text.split_once('/').and_then(|(own, all)| own.trim().parse::<usize>().ok().zip(all.trim().parse().ok()));
    let (own, all) =
        parts.filter(|&(own, all)| (1..=all).contains(&own)).ok_or("expected I/N with I from 1 to N, as in 1/4")?;
    Ok((own as u64 - 1, all))
}

fn refusal(error: io::Error) -> Error {
    Fault::from(error.to_string()).into()
}
