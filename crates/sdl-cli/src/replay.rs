//! `sdl replay`.

use std::path::PathBuf;

use sdl::{Ending, Error, Journal, Status};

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
    let run = options.trust.engine().replay(&journal, |run| _ = session::connect(run))?;
    if run.status() == Status::Ended(Ending::Interrupted) {
        return Ok(if console::flush() { Exit::Interrupted } else { Exit::Passed });
    }
    let digest = run.digest().unwrap_or_default();
    if options.digest {
        console::print(format_args!("digest {digest:032x}"));
    }
    if let Err(difference) = run.verify(&journal) {
        difference.diagnostics().iter().for_each(console::report);
        return Ok(Exit::Failed);
    }
    if !options.quiet {
        console::tell(format_args!(
            "{}\nverified: this is the recorded run, with the digest {digest:032x}",
            summary::describe(&run, &run.summary())
        ));
    }
    Ok(Exit::Passed)
}
