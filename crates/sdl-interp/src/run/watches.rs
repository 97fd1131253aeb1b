//! The conditions and samples that are tested at every instant, grouped by their code.

use sdl_sim::engine::{Datum, Map};

use super::tree::{TaskId, Tree};
use crate::bytecode::{FunctionId, Watch};
use crate::vm::stack::{Fiber, Stack};

#[derive(Clone, Default)]
pub struct Watches {
    /// The groups by their test functions. Their order does not matter, since findings are sorted by owner.
    pub groups: Map<FunctionId, Group>,
    /// Groups with rows that were added since the last test.
    pub untested: Vec<FunctionId>,
    has_stale_rows: bool,
}

/// A row for each monitor or waiting task, and a column for each captured variable.
#[derive(Clone)]
pub struct Group {
    pub watch: Watch,
    /// The address of the op that starts these watches.
    pub address: u32,
    /// The monitor or task of each row, or `NONE` once a task has stopped waiting.
    pub owners: Vec<TaskId>,
    /// For a `whenever`, whether its condition held at the last test. For an `eventually`, the count of its deadline.
    pub states: Vec<u64>,
    pub words: Vec<Vec<u64>>,
    pub data: Vec<Vec<Datum>>,
    /// The rows before this one have had their first test.
    pub tested: usize,
    has_stale_rows: bool,
}

impl Watches {
    pub fn add(&mut self, watch: &Watch, address: u32, owner: TaskId, state: u64, words: &[u64], data: Vec<Datum>) {
        let group = self.groups.entry(watch.test).or_insert_with(|| Group {
            watch: watch.clone(),
            address,
            owners: Vec::new(),
            states: Vec::new(),
            words: vec![Vec::new(); words.len()],
            data: vec![Vec::new(); data.len()],
            tested: 0,
            has_stale_rows: false,
        });
        if group.tested == group.owners.len() {
            self.untested.push(watch.test);
        }
        group.owners.push(owner);
        group.states.push(state);
        for (column, &word) in group.words.iter_mut().zip(words) {
            column.push(word);
        }
        for (column, datum) in group.data.iter_mut().zip(data) {
            column.push(datum);
        }
    }

    /// Notes that a row of this group has ended. It is removed later, so that row numbers hold during a round of tests.
    pub fn mark_stale(&mut self, test: FunctionId) {
        self.has_stale_rows = true;
        if let Some(group) = self.groups.get_mut(&test) {
            group.has_stale_rows = true;
        }
    }

    pub fn remove_stale_rows(&mut self, tree: &Tree) {
        if std::mem::take(&mut self.has_stale_rows) {
            for group in self.groups.values_mut().filter(|group| group.has_stale_rows) {
                group.remove_stale_rows(tree);
            }
            self.groups.retain(|_, group| !group.owners.is_empty());
        }
    }
}

impl Group {
    fn remove_stale_rows(&mut self, tree: &Tree) {
        fn keep<T>(column: &mut Vec<T>, stays: &[bool]) {
            let mut stays = stays.iter();
            column.retain(|_| stays.next() == Some(&true));
        }
        let stays: Vec<_> =
            self.owners.iter().map(|&owner| tree.get(owner).is_some_and(|node| node.state.watch().is_some())).collect();
        self.tested = stays[..self.tested].iter().filter(|&&stays| stays).count();
        keep(&mut self.owners, &stays);
        keep(&mut self.states, &stays);
        for column in &mut self.words {
            keep(column, &stays);
        }
        for column in &mut self.data {
            keep(column, &stays);
        }
        self.has_stale_rows = false;
    }

    /// Puts a row's captures into the first frame.
    #[inline]
    pub fn load(&self, row: usize, stack: &mut Stack) {
        for (register, column) in stack.words[1..].iter_mut().zip(&self.words) {
            *register = column[row];
        }
        for (register, column) in stack.data.iter_mut().zip(&self.data) {
            *register = column[row].clone();
        }
    }

    /// Makes the fiber that starts the block at `address`, with a row's captures.
    pub fn fiber(&self, row: usize, address: u32) -> Fiber {
        Fiber::new(
            address,
            self.words.iter().map(|column| column[row]),
            self.data.iter().map(|column| column[row].clone()).collect(),
        )
    }
}
