//! The entity as an object type: what it shows to scripts, and what it does when the engine calls its hooks.

mod actions;
mod lifecycle;
mod saving;
mod writes;

use sdl::{Behavior, Context, Fault, Field, Handle, ObjectType, Step, Ticket, Type, View, Wiring};

use crate::entity::Entity;
use crate::hierarchy::Member;
use crate::queries::with_global_id;
use crate::shots;
use crate::system::Forces;

impl Behavior for Entity {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let ty = actions::add_methods(with_global_id(add_getters(ty)))?;
        shots::add_methods(saving::add_methods(ty)?)
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let handle = own_handle(context)?;
        context.with_system(|forces, context| lifecycle::create(self, handle, forces, context))
    }

    #[inline]
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.advance(step)
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let handle = own_handle(context)?;
        let was_wreck = self.is_wreck;
        context.with_system(|forces, context| writes::apply(self, handle, field, forces, context))?;
        // The system is given back first, because each member's own hook needs it.
        writes::pass_to_members(self, handle, field, was_wreck, context)
    }

    fn destroyed(&mut self, context: &mut Context) {
        _ = context.with_system(|forces, context| lifecycle::destroy(self, own_handle(context)?, forces, context));
    }

    fn cancelled(&mut self, _: &mut Context, caller: Ticket) {
        self.task.take_if(|task| task.caller == Some(caller));
    }

    fn planning(&mut self, context: &mut Context) -> Result<bool, Fault> {
        if self.managers("plan")?.plans.replaces_plans()? {
            context.end_plans();
        }
        Ok(!self.is_wreck)
    }

    fn is_saved(&self) -> bool {
        !self.remote
    }

    fn wiring(&self, world: &View, own: Handle) -> Vec<Wiring> {
        saving::calls(self, own, world)
    }
}

fn own_handle(context: &Context) -> Result<Handle, Fault> {
    context.handle().ok_or_else(|| "this needs an entity".into())
}

/// These fields are read from the hierarchy, because a step can read the system but not another entity's struct.
fn add_getters(ty: ObjectType) -> ObjectType {
    let entry = Field::state("entry", Type::String).doc("The name of its entry in the database.");
    let icon = Field::state("icon", Type::String).doc("The name of the symbol that its entry gives it.");
    let components = Field::state("components", Type::list(Type::String)).doc("The names of its subcomponents.");
    let subordinates = Field::state("subordinates", Type::list(Type::object("Entity")))
        .doc("The entities directly under it, in the order of their numbers.");
    let echelon =
        Field::state("echelon", Type::String).doc("Its place in the hierarchy, such as `1 Tank, 2 Plt, 1 Force`.");
    ty.getter(entry, |world, entity| Ok(member(world, entity)?.entry.name.clone()))
        .getter(icon, |world, entity| Ok(member(world, entity)?.entry.icon.clone().unwrap_or_default()))
        .getter(components, |world, entity| {
            let member = member(world, entity)?;
            Ok(member.entry.components(member.is_remote).iter().flatten().cloned().collect::<Vec<_>>())
        })
        .getter(subordinates, |world, entity| Forces::of(world)?.hierarchy.subordinates(entity))
        .getter(echelon, |world, entity| Forces::of(world)?.hierarchy.echelon(entity))
}

fn member<'a>(world: &View<'a>, entity: Handle) -> Result<&'a Member, Fault> {
    Forces::of(world)?.hierarchy.get(entity)
}
