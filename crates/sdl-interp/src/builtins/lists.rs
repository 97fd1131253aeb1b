//! Functions and methods of lists.

use std::cmp::Ordering;

use sdl_sim::engine::Datum;
use sdl_sim::{Fault, Type, Vec3};

use super::Takes::{Anything, Element, List};
use super::{Builtin, INT, optional, receiver, required};
use crate::arithmetic::Binary;
use crate::bytecode::Change;
use crate::check::Call;
use crate::typed::{Expr, Kind};
use crate::vm::{BYTES_PER_COST_UNIT, cost_to_unshare, out_of_range};

const TOTALS: &str = "The sum or the mean of a list of numbers or vectors.";
const CHANGES: &str = "Add an element at the end, or take out and give the last one or that at `index`.";

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "len",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: "The number of a list's elements, a map's keys, or a `String`'s characters.",
        body: |call| match call.ty(0) {
            Type::String | Type::List(_) | Type::Map(..) => call.expand(Type::Int, |[x]| Kind::Length(Box::new(x))),
            _ => call.refuse(0, "a list"),
        },
    },
    Builtin { name: "sum", parameters: &[required("xs", List)], effect: None, doc: TOTALS, body: sum },
    Builtin { name: "mean", parameters: &[required("xs", List)], effect: None, doc: TOTALS, body: mean },
    Builtin {
        name: "any",
        parameters: &[required("flags", List)],
        effect: None,
        doc: "Whether one of a list of `Bool`s is true.",
        body: |call| {
            if ![Type::list(Type::Bool), Type::list(Type::Nothing)].contains(&call.ty(0)) {
                return call.refuse(0, "a list of `Bool`");
            }
            call.run(Type::Bool, |run| Ok(run.arguments[0].items().any(|flag| flag.word() != 0).into()))
        },
    },
    Builtin {
        name: "sorted",
        parameters: &[required("xs", List), optional("by", List)],
        effect: None,
        doc: "A stable, ascending copy. `by` is a list with one key for each element.",
        body: sorted,
    },
    Builtin {
        name: "push",
        parameters: &[receiver("xs", List), required("element", Element)],
        effect: None,
        doc: CHANGES,
        body: |call| call.change(Type::Nothing, Change::Push),
    },
    Builtin {
        name: "pop",
        parameters: &[receiver("xs", List)],
        effect: None,
        doc: CHANGES,
        body: |call| {
            let element = call.element(0);
            call.change(element, Change::Method("pop", |list, result| take_out(list, None, result)))
        },
    },
    Builtin {
        name: "remove",
        parameters: &[receiver("xs", List), required("index", INT)],
        effect: None,
        doc: CHANGES,
        body: |call| {
            let element = call.element(0);
            call.change(
                element,
                Change::Method("remove", |list, operand| take_out(list, Some(operand.word()), operand)),
            )
        },
    },
];

fn sum(call: Call) -> Option<Expr> {
    let element = call.element(0);
    let addition = match element {
        Type::Int => Binary::AddInt,
        Type::Number(_) => Binary::Add,
        Type::Vector(_) => return call.run(element, |run| Ok(sum_of_vectors(&run.arguments[0]).into())),
        _ => return call.refuse(0, "a list of numbers"),
    };
    call.run(element, move |run| Ok(reduce(&run.arguments[0], addition)?.unwrap_or(Datum::Word(0))))
}

fn mean(call: Call) -> Option<Expr> {
    let element = call.element(0);
    let result = match element {
        Type::Int => Type::FLOAT,
        Type::Number(_) | Type::Vector(_) => element.clone(),
        _ => return call.refuse(0, "a list of numbers"),
    };
    call.run(result, move |run| {
        let list = &run.arguments[0];
        let count = list.count() as f64;
        match element {
            _ if list.count() == 0 => Err(empty_list("mean")),
            Type::Vector(_) => Ok((sum_of_vectors(list) / count).into()),
            _ => Ok(Datum::from_float(numbers(list, &element).sum::<f64>() / count)),
        }
    })
}

fn sorted(call: Call) -> Option<Expr> {
    let keys_index = usize::from(call.arguments[1].is_some());
    let key = call.element(keys_index);
    if !matches!(key, Type::Int | Type::Number(_) | Type::String | Type::Bool) {
        return call.refuse(keys_index, "a list of numbers or strings, or one as `by = keys`");
    }
    let ty = call.ty(0);
    call.run(ty, move |run| {
        let list = &run.arguments[0];
        let keys = &run.arguments[keys_index];
        if list.count() != keys.count() {
            return Err(format!("`sorted` is given {} elements but {} keys", list.count(), keys.count()).into());
        }
        run.charge_for_sorting(list.count());
        let mut order: Vec<_> = keys.items().zip(0..).collect();
        match key {
            Type::String => order.sort_by(|(a, _), (b, _)| a.text().cmp(b.text())),
            Type::Number(_) => order.sort_by(|(a, _), (b, _)| compare_with_nan_last(a.float(), b.float())),
            _ => order.sort_by_key(|(key, _)| key.word() as i64),
        }
        Ok(order.into_iter().filter_map(|(_, index)| list.item(index)).collect())
    })
}

/// Moves the element at `index`, or else the last one, into `result`. Gives the cost.
fn take_out(list: &mut Datum, index: Option<u64>, result: &mut Datum) -> Result<i64, Fault> {
    let last = list.count().checked_sub(1).ok_or("cannot take an element from an empty list")?;
    let index = index.unwrap_or(last as u64);
    let moved_elements = last.saturating_sub(index as usize);
    let cost = cost_to_unshare(list) + (moved_elements / BYTES_PER_COST_UNIT) as i64;
    *result = list.remove(index as usize).ok_or_else(|| out_of_range(list, index))?;
    Ok(cost)
}

/// The elements of a list of `Int`s or of quantities, as floats.
pub fn numbers(list: &Datum, element: &Type) -> impl Iterator<Item = f64> {
    list.items().map(move |item| if *element == Type::Int { item.word() as i64 as f64 } else { item.float() })
}

/// Combines the elements from left to right. Gives `None` if there are none.
pub fn reduce(list: &Datum, operation: Binary) -> Result<Option<Datum>, Fault> {
    let mut words = list.items().map(|item| item.word());
    let Some(mut so_far) = words.next() else { return Ok(None) };
    for word in words {
        so_far = operation.compute(so_far, word)?;
    }
    Ok(Some(Datum::Word(so_far)))
}

fn sum_of_vectors(list: &Datum) -> Vec3 {
    list.items().fold(Vec3::ZERO, |sum, item| sum + item.vector().into())
}

fn compare_with_nan_last(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

pub fn empty_list(function: &str) -> Fault {
    Fault::from(format!("`{function}` is given an empty list")).hint("test `len(list) > 0` first")
}
