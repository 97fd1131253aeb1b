//! Creating and destroying objects.

use std::mem::take;

use ecow::EcoString;
use sdl_sim::engine::{Datum, FieldId, Map, TypeId};
use sdl_sim::{Fault, Handle, Params, Random, Type, Value};
use sdl_syntax::Span;

use super::create_by_name::type_and_params;
use super::driver_call::Operands;
use super::restore::Restoration;
use super::run_time_error::RunTimeError;
use super::{Driver, Event};
use crate::bytecode::{Register, Stage};
use crate::vm::stack::{Cursor, FrameShift};
use crate::vm::{ALLOCATION_COST, BYTES_PER_COST_UNIT, Environment, cost_to_read};

#[derive(Clone, Default)]
pub struct Creations {
    /// The objects that are being made, innermost last.
    pub under_way: Vec<Creation>,
    /// For each object that a native `init` has made, the object whose `init` that was.
    pub makers: Map<Handle, Handle>,
    /// Whether the requests of a step are being carried out. Their parameter lists hold handles that no register does.
    pub has_step_requests: bool,
    pub restoration: Restoration,
}

/// An object whose constructor is running. It cannot wait, so none is left when a task is suspended.
#[derive(Clone)]
pub struct Creation {
    ty: TypeId,
    params: Box<Params>,
    presets: Vec<(FieldId, Datum)>,
    /// The object's random stream, until there is an object to hold it.
    pub random: Random,
    /// This is `NONE` until the object is allocated.
    pub object: Handle,
    has_joined: bool,
    span: Option<Span>,
}

impl Creation {
    fn new(ty: TypeId, params: Box<Params>, random: Random, span: Option<Span>) -> Self {
        Self { ty, params, presets: Vec::new(), random, object: Handle::NONE, has_joined: false, span }
    }

    /// The creation of a restored object, which is already in the world, while its `on init` runs again.
    pub fn again(ty: TypeId, object: Handle) -> Self {
        Self { object, has_joined: true, ..Self::new(ty, Box::default(), Random::new(0), None) }
    }
}

/// Fills a parameter list from the operands of a `create`, which it empties. Gives the cost to the budget.
pub fn fill_params(
    params: &mut Params,
    names: &[(EcoString, Type)],
    values: &mut [Datum],
    most_bytes: usize,
) -> Result<i64, Fault> {
    let has_lists = values.iter().any(Datum::is_container);
    let cost = if has_lists { cost_to_read(values, most_bytes)? } else { 0 };
    // A loop creates with the same names again and again, and then only the values need to change.
    if params.iter().map(|(name, _)| name).eq(names.iter().map(|(name, _)| name.as_str())) {
        for ((value, (_, ty)), datum) in params.values_mut().zip(names).zip(&mut *values) {
            // The commonest kinds are changed in place, because copying a value that was just built stalls the
            // processor.
            match (value, ty, datum) {
                (Value::Int(old), Type::Int, Datum::Word(new)) => *old = *new as i64,
                (Value::String(old), Type::String, Datum::Text(new)) => new.swap(old),
                (value, ty, datum) => *value = datum.to_value(ty),
            }
        }
    } else {
        params.clear();
        for ((name, ty), datum) in names.iter().zip(&*values) {
            params.insert(name.clone(), datum.to_value(ty));
        }
    }
    values.fill_with(Datum::default);
    Ok(cost + 4 * ALLOCATION_COST)
}

