//! The timer queue, which holds the waiting tasks so that they cost nothing until they are due.

use std::collections::BTreeMap;

/// How far ahead the wheel reaches. Most waits are shorter, and are then queued with no search.
const WHEEL_STEPS: u64 = 256;

/// A timing wheel. It holds each entry until the clock's count of steps reaches the one at which that entry is due.
#[derive(Clone, Default)]
pub struct Timers {
    /// The entries that are due within [`WHEEL_STEPS`], each in the slot of its count modulo that.
    wheel: Vec<Vec<u64>>,
    /// All other entries, by their count.
    later: BTreeMap<u64, Vec<u64>>,
    queued: usize,
    /// No entry of the wheel is due after this count. With a tiny step it is mostly empty, and need not be searched.
    wheel_end: u64,
    /// An empty list, whose allocation the next slot to be filled reuses.
    spare: Vec<u64>,
}

impl Timers {
    /// Adds an entry. `due` must be after `now`.
    #[inline(always)]
    pub fn add(&mut self, now: u64, due: u64, entry: u64) {
        self.queued += 1;
        match self.wheel.get_mut((due % WHEEL_STEPS) as usize) {
            Some(slot) if due - now < WHEEL_STEPS && slot.capacity() > 0 => slot.push(entry),
            _ => self.list_for(now, due).push(entry),
        }
    }

    /// The slow path of [`add`](Self::add), for an entry that is far off or is the first in its slot.
    fn list_for(&mut self, now: u64, due: u64) -> &mut Vec<u64> {
        if due - now >= WHEEL_STEPS {
            return self.later.entry(due).or_default();
        }
        self.wheel_end = self.wheel_end.max(due);
        self.wheel.resize(WHEEL_STEPS as usize, Vec::new());
        let slot = &mut self.wheel[(due % WHEEL_STEPS) as usize];
        *slot = std::mem::take(&mut self.spare);
        slot
    }

    /// The first count after `now` at which something is due.
    pub fn next_due(&self, now: u64) -> Option<u64> {
        let first_later = self.later.keys().next().copied();
        let end = self.wheel_end.saturating_add(1).min(first_later.unwrap_or(u64::MAX));
        let is_due = |count: &u64| self.wheel.get((count % WHEEL_STEPS) as usize).is_some_and(|slot| !slot.is_empty());
        (now + 1..end).find(is_due).or(first_later)
    }

    /// Replaces the contents of `due` by the entries for `now`, in ascending order.
    pub fn take_due(&mut self, now: u64, due: &mut Vec<u64>) {
        due.clear();
        if let Some(slot) = self.wheel.get_mut((now % WHEEL_STEPS) as usize).filter(|slot| slot.capacity() > 0) {
            // The list is taken out whole. If it were drained, each slot would come to keep as much memory as the fullest.
            self.spare = std::mem::replace(due, std::mem::take(slot));
        }
        if let Some(entry) = self.later.first_entry().filter(|entry| *entry.key() == now) {
            due.extend(entry.remove());
        }
        self.queued -= due.len();
        // The entries of each earlier instant are in order already, and a merge sort makes use of that.
        due.sort();
    }

    pub fn queued(&self) -> usize {
        self.queued
    }

    pub fn retain(&mut self, keep: impl Fn(u64) -> bool) {
        self.queued = 0;
        for entries in self.wheel.iter_mut().chain(self.later.values_mut()) {
            entries.retain(|&entry| keep(entry));
            self.queued += entries.len();
            // The clock may jump over an empty slot, whose next entry must then take the slow path.
            if entries.is_empty() {
                *entries = Vec::new();
            }
        }
        self.later.retain(|_, entries| !entries.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::Timers;

    #[test]
    fn a_slot_that_was_emptied_is_found_on_its_next_lap() {
        let mut timers = Timers::default();
        timers.add(0, 10, 1);
        timers.retain(|_| false);
        timers.add(200, 266, 2);
        assert_eq!(timers.next_due(200), Some(266));
    }

    #[test]
    fn near_and_far_entries_come_due_together_and_in_order() {
        let mut timers = Timers::default();
        let mut due = Vec::new();
        timers.add(0, 300, 7);
        timers.add(0, 100, 1);
        assert_eq!(timers.next_due(0), Some(100));
        timers.take_due(100, &mut due);
        assert_eq!(due, [1]);
        timers.add(100, 300, 9);
        timers.add(100, 300, 2);
        assert_eq!(timers.next_due(100), Some(300));
        timers.take_due(300, &mut due);
        assert_eq!(due, [2, 7, 9]);
        assert_eq!((timers.next_due(300), timers.queued()), (None, 0));
    }
}
