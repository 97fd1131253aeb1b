//! What a batch can read and write beyond its registers.

use sdl_sim::engine::{Datum, FieldId, TypeId};
use sdl_sim::{Handle, Random};

use super::{Batch, LaneValues, Lanes, Mask, Path};
use crate::builtins::Kernel;
use crate::bytecode::{Bank, Guard, KERNEL_OPERANDS, Op, Register, Slot};
use crate::vm::edit::item_word;
use crate::vm::memory::Memory;

impl<'a> Batch<'a> {
    /// Runs an op that reaches beyond the registers. Gives `None` if only the scalar machine can run it.
    pub(super) fn access(&mut self, op: Op, path: &mut Path, frame: usize) -> Option<()> {
        let at = |register: Register| frame + usize::from(register);
        let Self { world, memory, .. } = *self;
        match op {
            Op::Require { global } if memory.defined[global as usize] => {}
            Op::GetGlobal { to, global } => path.set(at(to), Lanes::Same(memory.globals[global as usize].word())),
            Op::Unwrap { to, from } if from.bank() == Bank::Cell => {
                let read = |cell| Some(memory.cells[Memory::cell_index(cell)].word());
                self.map_register(path, at(to), frame + from.index(), read);
            }
            Op::UnwrapVector { to, from } => {
                path.set_vector(at(to), self.shared(from)?.vector().map(|component| Lanes::Same(component.to_bits())));
            }
            Op::Length { to, of } => {
                let list = self.shared(of).filter(|datum| datum.is_container())?;
                path.set(at(to), Lanes::Same(list.count() as u64));
            }
            Op::ItemWord { to, of, index, offset } => {
                let list = self.shared(of)?;
                let read = |index: u64| item_word(list, index.wrapping_add_signed(offset.into())).ok();
                self.map_register(path, at(to), at(index), read);
            }
            Op::ObjectExists { to, object } => {
                self.map_register(path, at(to), at(object), |object| {
                    Some(world.exists(Handle::from_bits(object)).into())
                });
            }
            Op::Compute { kernel, to, operands } | Op::Draw { kernel, to, operands } => {
                let result = self.kernel(&self.code.kernels[kernel as usize], path, operands.map(at))?;
                path.set(at(to), result);
            }
            Op::GetWord { to, object, column, .. } => {
                let word = self.read(path, at(object), column as usize);
                path.set(at(to), word);
            }
            Op::GetVector { to, object, column, .. } => {
                let vector = [0, 1, 2].map(|axis| self.read(path, at(object), column as usize + axis));
                path.set_vector(at(to), vector);
            }
            Op::GetNativeWord { to, object, field }
                if let Some(column) = self.native_column(path, at(object), field) =>
            {
                path.set(at(to), path.get(column).clone());
            }
            Op::GetNativeVector { to, object, field }
                if let Some(column) = self.native_column(path, at(object), field) =>
            {
                path.move_vector(at(to), column);
            }
            Op::SetWord { guard, from, column, field, .. } => {
                self.write(path, at(from), column as usize, guard, field)?
            }
            Op::SetVector { from, column, field, .. } => {
                for axis in 0..3 {
                    self.write(path, at(from) + axis, column as usize + axis, Guard::NotNan, field)?;
                }
            }
            _ => return self.run_data_op(op, path, frame),
        }
        Some(())
    }

    fn kernel(&mut self, kernel: &Kernel, path: &mut Path, registers: [usize; KERNEL_OPERANDS]) -> Option<Lanes> {
        let operands = registers.map(|register| path.get(register).clone());
        let operands = operands.each_ref().map(|operand| operand.source(self.inputs, self.count));
        let mut streams: &mut [Random] = &mut [];
        if kernel.draws {
            // Only the objects of a step have their streams in a column.
            let stepping = self.stepping.as_mut()?;
            if stepping.drawn.is_empty() {
                stepping.drawn.extend_from_slice(stepping.streams);
            }
            streams = &mut stepping.drawn;
        } else if operands[..kernel.arity].iter().all(|operand| matches!(operand, LaneValues::Same(_))) {
            let result = kernel.apply(None, operands.map(|operand| operand.at(0)));
            return Some(Lanes::same_or_drop_all(result.ok(), &mut path.mask));
        }
        Some(self.buffers.fill(|out| kernel.apply_to_lanes(streams, operands, &mut path.mask, out)))
    }

