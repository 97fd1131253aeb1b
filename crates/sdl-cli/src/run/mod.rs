//! `sdl run`.

mod network;
mod options;
mod profile;
mod progress;
mod realtime;

use sdl::{Ending, Error, ErrorKind, Format, Journal, Run, Status};
use sdl_host::internal::{profile_of, start_profile};

use crate::outputs::{Claim, Kind, Outputs, StreamedFile, WholeFile};
use crate::session::{self, Reports};
use crate::signals::{self, Signals};
use crate::{Exit, console, summary};
use network::Network;
pub use options::Options;

/// The name of a script that `-e` gives.
const INLINE_NAME: &str = "<text>";

/// What a run is connected to.
#[derive(Default)]
struct Connections {
    outputs: Outputs,
    reports: Reports,
    network: Option<Network>,
    save: Option<Claim>,
    journal: Option<Claim>,
}

pub fn run(options: &Options) -> Exit {
    let mut connections = Connections::default();
    let mut run = match prepare(options, &mut connections) {
        Ok(run) => run,
        Err(refusal) => return refuse(options, &refusal, &connections.outputs),
    };
    console::report_each(&run.take_diagnostics());
    if let Some(factor) = options.realtime_factor() {
        realtime::pace(&mut run, factor, options.with_no_reader());
    }
    if !options.quiet {
        progress::show(&mut run);
    }

    if options.profile
        && let Err(refusal) = start_profile(&mut run)
    {
        drop(run);
        return refuse(options, &refusal, &connections.outputs);
    }

    let had_ended = run.status() != Status::Running;
    let outcome = run_to_the_end(&mut run, connections.network.as_mut());
    let profile = profile_of(&run);
    console::end_progress();
    if let Some(refusal) = run.broken_constraint() {
        // The run writes out its buffers as it is dropped, which must happen before its files are restored.
        drop(run);
        return refuse(options, &refusal, &connections.outputs);
    }
    if let Some(unmet) = run.unmet_requirement() {
        let place = unmet.place().map(|place| format!(" at {place}")).unwrap_or_default();
        console::tell(sdl::printable(&format!("discarded{place}: {}", unmet.message())));
    }
    if let Err(error) = &outcome {
        // A run-time error is shown when it happens, unless that was in the silent replay of a resumed run.
        let was_shown = error.kind() == ErrorKind::RunTime && !had_ended && connections.reports.were_all_shown();
        if !was_shown {
            console::report_all(error);
        }
    }
    let write_errors = connections.close(&mut run);
    for error in &write_errors {
        console::report_all(error);
    }

    if options.digest {
        console::print(summary::digest_line(&run));
    }
    let summary = run.summary();
    if console::flush() && !options.quiet {
        console::tell(summary::describe(&run, &summary));
    }
    if let Some(profile) = &profile {
        console::tell(profile::describe(profile));
    }
    let is_cut_short = run.status() == Status::Ended(Ending::Interrupted);
    if is_cut_short && signals::is_interrupted() {
        Exit::Interrupted
    } else if summary.errors > 0 || outcome.is_err() || !write_errors.is_empty() {
        Exit::RunTimeError
    } else if run.status() == Status::Ended(Ending::Discarded) {
        Exit::Discarded
    } else if summary.failed > 0 {
        Exit::Failed
    } else if is_cut_short {
        Exit::NoReader
    } else {
        Exit::Passed
    }
}

fn prepare(options: &Options, connections: &mut Connections) -> Result<Run, Error> {
    let engine = options.trust.engine();
    // A resumed run has no script here. An empty one serves to read `--until`.
    let program = match &options.file {
        Some(file) => crate::compile(&engine, file)?,
        None => engine.compile(INLINE_NAME, options.text.as_deref().unwrap_or_default())?,
    };
    let has_journal = options.journal.is_some();
    let settings = options.inputs.settings(&program)?;
    let settings = settings.digest(options.digest || has_journal).journal(has_journal).threads(options.threads);
    let settings = settings.margin(!options.quiet || options.report.is_some());
    if let Some(path) = &options.resume {
        connections.outputs.protect_resumed_journal(path);
        return engine.resume_with(&Journal::read(path)?, settings, |run| connections.open(options, run));
    }
    console::report_each(&program.warnings(&settings));
    let mut run = program.prepare(settings)?;
    connections.open(options, &mut run)?;
    Ok(run)
}

/// Reports why the run cannot start, also in the files that hold a verdict. All other files stay as they were.
fn refuse(options: &Options, refusal: &Error, outputs: &Outputs) -> Exit {
    console::report_all(refusal);
    for error in outputs.abandon() {
        console::report_all(&error);
    }
    let path = options.file.as_ref().or(options.resume.as_ref());
    let script = path.map_or(INLINE_NAME.into(), |path| path.to_string_lossy());
    if let Some(path) = &options.report {
        outputs.record_refusal(path, Format::Report, &script, refusal);
    }
    if let Some(path) = &options.junit {
        outputs.record_refusal(path, Format::Junit, &script, refusal);
    }
    if signals::is_interrupted() { Exit::Interrupted } else { Exit::Refused }
}

fn run_to_the_end(run: &mut Run, network: Option<&mut Network>) -> Result<(), Error> {
    let Some(network) = network else {
        run.finish()?;
        return Ok(());
    };
    run.advance_steps(0)?;
    while run.status() == Status::Running {
        network.receive(run)?;
        network.send(run)?;
        run.proceed(1)?;
    }
    network.send(run)
}

impl Connections {
    /// Connects a run to the console, the network and its files. No file is touched before the run writes to it.
    fn open(&mut self, options: &Options, run: &mut Run) -> Result<(), Error> {
        session::connect(run, Signals::All, options.with_no_reader(), &self.reports);
        self.network = options.network.open()?;
        self.outputs.protect_inputs(run.input_files());
        options.inputs.params.protect_tables(&self.outputs);
        self.journal = self.outputs.claim_if_given(options.journal.as_deref(), Kind::Journal)?;
        self.save = self.outputs.claim_if_given(options.save.as_deref(), Kind::OrderOfBattle)?;
        for (format, path) in options.data_files() {
            let claim = self.outputs.claim(path, Kind::Other)?;
            match format {
                Format::Trace | Format::Records => run.write(format, StreamedFile::new(claim)),
                _ => run.write(format, WholeFile::new(claim)),
            }
        }
        if let Some(folder) = &options.log {
            run.write_logs(self.outputs.log_folder(folder)?);
        }
        if options.csv.is_some() && !Format::Records.has_contents_for(run) {
            console::warn("the scenario has no `record`, so `--csv` gets no rows");
        }
        Ok(())
    }

    /// Completes every file, and gives the errors of those that could not be written.
    fn close(self, run: &mut Run) -> Vec<Error> {
        if let Some(network) = self.network {
            network.close();
        }
        self.outputs.protect_inputs(run.input_files());
        let mut errors = Vec::new();
        if let Some(claim) = &self.journal {
            errors.extend(claim.write_journal(run).err());
        }
        if let Some(claim) = &self.save {
            errors.extend(claim.write_order_of_battle(run).err());
        }
        errors.extend(run.close_files().err());
        errors.extend(self.outputs.finish());
        errors
    }
}
