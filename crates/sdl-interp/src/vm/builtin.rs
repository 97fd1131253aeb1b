//! The built-in functions on strings, lists and the world.

use std::cmp::Ordering;
use std::mem::take;

use sdl_sim::engine::{Body, Datum};
use sdl_sim::{Dimension, Fault, Handle, Type, Vec3};

use super::edit::append;
use super::memory::check_memory_limit;
use super::{ALLOCATION_COST, Environment, format};
use super::{cost_to_copy, cost_to_read};
use crate::arithmetic::Binary;
use crate::bytecode::Builtin;

/// The operands are the first `count` registers, and the result replaces them. Gives the cost in fuel.
pub fn call(
    builtin: &Builtin,
    registers: &mut [Datum],
    count: usize,
    env: &mut impl Environment,
) -> Result<i64, Fault> {
    let most_bytes = env.memory().most_bytes;
    let operands = &mut registers[..count];
    let (result, cost) = match builtin {
        Builtin::Format(pieces) => {
            let cost = cost_to_read(operands, most_bytes)?;
            (Datum::Text(format::format(pieces, operands, env.world())), cost)
        }
        Builtin::List => (operands.iter_mut().map(take).collect(), 0),
        Builtin::Record(order) => {
            (Datum::Items(order.iter().map(|&index| take(&mut operands[index as usize])).collect()), 0)
        }
        Builtin::Join => {
            let mut head = take(&mut operands[0]);
            let cost = append(&mut head, &operands[1], most_bytes)?;
            (head, cost)
        }
        Builtin::Choose => {
            let chosen = operands[0].item(env.random().index(operands[0].count()));
            (chosen.ok_or("`choose` is given an empty list")?, 0)
        }
        Builtin::Shuffled => {
            let mut items: Vec<_> = operands[0].items().collect();
            (1..items.len()).rev().for_each(|last| items.swap(last, env.random().index(last + 1)));
            (items.into_iter().collect(), 4 * operands[0].count() as i64)
        }
        // These two often stop early, and pay only for what they compare.
        Builtin::Equal(ty) => compare(&operands[0], &operands[1], ty, most_bytes)
            .map(|(equal, cost)| (Datum::Word(equal.into()), cost))?,
        Builtin::Contains(ty) => {
            let (mut items, mut found, mut cost) = (operands[1].items(), false, 0);
            while !found && let Some(item) = items.next() {
                (found, cost) =
                    compare(&item, &operands[0], ty, most_bytes).map(|(equal, more)| (equal, cost + 1 + more))?;
            }
            (Datum::Word(found.into()), cost)
        }
        _ => {
            let (cost, result) = (cost_to_read(operands, most_bytes)?, read_only(builtin, operands, env)?);
            let work = match builtin {
                // These sort what they give.
                Builtin::Sorted(_) | Builtin::All(_) | Builtin::Nearby(_) => {
                    result.count() as i64 * i64::from((result.count() + 1).ilog2() / 2)
                }
                Builtin::Query(_) => ALLOCATION_COST,
                _ => 0,
            };
            (result, cost + work)
        }
    };
    check_memory_limit(result.buffer_bytes(), most_bytes)?;
    let cost = cost + if let Datum::Word(_) = result { 1 } else { ALLOCATION_COST + cost_to_copy(&result) };
    operands.fill_with(Datum::default);
    registers[0] = result;
    Ok(cost)
}

