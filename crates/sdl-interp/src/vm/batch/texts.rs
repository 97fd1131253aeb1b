//! Strings in a batch. Each different one gets a number, so that a lane still holds one word, and a comparison of
//! strings is one of numbers. A list that all lanes share gets a number too.

use sdl_sim::engine::{Datum, FieldId, Placed, Storage};
use sdl_sim::{Handle, Type};

use super::{Batch, LaneValues, Lanes, Mask, Path};
use crate::arithmetic::Binary;
use crate::bytecode::{Bank, Change, DataOp, Edit, Op, Register, Root, Slot};

/// Numbers are found by a search from the start. A lane that brings a further string, such as its own name, drops out.
const MOST_TEXTS: usize = 96;

#[derive(Default)]
pub struct Texts {
    by_number: Vec<Datum>,
    /// What has been written to the objects' columns of data, oldest first.
    writes: Vec<TextWrite>,
}

struct TextWrite {
    column: usize,
    mask: Mask,
    numbers: Lanes,
}

impl Texts {
    /// Numbers the choices of a field as its column does, so that reading and writing that needs no conversion. That
    /// works for one field, and for others with the same choices.
    pub fn start_with(&mut self, field: &Placed) {
        self.by_number = (0..field.choices().len() as u64).map(|word| field.choice(word)).collect();
    }

    /// Each write to a string field by the lanes that are `done`, as its column, its lane and the string.
    pub fn writes(&self, done: Mask, inputs: &[&[u64]], count: usize) -> Vec<(usize, usize, Datum)> {
        let mut all = Vec::new();
        for TextWrite { column, mask, numbers } in &self.writes {
            let numbers = numbers.source(inputs, count);
            mask.and(done)
                .for_each(|lane| all.push((*column, lane, self.by_number[numbers.at(lane) as usize].clone())));
        }
        all
    }

    pub(super) fn has_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    pub(super) fn numbered(&self, number: u64) -> Option<&Datum> {
        self.by_number.get(number as usize)
    }

    #[inline]
    pub(super) fn number_of(&mut self, datum: &Datum) -> Option<u64> {
        let known = match datum {
            Datum::Word(word) => return Some(*word),
            Datum::Text(text) => {
                self.by_number.iter().position(|known| matches!(known, Datum::Text(own) if own == text))
            }
            _ => None,
        };
        if known.is_none() && self.by_number.len() < MOST_TEXTS {
            self.by_number.push(datum.clone());
            return Some(self.by_number.len() as u64 - 1);
        }
        known.map(|number| number as u64)
    }

    /// Whether the words of a field's column are the numbers of its choices.
    fn agrees_with(&self, field: &Placed) -> bool {
        let count = field.choices().len();
        let is_the_same = |(known, word): (&Datum, u64)| matches!(known, Datum::Text(text) if field.word_of_choice(text) == Some(word));
        self.by_number.len() >= count && self.by_number[..count].iter().zip(0..).all(is_the_same)
    }
}

impl Path {
    pub(super) fn set_datum(&mut self, register: usize, value: Lanes) {
        let index = self.data_frame + register;
        if self.data.len() <= index {
            self.data.resize(index + 1, Lanes::Same(0));
        }
        self.data[index] = value;
    }

    fn datum(&self, register: usize) -> Lanes {
        self.data.get(self.data_frame + register).cloned().unwrap_or(Lanes::Same(0))
    }

    /// An empty register is the same in all paths, and so costs nothing where they merge.
    pub(super) fn take_datum(&mut self, register: usize) -> Lanes {
        let value = self.datum(register);
        self.set_datum(register, Lanes::Same(0));
        value
    }
}

