//! The implementation of a built-in function that takes and gives only numbers.
//!
//! The entry's closure is compiled twice: for one call, and into a loop over the lanes of a batch. So a batch pays for
//! one indirect call, and not for one in each lane.

use std::sync::Arc;

use sdl_sim::{Fault, Random};

use crate::bytecode::KERNEL_OPERANDS;
use crate::vm::batch::{LANES, LaneValues, Mask};

/// A Rust type for what a word register holds.
pub trait Word: Copy {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

#[derive(Clone)]
pub struct Kernel {
    pub name: &'static str,
    pub arity: usize,
    pub draws: bool,
    body: Arc<dyn Body>,
}

type Operands = [u64; KERNEL_OPERANDS];

impl Kernel {
    /// The body is given a random stream only if it `draws`.
    pub fn new<A: Word, R: Word, const N: usize>(
        name: &'static str,
        draws: bool,
        body: impl Fn(Option<&mut Random>, [A; N]) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Self {
        const { assert!(N <= KERNEL_OPERANDS, "a function with more operands needs `Call::run`") };
        let on_words = move |random: Option<&mut Random>, words: Operands| {
            body(random, std::array::from_fn(|index| A::from_word(words[index]))).map(R::to_word)
        };
        Self { name, arity: N, draws, body: Arc::new(on_words) }
    }

    #[inline]
    pub fn apply(&self, random: Option<&mut Random>, operands: Operands) -> Result<u64, Fault> {
        self.body.apply(random, operands)
    }

    /// Computes the lanes of the mask, and takes those that fail out of it. `streams` is empty unless it draws.
    pub fn apply_to_lanes(
        &self,
        streams: &mut [Random],
        operands: [LaneValues; KERNEL_OPERANDS],
        mask: &mut Mask,
        out: &mut [u64; LANES],
    ) {
        self.body.apply_to_lanes(streams, operands, mask, out);
    }
}

trait Body: Send + Sync {
    fn apply(&self, random: Option<&mut Random>, operands: Operands) -> Result<u64, Fault>;
    fn apply_to_lanes(
        &self,
        streams: &mut [Random],
        operands: [LaneValues; KERNEL_OPERANDS],
        mask: &mut Mask,
        out: &mut [u64; LANES],
    );
}

impl<F: Fn(Option<&mut Random>, Operands) -> Result<u64, Fault> + Send + Sync> Body for F {
    fn apply(&self, random: Option<&mut Random>, operands: Operands) -> Result<u64, Fault> {
        self(random, operands)
    }

    fn apply_to_lanes(
        &self,
        streams: &mut [Random],
        operands: [LaneValues; KERNEL_OPERANDS],
        mask: &mut Mask,
        out: &mut [u64; LANES],
    ) {
        mask.retain(|lane| {
            let result = self(streams.get_mut(lane), operands.map(|operand| operand.at(lane)));
            result.map(|word| out[lane % LANES] = word).is_ok()
        });
    }
}

impl Word for f64 {
    fn from_word(word: u64) -> Self {
        Self::from_bits(word)
    }

    fn to_word(self) -> u64 {
        self.to_bits()
    }
}

impl Word for i64 {
    fn from_word(word: u64) -> Self {
        word.cast_signed()
    }

    fn to_word(self) -> u64 {
        self.cast_unsigned()
    }
}

impl Word for bool {
    fn from_word(word: u64) -> Self {
        word != 0
    }

    fn to_word(self) -> u64 {
        self.into()
    }
}
