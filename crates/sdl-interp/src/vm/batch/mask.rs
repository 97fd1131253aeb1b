//! Sets of lanes.

/// How many objects a batch holds: enough to hide the cost of dispatch, and few enough to stay in the cache.
pub const LANES: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mask([u64; LANES / 64]);

impl Mask {
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|part| match count.saturating_sub(part * 64) {
            left @ ..64 => (1 << left) - 1,
            _ => u64::MAX,
        }))
    }

    /// The lanes whose items pass a test.
    #[inline(always)]
    pub fn of<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> Self {
        Self::of_pairs(items, items, |item, _| test(item))
    }

    #[inline(always)]
    pub fn of_pairs<T: Copy>(a: &[T], b: &[T], test: impl Fn(T, T) -> bool) -> Self {
        // The bits come from a table and not from shifts, because only then can the compiler vectorise the loop for
        // every processor. `black_box` keeps it from turning the table back into shifts.
        static BITS: [u64; 64] = {
            let mut bits = [0; 64];
            let mut lane = 0;
            while lane < 64 {
                bits[lane] = 1 << lane;
                lane += 1;
            }
            bits
        };
        let bits = std::hint::black_box(&BITS);
        let mut mask = Self::default();
        for ((part, a), b) in mask.0.iter_mut().zip(a.chunks(64)).zip(b.chunks(64)) {
            *part = a.iter().zip(b).zip(bits).fold(0, |part, ((&a, &b), &bit)| part | if test(a, b) { bit } else { 0 });
        }
        mask
    }

    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] & other.0[part]))
    }

    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] | other.0[part]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] & !other.0[part]))
    }

    /// Keeps only the lanes that pass a test.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let before = *self;
        before.for_each(|lane| {
            if !keep(lane) {
                self.0[lane / 64] &= !(1 << (lane % 64));
            }
        });
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline]
    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 != 0
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&part| part == 0)
    }

    pub fn lowest(&self) -> Option<usize> {
        let part = self.0.iter().position(|&part| part != 0)?;
        Some(part * 64 + self.0[part].trailing_zeros() as usize)
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|part| part.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (part, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(part * 64 + bits.trailing_zeros() as usize % 64);
                bits &= bits - 1;
            }
        }
    }
}