impl Batch<'_> {
    /// Runs an op on data registers. Gives `None` if only the scalar machine can.
    pub(super) fn run_data_op(&mut self, op: Op, path: &mut Path, frame: usize) -> Option<()> {
        let at = |register: Register| frame + usize::from(register);
        match op {
            Op::Copy { to, from } if to.bank() == Bank::Register => {
                let value = self.slot(path, from)?;
                path.set_datum(to.index(), value);
            }
            Op::Wrap { to, from } if to.bank() == Bank::Register => {
                path.set_datum(to.index(), path.get(at(from)).clone())
            }
            Op::Unwrap { to, from } => {
                let word = self.slot(path, from)?;
                path.set(at(to), word);
            }
            Op::Clear { first, count } => {
                (first..first + count).for_each(|register| _ = path.take_datum(register.into()))
            }
            Op::EqualText { to, a, b } => {
                let (a, b) = (self.slot(path, a)?, self.slot(path, b)?);
                let are_equal = self.binary(Binary::EqualWord, path, &a, &b);
                path.set(at(to), are_equal);
            }
            Op::Data { op, data, count: 2 } if !matches!(self.code.data_ops[op as usize], DataOp::Query(_)) => {
                let [first, second] = [data, data + 1].map(|register| path.take_datum(register.into()));
                let result = match &self.code.data_ops[op as usize] {
                    DataOp::Equal(Type::String) => self.binary(Binary::EqualWord, path, &first, &second),
                    DataOp::Contains(Type::String | Type::Int) => self.contains(path, &first, &second)?,
                    _ => return None,
                };
                path.set_datum(data.into(), result);
            }
            Op::GetChoice { to, object, column, field } => {
                let words = self.read(path, at(object), column as usize);
                let numbers = self.numbers_of_choices(path, words, field)?;
                path.set_datum(to.into(), numbers);
            }
            Op::GetDatum { to, object, column, field }
                if *self.world.registry().placed(field).field.ty() == Type::String =>
            {
                let numbers = self.read_text(path, at(object), column as usize);
                path.set_datum(to.into(), numbers);
            }
            Op::Edit { edit, data } if !self.is_native(&self.code.edits[edit as usize]) => {
                self.write_text(path, &self.code.edits[edit as usize], data)?
            }
            _ => return self.run_native_op(op, path, frame),
        }
        Some(())
    }

    fn is_native(&self, edit: &Edit) -> bool {
        let Root::Field(_, field) = edit.root else { return false };
        matches!(self.world.registry().placed(field).storage, Storage::Native(_))
    }

    fn slot(&mut self, path: &mut Path, slot: Slot) -> Option<Lanes> {
        match slot.bank() {
            Bank::Register => Some(path.datum(slot.index())),
            Bank::Temporary => Some(path.take_datum(slot.index())),
            Bank::Global | Bank::Constant | Bank::Cell => self.texts.number_of(self.shared(slot)?).map(Lanes::Same),
        }
    }

    /// `item in list`, for a short list that all lanes share.
    fn contains(&mut self, path: &mut Path, item: &Lanes, list: &Lanes) -> Option<Lanes> {
        let Lanes::Same(list) = list else { return None };
        let list = self.texts.numbered(*list).filter(|list| list.count() <= MOST_TEXTS)?.clone();
        let members: Vec<u64> = list.items().map(|member| self.texts.number_of(&member)).collect::<Option<_>>()?;
        self.cost += (members.len() * path.mask.count()) as u64;
        Some(self.each(item, &mut path.mask, |item| Some(members.contains(&item).into())))
    }

    fn numbers_of_choices(&mut self, path: &mut Path, words: Lanes, field: FieldId) -> Option<Lanes> {
        let field = self.world.registry().placed(field);
        if self.texts.agrees_with(field) {
            return Some(words);
        }
        let numbers = (0..field.choices().len() as u64).map(|word| self.texts.number_of(&field.choice(word)));
        let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        Some(self.each(&words, &mut path.mask, |word| numbers.get(word as usize).copied()))
    }

    /// Reads a string field that has no choices, lane by lane.
    fn read_text(&mut self, path: &mut Path, object: usize, column: usize) -> Lanes {
        let objects = path.get(object).clone();
        let own_column = self.stepping.as_ref().filter(|_| self.is_own(&objects)).and_then(|own| own.data.get(column));
        if !self.is_own(&objects) {
            self.drop_lanes_that_reach_themselves(path, &objects);
        }
        let Self { texts, world, inputs, count, buffers, .. } = self;
        let objects = objects.source(inputs, *count);
        buffers.fill(|out| {
            path.mask.retain(|lane| {
                let text = match own_column {
                    Some(column) => column.get(lane),
                    None => world.datum(Handle::from_bits(objects.at(lane)), column),
                };
                text.and_then(|text| texts.number_of(text)).map(|number| out[lane] = number).is_some()
            });
            for write in texts.writes.iter().filter(|write| own_column.is_some() && write.column == column) {
                let written = write.numbers.source(inputs, *count);
                write.mask.for_each(|lane| out[lane] = written.at(lane));
            }
        })
    }

    /// Assigns a string field of the stepping objects.
    fn write_text(&mut self, path: &mut Path, edit: &Edit, data: Register) -> Option<()> {
        self.stepping.as_ref()?;
        let (Root::Field(_, field), Change::Set, [], Type::String) = (edit.root, edit.change, &edit.path[..], &edit.ty)
        else {
            return None;
        };
        let placed = self.world.registry().placed(field);
        let numbers = path.take_datum(data.into());
        match placed.storage {
            Storage::Choice(column) => {
                // A lane whose string is no choice drops out, and gets its error from the scalar machine.
                let words: Vec<_> =
                    self.texts.by_number.iter().map(|known| placed.word_of_choice(known.text())).collect();
                let words = match numbers.source(self.inputs, self.count) {
                    LaneValues::Same(number) => Lanes::same_or_drop_all(words[number as usize], &mut path.mask),
                    LaneValues::Each(_) => self.each(&numbers, &mut path.mask, |number| *words.get(number as usize)?),
                };
                self.set_column(path, column as usize, words);
            }
            // The world must be told of a new label, and a domain must see the whole string.
            Storage::Datum(column) if field != FieldId::LABEL && placed.takes_any_value() => {
                self.texts.writes.push(TextWrite { column: column as usize, mask: path.mask, numbers });
            }
            _ => return None,
        }
        Some(())
    }
}
