//! Streams of random numbers. Their values are part of the contract, so the algorithms never change.

use std::f64::consts::TAU;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;
use xxhash_rust::xxh3::xxh3_64;

/// The random numbers of one object, task or monitor. A draw from one stream changes no other.
#[derive(Clone, Debug, PartialEq)]
pub struct Random {
    generator: Pcg64Mcg,
    key: u64,
    /// How many streams have been derived from this one.
    children: u64,
}

impl Random {
    /// A stream that depends only on `key`.
    pub fn new(key: u64) -> Self {
        // A small key, such as a seed, is spread over the whole state first.
        let state = u128::from(hash(key, u64::MAX)) << 64 | u128::from(hash(key, u64::MAX - 1));
        Self { generator: Pcg64Mcg::new(state), key, children: 0 }
    }

    /// Derives the stream for the next object or task that this one's owner starts. It does not depend on what was drawn.
    #[must_use]
    #[inline]
    pub fn start(&mut self) -> Self {
        let child = Self::new(hash(self.key, self.children));
        self.children += 1;
        child
    }

    /// A number from 0 up to but not including 1, with the 53 bits that a float holds.
    fn fraction(&mut self) -> f64 {
        (self.generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number from `low` to `high`, all equally likely.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        (low + (high - low) * self.fraction()).min(high)
    }

    /// A normally distributed number.
    pub fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.fraction())).sqrt();
        mean + deviation * radius * libm::cos(TAU * self.fraction())
    }

    /// An exponentially distributed number.
    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * libm::log(1.0 - self.fraction())
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    /// An index below `length`, all equally likely. A `length` of 0 gives 0.
    pub fn index(&mut self, length: usize) -> usize {
        ((u128::from(self.generator.next_u64()) * length as u128) >> 64) as usize
    }
}

fn hash(key: u64, count: u64) -> u64 {
    xxh3_64(&(u128::from(count) << 64 | u128::from(key)).to_le_bytes())
}
