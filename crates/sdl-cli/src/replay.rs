//! `sdl replay`.

use std::path::PathBuf;

use sdl::{Ending, Error, Journal, Status};

use crate::session::{Reports, WithNoReader};
use crate::signals::Signals;
use crate::{Exit, Trust, console, session, summary};

#[derive(clap::Args)]
pub struct Options {
    /// What `--journal` or `:journal` wrote
    journal: PathBuf,
    /// Leave out the closing summary
    #[arg(long, short)]
    quiet: bool,
    /// Print the digest
    #[arg(long)]
    digest: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn replay(options: &Options) -> Result<Exit, Error> {
    let journal = Journal::read(&options.journal)?;
    let run = options.trust.engine().replay(&journal, |run| {
        // Status 0 says that the run is verified, so a closed pipe must not cut it short.
        session::connect(run, Signals::All, WithNoReader::GoOn, &Reports::default());
    })?;
    if run.status() == Status::Ended(Ending::Interrupted) {
        console::tell("interrupted before the run was verified");
        return Ok(Exit::Interrupted);
    }
    let digest_line = summary::digest_line(&run);
    if options.digest {
        console::print(&digest_line);
    }
    if let Err(difference) = run.verify(&journal) {
        console::report_all(&difference);
        return Ok(Exit::Failed);
    }
    if !options.quiet {
        console::tell(summary::describe(&run, &run.summary()));
        console::tell(format_args!("verified: this is the recorded run, with the {digest_line}"));
    }
    Ok(Exit::Passed)
}
