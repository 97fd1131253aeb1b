//! References to objects.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// The low bits of a handle index a slot. The object's number stands above them, so handles sort by id.
pub const SLOT_BITS: u32 = 26;

/// The slot in the bits of a handle.
#[inline]
pub fn slot_of(bits: u64) -> usize {
    (bits & ((1 << SLOT_BITS) - 1)) as usize
}

/// Refers to one object, whatever it is renamed to, and never to another once that is destroyed.
///
/// Handles are ordered by their objects' ids.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    bits: u64,
    /// In a handle that a host holds, this identifies the run, so that another run can refuse it. Inside a run it is zero.
    run: u64,
}

impl Handle {
    /// Stands for no object.
    pub const NONE: Self = Self::from_bits(0);

    /// Undoes [`bits`](Self::bits). The handle then belongs to no particular run.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self { bits, run: 0 }
    }

    /// The handle as a plain number, for passing it through another language. [`run`](Self::run) is its other half.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// A mark of the run that has handed it to the host, so that another run can refuse it; or else 0.
    pub fn run(self) -> u64 {
        self.run
    }

    /// The same handle with this [mark](Self::run).
    #[must_use]
    pub fn in_run(self, run: u64) -> Self {
        Self { run, ..self }
    }

    /// The last part of the object's id: 7 for `1:1:7`.
    pub fn number(self) -> u64 {
        self.bits >> SLOT_BITS
    }

    /// A small number that no other living object has, to index a system's arrays with. A later object may get it too.
    #[inline]
    pub fn slot(self) -> usize {
        slot_of(self.bits)
    }
}

impl PartialEq for Handle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits
    }
}

impl Eq for Handle {}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits.hash(state);
    }
}

impl PartialOrd for Handle {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Handle {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.bits.cmp(&other.bits)
    }
}
