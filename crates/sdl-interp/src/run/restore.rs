//! Brings back saved objects of a script's own types, for an order of battle.
//!
//! Their fields are saved, but their tasks and monitors are not. So they are created with no `on init`, and that runs
//! later, once all fields are in place, only for what it starts. Whatever else it does is undone.

use std::collections::VecDeque;

use sdl_sim::engine::{Datum, FieldId, Map, TypeId};
use sdl_sim::{Fault, Handle, Type};

use super::creation::Creation;
use super::effect::Operands;
use super::tree::TaskId;
use super::trouble::Trouble;
use super::{Driver, Machine};

#[derive(Clone, Default)]
pub struct Restoration {
    /// The task that is between `begin_restoring` and `end_restoring`, with the objects whose `on init` is to run.
    pending: Option<(TaskId, Vec<Handle>)>,
    /// While an `on init` runs again: the saved objects that its `create`s give in place of new ones.
    saved_parts: Option<VecDeque<Handle>>,
    /// What each `on init` that starts tasks has created, in order. Its tasks may hold handles to those.
    pub parts: Map<Handle, Vec<Handle>>,
}

impl Restoration {
    /// Whether what happens now will be undone, so that the host must not hear of it.
    pub fn is_restarting(&self) -> bool {
        self.saved_parts.is_some()
    }
}

impl Machine {
    /// The objects that an object's `on init` has created, if it also starts tasks. Some may be gone.
    pub fn parts_of(&self, object: Handle) -> &[Handle] {
        self.restoration.parts.get(&object).map_or(&[], Vec::as_slice)
    }

    pub(super) fn begin_restoring(&mut self) {
        self.restoration.pending = Some((self.current, Vec::new()));
    }

    pub(super) fn is_restoring(&self) -> bool {
        self.restoration.pending.as_ref().is_some_and(|(task, _)| *task == self.current)
    }

    pub(super) fn note_restored(&mut self, object: Handle) {
        if let Some((_, objects)) = &mut self.restoration.pending {
            objects.push(object);
        }
    }

    /// The saved object that stands for the next `create` of an `on init` that is running again.
    pub(super) fn saved_part(&mut self, ty: TypeId) -> Option<Handle> {
        let parts = self.restoration.saved_parts.as_mut().filter(|_| self.creations.len() == 1)?;
        parts.pop_front().filter(|&part| self.world.exists(part) && self.world.type_of(part) == Some(ty))
    }
}

impl Driver<'_> {
    /// Each list in the operand has an object, and then the objects that its `on init` has created.
    pub(super) fn end_restoring(&mut self, operands: Operands) -> Result<(), Trouble> {
        if !self.run.is_restoring() || !self.run.creations.is_empty() {
            return Err(Fault::from("`end_restoring` needs a `begin_restoring` before it, in the same task").into());
        }
        let mut parts: Map<Handle, Vec<Handle>> = Map::default();
        for list in operands.take_data(&mut self.stack)[0].items() {
            let mut handles = list.items().map(|item| Handle::from_bits(item.word()));
            if let Some(maker) = handles.next() {
                parts.insert(maker, handles.collect());
            }
        }
        let (_, objects) = self.run.restoration.pending.take().unwrap_or((TaskId::NONE, Vec::new()));

        let (world_before, globals_before) = (self.run.world.clone(), self.run.memory.globals.clone());
        let floor = std::mem::replace(&mut self.floor, (operands.link + 3, operands.first_datum + 1));
        let restarted = objects
            .iter()
            .try_for_each(|&object| self.restart(object, parts.get(&object).cloned().unwrap_or_default()));
        self.floor = floor;
        for object in self.run.world.all(TypeId::OBJECT).into_iter().map(Handle::from_bits) {
            if !world_before.exists(object) {
                self.destroy(object);
            }
        }
        self.run.restoration.saved_parts = None;
        for object in &objects {
            self.run.restoration.parts.swap_remove(object);
        }
        self.run.restoration.parts.extend(parts);

        let tasks = self.task_fields(&objects);
        self.run.world.go_back_to(world_before);
        for (object, field, datum) in tasks {
            self.run.world.write(object, field, datum)?;
        }
        for (index, before) in globals_before.into_iter().enumerate() {
            if !is_tasks(&self.run.program.symbols.globals[index].ty) {
                self.run.memory.globals[index] = before;
            }
        }
        restarted
    }

    fn restart(&mut self, object: Handle, parts: Vec<Handle>) -> Result<(), Trouble> {
        self.run.restoration.saved_parts = Some(parts.into());
        let Ok(ty) = self.run.world.living_type(object, "on init") else { return Ok(()) };
        // What is started during a creation belongs to the new object.
        self.run.creations.push(Creation::again(ty, object));
        let restarted = self.code.classes[ty.0 as usize].restarts.iter().try_for_each(|&init| {
            self.stack.make_room(self.code, self.floor.0, self.floor.1)?;
            self.stack.words[self.floor.0 + 1] = object.bits();
            self.evaluate(init).map(drop)
        });
        self.run.creations.clear();
        restarted
    }

    /// The fields that hold tasks. No task is saved, so these keep what `on init` has now put in them.
    fn task_fields(&self, objects: &[Handle]) -> Vec<(Handle, FieldId, Datum)> {
        let (world, mut found) = (&self.run.world, Vec::new());
        for &object in objects {
            let Ok(ty) = world.living_type(object, "on init") else { continue };
            for &field in &world.registry().schema(ty).fields {
                if is_tasks(world.registry().placed(field).field.ty())
                    && let Ok(datum) = world.view().read(object, field)
                {
                    found.push((object, field, datum));
                }
            }
        }
        found
    }
}

fn is_tasks(ty: &Type) -> bool {
    *ty == Type::Task || *ty == Type::list(Type::Task)
}
