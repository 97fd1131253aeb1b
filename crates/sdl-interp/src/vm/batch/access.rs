//! What a batch can read and write beyond its registers.

use sdl_sim::Handle;
use sdl_sim::engine::{Datum, FieldId};

use super::{Batch, Lanes, Mask, Path, Source};
use crate::bytecode::{Bank, Guard, Op, Register, Slot};
use crate::vm::edit::item_word;
use crate::vm::memory::Memory;

impl<'a> Batch<'a> {
    /// `None` for an op that only the scalar machine has.
    pub(super) fn access(&mut self, op: Op, path: &mut Path, frame: usize) -> Option<()> {
        let at = |register: Register| frame + usize::from(register);
        let (inputs, count, world, memory) = (self.inputs, self.count, self.world, self.memory);
        let (to, result) = match op {
            Op::Require { global } => return memory.defined[global as usize].then_some(()),
            Op::GetGlobal { to, global } => (to, Lanes::Same(memory.globals[global as usize].word())),
            Op::Unwrap { to, from } if from.bank() == Bank::Cell => {
                let cell = path.get(frame + from.index()).clone();
                (to, self.each(&cell, &mut path.mask, |cell| Some(memory.cells[Memory::cell_index(cell)].word())))
            }
            Op::UnwrapVector { to, from } => {
                (at(to)..)
                    .zip(self.shared(from)?.vector())
                    .for_each(|(to, component)| path.set(to, Lanes::Same(component.to_bits())));
                return Some(());
            }
            Op::Length { to, of } => {
                (to, Lanes::Same(Some(self.shared(of)?).filter(|list| !matches!(list, Datum::Text(_)))?.count() as u64))
            }
            Op::ItemWord { to, of, index, offset } => {
                let (list, index) = (self.shared(of)?, path.get(at(index)).clone());
                (
                    to,
                    self.each(&index, &mut path.mask, |index| {
                        item_word(list, index.wrapping_add_signed(offset.into())).ok()
                    }),
                )
            }
            Op::ObjectExists { to, object } => {
                let object = path.get(at(object)).clone();
                (to, self.each(&object, &mut path.mask, |object| Some(world.exists(Handle::from_bits(object)).into())))
            }
            Op::Draw { draw, to, a, b } => {
                let stepping = self.stepping.as_mut()?;
                if stepping.drawn.is_empty() {
                    stepping.drawn.extend_from_slice(stepping.streams);
                }
                let operands = [a, b].map(|register| path.get(at(register)).clone());
                let [a, b] = operands.each_ref().map(|operand| operand.source(inputs, count));
                (
                    to,
                    self.buffers
                        .gather(&mut path.mask, |lane| draw.apply(&mut stepping.drawn[lane], a.at(lane), b.at(lane))),
                )
            }
            Op::GetWord { to, object, column, .. } => (to, self.read(path, at(object), column as usize)),
            Op::GetVector { to, object, column, .. } => {
                let vector = [0, 1, 2].map(|axis| self.read(path, at(object), column as usize + axis));
                (at(to)..).zip(vector).for_each(|(to, component)| path.set(to, component));
                return Some(());
            }
            Op::SetWord { guard, from, column, field, .. } => {
                return self.write(path, at(from), column as usize, guard, field);
            }
            Op::SetVector { from, column, field, .. } => {
                return (0..3).try_for_each(|axis| {
                    self.write(path, at(from) + axis, column as usize + axis, Guard::NotNan, field)
                });
            }
            _ => return None,
        };
        path.set(at(to), result);
        Some(())
    }

    /// The address of a method, for the lanes whose receivers have the same one as the first.
    pub(super) fn method(&self, path: &mut Path, receiver: usize, slot: u16) -> Option<u32> {
        let address = |ty: sdl_sim::engine::TypeId| {
            self.code.address(self.code.classes[ty.0 as usize].methods[usize::from(slot)])
        };
        let receiver = path.get(receiver).clone();
        if let Some(stepping) = self.stepping.as_ref().filter(|_| self.is_own(&receiver)) {
            return Some(address(stepping.ty));
        }
        let (receivers, mut first) = (receiver.source(self.inputs, self.count), None);
        { path.mask }.for_each(|lane| {
            match self.world.living_type(Handle::from_bits(receivers.at(lane)), "").map(address) {
                Ok(own) if own == *first.get_or_insert(own) => {}
                _ => path.mask.remove(lane),
            }
        });
        first
    }

    fn read(&mut self, path: &mut Path, object: usize, column: usize) -> Lanes {
        let (object, world) = (path.get(object).clone(), self.world);
        if self.is_own(&object) {
            return path.get(column).clone();
        }
        let read = |object| world.word(Handle::from_bits(object), column);
        if self.stepping.is_some() {
            // A lane that reaches itself through some other handle must see itself live.
            let (objects, own) = (object.source(self.inputs, self.count), self.inputs[self.inputs.len() - 1]);
            { path.mask }.for_each(|lane| {
                if objects.at(lane) == own[lane] {
                    path.mask.remove(lane);
                }
            });
        }
        self.each(&object, &mut path.mask, read)
    }

    /// The checker has proved that the object is the one that is stepping.
    fn write(&mut self, path: &mut Path, from: usize, column: usize, guard: Guard, field: FieldId) -> Option<()> {
        self.stepping.as_ref()?;
        let value = path.get(from).clone();
        let (source, is_nan) = (value.source(self.inputs, self.count), |word| f64::from_bits(word).is_nan());
        match (guard, source) {
            (Guard::Nothing, _) => {}
            (Guard::NotNan, Source::Each(words)) if !words.iter().fold(false, |any, &word| any | is_nan(word)) => {}
            (Guard::NotNan, _) => _ = self.each(&value, &mut path.mask, |word| (!is_nan(word)).then_some(word)),
            (Guard::Domain, _) => {
                let field = &self.world.registry().placed(field).field;
                self.each(&value, &mut path.mask, |word| field.check(&Datum::Word(word)).ok().map(|()| word));
            }
        }
        // The columns are written back one by one, so none may then depend on another.
        let value = match value {
            Lanes::Input(input) if input != column => {
                self.buffers.fill(|out| Source::Each(self.inputs[input]).copy_to(out))
            }
            value => value,
        };
        path.set(column, value);
        Some(())
    }

    #[inline(always)]
    fn each(&mut self, operand: &Lanes, mask: &mut Mask, apply: impl Fn(u64) -> Option<u64>) -> Lanes {
        self.buffers.sparse(operand.source(self.inputs, self.count), Source::Same(0), mask, |word, _| apply(word))
    }

    fn is_own(&self, object: &Lanes) -> bool {
        self.stepping.is_some() && matches!(object, Lanes::Input(input) if input + 1 == self.inputs.len())
    }

    /// A datum that is the same for all lanes.
    fn shared(&self, slot: Slot) -> Option<&'a Datum> {
        match slot.bank() {
            Bank::Global => self.memory.globals.get(slot.index()),
            Bank::Constant => self.code.constants.get(slot.index()),
            _ => None,
        }
    }
}
