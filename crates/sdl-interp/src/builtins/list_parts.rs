//! Finding, inserting and rearranging the elements of a list.

use std::mem::take;

use sdl_sim::engine::Datum;
use sdl_sim::{Fault, Field, Type};

use super::Takes::{Element, List};
use super::{Builtin, INT, Routine, receiver, required};
use crate::bytecode::Change;
use crate::check::Call;
use crate::typed::{Expr, Kind};
use crate::vm::{BYTES_PER_COST_UNIT, cost_to_unshare};

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "insert",
        parameters: &[receiver("xs", List), required("index", INT), required("element", Element)],
        effect: None,
        doc: "Adds an element before `index`.",
        body: insert,
    },
    Builtin {
        name: "index_of",
        parameters: &[required("xs", List), required("x", Element)],
        effect: None,
        doc: "The first index of `x`, or -1.",
        body: index_of,
    },
    Builtin {
        name: "reversed",
        parameters: &[required("xs", List)],
        effect: None,
        doc: "A copy, last element first.",
        body: |call| {
            let ty = call.ty(0);
            call.run_without_reading_all(ty, |run| {
                let list = &run.arguments[0];
                Ok((0..list.count()).rev().filter_map(|index| list.item(index)).collect())
            })
        },
    },
];

/// `list[start..end]`, or `list[start..=end]` if it is `inclusive`.
pub fn slice(inclusive: bool) -> Routine {
    let dots = if inclusive { "..=" } else { ".." };
    Routine::of_operator(dots, move |run| {
        let list = &run.arguments[0];
        let start = run.arguments[1].word() as i64;
        let end = run.arguments[2].word() as i64;
        let past_end = end.saturating_add(inclusive.into());
        if start < 0 || start > past_end || past_end > list.count() as i64 {
            let message = format!("{start}{dots}{end} is no part of a list of length {}", list.count());
            return Err(Fault::from(message).hint("`xs[a..b]` needs `0 <= a`, `a <= b` and `b <= len(xs)`"));
        }
        Ok((start..past_end).filter_map(|index| list.item(index as usize)).collect())
    })
}

fn index_of(call: Call) -> Option<Expr> {
    let element = call.element(0);
    call.run_without_reading_all(Type::Int, move |run| {
        let arguments = run.arguments;
        for (item, index) in arguments[0].items().zip(0..) {
            if run.are_equal(&item, &arguments[1], &element)? {
                return Ok(Datum::Word(index));
            }
        }
        Ok(Datum::Word((-1_i64).cast_unsigned()))
    })
}

fn insert(mut call: Call) -> Option<Expr> {
    // A change has one operand, so the two arguments travel as a record.
    let [list, index, element] = call.take();
    let ty = Type::record([Field::param("at", Type::Int), Field::param("element", element.ty.clone())]);
    let operand = Expr::new(Kind::Record(vec![("at".into(), index), ("element".into(), element)]), ty, call.span);
    call.arguments = vec![Some(list), Some(operand)];
    call.change(Type::Nothing, Change::Method("insert", put_in))
}

/// Inserts the element that `operand` holds after its index. Gives the cost.
fn put_in(list: &mut Datum, operand: &mut Datum) -> Result<i64, Fault> {
    let operand = take(operand);
    let [index, element] = operand.nested() else { unreachable!("the operand is a record of two fields") };
    let index = index.word() as i64;
    let count = list.count();
    let Some(index) = usize::try_from(index).ok().filter(|&index| index <= count) else {
        let fault = Fault::from(format!("cannot insert at index {index} of a list of length {count}"));
        return Err(fault.hint("the index goes from 0 to `len(list)`"));
    };
    let cost = 1 + cost_to_unshare(list) + ((count - index) / BYTES_PER_COST_UNIT) as i64;
    list.push(element.clone());
    if let Datum::Words(words) = list {
        words.make_mut()[index..].rotate_right(1);
    } else if let Datum::Items(items) = list {
        items.make_mut()[index..].rotate_right(1);
    }
    Ok(cost)
}
