//! The slower ops: those on data registers, cells and whole fields.

use std::mem::take;

use sdl_sim::engine::{Datum, FieldId, Storage};
use sdl_sim::{Fault, Handle};

use super::memory::Memory;
use super::{Environment, cost_to_copy, data_op, edit};
use crate::bytecode::{Bank, Code, Guard, Op, REGISTERS, Register, Slot};

/// It has room for a vector in the last register too, so that reading one needs no bounds check.
pub type Words = [u64; REGISTERS + 2];

/// The running function's registers, with all else that a [`Slot`] can name.
pub struct Frame<'a, R> {
    pub code: &'a Code,
    pub words: &'a mut Words,
    pub data: &'a mut [Datum],
    pub env: &'a mut R,
}

impl<R: Environment> Frame<'_, R> {
    /// Runs an op that neither jumps nor calls, and gives its cost to the budget.
    #[inline(never)]
    pub fn run(&mut self, op: &Op) -> Result<i64, Fault> {
        match *op {
            Op::Draw { kernel, to, operands } => {
                let operands = operands.map(|register| self.word(register));
                self.words[usize::from(to)] =
                    self.code.kernels[kernel as usize].apply(Some(self.env.random()), operands)?;
            }
            Op::Define { global } => self.memory_mut().defined[global as usize] = true,
            // The dispatch loop sends this op here only if the global is not defined.
            Op::Require { global } => {
                let name = &self.code.global_names[global as usize];
                let fault = Fault::from(format!("`{name}` is used before its `let` has run"));
                return Err(fault.hint("move the `let` up, above whatever leads here"));
            }
            Op::IsDefined { to, global } => {
                self.words[usize::from(to)] = self.env.memory().defined[global as usize].into()
            }
            Op::NewCell { to, from } => {
                let datum = take(&mut self.data[usize::from(from)]);
                self.words[usize::from(to)] = self.memory_mut().new_cell(datum);
                return Ok(1);
            }
            Op::Copy { to, from } if from.bank() == Bank::Temporary => {
                *self.place(to) = take(&mut self.data[from.index()])
            }
            Op::Copy { to, from } if to.bank() == Bank::Register && self.lies_below(from, to.index()) => {
                let (source, target) = self.split(from, to.index());
                target.assign(source);
            }
            Op::Copy { to, from } => *self.place(to) = self.peek(from).clone(),

            Op::WrapVector { to, from } => *self.place(to) = Datum::Vector(vector(self.words, from)),
            Op::Unwrap { to, from } => self.words[usize::from(to)] = self.peek(from).word(),
            Op::UnwrapVector { to, from } => set_vector(self.words, to, self.peek(from).vector()),
            Op::Clear { first, count } => {
                self.data[usize::from(first)..][..usize::from(count)].fill_with(Datum::default)
            }

            Op::Length { to, of } => {
                let (length, cost) = self.read(of, data_op::length);
                self.words[usize::from(to)] = length as u64;
                return Ok(cost);
            }
            Op::Item { to, of, index } if self.lies_below(of, to.into()) => {
                let index = self.word(index);
                match self.split(of, to.into()) {
                    (Datum::Items(items), target) if (index as usize) < items.len() => {
                        target.assign(&items[index as usize])
                    }
                    (list, target) => *target = edit::item(list, index)?,
                }
            }
            Op::Item { to, of, index } => {
                let index = self.word(index);
                self.data[usize::from(to)] = self.read(of, |list| edit::item(list, index))?;
            }
            Op::ItemWord { to, of, index, offset } => {
                let index = self.word(index).wrapping_add_signed(offset.into());
                self.words[usize::from(to)] = self.read(of, |list| edit::item_word(list, index))?;
            }
            Op::InnerWord { to, of, outer, index, offset } => {
                let outer = self.word(outer);
                let index = self.word(index).wrapping_add_signed(offset.into());
                self.words[usize::from(to)] = self.read(of, |list| edit::inner_word(list, outer, index))?;
            }
            Op::EqualText { to, a, b } => {
                self.words[usize::from(to)] = (self.peek(a).text() == self.peek(b).text()).into();
                return Ok(self.read(a, cost_to_copy).min(self.read(b, cost_to_copy)));
            }
            Op::Edit { edit, data } => return edit::apply(&self.code.edits[edit as usize], data, self),
            Op::Data { op, data, count } => {
                let registers = &mut self.data[usize::from(data)..];
                return data_op::run(&self.code.data_ops[op as usize], registers, usize::from(count), self.env);
            }

            Op::GetDatum { to, object, column, field } => {
                let object = self.object(object);
                let datum = self.env.datum(object, column as usize).ok_or_else(|| absent(self.env, object, field))?;
                self.data[usize::from(to)].assign(datum);
            }
            Op::GetChoice { to, object, column, field } => {
                let object = self.object(object);
                let word = self.env.word(object, column as usize).ok_or_else(|| absent(self.env, object, field))?;
                self.data[usize::from(to)] = self.env.world().registry().placed(field).choice(word);
            }
            Op::GetField { to, object, field } => {
                self.data[usize::from(to)] = self.env.read(self.object(object), field)?
            }
            Op::GetNativeWord { to, object, field } => {
                self.words[usize::from(to)] = self.env.read(self.object(object), field)?.word()
            }
            Op::GetNativeVector { to, object, field } => {
                set_vector(self.words, to, self.env.read(self.object(object), field)?.vector())
            }
            Op::GetAssigned { to, object, field } => {
                self.data[usize::from(to)] = Datum::read_assigned(&self.env.view(), self.object(object), field)?
            }
            Op::SetVector { object, from, column, field } => {
                let object = self.object(object);
                let vector = vector(self.words, from).map(f64::to_bits);
                set_words(self.env, Guard::NotNan, object, column, field, vector)?;
            }
            Op::ObjectExists { to, object } => {
                self.words[usize::from(to)] = self.env.world().exists(self.object(object)).into()
            }
            Op::TaskExists { to, task } => self.words[usize::from(to)] = self.env.task_exists(self.word(task)).into(),
            _ => unreachable!("the dispatch loop runs every other op itself"),
        }
        Ok(0)
    }

    #[inline(always)]
    pub fn wrap(&mut self, to: Slot, word: u64) {
        match self.place(to) {
            Datum::Word(old) => *old = word,
            other => replace_by_word(other, word),
        }
    }

    #[inline(always)]
    fn word(&self, register: Register) -> u64 {
        self.words[usize::from(register)]
    }

    #[inline(always)]
    pub fn object(&self, register: Register) -> Handle {
        Handle::from_bits(self.word(register))
    }

    #[inline(always)]
    fn memory_mut(&mut self) -> &mut Memory {
        self.env.memory_mut().expect("the checker lets no step write a shared variable")
    }

    #[inline(always)]
    pub fn peek(&self, slot: Slot) -> &Datum {
        peek(self.code, self.words, self.data, self.env.memory(), slot)
    }

    /// Whether [`split`](Self::split) can borrow the slot beside this register, which saves a copy on the way.
    #[inline(always)]
    fn lies_below(&self, slot: Slot, register: usize) -> bool {
        slot.bank() != Bank::Temporary && (slot.bank() != Bank::Register || slot.index() < register)
    }

    /// Borrows a slot to read, and a data register above it to write.
    #[inline(always)]
    fn split(&mut self, slot: Slot, register: usize) -> (&Datum, &mut Datum) {
        let (below, above) = self.data.split_at_mut(register);
        (peek(self.code, self.words, below, self.env.memory(), slot), &mut above[0])
    }

    /// Reads a slot, and then empties it if it is a temporary.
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
        if slot.bank() == Bank::Register {
            return &mut self.data[slot.index()];
        }
        match slot.bank() {
            Bank::Global => &mut self.memory_mut().globals[slot.index()],
            Bank::Cell => {
                let cell = Memory::cell_index(self.word(slot.index() as Register));
                &mut self.memory_mut().cells[cell]
            }
            _ => &mut self.data[slot.index()],
        }
    }
}

