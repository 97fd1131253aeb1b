//! The dispatch loop.

use std::mem::take;

use sdl_sim::engine::{Datum, FieldId};
use sdl_sim::{Fault, Handle, Vec3};

use super::memory::Memory;
use super::stack::{Cursor, Stack};
use super::{Exit, Reach, builtin, edit};
use crate::arithmetic::{Binary, Unary};
use crate::bytecode::{Bank, Code, Guard, Op, REGISTERS, Register, Slot};

pub type Words = [u64; REGISTERS];

/// Runs from `cursor` until there is a reason to stop, and leaves `cursor` after the op that gave it.
pub fn execute(code: &Code, stack: &mut Stack, cursor: &mut Cursor, tank: &mut i64, reach: &mut impl Reach) -> Exit {
    let (mut at, mut fuel) = (*cursor, *tank);
    let mask = code.ops.len().saturating_sub(1);
    let ops = &code.ops[..=mask];
    let most_calls = reach.memory().most_calls;

    let exit = 'frame: loop {
        let words: &mut Words = stack.words[at.words as usize..].first_chunk_mut().expect("each call makes room");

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
                let (left, right) = (word!($a), $right);
                word!($to) = check!($operation.apply(left, right).ok_or_else(|| $operation.fault(left, right)));
            }};
        }
        macro_rules! jump {
            ($test:expr, $when:expr, $a:expr, $right:expr, $target:expr) => {
                if ($test.apply(word!($a), $right) == Some(1)) == $when {
                    // Keeps this a branch: as a conditional move it would make the next fetch wait for the test.
                    std::hint::cold_path();
                    at.next = $target;
                }
            };
        }
        macro_rules! frame {
            () => {
                Frame { code, words: &mut *words, data: &mut stack.data[at.data as usize..], reach: &mut *reach }
            };
        }

        loop {
            let op = &ops[at.next as usize & mask];
            at.next += 1;
            match *op {
                Op::End => break 'frame Exit::End,
                Op::Constant { to, word } => word!(to) = word,
                Op::Move { to, from } => word!(to) = word!(from),
                Op::MoveVector { to, from } => set_vector(words, to, vector(words, from)),
                Op::Time { to } => word!(to) = reach.world().clock.time().to_bits(),
                Op::Dt { to } => word!(to) = reach.world().clock.dt().to_bits(),

                Op::Unary { operation, to, a } => {
                    word!(to) = check!(operation.apply(word!(a)).ok_or_else(|| operation.fault(word!(a))))
                }
                Op::Binary { operation, to, a, b } => binary!(operation, to, a, word!(b)),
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
                Op::Dot { to, a, b } => word!(to) = Vec3::from(vector(words, a)).dot(vector(words, b).into()).to_bits(),
                Op::Draw { draw, to, a, b } => {
                    let (a, b) = (word!(a), word!(b));
                    word!(to) = check!(draw.apply(reach.random(), a, b).ok_or_else(|| draw.fault(a, b)));
                }

                Op::Jump { target } => at.next = target,
                Op::JumpLessInt { when, a, b, target } => jump!(Binary::LessInt, when, a, word!(b), target),
                Op::JumpEqualWord { when, a, b, target } => jump!(Binary::EqualWord, when, a, word!(b), target),
                Op::JumpLess { when, a, b, target } => jump!(Binary::Less, when, a, word!(b), target),
                Op::JumpLessOrEqual { when, a, b, target } => jump!(Binary::LessOrEqual, when, a, word!(b), target),
                Op::JumpLessIntK { when, a, k, target } => jump!(Binary::LessInt, when, a, k, target),
                Op::JumpGreaterIntK { when, a, k, target } => jump!(Binary::GreaterInt, when, a, k, target),
                Op::JumpEqualWordK { when, a, k, target } => jump!(Binary::EqualWord, when, a, k, target),
                Op::JumpLessK { when, a, k, target } => jump!(Binary::Less, when, a, k, target),
                Op::JumpGreaterK { when, a, k, target } => jump!(Binary::Greater, when, a, k, target),
                Op::Loop { .. } | Op::Next { .. } | Op::Call { .. } | Op::CallMethod { .. } if fuel <= 0 => {
                    // The op runs again once there is fuel, and is the one to blame if there is none.
                    break 'frame Exit::OutOfFuel;
                }
                Op::Loop { target } => (at.next, fuel) = (target, fuel - 1),
                Op::Next { counter, target } => {
                    if (word!(counter) as i64) < word!(counter.wrapping_add(1)) as i64 {
                        word!(counter) = word!(counter).wrapping_add(1);
                        (at.next, fuel) = (target, fuel - 1);
                    }
                }

                Op::Call { address, words, data } => {
                    fuel -= 1;
                    check!(stack.call(code, &mut at, address, (words, data), most_calls));
                    continue 'frame;
                }
                Op::CallMethod { slot, name, words: shift, data } => {
                    fuel -= 1;
                    let receiver = Handle::from_bits(word!(shift.wrapping_add(1)));
                    let ty = check!(reach.world().living_type(receiver, code.constants[name as usize].text()));
                    let address = code.address(code.classes[ty.0 as usize].methods[usize::from(slot)]);
                    check!(stack.call(code, &mut at, address, (shift, data), most_calls));
                    continue 'frame;
                }
                Op::Return { from } => {
                    at.leave(words[0]);
                    words[0] = word!(from);
                    continue 'frame;
                }
                Op::ReturnVector { from } => {
                    at.leave(words[0]);
                    set_vector(words, 0, vector(words, from));
                    continue 'frame;
                }

                Op::GetGlobal { to, global } => word!(to) = reach.memory().globals[global as usize].word(),
                Op::SetGlobal { global, from } => {
                    if let Some(Datum::Word(word)) =
                        reach.memory_mut().map(|memory| &mut memory.globals[global as usize])
                    {
                        *word = word!(from);
                    }
                }
                Op::Define { global } => {
                    reach.memory_mut().into_iter().for_each(|memory| memory.defined[global as usize] = true)
                }
                Op::Require { global } if reach.memory().defined[global as usize] => {}
                Op::Require { global } => break 'frame Exit::Fault(undefined(&code.global_names[global as usize])),
                Op::IsDefined { to, global } => word!(to) = u64::from(reach.memory().defined[global as usize]),
                Op::NewCell { to, from } => {
                    let datum = take(&mut frame!().data[usize::from(from)]);
                    word!(to) = reach.memory_mut().map_or(0, |memory| memory.new_cell(datum));
                    fuel -= 1;
                }
                Op::Copy { to, from } => frame!().copy(to, from),
                Op::Wrap { to, from } => {
                    let word = word!(from);
                    *frame!().place(to) = Datum::Word(word);
                }
                Op::WrapVector { to, from } => {
                    let vector = vector(words, from);
                    *frame!().place(to) = Datum::Vector(vector);
                }
                Op::Unwrap { to, from } => word!(to) = frame!().peek(from).word(),
                Op::UnwrapVector { to, from } => {
                    let vector = frame!().peek(from).vector();
                    set_vector(words, to, vector);
                }
                Op::Clear { first, count } => {
                    frame!().data[usize::from(first)..][..usize::from(count)].fill_with(Datum::default)
                }

                Op::Length { to, of } => {
                    let (length, cost) = frame!().read(of, builtin::length);
                    word!(to) = length as u64;
                    fuel -= cost;
                }
                Op::Item { to, of, index } => {
                    let index = word!(index);
                    let mut frame = frame!();
                    frame.data[usize::from(to)] = check!(frame.read(of, |list| edit::item(list, index)));
                }
                Op::ItemWord { to, of, index } => {
                    let index = word!(index);
                    word!(to) = check!(frame!().read(of, |list| edit::item_word(list, index)));
                }
                Op::SetItemWord { of, index, from } => {
                    let (index, word) = (word!(index), word!(from));
                    fuel -= check!(edit::set_item_word(frame!().place(of), index, word));
                }
                Op::PushWord { onto, from } => {
                    let word = word!(from);
                    fuel -= edit::push(frame!().place(onto), Datum::Word(word));
                }

                Op::GetWord { to, object, column, field } => {
                    let object = Handle::from_bits(word!(object));
                    word!(to) = check!(reach.word(object, column as usize).ok_or_else(|| absent(reach, object, field)));
                }
                Op::GetVector { to, object, column, field } => {
                    let object = Handle::from_bits(word!(object));
                    for axis in 0..3 {
                        let word = reach.word(object, column as usize + usize::from(axis));
                        word!(to.wrapping_add(axis)) = check!(word.ok_or_else(|| absent(reach, object, field)));
                    }
                }
                Op::GetField { to, object, field } => {
                    let datum = check!(reach.view().read(Handle::from_bits(word!(object)), field));
                    frame!().data[usize::from(to)] = datum;
                }
                Op::SetWord { guard, object, from, column, field } => {
                    let (object, word) = (Handle::from_bits(word!(object)), word!(from));
                    check!(set_words(reach, guard, object, column, field, [word]));
                }
                Op::SetVector { object, from, column, field } => {
                    let (object, vector) = (Handle::from_bits(word!(object)), vector(words, from).map(f64::to_bits));
                    check!(set_words(reach, Guard::NotNan, object, column, field, vector));
                }
                Op::ObjectExists { to, object } => {
                    word!(to) = u64::from(reach.world().exists(Handle::from_bits(word!(object))))
                }
                Op::TaskExists { to, task } => word!(to) = u64::from(reach.task_exists(word!(task))),

                // These two can allocate without bound, so they too wait for fuel.
                Op::Edit { .. } | Op::Builtin { .. } if fuel < 0 => break 'frame Exit::OutOfFuel,
                Op::Edit { edit, data } => fuel -= check!(edit::apply(&code.edits[edit as usize], data, frame!())),
                Op::Builtin { builtin, data, count } => {
                    let registers = &mut stack.data[at.data as usize + usize::from(data)..];
                    fuel -=
                        check!(builtin::call(&code.builtins[builtin as usize], registers, usize::from(count), reach));
                }
                Op::Perform { site, words, data } => {
                    let (words, data) = (at.words as usize + usize::from(words), at.data as usize + usize::from(data));
                    break 'frame Exit::Perform { site, words, data };
                }
            }
        }
    };
    (*cursor, *tank) = (at, fuel);
    exit
}

