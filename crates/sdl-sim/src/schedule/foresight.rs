//! Finds out how long some code will go on giving the same result, if nothing but the clock changes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};

/// It is filled through a shared clock, which threads may hold, so its numbers are atomic.
#[derive(Debug)]
pub struct Foresight {
    /// How often the time has been read, less the reads that have only been compared with a moment.
    unexplained_reads: AtomicI64,
    /// The first count at which one of those comparisons may come out otherwise.
    next_change: AtomicU64,
}

impl Default for Foresight {
    fn default() -> Self {
        Self { unexplained_reads: AtomicI64::new(0), next_change: AtomicU64::new(u64::MAX) }
    }
}

impl Foresight {
    pub(super) fn note_read(&self) {
        self.unexplained_reads.fetch_add(1, Relaxed);
    }

    pub(super) fn note_comparison(&self, next_change: u64) {
        self.unexplained_reads.fetch_sub(1, Relaxed);
        self.next_change.fetch_min(next_change, Relaxed);
    }

    /// `None` if the result may be another at any step.
    pub fn next_change(&self) -> Option<u64> {
        (self.unexplained_reads.load(Relaxed) == 0).then(|| self.next_change.load(Relaxed))
    }
}
