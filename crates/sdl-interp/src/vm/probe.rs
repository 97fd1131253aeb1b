//! Where a profiled run notes what it is doing, so that another thread can sample that.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sdl_sim::engine::{Map, TypeId};

/// What the run's thread is busy with.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Activity {
    Step(TypeId),
    System(&'static str),
    /// The tests and the bodies of all monitors that the op at this address has started.
    Monitor(u32),
    Tasks,
    /// The clock, the timers, and whatever the host does with events.
    #[default]
    Other,
}

#[derive(Default)]
pub struct Probe {
    /// The op that is running, or 0 if none is. It is apart from the notes, since a lock would cost more than an op.
    address: AtomicU32,
    notes: Mutex<Notes>,
}

#[derive(Clone, Default)]
pub struct Notes {
    current: Activity,
    pub activities: Map<Activity, Usage>,
    pub time_by_address: Map<u32, Duration>,
    /// How many lanes have dropped out of all batches.
    dropouts: u64,
}

/// What one activity has taken.
#[derive(Clone, Default)]
pub struct Usage {
    pub time: Duration,
    /// The steps of single objects, or the tests of single conditions.
    pub count: u64,
    /// How many of those have run in batches.
    pub batched: u64,
    /// How many lanes have dropped out of a batch at each address.
    pub dropouts: Map<u32, u64>,
    /// The most objects or monitors that there have been at once.
    pub most_at_once: usize,
}

impl Probe {
    /// Starts an activity that deals with `count` objects or conditions.
    #[cold]
    pub fn enter(&self, activity: Activity, count: usize) {
        let mut notes = self.notes();
        self.note_op(0);
        notes.current = activity;
        let usage = notes.usage();
        usage.count += count as u64;
        usage.most_at_once = usage.most_at_once.max(count);
    }

    #[inline(always)]
    pub fn note_op(&self, address: u32) {
        self.address.store(address, Relaxed);
    }

    #[cold]
    pub fn note_batched(&self, lanes: usize) {
        self.notes().usage().batched += lanes as u64;
    }

    pub fn note_dropouts(&self, address: u32, lanes: u64) {
        let mut notes = self.notes();
        notes.dropouts += lanes;
        *notes.usage().dropouts.entry(address).or_default() += lanes;
    }

    pub fn dropouts(&self) -> u64 {
        self.notes().dropouts
    }

    /// Charges the time since the last sample to whatever is running now.
    pub fn sample(&self, time: Duration) {
        let mut notes = self.notes();
        notes.usage().time += time;
        *notes.time_by_address.entry(self.address.load(Relaxed)).or_default() += time;
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Notes {
    fn usage(&mut self) -> &mut Usage {
        self.activities.entry(self.current).or_default()
    }
}