    /// Finds the address of a method. The lanes whose receivers have another override than the first one's drop out.
    pub(super) fn method(&self, path: &mut Path, receiver: usize, slot: u16) -> Option<u32> {
        let address_in = |ty: TypeId| self.code.address(self.code.classes[ty.0 as usize].methods[usize::from(slot)]);
        let receiver = path.get(receiver).clone();
        if let Some(stepping) = &self.stepping
            && self.is_own(&receiver)
        {
            return Some(address_in(stepping.ty));
        }
        let receivers = receiver.source(self.inputs, self.count);
        let mut first = None;
        path.mask.retain(|lane| {
            let Ok(ty) = self.world.living_type(Handle::from_bits(receivers.at(lane)), "") else { return false };
            address_in(ty) == *first.get_or_insert(address_in(ty))
        });
        first
    }

    pub(super) fn read(&mut self, path: &mut Path, object: usize, column: usize) -> Lanes {
        let object = path.get(object).clone();
        if self.is_own(&object) {
            return path.get(column).clone();
        }
        self.drop_lanes_that_reach_themselves(path, &object);
        let world = self.world;
        self.each(&object, &mut path.mask, |object| world.word(Handle::from_bits(object), column))
    }

    /// A lane that reaches itself through another handle must see its own writes, so it is left to the scalar machine.
    pub(super) fn drop_lanes_that_reach_themselves(&self, path: &mut Path, objects: &Lanes) {
        if self.stepping.is_some() {
            let objects = objects.source(self.inputs, self.count);
            let own = self.inputs[self.inputs.len() - 1];
            path.mask.retain(|lane| objects.at(lane) != own[lane]);
        }
    }

    /// The column with a copy of a native field, if there is one and the objects are the stepping ones.
    fn native_column(&self, path: &Path, object: usize, field: FieldId) -> Option<usize> {
        let stepping = self.stepping.as_ref().filter(|_| self.is_own(path.get(object)))?;
        stepping.native_columns.iter().find(|(copied, _)| *copied == field).map(|&(_, column)| column)
    }

    /// Writes a field of the stepping object, which the checker has proved to be the only one that a step writes.
    fn write(&mut self, path: &mut Path, from: usize, column: usize, guard: Guard, field: FieldId) -> Option<()> {
        self.stepping.as_ref()?;
        let value = path.get(from).clone();
        let source = value.source(self.inputs, self.count);
        let is_nan = |word| f64::from_bits(word).is_nan();
        // The lanes whose values the field refuses drop out.
        match (guard, source) {
            (Guard::Nothing, _) => {}
            (Guard::NotNan, LaneValues::Each(words)) if !words.iter().fold(false, |any, &word| any | is_nan(word)) => {}
            (Guard::NotNan, _) => _ = self.each(&value, &mut path.mask, |word| (!is_nan(word)).then_some(word)),
            (Guard::Domain, _) => {
                let field = &self.world.registry().placed(field).field;
                self.each(&value, &mut path.mask, |word| Datum::Word(word).check(field).ok().map(|()| word));
            }
        }
        self.set_column(path, column, value);
        Some(())
    }

    pub(super) fn set_column(&mut self, path: &mut Path, column: usize, value: Lanes) {
        // The columns are written back one by one, so a value that still refers to another column must be copied now.
        let value = match value {
            Lanes::Input(input) if input != column => {
                self.buffers.fill(|out| LaneValues::Each(self.inputs[input]).copy_to(out))
            }
            value => value,
        };
        path.set(column, value);
    }

    #[inline(always)]
    pub(super) fn each(&mut self, operand: &Lanes, mask: &mut Mask, apply: impl Fn(u64) -> Option<u64>) -> Lanes {
        self.buffers.sparse(operand.source(self.inputs, self.count), LaneValues::Same(0), mask, |word, _| apply(word))
    }

    /// Sets the register `to` to a function of the register `from`.
    #[inline(always)]
    fn map_register(&mut self, path: &mut Path, to: usize, from: usize, apply: impl Fn(u64) -> Option<u64>) {
        let operand = path.get(from).clone();
        let result = self.each(&operand, &mut path.mask, apply);
        path.set(to, result);
    }

    /// Whether these are the handles of the stepping objects themselves, which are the last input.
    pub(super) fn is_own(&self, object: &Lanes) -> bool {
        self.stepping.is_some() && matches!(object, Lanes::Input(input) if input + 1 == self.inputs.len())
    }

    /// The datum in a slot, if that is the same for all lanes.
    pub(super) fn shared(&self, slot: Slot) -> Option<&'a Datum> {
        match slot.bank() {
            Bank::Global => self.memory.globals.get(slot.index()),
            Bank::Constant => self.code.constants.get(slot.index()),
            _ => None,
        }
    }
}
