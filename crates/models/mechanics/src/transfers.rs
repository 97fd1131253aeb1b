//! Precomputed lists of numbers and vectors to copy or to add, by their indices in arrays of words.

/// Numbers and vectors are listed apart, so that each loop moves a fixed number of words.
#[derive(Clone, Default)]
pub struct Transfers {
    numbers: Vec<Transfer>,
    vectors: Vec<Transfer>,
}

/// The first word of the source and of the target. They are `u32` so that more of them fit in the cache.
#[derive(Clone, Copy)]
struct Transfer {
    from: u32,
    to: u32,
}

impl Transfers {
    /// `length` is 1 for a number, and 3 for a vector.
    pub fn push(&mut self, from: usize, to: usize, length: usize) {
        let list = if length == 3 { &mut self.vectors } else { &mut self.numbers };
        list.push(Transfer { from: from as u32, to: to as u32 });
    }

    /// Copies from one array to another.
    pub fn copy(&self, source: &[f64], target: &mut [f64]) {
        for transfer in &self.numbers {
            target[transfer.to()] = source[transfer.from()];
        }
        for transfer in &self.vectors {
            target[transfer.to()..transfer.to() + 3].copy_from_slice(&source[transfer.from()..transfer.from() + 3]);
        }
    }

    /// Copies inside one array.
    pub fn copy_within(&self, words: &mut [f64]) {
        self.combine_within(words, |_, source| source);
    }

    /// Adds each source to its target, inside one array.
    pub fn add_within(&self, words: &mut [f64]) {
        self.combine_within(words, |target, source| target + source);
    }

    fn combine_within(&self, words: &mut [f64], combine: impl Fn(f64, f64) -> f64) {
        for transfer in &self.numbers {
            words[transfer.to()] = combine(words[transfer.to()], words[transfer.from()]);
        }
        for transfer in &self.vectors {
            let source = &words[transfer.from()..transfer.from() + 3];
            let source = [source[0], source[1], source[2]];
            let target = &mut words[transfer.to()..transfer.to() + 3];
            for axis in 0..3 {
                target[axis] = combine(target[axis], source[axis]);
            }
        }
    }
}

impl Transfer {
    fn from(self) -> usize {
        self.from as usize
    }

    fn to(self) -> usize {
        self.to as usize
    }
}
