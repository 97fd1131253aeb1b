//! What the summary says of samples: how many draws were discarded, and what share has failed.

use sdl::Verdict;
use sdl::sweep::{Row, Sweep};
use sdl_outputs::internal::{FailureShare, FailureShares, senseless_point};

use super::Options;
use crate::console;

/// The summary has a line for each point of a grid, and more would bury the rest of it.
const MOST_POINTS: u64 = 50;

pub struct Sampling<'a> {
    sweep: &'a Sweep,
    has_warned: bool,
    discarded_draws: u64,
    shares: Option<FailureShares<'a>>,
    /// Why no share is given, although there are samples.
    obstacle: Option<String>,
    seeds: u64,
}

impl<'a> Sampling<'a> {
    pub fn new(options: &Options, sweep: &'a Sweep) -> Self {
        let shares = FailureShares::new(sweep);
        let obstacle = match &shares {
            Some(shares) if shares.point_count() > MOST_POINTS => {
                Some(format!("each point of the grid has its own, and there are more than {MOST_POINTS}"))
            }
            Some(_) if options.seeds > 1 && options.shard.stride > 1 => {
                Some("a shard has only some of each sample's seeds".into())
            }
            _ => None,
        };
        Self {
            sweep,
            has_warned: false,
            discarded_draws: 0,
            shares: shares.filter(|_| obstacle.is_none()),
            obstacle,
            seeds: options.seeds,
        }
    }

    pub fn add(&mut self, index: u64, verdict: Verdict, discarded_draws: u64) {
        self.discarded_draws += discarded_draws;
        if let Some(shares) = &mut self.shares {
            shares.add(index, verdict);
        }
    }

    /// Warns of the first point of the grid that accepts no draw. The table shows any others.
    pub fn warn_of(&mut self, row: &Row) {
        if !self.has_warned
            && let Some(warning) = senseless_point(self.sweep, row)
        {
            console::warn(format_args!("{warning}"));
            self.has_warned = true;
        }
    }

    pub fn tell(&self) {
        match self.discarded_draws {
            0 => {}
            1 => console::tell("1 draw was discarded and drawn again"),
            count => console::tell(format_args!("{count} draws were discarded and drawn again")),
        }
        if let Some(obstacle) = &self.obstacle {
            console::tell(format_args!("no share of failures is given: {obstacle}"));
        }
        for share in self.shares.iter().flat_map(FailureShares::shares) {
            console::tell(sdl::printable(&self.describe(share)));
        }
    }

    fn describe(&self, share: &FailureShare) -> String {
        let values: Vec<_> = share.point.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let point = if values.is_empty() { String::new() } else { format!("at {}: ", values.join(", ")) };
        let seeds = if self.seeds > 1 { format!(" with any of {} seeds", self.seeds) } else { String::new() };
        let [low, high] = share.interval().map(percent);
        let FailureShare { failed, samples, .. } = share;
        let share = percent(share.share());
        format!(
            "{point}{failed} of {samples} samples failed or had an error{seeds}: {share} (95% interval {low} to {high})"
        )
    }
}

/// It has as many decimals as it takes to tell a rare failure from none, and a rare pass from none.
fn percent(share: f64) -> String {
    let mut from_the_end = 100.0 * share.min(1.0 - share);
    let mut decimals = 1;
    while from_the_end > 0.0 && from_the_end < 1.0 {
        from_the_end *= 10.0;
        decimals += 1;
    }
    format!("{:.decimals$}%", 100.0 * share)
}
