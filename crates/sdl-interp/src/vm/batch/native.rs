//! Native fields and native functions in a batch. Each lane makes its own call, but none goes through the scalar machine.
//!
//! A write to a native struct is the one thing that a batch does at once, so that whatever reads the struct next sees
//! it. If the lane drops out later, the old value is put back.

use sdl_sim::engine::{Datum, FieldId, Layout, OpenChunk, Storage, TypeId, World, Write};
use sdl_sim::{Fault, Handle, Role, Type, Value, View};

use super::texts::Texts;
use super::{Batch, LANES, LaneValues, Lanes, Mask, Path};
use crate::bytecode::{Change, DataOp, DriverCall, Edit, Native, Op, Register, Root};
use crate::vm::{ALLOCATION_COST, NativeArguments, cost_to_read};

/// The native structs of the stepping objects, with a row for each lane.
pub struct Natives<'a> {
    chunk: OpenChunk<'a>,
    /// Oldest first.
    writes: Vec<NativeWrite>,
}

/// What one op has written.
struct NativeWrite {
    field: FieldId,
    mask: Mask,
    old: Lanes,
    /// The lanes whose objects must be told of it.
    to_tell: Mask,
}

impl<'a> Natives<'a> {
    pub fn new(chunk: OpenChunk<'a>) -> Self {
        Self { chunk, writes: Vec::new() }
    }

    /// Undoes the writes of the lanes that are not `done`. Of the others, it gives those that their objects must be
    /// told of, object by object.
    pub fn finish(mut self, done: Mask, world: &World) -> Vec<Write> {
        let count = self.chunk.handles.len();
        for NativeWrite { field, mask, old, .. } in self.writes.iter().rev() {
            let (placed, old) = (world.registry().placed(*field), old.source(&[], count));
            mask.without(done).for_each(|lane| _ = self.chunk.set(lane, placed, &Datum::Word(old.at(lane))));
        }
        let mut writes = Vec::new();
        for &NativeWrite { field, ref old, to_tell, .. } in &self.writes {
            to_tell.and(done).for_each(|lane| {
                let object = Handle::from_bits(self.chunk.handles[lane]);
                writes.push(Write { object, field, old: Datum::Word(old.source(&[], count).at(lane)) });
            });
        }
        writes.sort_by_key(|write| write.object);
        writes
    }
}

