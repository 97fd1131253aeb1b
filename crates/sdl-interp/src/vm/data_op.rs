//! The operations whose operands and result are all in data registers.

use std::mem::take;

use sdl_sim::engine::Datum;
use sdl_sim::{Dimension, Fault, Type};

use super::edit::append;
use super::memory::check_memory_limit;
use super::{ALLOCATION_COST, Environment, NativeArguments, cost_to_copy, cost_to_read, format, map, result_of};
use crate::arithmetic::Binary;
use crate::bytecode::{DataOp, Native};

/// The operands are the first `count` registers, and the result replaces them. Gives the cost to the budget.
pub fn run(op: &DataOp, registers: &mut [Datum], count: usize, env: &mut impl Environment) -> Result<i64, Fault> {
    let most_bytes = env.memory().most_bytes;
    let operands = &mut registers[..count];
    let mut cost = 0;
    let result = match op {
        DataOp::List => operands.iter_mut().map(take).collect(),
        DataOp::Record(order) => Datum::Items(order.iter().map(|&index| take(&mut operands[index as usize])).collect()),
        DataOp::Complete(from, to) => {
            cost += cost_to_read(operands, most_bytes)?;
            env.world().admit(&operands[0].to_value(from), to)?
        }
        DataOp::InDomain(field) => {
            cost += cost_to_read(operands, most_bytes)?;
            operands[0].check_domain(field)?;
            take(&mut operands[0])
        }
        DataOp::Map(op) => {
            let (result, cost) = map::run(op, operands, env)?;
            operands.fill_with(Datum::default);
            registers[0] = result;
            return Ok(cost);
        }
        DataOp::Join => {
            let mut head = take(&mut operands[0]);
            cost += append(&mut head, &operands[1], most_bytes)?;
            head
        }
        DataOp::Format(pieces) => {
            cost += cost_to_read(operands, most_bytes)?;
            Datum::Text(format::format(pieces, operands, env.world()).into())
        }
        DataOp::Sides(left, right) => {
            cost += cost_to_read(operands, most_bytes)?;
            Datum::Text(format::sides(&operands[0].to_value(left), &operands[1].to_value(right), env.world()).into())
        }
        DataOp::Equal(ty) => are_equal(&operands[0], &operands[1], ty, most_bytes, &mut cost)?.into(),
        DataOp::CompareText => {
            cost += cost_to_read(operands, most_bytes)?;
            Datum::Word(operands[0].text().cmp(operands[1].text()) as i64 as u64)
        }
        DataOp::Contains(ty) => contains(&operands[1], &operands[0], ty, most_bytes, &mut cost)?.into(),
        DataOp::Query(native) => {
            cost += cost_to_read(operands, most_bytes)? + ALLOCATION_COST;
            query(*native, operands, env)?
        }
        DataOp::Builtin(routine) => routine.call(operands, env, &mut cost)?,
    };
    check_memory_limit(result.buffer_bytes(), most_bytes)?;
    cost += if let Datum::Word(_) = result { 1 } else { ALLOCATION_COST + cost_to_copy(&result) };
    operands.fill_with(Datum::default);
    registers[0] = result;
    Ok(cost)
}

fn query(native: Native, operands: &[Datum], env: &impl Environment) -> Result<Datum, Fault> {
    let mut arguments = NativeArguments::default();
    arguments.fill(native, operands, env.world())?;
    let result = arguments.ask(env.world().registry().function(native.function), &env.view())?;
    result_of(native.function, &result, env.world())
}

/// The length of a string or a list, and the cost of finding it.
#[inline(always)]
pub fn length(datum: &Datum) -> (usize, i64) {
    if let Datum::Text(text) = datum {
        // The cost is that of counting the characters, which is many times as fast as copying them.
        return (text.count_characters(), cost_to_copy(datum) / 8);
    }
    (datum.count(), 0)
}

/// A search often stops early, so it adds to `cost` only for the elements that it compares.
fn contains(list: &Datum, wanted: &Datum, ty: &Type, most_bytes: usize, cost: &mut i64) -> Result<bool, Fault> {
    for item in list.items() {
        *cost += 1;
        if are_equal(&item, wanted, ty, most_bytes, cost)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Values of different lengths add nothing to `cost`, since they are not read.
#[inline]
pub fn are_equal(a: &Datum, b: &Datum, ty: &Type, most_bytes: usize, cost: &mut i64) -> Result<bool, Fault> {
    if *ty == Type::Number(Dimension::TIME) {
        let difference = Binary::TimeDifference.compute(a.word(), b.word())?;
        return Ok(f64::from_bits(difference) == 0.0);
    }
    if a.count() != b.count() || a.text().len() != b.text().len() {
        return Ok(false);
    }
    *cost += cost_to_read(std::slice::from_ref(a), most_bytes)?;
    Ok(a.equals(b, ty))
}