#[inline(always)]
fn peek<'a>(code: &'a Code, words: &Words, data: &'a [Datum], memory: &'a Memory, slot: Slot) -> &'a Datum {
    // Registers are the commonest by far, and one test is faster than the jump table of the `match`.
    if slot.bank() == Bank::Register {
        return &data[slot.index()];
    }
    std::hint::cold_path();
    match slot.bank() {
        Bank::Global => &memory.globals[slot.index()],
        Bank::Cell => &memory.cells[Memory::cell_index(words[slot.index() % REGISTERS])],
        Bank::Constant => &code.constants[slot.index()],
        _ => &data[slot.index()],
    }
}

#[inline(never)]
fn replace_by_word(datum: &mut Datum, word: u64) {
    *datum = Datum::Word(word);
}

#[inline(always)]
pub fn vector(words: &Words, first: Register) -> [f64; 3] {
    let component = |axis| f64::from_bits(words[usize::from(first) + axis]);
    [component(0), component(1), component(2)]
}

#[inline(always)]
pub fn set_vector(words: &mut Words, first: Register, vector: [f64; 3]) {
    for (axis, component) in vector.into_iter().enumerate() {
        words[usize::from(first) + axis] = component.to_bits();
    }
}

#[inline(always)]
pub fn set_words<const N: usize>(
    env: &mut impl Environment,
    guard: Guard,
    object: Handle,
    first: u32,
    field: FieldId,
    words: [u64; N],
) -> Result<(), Fault> {
    match guard {
        Guard::Domain => return env.write(object, field, Datum::Word(words[0])),
        Guard::NotNan if words.iter().any(|&word| f64::from_bits(word).is_nan()) => {
            return Err(not_a_number(env, object, field));
        }
        _ => {}
    }
    for (column, word) in (first as usize..).zip(words) {
        match env.word_mut(object, column) {
            Some(place) => *place = word,
            None => return write_whole(env, object, first, field, &words),
        }
    }
    Ok(())
}

/// Writes the whole field with all its checks, for an object that is gone or must be told of the write. The words may
/// be just one component of a vector.
#[inline(never)]
fn write_whole(
    env: &mut impl Environment,
    object: Handle,
    first: u32,
    field: FieldId,
    words: &[u64],
) -> Result<(), Fault> {
    let datum = match (Datum::read(&env.view(), object, field)?, env.world().registry().placed(field).storage) {
        (Datum::Vector(mut vector), Storage::Vector(start)) => {
            for (component, &word) in vector[(first - start) as usize..].iter_mut().zip(words) {
                *component = f64::from_bits(word);
            }
            Datum::Vector(vector)
        }
        _ => Datum::Word(words[0]),
    };
    env.write(object, field, datum)
}

#[cold]
fn not_a_number(env: &impl Environment, object: Handle, field: FieldId) -> Fault {
    env.concerning(object, Datum::nan_fault(&env.world().registry().placed(field).field))
}

#[cold]
pub fn absent(env: &impl Environment, object: Handle, field: FieldId) -> Fault {
    env.world().absent(object, env.world().registry().placed(field).field.name())
}
