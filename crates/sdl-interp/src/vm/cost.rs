//! What operations cost to the budget.
//!
//! One unit is a loop turn or a call. Handling data costs by its size, so the budget that is spent also bounds the
//! memory that can have been allocated.

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
use std::sync::Arc;

use ecow::EcoVec;
use sdl_sim::Fault;
use sdl_sim::engine::Datum;

use super::memory::check_memory_limit;

pub const BYTES_PER_COST_UNIT: usize = 32;

/// The cost of anything that takes about as long as an allocation.
pub const ALLOCATION_COST: i64 = 16;

/// What an `Op::ChargeBudget` charges.
pub const LONG_CODE_COST: i64 = 4;

/// The cost of copying a value's own buffer. Its elements are shared, and not copied.
#[inline]
pub fn cost_to_copy(datum: &Datum) -> i64 {
    (datum.buffer_bytes() / BYTES_PER_COST_UNIT) as i64
}

/// The cost of the copy that the first change to a shared list, map or record makes.
#[inline]
pub fn cost_to_unshare(datum: &mut Datum) -> i64 {
    match datum {
        Datum::Words(words) => cost_to_unshare_buffer(words),
        Datum::Items(items) => cost_to_unshare_buffer(items),
        Datum::Map(entries) if Arc::strong_count(entries) > 1 => cost_to_copy(datum),
        Datum::Word(_) | Datum::Vector(_) | Datum::Text(_) | Datum::Map(_) => 0,
    }
}

#[inline(always)]
pub fn cost_to_unshare_buffer<T: Clone>(buffer: &mut EcoVec<T>) -> i64 {
    if buffer.is_unique() { 0 } else { (size_of_val(&**buffer) / BYTES_PER_COST_UNIT) as i64 }
}

/// The cost of going through values with all that they hold.
///
/// Lists may share their elements, so this can be far more than they take up. It fails as soon as the memory limit is
/// passed, since the count itself could otherwise take for ever.
#[inline]
pub fn cost_to_read(data: &[Datum], most_bytes: usize) -> Result<i64, Fault> {
    if data.iter().all(|datum| matches!(datum, Datum::Word(_))) {
        return Ok(0);
    }
    let mut bytes = 0;
    add_bytes(data, &mut bytes, most_bytes)?;
    Ok((bytes / BYTES_PER_COST_UNIT) as i64)
}

fn add_bytes(data: &[Datum], bytes: &mut usize, most_bytes: usize) -> Result<(), Fault> {
    for datum in data {
        *bytes += datum.buffer_bytes();
        check_memory_limit(*bytes, most_bytes)?;
        if !datum.nested().is_empty() {
            add_bytes(datum.nested(), bytes, most_bytes)?;
        }
    }
    Ok(())
}
