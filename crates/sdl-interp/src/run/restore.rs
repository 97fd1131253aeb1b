//! Brings back saved objects of a script's own types, for an order of battle.
//!
//! Their fields are saved, but their tasks and monitors are not. So they are created with no `on init`, and that runs
//! later, once all fields are in place, only for what it starts. Whatever else it does is undone.

use std::collections::VecDeque;

use sdl_sim::engine::{Datum, Map, TypeId, World};
use sdl_sim::{Fault, Handle, Type};

use super::creation::Creation;
use super::driver_call::Operands;
use super::run_time_error::RunTimeError;
use super::tree::TaskId;
use super::{Driver, Machine};

#[derive(Clone, Default)]
pub struct Restoration {
    pending: Option<Pending>,
    /// While an `on init` runs again: the saved objects that its `create`s give in place of new ones.
    saved_parts: Option<VecDeque<Handle>>,
    /// What each `on init` that starts tasks has created, in order. Its tasks may hold handles to those.
    pub parts: Map<Handle, Vec<Handle>>,
}

/// What is known between `begin_restoring` and `end_restoring`.
#[derive(Clone)]
struct Pending {
    task: TaskId,
    /// The objects that the task has created, whose `on init` is still to run.
    objects: Vec<Handle>,
}

impl Restoration {
    /// Whether what happens now will be undone, so that the host must not hear of it.
    pub fn is_restarting(&self) -> bool {
        self.saved_parts.is_some()
    }
}

impl Machine {
    pub(super) fn begin_restoring(&mut self) {
        self.creations.restoration.pending = Some(Pending { task: self.tasks.current, objects: Vec::new() });
    }

    pub(super) fn is_restoring(&self) -> bool {
        self.creations.restoration.pending.as_ref().is_some_and(|pending| pending.task == self.tasks.current)
    }

    pub(super) fn note_restored(&mut self, object: Handle) {
        if let Some(Pending { objects, .. }) = &mut self.creations.restoration.pending {
            objects.push(object);
        }
    }

    /// Goes back to an earlier world and earlier globals. No task is saved, so the fields of `objects` and the globals
    /// that hold tasks keep what `on init` has now put in them.
    fn undo_all_but_tasks(&mut self, objects: &[Handle], world: World, globals: Vec<Datum>) -> Result<(), Fault> {
        let mut task_fields = Vec::new();
        for &object in objects {
            let Ok(ty) = self.world.living_type(object, "on init") else { continue };
            for &field in &self.world.registry().schema(ty).fields {
                if holds_only_tasks(self.world.registry().placed(field).field.ty())
                    && let Ok(datum) = Datum::read(&self.world.view(), object, field)
                {
                    task_fields.push((object, field, datum));
                }
            }
        }
        self.world.go_back_to(world);
        for (object, field, datum) in task_fields {
            self.world.write(object, field, datum)?;
        }
        for (index, earlier) in globals.into_iter().enumerate() {
            if !holds_only_tasks(&self.program.symbols.globals[index].ty) {
                self.memory.globals[index] = earlier;
            }
        }
        Ok(())
    }

    /// The saved object that stands for the next `create` of an `on init` that is running again.
    pub(super) fn saved_part(&mut self, ty: TypeId) -> Option<Handle> {
        let parts = self.creations.restoration.saved_parts.as_mut().filter(|_| self.creations.under_way.len() == 1)?;
        parts.pop_front().filter(|&part| self.world.exists(part) && self.world.type_of(part) == Some(ty))
    }
}

impl Driver<'_> {
    /// Each list in the operand has an object, and then the objects that its `on init` has created.
    pub(super) fn end_restoring(&mut self, operands: Operands) -> Result<(), RunTimeError> {
        let is_in_place = self.machine.is_restoring() && self.machine.creations.under_way.is_empty();
        let Some(Pending { objects, .. }) = self.machine.creations.restoration.pending.take_if(|_| is_in_place) else {
            return Err(Fault::from("`end_restoring` needs a `begin_restoring` before it, in the same task").into());
        };
        let mut parts: Map<Handle, Vec<Handle>> = Map::default();
        for list in operands.take_data(&mut self.stack)[0].items() {
            let mut handles = list.items().map(|item| Handle::from_bits(item.word()));
            if let Some(maker) = handles.next() {
                parts.insert(maker, handles.collect());
            }
        }
        let world_before = self.machine.world.clone();
        let globals_before = self.machine.memory.globals.clone();

        let outer_free = std::mem::replace(&mut self.free_stack, operands.start.above_result());
        let restarted = objects
            .iter()
            .try_for_each(|&object| self.restart(object, parts.get(&object).cloned().unwrap_or_default()));
        self.free_stack = outer_free;

        // What the `on init`s have created is destroyed one by one, so that its tasks end too.
        for object in self.machine.world.all(TypeId::OBJECT).into_iter().map(Handle::from_bits) {
            if !world_before.exists(object) {
                self.destroy(object);
            }
        }
        let restoration = &mut self.machine.creations.restoration;
        restoration.saved_parts = None;
        for object in &objects {
            restoration.parts.swap_remove(object);
        }
        restoration.parts.extend(parts);
        self.machine.undo_all_but_tasks(&objects, world_before, globals_before)?;
        restarted
    }

    fn restart(&mut self, object: Handle, parts: Vec<Handle>) -> Result<(), RunTimeError> {
        self.machine.creations.restoration.saved_parts = Some(parts.into());
        let Ok(ty) = self.machine.world.living_type(object, "on init") else { return Ok(()) };
        // What is started during a creation belongs to the new object.
        self.machine.creations.under_way.push(Creation::again(ty, object));
        let restarted = self.code.classes[ty.0 as usize].restarts.iter().try_for_each(|&init| {
            self.stack.make_room(self.code, self.free_stack)?;
            self.stack.words[self.free_stack.words + 1] = object.bits();
            self.evaluate(init).map(drop)
        });
        self.machine.creations.under_way.clear();
        restarted
    }
}

fn holds_only_tasks(ty: &Type) -> bool {
    *ty == Type::Task || *ty == Type::list(Type::Task)
}
