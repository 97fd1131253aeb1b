//! The PDUs that are due for the local entities and their shots.

use std::collections::BTreeMap;
use std::mem::take;

use sdl::{Context, Fault, Handle};

use crate::entity::Entity;
use crate::pdu::{Address, EntityUpdate, Exercise, MAX_LISTED_MEMBERS, encode};
use crate::shots::Shots;
use crate::subcomponent::State;
use crate::system::Forces;

/// Gives the PDUs to send now, each for a datagram of its own. Nothing that a script can see depends on this call.
pub fn publish(context: &mut Context) -> Result<Vec<Vec<u8>>, Fault> {
    let world = context.world();
    if world.setting::<String>("protocol")? == "hla" {
        return Err("this scenario's `protocol` is \"hla\", so it sends no DIS".into());
    }
    let exercise = Exercise::of(&world)?;
    let time = world.time();
    let updates = context.with_system(|forces, context| due_updates(forces, &exercise, context))?;
    let mut pdus = updates.iter().map(|update| encode(update, &exercise, time)).collect::<Result<Vec<_>, _>>()?;
    // Shots come last, so that a receiver already knows the entities that they name.
    if context.world().system::<Shots>().is_some() {
        pdus.extend(context.system::<Shots>()?.outbox.take_pdus(&exercise));
    }
    Ok(pdus)
}

fn due_updates(forces: &mut Forces, exercise: &Exercise, context: &mut Context) -> Result<Vec<EntityUpdate>, Fault> {
    let addresses = local_addresses(forces, exercise, context)?;
    let time = context.world().time();
    let mut updates = take(&mut forces.network.deactivations);
    for (&handle, &address) in &addresses {
        let position = context.world().position(handle)?;
        let heading = context.world().heading(handle)?;
        let Some(entity) = context.object_mut::<Entity>(handle) else { continue };
        let state = State { position, heading, velocity: entity.velocity };
        let is_changed = take(&mut entity.is_changed);
        if entity.parts.as_mut().is_some_and(|parts| parts.net.publishes(&state, time, is_changed)) {
            forces.network.mark_published(handle);
            let subordinates = forces.hierarchy.get(handle)?.subordinates.handles();
            let local_members = subordinates.filter_map(|member| addresses.get(&member).copied());
            let members = local_members.take(MAX_LISTED_MEMBERS).collect();
            updates.push(EntityUpdate { members, ..entity.to_update(address, state) });
        }
    }
    Ok(updates)
}

/// The address of each local entity, in id order.
fn local_addresses(
    forces: &Forces,
    exercise: &Exercise,
    context: &Context,
) -> Result<BTreeMap<Handle, Address>, Fault> {
    let mut local: Vec<_> = context.world().objects::<Entity>().filter(|(_, entity)| !entity.remote).collect();
    local.sort_by_key(|&(handle, _)| handle);
    let addresses = local.into_iter().map(|(handle, entity)| {
        let number = forces.network.number_of(handle)?;
        Ok((handle, exercise.local_address(number, entity.ty.is_unit())))
    });
    addresses.collect()
}
