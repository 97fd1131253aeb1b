//! `sdl sweep`.

mod collector;
mod options;
mod resume;
mod sampling;
mod vary;

use std::ops::ControlFlow;

use sdl::sweep::Sweep;
use sdl::{Error, Format};
use sdl_outputs::internal::use_unit_of;

use crate::outputs::Outputs;
use crate::signals::{self, Signals};
use crate::{Exit, console};
use collector::Collector;
pub use options::Options;
use options::Shard;
use vary::Vary;
pub use vary::add_variation;

/// How an error calls it, if an output would replace it.
const VARIATION_FILE: &str = "a variation file that it reads";

pub fn sweep(options: &Options) -> Result<Exit, Error> {
    let outputs = Outputs::default();
    let result = check_and_run(options, &outputs);
    if let Err(refusal) = &result
        && let Some(path) = &options.junit
    {
        outputs.record_refusal(path, Format::Junit, &options.file.to_string_lossy(), refusal);
    }
    result
}

fn check_and_run(options: &Options, outputs: &Outputs) -> Result<Exit, Error> {
    let engine = options.trust.engine();
    let (program, variation) = crate::compile_with_variation(&engine, &options.file)?;
    let settings = options.inputs.settings(&program)?;
    console::report_each(&program.warnings(&settings));
    let mut sweep = Sweep::new(&program, settings);
    for set in &options.inputs.params.set {
        use_unit_of(&mut sweep, &set.name, &set.value);
    }
    if let Some(variation) = &variation {
        outputs.protect(&options.file, VARIATION_FILE);
        sweep = add_variation(sweep, &program, variation)?;
    }
    for vary in &options.vary {
        sweep = match vary {
            Vary::Values(axis) => vary::add_axis(sweep, &program, axis)?,
            Vary::Cases(path) => {
                outputs.protect(path, "a table of cases that it reads");
                vary::add_cases(sweep, &program, path, options.inputs.seed.is_some())?
            }
            Vary::File(path) => {
                outputs.protect(path, VARIATION_FILE);
                add_variation(sweep, &program, &vary::read_variation(&engine, path)?)?
            }
        };
    }
    let sweep = complete_plan(sweep, options)?;
    signals::cancel_on(Signals::All, sweep.canceller());
    let mut collector = match Collector::new(options, outputs, &program, &sweep) {
        Err(_) if signals::is_interrupted() => return Ok(Exit::Interrupted),
        collector => collector?,
    };
    let kept_rows = collector.row_count();

    let Shard { first_row, stride } = options.shard;
    let row_count = sweep.count().saturating_sub(first_row).div_ceil(stride as u64);
    let template = "{wide_bar} {pos}/{len} rows, {eta} left";
    let progress = if options.quiet { None } else { console::progress(Some(row_count - kept_rows), template) };
    let take = |row| {
        collector.add(&row);
        if let Some(progress) = progress {
            progress.inc(1);
        }
        if collector.wants_more() {
            return ControlFlow::Continue(());
        }
        sweep.canceller().cancel();
        ControlFlow::Break(())
    };
    if options.falsify.is_some() {
        let found = sweep.search(options.job_count(), take)?;
        console::end_progress();
        return Ok(collector.finish_search(&found));
    }
    let result = sweep.run(options.shard.rows(&sweep).skip(kept_rows as usize), options.job_count(), take);
    console::end_progress();
    Ok(collector.finish(row_count, result.err()))
}

/// Adds what is done at each point of the grid.
fn complete_plan(mut sweep: Sweep, options: &Options) -> Result<Sweep, Error> {
    if let Some(name) = &options.boundary {
        sweep = sweep.boundary(name)?;
    }
    if let Some(count) = options.samples {
        sweep = sweep.samples(count)?;
    }
    sweep = sweep.seeds(options.seeds)?;
    if let Some(most_runs) = options.falsify {
        sweep = sweep.falsify(most_runs)?;
    }
    sweep.check()?;
    Ok(if options.log.is_some() { sweep.keep_logs() } else { sweep })
}
