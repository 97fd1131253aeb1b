//! `sdl run`.

use std::path::PathBuf;

use sdl::{Ending, Engine, Error, ErrorKind, Format, Journal, Run, Status};

use crate::inputs::Inputs;
use crate::network::{self, Network};
use crate::outputs::{Claim, Kind, Outputs, Stream, Whole};
use crate::session::{Reports, WithNoReader};
use crate::signals::{self, Signals};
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

/// What the command keeps beside the run.
#[derive(Default)]
struct Surroundings {
    outputs: Outputs,
    reports: Reports,
    network: Option<Network>,
    save: Option<Claim>,
    journal: Option<Claim>,
}

pub fn run(options: &Options) -> Result<Exit, Error> {
    let mut surroundings = Surroundings::default();
    let mut run = match options.prepare(&options.trust.engine(), &mut surroundings) {
        Ok(run) => run,
        Err(refusal) => return Ok(options.refuse(&refusal, &surroundings.outputs)),
    };
    run.take_diagnostics().iter().for_each(console::report);
    if let Some(factor) = options.realtime.or(options.network.are_given().then_some(1.0)) {
        session::pace(&mut run, factor, options.with_no_reader());
    }
    if !options.quiet {
        session::show_progress(&mut run);
    }

    // An error that ended a resumed run was replayed in silence.
    let was_over = run.status() != Status::Running;
    let outcome = go_to_the_end(&mut run, surroundings.network.as_mut());
    console::end_progress();
    if let Err(error) = &outcome
        && (was_over || error.kind() != ErrorKind::RunTime || !surroundings.reports.were_all_shown())
    {
        console::report_all(error);
    }
    let failures = surroundings.close(&mut run);
    failures.iter().for_each(console::report_all);

    if let Some(digest) = run.digest().filter(|_| options.digest) {
        console::print(format_args!("digest {digest:032x}"));
    }
    let summary = run.summary();
    if console::flush() && !options.quiet {
        console::tell(summary::describe(&run, &summary));
    }
    let is_cut_short = run.status() == Status::Ended(Ending::Interrupted);
    Ok(if is_cut_short && signals::is_interrupted() {
        Exit::Interrupted
    } else if summary.errors > 0 || outcome.is_err() || !failures.is_empty() {
        Exit::RunTimeError
    } else if summary.failed > 0 {
        Exit::Failed
    } else if is_cut_short {
        Exit::NoReader
    } else {
        Exit::Passed
    })
}

impl Surroundings {
    /// Completes every file, and gives the errors of those that could not be written.
    fn close(self, run: &mut Run) -> Vec<Error> {
        if let Some(network) = self.network {
            network.close();
        }
        self.outputs.protect_inputs(run.input_files());
        let mut failures = Vec::new();
        if let Some(claim) = &self.journal {
            failures.extend(save_journal(run, claim).err());
        }
        if let Some(claim) = &self.save {
            failures.extend(save_order_of_battle(run, claim).err());
        }
        failures.extend(run.close_files().err());
        failures.extend(self.outputs.finish());
        failures
    }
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

pub fn save_order_of_battle(run: &Run, claim: &Claim) -> Result<(), Error> {
    // What goes to a pipe is most likely kept in the working directory.
    let (script, warnings) = run.order_of_battle(if claim.is_a_device() { ".".as_ref() } else { claim.folder() });
    warnings.iter().for_each(console::report);
    claim.write(&script)
}

pub fn save_journal(run: &mut Run, claim: &Claim) -> Result<(), Error> {
    let journal = run.journal()?;
    claim.write(&if claim.is_a_device() { journal.to_string() } else { journal.to_json_in(claim.folder()) })
}

impl Options {
    fn prepare(&self, engine: &Engine, surroundings: &mut Surroundings) -> Result<Run, Error> {
        let program = match &self.file {
            Some(file) => crate::compile(engine, file)?,
            None => engine.compile("<text>", self.text.as_deref().unwrap_or_default())?,
        };
        let has_journal = self.journal.is_some();
        let settings = self.inputs.settings(&program)?;
        let settings = settings.digest(self.digest || has_journal).journal(has_journal).threads(self.threads);
        if let Some(path) = &self.resume {
            surroundings.outputs.protect_resumed_journal(path);
            return engine.resume_with(&Journal::read(path)?, settings, |run| self.connect(run, surroundings));
        }
        program.warnings(&settings).iter().for_each(console::report);
        let mut run = program.prepare(settings)?;
        self.connect(&mut run, surroundings)?;
        Ok(run)
    }

    /// Connects a run to the console, the network and its files. No file is touched before the run writes to it.
    fn connect(&self, run: &mut Run, surroundings: &mut Surroundings) -> Result<(), Error> {
        session::connect(run, Signals::All, self.with_no_reader(), &surroundings.reports);
        surroundings.network = self.network.open()?;
        let outputs = &surroundings.outputs;
        outputs.protect_inputs(run.input_files());
        self.inputs.protect_tables(outputs);
        surroundings.journal = outputs.claim_if_given(self.journal.as_ref(), Kind::Journal)?;
        surroundings.save = outputs.claim_if_given(self.save.as_ref(), Kind::OrderOfBattle)?;
        for (format, path) in self.data_files() {
            let Some(claim) = outputs.claim_if_given(path, Kind::Other)? else { continue };
            match format {
                Format::Trace | Format::Records => run.write(format, Stream::new(claim)),
                _ => run.write(format, Whole::new(claim)),
            }
        }
        if let Some(folder) = &self.log {
            run.write_logs(outputs.log_folder(folder)?);
        }
        if self.csv.is_some() && !run.has_series() {
            console::warn("the scenario has no `record`, so `--csv` gets no rows");
        }
        Ok(())
    }

    fn data_files(&self) -> [(Format, Option<&PathBuf>); 5] {
        [
            (Format::Page, self.html.as_ref()),
            (Format::Trace, self.trace.as_ref()),
            (Format::Records, self.csv.as_ref()),
            (Format::Report, self.report.as_ref()),
            (Format::Junit, self.junit.as_ref()),
        ]
    }

    fn with_no_reader(&self) -> WithNoReader {
        let paths = self.data_files().into_iter().map(|(_, path)| path);
        let mut paths = paths.chain([&self.log, &self.save, &self.journal].map(Option::as_ref)).flatten();
        if paths.any(|path| path != "/dev/stdout") { WithNoReader::GoOn } else { WithNoReader::Stop }
    }

    /// Reports why the run cannot start, also in the files that hold a verdict. All other files stay as they were.
    fn refuse(&self, refusal: &Error, outputs: &Outputs) -> Exit {
        console::report_all(refusal);
        outputs.abandon().iter().for_each(console::report_all);
        let script = self.file.as_ref().or(self.resume.as_ref()).map_or("<text>".into(), |path| path.to_string_lossy());
        for (format, path) in [(Format::Report, &self.report), (Format::Junit, &self.junit)] {
            if let Some(path) = path {
                outputs.record_refusal(path, format, &script, refusal);
            }
        }
        if signals::is_interrupted() { Exit::Interrupted } else { Exit::Refused }
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor: &f64| *factor > 0.0 && factor.is_finite());
    factor.ok_or("expected a number above 0; with no factor, put `--realtime` after the file")
}
