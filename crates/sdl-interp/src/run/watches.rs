//! The conditions and samples that are tested at every instant, grouped by their code.

use sdl_sim::engine::{Datum, Map};

use super::tree::{TaskId, Tree};
use crate::bytecode::{FunctionId, Watch};
use crate::vm::stack::{Fiber, Stack};

#[derive(Clone, Default)]
pub struct Watches {
    /// By their tests, and in no order that matters: what they find is sorted by owner.
    pub groups: Map<FunctionId, Group>,
    /// Groups with rows that were added since the last test.
    pub fresh: Vec<FunctionId>,
    has_leavers: bool,
}

/// A row for each monitor or waiting task, and a column for each captured variable.
#[derive(Clone)]
pub struct Group {
    pub watch: Watch,
    /// Of the op that starts these.
    pub address: u32,
    /// `NONE` in a row that has left.
    pub owners: Vec<TaskId>,
    /// Of a `whenever`, what the last test found; of an `eventually`, the count of its deadline.
    pub notes: Vec<u64>,
    pub words: Vec<Vec<u64>>,
    pub data: Vec<Vec<Datum>>,
    /// The rows before this one have had their first test.
    pub tested: usize,
    has_leavers: bool,
}

impl Watches {
    pub fn add(&mut self, watch: &Watch, address: u32, owner: TaskId, note: u64, words: &[u64], data: Vec<Datum>) {
        let group = self.groups.entry(watch.test).or_insert_with(|| Group {
            watch: watch.clone(),
            address,
            owners: Vec::new(),
            notes: Vec::new(),
            words: vec![Vec::new(); words.len()],
            data: vec![Vec::new(); data.len()],
            tested: 0,
            has_leavers: false,
        });
        if group.tested == group.owners.len() {
            self.fresh.push(watch.test);
        }
        group.owners.push(owner);
        group.notes.push(note);
        group.words.iter_mut().zip(words).for_each(|(column, word)| column.push(*word));
        group.data.iter_mut().zip(data).for_each(|(column, datum)| column.push(datum));
    }

    /// Rows are removed only by [`tidy`](Self::tidy), so that their places hold during a round of tests.
    pub fn note_leaver(&mut self, test: FunctionId) {
        self.has_leavers = true;
        self.groups.get_mut(&test).into_iter().for_each(|group| group.has_leavers = true);
    }

    pub fn tidy(&mut self, tree: &Tree) {
        if std::mem::take(&mut self.has_leavers) {
            self.groups.values_mut().filter(|group| group.has_leavers).for_each(|group| group.tidy(tree));
            self.groups.retain(|_, group| !group.owners.is_empty());
        }
    }
}

impl Group {
    fn tidy(&mut self, tree: &Tree) {
        fn keep<T>(column: &mut Vec<T>, stays: &[bool]) {
            let mut stays = stays.iter();
            column.retain(|_| stays.next() == Some(&true));
        }
        let stays: Vec<_> =
            self.owners.iter().map(|&owner| tree.get(owner).is_some_and(|node| node.state.watch().is_some())).collect();
        self.tested = stays[..self.tested].iter().filter(|&&stays| stays).count();
        keep(&mut self.owners, &stays);
        keep(&mut self.notes, &stays);
        self.words.iter_mut().for_each(|column| keep(column, &stays));
        self.data.iter_mut().for_each(|column| keep(column, &stays));
        self.has_leavers = false;
    }

    /// Puts a row's captures into the first frame.
    #[inline]
    pub fn load(&self, row: usize, stack: &mut Stack) {
        stack.words[1..].iter_mut().zip(&self.words).for_each(|(register, column)| *register = column[row]);
        stack.data.iter_mut().zip(&self.data).for_each(|(register, column)| *register = column[row].clone());
    }

    /// The start of a block that has a row's captures.
    pub fn fiber(&self, row: usize, address: u32) -> Fiber {
        Fiber::new(
            address,
            self.words.iter().map(|column| column[row]),
            self.data.iter().map(|column| column[row].clone()).collect(),
        )
    }
}
