//! Making, reading and changing maps.

use std::mem::take;
use std::sync::Arc;

use sdl_sim::engine::{Datum, Entries, Style, World, show};
use sdl_sim::{Fault, Type};

use super::memory::check_memory_limit;
use super::{ALLOCATION_COST, BYTES_PER_COST_UNIT, Environment, cost_to_copy, cost_to_read};
use crate::bytecode::MapOp;

/// What finding, adding or removing an entry costs. It pays for the memory of a new one.
pub const ENTRY_COST: i64 = Entries::BYTES_EACH.div_ceil(BYTES_PER_COST_UNIT) as i64;

/// Gives the result and its cost to the budget. A value that is looked up is shared, so its size costs nothing.
pub fn run(op: &MapOp, operands: &mut [Datum], env: &impl Environment) -> Result<(Datum, i64), Fault> {
    let most_bytes = env.memory().most_bytes;
    let made = |result: Datum| {
        check_memory_limit(result.buffer_bytes(), most_bytes)?;
        let cost = ALLOCATION_COST + cost_to_copy(&result);
        Ok::<_, Fault>((result, cost))
    };
    let cost_to_find = |key: &Datum| Ok::<_, Fault>(ENTRY_COST + cost_to_read(std::slice::from_ref(key), most_bytes)?);
    match op {
        MapOp::Literal => {
            let mut entries = Entries::default();
            let mut cost = ALLOCATION_COST;
            for [key, value] in operands.as_chunks_mut().0 {
                cost += cost_to_find(key)?;
                entries.insert(take(key), take(value));
            }
            Ok((entries.into(), cost))
        }
        MapOp::Keys => made(operands[0].entries().map(|(key, _)| key.clone()).collect()),
        MapOp::Values => made(operands[0].entries().map(|(_, value)| value.clone()).collect()),
        MapOp::Contains => Ok((operands[1].entry(&operands[0]).is_some().into(), cost_to_find(&operands[0])?)),
        MapOp::Get => {
            let value = operands[0].entry(&operands[1]).unwrap_or(&operands[2]);
            Ok((value.clone(), cost_to_find(&operands[1])?))
        }
        MapOp::Entry(key_type) => match operands[0].entry(&operands[1]) {
            Some(value) => Ok((value.clone(), cost_to_find(&operands[1])?)),
            None => Err(missing_key(&operands[1], key_type, env.world())),
        },
    }
}

/// The entries of a map, to change them. They are copied first if another value shares them.
pub fn entries_mut(map: &mut Datum) -> &mut Entries {
    let Datum::Map(entries) = map else { unreachable!("the checker lets only a map take a key") };
    Arc::make_mut(entries)
}

#[cold]
pub fn missing_key(key: &Datum, ty: &Type, world: &World) -> Fault {
    let mut text = String::new();
    show(&mut text, &key.to_value(ty), Style::Quoted, &|object| world.name(object));
    Fault::from(format!("the map has no key {text}")).hint("test `key in map` first, or write `get(map, key, default)`")
}
