//! Reading the parts of lists, maps, records and vectors, and changing them in place. Each change gives its cost to
//! the budget.

use std::mem::take;

use sdl_sim::engine::{Datum, FieldId, Storage, TypeId};
use sdl_sim::{Fault, Handle, Type};

use super::Environment;
use super::cost::{cost_to_copy, cost_to_read, cost_to_unshare, cost_to_unshare_buffer};
use super::frame::{Frame, Words};
use super::map::{ENTRY_COST, entries_mut, missing_key};
use crate::bytecode::{Change, Edit, Part, Register, Root};

#[inline]
pub fn item(list: &Datum, index: u64) -> Result<Datum, Fault> {
    list.item(index as usize).ok_or_else(|| out_of_range(list, index))
}

/// This and the next four are on the VM's hottest paths. They test for the kinds that they expect, because a full
/// `match` compiles to a jump table, which is slower.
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
    match list {
        Datum::Words(words) if (index as usize) < words.len() => {
            let cost = cost_to_unshare_buffer(words);
            words.make_mut()[index as usize] = word;
            Ok(cost)
        }
        _ => Err(out_of_range(list, index)),
    }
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
    let items = match list {
        Datum::Items(items) if (outer as usize) < items.len() => items,
        _ => return Err(out_of_range(list, outer)),
    };
    let mut cost = cost_to_unshare_buffer(items);
    match &mut items.make_mut()[outer as usize] {
        Datum::Items(fields) if (index as usize) < fields.len() => {
            cost += cost_to_unshare_buffer(fields);
            fields.make_mut()[index as usize] = Datum::Word(word);
        }
        inner => cost += set_item_word(inner, index, word)?,
    }
    Ok(cost)
}

#[inline(never)]
pub fn push_word(list: &mut Datum, word: u64) -> i64 {
    if let Datum::Words(words) = list {
        let cost = 1 + cost_to_unshare_buffer(words);
        words.push(word);
        return cost;
    }
    push(list, Datum::Word(word))
}

fn push(list: &mut Datum, element: Datum) -> i64 {
    let cost = 1 + cost_to_unshare(list);
    list.push(element);
    cost
}

/// Why a change failed.
enum Failure<'a> {
    Fault(Fault),
    /// A key may be shown by an object's name, and the world cannot be asked for that while it is being changed.
    MissingKey(Datum, &'a Type),
}

impl From<Fault> for Failure<'_> {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The path's keys and then the operand are in the registers from `data` on, and the result replaces them.
pub fn apply(edit: &Edit, data: Register, frame: &mut Frame<'_, impl Environment>) -> Result<i64, Fault> {
    let data = usize::from(data);
    let keys: Vec<_> = frame.data[data..data + edit.key_count].iter_mut().map(take).collect();
    let mut operand = take(&mut frame.data[data + edit.key_count]);
    let changed = match edit.root {
        Root::Variable(slot) => {
            // The value is taken out while it is changed, because the indices are borrowed from the same frame.
            let mut whole = take(frame.place(slot));
            let changed = change(edit, &mut whole, &keys, &mut operand, frame.words, frame.env.memory().most_bytes);
            *frame.place(slot) = whole;
            changed
        }
        Root::Field(object, field) => change_field(edit, frame.object(object), field, &keys, &mut operand, frame),
    };
    let cost = changed.map_err(|failure| match failure {
        Failure::Fault(fault) => fault,
        Failure::MissingKey(key, ty) => missing_key(&key, ty, frame.env.world()),
    })?;
    frame.data[data] = operand;
    Ok(cost)
}

fn change_field<'a>(
    edit: &'a Edit,
    object: Handle,
    field: FieldId,
    keys: &[Datum],
    operand: &mut Datum,
    frame: &mut Frame<'_, impl Environment>,
) -> Result<i64, Failure<'a>> {
    let env = &mut *frame.env;
    if edit.path.is_empty() && matches!(edit.change, Change::Set) {
        env.write(object, field, take(operand))?;
        return Ok(1);
    }
    let most_bytes = env.memory().most_bytes;
    let placed = env.world().registry().placed(field);
    // A field is changed in place only if nothing need see the whole new value. A domain must, and a native type must
    // be told of a change to a field of `Object`, such as `label`.
    if let Storage::Datum(column) = placed.storage
        && placed.owner != TypeId::OBJECT
        && placed.field.domain().is_none()
        && !operand.holds_nan(&edit.ty)
        && let Some(whole) = env.datum_mut(object, column as usize)
    {
        return change(edit, whole, keys, operand, frame.words, most_bytes);
    }
    let mut whole = Datum::read_assigned(&env.view(), object, field)?;
    let cost = change(edit, &mut whole, keys, operand, frame.words, most_bytes)? + cost_to_copy(&whole);
    env.write(object, field, whole)?;
    Ok(cost)
}

