//! The tasks that can run in this instant, lowest number first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use sdl_sim::engine::Timers;

use super::tree::TaskId;

/// A priority queue. Sleepers wake in order and new tasks have the highest numbers, so nearly all tasks go through a
/// sorted list, and only the few others need a heap.
#[derive(Clone, Default)]
pub struct Ready {
    sorted: Vec<u64>,
    next: usize,
    others: BinaryHeap<Reverse<u64>>,
    /// The tasks that were woken too late for their instant, and run in the next.
    held: Vec<TaskId>,
}

impl Ready {
    /// Starts an instant, with the sleepers that are due and the tasks that were held over.
    pub fn wake(&mut self, sleepers: &mut Timers, now: u64) {
        sleepers.take_due(now, &mut self.sorted);
        self.next = 0;
        self.others.extend(self.held.drain(..).map(|task| Reverse(task.0)));
    }

    pub fn push(&mut self, task: TaskId) {
        if self.next == self.sorted.len() {
            self.sorted.clear();
            self.next = 0;
        }
        if self.sorted.last().is_none_or(|&last| last < task.0) {
            self.sorted.push(task.0)
        } else {
            self.others.push(Reverse(task.0))
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<TaskId> {
        match self.sorted.get(self.next) {
            Some(&first) if self.others.peek().is_none_or(|other| first < other.0) => {
                self.next += 1;
                Some(TaskId(first))
            }
            _ => self.others.pop().map(|other| TaskId(other.0)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.next == self.sorted.len() && self.others.is_empty()
    }

    /// Holds the tasks that are still ready over to the next instant.
    pub fn hold(&mut self) {
        while let Some(task) = self.pop() {
            self.held.push(task);
        }
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }
}