/// All that a [`Slot`] can name.
pub struct Frame<'a, R> {
    pub code: &'a Code,
    pub words: &'a mut Words,
    pub data: &'a mut [Datum],
    pub reach: &'a mut R,
}

impl<R: Reach> Frame<'_, R> {
    #[inline(always)]
    fn peek(&self, slot: Slot) -> &Datum {
        match slot.bank() {
            Bank::Register | Bank::Temporary => &self.data[slot.index()],
            Bank::Global => &self.reach.memory().globals[slot.index()],
            Bank::Cell => &self.reach.memory().cells[Memory::cell_index(self.words[slot.index()])],
            Bank::Constant => &self.code.constants[slot.index()],
        }
    }

    #[inline(always)]
    fn read<T>(&mut self, slot: Slot, read: impl FnOnce(&Datum) -> T) -> T {
        let result = read(self.peek(slot));
        if slot.bank() == Bank::Temporary {
            self.data[slot.index()] = Datum::default();
        }
        result
    }

    #[inline(always)]
    pub fn place(&mut self, slot: Slot) -> &mut Datum {
        let shared = "the checker lets no step write a shared variable";
        match slot.bank() {
            Bank::Global => &mut self.reach.memory_mut().expect(shared).globals[slot.index()],
            Bank::Cell => {
                &mut self.reach.memory_mut().expect(shared).cells[Memory::cell_index(self.words[slot.index()])]
            }
            _ => &mut self.data[slot.index()],
        }
    }

    #[inline]
    fn copy(&mut self, to: Slot, from: Slot) {
        let datum =
            if from.bank() == Bank::Temporary { take(&mut self.data[from.index()]) } else { self.peek(from).clone() };
        *self.place(to) = datum;
    }
}

