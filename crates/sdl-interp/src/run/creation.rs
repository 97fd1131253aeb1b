//! Creation and destruction, and the requests that native code and steps leave for a safe point.

use std::mem::take;

use ecow::EcoString;
use sdl_sim::engine::{Datum, FieldId, Request, RequestKind, TypeId};
use sdl_sim::{Fault, Handle, Params, Random, Type, Value};
use sdl_syntax::{Diagnostic, Severity, Span};

use super::effect::Operands;
use super::tree::TaskId;
use super::trouble::Trouble;
use super::{Driver, Ended, Event};
use crate::bytecode::{Effect, Register};
use crate::vm::stack::{Cursor, Fiber};
use crate::vm::{BYTES_PER_FUEL, Reach, SLOW, weigh};

/// An object whose constructor is running. It cannot wait, so none is left when a task is suspended.
#[derive(Clone)]
pub struct Creation {
    ty: TypeId,
    params: Box<Params>,
    presets: Vec<(FieldId, Datum)>,
    /// The object's stream, until there is an object to hold it.
    pub random: Random,
    /// `NONE` until it is allocated.
    pub object: Handle,
    has_joined: bool,
    span: Option<Span>,
}

impl Creation {
    fn new(ty: TypeId, params: Box<Params>, random: Random, span: Option<Span>) -> Self {
        Self { ty, params, presets: Vec::new(), random, object: Handle::NONE, has_joined: false, span }
    }

    /// For an `on init` that runs again, on an object that is already in the world.
    pub fn again(ty: TypeId, object: Handle) -> Self {
        Self { object, has_joined: true, ..Self::new(ty, Box::default(), Random::new(0), None) }
    }
}

/// Fills a parameter list from the operands of a `create`, and gives the cost in fuel.
pub fn fill(
    params: &mut Params,
    names: &[(EcoString, Type)],
    values: &mut [Datum],
    most_bytes: usize,
) -> Result<i64, Fault> {
    let is_flat = values.iter().all(|datum| !matches!(datum, Datum::Words(_) | Datum::Items(_)));
    let cost = if is_flat { 0 } else { weigh(values, most_bytes)? };
    // A loop creates with the same names again and again, and then only the values need to change.
    if params.iter().map(|(name, _)| name).eq(names.iter().map(|(name, _)| name.as_str())) {
        for ((value, (_, ty)), datum) in params.values_mut().zip(names).zip(&mut *values) {
            // The commonest are changed in place: copying a value that was just built stalls the processor.
            match (value, ty, datum) {
                (Value::Int(old), Type::Int, Datum::Word(new)) => *old = *new as i64,
                (Value::String(old), Type::String, Datum::Text(new)) => std::mem::swap(old, new),
                (value, ty, datum) => *value = datum.to_value(ty),
            }
        }
    } else {
        params.clear();
        names.iter().zip(&*values).for_each(|((name, ty), datum)| params.insert(name.clone(), datum.to_value(ty)));
    }
    values.fill_with(Datum::default);
    Ok(cost + 4 * SLOW)
}

