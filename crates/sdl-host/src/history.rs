//! The inputs that a run has had, and the checkpoints that spare a rewind from going through them all.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sdl_interp::{Machine, Moment};
use serde::{Deserialize, Serialize};

use crate::files::Text;
use crate::stored::Stored;

/// Each is a whole copy of the run, so this bounds their memory.
const MOST_CHECKPOINTS: usize = 12;

/// The work that is worth a checkpoint. The wall clock decides only when they are taken, which changes no result.
const SHORTEST_GAP: Duration = Duration::from_millis(50);

/// Copying takes at most one part in this many of the time.
const WORK_PER_COPY: u32 = 20;

#[derive(Clone)]
pub struct History {
    pub entries: Vec<Arc<Entry>>,
    /// Where Ctrl-C has stopped a task.
    pub interruptions: Vec<Moment>,
    /// Oldest first, each with the number of entries that it has had. The first is from before the instant at 0 s.
    checkpoints: Vec<(Arc<Machine>, usize)>,
    next_checkpoint: Instant,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The count of its instant.
    pub step: u64,
    pub input: Input,
    /// Whether the run had ended, so that nothing went on from it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_after_end: bool,
}

/// Objects and tasks go by their numbers, which a replay gives them again.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Input {
    Text(Text),
    /// Text for an interactive run.
    Line(Text),
    Create {
        type_name: String,
        params: Vec<(String, Stored)>,
    },
    Set {
        object: u64,
        field: String,
        value: Stored,
    },
    Destroy {
        object: u64,
    },
    FinishAction {
        task: u64,
        result: Stored,
    },
    Cancel {
        task: u64,
    },
    Interactive(bool),
    Message {
        channel: String,
        #[serde(with = "hex")]
        bytes: Vec<u8>,
    },
    /// How version 1 of the journal holds a message of the channel `dis`.
    Dis(#[serde(with = "hex")] Vec<u8>),
}

/// How far a run has got. Unlike a time, it tells the inputs of one instant apart.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Mark {
    pub(crate) step: u64,
    /// How many inputs the run has had.
    pub inputs: usize,
    pub(crate) interruptions: usize,
}

impl History {
    pub fn new(start: &Machine) -> Self {
        let checkpoints = vec![(Arc::new(start.clone()), 0)];
        Self { entries: Vec::new(), interruptions: Vec::new(), checkpoints, next_checkpoint: Instant::now() }
    }

    pub fn add(&mut self, machine: &Machine, input: Input) {
        let (step, is_after_end) = (machine.world().clock.count(), machine.ending().is_some());
        self.entries.push(Arc::new(Entry { step, input, is_after_end }));
    }

    pub fn began_interactive(&self) -> bool {
        self.checkpoints[0].0.is_interactive()
    }

    /// `machine` has had all the inputs so far, and is about to leave its instant.
    pub fn checkpoint_if_due(&mut self, machine: &Machine) {
        let started = Instant::now();
        if started < self.next_checkpoint {
            return;
        }
        if self.checkpoints.len() == MOST_CHECKPOINTS {
            self.thin_out(machine.world().clock.count());
        }
        self.checkpoints.push((Arc::new(machine.clone()), self.entries.len()));
        self.next_checkpoint = Instant::now() + SHORTEST_GAP.max(started.elapsed() * WORK_PER_COPY);
    }

    /// Drops the one that leaves the smallest gap for its age, so that gaps grow with age.
    fn thin_out(&mut self, now: u64) {
        let count = |index: usize| self.checkpoints[index].0.world().clock.count();
        let loss = |index: usize| (count(index + 1) - count(index - 1)) as f64 / (now - count(index) + 1) as f64;
        if let Some(least) = (1..self.checkpoints.len() - 1).min_by(|&a, &b| loss(a).total_cmp(&loss(b))) {
            self.checkpoints.remove(least);
        }
    }

    /// The end of the instant with this count.
    pub fn end_of(&self, step: u64) -> Mark {
        let inputs = self.entries.partition_point(|entry| entry.step <= step);
        let interruptions = self.interruptions.partition_point(|moment| moment.0 <= step);
        Mark { step, inputs, interruptions }
    }

    /// Forgets all after a mark. Gives the newest state up to it, and the inputs that the state has yet to have.
    pub fn cut_after(&mut self, mark: Mark) -> (Machine, Vec<Arc<Entry>>) {
        self.entries.truncate(mark.inputs);
        self.interruptions.truncate(mark.interruptions);
        self.checkpoints.retain(|(machine, had)| machine.world().clock.count() <= mark.step && *had <= mark.inputs);
        let (machine, had) = self.checkpoints.last().expect("the first checkpoint is at 0 s");
        (Machine::clone(machine), self.entries.split_off(*had))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_are_bounded_and_thin_out_with_age() {
        let mut run = crate::Engine::new().compile("", "").unwrap().prepare(crate::Settings::default()).unwrap();
        let mut history = History::new(&run.machine);
        for _ in 0..2000 {
            run.advance_steps(1).unwrap();
            history.next_checkpoint = Instant::now();
            history.checkpoint_if_due(&run.machine);
        }
        let counts: Vec<_> = history.checkpoints.iter().map(|(machine, _)| machine.world().clock.count()).collect();
        assert_eq!((counts.len(), counts[0], counts[MOST_CHECKPOINTS - 1]), (MOST_CHECKPOINTS, 0, 2000));
        assert!(counts.iter().filter(|&&count| count > 1900).count() >= 5, "{counts:?}");
        assert!(counts.iter().any(|count| (500..1700).contains(count)), "{counts:?}");
    }
}
