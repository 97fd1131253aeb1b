//! A list that is cheap to copy and then to change.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

const CHUNK: usize = 128;

/// A change copies only the chunk that it is in.
#[derive(Clone, Debug)]
pub struct SharedList<T> {
    /// All but the last are full.
    chunks: Vec<Arc<Vec<T>>>,
    len: usize,
}

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), len: 0 }
    }
}

impl<T: Clone> SharedList<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, item: T) {
        if self.len.is_multiple_of(CHUNK) {
            self.chunks.push(Arc::default());
        }
        Arc::make_mut(&mut self.chunks[self.len / CHUNK]).push(item);
        self.len += 1;
    }

    pub fn iter_from(&self, first: usize) -> impl Iterator<Item = &T> {
        (first..self.len).map(|index| &self[index])
    }
}

impl<T> Index<usize> for SharedList<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}

impl<T: Clone> IndexMut<usize> for SharedList<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut Arc::make_mut(&mut self.chunks[index / CHUNK])[index % CHUNK]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_copy_keeps_what_a_plain_list_would() {
        let mut shared = SharedList::default();
        let mut plain = Vec::new();
        let mut copies = Vec::new();
        for number in 0..3 * CHUNK {
            shared.push(number);
            plain.push(number);
            shared[number / 2] += 1;
            plain[number / 2] += 1;
            copies.push((shared.clone(), plain.clone()));
        }
        for (shared, plain) in copies {
            assert!(shared.iter_from(1).eq(&plain[1..]));
        }
    }
}
