//! The flags of `sdl sweep`.

use std::path::{Path, PathBuf};

use sdl::sweep::{Row, Sweep};
use sdl_outputs::internal::constant_for;

use super::vary::Vary;
use crate::Trust;
use crate::inputs::{Assignment, Inputs};
use crate::outputs::names_a_file;

#[derive(clap::Args)]
pub struct Options {
    /// The scenario, or an OpenSCENARIO variation file that names one
    pub file: PathBuf,
    /// Take a `param` through `LO..HI:COUNT`, both ends included, or through `A,B,C`; `@FILE.csv` takes a case from
    /// each row, and `@FILE.xosc` the values of a variation file; several make a grid
    #[arg(long, value_name = "NAME=VALUES", value_parser = Vary::parse)]
    pub vary: Vec<Vary>,
    /// Draw this many random samples from the domains of the other `param`s; a discarded one is drawn again
    #[arg(long, value_name = "N")]
    pub samples: Option<u64>,
    /// Run each row with this many seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seeds: u64,
    /// Bisect this `param`'s domain in each row, for the last value that passes
    #[arg(long, value_name = "NAME")]
    pub boundary: Option<String>,
    /// Search the domains of the `param`s for a failure, with at most this many runs, and print the simplest
    #[arg(long, value_name = "N", conflicts_with_all = ["vary", "samples", "seeds", "boundary", "shard", "resume"])]
    pub falsify: Option<u64>,
    /// Run this many rows at once, which changes no result; by default one for each core
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Run only every Nth row, from the Ith on: 1/4 to 4/4 make the whole
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    pub shard: Shard,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write the table to this file, in place of standard output
    #[arg(long, value_name = "FILE.csv")]
    pub csv: Option<PathBuf>,
    /// Keep the rows that the `--csv` file has from an interrupted sweep, and add the rest
    #[arg(long)]
    pub resume: bool,
    /// Write each `log` table of all the runs to DIR/TABLE.csv
    #[arg(long, value_name = "DIR")]
    pub log: Option<PathBuf>,
    /// Write a test case for each row, as JUnit's XML
    #[arg(long, value_name = "FILE.xml")]
    pub junit: Option<PathBuf>,
    /// Write a page that plots the verdicts and the records
    #[arg(long, value_name = "FILE.html")]
    pub html: Option<PathBuf>,
    /// Leave out the progress, the commands that repeat failing rows, and the summary
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub trust: Trust,
}

/// The rows that one process runs.
#[derive(Clone, Copy)]
pub struct Shard {
    /// Counted from 0.
    pub first_row: u64,
    pub stride: usize,
}

impl Shard {
    pub fn rows(self, sweep: &Sweep) -> impl Iterator<Item = u64> + use<> {
        (self.first_row..sweep.count()).step_by(self.stride)
    }
}

impl Options {
    pub fn job_count(&self) -> usize {
        match self.jobs {
            Some(jobs) => jobs.into(),
            None => std::thread::available_parallelism().map_or(1, usize::from),
        }
    }

    pub fn writes_files(&self) -> bool {
        [&self.csv, &self.junit, &self.html, &self.log].into_iter().filter_map(Option::as_deref).any(names_a_file)
    }

    /// The `sdl run` that repeats a row, quoted for a POSIX shell.
    pub fn command_for(&self, sweep: &Sweep, scenario: &Path, row: &Row) -> String {
        let mut words = vec![scenario.display().to_string()];
        for Assignment { name, value } in &self.inputs.params.set {
            words.extend(["--set".into(), format!("{name}={value}")]);
        }
        for (name, value) in row.params.iter() {
            words.extend(["--set".into(), format!("{name}={}", constant_for(sweep, name, value))]);
        }
        if let Some(until) = &self.inputs.until {
            words.extend(["--until".into(), until.clone()]);
        }
        if let Some(step) = &self.inputs.step {
            words.extend(["--step".into(), step.clone()]);
        }
        words.extend(["--seed".into(), row.seed.to_string()]);
        if self.trust.sandbox {
            words.push("--sandbox".into());
        }
        let quoted = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        // The library starts new quotes before each `^`, which matters only at the start of a line.
        let is_one_line = !quoted.contains('\n');
        format!("sdl run {}", if is_one_line { quoted.replace("''^", "^") } else { quoted })
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let number = |digits: &str| digits.trim().parse::<usize>().ok();
    if let Some((own, all)) = text.split_once('/')
        && let Some(own) = number(own)
        && let Some(all) = number(all)
        && (1..=all).contains(&own)
    {
        return Ok(Shard { first_row: own as u64 - 1, stride: all });
    }
    Err("expected I/N with I from 1 to N, as in 1/4")
}
