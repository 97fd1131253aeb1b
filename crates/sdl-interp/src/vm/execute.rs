//! The dispatch loop. It holds only the ops that are a few machine instructions long, so that its own state stays in
//! the processor's registers. [`Frame::run`] has the others.

use std::slice::Iter;

use sdl_sim::engine::Datum;
use sdl_sim::{Fault, Handle, Vec3};

use super::frame::{Frame, Words, absent, set_vector, set_words, vector};
use super::stack::{Cursor, FrameShift, Stack};
use super::{Environment, Exit, data_op, edit};
use crate::arithmetic::{Binary, Unary};
use crate::bytecode::{Bank, Code, KERNEL_OPERANDS, Op, Register};

/// Runs from `cursor` until there is a reason to stop, and leaves `cursor` after the op that gave it.
#[inline(always)]
pub fn execute(
    code: &Code,
    stack: &mut Stack,
    cursor: &mut Cursor,
    allowance: &mut i64,
    env: &mut impl Environment,
) -> Exit {
    if env.memory().probe.is_none() {
        dispatch::<false>(code, stack, cursor, allowance, env)
    } else {
        dispatch::<true>(code, stack, cursor, allowance, env)
    }
}

/// A profiled run has its own copy of the loop, so that no other run pays for a test at each op.
#[inline(never)]
fn dispatch<const IS_PROFILED: bool>(
    code: &Code,
    stack: &mut Stack,
    cursor: &mut Cursor,
    allowance: &mut i64,
    env: &mut impl Environment,
) -> Exit {
    // Going through the ops with an iterator takes fewer machine instructions than indexing them.
    let ops_from = |address: u32| code.ops.get(address as usize..).unwrap_or_default().iter();
    let next_address = |ops: &Iter<Op>| (code.ops.len() - ops.len()) as u32;
    let mut ops = ops_from(cursor.next);
    let exit = 'frame: loop {
        let words: &mut Words = stack.words[cursor.words as usize..].first_chunk_mut().expect("each call makes room");

        // These are macros and not closures, because they leave the loops and share the borrow of `words`.
        macro_rules! word {
            ($register:expr) => {
                words[usize::from($register)]
            };
        }
        macro_rules! check {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(fault) => break 'frame Exit::Fault(fault),
                }
            };
        }
        macro_rules! binary {
            ($operation:expr, $to:expr, $a:expr, $right:expr) => {{
                let left = word!($a);
                let right = $right;
                word!($to) = check!($operation.apply(left, right).ok_or_else(|| $operation.fault(left, right)));
            }};
        }
        macro_rules! componentwise {
            ($operation:expr, $to:expr, $a:expr, $right:expr) => {{
                let [x, y, z] = vector(words, $a);
                let [u, v, w] = $right;
                let apply =
                    |a: f64, b: f64| f64::from_bits($operation.apply(a.to_bits(), b.to_bits()).unwrap_or_default());
                set_vector(words, $to, [apply(x, u), apply(y, v), apply(z, w)]);
            }};
        }
        macro_rules! accumulate {
            ($operation:expr, $global:expr, $addend:expr) => {
                if let Some(total) = global_word(env, $global) {
                    *total = check!($operation.apply(*total, $addend).ok_or_else(|| $operation.fault(*total, $addend)));
                }
            };
        }
        macro_rules! go_to {
            ($address:expr) => {
                ops = ops_from($address)
            };
        }
        // If the allowance has run out, the op runs again after the budget check, and is the place of the error if that
        // fails.
        macro_rules! spend {
            () => {
                if *allowance <= 0 {
                    break 'frame Exit::BudgetCheckDue;
                }
                *allowance -= 1;
            };
        }
        macro_rules! jump {
            ($target:expr) => {{
                if $target < next_address(&ops) {
                    spend!();
                }
                go_to!($target);
            }};
            ($test:expr, $when:expr, $a:expr, $right:expr, $target:expr) => {
                if ($test.apply(word!($a), $right) == Some(1)) == $when {
                    jump!($target)
                }
            };
        }
        macro_rules! call {
            ($address:expr, $shift:expr) => {{
                cursor.next = next_address(&ops);
                check!(stack.call(code, cursor, $address, $shift, env.memory().most_calls));
                go_to!($address);
                continue 'frame;
            }};
        }
        macro_rules! frame {
            () => {
                Frame { code, words: &mut *words, data: &mut stack.data[cursor.data as usize..], env: &mut *env }
            };
        }

        loop {
            if IS_PROFILED && let Some(probe) = &env.memory().probe {
                probe.note_op(next_address(&ops));
            }
            let Some(op) = ops.next() else { break 'frame Exit::End };
            match *op {
                Op::End => break 'frame Exit::End,
                Op::ChargeBudget => {
                    spend!();
                    *allowance -= crate::vm::cost::LONG_CODE_COST - 1;
                }
                Op::Constant { to, word } => word!(to) = word,
                Op::Move { to, from } => word!(to) = word!(from),
                Op::MoveVector { to, from } => set_vector(words, to, vector(words, from)),
                Op::Time { to } => word!(to) = env.time().to_bits(),
                Op::Dt { to } => word!(to) = env.world().clock.dt().to_bits(),

                Op::Unary { operation, to, a } => word!(to) = check!(operation.compute(word!(a))),
                Op::Binary { operation, to, a, b } => word!(to) = check!(operation.compute(word!(a), word!(b))),
                Op::Compute { kernel, to, operands } => {
                    word!(to) = check!(compute(code, kernel, operands, words));
                }
                Op::TimeOperation { operation, to, a, b } => {
                    word!(to) = operation.apply(&env.world().clock, word!(a), word!(b))
                }
                Op::ToFloat { to, a } => word!(to) = Unary::ToFloat.apply(word!(a)).unwrap_or_default(),
                Op::AddInt { to, a, b } => binary!(Binary::AddInt, to, a, word!(b)),
                Op::SubtractInt { to, a, b } => binary!(Binary::SubtractInt, to, a, word!(b)),
                Op::MultiplyInt { to, a, b } => binary!(Binary::MultiplyInt, to, a, word!(b)),
                Op::Add { to, a, b } => binary!(Binary::Add, to, a, word!(b)),
                Op::Subtract { to, a, b } => binary!(Binary::Subtract, to, a, word!(b)),
                Op::Multiply { to, a, b } => binary!(Binary::Multiply, to, a, word!(b)),
                Op::Divide { to, a, b } => binary!(Binary::Divide, to, a, word!(b)),
                Op::AddIntK { to, a, k } => binary!(Binary::AddInt, to, a, k),
                Op::SubtractIntK { to, a, k } => binary!(Binary::SubtractInt, to, a, k),
                Op::MultiplyIntK { to, a, k } => binary!(Binary::MultiplyInt, to, a, k),
                Op::RemainderIntK { to, a, k } => binary!(Binary::RemainderInt, to, a, k),
                Op::AddK { to, a, k } => binary!(Binary::Add, to, a, k),
                Op::MultiplyK { to, a, k } => binary!(Binary::Multiply, to, a, k),
                Op::DivideK { to, a, k } => binary!(Binary::Divide, to, a, k),
                Op::ScaleInt { to, a, k } => {
                    word!(to) = Unary::ToFloat
                        .apply(word!(a))
                        .and_then(|float| Binary::Multiply.apply(float, k))
                        .unwrap_or_default();
                }
                Op::AddVector { to, a, b } => componentwise!(Binary::Add, to, a, vector(words, b)),
                Op::SubtractVector { to, a, b } => componentwise!(Binary::Subtract, to, a, vector(words, b)),
                Op::MultiplyVector { to, a, b } => {
                    componentwise!(Binary::Multiply, to, a, [f64::from_bits(word!(b)); 3])
                }
                Op::DivideVector { to, a, b } => componentwise!(Binary::Divide, to, a, [f64::from_bits(word!(b)); 3]),
                Op::Dot { to, a, b } => word!(to) = Vec3::from(vector(words, a)).dot(vector(words, b).into()).to_bits(),

                Op::Jump { target } => jump!(target),
                Op::JumpLessInt { when, a, b, target } => jump!(Binary::LessInt, when, a, word!(b), target),
                Op::JumpEqualWord { when, a, b, target } => jump!(Binary::EqualWord, when, a, word!(b), target),
                Op::JumpLess { when, a, b, target } => jump!(Binary::Less, when, a, word!(b), target),
                Op::JumpLessOrEqual { when, a, b, target } => jump!(Binary::LessOrEqual, when, a, word!(b), target),
                Op::JumpLessIntK { when, a, k, target } => jump!(Binary::LessInt, when, a, k, target),
                Op::JumpGreaterIntK { when, a, k, target } => jump!(Binary::GreaterInt, when, a, k, target),
                Op::JumpEqualWordK { when, a, k, target } => jump!(Binary::EqualWord, when, a, k, target),
                Op::JumpLessK { when, a, k, target } => jump!(Binary::Less, when, a, k, target),
                Op::JumpGreaterK { when, a, k, target } => jump!(Binary::Greater, when, a, k, target),
                Op::Next { counter, target } => {
                    spend!();
                    if (word!(counter) as i64) < word!(counter.wrapping_add(1)) as i64 {
                        word!(counter) = word!(counter).wrapping_add(1);
                        go_to!(target);
                    }
                }

                Op::Call { address, words, data } => {
                    spend!();
                    call!(address, FrameShift { words, data })
                }
                Op::CallMethod { slot, name, words: shift, data } => {
                    spend!();
                    let address = check!(code.method(env.world(), word!(shift.wrapping_add(1)), slot, name));
                    call!(address, FrameShift { words: shift, data })
                }
                Op::Return { from } => {
                    cursor.leave(words[0]);
                    words[0] = word!(from);
                    go_to!(cursor.next);
                    continue 'frame;
                }
                Op::ReturnVector { from } => {
                    cursor.leave(words[0]);
                    set_vector(words, 0, vector(words, from));
                    go_to!(cursor.next);
                    continue 'frame;
                }
                Op::Wait { seconds, words: top, data } => {
                    let seconds = f64::from_bits(word!(seconds));
                    break 'frame Exit::Wait {
                        seconds,
                        words: cursor.words + u32::from(top),
                        data: cursor.data + u32::from(data),
                    };
                }
                Op::CallDriver { site, words, data } => {
                    let words = cursor.words + u32::from(words);
                    let data = cursor.data + u32::from(data);
                    break 'frame Exit::CallDriver { site, words, data };
                }

                Op::GetGlobal { to, global } => word!(to) = env.memory().globals[global as usize].word(),
                Op::SetGlobal { global, from } => {
                    if let Some(word) = global_word(env, global) {
                        *word = word!(from);
                    }
                }
                Op::AddToGlobal { global, from } => accumulate!(Binary::Add, global, word!(from)),
                Op::AddIntToGlobal { global, from } => accumulate!(Binary::AddInt, global, word!(from)),
                Op::AddIntKToGlobal { global, k } => accumulate!(Binary::AddInt, global, k),
                Op::Require { global } if env.memory().defined[global as usize] => {}
                Op::ItemWord { to, of, index, offset } if of.bank() != Bank::Temporary => {
                    let index = word!(index).wrapping_add_signed(offset.into());
                    word!(to) = check!(edit::item_word(frame!().peek(of), index));
                }
                Op::InnerWord { to, of, outer, index, offset } if of.bank() != Bank::Temporary => {
                    let outer = word!(outer);
                    let index = word!(index).wrapping_add_signed(offset.into());
                    word!(to) = check!(edit::inner_word(frame!().peek(of), outer, index));
                }
                Op::SetItemWordK { of, index, k } => {
                    let index = word!(index);
                    *allowance -= check!(edit::set_item_word(frame!().place(of), index, k));
                }
                Op::SetInnerWord { of, outer, index, from } => {
                    let outer = word!(outer);
                    let index = word!(index);
                    let word = word!(from);
                    *allowance -= check!(edit::set_inner_word(frame!().place(of), outer, index, word));
                }
                Op::PushWord { onto, from } if *allowance >= 0 => {
                    let word = word!(from);
                    *allowance -= edit::push_word(frame!().place(onto), word);
                }
                Op::Length { to, of } if of.bank() != Bank::Temporary => {
                    let (length, cost) = data_op::length(frame!().peek(of));
                    word!(to) = length as u64;
                    *allowance -= cost;
                }
                Op::Wrap { to, from } => {
                    let word = word!(from);
                    frame!().wrap(to, word);
                }
                Op::GetVector { to, object, column, field } => {
                    let object = Handle::from_bits(word!(object));
                    let vector = check!(env.vector(object, column as usize).ok_or_else(|| absent(env, object, field)));
                    set_vector(words, to, vector);
                }
                Op::SetItemWord { of, index, from } => {
                    let index = word!(index);
                    let word = word!(from);
                    *allowance -= check!(edit::set_item_word(frame!().place(of), index, word));
                }
                Op::GetWord { to, object, column, field } => {
                    let object = Handle::from_bits(word!(object));
                    word!(to) = check!(env.word(object, column as usize).ok_or_else(|| absent(env, object, field)));
                }
                Op::SetWord { guard, object, from, column, field } => {
                    check!(set_words(env, guard, Handle::from_bits(word!(object)), column, field, [word!(from)]));
                }

                // With a wildcard in place of this list, each op would be tested against the range of the jump table.
                Op::Draw { .. }
                | Op::Define { .. }
                | Op::Require { .. }
                | Op::IsDefined { .. }
                | Op::NewCell { .. }
                | Op::Copy { .. }
                | Op::WrapVector { .. }
                | Op::Unwrap { .. }
                | Op::UnwrapVector { .. }
                | Op::Clear { .. }
                | Op::Length { .. }
                | Op::Item { .. }
                | Op::ItemWord { .. }
                | Op::InnerWord { .. }
                | Op::EqualText { .. }
                | Op::PushWord { .. }
                | Op::Edit { .. }
                | Op::GetDatum { .. }
                | Op::GetChoice { .. }
                | Op::GetNativeWord { .. }
                | Op::GetNativeVector { .. }
                | Op::GetField { .. }
                | Op::GetAssigned { .. }
                | Op::SetVector { .. }
                | Op::ObjectExists { .. }
                | Op::TaskExists { .. }
                | Op::Data { .. } => {
                    // Some of these allocate, so they too wait for a budget check, which also measures memory.
                    if *allowance < 0 {
                        break 'frame Exit::BudgetCheckDue;
                    }
                    *allowance -= check!(frame!().run(op));
                }
            }
        }
    };
    cursor.next = next_address(&ops);
    exit
}

/// This is kept out of line, so that its operands take none of the dispatch loop's registers.
#[inline(never)]
fn compute(code: &Code, kernel: u32, operands: [Register; KERNEL_OPERANDS], words: &Words) -> Result<u64, Fault> {
    code.kernels[kernel as usize].apply(None, operands.map(|register| words[usize::from(register)]))
}

#[inline(always)]
fn global_word(env: &mut impl Environment, global: u32) -> Option<&mut u64> {
    if let Datum::Word(word) = &mut env.memory_mut()?.globals[global as usize] { Some(word) } else { None }
}
