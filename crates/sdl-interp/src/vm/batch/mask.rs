//! Sets of lanes.

/// How many objects a batch holds: enough to hide the cost of dispatch, and few enough to stay in the first cache.
pub const LANES: usize = 256;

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
        // In this form the compiler compares sixteen at a time, and gathers their bits with one instruction.
        let bits = |a: &[T], b: &[T]| {
            a.iter().zip(b).enumerate().fold(0u16, |bits, (lane, (&a, &b))| bits | u16::from(test(a, b)) << lane)
        };
        let ((whole_a, rest_a), (whole_b, rest_b)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
        let mut parts = [0u16; LANES / 16];
        parts.iter_mut().zip(whole_a).zip(whole_b).for_each(|((part, a), b)| *part = bits(a, b));
        parts.get_mut(whole_a.len()).into_iter().for_each(|part| *part = bits(rest_a, rest_b));
        Self(std::array::from_fn(|word| {
            (0..4).fold(0, |bits, part| bits | u64::from(parts[word * 4 + part]) << (16 * part))
        }))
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

    pub fn add(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn remove(&mut self, lane: usize) {
        self.0[lane / 64] &= !(1 << (lane % 64));
    }

    #[inline]
    pub fn contains(self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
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