impl Driver<'_> {
    /// Runs a script's `create`. A constructor is called like any function, and this then gives its link.
    pub(super) fn create_at(
        &mut self,
        ty: TypeId,
        names: &[(EcoString, Type)],
        operands: Operands,
        cursor: &mut Cursor,
    ) -> Result<u64, Trouble> {
        let mut params = self.spare_params.take().unwrap_or_default();
        self.run.meter.fuel -= fill(&mut params, names, operands.data(&mut self.stack), self.run.memory.most_bytes)?;
        let (random, span) = (self.run.random().start(), self.code.span(cursor.next - 1));
        if let Some(saved) = self.run.saved_part(ty) {
            return Ok(saved.bits());
        }
        if self.run.is_restoring() {
            let object = self.create_plainly(Creation::new(ty, params, random, span))?;
            self.run.note_restored(object);
            return Ok(object.bits());
        }
        let Some(constructor) = self.code.classes[ty.0 as usize].constructor else {
            return self.create_plainly(Creation::new(ty, params, random, span)).map(Handle::bits);
        };
        let shift = (
            (operands.link - cursor.words as usize) as Register,
            (operands.first_datum - cursor.data as usize) as Register,
        );
        self.stack.call(self.code, cursor, self.code.address(constructor), shift, self.run.memory.most_calls)?;
        self.run.creations.push(Creation::new(ty, params, random, span));
        Ok(self.stack.words[operands.link])
    }

    /// Creates an object for anyone but a script's task.
    pub(super) fn create(
        &mut self,
        ty: TypeId,
        params: Params,
        random: Random,
        span: Option<Span>,
    ) -> Result<Handle, Trouble> {
        let creation = Creation::new(ty, Box::new(params), random, span);
        let Some(constructor) = self.code.classes[ty.0 as usize].constructor else {
            return self.create_plainly(creation);
        };
        let depth = self.run.creations.len();
        self.run.creations.push(creation);
        let created = self.evaluate(constructor);
        // Only `stop` or an error leaves it unfinished.
        self.abandon_creations(depth, created.is_err());
        created.map(Handle::from_bits)
    }

    #[inline(always)]
    fn create_plainly(&mut self, mut creation: Creation) -> Result<Handle, Trouble> {
        let created = self.allocate(&mut creation).and_then(|()| self.join_world(&mut creation));
        if created.is_err() {
            self.undo(&creation);
        }
        Ok(created.map(|()| self.finish_creation(creation))?)
    }

    /// Runs one stage of a constructor.
    pub(super) fn construct(&mut self, operands: Operands) -> Result<u64, Fault> {
        let Some(mut creation) = self.run.creations.pop() else { return Ok(0) };
        let result = match operands.site.effect {
            Effect::IsGiven(field) => {
                let registry = self.run.world.registry();
                let name = registry.placed(field).field.name();
                Ok(u64::from(
                    creation.params.get(name).is_some() && registry.schema(creation.ty).visible[name] == field,
                ))
            }
            Effect::Preset(field) => {
                creation.presets.push((field, take(&mut self.stack.data[operands.first_datum])));
                Ok(0)
            }
            Effect::Allocate => self.allocate(&mut creation).map(|()| creation.object.bits()),
            Effect::JoinWorld => self.join_world(&mut creation).map(|()| 0),
            _ => return Ok(self.finish_creation(creation).bits()),
        };
        self.run.creations.push(creation);
        result
    }

    fn allocate(&mut self, creation: &mut Creation) -> Result<(), Fault> {
        self.run.meter.fuel -= (self.run.world.object_bytes(creation.ty) / BYTES_PER_FUEL) as i64;
        creation.object =
            self.run.world.allocate(creation.ty, &creation.params, &creation.presets, creation.random.clone())?;
        Ok(())
    }

    fn join_world(&mut self, creation: &mut Creation) -> Result<(), Fault> {
        let Creation { ty, object, span, .. } = *creation;
        self.run.world.join(object, &creation.params, &creation.presets)?;
        creation.has_joined = true;
        if let Some(maker) = self.run.creations.last()
            && maker.has_joined
            && !self.is_serving
            && !self.code.classes[maker.ty.0 as usize].restarts.is_empty()
        {
            self.run.restoration.parts.entry(maker.object).or_default().push(object);
        }
        self.tell(Event::Created { object, ty, params: &creation.params, span });
        Ok(())
    }

    #[inline(always)]
    fn finish_creation(&mut self, creation: Creation) -> Handle {
        self.spare_params = Some(creation.params);
        creation.object
    }

    /// Drops the creations above `depth`. After `stop`, those that have joined the world stay in it.
    pub(super) fn abandon_creations(&mut self, depth: usize, has_failed: bool) {
        while self.run.creations.len() > depth
            && let Some(creation) = self.run.creations.pop()
        {
            if has_failed || !creation.has_joined {
                self.undo(&creation);
            }
        }
    }

    fn undo(&mut self, creation: &Creation) {
        if creation.object != Handle::NONE {
            self.run.world.requests.retain(|request| request.by != creation.object);
            self.remove(creation.object, creation.has_joined);
        }
    }

    pub(super) fn destroy(&mut self, object: Handle) {
        self.remove(object, true);
    }

    fn remove(&mut self, object: Handle, is_known_to_the_host: bool) {
        if !self.run.world.destroy(object) {
            return;
        }
        if !self.run.roots.is_empty()
            && let Some(root) = self.run.roots.swap_remove(&object)
        {
            self.run.plans.swap_remove(&object);
            self.run.cancel(root);
        }
        if !self.run.parts.is_empty() {
            self.run.parts.swap_remove(&object);
        }
        if !self.run.restoration.parts.is_empty() {
            self.run.restoration.parts.swap_remove(&object);
        }
        self.run.end_actions_of(object);
        if is_known_to_the_host {
            self.tell(Event::Destroyed(object));
        }
    }

    /// Carries out what native code has just asked for, using the stack above these places.
    #[inline]
    pub(super) fn serve_above(&mut self, words: usize, data: usize) -> Result<(), Trouble> {
        // What a request's own creation asks for joins the same queue, so that a chain of them needs no deep stack.
        if self.run.world.requests.is_empty() || self.is_serving {
            return Ok(());
        }
        let floor = std::mem::replace(&mut self.floor, (words, data));
        self.is_serving = true;
        let mut served = Ok(());
        while served.is_ok()
            && let Some(request) = self.run.world.requests.pop_front()
        {
            served = self.carry_out(request);
        }
        (self.floor, self.is_serving) = (floor, false);
        served
    }

    #[inline]
    pub(super) fn serve_between_tasks(&mut self) -> Result<(), Ended> {
        while let Err(trouble) = self.serve_above(0, 0) {
            self.report(trouble)?;
        }
        Ok(())
    }

    pub(super) fn carry_out(&mut self, Request { by, origin, is_from_init, kind }: Request) -> Result<(), Trouble> {
        let span = origin.and_then(|address| self.code.span(address));
        let carried_out = match kind {
            RequestKind::Create(ty, params, random) => self
                .charge(4 * SLOW)
                .and_then(|()| self.create(ty, params, random, span))
                .map(|object| self.run.parts.extend(is_from_init.then_some((object, by)))),
            RequestKind::Destroy(object) => {
                self.destroy(object);
                Ok(())
            }
            RequestKind::EndPlans => {
                self.run.end_plans(by);
                Ok(())
            }
            RequestKind::Print(line) => {
                self.tell(Event::Print(&line, span));
                Ok(())
            }
            RequestKind::Log(table, row) => {
                self.tell(Event::Log(&table, &row));
                Ok(())
            }
            RequestKind::Finish(ticket, result) => {
                self.run.finish_action(TaskId(ticket.0), Some(&result)).map_err(Trouble::from)
            }
            RequestKind::Fail(ticket, fault) => self.run.fail_action(TaskId(ticket.0), fault),
            RequestKind::Warn(fault) => {
                let fault = if by == Handle::NONE { fault } else { self.run.world.concerning(by, &fault) };
                let warning = Diagnostic { severity: Severity::Warning, ..*Trouble::from(fault).0 };
                self.announce(warning);
                Ok(())
            }
            RequestKind::Announce(kind, objects) => {
                self.run.tally(kind, &objects);
                self.host.hear(Event::Happened(kind, &objects), self.run);
                Ok(())
            }
            RequestKind::Send { receiver, call, words, data, random } => {
                self.run.start_plan(receiver, random, Fiber::new(call, words, data)).map(drop).map_err(Trouble::from)
            }
        };
        carried_out.map_err(|trouble| match by {
            _ if by == Handle::NONE => trouble,
            _ => trouble.asked_at(span).within(format_args!("for {}", self.run.world.name(by))),
        })
    }
}