fn read_only(builtin: &Builtin, operands: &[Datum], env: &impl Environment) -> Result<Datum, Fault> {
    let world = env.world();
    let handle_if_a = |object: Option<Handle>, ty| {
        Datum::Word(object.filter(|&object| world.is_a(object, ty)).map_or(0, Handle::bits))
    };
    Ok(match (builtin, operands) {
        (Builtin::Complete(from, to), [record]) => world.admit(&record.to_value(from), to)?,
        (Builtin::InDomain(field), [value]) => field.check_domain(value).map(|()| value.clone())?,

        (Builtin::Sides(left_type, right_type), [left, right]) => {
            Datum::Text(format::sides(&left.to_value(left_type), &right.to_value(right_type), world))
        }
        (Builtin::CompareText, [a, b]) => Datum::Word(a.text().cmp(b.text()) as i64 as u64),

        (Builtin::Reduce(operation, name), [list]) => Datum::Word(reduce(*operation, *name, list)?),
        (Builtin::SumOfVectors, [list]) => sum_of_vectors(list).into(),
        (Builtin::Mean(_), [list]) if list.count() == 0 => return Err(empty("mean")),
        (Builtin::Mean(Type::Vector(_)), [list]) => (sum_of_vectors(list) / list.count() as f64).into(),
        (Builtin::Mean(ty), [list]) => {
            let numbers = list.items().filter_map(|item| item.to_value(ty).as_f64());
            Datum::from_float(numbers.sum::<f64>() / list.count() as f64)
        }
        (Builtin::Sorted(ty), [list]) => sorted(list, list, ty)?,
        (Builtin::Sorted(ty), [list, keys]) => sorted(list, keys, ty)?,
        (Builtin::All(ty), _) => Datum::Words(world.all(*ty).as_slice().into()),
        (Builtin::Count(ty), _) => Datum::Word(world.count(*ty) as u64),
        (Builtin::Nearby(ty), [centre, radius]) => {
            Datum::Words(world.nearby(*ty, centre.vector().into(), radius.float())?.as_slice().into())
        }
        (Builtin::Find(ty), [name]) => handle_if_a(world.find(name.text()), *ty),
        (Builtin::Cast(ty), [object]) => handle_if_a(Some(Handle::from_bits(object.word())), *ty),
        (Builtin::Query(native), _) => {
            let function = world.registry().function(native.function);
            let super::NativeArguments { receiver, values } = super::NativeArguments::new(*native, operands, world)?;
            let Body::Query(body) = function.body() else {
                unreachable!("the checker sends other bodies to the driver")
            };
            super::result_of(
                native.function,
                &body(&env.view(), &function.arguments(receiver.into(), &values))?,
                world,
            )?
        }
        _ => unreachable!("the checker gives each built-in its operands"),
    })
}

/// With its cost in fuel.
#[inline(always)]
pub fn length(datum: &Datum) -> (usize, i64) {
    match datum {
        // Counting is many times as fast as copying.
        Datum::Text(text) => (text.chars().count(), cost_to_copy(datum) / 8),
        _ => (datum.count(), 0),
    }
}

/// Whether two values are equal, and the fuel that it took to find out.
#[inline]
fn compare(a: &Datum, b: &Datum, ty: &Type, most_bytes: usize) -> Result<(bool, i64), Fault> {
    if *ty == Type::Number(Dimension::TIME) {
        let difference = Binary::TimeDifference.compute(a.word(), b.word())?;
        return Ok((f64::from_bits(difference) == 0.0, 0));
    }
    if a.count() != b.count() || a.text().len() != b.text().len() {
        return Ok((false, 0));
    }
    cost_to_read(std::slice::from_ref(a), most_bytes).map(|cost| (a.equals(b, ty), cost))
}

fn reduce(operation: Binary, name: Option<&str>, list: &Datum) -> Result<u64, Fault> {
    let mut words = list.items().map(|item| item.word());
    let first = words.next().map_or_else(|| name.map_or(Ok(0), |name| Err(empty(name))), Ok)?;
    words.try_fold(first, |so_far, word| operation.compute(so_far, word))
}

fn sum_of_vectors(list: &Datum) -> Vec3 {
    list.items().fold(Vec3::ZERO, |sum, item| sum + item.vector().into())
}

fn sorted(list: &Datum, keys: &Datum, ty: &Type) -> Result<Datum, Fault> {
    if list.count() != keys.count() {
        return Err(format!("`sorted` is given {} elements but {} keys", list.count(), keys.count()).into());
    }
    let mut pairs: Vec<_> = keys.items().zip(0..).collect();
    match ty {
        Type::String => pairs.sort_by(|(a, _), (b, _)| a.text().cmp(b.text())),
        // NaN goes last.
        Type::Number(_) => pairs.sort_by(|(a, _), (b, _)| {
            let (a, b) = (a.float(), b.float());
            a.partial_cmp(&b).unwrap_or(Ordering::Equal).then(a.is_nan().cmp(&b.is_nan()))
        }),
        _ => pairs.sort_by_key(|(key, _)| key.word() as i64),
    }
    Ok(pairs.into_iter().filter_map(|(_, index)| list.item(index)).collect())
}

fn empty(function: &str) -> Fault {
    Fault::from(format!("`{function}` is given an empty list")).hint("test `len(list) > 0` first")
}
