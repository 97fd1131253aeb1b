//! How near each `expect` has come to failing. `measure.rs` takes the readings.
//!
//! A monitor ends as soon as its verdict is known, when its margin is still about zero. So each `always` and each
//! `eventually` also has a *gauge*, which goes on for as long as the monitor could have. A gauge is no task, and
//! changes nothing that a script can see.

use std::cmp::{max_by, min_by};

use sdl_sim::engine::{Datum, Map, Set};

use super::tree::{TaskId, Tree};
use crate::bytecode::{FunctionId, WatchKind};

/// Of one `expect`, at most this many gauges outlive their monitors, so that one in a loop does not slow the run down
/// more and more.
const MOST_LINGERING: usize = 100;

/// The margin of a failure by a tie, as in `5 > 5`. It makes every failure negative.
const FAILED_BY_A_TIE: f64 = -1e-300;

#[derive(Clone, Default)]
pub struct Margins {
    /// Nothing is measured unless the host has asked for it.
    pub(super) are_wanted: bool,
    /// The least margin so far of each `expect`, by the address of its op.
    least: Map<u32, f64>,
    /// By the same addresses.
    pub(super) groups: Map<u32, Gauges>,
    /// What has been cancelled since the last readings.
    cancelled: Set<TaskId>,
}

/// The code of one `expect`.
#[derive(Clone, Copy)]
pub struct Expectation {
    pub test: FunctionId,
    pub margin: FunctionId,
    pub address: u32,
}

/// The gauges of one `expect`, oldest first.
#[derive(Clone)]
pub struct Gauges {
    pub expectation: Expectation,
    pub kind: WatchKind,
    pub gauges: Vec<Gauge>,
}

#[derive(Clone)]
pub struct Gauge {
    /// The monitor, and then the tasks above it. Cancelling any of them ends the gauge.
    lineage: Vec<TaskId>,
    /// For an `eventually`, the count of its deadline.
    pub deadline: u64,
    pub words: Vec<u64>,
    pub data: Vec<Datum>,
    /// The least reading of an `always`, or the greatest of an `eventually`.
    pub margin: Option<f64>,
    /// Whether its condition can no longer be evaluated, as when an object in it has been destroyed.
    pub is_broken: bool,
}

impl Gauge {
    pub fn new(monitor: TaskId, deadline: u64, words: &[u64], data: Vec<Datum>, tree: &Tree) -> Self {
        let lineage = std::iter::successors(Some(monitor), |&task| tree.parent(task)).collect();
        Self { lineage, deadline, words: words.to_vec(), data, margin: None, is_broken: false }
    }

    pub fn take_in(&mut self, reading: f64, kind: &WatchKind) {
        let so_far = self.margin.unwrap_or(reading);
        let pick = if *kind == WatchKind::Always { min_by } else { max_by };
        self.margin = Some(pick(so_far, reading, f64::total_cmp));
    }

    /// An `eventually` that is still open has not failed, so it has no margin yet.
    fn result(&self, kind: &WatchKind) -> Option<f64> {
        self.margin.filter(|margin| *kind == WatchKind::Always || margin.is_sign_positive())
    }
}

impl Margins {
    pub(super) fn new(are_wanted: bool) -> Self {
        Self { are_wanted, ..Self::default() }
    }

    /// The margin of each `expect` that has one, by the address of its op.
    pub(super) fn by_expectation(&self) -> Map<u32, f64> {
        let mut least = self.least.clone();
        for (&address, group) in &self.groups {
            for margin in group.gauges.iter().filter_map(|gauge| gauge.result(&group.kind)) {
                lower(&mut least, address, margin);
            }
        }
        for margin in least.values_mut().filter(|margin| margin.is_sign_negative()) {
            *margin = margin.min(FAILED_BY_A_TIE);
        }
        least.sort_keys();
        least
    }

    pub(super) fn note(&mut self, address: u32, margin: f64) {
        lower(&mut self.least, address, margin);
    }

    pub(super) fn add(&mut self, expectation: Expectation, kind: &WatchKind, gauge: Gauge) {
        let new_group = || Gauges { expectation, kind: kind.clone(), gauges: Vec::new() };
        self.groups.entry(expectation.address).or_insert_with(new_group).gauges.push(gauge);
    }

    #[inline]
    pub(super) fn note_cancelled(&mut self, task: TaskId) {
        if !self.groups.is_empty() {
            self.cancelled.insert(task);
        }
    }

    /// Notes that a monitor has failed. Its gauge may be cancelled before it sees that, as when a race ends.
    pub(super) fn note_failure(&mut self, address: u32) {
        if self.are_wanted {
            self.note(address, -0.0);
        }
    }

    /// Ends the gauges that have been cancelled or have nothing left to measure, and those of `eventually`s whose
    /// deadlines are before the count `next`.
    pub(super) fn end_gauges(&mut self, next: u64, tree: &Tree) {
        for (&address, Gauges { kind, gauges, .. }) in &mut self.groups {
            let mut lingering = 0;
            gauges.retain(|gauge| {
                let is_cancelled =
                    !self.cancelled.is_empty() && gauge.lineage.iter().any(|task| self.cancelled.contains(task));
                let is_due = *kind != WatchKind::Always && (gauge.deadline < next || next == u64::MAX);
                let is_lingering = !tree.exists(gauge.lineage[0]);
                lingering += usize::from(is_lingering);
                let goes_on = !is_lingering || lingering <= MOST_LINGERING;
                if goes_on && !is_cancelled && !is_due && !gauge.is_broken {
                    return true;
                }
                let result = if is_due && !is_cancelled { gauge.margin } else { gauge.result(kind) };
                if let Some(margin) = result {
                    lower(&mut self.least, address, margin);
                }
                false
            });
        }
        self.groups.retain(|_, group| !group.gauges.is_empty());
        self.cancelled.clear();
    }

    pub(super) fn gauges(&self) -> impl Iterator<Item = &Gauge> {
        self.groups.values().flat_map(|group| &group.gauges)
    }
}

fn lower(least: &mut Map<u32, f64>, address: u32, margin: f64) {
    let so_far = least.entry(address).or_insert(margin);
    *so_far = min_by(*so_far, margin, f64::total_cmp);
}
