//! What a run leaves behind: its data files and its page. And sweeps, which are many runs with a table of results.
//!
//! Each writer uses only what any subscriber can. This crate is internal and may change in any release. Hosts depend
//! on `sdl-lang`, which exports its API.

extern crate sdl_host as sdl;

#[cfg(feature = "sweep")]
pub mod internal;
mod junit;
#[cfg(feature = "viewer")]
mod page;
mod records;
mod report;
#[cfg(feature = "sweep")]
pub mod sweep;
mod trace;
#[cfg(any(feature = "sweep", feature = "viewer"))]
#[cfg_attr(not(feature = "sweep"), expect(dead_code))]
mod units;

use std::io::Write;

use sdl::{Error, FileFormat, Run, Writer};

type Sink = Box<dyn Write + Send>;

/// A kind of file that a run can write. `docs/outputs.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// JSON Lines: every event, and every change of a field.
    Trace,
    /// CSV: a row for each instant, and a column for each `record`.
    Records,
    /// JSON: the verdict, the statistics and the diagnostics.
    Report,
    /// JUnit's XML, with the run as one test case.
    Junit,
    /// The viewer: one HTML file that works offline.
    #[cfg(feature = "viewer")]
    Page,
}

impl FileFormat for Format {
    fn writer(self, to: Sink, run: &Run) -> Box<dyn Writer> {
        match self {
            Self::Trace => Box::new(trace::Trace::new(to, run)),
            Self::Records => Box::new(records::Records::new(to, run)),
            Self::Report => Box::new(report::Report::json(to)),
            Self::Junit => Box::new(report::Report::junit(to)),
            #[cfg(feature = "viewer")]
            Self::Page => Box::new(page::Page::new(to, run)),
        }
    }
}

impl Format {
    /// Whether such a file of this run can hold anything. The records need a `record`, or `output_times`.
    pub fn has_contents_for(self, run: &Run) -> bool {
        self != Self::Records || records::has_series(run)
    }

    /// The report or the JUnit file of a scenario that an error has kept from running.
    ///
    /// It takes the place of the last run's, which would else still say that all is well.
    pub fn of_refusal(self, error: &Error, script: &str) -> Option<String> {
        match self {
            Self::Report => Some(report::refusal_as_json(error, script)),
            Self::Junit => report::refusal_as_junit(error, script),
            _ => None,
        }
    }
}
