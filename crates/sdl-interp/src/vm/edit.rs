//! The parts of lists, records and vectors: reading them, and changing them in place. Each change gives its cost in
//! fuel.

use std::mem::take;

use sdl_sim::Fault;
use sdl_sim::engine::{Datum, Storage, TypeId};

use super::cost::{cost_to_copy, cost_to_unshare};
use super::frame::{Frame, Words, absent};
use super::{BYTES_PER_COST_UNIT, Environment};
use crate::bytecode::{Change, Edit, Part, Register, Root};

#[inline]
pub fn item(list: &Datum, index: u64) -> Result<Datum, Fault> {
    list.item(index as usize).ok_or_else(|| out_of_range(list, index))
}

#[inline(always)]
pub fn item_word(list: &Datum, index: u64) -> Result<u64, Fault> {
    let word = match list {
        Datum::Words(words) => words.get(index as usize).copied(),
        Datum::Items(items) => items.get(index as usize).map(Datum::word),
        _ => None,
    };
    word.ok_or_else(|| out_of_range(list, index))
}

#[inline(always)]
pub fn set_item_word(list: &mut Datum, index: u64, word: u64) -> Result<i64, Fault> {
    let cost = cost_to_unshare(list);
    match list {
        Datum::Words(words) if (index as usize) < words.len() => words.make_mut()[index as usize] = word,
        _ => return Err(out_of_range(list, index)),
    }
    Ok(cost)
}

#[inline(always)]
pub fn inner_word(list: &Datum, outer: u64, index: u64) -> Result<u64, Fault> {
    match list {
        Datum::Items(items) if (outer as usize) < items.len() => item_word(&items[outer as usize], index),
        _ => Err(out_of_range(list, outer)),
    }
}

#[inline(never)]
pub fn set_inner_word(list: &mut Datum, outer: u64, index: u64, word: u64) -> Result<i64, Fault> {
    let cost = cost_to_unshare(list);
    let inner = match list {
        Datum::Items(items) if (outer as usize) < items.len() => &mut items.make_mut()[outer as usize],
        _ => return Err(out_of_range(list, outer)),
    };
    let cost = cost + cost_to_unshare(inner);
    match inner {
        Datum::Items(fields) if (index as usize) < fields.len() => {
            fields.make_mut()[index as usize] = Datum::Word(word)
        }
        _ => _ = set_item_word(inner, index, word)?,
    }
    Ok(cost)
}

#[inline(never)]
pub fn push_word(list: &mut Datum, word: u64) -> i64 {
    let cost = 1 + cost_to_unshare(list);
    match list {
        Datum::Words(words) => words.push(word),
        _ => list.push(Datum::Word(word)),
    }
    cost
}

#[inline]
fn push(list: &mut Datum, element: Datum) -> i64 {
    let cost = 1 + cost_to_unshare(list);
    list.push(element);
    cost
}

/// The operand is in the register `data`, and the result replaces it.
pub fn apply(edit: &Edit, data: Register, frame: &mut Frame<'_, impl Environment>) -> Result<i64, Fault> {
    let mut operand = take(&mut frame.data[usize::from(data)]);
    let most_bytes = frame.env.memory().most_bytes;
    let cost = match edit.root {
        Root::Variable(slot) => {
            // Taken out, because the indices are borrowed from the same frame.
            let mut whole = take(frame.place(slot));
            let changed = change(edit, &mut whole, &mut operand, frame.words, most_bytes);
            *frame.place(slot) = whole;
            changed?
        }
        Root::Field(object, field) => {
            let (object, env) = (frame.object(object), &mut *frame.env);
            let placed = env.world().registry().placed(field);
            match placed.storage {
                _ if edit.path.is_empty() && edit.change == Change::Set => {
                    env.write(object, field, take(&mut operand)).map(|()| 1)?
                }
                // A native type must hear of a change to `label`.
                Storage::Datum(column)
                    if placed.owner != TypeId::OBJECT
                        && placed.field.domain().is_none()
                        && !operand.holds_nan(&edit.ty) =>
                {
                    match env.datum_mut(object, column as usize) {
                        Some(whole) => change(edit, whole, &mut operand, frame.words, most_bytes)?,
                        None => return Err(absent(env, object, field)),
                    }
                }
                // The field judges the whole new value.
                _ => {
                    let mut whole = env.view().read_assigned(object, field)?;
                    let cost = change(edit, &mut whole, &mut operand, frame.words, most_bytes)? + cost_to_copy(&whole);
                    env.write(object, field, whole).map(|()| cost)?
                }
            }
        }
    };
    frame.data[usize::from(data)] = operand;
    Ok(cost)
}

fn change(
    edit: &Edit,
    mut target: &mut Datum,
    operand: &mut Datum,
    words: &Words,
    most_bytes: usize,
) -> Result<i64, Fault> {
    let mut cost = 1;
    for part in &edit.path {
        cost += cost_to_unshare(target);
        let index = match *part {
            Part::Index(register) => words[usize::from(register)],
            Part::Member(index) => index.into(),
            Part::Component(axis) => axis.into(),
        };
        target = match target {
            Datum::Vector(vector) => {
                vector[index as usize] = take(operand).float();
                return Ok(cost);
            }
            Datum::Items(items) if (index as usize) < items.len() => {
                let Datum::Items(items) = target else { break };
                &mut items.make_mut()[index as usize]
            }
            _ => return set_item_word(target, index, take(operand).word()).map(|_| cost),
        };
    }
    match edit.change {
        Change::Set => *target = take(operand),
        Change::Push => cost += push(target, take(operand)),
        Change::Append => cost += append(target, &take(operand), most_bytes)?,
        Change::Pop | Change::Remove => {
            let last = target.count().checked_sub(1).ok_or("cannot take an element from an empty list")?;
            let index = if edit.change == Change::Pop { last as u64 } else { operand.word() };
            cost += cost_to_unshare(target) + (last.saturating_sub(index as usize) / BYTES_PER_COST_UNIT) as i64;
            *operand = target.remove(index as usize).ok_or_else(|| out_of_range(target, index))?;
        }
    }
    Ok(cost)
}

pub fn append(head: &mut Datum, tail: &Datum, most_bytes: usize) -> Result<i64, Fault> {
    super::memory::check_memory_limit(head.buffer_bytes() + tail.buffer_bytes(), most_bytes)?;
    let mut cost = 1 + cost_to_copy(tail) + cost_to_unshare(head);
    match (&mut *head, tail) {
        (Datum::Text(head), Datum::Text(tail)) => {
            let before = head.as_ptr();
            head.push_str(tail);
            // A string does not say whether it is shared, but a copy shows.
            cost += if head.as_ptr() == before { 0 } else { (head.len() / BYTES_PER_COST_UNIT) as i64 };
        }
        (Datum::Words(head), Datum::Words(tail)) => head.extend_from_slice(tail),
        (Datum::Items(head), Datum::Items(tail)) => head.extend_from_slice(tail),
        _ if tail.count() > 0 => *head = tail.clone(),
        _ => {}
    }
    Ok(cost)
}

#[cold]
fn out_of_range(list: &Datum, index: u64) -> Fault {
    let fault = Fault::from(format!("index {} is out of range for a list of length {}", index as i64, list.count()));
    fault.hint("indices go from 0 to `len(list) - 1`")
}
