//! `--resume`: goes on with the table that an interrupted sweep has left.

use std::fs::{File, TryLockError};
use std::path::Path;

use sdl::sweep::{Sweep, Table};
use sdl::{Error, Fault};
use sdl_outputs::internal::{KeptRow, continue_table, read_kept_rows};

use super::Options;
use crate::console;
use crate::outputs::{Kind, Outputs, names_a_file};

/// Hands the rows that the file already has to `take`, and gives the table that adds the rest.
pub fn open_table<'a>(
    options: &Options,
    outputs: &Outputs,
    sweep: &'a Sweep,
    take: impl FnMut(KeptRow),
) -> Result<Table<'a>, Error> {
    refuse_partial_outputs(options)?;
    let is_a_device = |path: &Path| !names_a_file(path) || (path.exists() && !path.is_file());
    let Some(path) = options.csv.as_deref().filter(|path| !is_a_device(path)) else {
        return Err(Fault::from("`--resume` needs the file that it is to finish, as in `--csv table.csv`").into());
    };
    outputs.claim(path, Kind::Other)?;
    let cannot_write = |error| Fault::from(format!("cannot write `{}`: {error}", path.display()));
    let file = File::options().append(true).create(true).open(path).map_err(cannot_write)?;
    // Some network file systems have no locks, which is no reason to refuse. On Windows a lock would keep readers out.
    if cfg!(unix)
        && let Err(TryLockError::WouldBlock) = file.try_lock()
    {
        return Err(Fault::from(format!("another sweep is still writing `{}`", path.display())).into());
    }

    let kept = read_kept_rows(sweep, path, options.shard.rows(sweep), options.job_count(), take)?;
    if kept.rows > 0 && !options.quiet {
        let rows = if kept.rows == 1 { "row" } else { "rows" };
        console::tell(format_args!("keeping {} {rows}, with {} checked by a new run", kept.rows, kept.repeated));
    }
    Ok(continue_table(sweep, file, &kept).map_err(cannot_write)?)
}

/// They are refused also when there is no row to keep yet, so that a job does not fail only at its second start.
fn refuse_partial_outputs(options: &Options) -> Result<(), Error> {
    for (flag, path) in [("--junit", &options.junit), ("--html", &options.html), ("--log", &options.log)] {
        if path.is_some() {
            return Err(Fault::from(format!("`{flag}` cannot go with `--resume`, since it would lack the kept rows"))
                .hint(format!("leave out `{flag}`, or leave out `--resume` to run every row"))
                .into());
        }
    }
    Ok(())
}