impl Driver<'_> {
    /// Runs a script's `create`, and gives the word for the result's register.
    ///
    /// That is the new handle, unless the type has a constructor. Then `cursor` enters the constructor as a call would,
    /// and the word is the new frame's link.
    pub(super) fn create_at(
        &mut self,
        ty: TypeId,
        names: &[(EcoString, Type)],
        operands: Operands,
        cursor: &mut Cursor,
    ) -> Result<u64, RunTimeError> {
        let mut params = self.spare_params.take().unwrap_or_default();
        let values = operands.data(&mut self.stack);
        self.machine.budget.allowance -= fill_params(&mut params, names, values, self.machine.memory.most_bytes)?;
        self.start_creation(ty, params, operands, cursor)
    }

    /// The same, for `create_by_name`.
    pub(super) fn create_by_name_at(
        &mut self,
        base: TypeId,
        record_type: Option<&Type>,
        operands: Operands,
        cursor: &mut Cursor,
    ) -> Result<u64, RunTimeError> {
        let data = operands.take_data(&mut self.stack);
        self.machine.budget.allowance -= 4 * ALLOCATION_COST + cost_to_read(&data, self.machine.memory.most_bytes)?;
        let (ty, params) = type_and_params(self.machine.world.registry(), base, record_type, &data)?;
        self.start_creation(ty, Box::new(params), operands, cursor)
    }

    #[inline(always)]
    fn start_creation(
        &mut self,
        ty: TypeId,
        params: Box<Params>,
        operands: Operands,
        cursor: &mut Cursor,
    ) -> Result<u64, RunTimeError> {
        let random = self.machine.random().start();
        let span = self.code.span(cursor.next - 1);
        if let Some(saved) = self.machine.saved_part(ty) {
            return Ok(saved.bits());
        }
        if self.machine.is_restoring() {
            let object = self.create_without_constructor(Creation::new(ty, params, random, span))?;
            self.machine.note_restored(object);
            return Ok(object.bits());
        }
        let Some(constructor) = self.code.classes[ty.0 as usize].constructor else {
            return self.create_without_constructor(Creation::new(ty, params, random, span)).map(Handle::bits);
        };
        let shift = FrameShift {
            words: (operands.start.words - cursor.words as usize) as Register,
            data: (operands.start.data - cursor.data as usize) as Register,
        };
        self.stack.call(self.code, cursor, self.code.address(constructor), shift, self.machine.memory.most_calls)?;
        self.machine.creations.under_way.push(Creation::new(ty, params, random, span));
        Ok(self.stack.words[operands.start.words])
    }

    /// Creates an object for the host, a step or native code, and runs any constructor to its end.
    pub(super) fn create(
        &mut self,
        ty: TypeId,
        params: Params,
        random: Random,
        span: Option<Span>,
    ) -> Result<Handle, RunTimeError> {
        let creation = Creation::new(ty, Box::new(params), random, span);
        let Some(constructor) = self.code.classes[ty.0 as usize].constructor else {
            return self.create_without_constructor(creation);
        };
        let depth = self.machine.creations.under_way.len();
        self.machine.creations.under_way.push(creation);
        let created = self.evaluate(constructor);
        // A constructor cannot wait, so the creation is left on the stack only after `stop` or an error.
        self.abandon_creations(depth, created.is_err());
        created.map(Handle::from_bits)
    }

    #[inline(always)]
    fn create_without_constructor(&mut self, mut creation: Creation) -> Result<Handle, RunTimeError> {
        if let Err(fault) = self.allocate(&mut creation).and_then(|()| self.join_world(&mut creation)) {
            self.undo(&creation);
            return Err(fault.into());
        }
        Ok(self.finish_creation(creation))
    }

    /// Runs one stage of a constructor.
    pub(super) fn construct(&mut self, stage: Stage, operands: Operands) -> Result<u64, Fault> {
        let Some(mut creation) = self.machine.creations.under_way.pop() else { return Ok(0) };
        let result = match stage {
            Stage::IsGiven(field) => {
                let registry = self.machine.world.registry();
                let name = registry.placed(field).field.name();
                let is_given =
                    creation.params.get(name).is_some() && registry.schema(creation.ty).visible[name] == field;
                Ok(u64::from(is_given))
            }
            Stage::Preset(field) => {
                creation.presets.push((field, take(&mut self.stack.data[operands.start.data])));
                Ok(0)
            }
            Stage::Allocate => self.allocate(&mut creation).map(|()| creation.object.bits()),
            Stage::JoinWorld => self.join_world(&mut creation).map(|()| 0),
            Stage::Finish => return Ok(self.finish_creation(creation).bits()),
        };
        self.machine.creations.under_way.push(creation);
        result
    }

    fn allocate(&mut self, creation: &mut Creation) -> Result<(), Fault> {
        self.machine.budget.allowance -= (self.machine.world.object_bytes(creation.ty) / BYTES_PER_COST_UNIT) as i64;
        creation.object =
            self.machine.world.allocate(creation.ty, &creation.params, &creation.presets, creation.random.clone())?;
        Ok(())
    }

    fn join_world(&mut self, creation: &mut Creation) -> Result<(), Fault> {
        let Creation { ty, object, span, .. } = *creation;
        self.machine.share_formulas();
        self.machine.world.join(object, &creation.params, &creation.presets)?;
        creation.has_joined = true;
        // An order of battle must know what an `on init` has made, if that `on init` will run again when it is loaded.
        if let Some(maker) = self.machine.creations.under_way.last()
            && maker.has_joined
            && !self.is_handling_requests
            && !self.code.classes[maker.ty.0 as usize].restarts.is_empty()
        {
            self.machine.creations.restoration.parts.entry(maker.object).or_default().push(object);
        }
        self.notify(Event::Created { object, ty, params: &creation.params, span });
        Ok(())
    }

    #[inline(always)]
    fn finish_creation(&mut self, creation: Creation) -> Handle {
        self.spare_params = Some(creation.params);
        creation.object
    }

    /// Drops the creations above `depth`. After `stop`, those that have joined the world stay in it.
    pub(super) fn abandon_creations(&mut self, depth: usize, has_failed: bool) {
        while self.machine.creations.under_way.len() > depth
            && let Some(creation) = self.machine.creations.under_way.pop()
        {
            if has_failed || !creation.has_joined {
                self.undo(&creation);
            }
        }
    }

    fn undo(&mut self, creation: &Creation) {
        if creation.object != Handle::NONE {
            self.machine.world.requests.retain(|request| request.by != creation.object);
            self.remove(creation.object, creation.has_joined);
        }
    }

    pub(super) fn destroy(&mut self, object: Handle) {
        self.remove(object, true);
    }

    fn remove(&mut self, object: Handle, is_known_to_the_host: bool) {
        if !self.machine.world.destroy(object) {
            return;
        }
        // Most runs use none of these maps, and testing for that is much cheaper than hashing.
        if !self.machine.tasks.roots.is_empty()
            && let Some(root) = self.machine.tasks.roots.swap_remove(&object)
        {
            self.machine.tasks.plans.swap_remove(&object);
            self.machine.cancel(root);
        }
        if !self.machine.creations.makers.is_empty() {
            self.machine.creations.makers.swap_remove(&object);
        }
        if !self.machine.creations.restoration.parts.is_empty() {
            self.machine.creations.restoration.parts.swap_remove(&object);
        }
        self.machine.end_actions_of(object);
        if is_known_to_the_host {
            self.notify(Event::Destroyed(object));
        }
    }
}
