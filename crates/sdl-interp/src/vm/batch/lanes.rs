//! A register's value for a whole batch, and arithmetic on such values.
//!
//! A value never changes: each operation fills a spare buffer. So registers, fields and the two sides of a branch
//! can share buffers freely. Lanes outside the mask hold whatever falls out.

use std::rc::Rc;

use sdl_sim::engine::Clock;

use super::mask::{LANES, Mask};
use crate::arithmetic::{Binary, OfTimes, Unary};

#[derive(Clone)]
pub enum Lanes {
    Same(u64),
    /// One of the batch's inputs, read where it is.
    Input(usize),
    Each(Rc<[u64; LANES]>),
}

/// A value, as a loop wants it.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Same(u64),
    Each(&'a [u64]),
}

/// Keeps every buffer. One is spare when no value refers to it.
#[derive(Default)]
pub struct Buffers(Vec<Rc<[u64; LANES]>>);

impl Lanes {
    #[inline]
    pub fn source<'a>(&'a self, inputs: &[&'a [u64]], count: usize) -> Source<'a> {
        match self {
            Self::Same(word) => Source::Same(*word),
            Self::Input(input) => Source::Each(inputs[*input]),
            Self::Each(words) => Source::Each(&words[..count]),
        }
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

impl Source<'_> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> u64 {
        match self {
            Self::Same(word) => word,
            Self::Each(words) => words[lane],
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

/// Gives each cheap operation a loop of its own, in which it is a constant. The others go lane by lane.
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

    /// Like the rest, it takes the lanes for which the operation fails out of the mask.
    pub fn unary(&mut self, operation: Unary, a: Source, mask: &mut Mask) -> Lanes {
        specialised!(
            operation,
            Unary::{Not, NegateInt, ToFloat, Negate, Abs, Square, Sqrt},
            OPERATION => self.dense(a, Source::Same(0), mask, |a, _| OPERATION.apply(a)),
            self.sparse(a, Source::Same(0), mask, |a, _| operation.compute(a).ok())
        )
    }

    pub fn binary(&mut self, operation: Binary, a: Source, b: Source, mask: &mut Mask) -> Lanes {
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

    pub fn of_times(&mut self, operation: OfTimes, clock: &Clock, a: Source, b: Source) -> Lanes {
        let all = &mut Mask::first(LANES);
        match operation {
            OfTimes::Add => self.dense(a, b, all, |a, b| Some(OfTimes::Add.apply(clock, a, b))),
            OfTimes::Subtract => self.dense(a, b, all, |a, b| Some(OfTimes::Subtract.apply(clock, a, b))),
            OfTimes::Remainder => self.dense(a, b, all, |a, b| Some(OfTimes::Remainder.apply(clock, a, b))),
        }
    }

    /// Computes every lane, in a loop that the compiler can vectorise.
    #[inline(always)]
    fn dense(&mut self, a: Source, b: Source, mask: &mut Mask, apply: impl Fn(u64, u64) -> Option<u64>) -> Lanes {
        let mut is_sound = true;
        let mut checked = |a, b| {
            let result = apply(a, b);
            is_sound &= result.is_some();
            result.unwrap_or(0)
        };
        let result = match (a, b) {
            (Source::Same(a), Source::Same(b)) => Lanes::Same(checked(a, b)),
            (Source::Each(a), Source::Same(b)) => {
                self.fill(|out| out.iter_mut().zip(a).for_each(|(out, &a)| *out = checked(a, b)))
            }
            (Source::Same(a), Source::Each(b)) => {
                self.fill(|out| out.iter_mut().zip(b).for_each(|(out, &b)| *out = checked(a, b)))
            }
            (Source::Each(a), Source::Each(b)) => {
                self.fill(|out| out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = checked(a, b)))
            }
        };
        if is_sound { result } else { self.sparse(a, b, mask, apply) }
    }

    /// Computes only the lanes of the mask.
    #[inline(always)]
    pub fn sparse(&mut self, a: Source, b: Source, mask: &mut Mask, apply: impl Fn(u64, u64) -> Option<u64>) -> Lanes {
        if let (Source::Same(a), Source::Same(b)) = (a, b) {
            return Lanes::Same(apply(a, b).unwrap_or_else(|| {
                *mask = Mask::default();
                0
            }));
        }
        self.gather(mask, |lane| apply(a.at(lane), b.at(lane)))
    }

    #[inline(always)]
    pub fn gather(&mut self, mask: &mut Mask, mut value: impl FnMut(usize) -> Option<u64>) -> Lanes {
        self.fill(|out| {
            { *mask }.for_each(|lane| match value(lane) {
                Some(word) => out[lane % LANES] = word,
                None => mask.remove(lane),
            });
        })
    }

    /// `most`, but with `few` in the lanes of the mask.
    pub fn blend(&mut self, most: Lanes, inputs: &[&[u64]], count: usize, few: Source, mask: Mask) -> Lanes {
        let overlay = |out: &mut [u64; LANES]| match few {
            Source::Same(word) => mask.for_each(|lane| out[lane % LANES] = word),
            Source::Each(words) => mask.for_each(|lane| out[lane % LANES] = words[lane]),
        };
        // A buffer that no other value refers to needs no copy.
        let is_only_ours = |buffer: &Rc<_>| matches!(&most, Lanes::Each(ours) if Rc::ptr_eq(ours, buffer) && Rc::strong_count(ours) == 2);
        if let Some(index) = self.0.iter().position(is_only_ours) {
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
pub fn compare(comparison: Binary, a: Source, b: Source) -> Mask {
    #[inline(always)]
    fn lanes_where(a: Source, b: Source, holds: impl Fn(u64, u64) -> bool) -> Mask {
        match (a, b) {
            (Source::Same(a), Source::Same(b)) => Mask::first(if holds(a, b) { LANES } else { 0 }),
            (Source::Each(a), Source::Same(b)) => Mask::of(a, |a| holds(a, b)),
            (Source::Same(a), Source::Each(b)) => Mask::of(b, |b| holds(a, b)),
            (Source::Each(a), Source::Each(b)) => Mask::of_pairs(a, b, holds),
        }
    }
    specialised!(
        comparison,
        Binary::{LessInt, GreaterInt, EqualWord, Less, LessOrEqual, Greater},
        TEST => lanes_where(a, b, |a, b| TEST.apply(a, b) == Some(1)),
        lanes_where(a, b, |a, b| comparison.compute(a, b) == Ok(1))
    )
}