fn change<'a>(
    edit: &'a Edit,
    mut target: &mut Datum,
    keys: &[Datum],
    operand: &mut Datum,
    words: &Words,
    most_bytes: usize,
) -> Result<i64, Failure<'a>> {
    let mut cost = 1 + cost_to_read(keys, most_bytes)?;
    let mut keys = keys.iter();
    for (depth, part) in edit.path.iter().enumerate() {
        cost += cost_to_unshare(target);
        let index = match *part {
            Part::Key(ref ty) => {
                let key = keys.next().expect("each key in the path has a register");
                cost += ENTRY_COST;
                // Only an assignment to the entry itself may add a key.
                if depth + 1 == edit.path.len() && matches!(edit.change, Change::Set) {
                    entries_mut(target).insert(key.clone(), take(operand));
                    return Ok(cost);
                }
                target = entries_mut(target).get_mut(key).ok_or_else(|| Failure::MissingKey(key.clone(), ty))?;
                continue;
            }
            Part::Index(register) => words[usize::from(register)],
            Part::Member(index) => index.into(),
            Part::Component(axis) => axis.into(),
        };
        // A component or a word is no datum of its own, so the path ends there, and the change can only be to set it.
        match target {
            Datum::Vector(vector) => {
                vector[index as usize] = take(operand).float();
                return Ok(cost);
            }
            Datum::Word(_) | Datum::Text(_) | Datum::Words(_) | Datum::Map(_) => {
                set_item_word(target, index, take(operand).word())?;
                return Ok(cost);
            }
            Datum::Items(items) if index as usize >= items.len() => {
                return Err(out_of_range(&Datum::Items(items.clone()), index).into());
            }
            Datum::Items(items) => target = &mut items.make_mut()[index as usize],
        }
    }
    match edit.change {
        Change::Set => *target = take(operand),
        Change::Push => cost += push(target, take(operand)),
        Change::Append => cost += append(target, &take(operand), most_bytes)?,
        Change::RemoveKey => {
            let key = take(operand);
            cost += ENTRY_COST + cost_to_unshare(target) + cost_to_read(std::slice::from_ref(&key), most_bytes)?;
            *operand = entries_mut(target).remove(&key).ok_or(Failure::MissingKey(key, &edit.ty))?;
        }
        Change::Method(_, method) => cost += method(target, operand)?,
    }
    Ok(cost)
}

#[deny(clippy::wildcard_enum_match_arm)]
pub fn append(head: &mut Datum, tail: &Datum, most_bytes: usize) -> Result<i64, Fault> {
    super::memory::check_memory_limit(head.buffer_bytes() + tail.buffer_bytes(), most_bytes)?;
    let mut cost = 1 + cost_to_copy(tail) + cost_to_unshare(head);
    match head {
        Datum::Text(text) => {
            let before = text.as_ptr();
            text.push_str(tail.text());
            // A string does not tell whether it is shared, but if its address has changed, it has been copied.
            if text.as_ptr() != before {
                cost += cost_to_copy(head);
            }
        }
        Datum::Words(words) if let Datum::Words(tail) = tail => words.extend_from_slice(tail),
        Datum::Items(items) if let Datum::Items(tail) = tail => items.extend_from_slice(tail),
        // Any empty list may be held as `Words`, so if the two differ, one of them is empty.
        Datum::Words(_) | Datum::Items(_) if tail.count() > 0 => *head = tail.clone(),
        Datum::Word(_) | Datum::Vector(_) | Datum::Words(_) | Datum::Items(_) | Datum::Map(_) => {}
    }
    Ok(cost)
}

#[cold]
pub fn out_of_range(list: &Datum, index: u64) -> Fault {
    let fault = Fault::from(format!("index {} is out of range for a list of length {}", index as i64, list.count()));
    fault.hint("indices go from 0 to `len(list) - 1`")
}
