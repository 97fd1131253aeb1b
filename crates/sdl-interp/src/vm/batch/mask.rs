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
        // Bytes first, which the compiler vectorises; then a multiplication gathers eight of them into bits.
        let mut bytes = [0u8; LANES];
        bytes.iter_mut().zip(items).for_each(|(byte, &item)| *byte = test(item).into());
        let mut mask = Self::default();
        for (index, eight) in bytes.as_chunks::<8>().0.iter().enumerate() {
            mask.0[index / 8] |=
                (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (index % 8 * 8);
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
