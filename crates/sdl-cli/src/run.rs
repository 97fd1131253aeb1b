//! `sdl run`.

use std::path::PathBuf;

use sdl::{Dimension, Ending, Engine, Error, ErrorKind, Fault, Field, Journal, Program, Run, Settings, Status, Type};

use crate::network::{self, Network};
use crate::output_file::OutputFile;
use crate::{Exit, Trust, console, session, summary};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("script").required(true))]
pub struct Options {
    /// The scenario; `-` reads standard input
    #[arg(group = "script")]
    file: Option<PathBuf>,
    /// Run this text in place of a file
    #[arg(short = 'e', value_name = "TEXT", group = "script", allow_hyphen_values = true)]
    text: Option<String>,
    /// Carry on from the end of a journal, in place of a file
    #[arg(long, value_name = "FILE.json", group = "script", conflicts_with_all = ["set", "step", "seed"])]
    resume: Option<PathBuf>,
    /// Give a `param` a value, such as `speed=60km/h`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// End at this time, such as `30s`, in place of the script's `duration`
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    until: Option<String>,
    /// The length of a step, such as `10ms`
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    step: Option<String>,
    /// The seed of all random numbers
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Step the objects on this many threads, which changes no result
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// Keep to the wall clock, or go FACTOR times as fast as it
    #[arg(long, value_name = "FACTOR", num_args = 0..=1, default_missing_value = "1", value_parser = factor)]
    realtime: Option<f64>,
    /// Leave out the closing summary
    #[arg(long, short)]
    quiet: bool,
    /// Print a hash of the objects' whole history, which is equal for equal inputs
    #[arg(long)]
    digest: bool,
    /// Write the objects at the end as a script: the order of battle
    #[arg(long, value_name = "FILE.sdl")]
    save: Option<PathBuf>,
    /// Write all that `sdl replay` and `--resume` need to rebuild the run
    #[arg(long, value_name = "FILE.json")]
    journal: Option<PathBuf>,
    #[command(flatten)]
    network: network::Addresses,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(options: &Options) -> Result<Exit, Error> {
    let [save, journal] = options.outputs()?;
    let mut run = options.prepare(&options.trust.engine())?;
    let mut network = options.network.open()?;
    run.take_diagnostics().iter().for_each(console::report);
    // An error that ended a resumed run was replayed in silence.
    let was_over = run.status() != Status::Running;
    let reports = session::connect(&mut run);
    options.realtime.or(network.as_ref().map(|_| 1.0)).into_iter().for_each(|factor| session::pace(&mut run, factor));
    let error = go_to_the_end(&mut run, network.as_mut()).err();
    let is_unreported = |error: &&Error| was_over || error.kind() != ErrorKind::RunTime || !reports.were_all_shown();
    error.iter().filter(is_unreported).flat_map(Error::diagnostics).for_each(console::report);
    network.into_iter().for_each(Network::close);

    let saved = save.map_or(Ok(()), |file| save_order_of_battle(&run, &file));
    let journalled = journal.map_or(Ok(()), |file| file.write(&run.journal()?.to_string()));
    let failures: Vec<_> = [saved, journalled].into_iter().filter_map(Result::err).collect();
    failures.iter().flat_map(Error::diagnostics).for_each(console::report);
    if let Some(digest) = run.digest().filter(|_| options.digest) {
        console::print(format_args!("digest {digest:032x}"));
    }
    let (summary, is_heard) = (run.summary(), console::flush());
    if is_heard && !options.quiet {
        console::tell(summary::describe(&run, &summary));
    }
    Ok(match run.status() {
        Status::Ended(Ending::Interrupted) if is_heard => Exit::Interrupted,
        _ if summary.errors > 0 || error.is_some() || !failures.is_empty() => Exit::RunTimeError,
        _ if summary.failed > 0 => Exit::Failed,
        _ => Exit::Passed,
    })
}

fn go_to_the_end(run: &mut Run, network: Option<&mut Network>) -> Result<(), Error> {
    let Some(network) = network else { return run.finish().map(drop) };
    run.advance_steps(0)?;
    while run.status() == Status::Running {
        network.exchange(run)?;
        run.proceed(1)?;
    }
    network.send(run)
}

pub fn save_order_of_battle(run: &Run, file: &OutputFile) -> Result<(), Error> {
    let (script, warnings) = run.order_of_battle(file.folder());
    warnings.iter().for_each(console::report);
    file.write(&script)
}

impl Options {
    fn prepare(&self, engine: &Engine) -> Result<Run, Error> {
        let program = match &self.file {
            Some(file) => crate::compile(engine, file)?,
            None => engine.compile("<text>", self.text.as_deref().unwrap_or_default())?,
        };
        let settings = self.settings(&program)?;
        if let Some(journal) = &self.resume {
            return engine.resume(&Journal::read(journal)?, settings);
        }
        program.warnings(&settings).iter().for_each(console::report);
        program.prepare(settings)
    }

    fn settings(&self, program: &Program) -> Result<Settings, Error> {
        let has_journal = self.journal.is_some();
        let mut settings =
            Settings::default().digest(self.digest || has_journal).journal(has_journal).threads(self.threads);
        for (name, text) in &self.set {
            settings = settings.param(name, program.constant(program.param(name)?, text)?);
        }
        if let Some(until) = &self.until {
            settings = settings.duration(seconds(program, "--until", until)?);
        }
        if let Some(step) = &self.step {
            settings = settings.step(seconds(program, "--step", step)?);
        }
        Ok(self.seed.into_iter().fold(settings, Settings::seed))
    }

    fn outputs(&self) -> Result<[Option<OutputFile>; 2], Error> {
        let [save, journal] = [&self.save, &self.journal].map(|path| path.as_deref().map(OutputFile::new).transpose());
        let (save, journal) = (save?, journal?);
        let is_at = |output: &Option<OutputFile>, path: &Option<PathBuf>| {
            output.iter().zip(path).any(|(output, path)| output.is_at(path))
        };
        // An order of battle may be saved over itself, and a journal continued in place.
        let is_saved_again = save.as_ref().is_some_and(OutputFile::holds_an_order_of_battle);
        let clash = if is_at(&journal, &self.file) || (is_at(&save, &self.file) && !is_saved_again) {
            "the scenario itself"
        } else if is_at(&save, &self.journal) || is_at(&save, &self.resume) {
            "the journal"
        } else {
            return Ok([save, journal]);
        };
        Err(Fault::from(format!("an output file would overwrite {clash}")).hint("give it another name").into())
    }
}

/// Reads a time such as `30s`.
pub fn seconds(program: &Program, name: &str, text: &str) -> Result<f64, Error> {
    let time = program.constant(&Field::param(name, Type::Number(Dimension::TIME)), text)?;
    Ok(time.as_f64().unwrap_or_default())
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in speed=60km/h")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor: &f64| *factor > 0.0 && factor.is_finite());
    factor.ok_or("expected a number above 0; with no factor, put `--realtime` after the file")
}