#[inline(always)]
fn vector(words: &Words, first: Register) -> [f64; 3] {
    [0, 1, 2].map(|axis| f64::from_bits(words[usize::from(first.wrapping_add(axis))]))
}

#[inline(always)]
fn set_vector(words: &mut Words, first: Register, vector: [f64; 3]) {
    for (axis, component) in [0, 1, 2].into_iter().zip(vector) {
        words[usize::from(first.wrapping_add(axis))] = component.to_bits();
    }
}

#[inline(always)]
fn set_words<const N: usize>(
    reach: &mut impl Reach,
    guard: Guard,
    object: Handle,
    first: u32,
    field: FieldId,
    words: [u64; N],
) -> Result<(), Fault> {
    match guard {
        Guard::Domain => return reach.write(object, field, Datum::Word(words[0])),
        Guard::NotNan if words.iter().any(|&word| f64::from_bits(word).is_nan()) => {
            return Err(reach.concerning(object, reach.world().registry().placed(field).field.nan_fault()));
        }
        _ => {}
    }
    for (column, word) in (first as usize..).zip(words) {
        match reach.word_mut(object, column) {
            Some(place) => *place = word,
            None => return Err(absent(reach, object, field)),
        }
    }
    Ok(())
}

#[cold]
pub fn absent(reach: &impl Reach, object: Handle, field: FieldId) -> Fault {
    reach.world().absent(object, reach.world().registry().placed(field).field.name())
}

#[cold]
fn undefined(name: &str) -> Fault {
    Fault::from(format!("`{name}` is used before its `let` has run"))
        .hint("move the `let` up, above whatever leads here")
}
