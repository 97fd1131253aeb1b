//! `sdl run`.

use std::path::PathBuf;

use sdl::{Ending, Engine, Error, ErrorKind, Format, Journal, Run, Severity, Status};

use crate::inputs::Inputs;
use crate::network::{self, Network};
use crate::output_file::OutputFile;
use crate::outputs::{Claims, Stream, Whole};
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
    #[command(flatten)]
    inputs: Inputs,
    /// Step the objects on this many threads, which changes no result
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// Keep to the wall clock, or go FACTOR times as fast as it
    #[arg(long, value_name = "FACTOR", num_args = 0..=1, default_missing_value = "1", value_parser = factor)]
    realtime: Option<f64>,
    /// Leave out the progress and the closing summary
    #[arg(long, short)]
    quiet: bool,
    /// Print a hash of the objects' whole history, which is equal for equal inputs
    #[arg(long)]
    digest: bool,
    /// Write a page in which to watch the run
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,
    /// Write every event and every change of a field, as JSON Lines
    #[arg(long, value_name = "FILE.jsonl")]
    trace: Option<PathBuf>,
    /// Write the series of the `record`s
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    /// Write each `log` table to DIR/TABLE.csv
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,
    /// Write the verdict, the statistics and the diagnostics, as JSON
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,
    /// Write the verdict as JUnit's XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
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
    let mut run = options.prepare(&options.trust.engine())?;
    let mut network = options.network.open()?;
    let [save, journal] = options.open_outputs(&mut run)?;
    run.take_diagnostics().iter().for_each(console::report);
    // An error that ended a resumed run was replayed in silence.
    let was_over = run.status() != Status::Running;
    let reports = session::connect(&mut run);
    options.realtime.or(network.as_ref().map(|_| 1.0)).into_iter().for_each(|factor| session::pace(&mut run, factor));
    if !options.quiet {
        session::show_progress(&mut run);
    }
    let error = go_to_the_end(&mut run, network.as_mut()).err();
    console::end_progress();
    let is_unreported = |error: &&Error| was_over || error.kind() != ErrorKind::RunTime || !reports.were_all_shown();
    error.iter().filter(is_unreported).flat_map(Error::diagnostics).for_each(console::report);
    network.into_iter().for_each(Network::close);

    let saved = save.map_or(Ok(()), |file| save_order_of_battle(&run, &file));
    let journalled = journal.map_or(Ok(()), |file| file.write(&run.journal()?.to_string()));
    let failures: Vec<_> = [run.close_files(), saved, journalled].into_iter().filter_map(Result::err).collect();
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
        let has_journal = self.journal.is_some();
        let settings = self
            .inputs
            .settings(&program)?
            .digest(self.digest || has_journal)
            .journal(has_journal)
            .threads(self.threads);
        if let Some(journal) = &self.resume {
            return engine.resume(&Journal::read(journal)?, settings);
        }
        program.warnings(&settings).iter().for_each(console::report);
        program.prepare(settings)
    }

    /// Gives the places for the order of battle and the journal. Nothing is overwritten until all can be written.
    fn open_outputs(&self, run: &mut Run) -> Result<[Option<OutputFile>; 2], Error> {
        // An order of battle may be saved over itself, and a journal continued in place.
        let is_saved_again = self
            .save
            .as_ref()
            .is_some_and(|path| OutputFile::new(path).is_ok_and(|file| file.holds_an_order_of_battle()));
        let (mut claims, program) = (Claims::default(), run.program());
        let saved_again = claims.file(self.save.as_ref().filter(|_| is_saved_again), "the order of battle")?;
        claims.reads(program.files(), "the scenario itself");
        claims.reads(self.inputs.tables(), "a table that it reads");
        let journal = claims.file(self.journal.as_ref(), "the journal")?;
        claims.reads(&self.resume, "the journal");
        let save = claims.file(self.save.as_ref().filter(|_| !is_saved_again), "the order of battle")?.or(saved_again);

        let wanted = [
            (Format::Page, &self.html),
            (Format::Trace, &self.trace),
            (Format::Records, &self.csv),
            (Format::Report, &self.report),
            (Format::Junit, &self.junit),
        ];
        let files =
            wanted.map(|(format, path)| Ok(claims.file(path.as_ref(), "another output")?.map(|file| (format, file))));
        let files = files.into_iter().collect::<Result<Vec<_>, Error>>()?;
        self.log
            .as_deref()
            .map(|folder| claims.folder(folder))
            .transpose()?
            .into_iter()
            .for_each(|open| run.write_logs(open));
        for (format, file) in files.into_iter().flatten() {
            match format {
                Format::Trace | Format::Records => run.write(format, Stream::open(file)?),
                _ => run.write(format, Whole::new(file)),
            }
        }
        if self.csv.is_some() && program.records().next().is_none() {
            console::tell(format_args!(
                "{}: the scenario has no `record`, so `--csv` gets no rows\n",
                Severity::Warning
            ));
        }
        Ok([save, journal])
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor: &f64| *factor > 0.0 && factor.is_finite());
    factor.ok_or("expected a number above 0; with no factor, put `--realtime` after the file")
}
