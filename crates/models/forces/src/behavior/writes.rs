//! What follows when one of an entity's fields has been written.

use sdl::{Context, Fault, Handle};

use super::actions::end_task;
use super::lifecycle::take_pose;
use crate::entity::{Entity, remote_write_error};
use crate::enumerations::DESTROYED;
use crate::system::Forces;

/// An error makes the engine put the old value back.
pub fn apply(
    entity: &mut Entity,
    handle: Handle,
    field: &str,
    forces: &mut Forces,
    context: &mut Context,
) -> Result<(), Fault> {
    if field == "name" || field == "label" {
        return Ok(());
    }
    if entity.remote {
        return Err(remote_write_error(field));
    }
    let member = forces.hierarchy.get(handle)?;
    match field {
        "position" if entity.is_active_unit() && member.subordinates.centroid().is_some() => {
            let fault = Fault::from("a unit stands at its members' centroid");
            return Err(fault.hint("move its members, or give it a task"));
        }
        "position" | "heading" => {
            if let Some(jump) = entity.jump_to(context.world().position(handle)?) {
                forces.crossings.note_move(handle, jump);
            }
            take_pose(entity, handle, context)?;
        }
        "marking" => {
            entity.marking_kind().check(&entity.marking, &context.world())?;
            forces.index_marking(handle, entity);
        }
        "superior" if entity.superior == member.superior => {}
        "superior" | "force" => {
            forces.hierarchy.check_superior(handle, entity.superior, &context.world())?;
            let former_superior = forces.reassign(handle, entity);
            forces.recentre(context, former_superior)?;
        }
        "damage" => {
            entity.is_wreck = entity.damage == DESTROYED;
            if entity.is_wreck {
                entity.halt();
                context.end_plans();
                end_task(entity, context);
            }
        }
        _ => {}
    }
    entity.is_changed = true;
    forces.update_centroids(handle, entity, context)
}

/// Writes a unit's new `force` or `damage` to all its local members.
pub fn pass_to_members(
    unit: &Entity,
    handle: Handle,
    field: &str,
    was_wreck: bool,
    context: &mut Context,
) -> Result<(), Fault> {
    let value = match field {
        "force" if unit.ty.is_unit() => unit.force.as_str(),
        "damage" if unit.ty.is_unit() => unit.damage.as_str(),
        _ => return Ok(()),
    };
    // Lighter damage to a unit must not repair its wrecks, unless the unit itself was one.
    let skips_wrecks = field == "damage" && !was_wreck;
    for member in context.system::<Forces>()?.hierarchy.subordinates(handle)? {
        let Some(entity) = context.world().object::<Entity>(member) else { continue };
        let is_skipped = entity.remote || (entity.is_wreck && skips_wrecks);
        if !is_skipped {
            context.set(member, field, value)?;
        }
    }
    context.with_system(|forces: &mut Forces, context| forces.update_centroids(handle, unit, context))
}