impl Batch<'_> {
    /// Runs an op that reaches native code. Gives `None` if it is no such op, or only the scalar machine can run it.
    pub(super) fn run_native_op(&mut self, op: Op, path: &mut Path, frame: usize) -> Option<()> {
        let at = |register: Register| frame + usize::from(register);
        match op {
            Op::GetNativeWord { to, object, field } => {
                let word = self.read_field(path, at(object), field, 0)?;
                path.set(at(to), word);
            }
            Op::GetNativeVector { to, object, field } => {
                let [x, y, z] = [0, 1, 2].map(|axis| self.read_field(path, at(object), field, axis));
                path.set_vector(at(to), [x?, y?, z?]);
            }
            Op::GetField { to, object, field } if fits_a_lane(self.world.registry().placed(field).field.ty()) => {
                let value = self.read_field(path, at(object), field, 0)?;
                path.set_datum(to.into(), value);
            }
            Op::Data { op, data, count } if let DataOp::Query(native) = self.code.data_ops[op as usize] => {
                let operands: Vec<_> = (data..data + count).map(|register| path.take_datum(register.into())).collect();
                let result = self.query(native, path, &operands)?;
                path.set_datum(data.into(), result);
            }
            Op::Edit { edit, data } => self.write_native(path, &self.code.edits[edit as usize], data)?,
            // A native type is told of a step's writes only after the step, so it has asked for nothing yet.
            Op::CallDriver { site, .. } if self.natives.is_some() => {
                matches!(self.code.driver_calls[site as usize].call, DriverCall::HandleRequests).then_some(())?
            }
            _ => return None,
        }
        Some(())
    }

    /// Reads a field that is native or computed: a word, the number of a string, or one axis of a vector.
    fn read_field(&mut self, path: &mut Path, object: usize, field: FieldId, axis: usize) -> Option<Lanes> {
        let objects = path.get(object).clone();
        let placed = self.world.registry().placed(field);
        let is_a_string = *placed.field.ty() == Type::String;
        if self.is_own(&objects)
            && !is_a_string
            && let (Storage::Native(_), Some(natives)) = (placed.storage, &self.natives)
        {
            return Some(self.buffers.fill(|out| natives.chunk.gather(placed, axis, out)));
        }
        let objects = objects.source(self.inputs, self.count);
        let world = self.world;
        if let (Some(getter), false) = (&placed.getter, is_a_string) {
            let result = WordType::new(placed.field.ty(), world);
            return self.ask_each_lane(path, |lane, view, _| {
                let object = Some(Handle::from_bits(objects.at(lane))).filter(|&object| world.exists(object))?;
                result.word_of(getter(view, object))
            });
        }
        self.ask_each_lane(path, |lane, view, texts| {
            let datum = Datum::read(view, Handle::from_bits(objects.at(lane)), field).ok()?;
            if is_a_string { texts.number_of(&datum) } else { Some(datum.register(axis)) }
        })
    }

    /// Calls a function that gives a word. Each of its operands is a word too, or else the same for all lanes.
    fn query(&mut self, native: Native, path: &mut Path, operands: &[Lanes]) -> Option<Lanes> {
        let world = self.world;
        let function = world.registry().function(native.function);
        if Layout::of(function.result()) != Layout::Word {
            return None;
        }
        let operands: Vec<_> = operands.iter().map(|operand| operand.source(self.inputs, self.count)).collect();
        // The arguments are made for the first lane, and each lane then replaces those that differ.
        let first_lane = path.mask.lowest()?;
        let mut first: Vec<_> = operands.iter().map(|operand| Datum::Word(operand.at(first_lane))).collect();
        let mut differing = Vec::new();
        for (index, parameter) in function.parameters().iter().enumerate() {
            let operand = index + usize::from(native.is_method);
            match (operands[operand], Layout::of(parameter.ty())) {
                _ if native.leaves_out(index) => {}
                (LaneValues::Same(_), Layout::Word) => {}
                (LaneValues::Each(words), Layout::Word) => differing.push((index, parameter, words)),
                (LaneValues::Same(number), _) => first[operand] = self.texts.numbered(number)?.clone(),
                (LaneValues::Each(_), _) => return None,
            }
        }
        let cost = cost_to_read(&first, self.memory.most_bytes).ok()? + ALLOCATION_COST + 1;
        if !self.spend(path.mask, cost as u64) {
            return None;
        }
        let mut arguments = NativeArguments::default();
        arguments.fill(native, &first, world).ok()?;
        let result = WordType::new(function.result(), world);
        self.ask_each_lane(path, |lane, view, _| {
            if let Some(receiver) = &mut arguments.receiver {
                *receiver = Some(Handle::from_bits(operands[0].at(lane))).filter(|&object| world.exists(object))?;
            }
            for &(index, parameter, words) in &differing {
                arguments.replace(index, parameter, words[lane]).ok()?;
            }
            result.word_of(arguments.ask(function, view))
        })
    }

    /// Has each lane compute a word from the world as it sees it. A lane that gives none drops out.
    #[inline(always)]
    fn ask_each_lane(
        &mut self,
        path: &mut Path,
        mut ask: impl FnMut(usize, &View, &mut Texts) -> Option<u64>,
    ) -> Option<Lanes> {
        // An equation has the integrator's state and not the world's, and a view cannot show a string's new value.
        if (self.stepping.is_some() && self.natives.is_none()) || self.texts.has_writes() {
            return None;
        }
        let mut changed_columns = self.copy_of_changed_columns(path);
        let changed_columns: Vec<_> = changed_columns.chunks_mut(self.count).collect();
        let ask_lane = |lane| {
            let view = match &self.natives {
                None => self.world.view(),
                Some(Natives { chunk, .. }) if changed_columns.is_empty() => chunk.view(lane, chunk.words),
                Some(Natives { chunk, .. }) => chunk.view(lane, &changed_columns),
            };
            ask(lane, &view, &mut self.texts)
        };
        Some(self.buffers.fill(|out| fill_lanes(out, &mut path.mask, ask_lane)))
    }

    /// All columns of the stepping objects as the path has them, one after the other. It is empty if none has changed.
    fn copy_of_changed_columns(&self, path: &Path) -> Vec<u64> {
        let columns = self.natives.as_ref().map_or(0, |natives| natives.chunk.words.len());
        if (0..columns).all(|column| path.get(column).is(&Lanes::Input(column))) {
            return Vec::new();
        }
        let mut copy = vec![0; columns * self.count];
        for (column, words) in copy.chunks_mut(self.count).enumerate() {
            path.get(column).source(self.inputs, self.count).copy_to(words);
        }
        copy
    }

    /// Assigns a word to a native field of the stepping objects.
    fn write_native(&mut self, path: &mut Path, edit: &Edit, data: Register) -> Option<()> {
        let natives = self.natives.as_mut()?;
        let (Root::Field(_, field), Change::Set, []) = (edit.root, edit.change, &edit.path[..]) else { return None };
        let placed = self.world.registry().placed(field);
        // An input reads as the sum of its connections, so its old value could not be put back.
        if Layout::of(placed.field.ty()) != Layout::Word || placed.field.role() == Some(Role::Input) {
            return None;
        }
        let old = self.buffers.fill(|out| natives.chunk.gather(placed, 0, out));
        let values = path.take_datum(data.into());
        let values = values.source(self.inputs, self.count);
        let mut to_tell = Mask::default();
        path.mask.retain(|lane| {
            let datum = Datum::Word(values.at(lane));
            let must_be_told = datum.check(&placed.field).ok().and_then(|()| natives.chunk.set(lane, placed, &datum));
            if must_be_told == Some(true) {
                to_tell.insert(lane);
            }
            must_be_told.is_some()
        });
        natives.writes.push(NativeWrite { field, mask: path.mask, old, to_tell });
        Some(())
    }
}

/// The type that native code has declared for a result, which fits in a word.
struct WordType<'a> {
    ty: &'a Type,
    /// The type of a handle, looked up once for all lanes.
    object_type: Option<TypeId>,
    world: &'a World,
}

impl<'a> WordType<'a> {
    fn new(ty: &'a Type, world: &'a World) -> Self {
        Self { ty, object_type: world.registry().id_of(ty), world }
    }

    /// Gives `None` for an error, and for a value of another type.
    #[inline(always)]
    fn word_of(&self, result: Result<Value, Fault>) -> Option<u64> {
        match (&result, self.ty) {
            (Ok(Value::Float(number)), Type::Number(_)) => Some(number.to_bits()),
            (Ok(Value::Handle(object)), _) => self.world.is_a(*object, self.object_type?).then_some(object.bits()),
            (Ok(value), ty) => Some(self.world.admit(value, ty).ok()?.word()),
            (Err(_), _) => None,
        }
    }
}

fn fits_a_lane(ty: &Type) -> bool {
    Layout::of(ty) == Layout::Word || *ty == Type::String
}

#[inline(always)]
fn fill_lanes(out: &mut [u64; LANES], mask: &mut Mask, mut word_of: impl FnMut(usize) -> Option<u64>) {
    mask.retain(|lane| word_of(lane).map(|word| out[lane % LANES] = word).is_some());
}
