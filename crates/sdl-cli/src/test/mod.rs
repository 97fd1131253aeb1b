//! `sdl test`.

mod child;
mod expectation;
mod find;
mod judge;
mod listing;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use sdl::{Canceller, Error, Fault, Format, Verdict};
use sdl_outputs::internal::{Case, write_junit};

use crate::outputs::{Claim, Outputs};
use crate::signals::{self, Signals};
use crate::{Exit, Trust, console, inputs};
use find::Scenario;
use judge::Rules;
use listing::Listing;

/// What the JUnit file calls the whole.
const SUITE_NAME: &str = "sdl test";

#[derive(clap::Args)]
pub struct Options {
    /// Scenarios, and folders to search for them; `-` reads standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Leave out the files and folders of this name, such as those that scenarios only `use`
    #[arg(long, value_name = "NAME", value_parser = find::plain_name)]
    exclude: Vec<String>,
    /// Run this many scenarios at once; by default one for each core
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Stop a scenario after this long on the wall clock, and count it as an error
    #[arg(long, value_name = "TIME", default_value = "60s", allow_hyphen_values = true)]
    timeout: String,
    /// Write a test case for each scenario, as JUnit's XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Fail a scenario that prints without `// out:`, or has an error without `// error:`
    #[arg(long)]
    strict: bool,
    /// Fail a scenario that gives a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn test(options: &Options) -> Result<Exit, Error> {
    let rules = options.rules()?;
    let scenarios = find::scenarios(&options.paths, &options.exclude);
    let junit = claim_junit(options, &scenarios)?;
    if scenarios.is_empty() {
        let message = "no scenario was found";
        // Otherwise the file of an earlier run would stay, and tell CI that all is well.
        let case =
            Case { name: SUITE_NAME.into(), verdict: Verdict::Error, message: message.into(), details: String::new() };
        save_junit(junit.as_ref(), &[case])?;
        return Err(Fault::from(message).hint("folders are searched for `.sdl` and `.xosc` files").into());
    }

    // The workers ask whether a signal has come, so nothing needs the canceller.
    signals::cancel_on(Signals::All, Canceller::default());
    let mut listing = Listing::default();
    run_all(&scenarios, &rules, options.job_count(), &mut listing)?;
    listing.finish();
    if let Err(error) = save_junit(junit.as_ref(), listing.cases()) {
        console::report_all(&error);
        return Ok(Exit::RunTimeError);
    }
    Ok(listing.exit())
}

/// Gives the listing the results in the order of the scenarios, whichever ends first.
fn run_all(scenarios: &[Scenario], rules: &Rules, jobs: usize, listing: &mut Listing) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for job in 0..jobs.min(scenarios.len()) {
            let sender = sender.clone();
            let next = &next;
            let started = thread::Builder::new().spawn_scoped(scope, move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(scenario) = scenarios.get(index) else { return };
                    _ = sender.send((index, judge::run(scenario, rules)));
                }
            });
            // One worker is enough to get through them all.
            if let Err(error) = started
                && job == 0
            {
                return Err(Fault::from(format!("cannot start a thread: {error}")).into());
            }
        }
        drop(sender);

        let mut waiting = BTreeMap::new();
        for (index, case) in results {
            waiting.insert(index, case);
            while let Some(case) = waiting.remove(&listing.cases().len()) {
                listing.add(case);
            }
        }
        Ok(())
    })
}

fn claim_junit(options: &Options, scenarios: &[Scenario]) -> Result<Option<Claim>, Error> {
    let Some(path) = &options.junit else { return Ok(None) };
    let outputs = Outputs::default();
    for scenario in scenarios {
        outputs.protect(&scenario.path, "a scenario");
    }
    outputs.claim_among_unknown_inputs(path, Format::Junit).map(Some)
}

fn save_junit(claim: Option<&Claim>, cases: &[Case]) -> Result<(), Error> {
    let Some(claim) = claim else { return Ok(()) };
    let mut xml = Vec::new();
    write_junit(&mut xml, SUITE_NAME, cases).map_err(|error| Fault::from(error.to_string()))?;
    claim.write(&String::from_utf8_lossy(&xml))
}

impl Options {
    fn rules(&self) -> Result<Rules, Error> {
        // An empty script serves to read the time.
        let program = self.trust.engine().compile("<text>", "")?;
        let timeout_seconds = inputs::seconds(&program, "--timeout", &self.timeout)?;
        if timeout_seconds.is_nan() || timeout_seconds <= 0.0 {
            return Err(Fault::from("`--timeout` must be above 0 s").into());
        }
        Ok(Rules {
            timeout_seconds,
            is_strict: self.strict,
            denies_warnings: self.deny_warnings,
            is_sandboxed: self.trust.sandbox,
        })
    }

    fn job_count(&self) -> usize {
        match self.jobs {
            Some(jobs) => jobs.into(),
            None => thread::available_parallelism().map_or(1, usize::from),
        }
    }
}
