//! `sdl run`.

use std::path::PathBuf;

use sdl::{Dimension, Ending, Error, Event, Field, Program, Run, Settings, Severity, Status, Type};

use crate::{Exit, console, summary};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("script").required(true))]
pub struct Options {
    /// The scenario; `-` reads standard input
    #[arg(group = "script")]
    file: Option<PathBuf>,
    /// Run this text in place of a file
    #[arg(short = 'e', value_name = "TEXT", group = "script", allow_hyphen_values = true)]
    text: Option<String>,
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
    /// Leave out the closing summary
    #[arg(long, short)]
    quiet: bool,
    /// Print a hash of the objects' whole history, which is equal for equal inputs
    #[arg(long)]
    digest: bool,
}

/// A scenario that fails in a loop would bury the first failures. The summary counts them all.
const MOST_REPORTS: usize = 100;

pub fn run(options: &Options) -> Result<Exit, Error> {
    let engine = crate::engine();
    let program = match &options.file {
        Some(file) => crate::compile(&engine, file)?,
        None => engine.compile("<text>", options.text.as_deref().unwrap_or_default())?,
    };
    let settings = options.settings(&program)?;
    program.warnings(&settings).iter().for_each(console::report);
    let mut run = program.prepare(settings)?;
    listen(&mut run);
    let ending_error = run.finish().err();

    let summary = run.summary();
    let reports = run.take_diagnostics().len();
    if let Some(error) = ending_error.filter(|_| reports > MOST_REPORTS) {
        error.diagnostics().iter().for_each(console::report);
    }
    if let Some(digest) = run.digest() {
        console::print(format_args!("digest {digest:032x}"));
    }
    let is_heard = console::flush();
    if is_heard && !options.quiet {
        console::tell(summary::describe(&run, &summary));
    }
    Ok(match run.status() {
        Status::Ended(Ending::Interrupted) if is_heard => Exit::Interrupted,
        _ if summary.errors > 0 => Exit::RunTimeError,
        _ if summary.failed > 0 => Exit::Failed,
        _ => Exit::Passed,
    })
}

/// Connects a run to the console and to Ctrl-C.
fn listen(run: &mut Run) {
    let (on_signal, on_closed_pipe) = (run.canceller(), run.canceller());
    // Without the handler Ctrl-C still ends the process, only with no summary.
    _ = ctrlc::set_handler(move || on_signal.cancel());
    run.on_print(move |line| {
        if !console::print(line) {
            on_closed_pipe.cancel();
        }
    });
    let mut reports = 0;
    run.subscribe(move |_, event| {
        let Event::Reported(diagnostic) = event else { return };
        reports += 1;
        if reports <= MOST_REPORTS {
            console::report(diagnostic);
        } else if reports == MOST_REPORTS + 1 {
            console::tell(format_args!(
                "{}: after {MOST_REPORTS} reports, the rest are only counted\n",
                Severity::Warning
            ));
        }
    });
}

impl Options {
    fn settings(&self, program: &Program) -> Result<Settings, Error> {
        let mut settings = Settings::default().digest(self.digest);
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
}

fn seconds(program: &Program, name: &str, text: &str) -> Result<f64, Error> {
    let time = program.constant(&Field::param(name, Type::Number(Dimension::TIME)), text)?;
    Ok(time.as_f64().unwrap_or_default())
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in speed=60km/h")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
