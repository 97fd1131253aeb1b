//! A register's value for a whole batch, and arithmetic on such values.
//!
//! A value never changes: each operation fills a spare buffer. So registers, fields and the two sides of a branch can
//! share buffers freely. The lanes outside the mask hold arbitrary words.

use std::rc::Rc;

use sdl_sim::engine::Clock;

use super::mask::{LANES, Mask};
use crate::arithmetic::{Binary, TimeOperation, Unary};

#[derive(Clone)]
pub enum Lanes {
    Same(u64),
    /// One of the batch's inputs, read where it is.
    Input(usize),
    Each(Rc<[u64; LANES]>),
}

/// The words of a [`Lanes`], borrowed for a loop over them.
#[derive(Clone, Copy)]
pub enum LaneValues<'a> {
    Same(u64),
    Each(&'a [u64]),
}

/// A pool of buffers. One is spare when no value refers to it.
#[derive(Default)]
pub struct Buffers(Vec<Rc<[u64; LANES]>>);

impl Lanes {
    #[inline]
    pub fn source<'a>(&'a self, inputs: &[&'a [u64]], count: usize) -> LaneValues<'a> {
        match self {
            Self::Same(word) => LaneValues::Same(*word),
            Self::Input(input) => LaneValues::Each(inputs[*input]),
            Self::Each(words) => LaneValues::Each(&words[..count]),
        }
    }

    /// The result of an operation that is computed once for all lanes. If it has failed, they all leave the mask.
    pub fn same_or_drop_all(result: Option<u64>, mask: &mut Mask) -> Self {
        if result.is_none() {
            *mask = Mask::default();
        }
        Self::Same(result.unwrap_or(0))
    }

    /// Whether the two are known to be equal without a look at their lanes.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Same(a), Self::Same(b)) => a == b,
            (Self::Input(a), Self::Input(b)) => a == b,
            (Self::Each(a), Self::Each(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl LaneValues<'_> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> u64 {
        match self {
            Self::Same(word) => word,
            // This cannot panic, so the compiler drops the read of an operand that a kernel does not use.
            Self::Each(words) => words.get(lane).copied().unwrap_or(0),
        }
    }

    /// The lanes of the mask in which a `Bool` is true.
    pub fn truths(self, mask: Mask) -> Mask {
        match self {
            Self::Same(0) => Mask::default(),
            Self::Same(_) => mask,
            Self::Each(words) => mask.and(Mask::of(words, |word| word as u8 & 1 != 0)),
        }
    }

    pub fn copy_to(self, out: &mut [u64]) {
        match self {
            Self::Same(word) => out.fill(word),
            Self::Each(words) => out[..words.len()].copy_from_slice(words),
        }
    }
}

/// Gives each cheap operation a loop of its own, in which the operation is a constant, so that the compiler can
/// vectorise it. The others share a loop that goes lane by lane.
macro_rules! specialised {
    ($operation:expr, $kind:ident::{$($cheap:ident),*}, $constant:ident => $dense:expr, $sparse:expr) => {
        match $operation {
            $($kind::$cheap => {
                const $constant: $kind = $kind::$cheap;
                $dense
            })*
            _ => $sparse,
        }
    };
}

impl Buffers {
    #[inline]
    pub fn fill(&mut self, fill: impl FnOnce(&mut [u64; LANES])) -> Lanes {
        let spare = self.0.iter().position(|buffer| Rc::strong_count(buffer) == 1).unwrap_or_else(|| {
            self.0.push(Rc::new([0; LANES]));
            self.0.len() - 1
        });
        fill(Rc::make_mut(&mut self.0[spare]));
        Lanes::Each(self.0[spare].clone())
    }

    /// Like the other operations, it takes the lanes for which it fails out of the mask.
    pub fn unary(&mut self, operation: Unary, a: LaneValues, mask: &mut Mask) -> Lanes {
        specialised!(
            operation,
            Unary::{Not, NegateInt, ToFloat, Negate, Abs, Square, Sqrt},
            OPERATION => self.dense(a, LaneValues::Same(0), mask, |a, _| OPERATION.apply(a)),
            self.sparse(a, LaneValues::Same(0), mask, |a, _| operation.compute(a).ok())
        )
    }

    pub fn binary(&mut self, operation: Binary, a: LaneValues, b: LaneValues, mask: &mut Mask) -> Lanes {
        specialised!(
            operation,
            Binary::{
                AddInt, SubtractInt, MultiplyInt, MinInt, MaxInt, LessInt, GreaterInt, EqualWord,
                Add, Subtract, Multiply, Divide, Min, Max, Less, LessOrEqual, Greater, GreaterOrEqual, Equal,
                TimeDifference, TimeRatio
            },
            OPERATION => self.dense(a, b, mask, |a, b| OPERATION.apply(a, b)),
            self.sparse(a, b, mask, |a, b| operation.compute(a, b).ok())
        )
    }

    pub fn of_times(&mut self, operation: TimeOperation, clock: &Clock, a: LaneValues, b: LaneValues) -> Lanes {
        let all = &mut Mask::first(LANES);
        match operation {
            TimeOperation::Add => self.dense(a, b, all, |a, b| Some(TimeOperation::Add.apply(clock, a, b))),
            TimeOperation::Subtract => self.dense(a, b, all, |a, b| Some(TimeOperation::Subtract.apply(clock, a, b))),
            // A trial of the watches runs no batch, so nothing is foreseen here.
            TimeOperation::Compare { .. } => self.dense(a, b, all, |a, b| Binary::TimeDifference.apply(a, b)),
            TimeOperation::Remainder => self.dense(a, b, all, |a, b| Some(TimeOperation::Remainder.apply(clock, a, b))),
        }
    }

    /// Computes every lane, in a loop that the compiler can vectorise. If any fails, it starts again lane by lane.
    #[inline(always)]
    fn dense(
        &mut self,
        a: LaneValues,
        b: LaneValues,
        mask: &mut Mask,
        apply: impl Fn(u64, u64) -> Option<u64>,
    ) -> Lanes {
        let mut is_sound = true;
        let mut checked = |a, b| {
            let result = apply(a, b);
            is_sound &= result.is_some();
            result.unwrap_or(0)
        };
        let result = match (a, b) {
            (LaneValues::Same(a), LaneValues::Same(b)) => Lanes::Same(checked(a, b)),
            (LaneValues::Each(a), LaneValues::Same(b)) => self.fill(|out| {
                for (out, &a) in out.iter_mut().zip(a) {
                    *out = checked(a, b);
                }
            }),
            (LaneValues::Same(a), LaneValues::Each(b)) => self.fill(|out| {
                for (out, &b) in out.iter_mut().zip(b) {
                    *out = checked(a, b);
                }
            }),
            (LaneValues::Each(a), LaneValues::Each(b)) => self.fill(|out| {
                for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                    *out = checked(a, b);
                }
            }),
        };
        if is_sound { result } else { self.sparse(a, b, mask, apply) }
    }

    /// Computes only the lanes of the mask.
    #[inline(always)]
    pub fn sparse(
        &mut self,
        a: LaneValues,
        b: LaneValues,
        mask: &mut Mask,
        apply: impl Fn(u64, u64) -> Option<u64>,
    ) -> Lanes {
        if let (LaneValues::Same(a), LaneValues::Same(b)) = (a, b) {
            return Lanes::same_or_drop_all(apply(a, b), mask);
        }
        self.fill(|out| {
            mask.retain(|lane| {
                let Some(word) = apply(a.at(lane), b.at(lane)) else { return false };
                out[lane % LANES] = word;
                true
            });
        })
    }

    /// Gives the value that has the words of `few` in the lanes of the mask, and those of `most` in the others.
    pub fn blend(&mut self, most: Lanes, inputs: &[&[u64]], count: usize, few: LaneValues, mask: Mask) -> Lanes {
        let overlay = |out: &mut [u64; LANES]| match few {
            LaneValues::Same(word) => mask.for_each(|lane| out[lane % LANES] = word),
            LaneValues::Each(words) => mask.for_each(|lane| out[lane % LANES] = words[lane]),
        };
        // A buffer that only the pool and `most` refer to can be changed in place.
        if let Lanes::Each(buffer) = &most
            && Rc::strong_count(buffer) == 2
            && let Some(index) = self.0.iter().position(|pooled| Rc::ptr_eq(pooled, buffer))
        {
            drop(most);
            overlay(Rc::make_mut(&mut self.0[index]));
            return Lanes::Each(self.0[index].clone());
        }
        self.fill(|out| {
            most.source(inputs, count).copy_to(out);
            overlay(out);
        })
    }
}

/// The lanes in which a comparison holds.
pub fn compare(comparison: Binary, a: LaneValues, b: LaneValues) -> Mask {
    #[inline(always)]
    fn lanes_where(a: LaneValues, b: LaneValues, holds: impl Fn(u64, u64) -> bool) -> Mask {
        match (a, b) {
            (LaneValues::Same(a), LaneValues::Same(b)) => Mask::first(if holds(a, b) { LANES } else { 0 }),
            (LaneValues::Each(a), LaneValues::Same(b)) => Mask::of(a, |a| holds(a, b)),
            (LaneValues::Same(a), LaneValues::Each(b)) => Mask::of(b, |b| holds(a, b)),
            (LaneValues::Each(a), LaneValues::Each(b)) => Mask::of_pairs(a, b, holds),
        }
    }
    specialised!(
        comparison,
        Binary::{LessInt, GreaterInt, EqualWord, Less, LessOrEqual, Greater},
        TEST => lanes_where(a, b, |a, b| TEST.apply(a, b) == Some(1)),
        lanes_where(a, b, |a, b| comparison.compute(a, b) == Ok(1))
    )
}
