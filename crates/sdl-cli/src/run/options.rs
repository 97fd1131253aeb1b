//! The flags of `sdl run`.

use std::path::{Path, PathBuf};

use sdl::Format;

use super::network::Addresses;
use crate::Trust;
use crate::inputs::Inputs;
use crate::outputs::names_a_file;
use crate::session::WithNoReader;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("script").required(true))]
pub struct Options {
    /// The scenario; `-` reads standard input
    #[arg(group = "script")]
    pub file: Option<PathBuf>,
    /// Run this text in place of a file
    #[arg(short = 'e', value_name = "TEXT", group = "script", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Carry on from the end of a journal, in place of a file
    #[arg(long, value_name = "FILE.json", group = "script", conflicts_with_all = ["set", "step", "seed"])]
    pub resume: Option<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Step the objects on this many threads, which changes no result
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub threads: usize,
    /// Keep to the wall clock, or go FACTOR times as fast as it
    #[arg(long, value_name = "FACTOR", num_args = 0..=1, default_missing_value = "1", value_parser = factor)]
    pub realtime: Option<f64>,
    /// Leave out the progress and the closing summary
    #[arg(long, short)]
    pub quiet: bool,
    /// Print a hash of the objects' whole history, which is equal for equal inputs
    #[arg(long)]
    pub digest: bool,
    /// End with where the time went, and with what kept objects out of batches; steps on one thread
    #[arg(long)]
    pub profile: bool,
    /// Write a page in which to watch the run
    #[arg(long, value_name = "FILE.html")]
    pub html: Option<PathBuf>,
    /// Write every event and every change of a field, as JSON Lines
    #[arg(long, value_name = "FILE.jsonl")]
    pub trace: Option<PathBuf>,
    /// Write the series of the `record`s
    #[arg(long, value_name = "FILE.csv")]
    pub csv: Option<PathBuf>,
    /// Write each `log` table to DIR/TABLE.csv
    #[arg(long, value_name = "DIR")]
    pub log: Option<PathBuf>,
    /// Write the verdict, the statistics and the diagnostics, as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Write the verdict as JUnit's XML
    #[arg(long, value_name = "FILE.xml")]
    pub junit: Option<PathBuf>,
    /// Write the objects at the end as a script: the order of battle
    #[arg(long, value_name = "FILE.sdl")]
    pub save: Option<PathBuf>,
    /// Write all that `sdl replay` and `--resume` need to rebuild the run
    #[arg(long, value_name = "FILE.json")]
    pub journal: Option<PathBuf>,
    #[command(flatten)]
    pub network: Addresses,
    #[command(flatten)]
    pub trust: Trust,
}

impl Options {
    /// The data files that are asked for, each with its format.
    pub fn data_files(&self) -> impl Iterator<Item = (Format, &Path)> {
        let flags = [
            (Format::Page, &self.html),
            (Format::Trace, &self.trace),
            (Format::Records, &self.csv),
            (Format::Report, &self.report),
            (Format::Junit, &self.junit),
        ];
        flags.into_iter().filter_map(|(format, path)| Some((format, path.as_deref()?)))
    }

    pub fn with_no_reader(&self) -> WithNoReader {
        let mut paths: Vec<&Path> = self.data_files().map(|(_, path)| path).collect();
        paths.extend([&self.log, &self.save, &self.journal].into_iter().filter_map(Option::as_deref));
        if paths.into_iter().any(names_a_file) { WithNoReader::GoOn } else { WithNoReader::Stop }
    }

    /// How many times as fast as the wall clock the run goes, unless it goes as fast as it can.
    pub fn realtime_factor(&self) -> Option<f64> {
        // The other applications on a network keep to the wall clock.
        if self.realtime.is_none() && self.network.are_given() { Some(1.0) } else { self.realtime }
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(factor) if factor > 0.0 && factor.is_finite() => Ok(factor),
        _ => Err("expected a number above 0; with no factor, put `--realtime` after the file"),
    }
}
